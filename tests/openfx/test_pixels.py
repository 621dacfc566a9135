"""Each effect gives the command line's pixels, however the host lays them out."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import PIL.Image
import pytest
from ofx_host import FAILED, Host, Image, Node, tiles_of
from pictures import HEIGHT, WIDTH, assert_lit_alike, command_line, make_set, tyndall, write_exr
from shots import CAMERA, CAMERA_CONTROLS, COOKIE, DEPTH, FILES, PLATE, SHADOW, SHOTS, make_node, write_shot

each_effect = pytest.mark.parametrize("effect", SHOTS)


@each_effect
@pytest.mark.parametrize("tiles", [1, 3])
def test_gives_the_command_lines_bits(host, effect, tiles):
    expected = command_line(write_shot(SHOTS[effect]), options=["--frames", 7])
    assert_lit_alike(make_node(host, effect).render(time=7, tiles=tiles), expected, PLATE)


@each_effect
def test_gives_the_light_alone(host, effect):
    expected = command_line(write_shot(SHOTS[effect]), options=["--pass", "light"])
    pixels = make_node(host, effect, output_pass="light").render()
    assert_lit_alike(pixels, expected)
    np.testing.assert_array_equal(pixels[..., 3], PLATE[..., 3])


def test_works_from_source_and_depth_alone(host):
    shot = "[camera]\nfocal = 50\n[medium]\nanisotropy = 0.6\n[[light]]\ntype = 'sun'\nin_picture = [0.65, 0.2]\n"
    expected = command_line(write_shot(FILES + shot + "shadow.estimate = true"))
    node = Node(host, "light", Source=PLATE, Depth=DEPTH)
    assert_lit_alike(node.render(tiles=2), expected, PLATE, 1e-5)
    assert np.max(node.set(light_shadow_estimate=False).render() - expected) > 0.01


@each_effect
def test_a_new_node_shows_light_on_a_source_alone(host, effect):
    added = (Node(host, effect, Source=PLATE).render() - PLATE)[..., :3]
    assert added.min() >= 0
    assert added.mean() > 1e-3
    assert ["no Depth clip" in text for _, text in host.messages] == ([] if effect == "rays" else [True])


def test_estimated_shadows_follow_the_depth_though_the_host_labels_it_the_same(host):
    node = Node(host, "light", Source=PLATE, Depth=DEPTH)
    node.render()
    node.images["Depth"].pixels[:] = DEPTH[:, ::-1, None]
    np.testing.assert_array_equal(node.render(), Node(host, "light", Source=PLATE, Depth=DEPTH[:, ::-1]).render())


@each_effect
@pytest.mark.parametrize("layout", [{"top_down": True}, {"padding": 5}, {"top_down": True, "padding": 3}])
def test_rows_may_run_either_way_and_be_padded(host, effect, layout):
    node = make_node(host, effect)
    expected = node.render()
    node.set(**{name: Image(image.pixels, **layout) for name, image in node.images.items()})
    output = node.blank(node.frame(), **layout)
    np.testing.assert_array_equal(node.render_into(output), expected)
    assert not output.memory[:, WIDTH:].any()


@each_effect
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_writes_only_its_window(host, effect, dtype):
    node = make_node(host, effect)
    expected = np.full_like(PLATE, np.nan, dtype)
    expected[HEIGHT - 30 : HEIGHT - 9, 11:50] = node.render(dtype=dtype)[HEIGHT - 30 : HEIGHT - 9, 11:50]
    np.testing.assert_array_equal(node.render_into(node.blank(node.frame(), dtype=dtype), (11, 9, 50, 30)), expected)


def test_is_black_outside_its_region(host):
    node = make_node(host)
    expected = np.pad(node.render(), [(2, 3), (4, 1), (0, 0)])
    np.testing.assert_array_equal(node.render_into(node.blank((-4, -3, WIDTH + 1, HEIGHT + 2))), expected)
    assert not node.render_into(node.blank((200, 200, 210, 210))).any()


@each_effect
def test_half_images(host, effect):
    plate, depth = PLATE.astype(np.float16), np.where(DEPTH > 0, DEPTH, 65504).astype(np.float16)
    write_exr("plate.exr", plate)
    write_exr("depth.exr", depth)
    pixels = make_node(host, effect, Source=plate, Depth=depth).render(tiles=2, dtype=np.float16)
    assert_lit_alike(pixels, command_line(write_shot(SHOTS[effect])), plate)


def test_halves_keep_infinity_and_gain_none(host):
    plate = np.ones_like(PLATE)
    plate[:3] = np.array([np.inf, 1e9, -1e9])[:, None, None]
    pixels = make_node(host, Source=plate).render(dtype=np.float16)
    assert (pixels[:3] == np.array([np.inf, 65504, -65504])[:, None, None]).all()
    np.testing.assert_array_equal(make_node(host, Source=pixels, output_mix=0.0).render(), pixels)


def test_bytes_come_back_whether_opaque_or_not(host):
    plate = np.uint8(255 * PLATE)
    plate[..., 3] = 255
    plate[::2, 5] = (10, 50, 90, 100)
    node = make_node(host, Source=plate, output_mix=0.0)
    np.testing.assert_array_equal(node.render(dtype=np.uint8), plate)


@each_effect
def test_bytes_are_srgb_and_dithered_as_a_png_is(host, effect):
    plate = np.round(255 * PLATE[..., :3] ** 0.45).astype(np.uint8)
    PIL.Image.fromarray(plate).save("plate.png")
    tyndall("render", write_shot(SHOTS[effect]), "--set", "plate.image=plate.png", "-o", "lit.png", "--device", "cpu")
    expected = np.asarray(PIL.Image.open("lit.png")).astype(int)
    node = make_node(host, effect, Source=plate)
    pixels = node.render(dtype=np.uint8, channels=3)
    np.testing.assert_array_equal(node.render(tiles=3, dtype=np.uint8, channels=3), pixels)
    assert np.mean(expected - plate) > 1
    # The two divide by 255 in different ways, which can tip a rare pixel.
    assert np.abs(pixels - expected).max() <= 1
    assert np.mean(pixels != expected) < 1e-3


def srgb(linear):
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * np.maximum(linear, 1e-9) ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize(("dtype", "white"), [(np.uint16, 65535), (np.float32, 1)])
def test_words_and_floats_can_have_a_curve(host, dtype, white):
    plate = PLATE[..., :3]
    expected = srgb(make_node(host, Source=plate).render(channels=3))
    node = make_node(host, Source=(srgb(plate) * white).astype(dtype), plate_transfer="srgb")
    pixels = node.render(channels=3, dtype=dtype) / white
    np.testing.assert_allclose(pixels, expected if white == 1 else np.minimum(expected, 1), atol=2e-4)


def test_a_source_with_no_alpha_is_opaque(host):
    assert np.all(make_node(host, Source=PLATE[..., :3]).render()[..., 3] == 1)


def test_depth_is_read_from_any_component_and_of_any_kind(host):
    expected = make_node(host).render()
    inverse = np.dstack([PLATE[..., :3], np.divide(1, DEPTH, where=DEPTH > 0, out=np.zeros_like(DEPTH))])
    node = make_node(host, Depth=inverse, plate_depth_component="alpha", plate_depth_kind="inverse")
    assert_lit_alike(node.render(), expected, PLATE, 1e-3)

    y, x = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    ray = np.dstack([(x - WIDTH / 2) / WIDTH * 1.2, (HEIGHT / 2 - y) / WIDTH * 1.2, -np.ones_like(x), 0 * x])
    still = {"camera_position": (0, 0, 0), "camera_rotation": (0, 0, 0)}
    node = make_node(host, Depth=(ray * DEPTH[..., None]).astype(np.float32), plate_depth_kind="position", **still)
    assert_lit_alike(node.render(), make_node(host, **still).render(), PLATE, 1e-3)


@each_effect
@pytest.mark.parametrize(("scale", "aspect"), [((0.5, 0.5), 1.0), ((1.0, 1.0), 2.0), ((0.5, 0.25), 2.0)])
def test_render_scale_and_pixel_aspect(host, effect, scale, aspect):
    shown = aspect * scale[1] / scale[0]
    write_exr("plate.exr", PLATE, pixelAspectRatio=shown)
    write_exr("depth.exr", DEPTH, pixelAspectRatio=shown)
    # What is counted in pixels or texels shrinks with them.
    shrunk = f"rays.blur={scale[1]}" if effect == "rays" else f"light.softness={scale[0]}"
    expected = command_line(write_shot(SHOTS[effect]), shrunk)
    node = make_node(host, effect, scale=scale, Source=Image(PLATE, aspect=aspect), Depth=Image(DEPTH, aspect=aspect))
    assert node.region_of_definition() == (0, 0, WIDTH * aspect / scale[0], HEIGHT / scale[1])
    if effect != "rays" and scale[0] != scale[1]:
        # The host has squeezed the light's picture too, and the light is not to change its shape.
        write_exr("shadow.exr", SHADOW)
        expected = command_line(write_shot(SHOTS[effect]), shrunk, f"light.film.scale=[1, {scale[0] / scale[1]}]")
    assert_lit_alike(node.render(tiles=2), expected, PLATE, 1e-5)


@each_effect
def test_overscan_lies_outside_the_projects_picture(host, effect):
    box = lambda *sides: (np.array(sides[:2], np.int32), np.array(sides[2:], np.int32))  # noqa: E731
    windows = {"dataWindow": box(-8, -4, 87, 59), "displayWindow": box(0, 0, 79, 49)}
    write_exr("plate.exr", PLATE, **windows)
    write_exr("depth.exr", DEPTH, **windows)
    images = {"Source": Image(PLATE, (-8, -10)), "Depth": Image(DEPTH, (-8, -10))}
    node = make_node(host, effect, project=(80.0, 50.0), **images)
    assert_lit_alike(node.render(tiles=2), command_line(write_shot(SHOTS[effect])), PLATE)


def test_light_fills_the_picture_beyond_a_cropped_source(host):
    inside = np.pad(np.ones((40, 60), np.float32), [(20, 4), (10, 26)])
    expected = make_node(host, Source=PLATE * inside[..., None], Depth=DEPTH * inside).render()
    cropped = {"Source": Image(PLATE[20:60, 10:70], (10, 4)), "Depth": Image(DEPTH[20:60, 10:70], (10, 4))}
    assert_lit_alike(make_node(host, project=(96.0, 64.0), **cropped).render(), expected)
    assert_lit_alike(make_node(host, project=(500.0, 500.0), plate_format=(96, 64), **cropped).render(), expected)


def test_a_source_of_another_size_than_the_project_is_its_own_picture(host):
    np.testing.assert_array_equal(make_node(host, project=(1920.0, 1080.0)).render(), make_node(host).render())


def test_a_border_round_a_shadow_map_or_a_cookie_is_left_out(host):
    bordered = {
        "Shadow": Image(np.pad(SHADOW, 1), (-1, -1)),
        "Cookie": Image(np.pad(COOKIE, [(1, 1), (1, 1), (0, 0)]), (-1, -1)),
    }
    node = make_node(host, **bordered, light_shadow_format=(48, 40), light_cookie_format=(32, 24))
    np.testing.assert_array_equal(node.render(), make_node(host).render())


def test_a_tile_asks_for_the_whole_of_each_input(host):
    node, out = make_node(host), type(host.properties)()
    node.act("OfxImageEffectActionGetRegionsOfInterest", out, OfxImageEffectPropRegionOfInterest=(5.0, 5.0, 9.0, 9.0))
    assert out["OfxImageClipPropRoI_Depth"] == out["OfxImageClipPropRoI_Source"] == [0, 0, WIDTH, HEIGHT]
    assert out["OfxImageClipPropRoI_Shadow"] == [0, 0, 48, 40]


@each_effect
@pytest.mark.parametrize("invert", [False, True])
def test_mask_and_mix(host, effect, invert):
    lit = make_node(host, effect).render()
    mask = np.clip(np.linspace(-1, 2, HEIGHT * WIDTH, dtype=np.float32), 0, 1).reshape(HEIGHT, WIDTH, 1)
    pixels = make_node(host, effect, Mask=mask, output_mix=0.5, output_invert_mask=invert).render(tiles=2)
    share = 0.5 * (1 - mask if invert else mask)
    np.testing.assert_allclose(pixels, PLATE + share * (lit - PLATE), rtol=1e-5)
    np.testing.assert_array_equal(pixels[share[..., 0] == 0], PLATE[share[..., 0] == 0])


def test_a_mask_with_no_image_is_black_but_in_resolve_is_not_connected(host, bundle):
    lit = make_node(host).render()
    np.testing.assert_array_equal(make_node(host, Mask=FAILED).render(), PLATE)
    np.testing.assert_array_equal(make_node(Host(bundle, name="DaVinciResolve"), Mask=FAILED).render(), lit)


def test_rays_from_a_matte_a_light_or_a_direction(host):
    matte = (DEPTH > 5.5).astype(np.float32)
    write_exr("matte.exr", matte)
    shot = write_shot(SHOTS["rays"])
    expected = command_line(shot, "rays.matte={file = 'matte.exr', channel = 'Z'}")
    assert_lit_alike(make_node(host, "rays", Matte=matte).render(), expected, PLATE)
    node = make_node(host, "rays", rays_origin="direction", rays_angle=250)
    assert_lit_alike(node.render(), command_line(shot, "rays.angle=250"), PLATE)

    lamp = "\n[[light]]\nposition = [-2, 3, -9]\ntarget = [0, 0, -8]\n"
    shot = write_shot(SHOTS["rays"].replace("center = [0.3, 0.25]", "") + CAMERA + lamp)
    node.set(rays_origin="light", light_type="spot", light_placement="target", light_position=(-2, 3, -9))
    assert_lit_alike(node.set(**CAMERA_CONTROLS).render(), command_line(shot), PLATE)


def test_several_instances_frames_and_tiles_at_once(host):
    plate, depth = make_set(160, 120)
    nodes = [make_node(host, effect) for effect in SHOTS] + [Node(host, "light", Source=plate, Depth=depth)]
    jobs = [(node, window, time) for time in (1, 30) for node in nodes for window, _ in tiles_of(node.frame(), 2) * 2]

    def render(job):
        return job[0].render_into(job[0].blank(job[1]), time=job[2])

    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(render, jobs))
    for job, pixels in zip(jobs, together, strict=True):
        np.testing.assert_array_equal(pixels, render(job))
    for node in nodes:
        node.destroy()


@pytest.mark.parametrize("threads", ["one", "many", "in turn", "no suite"])
def test_the_hosts_threads_change_no_bit(host, bundle, threads):
    expected = Node(host, "light", Source=PLATE, Depth=DEPTH).render()
    other = Host(bundle, 1 if threads == "one" else 7, without=["OfxMultiThreadSuite"] if threads == "no suite" else [])
    other.serial = threads == "in turn"
    np.testing.assert_array_equal(Node(other, "light", Source=PLATE, Depth=DEPTH).render(), expected)


def test_stops_when_the_host_aborts_and_then_renders_again(host):
    node = make_node(host, render_quality="reference", output_pass="light")
    whole = node.render()
    # From a thread of the render itself, so that it has begun.
    node.abort = lambda: getattr(host.local, "spawned", False)
    assert np.sum(node.render() == whole) < whole.size / 2 and node.error is None
    node.abort = lambda: True
    assert np.isnan(node.render()).all()
    node.abort = lambda: False
    node.act("OfxActionPurgeCaches")
    np.testing.assert_array_equal(node.render(), whole)
