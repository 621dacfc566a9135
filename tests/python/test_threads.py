import itertools
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tyndall


@pytest.fixture
def slow(wall):
    """It would take many seconds. `out` shows how much of it was done."""
    wall.plate.image = None
    wall.plate.depth = np.full((600, 800), 10, np.float32)
    wall.medium.noise.low.strength = 1
    wall.settings = {"method": "march", "steps": 20000}
    out = np.zeros((600, 800, 3), np.float32)
    yield lambda **options: wall.render(out, light_only=True, device="cpu", **options)
    assert (out == 0).mean() > 0.5


def test_other_threads_run_during_a_render(slow):
    started, cancel = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: started.wait() and cancel.set())
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # So the other runs only where the GIL is given up.
    try:
        with pytest.raises(tyndall.Cancelled):
            slow(progress=lambda _: started.set(), cancel=cancel)
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_progress_rises_and_its_exception_stops_the_render(slow):
    shares = []

    def hear(share):
        assert threading.current_thread() is threading.main_thread()
        shares.append(share)
        if len(shares) == 3:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        slow(progress=hear)
    assert 0 == shares[0] < shares[1] < shares[2] < 1
    assert len(shares) == 3


def test_ctrl_c_stops_a_render(slow):
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        slow()
    signal.signal(signal.SIGINT, previous)


def test_a_cancelled_save_writes_nothing(wall, tmp_path):
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(tyndall.Cancelled):
        wall.save(tmp_path / "lit.exr", cancel=cancel)
    assert not list(tmp_path.iterdir())
    shares = []
    wall.save(tmp_path / "lit.exr", progress=shares.append)
    assert (shares[0], shares[-1]) == (0, 1)


def test_threads_share_a_shot_while_they_change_it(wall):
    depths = [np.full((65, 65), depth, np.float32) for depth in (2, 20)]
    wanted = []
    for depth in depths:
        wall.plate.depth = depth
        wanted.append(wall.render())

    def work(depth):
        wall.plate.depth = depth.copy()
        return wall.render()

    with ThreadPoolExecutor(6) as pool:
        for got in pool.map(work, itertools.islice(itertools.cycle(depths), 120)):
            assert any(np.array_equal(got, want) for want in wanted)


def test_progress_can_use_the_shot(wall):
    inner = []
    assert np.array_equal(wall.render(progress=lambda _: inner.append(wall.render())), inner[0])


def test_python_exits_cleanly_while_a_daemon_thread_renders(examples):
    program = """
import sys, threading, tyndall
shot = tyndall.Shot(sys.argv[1])
shot.settings.quality = "reference"
started = threading.Event()
threading.Thread(target=lambda: shot.render(device="cpu", progress=lambda _: started.set()), daemon=True).start()
started.wait()

class Lingers:
    def __del__(self, sleep=__import__("time").sleep):
        sleep(0.3)
sys.lingers = Lingers()
"""
    done = subprocess.run([sys.executable, "-c", program, examples / "stage/shot.toml"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
