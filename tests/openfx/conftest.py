import os

import pytest
from ofx_host import Host
from shots import write_images


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OCIO", raising=False)
    write_images()


@pytest.fixture
def bundle():
    return os.environ["TYNDALL_BUNDLE"]


@pytest.fixture
def host(bundle):
    made = Host(bundle, threads=2)
    yield made
    assert made.images_held == 0
