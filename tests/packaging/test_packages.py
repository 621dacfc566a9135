"""Each package, installed and run where neither the checkout nor the build folder can be seen."""

import ctypes
import os
import platform
import re
import subprocess
import zipfile

import pytest
from packing import BUILD, HAS_VIEWER, NAVE, RENDER, SOURCE, assert_as_the_build_renders, pack, run

UNSHARE = ["unshare", "--map-root-user", "--mount"]
HIDE = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'


def install_tarball(folder):
    run("tar", "-xpf", pack("TGZ", folder / "packed"), "-C", folder)
    (prefix,) = folder.glob("tyndall-*")
    return prefix


def install_deb(folder):
    """Into a folder, once apt has agreed that it could go into the system."""
    package = pack("DEB", folder / "packed")
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(library in depends for library in ("libopenexr", "libopenimageio", "libopencolorio", "libembree"))
    assert "Inst tyndall " in run("apt-get", "--simulate", "--reinstall", "install", package)
    run("dpkg-deb", "--extract", package, folder)
    return folder / "usr"


@pytest.fixture(scope="module", params=[install_deb, install_tarball])
def prefix(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("installed"))


@pytest.fixture
def alone(tmp_path):
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode != 0:
        pytest.skip("no mount namespace can be made, in which to hide the checkout")

    def hidden(*command):
        return run(*UNSHARE, "sh", "-c", HIDE, "sh", BUILD, SOURCE, *command, cwd=tmp_path)

    assert hidden("find", SOURCE, "-mindepth", 1) == ""
    return hidden


def test_renders_the_example(prefix, alone, tmp_path):
    # A host or a studio may name the system's older C++ library.
    older = f"LD_LIBRARY_PATH=/usr/lib/{platform.machine()}-linux-gnu"
    alone("env", older, prefix / "bin/tyndall", "render", prefix / "share/tyndall" / NAVE, *RENDER)
    assert_as_the_build_renders(tmp_path)


def test_every_binary_finds_its_libraries(prefix, alone):
    binaries = [file for file in prefix.rglob("*") if file.is_file() and file.read_bytes().startswith(b"\x7fELF")]
    assert prefix / "lib/tyndall/ocio.so" in binaries
    # A bundle's own libraries are found only through its plug-in.
    assert "not found" not in alone("ldd", *(file for file in binaries if file.parent.name != "Libraries"))
    if prefix.name == "usr":
        paths = re.findall(r"Library r(?:un)?path: \[(.+)\]", run("readelf", "--dynamic", *binaries))
        assert paths and all(folder.startswith("$ORIGIN") for path in paths for folder in path.split(":"))


def test_everyone_may_read_it(prefix):
    assert not [path for path in (prefix, *prefix.rglob("*")) if path.stat().st_mode & 0o066 != 0o044]


def test_holds_the_examples_the_manual_and_the_completions(prefix):
    def names(folder):
        return {file.relative_to(folder) for file in folder.rglob("*")}

    assert names(prefix / "share/tyndall/examples") == names(SOURCE / "examples")
    assert names(prefix / "share/doc/tyndall/docs") == names(SOURCE / "docs")
    for file, command in {
        "man/man1/tyndall.1": ["manual"],
        "bash-completion/completions/tyndall": ["completion", "bash"],
        f"zsh/{'vendor-completions' if prefix.name == 'usr' else 'site-functions'}/_tyndall": ["completion", "zsh"],
        "fish/vendor_completions.d/tyndall.fish": ["completion", "fish"],
    }.items():
        assert (prefix / "share" / file).read_text() == run(prefix / "bin/tyndall", *command)


def test_holds_the_licence_of_each_library_that_it_carries(prefix):
    carriers = {prefix / "lib/tyndall/runtime": prefix / "share/doc/tyndall/licences"}
    for contents in prefix.glob("lib/OFX/Plugins/*/Contents"):
        carriers[contents / "Libraries"] = contents / "Resources/licences"
    for libraries, licences in carriers.items():
        index = dict(re.findall(r"^(\S+): (.+)", (licences / "INDEX").read_text(), re.MULTILINE))
        assert {file.name.replace("tyndall_", "") for file in libraries.glob("lib*")} < set(index)
        assert [name for files in index.values() for name in files.split() if not (licences / name).is_file()] == []
        runtime = "".join((licences / name).read_text() for name in index["libstdc++.so.6"].split())
        assert "GCC RUNTIME LIBRARY EXCEPTION" in runtime and "TERMS AND CONDITIONS" in runtime


@pytest.mark.skipif(not HAS_VIEWER, reason="built without the viewer")
def test_holds_the_viewer(prefix, alone):
    assert "shot" in alone(prefix / "bin/tyndall", "view", "--help").lower()


@pytest.mark.skipif(os.environ["TYNDALL_PLUGINS"] == "0", reason="built without the plug-ins")
def test_holds_the_plug_ins(prefix):
    hosts_look_in = prefix / ("OFX/Plugins" if prefix.name == "usr" else "lib/OFX/Plugins")
    (plugin,) = (hosts_look_in / "Tyndall.ofx.bundle").glob("Contents/Linux-*/Tyndall.ofx")
    assert ctypes.CDLL(str(plugin)).OfxGetNumberOfPlugins() > 0
    assert (
        "tyndall_blender/__init__.py"
        in zipfile.ZipFile(prefix / "share/tyndall/blender/tyndall_blender.zip").namelist()
    )
    assert (prefix / "share/tyndall/nuke/menu.py").exists()
