"""Blender properties for keys of the shot file, from the page that `tyndall parameters` prints."""

import json
import re
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]

PAGE = Path(__file__).with_name("parameters.md").read_text(encoding="utf-8")
NUMBER = r"-?[\d.]+(?:e[-+]\d+)?"
LEAST_POSITIVE = 1e-4


def property_for(key: str, label: str, **options: Any) -> Any:
    """A property with the key's default, range and help, unless `options` gives others."""
    row = next(line for line in PAGE.splitlines() if line.startswith(f"| `{key}` |"))
    default, values, unit, meaning = (cell.strip(" `") for cell in row.split("|")[2:6])
    limits = [float(number) for number in re.findall(NUMBER, values)]
    options = {
        "name": label,
        "description": meaning.rstrip("."),
        "min": limits[0] + (LEAST_POSITIVE if "above" in values else 0),
        **({"max": limits[1]} if len(limits) > 1 else {}),
        **options,
    }
    if "default" not in options:
        options["default"] = json.loads(default)
    if values.startswith("[r, g, b]"):
        return bpy.props.FloatVectorProperty(subtype="COLOR", **options)
    return bpy.props.FloatProperty(subtype="DISTANCE" if unit == "scene units" else "NONE", **options)
