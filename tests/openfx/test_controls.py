"""Parameters, placing, shot files and errors."""

import re
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.PngImagePlugin
import pytest
from ofx_host import DEFAULT, MISSING_FEATURE, NO_MEMORY, OK, Host, Node, RenderError
from pictures import EXAMPLES, assert_lit_alike, command_line, tyndall, write_exr
from shots import (
    AIR,
    AIR_CONTROLS,
    CAMERA,
    CAMERA_CONTROLS,
    COOKIE,
    DEPTH,
    FILES,
    PLATE,
    SHOTS,
    SPOT,
    SPOT_CONTROLS,
    make_node,
    write_shot,
)

LAMP = "[[light]]\ntype = 'point'\nposition = [1, 2, -4]\nintensity = 30\n"


def test_describes_three_effects_and_their_clips(host):
    assert list(host.plugins) == ["tyndall.light", "tyndall.rays", "tyndall.billboards"]
    assert not host.library.OfxGetPlugin(3) and not host.library.OfxGetPlugin(-1)
    clips = host.describe("tyndall.light", "Filter").clips
    assert list(clips) == ["Source", "Depth", "Shadow", "Cookie", "Mask", "Output"]
    assert [clip.one("OfxImageClipPropOptional") for clip in clips.values()] == [0, 1, 1, 1, 1, 0]
    assert make_node(host).act("SomeOtherAction") == DEFAULT


def test_refuses_a_host_that_lacks_a_suite(bundle):
    assert Host(bundle, without=["OfxParameterSuite"]).load_status == MISSING_FEATURE


@pytest.mark.parametrize("effect", SHOTS)
def test_every_number_has_its_ranges_and_a_default_within_them(host, effect):
    for name, parameter in host.describe("tyndall." + effect).parameters.items():
        assert re.fullmatch("[a-z_]+", name)
        assert parameter.kind == "Group" or not re.search("[%<&]", parameter.one("OfxParamPropHint"))
        if parameter.kind in ("Double", "Double2D", "Double3D", "RGB", "Integer"):
            low, default, high = (np.array(parameter["OfxParamProp" + each]) for each in ("Min", "Default", "Max"))
            assert np.all((low <= default) & (default <= high) & np.isfinite(high - low)), name
            assert low[0] <= parameter.one("OfxParamPropDisplayMin") < parameter.one("OfxParamPropDisplayMax"), name


def test_offers_the_keys_of_the_reference_page(host):
    offered = {name for effect in SHOTS for name in host.describe("tyndall." + effect).parameters}
    keys = re.findall(
        r"^\| `((?:medium|haze|look|dust|bloom|rays|billboards|render)\.\S+)`", tyndall("parameters"), re.M
    )
    assert len(keys) > 80
    missing = {key for key in keys if key.replace(".", "_") not in offered}
    assert missing == {"medium.height.up", "rays.matte.file", "rays.matte.channel"}


def test_a_number_can_be_switched_on_and_idle_controls_are_greyed_out(host):
    node = make_node(host, medium_far=4, medium_visibility=30)

    def enabled(*names):
        return [node.parameters[name].one("OfxParamPropEnabled") for name in names]

    assert enabled("medium_far", "medium_extinction", "light_target", "light_rotation") == [0, 1, 1, 0]
    shot = write_shot(SHOTS["light"])
    assert_lit_alike(node.render(), command_line(shot), PLATE)
    node.set(medium_far_on=True, medium_visibility_on=True)
    assert enabled("medium_far", "medium_extinction") == [1, 0]
    assert_lit_alike(node.render(), command_line(shot, "medium.far=4", "medium.visibility=30"), PLATE)


def test_parameters_are_read_at_the_time_of_the_render(host):
    node = make_node(host, light_fov=lambda time: 30 + time, camera_position=lambda time: (time / 10, 1.5, 2))
    for frame in (12, 3):
        settings = f"light.fov={30 + frame}", f"camera.position=[{frame / 10}, 1.5, 2]"
        expected = command_line(write_shot(SHOTS["light"]), *settings, options=["--frames", frame])
        assert_lit_alike(node.render(time=frame), expected, PLATE)


