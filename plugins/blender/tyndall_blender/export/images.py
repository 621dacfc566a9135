"""Renders, reads and writes linear float EXR files."""

from array import array
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]


def _save(image: Any, scene: Any, path: Path) -> None:
    output = scene.render.image_settings
    if hasattr(output, "media_type"):
        output.media_type = "IMAGE"
    output.color_management = "FOLLOW_SCENE"
    output.file_format, output.color_mode, output.color_depth, output.exr_codec = "OPEN_EXR", "RGBA", "32", "ZIP"
    if hasattr(output, "use_zbuffer"):
        output.use_zbuffer = False
    output.use_preview = False
    image.save_render(str(path), scene=scene)


def render(scene: Any, path: Path) -> None:
    # Not by the scene's output path, in which Blender would expand # and braces.
    bpy.ops.render.render(scene=scene.name)
    _save(next(image for image in bpy.data.images if image.type == "RENDER_RESULT"), scene, path)


def take(path: Path) -> "array[float]":
    """A file's RGBA pixels, from the bottom row up. The file is removed."""
    image = bpy.data.images.load(str(path))
    pixels = array("f", bytes(4 * len(image.pixels)))
    image.pixels.foreach_get(pixels)
    bpy.data.images.remove(image)
    path.unlink()
    return pixels


def write(pixels: "array[float]", width: int, scene: Any, path: Path) -> None:
    image = bpy.data.images.new("Tyndall", width, len(pixels) // (4 * width), alpha=True, float_buffer=True)
    image.pixels.foreach_set(pixels)
    _save(image, scene, path)
    bpy.data.images.remove(image)
