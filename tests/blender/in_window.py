"""Presses the buttons in a Blender that has a window, and exits with 0 if all goes as it should."""

import os
import traceback

import bpy
from tyndall_blender.compositor import tree_of
from tyndall_blender.operators import status


def press(button, *arguments):
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        return button(*arguments)


def steps():
    yield  # until the file has loaded
    press(bpy.ops.ed.undo_push)
    yield
    assert bpy.data.is_dirty
    for button in (bpy.ops.tyndall.export_shot, bpy.ops.tyndall.render_light):
        assert press(button, "INVOKE_DEFAULT") == {"RUNNING_MODAL"}
        while status.job:
            yield
        assert status.lines[-1][0] == "INFO"
        assert bpy.data.is_dirty
    assert "Tyndall Add" in tree_of(bpy.context.scene).nodes

    press(bpy.ops.tyndall.export_shot, "INVOKE_DEFAULT")
    job = status.job
    yield
    press(bpy.ops.tyndall.cancel)
    assert job.process.returncode is not None
    assert not job.staging.exists()


remaining = steps()


def step():
    try:
        next(remaining)
    except StopIteration:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)
    return 0.2


# Drawing the 3D view in software would take most of the time.
for area in bpy.context.window_manager.windows[0].screen.areas:
    if area.type == "VIEW_3D":
        area.type = "INFO"
bpy.app.timers.register(step)
