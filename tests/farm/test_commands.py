"""What needs no scheduler: the check, the frozen copy and the tasks."""

import json
import os
from pathlib import Path

import pytest
from studio import tyndall

EXAMPLES = Path(__file__).parents[2] / "examples"
TEMPLATE = "--openjd", "../template.json"
OCIO_CONFIG = """
ocio_profile_version: 2
roles: {default: linear, scene_linear: linear}
displays: {screen: [!<View> {name: dark, colorspace: dark}]}
colorspaces:
  - !<ColorSpace> {name: linear}
  - !<ColorSpace> {name: dark, from_scene_reference: !<ExponentTransform> {value: 2}}
"""


def job_file(studio):
    return studio.out / "tyndall-farm/0001/job.json"


def run_task(studio, frames, **keywords):
    return tyndall("farm-task", job_file(studio).parent, f"--frames={frames}", cwd="/", **keywords)


def test_every_edit_that_the_tests_make_changes_the_picture(studio):
    before = studio.render_locally("--frames", "1,9")
    for edit in studio.edits():
        edit()
        after = studio.render_locally("--frames", "1,9")
        assert after != before
        before = after


def test_the_copy_needs_none_of_the_originals_but_the_plates(studio):
    local = studio.render_locally()
    studio.farm(*TEMPLATE)
    for folder in studio.shots, studio.assets:
        folder.rename(folder.with_suffix(".gone"))
    run_task(studio, "1-9")
    assert studio.pictures() == local
    assert not list(job_file(studio).parent.rglob("plate*"))


def test_freezes_a_rig_and_takes_frames_below_zero(tmp_path):
    shot = EXAMPLES / "concert/shot.toml"
    small = "--set", "plate.size=[64, 36]", "--set", "light.shadow.resolution=64", "--frames=1"
    tyndall("render", shot, "-o", "local.exr", "--device", "cpu", *small, cwd=tmp_path)
    tyndall("farm", shot, "-o", "farm.exr", "--openjd", "a.json", *small, cwd=tmp_path)
    tyndall("farm-task", "tyndall-farm/0001", "--frames=1", cwd=tmp_path)
    assert (tmp_path / "farm.exr").read_bytes() == (tmp_path / "local.exr").read_bytes()
    assert (tmp_path / "tyndall-farm/0001/files/cues.csv").exists()

    shot = EXAMPLES / "lantern/shot.toml"
    tyndall("farm", shot, "-o", "a.#.exr", "--openjd", "a.json", *small[:2], "--frames=-2--1", cwd=tmp_path)
    tyndall("farm-task", "tyndall-farm/0002", "--frames=-2--1", cwd=tmp_path)
    assert sorted(file.name for file in tmp_path.glob("a.*.exr")) == ["a.-1.exr", "a.-2.exr"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--set", "medium.extinctoin=1"], "did you mean medium.extinction"),
        (["--frames", "1-10"], "flicker.csv"),
        (["--set", "medium.anisotropy={ keys = [[1, 0], [7, 0], [8, 2]] }"], "frame 8: "),
        (["--set", "light.cookie.file={ keys = [[1, 'first.exr'], [5, 'absent.exr']] }"], "absent.exr does not exist"),
        (["-o", "../v1/plate.####.exr"], "it is an input"),
        (["-o", "one.exr"], "9 frames to the one file"),
        (["-o", "absent/a.#.exr"], "there is no folder"),
        (["--job-folder", "flicker.csv/jobs"], "choose another --job-folder"),
    ],
)
def test_a_fault_at_any_frame_stops_the_submission(studio, options, complaint):
    assert complaint in studio.farm(*TEMPLATE, *options, status=1).stderr
    assert not list(studio.out.iterdir())
    assert not (studio.root / "template.json").exists()


def test_lists_the_plates_that_are_absent(studio):
    for frame in 4, 5, 7:
        studio.plate(frame).unlink()
    assert "plate.####.exr has no frame 4-5,7;" in studio.farm(*TEMPLATE, "--frames", "1-9", status=1).stderr


