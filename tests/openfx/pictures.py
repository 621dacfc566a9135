"""A small set, as arrays and as files, and the command line to compare with."""

import os
import subprocess
from pathlib import Path

import numpy as np
import OpenEXR

EXAMPLES = Path(__file__).parents[2] / "examples"
WIDTH, HEIGHT = 96, 64


def make_set(width=WIDTH, height=HEIGHT):
    """A plate and its depth: posts before a sky, over a floor, with nothing symmetrical in it."""
    y, x = (np.mgrid[:height, :width] + 0.5) / np.reshape([height, width], (2, 1, 1))
    depth = np.where(y > 0.6, 1.6 / np.maximum(y - 0.55, 0.05), 0)
    posts = (np.sin(x * 23) > 0.5) & (y > 0.1 + 0.2 * x) & (y < 0.8)
    depth = np.where(posts, 5 + 2 * x, depth)
    color = np.stack([0.5 + 0.4 * x, 0.9 - 0.5 * y, 0.8 + 0 * x], axis=2) * np.where(depth > 0, 0.1, 1)[..., None]
    return np.dstack([color, np.where(x < 0.1, 0.5, 1)]).astype(np.float32), depth.astype(np.float32)


def make_maps():
    """A shadow map and a cookie, each of a size of its own."""
    y, x = np.mgrid[:40, :48]
    shadow = np.where((x // 5 + y // 9) % 3 == 0, 2 + y / 20, 0).astype(np.float32)
    y, x = np.mgrid[:24, :32]
    return shadow, np.dstack([x / 31, y / 23, x > y, np.ones_like(x)]).astype(np.float32)


def write_exr(path, pixels, names="RGBA", **header):
    pixels = np.atleast_3d(pixels)
    names = "Z" if pixels.shape[2] == 1 else names
    channels = {name: np.ascontiguousarray(pixels[..., i]) for i, name in enumerate(names[: pixels.shape[2]])}
    OpenEXR.File({"type": OpenEXR.scanlineimage, **header}, channels).write(str(path))


def read_exr(path, names="RGBA"):
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return np.dstack([channels[name].pixels for name in names if name in channels]).astype(np.float32)


def tyndall(*arguments):
    done = subprocess.run([os.environ["TYNDALL_PROGRAM"], *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def command_line(shot, *settings, options=(), device="cpu"):
    """The composite that the real program makes of a shot file."""
    output = Path.cwd() / "command.exr"
    tyndall("render", shot, "-o", output, "--device", device, *options, *(f"--set={each}" for each in settings))
    return read_exr(output)


def assert_lit_alike(pixels, expected, plate=0, tolerance=0):
    """And that there is light in them, or any two would be alike."""
    assert np.mean(np.abs(expected[..., :3] - np.atleast_3d(plate)[..., :3])) > 1e-3
    np.testing.assert_allclose(pixels[..., : expected.shape[2]], expected, rtol=tolerance, atol=tolerance / 10)
