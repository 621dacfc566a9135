import os
import subprocess
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture
def command():
    def run(*arguments):
        subprocess.run([os.environ["TYNDALL_PROGRAM"], *map(str, arguments)], check=True)

    return run


@pytest.fixture
def wall():
    """A wall at 10 in sunlit air, whose middle pixel gathers 0.050303."""
    import tyndall

    shot = tyndall.Shot()
    shot.plate.image = np.full((65, 65, 3), 0.25, np.float32)
    shot.plate.depth = np.full((65, 65), 10, np.float32)
    shot.camera = {"matrix": np.eye(4), "fov": 90}
    shot.medium.extinction = 0.1
    shot.lights.add(name="sun", type="sun", matrix=np.eye(4), outside="lit")
    return shot


@pytest.fixture
def pictures():
    """For the keys that name images, in a scene where each of them shows."""
    random = np.random.default_rng(1)
    return {
        "plate.image": random.random((48, 64, 4), np.float32),
        "plate.depth.file": 6 + 6 * random.random((48, 64), np.float32),
        "light.key.shadow.file": 2 + 6 * random.random((20, 20), np.float32),
        "light.key.cookie.file": random.random((8, 8, 3), np.float32),
    }


@pytest.fixture
def build():
    import tyndall

    def shot_of(keys):
        shot = tyndall.Shot()
        shot.world.up = "y"
        shot.camera = {"position": (0, 0, 0), "target": (0, 0, -1), "fov": 70}
        shot.lights.add(name="key", position=(1, 4, -5), target=(0, 0, -6), fov=60, intensity=100)
        shot.plate.depth.kind = shot.lights["key"].shadow.kind = "z"
        for key, value in keys.items():
            shot[key] = value
        return shot

    return shot_of
