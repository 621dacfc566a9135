"""Nothing in the bundle can meet a host's own libraries."""

import ctypes
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from pictures import assert_lit_alike, command_line
from shots import DEPTH, PLATE, SHOTS, write_shot

SYSTEM = r"ld-linux.*|lib(c|m|mvec|dl|rt|pthread|gcc_s)\.so.*"
UNSEALED = os.environ["TYNDALL_UNSEALED"]
DEBIAN = Path(f"/usr/lib/{platform.machine()}-linux-gnu")
# GCC 12's; a host's is as old or older. The short name of libstdc++ may be a link to a newer one.
OLD_RUNTIME = [DEBIAN / "libstdc++.so.6.0.30", DEBIAN / "libgcc_s.so.1"]

OCIO_CONFIG = """\
ocio_profile_version: 2
roles: {default: linear, scene_linear: linear}
displays: {screen: [!<View> {name: plain, colorspace: linear}]}
colorspaces:
  - !<ColorSpace> {name: linear}
  - !<ColorSpace> {name: squared, to_scene_reference: !<ExponentTransform> {value: 2}}
"""


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def symbols(path, kind):
    return [
        line.split()[-2:] for line in output_of("nm", "--dynamic", "--no-sort", f"--{kind}-only", path).splitlines()
    ]


def files_of(bundle):
    return sorted(path for path in Path(bundle).rglob("*") if path.is_file() and "Resources" not in path.parts)


def test_exports_only_the_entry_points(host):
    assert sorted(symbols(host.binary, "defined")) == [["T", "OfxGetNumberOfPlugins"], ["T", "OfxGetPlugin"]]


def test_shares_no_name_with_anything_but_the_c_runtime(bundle):
    carried = {path.name for path in files_of(bundle)}
    assert len(carried) > 5
    libc = ctypes.CDLL("libc.so.6")  # A weak symbol may name no version.
    for path in files_of(bundle):
        assert "tyndall" in path.name.lower()
        for name in re.findall(r"\((?:NEEDED|SONAME)\).*\[(.*)\]", output_of("readelf", "--dynamic", path)):
            assert name in carried or re.fullmatch(SYSTEM, name), path
        assert all(name.startswith(("tyndall_", "OfxGet")) for _, name in symbols(path, "defined")), path
        for _, name in symbols(path, "undefined"):
            assert name.startswith("tyndall_") or re.search("@(GLIBC|GCC)_", name) or hasattr(libc, name), (path, name)


@pytest.fixture(scope="module")
def rivals(tmp_path_factory):
    """Another version of each library, under its usual name, in which every symbol is a trap."""
    folder = tmp_path_factory.mktemp("rivals")
    names = {"scalable_malloc", "scalable_free", "scalable_aligned_malloc", "scalable_aligned_free"}
    for file, path in re.findall(r"(\S+) => (\S+)", output_of("ldd", UNSEALED)):
        if not re.fullmatch(SYSTEM, file):
            names |= {name.split("@")[0] for kind, name in symbols(path, "defined") if kind in "TW"}
    names -= {"_init", "_fini"}  # Some libraries export these, and the loader would call ours.
    assert len(names) > 10000
    labels = "".join(f'.globl "{name}"\n.type "{name}", %function\n"{name}":\n' for name in sorted(names))
    (folder / "traps.cpp").write_text(f'asm(R"(.text\n{labels})");\nvoid trap() {{ __builtin_trap(); }}\n')
    compile_to = [os.environ["TYNDALL_COMPILER"], "-shared", "-fPIC", "-nostdlib", "-o"]
    output_of(*compile_to, folder / "libtbbmalloc.so.2", "-Wl,-soname,libtbbmalloc.so.2", folder / "traps.cpp")
    output_of(*compile_to, folder / "libtbb.so.12", "-Wl,-soname,libtbb.so.12", "-x", "c++", os.devnull)
    return [folder / "libtbbmalloc.so.2", folder / "libtbb.so.12"]


@pytest.fixture
def shot(monkeypatch):
    """It needs TOML, OpenEXR, PNG, OpenColorIO, Assimp and Embree."""
    monkeypatch.setenv("OCIO", str(write_shot(OCIO_CONFIG, "config.ocio")))
    np.save("plate.npy", PLATE)
    np.save("depth.npy", DEPTH)
    PIL.Image.fromarray(np.uint8(255 * PLATE[..., :3])).save("cookie.png")
    write_shot("v -3 3 -6\nv 0 3 -6\nv -1 3 -2\nf 1 2 3\n", "flag.obj")
    write_shot("[camera", "broken.toml")
    text = SHOTS["light"].replace('"cookie.exr"', '"cookie.png", colorspace = "squared"')
    return write_shot(text + "[[mesh]]\nfile = 'flag.obj'\n")


def run_host(plugin, rivals=(), runtime=()):
    """The libraries of `runtime` are loaded before any other."""
    command = [sys.executable, "-B", Path(__file__).with_name("rival_host.py"), plugin, *rivals]
    environment = os.environ | {"LD_PRELOAD": ":".join([os.environ["TYNDALL_PRELOAD"], *map(str, runtime)])}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def files_of_a_good_run(done, shot, pattern):
    assert (done.returncode, done.stderr) == (0, "")
    assert_lit_alike(np.load("lit.npy"), command_line(shot), PLATE, 1e-5)
    report = json.loads(done.stdout)
    assert report["own_threads"] == 0
    assert "broken.toml:1" in report["message"]
    assert report["vertices"] > 100
    assert report["keeps_denormals"]
    return {Path(file) for file in report["files"] if re.search(pattern, Path(file).name)}


def test_a_moved_bundle_renders_among_rivals_and_starts_no_thread(bundle, rivals, shot):
    moved = shutil.copytree(bundle, Path("some where/é/Tyndall.ofx.bundle").absolute())
    files = files_of_a_good_run(run_host(moved, rivals), shot, "tbb|OpenEXR|embree|assimp|hwy|ColorIO|png|jpeg")
    assert {file.parent for file in files} == {moved / "Contents" / "Libraries", rivals[0].parent}


def test_the_same_plug_in_unsealed_falls_into_the_traps(rivals, shot):
    done = run_host(UNSEALED, rivals[:1], runtime=[os.environ["TYNDALL_RUNTIME"]])
    assert -done.returncode in (signal.SIGILL, signal.SIGTRAP)


@pytest.mark.skipif(not OLD_RUNTIME[0].exists(), reason="this is not Debian 12")
def test_renders_and_throws_in_a_host_with_an_older_cpp_runtime(bundle, shot):
    files = files_of_a_good_run(run_host(bundle, runtime=OLD_RUNTIME), shot, r"stdc\+\+|gcc_s")
    own = Path(bundle, "Contents/Libraries/libtyndall_stdc++.so.6")
    assert files == {path.resolve() for path in [*OLD_RUNTIME, own]}
    # That runtime is too old to have served.
    assert re.search(r"(GLIBCXX|CXXABI)_\S+ not found", run_host(UNSEALED, runtime=OLD_RUNTIME).stderr)
