"""Writes parameters.pyi, from the parameter table, into the built package whose folder is the argument."""

import sys
import textwrap
import types
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(sys.argv[1])
# The package's own __init__ needs NumPy, and a build does not.
sys.modules["tyndall"] = types.ModuleType("tyndall")
sys.modules["tyndall"].__path__ = [str(PACKAGE)]

from tyndall._keys import KEYS, LISTS, TABLES, Key, attribute_of, class_of, doc_of  # noqa: E402

HEADER = """\
# Made from the parameter table when the package is built.
from collections import abc
from os import PathLike
from typing import Any, Literal, TypeAlias

from ._table import Array, Items, Table

_Table: TypeAlias = abc.Mapping[str, Any]  # of keys, or of one key's animation
_File: TypeAlias = str | PathLike[str]
_Pair: TypeAlias = tuple[float, float]
_Triple: TypeAlias = tuple[float, float, float]
_Row: TypeAlias = tuple[float, float, float, float]
"""


def types_of_key(key: Key) -> tuple[str, str]:
    """What reading it gives, and what it can be given."""
    if key.choices:
        return (f"Literal{list(key.choices)}",) * 2
    if key.takes_pixels:
        return "str | Any", "_File | Array"
    if key.is_matrix:
        return "tuple[_Row, _Row, _Row, _Row]", "abc.Sequence[abc.Sequence[float]] | Array"
    if isinstance(key.default, tuple):
        unwritten = key.name in ("camera.target", "camera.rotation", "light.target", "light.rotation")
        read = "_Pair" if len(key.default) == 2 else "_Triple"
        return read + " | None" * unwritten, "float | abc.Sequence[float] | Array"
    if key.default is None:
        return "float | None", "float"
    name = type(key.default).__name__
    return name, "_File" if key.name.endswith((".file", ".from")) else name


def types_of(name: str) -> tuple[str, str]:
    if name in KEYS:
        read, written = types_of_key(KEYS[name])
        return read, f"{written} | _Table | None"
    file = KEYS.get(f"{name}.file")
    return class_of(name), (f"{types_of_key(file)[1]} | " if file else "") + "_Table | None"


def docstring(text: str, depth: int) -> str:
    return textwrap.indent('"""' + text.replace("\\", "\\\\").replace('"', '\\"') + '"""', "    " * depth)


def table_lines(table: str) -> Iterator[str]:
    yield f"\nclass {class_of(table)}(Table):"
    for name in TABLES[table]:
        attribute = attribute_of(name)
        read, written = types_of(name)
        yield "    @property"
        yield f"    def {attribute}(self) -> {class_of(attribute) if name in LISTS else read}:"
        yield docstring(doc_of(name), 2)
        if name not in LISTS:
            yield f"    @{attribute}.setter"
            yield f"    def {attribute}(self, value: {written}) -> None: ..."


def list_lines(name: str) -> Iterator[str]:
    yield f"\nclass {class_of(attribute_of(name))}(Items[{class_of(name)}]):"
    yield "    def add(\n        self,\n        *,"
    for key in TABLES[name]:
        yield f"        {attribute_of(key)}: {types_of(key)[1]} = None,"
    yield f"    ) -> {class_of(name)}:"
    yield docstring("Adds one with these keys, and returns it.", 2)


lines = [line for table in TABLES for line in table_lines(table)] + [line for one in LISTS for line in list_lines(one)]
(PACKAGE / "parameters.pyi").write_text(HEADER + "\n".join(lines) + "\n", encoding="utf-8")
