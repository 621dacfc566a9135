"""A private X server, and the real viewer on it, driven with xdotool as a hand would drive it."""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
import tomllib
from PIL import ImageGrab

# Only a hang takes this long.
PATIENCE = 60


class Screen:
    def __init__(self, size):
        self.size = size
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", f"{size}x24"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.name = ":" + self.server.stdout.readline().strip()
        assert self.name != ":", "Xvfb did not start"

    def close(self):
        self.server.terminate()
        self.server.communicate()


def environment(**more):
    return {
        name: value for name, value in os.environ.items() if name not in ("OCIO", "DISPLAY", "WAYLAND_DISPLAY")
    } | more


class Viewer:
    """With no window manager its window fills the screen, so a place in one is a place in the other."""

    def __init__(self, program, screen, state_file, *arguments, **variables):
        self.screen = screen
        self.state_file = Path(state_file)
        self.state_file.unlink(missing_ok=True)
        self.environment = environment(DISPLAY=screen.name, **variables)
        command = [program, "view", "--size", screen.size, "--state", state_file, *arguments]
        self.process = subprocess.Popen(command, env=self.environment)

    def close(self):
        self.process.kill()
        self.process.wait()

    @property
    def state(self):
        return (
            tomllib.loads(self.state_file.read_text()) if self.state_file.exists() else {"drawn": 0, "settled": False}
        )

    def wait(self, condition=lambda state: True, settled=True):
        deadline = time.monotonic() + PATIENCE
        while not (((state := self.state)["settled"] or not settled) and condition(state)):
            assert self.process.poll() is None, "the viewer has stopped"
            assert time.monotonic() < deadline, state
            time.sleep(0.01)
        return state

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self.environment, check=True)

    def press(self, *arguments, presses=2, settled=True):
        """Runs xdotool, and waits until the viewer has taken in so many presses and releases."""
        before = self.state["presses"]
        self.xdotool(*arguments)
        return self.wait(lambda state: state["presses"] >= before + presses, settled)

    def place(self, name):
        left, top, right, bottom = self.state["places"][name]
        return round((left + right) / 2), round((top + bottom) / 2)

    def point(self, where):
        return self.place(where) if isinstance(where, str) else where

    def click(self, where, button=1, settled=True):
        return self.press("mousemove", *self.point(where), "click", button, settled=settled)

    def key(self, keys, settled=True):
        return self.press("key", keys, presses=2 * len(keys.split("+")), settled=settled)

    def type(self, words, then="Return"):
        self.press("type", "--delay", 1, words, presses=2 * len(words), settled=False)
        return self.key(then)

    def hold(self, where):
        self.press("mousemove", *self.point(where), "mousedown", 1, presses=1, settled=False)

    def move(self, right, down):
        self.xdotool("mousemove_relative", "--", right, down)

    def release(self):
        return self.press("mouseup", 1, presses=1)

    def drag(self, where, right, down):
        """Of something that changes the shot."""
        self.hold(where)
        before = self.state["text"]
        self.move(right, down)
        self.wait(lambda state: state["text"] != before, settled=False)
        return self.release()

    def screenshot(self):
        return ImageGrab.grab(xdisplay=self.screen.name)

    def picture(self):
        return np.asarray(self.screenshot().crop(self.state["places"]["picture"])).astype(int)

    def cpu_seconds(self):
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
