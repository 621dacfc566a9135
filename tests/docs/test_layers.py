"""Dependencies point down the tables of docs/architecture.md."""

import re

import pytest
from pages import ROOT, section, spans

SOURCES = [
    path.relative_to(ROOT).as_posix()
    for top in ("apps", "include", "plugins", "python", "src")
    for path in sorted((ROOT / top).rglob("*"))
    if path.suffix in {".h", ".cpp", ".cu", ".cuh"}
]


def includes(source):
    for name in re.findall(r'^#include "(.+)"', (ROOT / source).read_text(), re.MULTILINE):
        yield from (f"{folder}/{name}" for folder in ("src", "include") if (ROOT / folder / name).exists())


@pytest.mark.parametrize(("heading", "within"), [("Layers", ""), ("Files", "src/io/")])
def test_nothing_includes_a_higher_row(heading, within):
    cells = re.findall(r"^\| (`.+?) \|", section("architecture.md", heading), re.MULTILINE)
    rows = {within + name: row for row, cell in enumerate(cells) for name in spans(cell)}

    def row_of(source):
        # A source is in the row of its header, or of its nearest folder.
        names = [name for name in rows if source.startswith(f"{name}/") or name == re.sub(r"\.cpp$", ".h", source)]
        assert names, f"no row has {source}"
        return rows[max(names, key=len)]

    pairs = [
        (source, header)
        for source in SOURCES
        for header in includes(source)
        if source.startswith(within) and header.startswith(within)
    ]
    assert len(pairs) > 100
    assert [(source, header) for source, header in pairs if row_of(header) < row_of(source)] == []
