"""Makes the packages of the build, and says what they must render."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["TYNDALL_BUILD"])
HAS_VIEWER = os.environ["TYNDALL_VIEWER"] == "1"
NAVE = "examples/nave/shot.toml"
PICTURES = "nave.exr", "nave.png"  # The second needs the module for other formats.
RENDER = "--device=cpu", *(f"--output={name}" for name in PICTURES)


def run(*command, **keywords):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **keywords)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def need(*programs):
    for program in programs:
        if shutil.which(program) is None:
            pytest.skip(f"{program} is not installed")


def pack(generator, folder):
    if generator == "DEB":
        need("dpkg-shlibdeps", "file")
    run(os.environ["CPACK"], "-G", generator, "-B", folder, cwd=BUILD, umask=0o077)
    (package,) = folder.glob("tyndall*")
    return package


def assert_as_the_build_renders(folder):
    (folder / "built").mkdir()
    run(os.environ["TYNDALL"], "render", SOURCE / NAVE, *RENDER, cwd=folder / "built")
    for name in PICTURES:
        assert (folder / name).read_bytes() == (folder / "built" / name).read_bytes()
