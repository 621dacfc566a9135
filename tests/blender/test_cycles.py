"""The exported shot's light against Cycles' own single scattering."""

import math

import bpy
import pytest
import scenes
from mathutils import Matrix

SIZE = (40, 24)
MAP = 256
SAMPLES = 1024


def check(scene, folder):
    scene.tyndall.folder = str(folder)
    bpy.ops.tyndall.export_shot()
    got = scenes.light_pass(folder)
    error = scenes.rms(got, scenes.single_scattering(scene, folder / "cycles.exr", SAMPLES))
    print(f"rms {error:.2%}")
    assert error < 0.03


@pytest.mark.parametrize("fit", ["HORIZONTAL", "VERTICAL"])
@pytest.mark.parametrize("kind", ["SUN", "SPOT", "POINT"])
def test_each_light_through_a_shifted_lens(kind, fit, tmp_path):
    scene, _, _ = scenes.comparison(kind, fit, SIZE, MAP)
    check(scene, tmp_path)


def test_a_cropped_anamorphic_frame_from_a_parented_camera(tmp_path):
    scene, key, _ = scenes.comparison("SPOT", "AUTO", (100, 130), MAP)
    render = scene.render
    render.resolution_percentage, render.pixel_aspect_x = 45, 2
    render.use_border = render.use_crop_to_border = True
    render.border_min_x, render.border_max_x, render.border_min_y, render.border_max_y = 0.2, 0.8, 0.3, 0.9
    parent = scenes.add("Rig", None)
    parent.matrix_world = Matrix.Rotation(0.2, 4, "Z") @ Matrix.Diagonal((1.1, 1.1, 1.1, 1))
    scene.camera.parent = key.parent = parent
    key.scale = (1.4, 0.6, 1)
    key.data.shadow_soft_size = 0.05
    check(scene, tmp_path)


@pytest.mark.slow
def test_an_orthographic_view_of_a_lamp_with_nodes_in_a_turned_box(tmp_path):
    scene = scenes.pergola(SIZE)
    lens = scene.camera.data
    lens.type, lens.ortho_scale, lens.shift_x, lens.shift_y = "ORTHO", 6, 0.1, 0.05
    scenes.fog_box((0, 0, 3), (12, 6, 9), 0.1)[0].rotation_euler = (0.1, 0, 0.3)
    key = scenes.light("SPOT", resolution=MAP)
    key.data.spot_size, key.data.use_nodes = math.radians(70), True
    tree = key.data.node_tree
    emission, warm, place, ramp = (
        tree.nodes["Emission"],
        *map(tree.nodes.new, ("ShaderNodeBlackbody", "ShaderNodeTexCoord", "ShaderNodeTexGradient")),
    )
    warm.inputs[0].default_value = 3200
    ramp.gradient_type, ramp.texture_mapping.translation = "DIAGONAL", (0.4, 0.4, 0)
    tree.links.new(warm.outputs[0], emission.inputs["Color"])
    tree.links.new(place.outputs["Normal"], ramp.inputs[0])
    tree.links.new(ramp.outputs[1], emission.inputs["Strength"])
    check(scene, tmp_path)


@pytest.mark.slow
def test_a_small_area_light(tmp_path):
    scene, key, _ = scenes.comparison("AREA", "AUTO", SIZE, MAP)
    key.data.size, key.data.spread = 0.1, math.radians(100)
    check(scene, tmp_path)
