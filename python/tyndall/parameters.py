"""A class for each table of a shot file, made from the parameter table as parameters.pyi is."""

from typing import Any

from ._keys import KEYS, LISTS, TABLES, attribute_of, class_of, doc_of
from ._table import Items, Table


class ShotKeys(Table):
    """The top level of a shot file."""

    __slots__ = ()


def _define(name: str, base: type, doc: str, **members: object) -> type:
    made = globals()[name] = type(name, (base,), {"__slots__": (), "__doc__": doc, "__module__": __name__, **members})
    return made


def _property(name: str) -> property:
    leaf = name.rpartition(".")[2]

    def write(table: Table, value: object) -> None:
        table._document.set(table._prefix + leaf, value)

    if name in KEYS:
        return property(lambda table: table._document.get(table._prefix + leaf), write, doc=doc_of(name))
    inner: Any = _fill(_define(class_of(name), Table, doc_of(name)), name)
    if name not in LISTS:
        return property(lambda table: inner(table._document, f"{table._prefix}{leaf}."), write, doc=doc_of(name))
    doc = f"A shot's {attribute_of(name)}, by index or by name."
    items = _define(class_of(attribute_of(name)), Items, doc, _list=name, _item=inner, add=Items._add)
    return property(lambda table: items(table._document), doc=doc)


def _fill(made: type, table: str) -> type:
    for name in TABLES[table]:
        setattr(made, attribute_of(name), _property(name))
    return made


_fill(ShotKeys, "")
