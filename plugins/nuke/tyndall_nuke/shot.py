"""A shot file from a selection."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

import nuke  # type: ignore[import-not-found, unused-ignore]

from . import links
from .selection import Node, Selection, SelectionError

_HEADING = """\
# Written from Nuke. Render it with `tyndall render`, or load it in a TyndallLight node.
# `tyndall parameters` lists every key.

[world]
up = "y"

[medium]
extinction = 0.02  # per scene unit; more is thicker air
anisotropy = 0.6
"""

_UNMOVED = {"translate": 0, "rotate": 0, "scaling": 1, "uniform_scale": 1}


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _file_of(node: Node) -> str:
    name = nuke.filename(node)
    if not name:
        raise SelectionError(f"{node.name()} names no file.")
    return (Path.cwd() / (nuke.root()["project_directory"].evaluate() or "") / str(name)).as_posix()


def _image_of(read: Node) -> str:
    if read.Class() != "Read":
        raise SelectionError(f"A shot names files, and {read.name()} is no Read; write it out, and select that.")
    if read["frame"].value().strip():
        raise SelectionError(f"{read.name()} changes its frame numbers; write it out, and select that.")
    return _quoted(_file_of(read))


def _mesh_of(geometry: Node) -> str:
    file = _file_of(geometry)
    if Path(file).suffix.lower() not in (".obj", ".fbx"):
        raise SelectionError(f"Tyndall does not read the file of {geometry.name()}; write it out as OBJ or FBX.")
    for name in _UNMOVED.keys() & geometry.knobs().keys():
        value = geometry[name].value()
        if set(value if isinstance(value, (list, tuple)) else [value]) != {_UNMOVED[name]}:
            raise SelectionError(f"{geometry.name()} moves its mesh; write it out with WriteGeo, and select that.")
    return _quoted(file)


def _frames_of(plate: Node) -> range:
    """Those of the script, as far as a sequence has them."""
    first, last = nuke.root().firstFrame(), nuke.root().lastFrame()
    if plate is not None and re.search(r"%\d*d|#", Path(_file_of(plate)).name):
        first, last = max(first, int(plate["first"].value())), min(last, int(plate["last"].value()))
        if first > last:
            raise SelectionError(f"{plate.name()} has none of the script's frames; correct the frame range.")
    return range(first, last + 1)


def _numbers(terms: list[links.Term], frame: int) -> str:
    text = ", ".join(repr(term.value_at(frame) + 0.0) for term in terms)
    return text if len(terms) == 1 else f"[{text}]"


def _animated(values: dict[int, str]) -> str:
    if len(set(values.values())) == 1:
        return next(iter(values.values()))
    return "{ keys = [\n" + "".join(f"  [{frame}, {value}],\n" for frame, value in values.items()) + "] }"


def _placed(node: Node, kind: str, keys: dict[str, list[links.Term]], frames: range) -> list[str]:
    rows = links.matrix_of(node)
    poses = {frame: "[" + ", ".join(_numbers(row, frame) for row in rows) + "]" for frame in frames}
    lines = [f"type = {_quoted(kind)}", f"matrix = {_animated(poses)}"]
    for key, terms in keys.items():
        lines.append(f"{key} = {_animated({frame: _numbers(terms, frame) for frame in frames})}")
    return lines


def shot_text(selection: Selection) -> str:
    """The plate, camera, lights and meshes, with a key on every frame for whatever moves."""
    plate, depth, camera = selection.plate, selection.depth, selection.camera
    if depth is None and not selection.meshes:
        raise SelectionError("A shot needs depth; select a Read that has it, or a ReadGeo.")
    lines = [_HEADING, "[plate]"]
    if plate is None:
        shape = nuke.root().format()
        lines.append(f"size = [{round(shape.width() * shape.pixelAspect())}, {shape.height()}]")
    else:
        lines.append(f"image = {_image_of(plate)}")
    if depth is not None:
        lines.append(f"depth = {{ file = {_image_of(depth)} }}  # add a `kind` if the render asks for one")

    frames = _frames_of(plate)
    lines += ["", "[sequence]", f'frames = "{frames[0]}-{frames[-1]}"', f"fps = {nuke.root().fps()!r}"]
    lines += ["", "[camera]", *_placed(camera, links.camera_type(camera), links.camera_keys(camera), frames)]
    for light in selection.lights:
        lines += ["", "[[light]]", f"name = {_quoted(light.name())}"]
        lines += _placed(light, links.light_type(light), links.light_keys(light), frames)
        if not selection.meshes:
            lines.append("shadow.estimate = true  # from the depth pass")
    for mesh in selection.meshes:
        lines += ["", "[[mesh]]", f"file = {_mesh_of(mesh)}"]
    return "\n".join(lines) + "\n"


def write_shot(path: Path, text: str) -> None:
    """An earlier file is replaced only by a whole one."""
    target = path.resolve()
    staged = target.with_name(f".tyndall-{os.getpid()}.tmp")
    try:
        staged.write_text(text, encoding="utf-8")
        staged.replace(target)
    except OSError as error:
        if staged.exists():
            staged.unlink()
        raise OSError(f"Cannot write {path}: {error.strerror}.") from error
