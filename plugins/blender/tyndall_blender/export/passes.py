"""Renders the plate, its depth and the lights' depth maps."""

from array import array
from pathlib import Path
from typing import Any

from mathutils import Matrix  # type: ignore[import-not-found]

from ..folder import DEPTH, PASSES, PLATE, at_frame
from ..messages import progress
from . import images, stage
from .lights import FARTHEST, Lamp
from .survey import Frame, light_names
from .view import region_of, size_of

NO_AIR = 1e-7  # a depth nearer than any camera's clipping

# The axes of a camera for each face of a point light's map, in the order that they lie side by side.
FACES = (
    ((0, 0, 1), (0, 1, 0), (-1, 0, 0)),
    ((0, 0, -1), (0, 1, 0), (1, 0, 0)),
    ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    ((-1, 0, 0), (0, 1, 0), (0, 0, -1)),
    ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
)


def map_of(index: int) -> str:
    return f"{PASSES}/light{index}_depth.####.exr"


def _render_depth(scene: Any, path: Path) -> None:
    images.render(scene, path)
    render = scene.render
    if render.use_border and not render.use_crop_to_border:
        # What Blender leaves outside the region would read as sky, and fill with light.
        (width, _), ((left, bottom), (right, top)) = size_of(render), region_of(render)
        whole = images.take(path)
        masked = array("f", [NO_AIR]) * len(whole)
        for y in range(bottom, top):
            row = slice(4 * (y * width + left), 4 * (y * width + right))
            masked[row] = whole[row]
        images.write(masked, width, scene, path)


def _render_map(scene: Any, lamp: Lamp, path: Path) -> None:
    camera, kind = scene.camera, lamp.profile.kind
    size = lamp.resolution // 2 if kind == "POINT" else lamp.resolution
    scene.render.resolution_x = scene.render.resolution_y = size
    camera.data.clip_start, camera.data.clip_end = lamp.near, FARTHEST
    stage.set_half_width(camera, lamp.profile.half_width)
    if kind == "SUN":
        camera.data.type, camera.data.ortho_scale = "ORTHO", lamp.keys["width"]
    if kind != "POINT":
        camera.matrix_world = lamp.pose
        images.render(scene, path)
        return
    faces = []
    for axes in FACES:
        camera.matrix_world = lamp.pose @ Matrix(axes).transposed().to_4x4()
        images.render(scene, path)
        faces.append(images.take(path))
    strip, row = array("f"), 4 * size
    for start in range(0, row * size, row):
        for face in faces:
            strip += face[start : start + row]
    images.write(strip, len(FACES) * size, scene, path)


def render_passes(scene: Any, view_layer: str, frames: list[Frame], folder: Path) -> None:
    is_cycles = scene.render.engine == "CYCLES"
    if any(frame.air.is_from_scene for frame in frames):
        stage.clear_air(scene, {name for frame in frames for name in frame.air.objects})
    for frame in frames:
        progress(frame.number, "plate")
        scene.frame_set(frame.number)
        images.render(scene, folder / at_frame(PLATE, frame.number))

    stage.depth_only(scene, view_layer)
    for frame in frames:
        progress(frame.number, "depth")
        scene.frame_set(frame.number)
        _render_depth(scene, folder / at_frame(DEPTH, frame.number))

    stage.as_lights_see(scene, view_layer, is_cycles=is_cycles)
    names = light_names(frames)
    for frame in frames:
        scene.frame_set(frame.number)
        for name, lamp in frame.lamps.items():
            if lamp.has_shadow:
                progress(frame.number, f"depth from {name}")
                _render_map(scene, lamp, folder / at_frame(map_of(names.index(name)), frame.number))
