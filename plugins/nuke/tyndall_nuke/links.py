"""Tyndall's keys from a Camera's and a Light's knobs: as expressions for the node, and as numbers for a shot file."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from .selection import Node, SelectionError

_CHANNELS = {"u": 0, "v": 1, "r": 0, "g": 1, "b": 2}


class Term(NamedTuple):
    """One number."""

    expression: str
    value_at: Callable[[int], float]


def _knob(node: Node, name: str, channel: str = "") -> Term:
    index = _CHANNELS[channel] if channel.isalpha() else int(channel or 0)

    def value_at(frame: int) -> float:
        # A colour whose parts are the same comes as one number.
        value = node[name].getValueAt(frame)
        return float(value[index] if isinstance(value, (list, tuple)) else value)

    return Term(f"{node.name()}.{name}" + (f".{channel}" if channel else ""), value_at)


def _formula(expression: str, function: Callable[..., float], *terms: Term) -> Term:
    return Term(
        expression.format(*(term.expression for term in terms)),
        lambda frame: function(*(term.value_at(frame) for term in terms)),
    )


def _times(factor: float, term: Term) -> Term:
    return _formula(f"{factor!r} * {{0}}", lambda value: factor * value, term)


def matrix_of(node: Node) -> list[list[Term]]:
    """Rows, with the position in the last column, as in Nuke. Parents and look inputs are part of it."""
    return [[_knob(node, "world_matrix", str(4 * row + column)) for column in range(4)] for row in range(4)]


def camera_type(camera: Node) -> str:
    mode = str(camera["projection_mode"].value())
    if mode not in ("perspective", "orthographic"):
        raise SelectionError(f"The projection of {camera.name()} is {mode}; make it perspective or orthographic.")
    return mode


def camera_keys(camera: Node) -> dict[str, list[Term]]:
    focal, aperture = _knob(camera, "focal"), _knob(camera, "haperture")
    keys = {"focal": [focal], "aperture": [aperture]}
    if camera_type(camera) == "orthographic":
        keys = {"width": [_formula("{0} / {1}", lambda across, away: across / away, aperture, focal)]}
    # Nuke's window moves by half-widths, and it turns the picture where we turn the frame.
    keys["film.shift"] = [_times(0.5, _knob(camera, "win_translate", axis)) for axis in "uv"]
    keys["film.scale"] = [_knob(camera, "win_scale", axis) for axis in "uv"]
    keys["film.roll"] = [_times(-1, _knob(camera, "winroll"))]
    return keys


def light_type(light: Node) -> str:
    if "light_type" in light.knobs():
        return {"directional": "sun", "spot": "spot", "point": "point"}[light["light_type"].value()]
    return {"DirectLight": "sun", "Spotlight": "spot"}.get(light.Class(), "point")


def light_keys(light: Node) -> dict[str, list[Term]]:
    # Nuke's light of 1 makes a white wall 1, which takes an irradiance of pi.
    keys = {
        "color": [_knob(light, "color", part) for part in "rgb"],
        "intensity": [_times(math.pi, _knob(light, "intensity"))],
    }
    if light_type(light) != "sun":
        keys["falloff"] = [_knob(light, "falloff_type")]  # none, linear, quadratic, cubic
    if light_type(light) != "spot":
        return keys
    # A penumbra lies outside the cone, or inside it if it is negative.
    angles = _knob(light, "cone_angle"), _knob(light, "cone_penumbra_angle")
    outer = _formula("clamp({0} + 2 * max({1}, 0), 0.01, 179)", lambda a, b: _clamp(a + 2 * max(b, 0)), *angles)
    inner = _formula("clamp({0} + 2 * min({1}, 0), 0.01, 179)", lambda a, b: _clamp(a + 2 * min(b, 0)), *angles)
    keys["fov"] = [outer]
    keys["edge_fade"] = [_formula("1 - tan(radians({0}) / 2) / tan(radians({1}) / 2)", _fade, inner, outer)]
    return keys


def _clamp(angle: float) -> float:
    return min(max(angle, 0.01), 179)


def _fade(inner: float, outer: float) -> float:
    return 1 - math.tan(math.radians(inner) / 2) / math.tan(math.radians(outer) / 2)
