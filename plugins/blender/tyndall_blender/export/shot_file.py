"""Writes the shot file. A value that changes gets a key on each frame."""

import json
from array import array
from collections.abc import Iterator
from typing import Any

from ..folder import DEPTH, PLATE, at_frame
from .passes import map_of
from .probe import Probe
from .survey import Frame, light_names
from .view import Keys, rows_of

PAST_EVERY_BOX = 1e6


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    # Blender's numbers are single precision: the fewest digits that tell which one it is.
    texts = (f"{value + 0:.{digits}g}" for digits in (6, 7, 8))
    return next((text for text in texts if array("f", [float(text)]) == array("f", [value])), f"{value:.9g}")


def _lines(by_frame: dict[int, Keys]) -> Iterator[str]:
    for key in dict.fromkeys(key for keys in by_frame.values() for key in keys):
        values = {frame: _literal(keys[key]) for frame, keys in by_frame.items() if key in keys}
        if len(different := set(values.values())) == 1:
            yield f"{key} = {different.pop()}"
        else:
            yield f"{key} = {{ keys = ["
            yield from (f"  [{frame}, {value}]," for frame, value in values.items())
            yield "] }"


def _light(frames: list[Frame], name: str, index: int, probe: Probe) -> dict[int, Keys]:
    by_frame = {}
    shown = [frame for frame in frames if name in frame.lamps]
    for frame in frames:
        # While it is hidden, a light is dark, and borrows the map of a frame that has one.
        source = frame if name in frame.lamps else shown[0]
        lamp = source.lamps[name]
        keys = {"name": name, "matrix": rows_of(lamp.pose), **lamp.keys, **probe.keys_for(lamp.profile)}
        if tint := keys.pop("tint", None):
            keys["color"] = [a * b for a, b in zip(keys["color"], tint, strict=True)]
        if lamp.profile.kind == "SUN" and frame.air.is_in_boxes and lamp.has_shadow:
            keys["air_depth"] = PAST_EVERY_BOX
        if source is not frame:
            keys["dimmer"] = 0
        if lamp.has_shadow:
            file = map_of(index) if len(shown) == len(frames) else at_frame(map_of(index), source.number)
            keys |= {"shadow.file": file, "shadow.channel": "R", "shadow.kind": "z", "softness": 1}
        by_frame[frame.number] = keys
    return by_frame


def shot_text(frames: list[Frame], fps: float, probe: Probe) -> str:
    numbers = [frame.number for frame in frames]
    span = f"{numbers[0]}-{numbers[-1]}x{numbers[1] - numbers[0]}".removesuffix("x1") if numbers[1:] else numbers[0]
    tables: list[tuple[str, dict[int, Keys]]] = [
        ("[sequence]", {0: {"frames": str(span), "fps": fps}}),
        ("[plate]", {0: {"image": PLATE, "depth.file": DEPTH, "depth.channel": "R", "depth.kind": "z"}}),
        ("[world]", {0: {"up": "z"}}),
        ("[camera]", {frame.number: frame.camera.keys for frame in frames}),
    ]
    for table in ("medium", "look"):
        prefix = f"{table}."
        air = {
            frame.number: {k.removeprefix(prefix): v for k, v in frame.air.keys.items() if k.startswith(prefix)}
            for frame in frames
        }
        tables.append((f"[{table}]", air))
    for name in sorted({name for frame in frames for name in frame.air.boxes}):
        boxes = {frame.number: {"name": name, **frame.air.boxes.get(name, {"density": 0})} for frame in frames}
        tables.append(("[[volume]]", boxes))
    tables += [("[[light]]", _light(frames, name, i, probe)) for i, name in enumerate(light_names(frames))]
    body = "\n".join("\n".join([title, *_lines(keys), ""]) for title, keys in tables)
    return f"# Exported from Blender. If this file is edited, the next export keeps it under another name.\n\n{body}"
