"""The parameter table, and the names that its rows have in Python."""

import keyword
from typing import NamedTuple

from .lib import _core


class Key(NamedTuple):
    name: str
    default: object
    unit: str
    range: str
    choices: tuple[str, ...]
    help: str

    @property
    def takes_pixels(self) -> bool:
        return self.name == "plate.image" or (
            self.name.endswith(".file") and self.name not in ("mesh.file", "light.rig.file")
        )

    @property
    def is_matrix(self) -> bool:
        return self.name.endswith(".matrix")

    @property
    def doc(self) -> str:
        facts = []
        if self.unit:
            facts.append(f"Unit: {self.unit}.")
        if self.choices:
            facts.append(f"One of {', '.join(map(repr, self.choices))}.")
        elif not isinstance(self.default, str | bool) and not self.is_matrix:
            facts.append(f"Range: {self.range}.")
        if self.default not in (None, "") and not self.is_matrix:
            facts.append(f"Default: {self.default!r}.")
        if self.takes_pixels:
            facts.append("It can be an array of float32 in place of a file.")
        return f"{self.help}\n\n{' '.join(facts)}".strip()


KEYS = {row[0]: Key(*row) for row in _core.keys()}  # noqa: SIM118
LISTS = _core.lists


def _children() -> dict[str, list[str]]:
    children: dict[str, list[str]] = {}
    for name in KEYS:
        while name:
            parent = name.rpartition(".")[0]
            if name not in children.setdefault(parent, []):
                children[parent].append(name)
            name = parent
    return children


# The keys and tables directly in each table. The shot itself is "".
TABLES = _children()


def attribute_of(name: str) -> str:
    """Lists are plural, and the table `render` makes way for the method."""
    if name in LISTS:
        return name + ("es" if name.endswith("sh") else "s")
    leaf = name.rpartition(".")[2]
    return "settings" if name == "render" else leaf + "_" * keyword.iskeyword(leaf)


def class_of(table: str) -> str:
    return table.title().replace(".", "").replace("_", "") or "ShotKeys"


def doc_of(name: str) -> str:
    return KEYS[name].doc if name in KEYS else f"The keys of a shot file's `{name}`."
