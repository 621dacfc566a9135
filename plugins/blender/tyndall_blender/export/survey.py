"""Reads each frame of the scene as a render sees it."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy  # type: ignore[import-not-found]
from mathutils import Vector  # type: ignore[import-not-found]

from ..messages import Refusal, progress
from .air import Air, AirReader, is_fog
from .lights import Lamp, aim_sun, read_lamp
from .view import CameraView, camera_view

SOLIDS = {"MESH", "CURVE", "CURVES", "SURFACE", "META", "FONT", "POINTCLOUD"}


@dataclass
class Frame:
    number: int
    camera: CameraView
    air: Air
    lamps: dict[str, Lamp]
    casters: list[Any]  # the corners of a box round them, if there are any


class Surveyor(bpy.types.RenderEngine):  # type: ignore[misc]
    """Only an engine is given the scene with its render visibility and modifiers, in place of the viewport's."""

    bl_idname = "TYNDALL_SURVEY"
    bl_label = "Tyndall survey"
    bl_use_shading_nodes_custom = False
    visit: Callable[[Any], None]

    def render(self, depsgraph: Any) -> None:
        Surveyor.visit(depsgraph)


def _name_of(instance: Any) -> str:
    if not instance.is_instance:
        return str(instance.object.name_full)
    place = ".".join(str(n) for n in instance.persistent_id if n != 2**31 - 1)
    return f"{instance.parent.name_full}/{instance.object.name}/{place}"


def _read(depsgraph: Any, number: int, *, is_cycles: bool) -> Frame:
    scene = depsgraph.scene_eval
    reader = AirReader(scene)
    lamps = {}
    low, high = [math.inf] * 3, [-math.inf] * 3
    for instance in depsgraph.object_instances:
        thing, matrix = instance.object, instance.matrix_world.copy()
        if thing.type == "LIGHT":
            if lamp := read_lamp(_name_of(instance), thing, matrix, number, is_cycles=is_cycles):
                lamps[_name_of(instance)] = lamp
        elif is_fog(thing):
            reader.add(_name_of(instance), thing, matrix)
        elif thing.type in SOLIDS and thing.visible_shadow:
            axes = list(zip(low, high, *(matrix @ Vector(corner) for corner in thing.bound_box), strict=True))
            low, high = [min(a[0], *a[2:]) for a in axes], [max(a[1:]) for a in axes]
    air = reader.result()
    # Blender writes the pixels' shape into an EXR from 4.5 on.
    camera = camera_view(depsgraph, air.keys["medium.far"], plate_has_pixel_aspect=bpy.app.version >= (4, 5))
    lens = scene.camera.data
    air.keys["medium.far"] = max(min(air.keys["medium.far"], lens.clip_end), 2 * lens.clip_start)
    air.keys["medium.near"] = lens.clip_start
    casters = [Vector(corner) for corner in itertools.product(*zip(low, high, strict=True))] if low <= high else []
    return Frame(number, camera, air, lamps, casters)


def survey(scene: Any, numbers: list[int]) -> list[Frame]:
    engine = scene.render.engine
    frames: list[Frame] = []
    errors: list[Exception] = []

    def visit(depsgraph: Any) -> None:
        try:
            frames.append(_read(depsgraph, scene.frame_current, is_cycles=engine == "CYCLES"))
        except Exception as error:  # Blender would print it and carry on
            errors.append(error)

    Surveyor.visit = visit
    bpy.utils.register_class(Surveyor)
    scene.render.engine = Surveyor.bl_idname
    for number in numbers:
        progress(number, "reading the scene")
        scene.frame_set(number)
        if scene.camera is None:
            raise Refusal("The scene has no camera")
        bpy.ops.render.render(scene=scene.name)
        if errors:
            raise errors[0]
    scene.render.engine = engine

    names = light_names(frames)
    if not names:
        raise Refusal("No light is both ticked in the Lights list and shown in renders")
    for name in names:
        lit = [(f.lamps[name], f.casters, f.camera.corners) for f in frames if name in f.lamps]
        if lit[0][0].profile.kind == "SUN" and lit[0][0].has_shadow:
            aim_sun(lit)
    return frames


def light_names(frames: list[Frame]) -> list[str]:
    return sorted({name for frame in frames for name in frame.lamps})
