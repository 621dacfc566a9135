"""The two jobs, each a process of its own, so that Blender's window stays free and its scene untouched."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]

from . import compositor, messages
from .folder import LIT, LOG, SHOT, Record, folder_of, publish
from .messages import Refusal


class Job:
    title: str

    def __init__(self, command: list[str], folder: Path, **variables: str) -> None:
        self.folder = folder
        with (folder / LOG).open("wb") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.STDOUT, env=os.environ | variables
            )

    def said(self, prefix: str) -> list[str]:
        """The different lines of the log that have this prefix, without it."""
        lines = (self.folder / LOG).read_text(encoding="utf-8", errors="replace").splitlines()
        return list(dict.fromkeys(line.removeprefix(prefix) for line in lines if line.startswith(prefix)))

    def finish(self) -> list[str]:
        """Waits for the process and takes its result. Returns notes for the user."""
        if code := self.process.wait():
            errors = self.said(messages.ERROR)
            raise Refusal(errors[0] if errors else f"{self.title} stopped with code {code}; see {self.folder / LOG}")
        return self.said(messages.WARNING)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def _trusts_scripts() -> bool:
    wanted = bpy.context.preferences.filepaths.use_scripts_auto_execute or {"-y", "--enable-autoexec"} & {*sys.argv}
    return bool(wanted) and not bpy.app.autoexec_fail and not {"-Y", "--disable-autoexec"} & {*sys.argv}


def _keep_unsaved_mark() -> None:
    """Blender 3.4 takes the file as saved once a copy is, and would then quit without asking."""

    def mark() -> None:
        if not bpy.data.is_dirty:
            with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
                bpy.ops.ed.undo_push(message="Export Shot")

    # The mark is cleared on the next turn of the event loop, just after that turn's timers.
    if bpy.data.is_dirty and not bpy.app.background:
        bpy.app.timers.register(lambda: bpy.app.timers.register(mark, first_interval=0.1))


def _save_copy(staging: Path) -> Path:
    # Simulations find their disk cache by the file's name and folder.
    original = Path(bpy.data.filepath or "untitled.blend")
    cache = original.with_name(f"blendcache_{original.stem}")
    if bpy.data.filepath and cache.is_dir():
        (staging / cache.name).symlink_to(cache)
    copy = staging / f"{original.stem}.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(copy), copy=True, relative_remap=True)
    _keep_unsaved_mark()
    return copy


class Export(Job):
    title = "The export"

    def __init__(self, context: Any, *, passes: bool) -> None:
        scene = context.scene
        folder = folder_of(scene)
        views = None if passes else Record.read(folder).views
        folder.mkdir(parents=True, exist_ok=True)
        self.notes = [f'The image "{i.name}" has unsaved changes, which are left out' for i in _painted_images()]
        if not bpy.data.filepath and folder.is_relative_to(bpy.app.tempdir):
            self.notes.append("The .blend file is not saved, so the shot is in a folder that goes when Blender quits")
        whole = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
        self.staging = Path(tempfile.mkdtemp(prefix=".export-", dir=folder))
        try:
            request = {
                "blend": str(_save_copy(self.staging)),
                "scene": scene.name,
                "view_layer": context.view_layer.name,
                "frames": list(whole) if scene.tyndall.frames == "RANGE" else [scene.frame_current],
                "scripts": _trusts_scripts(),
                "views": views,
            }
            (self.staging / "request.json").write_text(json.dumps(request))
            # As a Python module, Blender has no program of its own.
            blender = [bpy.app.binary_path, "--background", "--python-exit-code", "1", "--python"]
            start = blender if bpy.app.binary_path else [sys.executable]
            script = Path(__file__).with_name("__main__.py")
            command = [*start, str(script), "--", str(self.staging / "request.json")]
            super().__init__(command, folder, TMPDIR=str(self.staging))
        except BaseException:
            shutil.rmtree(self.staging)
            raise

    def finish(self) -> list[str]:
        return self.notes + super().finish() + publish(self.staging, self.folder)

    def close(self) -> None:
        super().close()
        shutil.rmtree(self.staging, ignore_errors=True)


def _painted_images() -> list[Any]:
    return [image for image in bpy.data.images if image.is_dirty and image.users and image.source != "VIEWER"]


def _program() -> str:
    addon = bpy.context.preferences.addons.get(__package__)
    name = bpy.path.abspath(addon.preferences.program) if addon and addon.preferences.program else "tyndall"
    if found := shutil.which(Path(name).expanduser()):
        return str(found)
    raise Refusal(f'The program "{name}" is not found; give its path in Preferences > Add-ons > Tyndall')


class Render(Job):
    title = "tyndall"

    def __init__(self, context: Any) -> None:
        scene = context.scene
        folder = folder_of(scene)
        self.scene = scene.name  # an undo would leave a reference dangling
        self.record = Record.read(folder)
        threads = scene.render.threads if scene.render.threads_mode == "FIXED" else 0
        # The composite's light layer has smooth edges, as the plate has; the bare light pass does not.
        options = ["-o", str(folder / LIT), "--layers", "light", "--threads", str(threads)]
        super().__init__([_program(), "render", str(folder / SHOT), *options], folder)

    def finish(self) -> list[str]:
        notes = super().finish()
        if self.scene not in bpy.data.scenes:
            raise Refusal(f'The light is in {self.folder}, but there is no longer a scene named "{self.scene}"')
        return notes + compositor.add_light(bpy.data.scenes[self.scene], self.folder, self.record)
