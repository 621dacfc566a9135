"""The manual's Markdown, taken apart."""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def blocks(page, *languages):
    """The code in those languages, in order."""
    found = FENCED.findall(PAGES[page].read_text())
    return [textwrap.dedent(code) for language, code in found if language in languages]


def prose(path):
    return FENCED.sub("", path.read_text())


def spans(text):
    return re.findall(r"`([^`]+)`", text)


def section(page, heading):
    return PAGES[page].read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
