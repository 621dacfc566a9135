"""The buttons. Pressed, each returns at once and watches its job; called from a script, it waits."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import bpy  # type: ignore[import-not-found]

from . import jobs
from .messages import PROGRESS, Refusal


@dataclass
class Status:
    """What the panel shows. One job runs at a time."""

    job: jobs.Job | None = None
    progress: str = ""
    lines: list[tuple[str, str]] = field(default_factory=list)  # each a report's kind and its text

    def stop(self) -> None:
        if self.job:
            self.job.close()
        self.job = None


status = Status()


class Watcher:
    report: Callable[[set[str], str], None]
    done = ""

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return status.job is None

    def start(self, context: Any) -> jobs.Job:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        return self._end() if self._begin(context) else {"CANCELLED"}

    def invoke(self, context: Any, _event: Any) -> set[str]:
        if not self._begin(context):
            return {"CANCELLED"}
        self._timer = context.window_manager.event_timer_add(0.25, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        for window in context.window_manager.windows:
            for area in window.screen.areas:
                if area.type == "PROPERTIES":
                    area.tag_redraw()
        if status.job is not self._job:
            self.cancel(context)
            return {"CANCELLED"}
        if self._job.process.poll() is None:
            if said := self._job.said(PROGRESS):
                status.progress = f"Frame {said[-1]}"
            return {"PASS_THROUGH"}
        context.window_manager.event_timer_remove(self._timer)
        return self._end()

    def cancel(self, context: Any) -> None:
        """Blender also calls this when it quits or opens another file."""
        context.window_manager.event_timer_remove(self._timer)
        if status.job is self._job:
            status.stop()

    def _begin(self, context: Any) -> bool:
        status.lines, status.progress = [], "Starting"
        try:
            status.job = self._job = self.start(context)
        except (Refusal, OSError, RuntimeError) as error:
            self._say("ERROR", str(error))
        return status.job is not None

    def _end(self) -> set[str]:
        try:
            notes = self._job.finish()
        except (Refusal, OSError) as error:
            self._say("ERROR", str(error))
            return {"CANCELLED"}
        finally:
            status.stop()
        for note in notes:
            self._say("WARNING", note)
        self._say("INFO", self.done)
        return {"FINISHED"}

    def _say(self, kind: str, text: str) -> None:
        status.lines.append((kind, text))
        self.report({kind}, text)


class ExportShot(Watcher, bpy.types.Operator):  # type: ignore[misc]
    """Render the plate, its depth and each light's depth map, and write a shot file. The scene is left as it is"""

    bl_idname = "tyndall.export_shot"
    bl_label = "Export Shot"
    done = "The shot is written"

    def start(self, context: Any) -> jobs.Job:
        return jobs.Export(context, passes=True)


class UpdateShot(Watcher, bpy.types.Operator):  # type: ignore[misc]
    """Write the shot file again with the air and the lights' colors and powers as they now are, keeping the passes"""

    bl_idname = "tyndall.update_shot"
    bl_label = "Update Shot"
    done = "The shot is updated"

    def start(self, context: Any) -> jobs.Job:
        return jobs.Export(context, passes=False)


class RenderLight(Watcher, bpy.types.Operator):  # type: ignore[misc]
    """Render the exported shot with Tyndall, and add its light in the compositor"""

    bl_idname = "tyndall.render_light"
    bl_label = "Render Light"
    bl_options = {"UNDO"}  # noqa: RUF012
    done = "The light is in the compositor. Render the image to see it"

    def start(self, context: Any) -> jobs.Job:
        return jobs.Render(context)


class Cancel(bpy.types.Operator):  # type: ignore[misc]
    """Stop the job"""

    bl_idname = "tyndall.cancel"
    bl_label = "Cancel"

    def execute(self, _context: Any) -> set[str]:
        status.stop()
        status.lines = [("INFO", "Cancelled")]
        return {"FINISHED"}


CLASSES = (ExportShot, UpdateShot, RenderLight, Cancel)
