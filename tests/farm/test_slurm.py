import re
import shutil

import pytest
from cluster import obstacle, running_cluster
from studio import wait_until


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if reason := obstacle():
        pytest.skip(reason)
    with running_cluster(tmp_path_factory.mktemp("slurm")) as running:
        yield running


@pytest.fixture
def submit(studio, cluster):
    # A user's own filter for squeue must hide nothing from the farm.
    env = cluster.env | {"SQUEUE_NAMES": "another"}
    return lambda *options, **keywords: studio.farm(*options, prefix=cluster.prefix, env=env, **keywords)


def job_id(result):
    return re.search(r"^Slurm job: (\d+)$", result.stdout, re.MULTILINE)[1]


def test_renders_what_was_submitted_however_the_shot_is_edited(studio, cluster, submit):
    options = "--layers", "light", "--set", "light.color=[1, 0.5, 0.2]"
    local = studio.render_locally(*options)
    job = job_id(submit("--chunk", 3, "--sbatch=--hold", *options))
    assert cluster.run("squeue", "--noheader", "--array", "--format=%i").split() == [f"{job}_{i}" for i in range(3)]
    for edit in studio.edits():
        edit()
    cluster.run("scontrol", "release", job)
    cluster.drain()
    assert studio.pictures() == local
    assert "3 written" in (studio.out / "tyndall-farm/0001/logs/2.log").read_text()


def test_renders_only_what_a_killed_task_left(studio, cluster, submit):
    local = studio.render_locally()
    with studio.stalling_at(6) as is_stalled:
        job = job_id(submit("--chunk", 3))
        wait_until(lambda: is_stalled() and len(studio.pictures()) == 7, "the second task to reach its last frame")
        cluster.run("scancel", "--signal=KILL", "--full", f"{job}_1")
        cluster.drain()
    assert sorted(studio.pictures()) == [1, 2, 3, 4, 7, 8, 9]
    kept = studio.stamps()

    again = submit("--chunk", 3, "--wait")
    assert "to render: 5-6, in 1 task\n" in again.stdout
    assert "frame 6: 2 of 2" in again.stderr
    assert studio.pictures() == local
    assert kept.items() <= studio.stamps().items()
    assert "nothing to submit" in submit("--wait").stdout


def test_leaves_queued_frames_to_their_job_and_waits_for_them(studio, cluster, submit):
    first = job_id(submit("--frames", "1-2", "--sbatch=--hold", "--threads", 2, "--at-once", 1))
    assert cluster.run("squeue", "--noheader", "--format=%C %K %j").split() == ["2", "0%1", "tyndall-lit__it_s__"]
    assert f"still queued: 1-2, in Slurm job {first}\nnothing to submit\n" in submit("--frames", "1-2").stdout
    cluster.run("scontrol", "update", f"JobId={first}", "StartTime=now+2")
    cluster.run("scontrol", "release", first)
    assert "to render: 3," in submit("--frames", "1-3", "--wait").stdout
    assert sorted(studio.pictures()) == [1, 2, 3]


def test_warns_of_frames_that_are_queued_from_before_a_change(studio, cluster, submit):
    first = job_id(submit("--frames", "1-3", "--chunk", 2, "--sbatch=--hold"))
    assert submit("--dry-run").stderr == ""
    studio.edits()[0]()
    warning = f"frames 1-3 are queued from before a change to the shot file; run `scancel {first}` and submit again"
    assert warning in submit("--dry-run").stderr
    cluster.run("scancel", first)
    cluster.drain()
    again = submit("--dry-run")
    assert again.stderr == ""
    assert "to render: 1-9," in again.stdout


def test_waiting_names_the_frames_that_failed_and_why(studio, submit):
    studio.plate(3).write_text("no picture")
    result = submit("--frames", "1-4", "--wait", status=1)
    assert re.search(r"frame 3: task \d+_0 ended as FAILED \(.*plate\.0003\.exr.*\); see .*logs/0\.log", result.stderr)
    assert sorted(studio.pictures()) == [1, 2, 4]


def test_waiting_outlasts_a_controller_that_does_not_answer(studio, cluster, tmp_path):
    squeue = shutil.which("squeue", path=cluster.env["PATH"])
    # Its first call fails.
    (tmp_path / "squeue").write_text(
        f'#!/bin/sh\nmkdir "$0.called" 2>/dev/null || exec {squeue} "$@"\necho Socket timed out >&2\nexit 1\n'
    )
    (tmp_path / "squeue").chmod(0o755)
    env = cluster.env | {"PATH": f"{tmp_path}:{cluster.env['PATH']}"}
    # Some launchers leave this signal ignored, which loses the exit status of every child.
    prefix = *cluster.prefix, "env", "--ignore-signal=CHLD"
    result = studio.farm("--frames", "1-2", "--wait", prefix=prefix, env=env)
    assert "warning: squeue failed: Socket timed out; still waiting" in result.stderr
    assert sorted(studio.pictures()) == [1, 2]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [(["--sbatch=--partition=none"], "invalid partition"), (["--device", "cuda"], "Invalid generic resource")],
)
def test_a_refusal_is_passed_on_and_leaves_nothing(studio, submit, options, complaint):
    assert complaint in submit(*options, status=1).stderr
    assert not list(studio.out.iterdir())


def test_a_backslash_needs_another_folder_for_the_logs(studio, submit, tmp_path):
    local = studio.render_locally("--frames", 1)
    studio.output = "../out/a\\b/lit.####.exr"
    (studio.out / "a\\b").mkdir()
    assert "choose another --job-folder" in submit("--frames", 1, status=1).stderr
    submit("--frames", 1, "--wait", "--job-folder", tmp_path / "jobs")
    assert studio.pictures(studio.out / "a\\b") == local
