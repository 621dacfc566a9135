"""Images that the host keeps on a card. They are skipped where there is none."""

from concurrent.futures import ThreadPoolExecutor

import cuda
import numpy as np
import pytest
from ofx_host import Image, Node, tiles_of
from pictures import assert_lit_alike, command_line, write_exr
from shots import DEPTH, PLATE, SHOTS, make_node, write_shot

each_effect = pytest.mark.parametrize("effect", SHOTS)


@pytest.fixture(autouse=True)
def card(host):
    if host.describe("tyndall.light").one("OfxImageEffectPropCudaRenderSupported") != "true" or not cuda.driver():
        pytest.skip("there is no CUDA card, or the build has no CUDA")


def render_on_card(node, tiles=1, with_stream=True, **layout):
    card = cuda.Card(node, with_stream)
    output = node.blank(node.frame(), **layout)
    for row in tiles_of(output.bounds, tiles):
        for window in row:
            node.render_into(output, window)
    return card.download(output)


def on_cuda(shot):
    return command_line(shot, device="cuda")


@each_effect
@pytest.mark.parametrize(("tiles", "with_stream"), [(1, False), (1, True), (3, True)])
def test_buffers_give_the_command_lines_pixels(host, effect, tiles, with_stream):
    node = make_node(host, effect, Source=Image(PLATE, padding=4), Depth=np.dstack([DEPTH] * 4))
    assert_lit_alike(render_on_card(node, tiles, with_stream, padding=2), on_cuda(write_shot(SHOTS[effect])), PLATE)


@each_effect
def test_images_in_the_cpus_memory_can_be_rendered_on_the_card(host, effect):
    pixels = make_node(host, effect, render_device="cuda").render(tiles=2)
    assert_lit_alike(pixels, on_cuda(write_shot(SHOTS[effect])), PLATE)


def test_several_instances_at_once_each_on_its_stream(host):
    nodes = [make_node(host, effect) for effect in [*SHOTS] * 2]
    expected = [render_on_card(node) for node in nodes]
    cards, outputs = [cuda.Card(node, True) for node in nodes], [node.blank(node.frame()) for node in nodes]
    for node, card, output in zip(nodes, cards, outputs, strict=True):
        for image in [*node.images.values(), output]:
            card.address_of(image)  # while this thread's context is current
    with ThreadPoolExecutor(len(nodes)) as pool:
        list(pool.map(Node.render_into, nodes, outputs))
    for card, output, pixels in zip(cards, outputs, expected, strict=True):
        assert_lit_alike(card.download(output), pixels, PLATE)


@each_effect
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_writes_only_its_window(host, effect, dtype):
    node = make_node(host, effect)
    card, output = cuda.Card(node, True), node.blank(node.frame(), dtype=dtype)
    node.render_into(output, (11, 9, 50, 30))
    assert np.isfinite(card.download(output)).sum() == np.isfinite(output.pixels[34:55, 11:50]).sum() == 39 * 21 * 4


@pytest.mark.parametrize(
    "changes",
    [
        {"Mask": PLATE[..., 0], "output_mix": 0.5},
        {"Source": PLATE.astype(np.float16), "Depth": DEPTH.astype(np.float16)},
        {"Source": np.uint8(255 * PLATE)},
        {"Source": Image(PLATE[20:60, 10:70], (10, 4))},
        {"Depth": None, "output_pass": "light"},
        {"Shadow": None},
        {"light_placement": "picture and patch"},
    ],
    ids=["mask", "half", "bytes", "cropped", "no depth", "estimated shadows", "patch"],
)
def test_what_needs_the_cpu_comes_off_the_card(host, changes):
    node = make_node(host, project=(96.0, 64.0), render_device="cuda", **changes)
    expected = node.render()
    assert_lit_alike(render_on_card(node, tiles=2), expected, PLATE)


@pytest.mark.parametrize("depth", [DEPTH, None], ids=["clip", "smaller file"])
def test_a_shot_with_several_lights_and_a_mesh(host, depth):
    if depth is None:
        write_exr("depth.exr", DEPTH[::2, ::2])
    write_shot("v -3 3 -6\nv 0 3 -6\nv -1 3 -2\nf 1 2 3\n", "flag.obj")
    lamps = "".join(f"[[light]]\ntype = 'point'\nposition = [{x}, 2, -4]\nintensity = 9\n" for x in range(4))
    shot = write_shot(SHOTS["light"] + lamps + "[[mesh]]\nfile = 'flag.obj'\n")
    assert_lit_alike(render_on_card(Node(host, "light", Source=PLATE, Depth=depth, shot_file=shot)), on_cuda(shot))
