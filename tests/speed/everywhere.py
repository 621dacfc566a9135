"""Times each method through each interface on the arcade, and shows how time and memory grow. It is no test.

Times are in milliseconds. But for the command's, they are of the light pass, with files read and shadows cast. In
Python and the viewer, a key changes before each render, as when a slider is dragged.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import arcade
import numpy as np

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("build", type=lambda path: Path(path).absolute(), help="as ./run test leaves it")
parser.add_argument("table", choices=["interfaces", "growth"])
parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
parser.add_argument("--sizes", nargs="+", default=["256x256", "1920x1080", "7680x4320"])
parser.add_argument("--lights", nargs="+", type=int, default=[1, 64])
parser.add_argument("--methods", nargs="+", default=["epipolar", "march", "shadow_volume", "billboard", "radial"])
parser.add_argument("--interfaces", nargs="+", default=["command", "C++", "Python", "OpenFX", "viewer"])
parser.add_argument("--runs", type=int, default=3)
ARGUMENTS = parser.parse_args()
BUILD, DEVICE = ARGUMENTS.build, ARGUMENTS.device
sys.path += [str(BUILD / "python"), str(Path(__file__).parents[1] / "openfx")]


def render_by_command(shot, *options):
    """Its time, and its peak memory in megabytes."""
    start = time.perf_counter()
    command = [BUILD / "bin/tyndall", "render", shot, "--device", DEVICE, "-o", shot.with_name("lit.#.exr"), *options]
    printed = subprocess.run(["time", "-f", "%M", *command], check=True, capture_output=True).stderr
    return 1e3 * (time.perf_counter() - start), int(printed.split()[-1]) / 1e3


def while_dragging(render):
    times = []
    for run in range(ARGUMENTS.runs + 1):
        start = time.perf_counter()
        render(1 + run / 100)
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def by_command(shot, *_):
    return render_by_command(shot, "--frames", "1")[0]


def by_library(shot, *_):
    command = [BUILD / "bin/tyndall", "bench", shot, "--device", DEVICE, "--runs", str(ARGUMENTS.runs)]
    lines = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).splitlines()
    printed = {line.split()[0]: line.split()[-1] for line in lines}
    return 1e3 * (float(printed["seconds"]) - float(printed.get("making-maps", 0)))


def by_python(path, _method, plate, _depth):
    import tyndall

    shot = tyndall.Shot(path)
    out = np.empty_like(plate)
    if DEVICE == "cuda":
        import cupy

        out = cupy.asarray(out)

    def render(value):
        shot["light[0].intensity"] = 6 * value
        shot.render(out, light_only=True, device=DEVICE)

    return while_dragging(render)


def by_plugin(shot, method, plate, depth):
    import cuda
    from ofx_host import Host, Node

    effect = {"radial": "rays", "billboard": "billboards"}.get(method, "light")
    host = Host(BUILD / "lib/OFX/Plugins/Tyndall.ofx.bundle")
    node = Node(host, effect, shot_file=shot, Source=plate, Depth=depth, output_pass="light")
    if DEVICE == "cuda":
        cuda.driver()
        cuda.Card(node, with_stream=True)
    output = node.blank(node.frame())
    taken = while_dragging(lambda _value: node.render_into(output))
    node.destroy()
    return taken


def by_viewer(shot, *_):
    """Its preview."""
    printed = subprocess.check_output([BUILD / "tests/tyndall_viewer_latency", shot, "1"], text=True)
    return float(printed.split("median ")[1].split()[0])


def interfaces(folder):
    ways = {"command": by_command, "C++": by_library, "Python": by_python, "OpenFX": by_plugin, "viewer": by_viewer}
    print(f"{'':32}", *(f"{name:>9}" for name in ARGUMENTS.interfaces))
    for size, lights in itertools.product(ARGUMENTS.sizes, ARGUMENTS.lights):
        shot, *images = arcade.write_shot(folder, [int(side) for side in size.split("x")], lights)
        text = shot.read_text()
        # Rays have one source.
        for method in (each for each in ARGUMENTS.methods if lights == 1 or each != "radial"):
            shot.write_text(f"render.method = '{method}'{text}")
            times = (ways[name](shot, method, *images) for name in ARGUMENTS.interfaces)
            print(f"{size:10}{lights:4} lit {method:14}", *(f"{each:9.2f}" for each in times), flush=True)


def growth(folder):
    def measure(size=(960, 540), lights=1, cuts=1, frames=1):
        return render_by_command(arcade.write_shot(folder, size, lights, cuts)[0], "--frames", f"1-{frames}")

    for name, few, many in [
        ("size", (1920, 1080), (6072, 3416)),
        ("lights", 10, 100),
        ("cuts", 10, 32),  # 102,000 and 1,044,000 triangles
        ("frames", 10, 100),
    ]:
        (before, held), (after, holds) = measure(**{name: few}), measure(**{name: many})
        print(f"{name} {few} to {many}: {before:.0f} to {after:.0f} ms, {held:.0f} to {holds:.0f} MB", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    os.environ.pop("OCIO", None)
    {"interfaces": interfaces, "growth": growth}[ARGUMENTS.table](Path(scratch))