def test_time_runs_at_the_clips_rate_and_between_frames(host):
    node = make_node(host)
    node.clips["Source"]["OfxImageEffectPropFrameRate"] = [10.0]
    assert_lit_alike(node.render(time=7.5), command_line(write_shot(SHOTS["light"]), "time=0.75"), PLATE, 1e-5)


def test_placed_by_matrices(host):
    matrix = [[0.8, 0, 0.6, 2], [0, 1, 0, 1], [-0.6, 0, 0.8, 1], [0, 0, 0, 1]]
    columns = dict(zip(["x_axis", "y_axis", "z_axis", "position"], np.transpose(matrix)[:, :3], strict=True))
    controls = {f"{owner}_{key}": value for owner in ("camera", "light") for key, value in columns.items()}
    node = make_node(host, camera_placement="matrix", light_placement="matrix", **controls)
    expected = command_line(write_shot(SHOTS["light"]), f"camera.matrix={matrix}", f"light.matrix={matrix}")
    assert_lit_alike(node.render(), expected, PLATE)


def test_placed_by_chan_files_with_awkward_names(host):
    camera, light = Path('it\'s a "caméra" = 100% \\.chan'), Path("light.chan")
    camera.write_bytes(b"\xef\xbb\xbf1001 0 1 2 -4 6 2 40\r\n1003 1 2 2 0 9 0 44\r\n")
    light.write_text("1001 -2 6 -5 -100 10 0 35\n1003 0 6 -5 -100 10 0 45\n")
    Path("camera.chan").write_bytes(camera.read_bytes())
    placed = "from = '{}.chan'\nrotation_order = 'zxy'\n"
    spot = re.sub("position(.|\n)*fov = 50\n", placed.format("light"), SPOT)
    shot = write_shot(FILES + "[camera]\n" + placed.format("camera") + AIR + spot)
    files = {"camera_placement": "file", "camera_from": camera, "light_placement": "file", "light_from": light}
    node = make_node(host, shot_frame_offset=1000, **files)
    assert_lit_alike(node.render(time=2), command_line(shot, options=["--frames", 1002]), PLATE)
    node.set(camera_lens_from_file=False)
    assert_lit_alike(node.render(time=2), command_line(shot, "camera.focal=30", options=["--frames", 1002]), PLATE)
    with pytest.raises(RenderError, match="runs from frame 1001 to 1003"):
        node.render(time=9)


def test_a_spot_in_the_picture_lands_on_its_patch(host):
    place = {"light_in_picture": (0.2, 0.1), "light_patch": (0.55, 0.9), "light_distance": 6}
    node = make_node(host, light_placement="picture and patch", **place)
    settings = "light.in_picture=[0.2, 0.1]", "light.patch=[0.55, 0.9]", "light.distance=6"
    assert_lit_alike(node.render(), command_line(write_shot(SHOTS["light"]), *settings), PLATE)


@pytest.mark.parametrize("effect", SHOTS)
@pytest.mark.parametrize("depth", [DEPTH, None], ids=["clip", "file"])
def test_loads_a_shot_file(host, effect, depth):
    shot = write_shot(SHOTS[effect] + "\n" + LAMP)
    expected = command_line(shot, options=["--frames", 5])
    Path("plate.exr").unlink()
    node = Node(host, effect, Source=PLATE, Depth=depth, shot_file=shot)
    assert_lit_alike(node.render(time=5, tiles=2), expected, PLATE)


@pytest.mark.parametrize(
    ("effect", "example"), [("light", "concert"), ("light", "lantern"), ("billboards", "billboards")]
)
def test_examples_with_meshes_and_rigs(host, effect, example):
    shot, small = EXAMPLES / example / "shot.toml", "light.shadow.resolution=128"
    expected = command_line(shot, "plate.image=" + str(Path("plate.exr").absolute()), small, options=["--frames", 1])
    node = Node(host, effect, Source=PLATE, shot_file=shot, shot_settings=f"# small\r\n\r\n{small}\r\n")
    assert_lit_alike(node.render(time=1), expected, PLATE)


