"""One export from start to end. All of it is written beside the request, for the add-on to move into place."""

import json
import os
from pathlib import Path
from typing import Any

import addon_utils  # type: ignore[import-not-found]
import bpy  # type: ignore[import-not-found]

from .. import register
from ..folder import PASSES, SHOT, Record, checksum
from ..messages import ERROR, Refusal, warn
from . import stage
from .passes import render_passes
from .probe import Probe
from .shot_file import shot_text
from .survey import Frame, survey
from .view import rows_of


def _views(frames: list[Frame]) -> int:
    views = []
    for frame in frames:
        views.append([frame.number, frame.camera.keys, frame.air.is_from_scene, sorted(frame.air.objects)])
        for name, lamp in sorted(frame.lamps.items()):
            lens = [lamp.keys.get(key) for key in ("type", "fov", "width")]
            views.append([name, rows_of(lamp.pose), lens, lamp.has_shadow])
    return checksum(json.dumps(views))


def _export(request: dict[str, Any], folder: Path) -> None:
    if not hasattr(bpy.types.Scene, "tyndall"):
        register()
    if "cycles" not in bpy.context.preferences.addons:
        addon_utils.enable("cycles", default_set=True)
    bpy.ops.wm.open_mainfile(filepath=request["blend"], load_ui=False, use_scripts=request["scripts"])
    scene, view_layer = bpy.data.scenes[request["scene"]], request["view_layer"]
    stage.one_picture(scene, view_layer)
    frames = survey(scene, request["frames"])
    if bpy.app.autoexec_fail:
        warn("The file's scripts and Python drivers were not run, as Auto Run Python Scripts is off")
    took_volumes = any(frame.air.is_from_scene for frame in frames)
    if took_volumes:
        warn("The air's density, color and anisotropy are those of the scene's volumes")
        endless = (frame for frame in frames if frame.air.is_from_scene and not frame.air.is_in_boxes)
        if any(lamp.profile.kind == "SUN" for frame in endless for lamp in frame.lamps.values()):
            warn("The world's volume is endless and would let no sunlight in, so the air does not dim the sun")
    views = _views(frames)
    if request["views"] not in (None, views):
        raise Refusal("The frames, the camera or a light's view has changed since the export; press Export Shot")

    (folder / PASSES).mkdir()
    text = shot_text(frames, scene.render.fps / scene.render.fps_base, Probe(scene, folder))
    if request["views"] is None:
        render_passes(scene, view_layer, frames, folder)
    (folder / SHOT).write_bytes(text.encode())
    Record(request["frames"], took_volumes, views, checksum(text)).write(folder)


def main(request: Path) -> None:
    try:
        _export(json.loads(request.read_text()), request.parent)
    except (Refusal, RuntimeError, OSError) as error:  # an operator fails with RuntimeError
        print(f"\n{ERROR}{str(error).removeprefix('Error: ').strip()}", flush=True)
        os._exit(1)
    os._exit(0)  # as a Python module, Blender 4.5 can hang in shutting down
