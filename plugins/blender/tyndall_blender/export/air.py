"""The air: the panel's, or that of the world's volume and of boxes of fog."""

import math
from dataclasses import dataclass, field
from typing import Any

from mathutils import Vector  # type: ignore[import-not-found]

from ..messages import warn
from ..settings import AIR, LOOK
from .view import Keys

MOST_BOXES = 16
SOFTNESS = 0.05  # of a box's faces; the time to render grows as they get harder


@dataclass
class Fog:
    scattering: Any = field(default_factory=Vector)
    absorption: Any = field(default_factory=Vector)
    anisotropy: float = 0

    @property
    def extinction(self) -> float:
        return float(max(self.scattering + self.absorption))


@dataclass
class Air:
    keys: Keys
    boxes: dict[str, Keys] = field(default_factory=dict)
    objects: set[str] = field(default_factory=set)  # that the boxes stand for
    is_from_scene: bool = False

    @property
    def is_in_boxes(self) -> bool:
        return bool(self.keys["medium.density"] == 0)


def output_of(owner: Any) -> Any:
    """The output node of a world, material or light, if it uses nodes."""
    tree = owner and owner.node_tree
    return tree.get_output_node("CYCLES") if tree and owner.use_nodes else None


def _fog_at(socket: Any, name: str) -> Fog:
    if not socket.is_linked or socket.links[0].is_muted or socket.links[0].from_node.mute:
        return Fog()
    node = socket.links[0].from_node

    def value(key: str) -> Any:
        given = node.inputs[key]
        if given.is_linked and given.links[0].from_node.type in ("VALUE", "RGB"):
            given = given.links[0].from_socket
        elif given.is_linked:
            warn(f'The volume of "{name}" is taken as even: the nodes on its {key} are left out')
        return given.default_value if given.type == "VALUE" else Vector(given.default_value[:3])

    white = Vector((1, 1, 1))
    match node.type:
        case "REROUTE":
            return _fog_at(node.inputs[0], name)
        case "ADD_SHADER" | "MIX_SHADER":
            share = value(node.inputs[0].name) if node.type == "MIX_SHADER" else None
            a, b = (_fog_at(each, name) for each in node.inputs[-2:])
            of_a, of_b = (1, 1) if share is None else (1 - share, share)
            main = a if a.scattering.length * of_a >= b.scattering.length * of_b else b
            return Fog(
                a.scattering * of_a + b.scattering * of_b, a.absorption * of_a + b.absorption * of_b, main.anisotropy
            )
        case "VOLUME_ABSORPTION":
            return Fog(absorption=(white - value("Color")) * value("Density"))
        case "VOLUME_SCATTER":
            fog = Fog(value("Color") * value("Density"))
        case "PRINCIPLED_VOLUME":
            color, kept = value("Color"), Vector(map(math.sqrt, value("Absorption Color")))
            fog = Fog(color * value("Density"), (white - color) * (white - kept) * value("Density"))
        case "VOLUME_COEFFICIENTS":
            fog = Fog(value("Scatter Coefficients"), value("Absorption Coefficients"))
        case _:
            warn(f'The node "{node.name}" in the volume of "{name}" is not read')
            return Fog()
    if getattr(node, "phase", "HENYEY_GREENSTEIN") == "HENYEY_GREENSTEIN":
        fog.anisotropy = min(max(value("Anisotropy"), -0.999), 0.999)
    else:
        warn(f'The volume of "{name}" scatters evenly: only the Henyey-Greenstein phase function is read')
    return fog


def is_fog(thing: Any) -> bool:
    """Whether an object is all volume, with no surface."""
    if thing.type != "MESH":  # asking an evaluated empty for its materials crashes Blender 3.4
        return bool(thing.type == "VOLUME")
    outputs = [output_of(slot.material) for slot in thing.material_slots]
    return bool(outputs) and all(
        each and each.inputs["Volume"].is_linked and not each.inputs["Surface"].is_linked for each in outputs
    )


def _box_of(thing: Any, matrix: Any) -> Keys | None:
    low, high = Vector(thing.bound_box[0]), Vector(thing.bound_box[6])
    if thing.type != "MESH" or len(thing.data.vertices) != 8:
        return None
    # A cube that was turned in Edit Mode does not fill its bounds.
    slack = (high - low).length * 1e-3
    if any(min((v.co - Vector(corner)).length for corner in thing.bound_box) > slack for v in thing.data.vertices):
        return None
    _, rotation, scale = matrix.decompose()
    return {
        "center": list(matrix @ ((low + high) / 2)),
        # The middle of the fade lies on the face.
        "size": [max(abs(side), 1e-6) / (1 - SOFTNESS / 2) for side in (high - low) * scale],
        "rotation": [math.degrees(angle) for angle in rotation.to_euler("XYZ")],
        "softness": SOFTNESS,
    }


class AirReader:
    """Gathers one frame's air."""

    def __init__(self, scene: Any) -> None:
        self.settings = scene.tyndall
        self.air = Air({key: _plain(getattr(self.settings, name)) for name, key in (AIR | LOOK).items()})
        self.fogs: dict[str, Fog] = {}
        output = output_of(scene.world) if self.settings.use_volumes else None
        self.has_world = bool(output and output.inputs["Volume"].is_linked)
        self.world = _fog_at(output.inputs["Volume"], scene.world.name) if output else Fog()

    def add(self, name: str, thing: Any, matrix: Any) -> None:
        if not self.settings.use_volumes:
            return
        box = _box_of(thing, matrix)
        if box is None or len(self.fogs) == MOST_BOXES:
            warn(f'The volume "{thing.name}" stays in the plate: only boxes become air, and {MOST_BOXES} at most')
            return
        material = thing.material_slots[0].material
        self.fogs[name] = _fog_at(output_of(material).inputs["Volume"], material.name)
        self.air.boxes[name] = box
        self.air.objects.add(thing.name)

    def result(self) -> Air:
        air = self.air
        air.is_from_scene = self.has_world or bool(self.fogs)
        air.keys["medium.density"] = 1
        if not air.is_from_scene:
            return air
        fogs = [fog for fog in (self.world, *self.fogs.values()) if fog.extinction > 0]
        main = max(fogs, key=lambda fog: fog.extinction, default=Fog())
        extinction = main.extinction or 1
        albedo = main.scattering / extinction
        if any(f.anisotropy != main.anisotropy or (f.scattering / f.extinction - albedo).length > 0.01 for f in fogs):
            warn("All of the volumes take the color and anisotropy of the densest")
        air.keys |= {
            AIR["density"]: main.extinction,
            AIR["color"]: [min(max(part, 0), 1) for part in albedo],
            AIR["anisotropy"]: main.anisotropy,
            "medium.density": max(self.world.extinction, 0) / extinction,
        }
        for name, box in air.boxes.items():
            box["density"] = max(self.fogs[name].extinction, 0) / extinction
        return air


def _plain(value: Any) -> Any:
    return value if isinstance(value, float) else list(value)
