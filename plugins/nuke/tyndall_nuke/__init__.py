"""Tyndall's commands in Nuke: a node that is linked to a Camera and a Light, and a shot file from a selection."""

from __future__ import annotations

from pathlib import Path

import nuke  # type: ignore[import-not-found, unused-ignore]

from .nodes import make_nodes
from .selection import Selection, SelectionError
from .shot import shot_text, write_shot

__all__ = ["Selection", "SelectionError", "add_menu", "make_nodes", "shot_text", "write_shot"]


def _make_from_selection() -> None:
    try:
        make_nodes(Selection(nuke.selectedNodes()))
    except SelectionError as error:
        nuke.message(str(error))


def _write_from_selection() -> None:
    try:
        text = shot_text(Selection(nuke.selectedNodes()))
        name = nuke.getFilename("Write a Tyndall shot", "*.toml", type="save")
        if not name:
            return
        path = Path(name if name.lower().endswith(".toml") else name + ".toml")
        if not path.exists() or nuke.ask(f"Replace {path}?"):
            write_shot(path, text)
    except (SelectionError, OSError) as error:
        nuke.message(str(error))


def add_menu() -> None:
    """Adds both commands to the toolbar, beside the OpenFX effects."""
    menu = nuke.menu("Nodes").addMenu("Tyndall")
    menu.addCommand("Light from selection", _make_from_selection)
    menu.addCommand("Write shot from selection...", _write_from_selection)
