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
