"""A small sequence with one of each kind of input, under names that a shell or a scheduler would misread."""

import fcntl
import json
import os
import signal
import struct
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

TYNDALL = os.environ["TYNDALL"]
AWKWARD = 'it\'s "a" $HOME `id` $(touch x); 100%j {{Param.Job}} é|'
FRAMES = range(1, 10)

SET = """
[plate]
size = [96, 54]
[world]
up = "y"
[ground]
height = 0
[medium]
extinction = 0.05
far = 30
[[light]]
position = [0, 6, 0]
target = [0, 0, 0.1]
fov = 70
intensity = { keys = [[1, 50], [9, 200]] }
splash = 0.2
[camera]
position = [0, 2, 9]
target = [0, 2, 0]
fov = 50
"""

SHOT = """
[plate]
image = "../latest/plate.####.exr"
[world]
up = "y"
[ground]
height = 0
[[mesh]]
file = "../assets/blind.gltf"
[camera]
from = "camera.chan"
rotation_order = "zxy"
fov = 50
[medium]
extinction = 0.05
far = 30
noise.low = { scale = 2, strength = 0.5 }
noise.wind = [3, 0, 0]
[[light]]
position = [2, 6, 0]
target = [0, 0, 0]
fov = 50
intensity = { table = "flicker.csv" }
cookie.file = { keys = [[1, "first.exr"], [8, %s]] }
"""


def tyndall(*arguments, cwd, prefix=(), env=None, status=0):
    command = [*prefix, TYNDALL, *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=240)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
    return result


def triangle(size):
    return struct.pack("9f", 1 - size, 3, -size, 1 + size, 3, -size, 1, 3, size)


class Studio:
    def __init__(self, root: Path):
        self.root = root / AWKWARD
        self.plates, self.assets, self.shots, self.out, self.local = (
            self.root / name for name in ("v1", "assets", "shots", "out", "local")
        )
        for folder in self.plates, self.assets, self.shots, self.out, self.local:
            folder.mkdir(parents=True)
        (self.root / "latest").symlink_to("v1")
        self.shot = self.shots / "a 'b' $c.toml"
        self.name = 'lit "it\'s" $x.####.exr'
        self.output = f"../out/{self.name}"

        (self.root / "set.toml").write_text(SET)
        tyndall("render", "set.toml", "-o", "v1/plate.####.exr", "--frames", "1-9", cwd=self.root)
        (self.shots / "first.exr").write_bytes(self.plate(1).read_bytes())
        (self.assets / "second.exr").write_bytes(self.plate(9).read_bytes())
        self.shot.write_text(SHOT % json.dumps(str(self.assets / "second.exr")))
        (self.shots / "flicker.csv").write_text("frame,key\n1,3000\n9,9000\n")
        (self.shots / "camera.chan").write_text("1 0 2 9 0 0 0\n9 1 2 9 0 0 0\n")
        (self.assets / "blind.bin").write_bytes(triangle(0.6))
        accessor = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
        model = {
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [accessor | {"min": [-1, 3, -2], "max": [3, 3, 2]}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": "blind.bin", "byteLength": 36}],
        }
        (self.assets / "blind.gltf").write_text(json.dumps(model))

    def plate(self, frame):
        return self.plates / f"plate.{frame:04}.exr"

    def frame(self, frame):
        return self.out / self.name.replace("####", f"{frame:04}")

    def farm(self, *options, **keywords):
        return tyndall("farm", self.shot.name, "-o", self.output, *options, cwd=self.shots, **keywords)

    def render_locally(self, *options):
        """Each frame's bytes."""
        tyndall("render", self.shot, "-o", self.local / self.name, "--device", "cpu", *options, cwd=self.root)
        frames = self.pictures(self.local)
        assert len(set(frames.values())) == len(frames) > 0
        return frames

    def pictures(self, folder=None):
        return {int(file.name.split(".")[-2]): file.read_bytes() for file in (folder or self.out).glob("*.exr")}

    def stamps(self):
        return {file: (file.stat().st_ino, file.stat().st_mtime_ns) for file in self.out.glob("*.exr")}

    def edits(self):
        """Each changes one input, as an artist who carries on working would."""

        def retarget():
            (self.root / "v2").mkdir()
            for frame in FRAMES:
                (self.root / "v2" / self.plate(frame).name).write_bytes(self.plate(10 - frame).read_bytes())
            (self.root / "latest").unlink()
            (self.root / "latest").symlink_to("v2")

        return [
            lambda: self.shot.write_text(self.shot.read_text().replace("0.05", "0.08")),
            lambda: (self.shots / "flicker.csv").write_text("frame,key\n1,9000\n9,100\n"),
            lambda: (self.shots / "camera.chan").write_text("1 0 3 9 0 0 0\n9 -1 3 9 0 0 0\n"),
            lambda: (self.shots / "first.exr").write_bytes(self.plate(5).read_bytes()),
            lambda: (self.assets / "second.exr").write_bytes(self.plate(5).read_bytes()),
            lambda: (self.assets / "blind.bin").write_bytes(triangle(1.2)),
            retarget,
        ]

    @contextmanager
    def stalling_at(self, frame):
        """Whoever opens this frame's plate waits, on a lease. Gives a function that tells whether anyone has."""
        with self.plate(frame).open("r+b") as plate:
            fcntl.fcntl(plate, fcntl.F_SETSIG, signal.SIGURG)  # which is ignored
            fcntl.fcntl(plate, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            yield lambda: fcntl.fcntl(plate, fcntl.F_GETLEASE) != fcntl.F_WRLCK
