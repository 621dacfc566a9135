"""The handles in the viewer. The picture is 96 by 64, with y up."""

import numpy as np
import pytest
from ofx_host import DEFAULT, OK, Image, Node
from shots import DEPTH, PLATE, make_node


def drag(node, start, end):
    assert [node.interact("PenDown", start), node.interact("PenMotion", end), node.interact("PenUp", end)] == [OK] * 3


@pytest.mark.parametrize(("effect", "name"), [("light", "light_in_picture"), ("rays", "rays_center")])
def test_dragging_moves_the_light_and_is_undone_as_one(host, effect, name):
    node = Node(host, effect, Source=Image(np.zeros_like(PLATE) + 1e-3, aspect=2.0), **{name: (0.75, 0.25)})
    assert node.interact("Draw", pixel=0.5) == OK
    np.testing.assert_allclose(host.lines.mean(axis=(0, 1)), (144, 48), atol=1e-9)
    drag(node, (146.0, 47.0), (41.0, 19.5))
    assert node.parameters[name].value == pytest.approx((41 / 192, 44.5 / 64))
    assert host.edits == ["begin", "end"]
    if effect == "rays":
        node.set(rays_disc_radius=0.01, Depth=Image(0 * DEPTH, aspect=2.0))
    assert np.unravel_index(node.render()[..., 0].argmax(), DEPTH.shape) == (44, 20)


def test_a_pen_elsewhere_is_left_to_the_host(host):
    node = Node(host, "light", Source=PLATE)
    assert [node.interact(action, (5.0, 5.0)) for action in ("PenDown", "PenMotion", "PenUp")] == [DEFAULT] * 3
    assert node.parameters["light_in_picture"].value == (0.65, 0.2) and not host.edits


def test_a_light_and_its_target_in_the_world_keep_their_depths(host):
    camera = {"camera_position": (1, 0, 0), "camera_rotation": (0, 0, 0), "camera_focal": 36}
    node = make_node(host, light_position=(3, 1, -8), light_target=(0, -1, -4), **camera)
    drag(node, (72.0, 44.0), (48.0, 56.0))
    drag(node, (24.0, 8.0), (96.0, 32.0))
    assert node.parameters["light_position"].value == pytest.approx((1, 2, -8))
    assert node.parameters["light_target"].value == pytest.approx((3, 0, -4))


@pytest.mark.parametrize(
    "changes",
    [
        {"light_position": (0, 0, 9), "light_placement": "rotation"},
        {"shot_file": "a.toml"},
        {"camera_placement": "file"},
    ],
)
def test_draws_nothing_where_there_is_nothing_to_drag(host, changes):
    assert make_node(host, **changes).interact("Draw") == DEFAULT
