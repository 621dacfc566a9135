"""Times the plug-in in the test host beside the library, on 1080p composites: speed.py BUILD [CASE...] [--cuda]

It needs the target tyndall_openfx_baseline. Both sides have read their files and cast their shadows before the clock
starts, except with a new depth, and they take turns. Each time is the least of its runs.
"""

import ctypes
import shutil
import sys
import tempfile
import time
from pathlib import Path

import cuda
import numpy as np
from ofx_host import Host, Node, tiles_of
from pictures import EXAMPLES, read_exr, write_exr

RUNS = 6
WIDTH, HEIGHT = 1920, 1080
# The effect, the example whose shot it loads, and the one whose plate and depth are enlarged.
CASES = {
    "forest": ("light", "forest", "forest"),
    "new": ("light", None, "forest"),
    "rays": ("rays", "rays", "forest"),
    "billboards": ("billboards", "billboards", None),
}
NEW_NODE = """
plate = { image = "forest/beauty.exr", depth = { file = "forest/depth.exr", kind = "z" } }
camera.focal = 50
medium.anisotropy = 0.6
light = [{ type = "sun", in_picture = [0.65, 0.2], shadow.estimate = true }]
"""


def enlarge(path, names):
    """Rewrites the file, and returns it as RGBA, as a host would give it."""
    small = read_exr(path, names)
    pixels = small[np.arange(HEIGHT) * small.shape[0] // HEIGHT][:, np.arange(WIDTH) * small.shape[1] // WIDTH]
    pixels = np.dstack([pixels, np.ones((HEIGHT, WIDTH, 4 - pixels.shape[2]), np.float32)])
    write_exr(path, pixels if names == "RGB" else pixels[..., 0])
    return pixels


def seconds(work, windows):
    start = time.perf_counter()
    for window in windows:
        work(window)
    return time.perf_counter() - start


def compare(build, case, on_cuda, folder):
    effect, example, plate = CASES[case]
    shutil.copytree(EXAMPLES, folder)
    images = {"Source": np.zeros((HEIGHT, WIDTH, 4), np.float32)}
    if plate:
        images["Source"] = enlarge(folder / plate / "beauty.exr", "RGB")
        images["Depth"] = enlarge(folder / plate / "depth.exr", "Z")
    (folder / "new.toml").write_text(NEW_NODE)
    shot = folder / example / "shot.toml" if example else folder / "new.toml"
    library = ctypes.CDLL(str(build / "tests" / "libtyndall_openfx_baseline.so"))
    library.load(bytes(shot), on_cuda)
    node = Node(Host(build / "lib/OFX/Plugins/Tyndall.ofx.bundle"), effect, shot_file=shot if example else "", **images)
    if on_cuda:
        cuda.driver()
        cuda.Card(node, with_stream=True)

    def in_library(window):
        x1, y1, x2, y2 = window
        library.render(x1, HEIGHT - y2, x2 - x1, y2 - y1)

    def cast_in_library(window):
        library.cast_shadows()
        in_library(window)

    def cast_in_host(output, window):
        node.images["Depth"].pixels[0, 0] += 1
        node.render_into(output, window)

    def measure(label, tiles, dtype, new_depth=False, alone=in_library):
        output = node.blank(node.frame(), dtype=dtype)
        windows = [window for row in tiles_of(output.bounds, tiles) for window in row]
        works = alone, lambda window: node.render_into(output, window)
        if new_depth:
            works = cast_in_library, lambda window: cast_in_host(output, window)
        runs = [[seconds(work, windows) for work in works] for _ in range(RUNS)]
        bare, hosted = (1000 * min(each) for each in zip(*runs, strict=True))
        print(f"{case}, {label}: library {bare:.1f} ms, plug-in {hosted:.1f} ms, {hosted / bare:.2f} times", flush=True)

    measure("whole", 1, np.float32)
    measure("four tiles", 2, np.float32)
    if not example and not on_cuda:
        measure("new depth", 1, np.float32, new_depth=True)
    if case != "rays":  # the quickest, where converting shows most
        return
    source = images["Source"]
    node.set(**{name: np.minimum(pixels, 65504).astype(np.float16) for name, pixels in images.items()})
    measure("half", 1, np.float16)
    node.set(**images | {"Source": np.uint8(255 * np.clip(source, 0, 1) ** 0.45)})
    measure("bytes", 1, np.uint8)
    if not on_cuda:
        measure(
            "bytes, which the library converts too", 1, np.uint8, alone=lambda w: (in_library(w), library.convert())
        )


if __name__ == "__main__":
    for name in [each for each in sys.argv[2:] if each != "--cuda"] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            compare(Path(sys.argv[1]).absolute(), name, "--cuda" in sys.argv, Path(scratch) / "examples")
