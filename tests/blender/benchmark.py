"""Tyndall against Cycles at equal error, on a 1920x1080 frame and one thread. docs/blender.md has the commands.

Cycles renders the rays of every 30th pixel each way, and its time is scaled to the whole frame.
"""

import argparse
import math
import os
import sys
import tempfile
from pathlib import Path

import bpy
import scenes

WIDTH, HEIGHT, STRIDE = 1920, 1080, 30
MAP = 2048
LADDER = (256, 4096)
TIMED_SAMPLES = 1024


def timed(work, *arguments):
    """Seconds of processor time, with that of the programs that it starts."""
    start = sum(os.times()[:4])
    work(*arguments)
    return sum(os.times()[:4]) - start


def prepare(kind, folder):
    scene, _, _ = scenes.comparison(kind, "HORIZONTAL", (WIDTH, HEIGHT), MAP)
    scene.tyndall.folder = str(folder)
    seconds = timed(bpy.ops.tyndall.export_shot)
    scene.render.resolution_x, scene.render.resolution_y = WIDTH // STRIDE, HEIGHT // STRIDE
    # The middle of a large pixel is a corner of small ones.
    scene.camera.data.shift_x += 0.5 / WIDTH
    scene.camera.data.shift_y += 0.5 / WIDTH
    return scene, seconds


def errors(kind, folder):
    """Prints each program's error, and the samples at which Cycles' comes down to Tyndall's."""
    scene, _ = prepare(kind, folder)
    whole = scenes.light_pass(folder)
    rows, columns = (range(STRIDE // 2, size, STRIDE) for size in (HEIGHT, WIDTH))
    got = [whole[3 * (y * WIDTH + x) + i] for y in rows for x in columns for i in range(3)]
    rungs = []
    for samples in LADDER:
        # Two renders with their own seeds tell Cycles' noise, which is then taken out of Tyndall's error.
        a, b = (scenes.single_scattering(scene, folder / "cycles.exr", samples, seed) for seed in (1, 2))
        mean = [(x + y) / 2 for x, y in zip(a, b, strict=True)]
        noise, apart = scenes.rms(a, mean) * math.sqrt(2), scenes.rms(got, mean)
        own = math.sqrt(max(apart**2 - noise**2 / 2, 1e-12))
        print(f"{kind}: {samples} samples: Cycles' noise {noise:.3%}; apart {apart:.3%}; Tyndall's error {own:.3%}")
        rungs.append((samples, noise))
    (few, more_noise), (many, less_noise) = rungs
    equal = few * (many / few) ** (math.log(more_noise / own) / math.log(more_noise / less_noise))
    print(f"{kind}: equal error at {equal:.0f} samples")


def times(kind, folder, samples):
    """Prints the export's time, Tyndall's, and Cycles' for that many samples."""
    scene, export = prepare(kind, folder)
    options = ("-o", folder / "light.exr", "--pass", "light", "--threads", 1)
    command = timed(scenes.tyndall, "render", folder / "shot.toml", *options)
    _, setup, more = (timed(scenes.single_scattering, scene, folder / "cycles.exr", n) for n in (1, 1, TIMED_SAMPLES))
    cycles = (more - setup) / (TIMED_SAMPLES - 1) * samples * STRIDE**2
    print(f"{kind}: export {export:.1f} s; tyndall {command:.2f} s; Cycles {cycles:.0f} s")


def misses(folder):
    """Prints how far from Cycles the lights that are only approximated come out."""
    cases = {
        "a sun 11.4° across": ("SUN", {"angle": math.radians(11.4)}),
        "a spot of radius 0.25": ("SPOT", {"shadow_soft_size": 0.25}),
        "a point light of radius 0.25": ("POINT", {"shadow_soft_size": 0.25}),
        "an area light 1 wide": ("AREA", {"size": 1}),
        "the same with a spread of 20°": ("AREA", {"size": 1, "spread": math.radians(20)}),
    }
    for title, (kind, values) in cases.items():
        scene, key, _ = scenes.comparison(kind, "HORIZONTAL", (40, 24), 256)
        for name, value in values.items():
            setattr(key.data, name, value)
        scene.tyndall.folder = str(folder)
        bpy.ops.tyndall.export_shot()
        apart = scenes.rms(scenes.light_pass(folder), scenes.single_scattering(scene, folder / "cycles.exr", 1024))
        print(f"MISSES: {title}: {apart:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("SUN", "SPOT", "POINT", "MISSES"))
    parser.add_argument("--time", type=int, metavar="SAMPLES", help="measure times in place of errors")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        if arguments.kind == "MISSES":
            misses(Path(temporary))
        elif arguments.time:
            times(arguments.kind, Path(temporary), arguments.time)
        else:
            errors(arguments.kind, Path(temporary))
    sys.exit()