def test_a_shots_plate_still_gives_its_camera_and_depth(host):
    to_camera = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1, 0], [-0.5, -1.5, 2, 1]], np.float32)
    write_exr("plate.exr", np.dstack([PLATE, DEPTH]), "RGBAZ", worldToCamera=to_camera)
    shot = write_shot("world.up = 'y'\nplate.image = 'plate.exr'\nplate.depth.kind = 'z'\ncamera.focal = 30\n" + SPOT)
    assert_lit_alike(Node(host, "light", Source=PLATE, shot_file=shot).render(), command_line(shot), PLATE)


def test_the_node_can_give_a_shot_its_camera_its_look_and_one_more_light(host):
    other = "world.up = 'y'\n" + FILES + "[camera]\nposition = [0, 1, 0]\ntarget = [0, 1, -1]\nfov = 70\n"
    shot = write_shot(other + "[medium]\nvisibility = 9\n[haze]\ndensity = 0.1\n" + LAMP, "other.toml")
    node = Node(host, "light", Source=PLATE, Depth=DEPTH, shot_file=shot)
    node.set(**CAMERA_CONTROLS, **AIR_CONTROLS, **SPOT_CONTROLS)
    assert_lit_alike(node.render(), command_line(shot), PLATE)
    node.set(shot_own_camera=True, shot_own_look=True, shot_own_light=True)
    assert_lit_alike(node.render(), command_line(write_shot(FILES + CAMERA + AIR + LAMP + SPOT)), PLATE)


def test_the_nodes_light_joins_a_list_that_is_written_inline(host):
    inline = "light = [{ type = 'point', position = [1, 2, -4], intensity = 30 }]\n"
    shot = write_shot(inline + FILES + CAMERA + AIR, "inline.toml")
    node = Node(host, "light", Source=PLATE, Depth=DEPTH, shot_file=shot, shot_own_light=True, **SPOT_CONTROLS)
    assert_lit_alike(node.render(), command_line(write_shot(FILES + CAMERA + AIR + LAMP + SPOT)), PLATE)


@pytest.mark.parametrize("keys", ['kind = "inverse"', 'kind = "z", range = [1, 50]'])
def test_a_depth_clip_is_read_as_the_node_says_whatever_the_shots_own_depth_is(host, keys):
    shot = write_shot(SHOTS["light"].replace('kind = "z"', keys, 1), "other.toml")
    node = Node(host, "light", Source=PLATE, Depth=DEPTH, shot_file=shot)
    assert_lit_alike(node.render(), command_line(write_shot(SHOTS["light"])), PLATE)


def test_sees_a_shot_and_its_images_change(host):
    shot = write_shot(SHOTS["light"])
    node = Node(host, "light", Source=PLATE, Depth=DEPTH, shot_file=shot)
    node.render()
    write_exr("cookie.exr", COOKIE[::-1, :20])
    write_shot(SHOTS["light"] + LAMP)
    assert_lit_alike(node.render(), command_line(shot), PLATE)


def save_cookie(kind):
    picture = PIL.Image.fromarray(np.round(255 * COOKIE * [1, 1, 1, 0.8]).astype(np.uint8))
    name = "cookie.jpg" if "jpeg" in kind else "cookie.png"
    chunks = PIL.PngImagePlugin.PngInfo()
    if kind.startswith("gamma"):
        chunks.add(b"gAMA", int(kind.split()[1]).to_bytes(4, "big"))
    if kind == "I;16":
        picture = PIL.Image.fromarray(np.round(65535 * COOKIE[..., 0]).astype(np.uint16))
    picture.convert("RGB" if kind.startswith("gamma") else kind.split()[0]).save(name, pnginfo=chunks)
    return name


