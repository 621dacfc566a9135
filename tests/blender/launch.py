"""Runs a module, such as pytest, inside a Blender that has the built add-on installed in a home of its own."""

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent

# pytest is pure Python, so Blender's own Python can borrow this one's.
START = """
import bpy, os, runpy, sys
zip, packages, *sys.argv = sys.argv[sys.argv.index("--") + 1:]
sys.path += [os.getcwd(), os.path.abspath("../docs"), packages]
sys.dont_write_bytecode = True
bpy.ops.preferences.addon_install(filepath=zip)
bpy.ops.preferences.addon_enable(module="tyndall_blender")
try:
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
except SystemExit as end:
    sys.stdout.flush()
    os._exit(end.code or 0)  # as a Python module, Blender 4.5 can hang in shutting down
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    hosts = parser.add_mutually_exclusive_group(required=True)
    hosts.add_argument("--blender", help="a Blender program")
    hosts.add_argument("--bpy", type=Path, help="a virtual environment with bpy, which is made if it is missing")
    parser.add_argument("module", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()

    if arguments.bpy:
        python = arguments.bpy.absolute() / "bin/python"
        if not any(arguments.bpy.glob("lib/*/site-packages/bpy")):
            venv.create(arguments.bpy, with_pip=True)
            subprocess.run([python, "-m", "pip", "install", "--quiet", "bpy"], check=True)
        host = [python, "-c"]
    else:
        host = [arguments.blender, "--background", "--python-exit-code", "1", "--python-expr"]
    build = arguments.build.resolve()
    with tempfile.TemporaryDirectory() as home:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("BLENDER_")} | {
            "BLENDER_USER_RESOURCES": home,
            "TMPDIR": home,
            "PATH": f"{build / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PYTEST_ADDOPTS": f"-p no:cacheprovider --basetemp={home}/tmp " + os.environ.get("PYTEST_ADDOPTS", ""),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        zip_file = build / "share/tyndall/blender/tyndall_blender.zip"
        command = [*host, START, "--", zip_file, sysconfig.get_path("purelib"), *arguments.module]
        return subprocess.run(command, cwd=HERE, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
