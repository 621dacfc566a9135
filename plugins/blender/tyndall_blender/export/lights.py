"""Blender's lights as lights of the shot."""

import math
from dataclasses import dataclass
from typing import Any

import bpy  # type: ignore[import-not-found]
from mathutils import Matrix, Vector  # type: ignore[import-not-found]

from ..messages import warn
from .air import output_of
from .view import Keys, pose_of

WIDEST = math.radians(160)  # a flat map of more has too few texels in its middle
NARROWEST = math.radians(2)
NEAREST = 1e-3
FARTHEST = 1e7
RIM = 1.02  # a lamp's picture is this much wider than its beam, so the cookie holds the whole edge
MOST_SUN_ANGLE = 30


@dataclass(frozen=True)
class Profile:
    """All that decides how a lamp's light is spread over its picture, and tinted by its nodes."""

    kind: str
    angle: float = 0
    blend: float = 0
    half_width: float = 1  # of the picture, at a distance of 1
    stretch: tuple[tuple[float, ...], ...] = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    nodes: str = ""  # the light whose nodes count
    frame: int = 0  # on which they are taken, if they change


@dataclass
class Lamp:
    """A light on one frame."""

    keys: Keys
    pose: Any
    profile: Profile
    resolution: int
    has_shadow: bool
    near: float = NEAREST


def _nodes_of(light: Any, frame: int) -> dict[str, Any]:
    output = output_of(light)
    if output is None:
        return {}
    tree = light.node_tree
    if [link.from_node.type for link in tree.links] == ["EMISSION"] and tree.animation_data is None:
        color, strength = (each.default_value for each in tree.links[0].from_node.inputs[:2])
        if tuple(color[:3]) == (1, 1, 1) and strength == 1:
            return {}
    if any(node.type in ("LIGHT_FALLOFF", "LIGHT_PATH") for node in tree.nodes):
        warn(f'The nodes of "{light.name}" are taken as they are at a distance of 1')
    images = [node.image for node in tree.nodes if getattr(node, "image", None)]
    groups = [node.node_tree for node in tree.nodes if getattr(node, "node_tree", None)]
    changes = any(each.animation_data for each in (tree, *groups)) or any(i.frame_duration > 1 for i in images)
    changes = changes or any(image.source == "SEQUENCE" for image in images)
    return {"nodes": light.name_full, "frame": frame if changes else 0}


def _spot(name: str, light: Any, stretch: Any, nodes: dict[str, Any]) -> Profile:
    widening = max(stretch.row[0].length, stretch.row[1].length) / stretch.col[2].length
    if bpy.app.version < (4, 0):
        widening = max(widening, 1)  # Cycles may ignore the scale
    half_width = math.tan(min(light.spot_size, math.pi - 1e-3) / 2) * widening
    if half_width > math.tan(WIDEST / 2) * RIM:
        warn(f'The spot "{name}" is cut to {math.degrees(WIDEST):.0f}°')
    rows = tuple(tuple(round(part, 4) for part in row) for row in stretch * (1 / stretch.col[2].length))
    half_width = float(f"{min(half_width, math.tan(WIDEST / 2)) * RIM:.5g}")
    return Profile("SPOT", light.spot_size, light.spot_blend, half_width, rows, **nodes)


def _area_radius(light: Any, matrix: Any) -> float:
    """That of a disc of the same area."""
    height = light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
    area = light.size * matrix.col[0].xyz.length * height * matrix.col[1].xyz.length
    return math.sqrt(area / (4 if light.shape in ("DISK", "ELLIPSE") else math.pi))


def _casts_shadow(light: Any, *, is_cycles: bool) -> bool:
    # Cycles had a switch of its own before 4.2.
    return bool(getattr(light.cycles, "cast_shadow", light.use_shadow) if is_cycles else light.use_shadow)


