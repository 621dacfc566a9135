"""A folder with the examples, and small stand-ins for the reader's own files."""

import shutil

import numpy as np
import OpenEXR
from pages import ROOT
from PIL import Image

WIDTH, HEIGHT = 64, 36
# From (0, 0, 0) down -Z, with a 90 degree lens.
HEADER = {
    "arnold/version": "7",
    "worldToCamera": np.diag(np.float32([1, 1, -1, 1])),
    "worldToNDC": np.float32([[1, 0, 0, 0], [0, WIDTH / HEIGHT, 0, 0], [0, 0, -1, -1], [0, 0, -1, 0]]),
}


def write_exr(path, channels, **header):
    planes = {name: np.ascontiguousarray(plane, np.float32) for name, plane in channels.items()}
    OpenEXR.File({"type": OpenEXR.scanlineimage, **header}, planes).write(str(path))


def shrink_examples(folder):
    """A copy of them, with pictures of a quarter the width and height."""
    examples = shutil.copytree(ROOT / "examples", folder / "examples")
    for path in [*examples.glob("*/*.jpg"), examples / "loft/plant.png"]:
        Image.open(path).reduce(4).save(path)
    for path in examples.glob("*/*.exr"):
        channels = OpenEXR.File(str(path), separate_channels=True).channels()
        write_exr(path, {name: channel.pixels[2::4, 2::4] for name, channel in channels.items()})
    return examples


def furnish(folder, small_examples):
    examples = shutil.copytree(small_examples, folder / "examples")
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    depth = 100 / (10 + y)
    color = dict.fromkeys("RGB", 0.1 + x / 200)
    write_exr(folder / "beauty.exr", color | {"ViewLayer.Depth.Z": depth}, **HEADER)
    write_exr(folder / "key_depth.exr", {"Z": depth}, **HEADER)
    for frame in range(1001, 1241):
        (folder / f"beauty.{frame}.exr").symlink_to("beauty.exr")
    for name, source in {
        "key_depth.1001.exr": folder / "key_depth.exr",
        "photo.jpg": examples / "loft/plate.jpg",
        "street.1001.jpg": examples / "loft/plate.jpg",
        "depth.1001.png": examples / "loft/depth.png",
        "gobo.png": examples / "loft/panes.png",
        "hall.glb": examples / "hall/hall.glb",
        "scene.glb": examples / "hall/hall.glb",
    }.items():
        (folder / name).symlink_to(source)
    (folder / "camera.chan").write_text("1001 0 -10 1.7 90 0 0\n")
