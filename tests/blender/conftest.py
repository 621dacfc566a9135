import pytest
import scenes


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
