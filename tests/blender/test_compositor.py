"""What Blender's own render gives once the light is in the compositor."""

import bpy
import pytest
import scenes
from tyndall_blender import compositor


def light_of(folder):
    """Tyndall's composite over the black plate, which is the light with its edges smoothed."""
    scenes.tyndall("render", folder / "shot.toml", "-o", folder / "composite.exr")
    light = scenes.pixels(folder / "composite.exr")
    assert max(light) > 0.01
    return light


def test_the_light_goes_before_the_users_grade_and_only_once(scene, folder):
    tree = compositor.tree_of(scene)
    tree.nodes.clear()
    layers, grade = tree.nodes.new("CompositorNodeRLayers"), tree.nodes.new("CompositorNodeExposure")
    grade.inputs["Exposure"].default_value = 1
    tree.links.new(layers.outputs["Image"], grade.inputs["Image"])
    tree.links.new(grade.outputs[0], compositor.result_of(tree))
    bpy.ops.tyndall.export_shot()
    bpy.ops.tyndall.render_light()
    light = light_of(folder)
    assert scenes.render(scene, folder / "out.exr") == pytest.approx([2 * v for v in light], rel=2e-3, abs=1e-5)

    nodes = len(tree.nodes)
    scene.tyndall.brightness = 3
    bpy.ops.tyndall.update_shot()
    bpy.ops.tyndall.render_light()
    assert len(tree.nodes) == nodes
    assert scenes.render(scene, folder / "out.exr") == pytest.approx([6 * v for v in light], rel=2e-3, abs=1e-5)


def test_a_worlds_volume_is_not_counted_twice(scene, folder, tmp_path):
    scenes.fog(scene.world)
    render = scene.render
    render.film_transparent = render.use_border = render.use_crop_to_border = True
    render.border_min_x, render.border_max_y = 0.25, 0.9
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    bpy.ops.tyndall.export_shot()
    bpy.ops.tyndall.render_light()
    assert max(scenes.pixels(folder / "tyndall_passes/plate.0001.exr")) == 0
    assert scenes.render(scene, folder / "out.exr") == pytest.approx(light_of(folder), rel=2e-3, abs=1e-5)
    assert min(bpy.data.images.load(str(folder / "out.exr")).pixels[:][3::4]) == 0  # the sky stays clear


def glow(scene, strength):
    """Turns the sky from black, so that a new render can be told from the plate."""
    colour = scene.world.node_tree.get_output_node("CYCLES").inputs["Surface"].links[0].from_node.inputs["Color"]
    colour.default_value = (strength, strength, strength, 1)


@pytest.mark.parametrize(("frames", "lit"), [("CURRENT", {1}), ("RANGE", {1, 3})])
def test_an_animation_shows_the_plate_and_its_light_only_on_their_own_frames(scene, folder, frames, lit):
    scenes.fog_box((0, 0, 3), (6, 6, 6))
    scene.tyndall.frames, scene.frame_end, scene.frame_step = frames, 3, 2
    bpy.ops.tyndall.export_shot()
    bpy.ops.tyndall.render_light()
    glow(scene, 100)
    scene.frame_start, scene.frame_end, scene.frame_step = 0, 5, 1
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(folder.parent / "out.#.exr")
    bpy.ops.render.render(animation=True)
    outputs = [scenes.pixels(folder.parent / f"out.{frame}.exr") for frame in range(6)]
    assert {frame for frame, pixels in enumerate(outputs) if max(pixels) < 50} == lit
    assert all(max(outputs[frame]) > 0.01 for frame in lit)


def test_the_render_is_back_once_an_export_takes_no_volumes(scene, folder):
    fog, _ = scenes.fog_box((0, 0, 3), (6, 6, 6))
    for hidden in (False, True):
        fog.hide_render = hidden
        bpy.ops.tyndall.export_shot()
        bpy.ops.tyndall.render_light()
        assert (compositor.PLATE_NODE in compositor.tree_of(scene).nodes) != hidden
    glow(scene, 100)
    got = scenes.render(scene, folder / "out.exr")
    scene.render.use_compositing = False
    plain = scenes.render(scene, folder / "out.exr")
    assert max(plain) > 50
    assert got == pytest.approx([a + b for a, b in zip(plain, light_of(folder), strict=True)], rel=2e-3, abs=1e-5)
