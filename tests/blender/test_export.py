"""What the export makes of users' scenes."""

import math

import bpy
import pytest
import scenes
from tyndall_blender.operators import status


def notes():
    return "\n".join(text for kind, text in status.lines if kind == "WARNING")


def test_an_animated_scene_keys_what_changes(scene, folder):
    scene.tyndall.frames, scene.frame_start, scene.frame_end, scene.frame_step = "RANGE", 3, 7, 2
    key, rig = scene.objects["Key"], scenes.add("Rig", None)
    key.parent, key.hide_viewport = rig, True
    key.name = name = 'a "käy", \\ #1 $F'
    for frame, x, energy, hidden, density in (
        (3, 0, 400, False, 0.01),
        (5, 1, 400, True, 0.01),
        (7, 2, 800, False, 0.04),
    ):
        rig.location.x, key.data.energy, key.hide_render, scene.tyndall.density = x, energy, hidden, density
        rig.keyframe_insert("location", frame=frame)
        key.data.keyframe_insert("energy", frame=frame)
        key.keyframe_insert("hide_render", frame=frame)
        scene.keyframe_insert("tyndall.density", frame=frame)
    second = scenes.aim(scenes.add("Second", bpy.data.cameras.new("Second")), (9, -9, 2), (0, 0, 2))
    second.data.type = "ORTHO"
    scene.timeline_markers.new("first", frame=1).camera = scene.camera
    scene.timeline_markers.new("cut", frame=7).camera = second
    scenes.light("POINT", "Unticked").tyndall.use = False
    scenes.light("SUN", "Hidden").hide_render = True
    scenes.light("POINT", "Fill").visible_volume_scatter = False
    bpy.ops.tyndall.export_shot()

    shot = scenes.shot(folder)
    (light,) = shot["light"]
    assert light["name"] == name
    assert shot["sequence"]["frames"] == "3-7x2"
    assert shot["medium"]["extinction"]["keys"] == [[3, 0.01], [5, 0.01], [7, 0.04]]
    assert shot["camera"]["type"]["keys"] == [[3, "perspective"], [5, "perspective"], [7, "orthographic"]]
    assert dict(light["matrix"]["keys"])[7][0][3] == 3
    assert dict(light["intensity"]["keys"])[7] == pytest.approx(800 / (4 * math.pi))
    assert [max(scenes.light_pass(folder, "--frames", frame)) > 0 for frame in (3, 5, 7)] == [True, False, True]

    bpy.ops.tyndall.render_light()
    scene.frame_set(7)
    composite = scenes.render(scene, folder / "composite.exr")
    assert max(composite) > 0
    scene.frame_set(5)
    assert max(scenes.render(scene, folder / "composite.exr")) == 0


def test_a_map_holds_what_casts_shadows_and_the_depth_pass_what_is_seen(scene, folder):
    bpy.data.batch_remove([thing for thing in scene.objects if thing.type == "MESH"])
    scenes.box("Floor", (0, 0, -0.5), (40, 40, 1))
    key = scenes.aim(scene.objects["Key"], (0, 0, 10), (0, 0, 0))
    scene.camera.parent, scene.camera.matrix_basis = key, key.matrix_basis.Identity(4)

    def sheet(name, depth):
        return scenes.box(name, (0, 0, 10 - depth - 0.05), (40, 40, 0.1))

    scenes.shader(sheet("Veil", 1).active_material, "ShaderNodeBsdfPrincipled", "Surface", Alpha=0.3)
    scenes.fog_box((0, 0, 8), (40, 40, 1), 2)
    scene.tyndall.use_volumes = False
    window = sheet("Window that only shadow rays pass", 3).active_material
    mix, tree = scenes.shader(window, "ShaderNodeMixShader", "Surface"), window.node_tree
    tree.links.new(tree.nodes.new("ShaderNodeLightPath").outputs["Is Shadow Ray"], mix.inputs[0])
    tree.links.new(tree.nodes.new("ShaderNodeBsdfGlass").outputs[0], mix.inputs[1])
    tree.links.new(tree.nodes.new("ShaderNodeBsdfTransparent").outputs[0], mix.inputs[2])
    sheet("No shadow", 4).visible_shadow = False
    keyed = sheet("No shadow, by a key", 5)
    keyed.visible_shadow = False
    keyed.keyframe_insert("visible_shadow")
    keyed.keyframe_insert("visible_camera")
    sheet("Hidden", 6).hide_render = True
    flag = sheet("Flag", 7)
    flag.visible_camera, flag.hide_viewport = False, True
    bpy.ops.tyndall.export_shot()

    for file, depth in (("depth.0001.exr", 3), ("light0_depth.0001.exr", 7)):
        values = scenes.pixels(folder / "tyndall_passes" / file)
        assert (min(values), max(values)) == pytest.approx((depth, depth), rel=1e-3)


