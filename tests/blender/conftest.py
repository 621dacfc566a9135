import pytest
import scenes


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left to the CTest label of that name")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / 'it\'s a "shöt" #1 {x}'


@pytest.fixture
def scene(folder):
    """The pergola, very small, with one spot named Key."""
    scene = scenes.pergola((32, 18))
    scenes.light("SPOT")
    scene.tyndall.folder = str(folder)
    return scene
