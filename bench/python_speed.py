"""Times the module against C++, on the light pass."""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tyndall
from numpy.typing import NDArray

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("command", help="the tyndall program")
parser.add_argument("size", choices=["1920x1080", "64x64"])
ARGUMENTS = parser.parse_args()

SMALL = """
plate = { image = "plate.exr", depth = { channel = "R", kind = "z" } }
camera = { position = [0, 0, 0], rotation = [0, 0, 0], fov = 60 }
light = [{ position = [0, 4, -6], rotation = [-90, 0, 0] }]
"""


def median_seconds(action: Callable[[], object], runs: int) -> float:
    action()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def compare(file: Path, ways: dict[str, Callable[[], object]], runs: int) -> None:
    """They take turns, so that a change in the machine's load falls on all."""
    times: dict[str, list[float]] = {name: [] for name in ("C++", *ways)}
    for _ in range(7):
        bench = [ARGUMENTS.command, "bench", str(file), "--device", "cpu", "--runs", str(runs)]
        times["C++"].append(float(subprocess.check_output(bench).split()[-1]))
        for name, action in ways.items():
            times[name].append(median_seconds(action, runs))
    base = statistics.median(times["C++"])
    for name, seconds in times.items():
        own = statistics.median(seconds)
        print(f"  {name:32}{1e3 * own:9.3f} ms{own / base:7.3f} x{1e3 * (own - base):+8.3f} ms")


def ways_of(file: Path) -> dict[str, Callable[[], object]]:
    shot = tyndall.Shot(file)
    out = np.empty((*shot.shape(), 3), np.float32)
    return {
        "Python, into out": lambda: shot.render(out, light_only=True, device="cpu"),
        "Python, into a new array": lambda: shot.render(light_only=True, device="cpu"),
    }


def write(pixels: NDArray[np.float32], file: Path) -> None:
    shot = tyndall.Shot()
    shot.plate.image = pixels
    shot.settings.method = "radial"
    shot.rays.exposure = 0
    shot.save(file)


def large_frame(folder: Path) -> None:
    """The nave in plain air, which is quick, with its depth pass enlarged to a blank plate."""
    shutil.copytree(Path(__file__).parents[1] / "examples/nave", folder)
    text = (folder / "shot.toml").read_text()
    air = text[text.index("[medium]") : text.index("[[light]]")]
    (folder / "shot.toml").write_text(text.replace(air, "").replace("radius = ", "# "))
    write(np.zeros((1080, 1920, 3), np.float32), folder / "beauty.exr")
    compare(folder / "shot.toml", ways_of(folder / "shot.toml"), 3)


def small_frame(file: Path) -> None:
    file.write_text(SMALL)
    depth = np.full((64, 64, 3), 10, np.float32)
    write(depth, file.with_name("plate.exr"))
    shot = tyndall.Shot(file)
    shot.plate.image = depth

    def change_and_render() -> None:
        shot.plate.image = depth
        shot.medium.extinction = 0.02
        shot.render(light_only=True, device="cpu")

    more = {
        "Python, from an array": lambda: shot.render(light_only=True, device="cpu"),
        "Python, setting it and a key": change_and_render,
    }
    compare(file, ways_of(file) | more, 200)


with tempfile.TemporaryDirectory() as temporary:
    if ARGUMENTS.size == "64x64":
        small_frame(Path(temporary) / "shot.toml")
    else:
        large_frame(Path(temporary) / "nave")
