"""Reading and writing a shot's keys."""

import json
import numbers
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from ._keys import KEYS, TABLES
from .lib import _core


class Array(Protocol):
    """A NumPy, PyTorch, CuPy or JAX array, or any other that has DLPack."""

    def __dlpack_device__(self) -> Any: ...


def to_toml(key: str, value: object) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, numbers.Real):
        return repr(int(value) if isinstance(value, numbers.Integral) else float(value))
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{to_toml(key, name)} = {to_toml(key, item)}" for name, item in value.items()) + "}"
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return "[" + ", ".join(to_toml(key, item) for item in value) + "]"
    raise TypeError(f"{key}: cannot be a {type(value).__name__}")


class Document:
    """A shot's keys, for any number of threads."""

    def __init__(self, core: _core.Shot) -> None:
        self.core = core
        self.lock = threading.RLock()

    def get(self, key: str, frame: int | None = None) -> Any:
        with self.lock:
            return self.core.get(key, frame)

    def set(self, key: str, value: object) -> None:
        with self.lock:
            name = _core.schema_name(self.core.resolve(key)[0])
            if value is None:
                self.core.unset(key)
            elif name in TABLES and isinstance(value, Mapping):
                for leaf, item in value.items():
                    self.set(f"{key}.{leaf.removesuffix('_')}", item)
            elif f"{name}.file" in KEYS:
                self.set(f"{key}.file", value)
            elif name in KEYS and KEYS[name].takes_pixels and not isinstance(value, str | os.PathLike | Mapping):
                self.core.lend(key, value)
            else:
                self.core.set(key, to_toml(key, value))


class Table:
    """Some of a shot's keys, as attributes. Assigning None restores a default."""

    __slots__ = ("_document", "_prefix")

    def __init__(self, document: Document, prefix: str) -> None:
        self._document = document
        self._prefix = prefix

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._prefix.rstrip('.')}>"


Item = TypeVar("Item", bound=Table)


class Items(Generic[Item]):
    """One of a shot's lists, by index or by name. An item stands for a place in the list."""

    __slots__ = ("_document",)
    _list: ClassVar[str]
    _item: type[Item]

    def __init__(self, document: Document) -> None:
        self._document = document

    def __len__(self) -> int:
        with self._document.lock:
            return self._document.core.count(self._list)

    def __iter__(self) -> Iterator[Item]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, which: int | str) -> Item:
        return self._item(self._document, f"{self._list}[{self._index(which)}].")

    def __delitem__(self, which: int | str) -> None:
        with self._document.lock:
            self._document.core.remove(self._list, self._index(which))

    def _index(self, which: int | str) -> int:
        if isinstance(which, str):
            names = [self._document.get(f"{self._list}[{index}].name") for index in range(len(self))]
            if which not in names:
                has_rig = self._list == "light" and any(
                    self._document.get(f"light[{index}].rig.file") for index in range(len(self))
                )
                remedy = "; to reach one fixture of a rig, write the rig in a shot file" if has_rig else ""
                raise KeyError(f"no {self._list} is named {which!r}; the names are {names}{remedy}")
            return names.index(which)
        if not -len(self) <= which < len(self):
            raise IndexError(f"the shot has no {self._list}[{which}]")
        return range(len(self))[which]

    def _add(self, /, **keys: object) -> Item:
        """Adds one with these keys, and returns it."""
        with self._document.lock:
            index = self._document.core.add(self._list)
            try:
                for key, value in keys.items():
                    self._document.set(f"{self._list}[{index}].{key.removesuffix('_')}", value)
            except BaseException:
                del self[index]
                raise
            return self[index]
