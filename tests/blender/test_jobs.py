"""The user's scene and files come through a job, a failure and a cancel as they were."""

import subprocess
import time
from pathlib import Path

import bpy
import pytest
import scenes
from pages import blocks
from tyndall_blender import jobs
from tyndall_blender.messages import PROGRESS


def values_of(block, seen):
    """Every property that can be reached from a block."""
    if block is None or (key := (block.as_pointer(), block.bl_rna.identifier)) in seen:
        return None
    seen.add(key)
    values = {}
    for each in block.bl_rna.properties:
        if each.identifier in ("rna_type", "depsgraph", "preview"):
            continue
        value = getattr(block, each.identifier)
        if each.type == "POINTER":
            values[each.identifier] = values_of(value, seen)
        elif each.type == "COLLECTION":
            values[each.identifier] = [values_of(item, seen) for item in value]
        else:
            values[each.identifier] = repr(value[:] if getattr(each, "is_array", False) else value)
    return values


def state():
    bpy.context.view_layer.update()
    kinds = ("scenes", "objects", "cameras", "lights", "materials", "worlds", "images", "node_groups")
    for _ in range(2):  # reading some properties makes them
        seen = set()
        values = [values_of(block, seen) for kind in kinds for block in getattr(bpy.data, kind)]
    return bpy.data.filepath, values


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*") if path.name != "tyndall.log"}


def test_success_failure_and_cancel_leave_the_scene_and_the_last_shot(scene, folder):
    scenes.fog(scene.world)
    before = state()
    bpy.ops.tyndall.export_shot()
    assert state() == before
    exported = files(folder)

    # The second frame's camera cannot be exported.
    scene.tyndall.frames, scene.frame_end = "RANGE", 2
    fisheye = scenes.add("Fisheye", bpy.data.cameras.new("Fisheye"))
    fisheye.data.type = "PANO"
    scene.timeline_markers.new("first", frame=1).camera = scene.camera
    scene.timeline_markers.new("cut", frame=2).camera = fisheye
    assert state() != before
    before = state()
    with pytest.raises(RuntimeError, match='"Fisheye" must be perspective or orthographic'):
        bpy.ops.tyndall.export_shot()
    assert (state(), files(folder)) == (before, exported)

    fisheye.data.type, scene.frame_end = "PERSP", 20
    before = state()
    job = jobs.Export(bpy.context, passes=True)
    while "2: plate" not in job.said(PROGRESS):
        assert job.process.poll() is None
        time.sleep(0.01)
    job.close()
    assert job.process.returncode != 0
    assert (state(), files(folder)) == (before, exported)


@pytest.mark.slow
def test_the_default_folder_is_beside_the_file_and_its_textures_are_found(scene, tmp_path):
    image = bpy.data.images.new("Sky", 2, 2)
    image.pixels = [0, 1, 0, 1] * 4
    image.filepath_raw = str(tmp_path / "sky.png")
    image.save()
    tree = scene.world.node_tree
    sky = tree.nodes.new("ShaderNodeTexEnvironment")
    sky.image = bpy.data.images.load(image.filepath)
    tree.links.new(sky.outputs[0], scenes.shader(scene.world, "ShaderNodeBackground", "Surface").inputs[0])
    blend = tmp_path / 'Zoë\'s "set".blend'
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    sky.image.filepath, scene.tyndall.folder = "//sky.png", ""
    saved = blend.read_bytes()
    bpy.ops.tyndall.export_shot()

    plate = tmp_path / f"{blend.stem}_tyndall/Scene/tyndall_passes/plate.0001.exr"
    assert scenes.pixels(plate)[-3:] == pytest.approx([0, 1, 0], abs=1e-3)
    assert (bpy.data.filepath, blend.read_bytes(), sky.image.filepath) == (str(blend), saved, "//sky.png")


@pytest.fixture
def preferences(scene):
    preferences = bpy.context.preferences.addons["tyndall_blender"].preferences
    yield preferences
    preferences.program = ""


def test_faults_are_named(scene, folder, preferences):
    with pytest.raises(RuntimeError, match="press Export Shot first"):
        bpy.ops.tyndall.render_light()
    scene.objects["Key"].tyndall.use = False
    with pytest.raises(RuntimeError, match="No light is both ticked"):
        bpy.ops.tyndall.export_shot()

    # An unsaved file's shot goes to Blender's temporary folder.
    scene.objects["Key"].tyndall.use, scene.tyndall.folder = True, ""
    bpy.ops.tyndall.export_shot()
    with (Path(bpy.app.tempdir) / "untitled_tyndall/Scene/shot.toml").open("a") as shot:
        shot.write("intensty = 1\n")
    before = state()
    with pytest.raises(RuntimeError, match="intensty: unknown key"):
        bpy.ops.tyndall.render_light()
    preferences.program = "no such program"
    with pytest.raises(RuntimeError, match='"no such program" is not found'):
        bpy.ops.tyndall.render_light()
    assert state() == before

    scene.tyndall.folder = str(folder / "tyndall.log")
    with pytest.raises(RuntimeError, match="File exists"):
        bpy.ops.tyndall.export_shot()


@pytest.mark.skipif(not bpy.app.binary_path, reason="the Python module has no command")
def test_the_manuals_command_renders_the_light(scene, tmp_path):
    scene.frame_end = 1
    scene.render.filepath, scene.render.image_settings.file_format = "//frame", "OPEN_EXR"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    # In place of the tick in the preferences.
    blender = 'blender() { "$0" --addons tyndall_blender "$@"; }\n'
    subprocess.run(
        ["bash", "-ec", blender + blocks("blender.md", "sh")[0], bpy.app.binary_path], cwd=tmp_path, check=True
    )
    assert max(scenes.pixels(tmp_path / "frame0001.exr")) > 0.01  # The plate is black.


@pytest.mark.slow
@pytest.mark.skipif(not bpy.app.binary_path, reason="the Python module has no window")
def test_in_a_window_the_buttons_return_at_once_and_the_file_stays_unsaved(scene, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    blender = [bpy.app.binary_path, "--addons", "tyndall_blender", "-p", "0", "0", "640", "480"]
    script = Path(__file__).with_name("in_window.py")
    command = ["xvfb-run", "--auto-servernum", *blender, bpy.data.filepath, "--python", script]
    assert subprocess.run(command, timeout=300).returncode == 0