@pytest.mark.slow
def test_instanced_lights_are_exported_and_what_is_approximated_is_named(scene, folder):
    fixture = bpy.data.collections.new("Fixture")
    fixture.objects.link(bulb := scenes.light("POINT", "Bulb", position=(0, 0, 3)))
    scene.collection.objects.unlink(bulb)
    for x in (-2, 2):
        holder = scenes.add(f"At {x}", None)
        holder.instance_type, holder.instance_collection, holder.location.x = "COLLECTION", fixture, x
    scenes.light("AREA", "Softbox")
    scenes.light("POINT", "Dark").data.energy = -5
    scene.objects["Key"].data.spot_size = math.pi
    volume = scenes.shader(scene.world, "ShaderNodeVolumePrincipled", "Volume", Density=0.05, Color=(1, 0.5, 0, 1))
    scene.world.node_tree.links.new(scene.world.node_tree.nodes.new("ShaderNodeTexNoise").outputs[0], volume.inputs[2])
    scenes.fog_box((0, 0, 0), (1, 1, 1))[0].modifiers.new("Round", "SUBSURF")
    bpy.ops.tyndall.export_shot()

    shot = scenes.shot(folder)
    assert [light["matrix"][0][3] for light in shot["light"] if light["type"] == "point"] == [-2, 2]
    assert (shot["medium"]["extinction"], shot["medium"]["albedo"]) == (0.05, [1, 0.5, 0])
    for named in (
        '"Softbox" becomes',
        '"Dark" has a negative',
        '"Key" is cut',
        '"World" is taken as even',
        '"Fog" stays',
    ):
        assert named in notes()
    assert max(scenes.light_pass(folder)) > 0


@pytest.mark.slow
def test_the_plate_comes_from_the_scenes_own_engine(scene, folder):
    engines = scene.render.bl_rna.properties["engine"].enum_items
    scene.render.engine = engines[0].identifier
    assert "EEVEE" in scene.render.engine
    key = scene.objects["Key"].data
    key.volume_factor, key.use_custom_distance, key.cutoff_distance = 0.5, True, 12
    scene.world.node_tree.links.clear()
    scenes.shader(scene.world, "ShaderNodeBackground", "Surface", Color=(0.25, 0.5, 1, 1))
    scene.eevee.taa_render_samples = 1
    bpy.ops.tyndall.export_shot()

    assert scenes.pixels(folder / "tyndall_passes/plate.0001.exr")[-3:] == pytest.approx([0.25, 0.5, 1], rel=0.01)
    (light,) = scenes.shot(folder)["light"]
    assert (light["intensity"], light["reach"]) == pytest.approx((1000 / (4 * math.pi), 12))
    assert max(scenes.light_pass(folder)) > 0


def test_an_update_keeps_the_passes_and_an_edited_shot(scene, folder):
    bpy.ops.tyndall.export_shot()
    plate = (folder / "tyndall_passes/plate.0001.exr").stat().st_mtime_ns
    before = scenes.light_pass(folder)
    edited = (folder / "shot.toml").read_text() + "# mine\n"
    (folder / "shot.toml").write_text(edited)

    scene.tyndall.brightness, scene.objects["Key"].tyndall.dimmer = 4, 0.5
    bpy.ops.tyndall.update_shot()
    assert scenes.light_pass(folder) == pytest.approx([2 * value for value in before], rel=1e-4)
    assert (folder / "tyndall_passes/plate.0001.exr").stat().st_mtime_ns == plate
    assert (folder / "shot.edited-1.toml").read_text() == edited

    scene.objects["Key"].location.x += 1
    with pytest.raises(RuntimeError, match="has changed since the export"):
        bpy.ops.tyndall.update_shot()
