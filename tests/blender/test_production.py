"""Scenes as productions keep them."""

import bpy
import pytest
import scenes
from tyndall_blender import compositor


@pytest.mark.slow
def test_a_linked_set_in_a_second_scene_from_frame_0(scene, folder, tmp_path):
    library = str(tmp_path / "library.blend")
    roof = scenes.box("Roof", (0, 0, 5.5), (40, 40, 0.1))
    roof.visible_camera = False
    roof.keyframe_insert("location")
    bpy.data.libraries.write(library, {roof})
    bpy.data.objects.remove(roof)
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["Roof"]
    scene.collection.objects.link(linked.objects[0])
    scenes.aim(scene.objects["Key"], (0, 0, 7.55), (0, 0, 0))
    scenes.light("SPOT", "Low", (0, 0, 4))
    bpy.data.scenes.new("A first scene")
    scene.name = 'shot "010"/a'
    scene.view_layers[0].name = "Hero"
    scene.view_layers.new("Another")
    scene.tyndall.frames, scene.frame_start, scene.frame_end = "RANGE", 0, 1
    for frame in (0, 1):
        scene.tyndall.brightness = 1 + frame
        scene.keyframe_insert("tyndall.brightness", frame=frame)
    bpy.ops.tyndall.export_shot()
    roof = scenes.pixels(folder / "tyndall_passes/light0_depth.0000.exr")
    assert (min(roof), max(roof)) == pytest.approx((2, 2), rel=1e-3)

    bpy.ops.tyndall.render_light()
    sums = []
    for frame in (0, 1):
        scene.frame_set(frame)
        sums.append(sum(scenes.render(scene, folder / "out.exr")))
    assert sums[1] == pytest.approx(2 * sums[0], rel=1e-3)
    assert sums[0] > 0


@pytest.mark.slow
def test_a_region_gets_the_light_that_it_has_in_the_whole_frame(scene, folder):
    def middle_row():
        bpy.ops.tyndall.export_shot()
        bpy.ops.tyndall.render_light()
        return scenes.render(scene, folder / "out.exr")[3 * 32 * 12 : 3 * 32 * 13 : 3]

    whole = middle_row()
    scene.render.use_border, scene.render.border_min_x, scene.render.border_min_y = True, 0.5, 0.3
    region = middle_row()
    assert min(whole[15:17]) > 0
    assert region == pytest.approx([0] * 16 + whole[16:], rel=0.02, abs=1e-5)


@pytest.mark.skipif(not compositor.IS_GROUP, reason="there is one working space before 5.0")
def test_another_working_space(scene, folder):
    bpy.ops.wm.set_working_color_space(working_space="ACEScg", convert_colors=False)
    scene.objects["Key"].data.color = (1, 0.5, 0.1)
    bpy.ops.tyndall.export_shot()
    bpy.ops.tyndall.render_light()
    got = scenes.render(scene, folder / "out.exr")
    assert [sum(got[i::3]) / sum(got[::3]) for i in range(3)] == pytest.approx([1, 0.5, 0.1], rel=0.01)
