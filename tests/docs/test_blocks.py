"""Every block of code in the manual is run as it is printed, or is listed here with the reason why not."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import tomllib
from desk import furnish, shrink_examples
from pages import FENCED, PAGES, ROOT, blocks

INSTALLS = "installs software"
BUILDS = "builds Tyndall, which takes minutes"
MEASURES = "takes a measurement, with a program of the tests'"

# By page, and by how the first line starts.
BLOCKS_NOT_RUN = {
    ("README.md", "./run demo"): BUILDS,
    ("blender.md", "blender -b"): "tests/blender/test_jobs.py runs it",
    ("blender.md", "ctest"): MEASURES,
    ("gpu.md", "build/tests/"): "needs a GPU",
    ("gpu.md", "tyndall::Renderer"): "needs a GPU",
    ("install.md", "tools="): INSTALLS,
    ("install.md", "export CUDAHOSTCXX"): BUILDS,
    ("install.md", "./run build"): "tests/packaging makes and installs the packages",
    ("install.md", "micromamba create"): INSTALLS,
    ("library.md", "find_package"): "tests/api/consumer does the same",
    ("library.md", "include(FetchContent)"): "tests/api/consumer does the same",
    ("nuke.md", "nuke.pluginAddPath"): "needs Nuke",
    ("nuke.md", "from pathlib"): "tests/nuke/test_nuke.py runs it",
    ("openfx.md", "sudo"): INSTALLS,
    ("openfx.md", "ninja"): MEASURES,
    ("python.md", "pip install"): "tests/python/test_install.py does the same",
    ("python.md", "import tyndall"): "tests/python/test_types.py runs it",
    ("python.md", "import numpy"): "tests/python/test_types.py runs it",
    ("python.md", "import threading"): "tests/python/test_types.py runs it",
    ("python.md", "import torch"): "needs a GPU",
    ("python.md", "PYTHONPATH="): MEASURES,
    ("viewer.md", "build/tests/"): MEASURES,
}
# In the other shell blocks.
LINES_NOT_RUN = {
    r"tyndall view ": "opens a window, as tests/viewer does",
    r"tyndall farm .* --wait": "needs Slurm, which tests/farm starts",
    r"openjd .* Tyndall=/opt/": "needs an installation there",
}

# What is cast from meshes has no image to shrink.
SMALL_RENDERS = r"""
tyndall() {
  if [[ $1 == render ]] && grep -qE '^\[\[(mesh|opening)' "$2"; then
    set -- "$@" --set 'plate.size=[32, 18]' --set light.shadow.resolution=16
  fi
  command tyndall "$@"
}
"""
# A block of TOML that starts so is added to that file.
ADDED = re.compile(r"# In (\S+)\n")
# The tables that any other block of TOML gets if it lacks them.
REST_OF_A_SHOT = {
    "plate": '[plate]\nimage = "beauty.exr"',
    "light": '[[light]]\nname = "sun"\ntype = "sun"\nin_picture = [0.5, -1]',
}
BEFORE_THE_CODE = "float *color = 0, *depth = 0, *output = 0; int width = 1, height = 1;"
COMPILERS = {
    "c": ("c", "c99", "#include <stdio.h>", "double lamp_to_world[16];"),
    "cpp": ("c++", "c++20", "", "tyndall::Matrix lamp_to_world;"),
}


def to_run(page, *languages):
    starts = tuple(start for where, start in BLOCKS_NOT_RUN if where == page)
    return [code for code in blocks(page, *languages) if not code.startswith(starts)]


def fragments_of(page):
    return [code for code in to_run(page, "toml") if not ADDED.match(code)]


def pages_with(language):
    return [page for page in PAGES if to_run(page, language)]


@pytest.fixture(scope="module")
def small_examples(tmp_path_factory):
    return shrink_examples(tmp_path_factory.mktemp("small"))


@pytest.fixture
def shell(tmp_path, small_examples):
    furnish(tmp_path, small_examples)
    (tmp_path / "build").symlink_to(Path(os.environ["TYNDALL"]).parents[1])
    path = os.pathsep.join([str(tmp_path / "build/bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {name: value for name, value in os.environ.items() if name != "OCIO"} | {"PATH": path}

    def run(script):
        command = ["bash", "-euc", SMALL_RENDERS + script]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, script + done.stdout + done.stderr
        return done

    return run


def test_every_block_is_accounted_for_and_every_reason_is_needed():
    checked = {"c", "cpp", "csv", "sh", "text", "toml"}
    for page, path in PAGES.items():
        others = {language for language, _ in FENCED.findall(path.read_text())} - checked
        assert to_run(page, *others) == [], page
    for page, start in BLOCKS_NOT_RUN:
        assert any(code.startswith(start) for _, code in FENCED.findall(PAGES[page].read_text())), (page, start)
    for pattern in LINES_NOT_RUN:
        assert any(re.search(pattern, code) for page in PAGES for code in to_run(page, "sh")), pattern


@pytest.mark.parametrize("page", pages_with("sh"))
def test_the_commands_run_in_order(page, shell, tmp_path):
    if page != "README.md":
        shell("tyndall init 'beauty.####.exr' -o shot.toml")
    for code in to_run(page, "sh", "toml"):
        if added := ADDED.match(code):
            with (tmp_path / added[1]).open("a") as shot:
                shot.write(code)
        elif code in blocks(page, "sh"):
            lines = [line for line in code.splitlines() if not any(re.search(each, line) for each in LINES_NOT_RUN)]
            printed = shell("\n".join(lines))
            # It warns of what it had to guess.
            assert "warning" not in printed.stderr or "tyndall init" in code
            assert "does not line up" not in printed.stdout


@pytest.mark.parametrize("shot", sorted(ROOT.glob("examples/*/shot.toml")), ids=lambda shot: shot.parent.name)
def test_the_commands_at_the_top_of_an_example_run(shot, shell):
    commands = re.findall(r"^#   (tyndall .+)", shot.read_text(), re.MULTILINE)
    assert commands
    assert "warning" not in shell("\n".join([f"cd examples/{shot.parent.name}", *commands])).stderr


@pytest.mark.parametrize("page", [page for page in PAGES if fragments_of(page)])
def test_the_fragments_of_shots_render(page, shell, tmp_path):
    fragments = fragments_of(page)
    tables = dict.fromkeys(re.findall(r'"(\w+\.csv)"', "".join(fragments)))
    for name, table in zip(tables, blocks(page, "csv"), strict=True):
        (tmp_path / name).write_text(table)
    for code in fragments:
        rest = [text for name, text in REST_OF_A_SHOT.items() if name not in tomllib.loads(code)]
        (tmp_path / "shot.toml").write_text("\n".join([code, *rest]))
        assert "warning" not in shell("tyndall render shot.toml -o out.exr --frames 1001").stderr, code


def test_a_transcript_is_what_the_command_prints(shell):
    shell(f"rm -r examples; ln -s {shlex.quote(str(ROOT))}/examples .")
    transcripts = [code for page in PAGES for code in blocks(page, "text") if code.startswith("$ ")]
    assert transcripts
    for command, printed in (code[2:].split("\n", 1) for code in transcripts):
        # The counts differ a little between instruction sets.
        assert re.sub(r"\d[\d.]*", "N", shell(command).stdout) == re.sub(r"\d[\d.]*", "N", printed)


@pytest.mark.parametrize(("page", "language"), [(page, each) for each in COMPILERS for page in pages_with(each)])
def test_the_c_and_cpp_compile(page, language):
    name, standard, headers, matrix = COMPILERS[language]
    lines = "".join(to_run(page, language)).splitlines()
    includes = [line for line in lines if line.startswith("#include")]
    body = [line for line in lines if line not in includes]
    source = "\n".join([headers, *includes, "int main(void) {", BEFORE_THE_CODE, matrix, *body, "}"])
    command = [os.environ["CXX"], "-x", name, f"-std={standard}", "-fsyntax-only", "-Werror", "-I", ROOT / "include"]
    subprocess.run([*command, "-"], input=source, text=True, check=True)
