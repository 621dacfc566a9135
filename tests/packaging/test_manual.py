"""The manual page and the completions, in the programs that read them; and the way to the viewer."""

import os
import pty
import re
import select
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from packing import need

TYNDALL = os.environ["TYNDALL"]


def output(*command, **keywords):
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, **keywords)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.fixture(scope="module")
def options():
    """Of each command, as its --help lists them."""
    commands = re.findall(r"^  ([a-z-]+) ", re.split("(?i)subcommands:", output(TYNDALL, "--help"))[1], re.MULTILINE)
    assert {"render", "farm", "view"} <= set(commands)
    listed = r"^ +(?:-\w, *)?(--[a-z-]+)"
    helps = {command: output(TYNDALL, command, "--help") for command in commands if command != "view"}
    return {command: set(re.findall(listed, text, re.MULTILINE)) - {"--help"} for command, text in helps.items()}


def test_the_page_has_every_option_under_its_command(options):
    need("man")
    env = os.environ | {"MANWIDTH": "100", "LC_ALL": "C"}
    page = output("man", "--warnings", "--local-file", "-", input=output(TYNDALL, "manual"), env=env)
    sections = dict(re.findall(r"^   tyndall (\S+)\n((?:(?: {7}.*)?\n)+)", page, re.MULTILINE))
    for command, names in options.items():
        assert set(re.findall(r"^ {7}(?:-\w, )?(--[a-z-]+)", sections[command], re.MULTILINE)) == names


def test_the_docs_name_every_command_and_option(options):
    docs = Path(__file__).parents[2] / "docs"
    text = (docs / "command-line.md").read_text() + (docs / "farm.md").read_text()
    for command, names in options.items():
        assert f"tyndall {command}" in text
        assert not [name for name in names - {"--output"} if name not in text]


class Terminal:
    """A real shell on a terminal, in which `tyndall` prints its arguments."""

    def __init__(self, shell, folder):
        script = {"bash": "tyndall.bash", "zsh": "_tyndall", "fish": "tyndall.fish"}[shell]
        (folder / script).write_text(output(TYNDALL, "completion", shell))
        (folder / "tyndall").write_text("#!/bin/sh\nprintf '«%s»' \"$@\" END\n")
        (folder / "tyndall").chmod(0o755)
        (folder / "my shot.toml").touch()
        start, load = {
            "bash": ("bash --norc", f"source {script}"),
            "zsh": ("zsh -f", "fpath=($PWD $fpath); autoload compinit; compinit -uD"),
            "fish": ("fish --no-config", f"source {script}"),
        }[shell]
        self.keys, screen = pty.openpty()
        env = {"PATH": f"{folder}:{os.environ['PATH']}", "HOME": str(folder), "TERM": "vt100", "LANG": "C.UTF-8"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), screen)
        self.process = subprocess.Popen(["setsid", "--ctty", *shlex.split(start)], cwd=folder, env=env, **streams)
        os.close(screen)
        self.type(f"{load}; tyndall")

    def type(self, line):
        os.write(self.keys, line.encode() + b"\n")
        seen = b""
        while "«END»".encode() not in seen:
            assert select.select([self.keys], [], [], 60)[0], seen
            seen += os.read(self.keys, 4096)
        return re.findall("«(.*?)»", seen.decode())[:-1]

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.keys)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_tab_key_completes(shell, tmp_path):
    need(shell)
    terminal = Terminal(shell, tmp_path)
    try:
        for typed, completed in [
            ("ren\t", ["render"]),
            ("render my\t", ["render", "my shot.toml"]),
            ("render a --skip\t", ["render", "a", "--skip-existing"]),
            ("render a -o my\t", ["render", "a", "-o", "my shot.toml"]),
            ("render a --method sh\t", ["render", "a", "--method", "shadow_volume"]),
            ("render a --quality=pre\t", ["render", "a", "--quality=preview"]),
            ("render a --frames my\t", ["render", "a", "--frames", "my"]),
            ("farm a --dry\t", ["farm", "a", "--dry-run"]),
            ("farm a --device au\t", ["farm", "a", "--device", "au"]),
            ("completion z\t", ["completion", "zsh"]),
        ]:
            assert terminal.type("tyndall " + typed) == completed
    finally:
        terminal.close()


def test_view_hands_its_arguments_to_the_program_beside_it(tmp_path):
    program = shutil.copy(TYNDALL, tmp_path)
    alone = subprocess.run([program, "view", "shot.toml"], capture_output=True, text=True)
    assert alone.returncode == 1
    assert re.fullmatch("tyndall: error: the viewer is not installed.*\n", alone.stderr)
    (tmp_path / "tyndall-view").write_text("#!/bin/sh\nprintf '<%s>' \"$@\"\n")
    (tmp_path / "tyndall-view").chmod(0o755)
    assert output(program, "view", "a $b.toml", "--help", "") == "<a $b.toml><--help><>"


def test_no_library_is_taken_from_the_current_folder(tmp_path):
    (tmp_path / "libstdc++.so.6").write_text("not a library")
    assert output(TYNDALL, "--version", cwd=tmp_path).startswith("tyndall ")
