"""What is committed, built by pip and installed far from the checkout. Each test compiles the whole library."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RENDER = """
import pathlib, sys, tyndall
assert pathlib.Path(tyndall.__file__).is_relative_to(sys.prefix)
assert pathlib.Path(tyndall.__file__).with_name("parameters.pyi").exists()
shot = tyndall.Shot("nave/shot.toml")
shot.save("nave.png", "nave.exr", device="cpu")
light = shot.render(light_only=True)
assert light.shape == (720, 1280, 3) and 0.01 < light.mean() < 1
"""


def run(*words, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(words, cwd=cwd, env=environment, check=True)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installation_renders_the_example(way, command, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    clone = tmp_path / "clone"
    run("git", "clone", "--quiet", ROOT, clone)
    if way == "wheel":
        run(python, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, clone)
        run(python, "-m", "pip", "install", *tmp_path.glob("tyndall-*.whl"))
    else:
        run(python, "-m", "pip", "install", f"git+{clone.as_uri()}")
    shutil.rmtree(clone)

    shutil.copytree(ROOT / "examples/nave", tmp_path / "nave")
    run(python, "-c", RENDER, cwd=tmp_path)
    command("render", tmp_path / "nave/shot.toml", "-o", tmp_path / "want.png", "--device", "cpu")
    assert (tmp_path / "nave.png").read_bytes() == (tmp_path / "want.png").read_bytes()
