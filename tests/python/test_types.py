"""The built package, with its stubs, under mypy; and the manual's examples."""

import subprocess
import sys
from pathlib import Path

import tyndall
from pages import ROOT, blocks

EXAMPLES = "\n".join(code for code in blocks("python.md", "python") if "torch" not in code)

# Strict mypy fails on an `ignore` that hides no error.
SLIPS = """
shot.medium.extinction = "thick"  # type: ignore[assignment]
shot.medium.extintion = 1  # type: ignore[attr-defined]
shot.lights.add(type="area")  # type: ignore[arg-type]
wrong: str = shot.lights["key"].cookie.strength  # type: ignore[assignment]
shot.render(device="gpu")  # type: ignore[call-overload]
"""


def test_the_stubs_pass_the_manual_and_catch_slips(tmp_path):
    (tmp_path / "user.py").write_text(EXAMPLES + SLIPS)
    package = Path(tyndall.__file__).parent
    subprocess.run([sys.executable, "-m", "mypy", "--strict", "user.py", package], cwd=tmp_path, check=True)


def test_the_stubs_have_the_docstrings():
    stubs = Path(tyndall.__file__).with_name("parameters.pyi").read_text()
    assert " ".join(tyndall.parameters.Medium.extinction.__doc__.split()) in " ".join(stubs.split())


def test_the_manual_runs(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    exec(EXAMPLES, {})
    assert (tmp_path / "nave.png").exists()
