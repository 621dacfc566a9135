"""What the manual points to exists: pages, headings, keys, files and names in the code."""

import re

import pytest
from pages import PAGES, ROOT, prose, spans

KEYS = re.findall(r"^\| `([\w.]+)` \|", PAGES["parameters.md"].read_text(), re.MULTILINE)
LISTS = "light|volume|beam|mesh|card|opening|matte|anchor"

# Names that are not spelt so in the code: aeVolumeRays' controls, colour spaces, and files of the reader's.
FOREIGN = r"(cam|sr)_\w+|cookie_color_strength|pcf_radius|area_light_size|lin_\w+|a\.[\d.]+exr"


def anchors(path):
    headings = re.findall(r"^#+ (.+)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(path):
    """Each file and anchor."""
    for target in re.findall(r"\]\((?!https:)([^)]+)\)", prose(path)):
        name, _, anchor = target.partition("#")
        yield (path.parent / name).resolve() if name else path, anchor


@pytest.mark.parametrize("path", [*PAGES.values(), ROOT / "CHANGELOG.md"], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    broken = [
        (file, anchor) for file, anchor in links(path) if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert set(PAGES.values()) - {file for file, _ in links(PAGES["README.md"])} == {PAGES["README.md"]}
    assert set(ROOT.glob("docs/*/*")) <= {file for path in PAGES.values() for file, _ in links(path)}


def is_key(name):
    """Or a table of keys, or the end of either. An item's name or number may follow its list's."""
    names = {name, re.sub(rf"^({LISTS})\.\w+\.", r"\1.", name)}
    return any(f".{each}." in f".{key}." for each in names for key in KEYS)


@pytest.fixture(scope="module")
def code():
    tops = ".ci", "apps", "bench", "cmake", "examples", "include", "packaging", "plugins", "python", "src", "tests"
    kinds = {"", ".c", ".cmake", ".cpp", ".csv", ".cu", ".cuh", ".h", ".json", ".py", ".pyi", ".toml", ".txt", ".yml"}
    paths = [*ROOT.glob("*"), *(path for top in tops for path in (ROOT / top).rglob("*"))]
    paths = [path for path in paths if path.is_file() and path.suffix in kinds and path.parent != ROOT / "tests/docs"]
    return "\n".join(f"{path.relative_to(ROOT)}\n{path.read_text(errors='ignore')}" for path in paths)


@pytest.mark.parametrize("page", PAGES)
def test_keys_files_and_names_exist(page, code):
    unknown = []
    tables = {key.split(".")[0] for key in KEYS}
    for span in spans(prose(PAGES[page])):
        name = re.sub(r"\[\d+\]", "", re.split(r" ?=|\(", span.strip("'"))[0])
        name = re.sub(r"\.(NAME\.)?KEY$", "", name)
        if re.fullmatch(FOREIGN, name):
            continue
        if re.fullmatch(r"(apps|bench|examples|include|plugins|python|scripts|src|tests)/[\w./-]+", name):
            exists = (ROOT / name).exists()
        elif re.fullmatch(r"\w+(\.\w+)+", name) and name.split(".")[0] in tables and not name.endswith((".h", ".toml")):
            exists = is_key(name)
        elif re.fullmatch(r"[a-z]\w*[_.][\w.]+|\w+(::\w+)+", name):
            # The plug-in's controls have _ for a key's dots.
            exists = is_key(name) or name in {key.replace(".", "_") for key in KEYS} or name.split("::")[-1] in code
        else:
            continue
        if not exists:
            unknown.append(span)
    assert unknown == []