def read_lamp(name: str, thing: Any, matrix: Any, frame: int, *, is_cycles: bool) -> Lamp | None:
    light = thing.data
    if not thing.tyndall.use or (light.type == "AREA" and light.cycles.is_portal):
        return None
    if is_cycles and not thing.visible_volume_scatter:
        warn(f'The light "{name}" is left out, as Volume Scatter is off in its Ray Visibility')
        return None
    if light.energy < 0:
        warn(f'The light "{name}" has a negative power, and is left out')
        return None
    if light.type != "POINT" and matrix.to_3x3().determinant() == 0:
        warn(f'The light "{name}" is left out while it is scaled to nothing')
        return None
    power = light.energy * 2 ** getattr(light, "exposure", 0) * (1 if is_cycles else light.volume_factor)
    if not getattr(light, "normalize", True):
        power *= light.area(matrix_world=matrix)
    color = Vector(light.color)
    if getattr(light, "use_temperature", False):
        color *= Vector(light.temperature_color)
    pose = Matrix.Translation(matrix.translation) if light.type == "POINT" else pose_of(matrix, name)
    nodes = _nodes_of(light, frame) if is_cycles else {}
    has_shadow = _casts_shadow(light, is_cycles=is_cycles)
    keys: Keys = {"type": light.type.lower(), "color": list(color), "intensity": power / (4 * math.pi)}
    keys["dimmer"] = thing.tyndall.dimmer
    lamp = Lamp(keys, pose, Profile(light.type, **nodes), thing.tyndall.resolution, has_shadow)
    if hasattr(thing, "light_linking") and thing.light_linking.blocker_collection:
        warn(f'The shadow linking of "{name}" is left out')
    if light.type == "SUN":
        keys |= {"intensity": power, "angle": min(math.degrees(light.angle), MOST_SUN_ANGLE) * has_shadow}
        return lamp

    if light.use_custom_distance and not is_cycles:
        keys["reach"] = max(light.cutoff_distance, NEAREST)
    radius = light.shadow_soft_size
    keys["core"] = radius if getattr(light, "use_soft_falloff", True) else radius / 2
    if light.type == "SPOT":
        lamp.profile = _spot(name, light, pose.to_3x3().transposed() @ matrix.to_3x3(), nodes)
    elif light.type == "AREA":
        warn(f'The area light "{name}" becomes a round spot, which is less like it close up')
        spread = max(light.spread, NARROWEST)
        slope = math.tan(min(spread, WIDEST) / 2)
        lamp.profile = Profile("AREA", spread, half_width=slope * RIM, **nodes)
        # The spot stands as far back as makes its beam as wide as the lamp, and starts at the lamp.
        radius = _area_radius(light, matrix)
        lamp.near = max(radius / slope, NEAREST) if spread < WIDEST else NEAREST
        lamp.pose = pose @ Matrix.Translation((0, 0, lamp.near))
        keys |= {"type": "spot", "near": lamp.near, "core": radius}
    if light.type != "POINT":
        keys["fov"] = math.degrees(2 * math.atan(lamp.profile.half_width))
    keys["radius"] = radius * has_shadow
    return lamp


def aim_sun(frames: list[tuple[Lamp, list[Any], list[Any]]]) -> None:
    """Fits a sun's map to where casters shade air in view. Each frame has the corners of the two."""
    fits = []
    for lamp, casters, air in frames:
        turn = lamp.pose.to_3x3().transposed()
        shading, seen = ([turn @ corner for corner in corners] for corners in (casters or air, air))
        low = [max(min(p[i] for p in shading), min(p[i] for p in seen)) for i in range(2)]
        high = [min(max(p[i] for p in shading), max(p[i] for p in seen)) for i in range(2)]
        fits.append((low, high, max(p.z for p in shading)))
    # One width, and a centre that moves by whole texels, keep the shadows from crawling.
    width = 1.1 * max(NEAREST, *(high[i] - low[i] for low, high, _ in fits for i in range(2)))
    for (lamp, _, _), (low, high, top) in zip(frames, fits, strict=True):
        texel = width / lamp.resolution
        centre = [round((low[i] + high[i]) / 2 / texel) * texel for i in range(2)]
        lamp.pose.translation = lamp.pose.to_3x3() @ Vector((*centre, top + width / 20))
        lamp.keys |= {"width": width, "outside": "lit"}
