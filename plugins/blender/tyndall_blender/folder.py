"""The folder of an exported shot."""

import itertools
import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]

from .messages import Refusal

SHOT = "shot.toml"
LOG = "tyndall.log"
PASSES = "tyndall_passes"
RECORD = f"{PASSES}/export.json"
PLATE = f"{PASSES}/plate.####.exr"
DEPTH = f"{PASSES}/depth.####.exr"
LIT = "lit.####.exr"


@dataclass
class Record:
    """What an export wrote."""

    frames: list[int]
    took_volumes: bool
    views: int  # the checksum of where the passes were rendered from
    shot: int  # the shot file's checksum

    def write(self, folder: Path) -> None:
        (folder / RECORD).write_text(json.dumps(asdict(self)))

    @staticmethod
    def read(folder: Path) -> "Record":
        try:
            return Record(**json.loads((folder / RECORD).read_text()))
        except (FileNotFoundError, ValueError, TypeError):
            raise Refusal(f"{folder} holds no exported shot; press Export Shot first") from None


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def at_frame(pattern: str, frame: int) -> str:
    return pattern.replace("####", f"{frame:04}")


def folder_of(scene: Any) -> Path:
    chosen: str = scene.tyndall.folder
    if chosen and not chosen.startswith("//") and Path(chosen).expanduser().is_absolute():
        return Path(chosen).expanduser()
    blend = Path(bpy.data.filepath or Path(bpy.app.tempdir, "untitled.blend"))
    if chosen:
        return blend.parent / chosen.removeprefix("//")
    name: str = bpy.path.clean_name(scene.name)
    # Names that differ only in what is cleaned away must not share a folder.
    return blend.parent / f"{blend.stem}_tyndall" / (name if name == scene.name else f"{name}_{checksum(scene.name):x}")


def _is_edited(folder: Path) -> bool:
    try:
        return zlib.crc32((folder / SHOT).read_bytes()) != Record.read(folder).shot
    except Refusal:
        return True


def publish(staging: Path, folder: Path) -> list[str]:
    """Moves a finished export into its folder, and returns notes for the user."""
    notes = []
    if (folder / SHOT).exists() and _is_edited(folder):
        kept = next(path for n in itertools.count(1) if not (path := folder / f"shot.edited-{n}.toml").exists())
        (folder / SHOT).rename(kept)
        notes.append(f"{SHOT} had been edited, and is kept as {kept.name}")
    (folder / PASSES).mkdir(exist_ok=True)
    for path in [*(staging / PASSES).iterdir(), staging / SHOT]:
        path.replace(folder / path.relative_to(staging))
    return notes
