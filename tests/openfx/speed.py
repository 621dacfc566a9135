"""Times the plug-in in the test host beside the library, on 1080p composites: speed.py BUILD [CASE...] [--cuda]

It needs the target tyndall_openfx_baseline. The library's shot is loaded and its shadows are cast beforehand.
"""

import ctypes
import statistics
import sys
import time
from pathlib import Path

import cuda
import numpy as np
from ofx_host import Host, Node, tiles_of
from pictures import EXAMPLES, read_exr

RUNS = 7
# The effect, its example, and the folder of that one's plate and depth.
CASES = {
    "nave": ("light", "nave", "nave"),
    "forest": ("light", "forest", "forest"),
    "stage": ("light", "stage", "stage"),
    "rays": ("rays", "rays", "forest"),
    "billboards": ("billboards", "billboards", None),
}


def seconds(work, windows):
    start = time.perf_counter()
    for window in windows:
        work(window)
    return time.perf_counter() - start


def compare(build, case, on_cuda):
    effect, example, folder = CASES[case]
    shot = EXAMPLES / example / "shot.toml"
    library = ctypes.CDLL(str(build / "tests" / "libtyndall_openfx_baseline.so"))
    library.load(bytes(shot))
    images = {"Source": np.zeros((1080, 1920, 4), np.float32)}
    if folder:
        # RGBA throughout, as hosts give them.
        images["Source"][..., :3] = read_exr(EXAMPLES / folder / "beauty.exr", "RGB")
        images["Depth"] = np.repeat(read_exr(EXAMPLES / folder / "depth.exr", "ZYVR")[..., :1], 4, axis=2)
    node = Node(Host(build / "lib/OFX/Plugins/Tyndall.ofx.bundle"), effect, shot_file=shot, **images)
    if on_cuda:
        cuda.driver()
        cuda.Card(node, with_stream=True)
    output = node.blank(node.frame())

    def in_library(window):
        x1, y1, x2, y2 = window
        library.render(x1, 1080 - y2, x2 - x1, y2 - y1, on_cuda)

    for tiles in (1, 2):
        windows = [window for row in tiles_of(output.bounds, tiles) for window in row]
        works = in_library, lambda window: node.render_into(output, window)
        runs = [[seconds(work, windows) for work in works] for _ in range(RUNS + 1)]
        alone, hosted = (1000 * statistics.median(each) for each in zip(*runs[1:], strict=True))
        print(f"{case}, {tiles}x{tiles}: library {alone:.1f} ms, plug-in {hosted:.1f} ms, {hosted / alone:.2f} times")


if __name__ == "__main__":
    for name in [each for each in sys.argv[2:] if each != "--cuda"] or CASES:
        compare(Path(sys.argv[1]).absolute(), name, "--cuda" in sys.argv)