@pytest.mark.parametrize("kind", ["RGBA", "LA", "P", "I;16", "gamma 45455", "gamma 100000", "RGB jpeg", "L jpeg"])
def test_a_shots_png_and_jpeg_are_read_as_the_command_line_reads_them(host, kind):
    shot = write_shot(SHOTS["light"].replace("cookie.exr", name := save_cookie(kind)))
    node = Node(host, "light", Source=PLATE, Depth=DEPTH, shot_file=shot)
    assert_lit_alike(node.render(), command_line(shot), PLATE, 1e-5)
    Path(name).write_bytes(Path(name).read_bytes()[:-30])
    with pytest.raises(RenderError, match=f"{name} is truncated"):
        node.render()


@pytest.mark.parametrize(("orientation", "byte_order"), [(2, "<"), (6, ">"), (8, "<")])
def test_a_shots_jpeg_is_turned_as_its_exif_says(host, orientation, byte_order):
    exif = PIL.Image.Exif()
    exif.endian, exif[0x10F], exif[0x112] = byte_order, "maker", orientation
    PIL.Image.fromarray(np.uint8(255 * PLATE[..., :3])).save("cookie.jpg", exif=exif)
    shot = write_shot(SHOTS["light"].replace("cookie.exr", "cookie.jpg"))
    node = Node(host, "light", Source=PLATE, Depth=DEPTH, shot_file=shot)
    assert_lit_alike(node.render(), command_line(shot), PLATE, 1e-5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"light_fov": 200}, r"light_fov: light\[0\].fov: .*179"),
        ({"medium_extinction": float("nan")}, "medium_extinction: "),
        ({"output_mix": 2}, "output_mix: "),
        ({"light_type": 9}, "light_type: "),
        ({"light_type": "sun"}, "width: is missing"),
        ({"light_type": "point"}, "a point light has no picture"),
        ({"camera_placement": "file"}, "camera_from is empty"),
        ({"camera_placement": "matrix", "camera_x_axis": (0, 0, 0)}, "camera_x_axis.* is singular"),
        ({"shot_file": "100%s gone.toml"}, "100%s gone.toml does not exist"),
        ({"shot_file": "plate.exr"}, "not text at all"),
        ({"shot_settings": "medium.extintion=1"}, "did you mean medium.extinction"),
        ({"shot_settings": "light.cookie.file=cookie.tif"}, "the plug-in reads EXR, PNG and JPEG"),
        ({"plate_depth_kind": "position"}, "the Depth clip has only alpha"),
        ({"Depth": PLATE[..., :3], "plate_depth_component": "alpha"}, "the Depth clip has no alpha"),
    ],
)
def test_an_error_stays_on_the_node_until_it_is_mended(host, changes, message):
    Path("cookie.tif").write_text("any")
    node = make_node(host)
    expected, before = node.render(), {name: each.value for name, each in node.parameters.items()} | node.images
    node.set(**changes)
    with pytest.raises(RenderError, match=message):
        node.render_into(node.blank((0, 0, 8, 8)))
    node.destroy()
    assert node.act("OfxActionCreateInstance") == OK  # as when the project is opened again
    with pytest.raises(RenderError, match=message):
        node.render_into(node.blank((0, 0, 8, 8)))
    assert node.set(**{name: before[name] for name in changes}).error is None
    np.testing.assert_array_equal(node.render(), expected)


def test_a_host_with_no_lasting_messages_gets_a_passing_one(host):
    del host.suites["OfxMessageSuite", 2]
    host.plugins["tyndall.light"].entry(b"OfxActionLoad", None, None, None)
    with pytest.raises(RenderError):
        make_node(host, light_fov=200).render()
    assert [kind for kind, text in host.messages if "light_fov" in text] == ["OfxMessageError"]


def test_a_host_that_is_out_of_memory_hears_so(host):
    with pytest.raises(RenderError, match=f"status {NO_MEMORY}"):
        make_node(host, Cookie=NO_MEMORY).render()


def test_a_warning_is_logged_once(host):
    make_node(host, Depth=np.where(DEPTH > 30, np.nan, DEPTH)).render(tiles=2)
    assert [(kind, "NaN depth" in text) for kind, text in host.messages] == [("OfxMessageLog", True)]
