"""Each package on a minimal Debian 12, which has no compiler and nothing that the .deb does not ask for."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
import tomllib
from packing import HAS_VIEWER, NAVE, RENDER, assert_as_the_build_renders, need, pack, run

# The mounts and the processes end with the command.
ENTER = "unshare", "--pid", "--fork", "--kill-child", "--mount"
MOUNT = 'mount -t proc proc "$1/proc" && exec chroot "$@"'


class Debian:
    def __init__(self, root):
        self.root = root

    def command(self, *words, folder="/", user=0):
        variables = "PATH=/usr/bin:/usr/sbin", f"HOME={folder}", "DEBIAN_FRONTEND=noninteractive"
        become = "setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"
        return [*ENTER, "sh", "-c", MOUNT, "sh", self.root, *become, "env", "-i", "-C", folder, *variables, *words]

    def run(self, *words, **keywords):
        return run(*self.command(*words, **keywords))


@pytest.fixture(scope="module")
def debian(tmp_path_factory):
    """With the .deb installed, and only what it depends on."""
    need("debootstrap")
    if os.geteuid() != 0:
        pytest.skip("only root can make a Debian system")
    system = Debian(tmp_path_factory.mktemp("debian") / "root")
    package = pack("DEB", system.root.with_name("packed"))
    try:
        run("debootstrap", "--variant=minbase", "bookworm", system.root)
        shutil.copy(package, system.root / "tyndall.deb")
        system.run("apt-get", "install", "--yes", "--no-install-recommends", "/tyndall.deb")
        yield system
    finally:
        shutil.rmtree(system.root, ignore_errors=True)


@pytest.fixture(scope="module", params=["DEB", "TGZ"])
def prefix(request, debian, tmp_path_factory):
    if request.param == "DEB":
        yield "/usr"
        debian.run("dpkg", "--purge", "tyndall")
        assert not list(debian.root.glob("usr/*/tyndall*"))
    else:
        folder = debian.root / "opt/our tools"
        folder.mkdir()
        run("tar", "-xf", pack("TGZ", tmp_path_factory.mktemp("packed")), "--strip-components=1", "-C", folder)
        yield "/opt/our tools"


class Artist:
    """A user who is not root."""

    def __init__(self, debian):
        self.home = Path(tempfile.mkdtemp(dir=debian.root / "home"))
        os.chown(self.home, 1000, 1000)
        self.command = lambda *words: debian.command(*words, folder=f"/home/{self.home.name}", user=1000)


@pytest.fixture
def artist(debian):
    return Artist(debian)


@pytest.fixture(scope="module")
def display():
    """Outside, so that the server brings in no library that the package should have asked for."""
    need("Xvfb")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()


def test_renders_the_example(prefix, artist):
    run(*artist.command(f"{prefix}/bin/tyndall", "render", f"{prefix}/share/tyndall/{NAVE}", *RENDER))
    assert_as_the_build_renders(artist.home)


def test_the_libraries_load(prefix, artist):
    for library in "libtyndall.so", "libtyndall_shot.so":
        report = run(*artist.command("sh", "-c", 'ldd -r "$0" 2>&1', f"{prefix}/lib/{library}"))
        assert "tyndall/runtime/libstdc++.so.6" in report
        assert "not found" not in report and "undefined symbol" not in report


@pytest.mark.skipif(not HAS_VIEWER, reason="built without the viewer")
def test_the_viewer_shows_the_example(prefix, artist, display):
    state = artist.home / "state.toml"
    view = f"{prefix}/bin/tyndall", "view", f"{prefix}/share/tyndall/{NAVE}", "--size=1024x600", "--state=state.toml"
    with subprocess.Popen(artist.command(f"DISPLAY={display}", *view)) as viewer:
        try:
            deadline = time.monotonic() + 300
            while not (state.exists() and tomllib.loads(state.read_text())["final"]):
                assert viewer.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            assert tomllib.loads(state.read_text())["error"] == ""
        finally:
            viewer.kill()
