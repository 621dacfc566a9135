"""Run as a program: a host that has libraries of its own, and uses every one that the plug-in has.

Arguments: the plug-in, then the libraries. It saves what it renders, and prints what the process has become.
"""

import ctypes
import json
import os
import sys
import threading
from pathlib import Path

import numpy as np
from ofx_host import Host, Node, RenderError

plugin, *rivals = sys.argv[1:]
for rival in rivals:
    ctypes.CDLL(rival, os.RTLD_GLOBAL)
counter = ctypes.c_int.in_dll(ctypes.CDLL(None), "threads_started")
before = counter.value - threading.active_count()

host = Host(plugin, threads=4, without=["OfxDrawSuite"])
node = Node(host, "light", Source=np.load("plate.npy"), Depth=np.load("depth.npy"), shot_file="shot.toml")
np.save("lit.npy", node.render())
try:
    node.set(shot_file="broken.toml").render()
except RenderError as error:
    message = str(error)
node.set(shot_file="").interact("Draw")

maps = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
report = {
    "own_threads": counter.value - threading.active_count() - before,
    "message": message,
    "vertices": ctypes.c_int.in_dll(ctypes.CDLL(None), "vertices").value,
    "keeps_denormals": sys.float_info.min / 2 > 0,
    "files": sorted(maps),
}
node.destroy()
print(json.dumps(report))
