"""Where a pass is rendered from: the scene's camera, or a light."""

import itertools
from dataclasses import dataclass
from typing import Any

from mathutils import Matrix, Vector  # type: ignore[import-not-found]

from ..messages import Refusal

Keys = dict[str, Any]  # keys of the shot file, with their values on one frame


def pose_of(matrix: Any, name: str) -> Any:
    """The matrix without its scale, shear and mirroring."""
    back = matrix.col[2].xyz.normalized()
    right = matrix.col[1].xyz.cross(back).normalized()
    if right.length < 0.5:
        raise Refusal(f'"{name}" is scaled to nothing, and so has no direction')
    pose = Matrix((right, back.cross(right), back)).transposed().to_4x4()
    pose.translation = matrix.translation
    return pose


def rows_of(matrix: Any) -> list[list[float]]:
    return [list(row) for row in matrix]


@dataclass
class CameraView:
    keys: Keys
    corners: list[Any]  # of the space in which it sees air


def size_of(render: Any) -> tuple[int, int]:
    """The whole frame's, in pixels."""
    percentage = render.resolution_percentage
    return render.resolution_x * percentage // 100, render.resolution_y * percentage // 100


def region_of(render: Any) -> list[list[int]]:
    """The lower left and upper right corners of the render region, in pixels."""
    corners = (render.border_min_x, render.border_min_y), (render.border_max_x, render.border_max_y)
    # In single precision, as Blender takes it, or the border may fall a pixel short.
    return [[int(pixel) for pixel in Vector(shares) * Vector(size_of(render))] for shares in corners]


def _part_rendered(render: Any) -> list[list[float]]:
    """The lower left and upper right corners of the plate in the whole frame, from -1 to 1."""
    if not (render.use_border and render.use_crop_to_border):
        return [[-1, -1], [1, 1]]
    width, height = size_of(render)
    return [[2 * x / width - 1, 2 * y / height - 1] for x, y in region_of(render)]


def camera_view(depsgraph: Any, far: float, *, plate_has_pixel_aspect: bool) -> CameraView:
    scene = depsgraph.scene_eval
    camera, render = scene.camera, scene.render
    if camera.type != "CAMERA" or camera.data.type not in ("PERSP", "ORTHO"):
        raise Refusal(f'The camera "{camera.name}" must be perspective or orthographic')
    size = size_of(render)
    projection = camera.calc_matrix_camera(
        depsgraph, x=size[0], y=size[1], scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y
    )
    is_parallel = camera.data.type == "ORTHO"
    offsets = -projection.col[3] if is_parallel else projection.col[2]
    low, high = (
        Vector([(corner[i] + offsets[i]) / projection[i][i] for i in range(2)]) for corner in _part_rendered(render)
    )
    width = high.x - low.x
    pose = pose_of(camera.matrix_world, camera.name)
    if camera.matrix_world.is_negative:
        pose.col[0] = -pose.col[0]
    keys: Keys = {"matrix": rows_of(pose), "film.shift": list((low + high) / 2 / width)}
    if is_parallel:
        keys |= {"type": "orthographic", "width": width}
    else:
        keys |= {"type": "perspective", "focal": camera.data.lens, "aperture": width * camera.data.lens}
    if not plate_has_pixel_aspect and render.pixel_aspect_x != render.pixel_aspect_y:
        keys["film.scale"] = [1, render.pixel_aspect_y / render.pixel_aspect_x]
    corners = [
        pose @ (Vector((x, y, -depth)) if is_parallel else Vector((x, y, -1)) * depth)
        for x, y, depth in itertools.product((low.x, high.x), (low.y, high.y), (0, far))
    ]
    return CameraView(keys, corners)
