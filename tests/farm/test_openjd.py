import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from studio import TYNDALL, wait_until

OPENJD = [sys.executable, "-m", "openjd"]


def openjd(*arguments, env=None):
    result = subprocess.run([*OPENJD, *map(str, arguments)], env=env, capture_output=True, text=True, timeout=240)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def descendants(pid):
    children = [int(word) for file in Path(f"/proc/{pid}/task").glob("*/children") for word in file.read_text().split()]
    return children + [below for child in children for below in descendants(child)]


def test_renders_what_was_frozen_and_then_what_a_killed_task_left(studio, tmp_path):
    template = tmp_path / "template.json"
    local = studio.render_locally()
    studio.farm("--openjd", template, "--chunk", 3, "--threads", 1)
    with studio.stalling_at(6) as is_stalled, subprocess.Popen([*OPENJD, "run", template]) as session:
        wait_until(is_stalled, "the second task to reach its last frame")
        (task,) = (pid for pid in descendants(session.pid) if Path(f"/proc/{pid}/exe").samefile(TYNDALL))
        os.kill(task, signal.SIGKILL)
        assert session.wait(120) != 0
    assert sorted(studio.pictures()) == [1, 2, 3, 4]
    kept = studio.stamps()

    assert "to render: 5-9, in 2 tasks" in studio.farm("--openjd", template, "--chunk", 3).stdout
    for edit in studio.edits():
        edit()
    # A worker's own colour config must not count.
    log = openjd("run", template, env=os.environ | {"OCIO": str(tmp_path / "absent.ocio")})
    assert "openjd_progress: 100" in log
    assert studio.pictures() == local
    assert kept.items() <= studio.stamps().items()


def test_follows_a_workers_path_mapping(studio, tmp_path):
    local = studio.render_locally("--frames", "1-9x4", "--pass", "light")
    studio.farm("--openjd", tmp_path / "template.yaml", "--frames", "1-9x4", "--pass", "light")
    mount = studio.root.rename(tmp_path / "mount")
    rules = [
        {"source_path_format": "POSIX", "source_path": str(source), "destination_path": str(destination)}
        for source, destination in [(tmp_path, tmp_path / "wrong"), (studio.root, mount)]
    ]
    (tmp_path / "rules.json").write_text(json.dumps({"version": "pathmapping-1.0", "path_mapping_rules": rules}))
    openjd("run", tmp_path / "template.yaml", "--path-mapping-rules", f"file://{tmp_path}/rules.json")
    assert studio.pictures(mount / "out") == local


def test_asks_for_the_card_that_it_is_pinned_to(studio, tmp_path):
    template = tmp_path / "template.json"
    studio.farm("--openjd", template, "--device", "cuda", "--threads", 4)
    assert "passes validation" in openjd("check", template)
    amounts = json.loads(template.read_text())["steps"][0]["hostRequirements"]["amounts"]
    assert amounts == [{"name": "amount.worker.vcpu", "min": 4}, {"name": "amount.worker.gpu", "min": 1}]