def test_warns_of_a_shot_that_does_not_line_up(tmp_path):
    command = "farm", EXAMPLES / "stage/shot.toml", "-o", "a.#.exr", "--frames", "1", "--dry-run"
    assert tyndall(*command, cwd=tmp_path).stderr == ""
    assert "does not line up" in tyndall(*command, "--set", "light.key.fov=34", cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_warns_of_frames_from_before_a_change(studio):
    studio.farm(*TEMPLATE, "--frames", "1-4")
    run_task(studio, "1-3")
    assert studio.farm("--dry-run").stderr == ""
    assert "frames 1-3 are from before a change to the options" in studio.farm("--dry-run", "--pass", "light").stderr
    studio.edits()[1]()
    result = studio.farm("--dry-run", "--frames", "2-3")
    assert "frames 2-3 are from before a change to flicker.csv;" in result.stderr
    assert "nothing to submit" in result.stdout


def test_knows_each_input_by_its_name_in_the_shot(studio):
    studio.farm(*TEMPLATE)
    run_task(studio, "1")
    studio.shots = studio.shots.rename(studio.root / "moved")
    assert studio.farm("--dry-run").stderr == ""
    *_, change_buffer, move_latest = studio.edits()
    move_latest()
    assert "frames 1 are from before a change to ../latest/plate.####.exr;" in studio.farm("--dry-run").stderr
    change_buffer()
    assert "a change to ../assets/blind.bin and ../latest/plate.####.exr;" in studio.farm("--dry-run").stderr


def test_an_empty_output_is_missing(studio):
    studio.frame(2).write_text("whole")
    studio.frame(3).touch()
    assert "to render: 1,3-9, in 1 task" in studio.farm("--dry-run").stdout


def test_a_long_sequence_stays_within_an_array(tmp_path):
    shot = EXAMPLES / "lantern/shot.toml"
    command = "farm", shot, "-o", "a.#.exr", "--set", "plate.size=[64, 36]", "--frames"
    assert "in 910 tasks" in tyndall(*command, "1-10001", "--dry-run", cwd=tmp_path).stdout
    assert "raise --chunk" in tyndall(*command, "1-1025", "--chunk=1", "--openjd=a.json", cwd=tmp_path, status=1).stderr


def test_pins_the_device_and_the_version(studio):
    assert "--device" in studio.farm("--device", "auto", status=2).stderr
    studio.farm(*TEMPLATE)
    job = json.loads(job_file(studio).read_text())
    assert job["device"] == "cpu"
    # With no card to be seen, it fails rather than take the processor.
    job_file(studio).write_text(json.dumps(job | {"device": "cuda"}))
    assert "CUDA" in run_task(studio, "1", status=1, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}).stderr
    job_file(studio).write_text(json.dumps(job | {"version": "0.0.1"}))
    assert "made by Tyndall 0.0.1" in run_task(studio, "1", status=1).stderr
    assert not studio.pictures()


def test_a_task_has_the_colour_config_of_the_submission(studio):
    (studio.shots / "config.ocio").write_text(OCIO_CONFIG)
    env = os.environ | {"OCIO": "config.ocio"}
    render = "render", studio.shot, "--frames=1", "--device=cpu", "-o"
    tyndall(*render, studio.local / "plain.png", cwd=studio.shots)
    tyndall(*render, studio.local / "viewed.png", cwd=studio.shots, env=env)
    studio.output = "../out/lit.#.png"
    studio.farm(*TEMPLATE, env=env)
    run_task(studio, "1")
    plain, viewed = ((studio.local / name).read_bytes() for name in ("plain.png", "viewed.png"))
    assert (studio.out / "lit.1.png").read_bytes() == viewed != plain


def test_says_what_is_lacking(studio, tmp_path):
    assert "--openjd" in studio.farm(env={"PATH": str(tmp_path)}, status=1).stderr
    assert "ends in .json" in studio.farm("--openjd", studio.shot, status=1).stderr
    assert "as one word" in studio.farm("--sbatch", "comp", "--dry-run", status=2).stderr
    still = tyndall("farm", EXAMPLES / "nave/shot.toml", "-o", "a.exr", "--dry-run", cwd=tmp_path, status=1)
    assert "--frames" in still.stderr
    assert not list(studio.out.iterdir())
