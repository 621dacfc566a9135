"""The real window, under Xvfb."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import tomllib
from desktop import Screen, Viewer, environment
from PIL import Image

PROGRAM = os.environ["TYNDALL"]
STAGE = Path(__file__).parents[2] / "examples" / "lantern"

SHOT = """# A spot in a court.
[plate]
size = [480, 270]

[[mesh]]
file = "court.ply"

[world]
up = "y"

[camera]
position = [0.3, 1.5, 6.8]  # eye level
target = [0.2, 2.2, 0]
fov = 62

[[light]]
name = "key"
position = [2, 4, 1]  # high on the right
target = [-1, 0, 0]
intensity = 400       # bright
splash = 0.2
shadow = { resolution = 256 }
"""

CONFIG = """ocio_profile_version: 2
roles: {default: linear, scene_linear: linear}
displays:
  Monitor:
    - !<View> {name: Plain, colorspace: plain}
    - !<View> {name: Swapped, colorspace: swapped}
colorspaces:
  - !<ColorSpace> {name: linear}
  - !<ColorSpace>
    name: plain
    from_scene_reference: !<ExponentTransform> {value: 2.2, direction: inverse}
  - !<ColorSpace>
    name: swapped
    from_scene_reference: !<MatrixTransform> {matrix: [0, 0, 3, 0, 0, 2, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1]}
"""


@pytest.fixture(scope="module")
def screen():
    screen = Screen("1000x600")
    yield screen
    screen.close()


@pytest.fixture(scope="module")
def large_screen():
    screen = Screen("2000x1200")
    yield screen
    screen.close()


@pytest.fixture
def shot(tmp_path):
    shutil.copy(STAGE / "court.ply", tmp_path)
    path = tmp_path / "the shot é.toml"
    path.write_bytes(SHOT.replace("\n", "\r\n").encode("utf-8-sig"))
    return path


@pytest.fixture
def start(screen, tmp_path):
    viewers = []

    def start(*arguments, screen=screen, **variables):
        viewers.append(Viewer(PROGRAM, screen, tmp_path / "state", *arguments, **variables))
        viewers[-1].wait()
        viewers[-1].click("zoom")
        viewers[-1].click("100%")
        return viewers[-1]

    yield start
    for viewer in viewers:
        viewer.close()


def rendered(shot, **variables):
    output = shot.with_name("rendered.png")
    subprocess.run([PROGRAM, "render", shot, "-o", output], env=environment(**variables), check=True)
    return np.asarray(Image.open(output).convert("RGB")).astype(int)


def light(state):
    return tomllib.loads(state["text"])["light"][0]


def test_the_saved_shot_renders_as_it_was_shown(start, shot):
    viewer = start(shot)
    first = rendered(shot)
    assert light(viewer.drag("light[0].intensity", 40, 0))["intensity"] > 400

    viewer.hold("handle.light[0]")
    viewer.move(-60, 10)
    viewer.wait(lambda state: light(state)["position"] != [2, 4, 1] and not state["final"], settled=False)
    kept = viewer.release()
    assert kept["final"]
    assert light(viewer.click(np.add(viewer.place("picture"), (120, 100))))["target"][0] > 0
    assert viewer.key("ctrl+z")["text"] == kept["text"]
    assert not viewer.key("ctrl+s")["modified"]

    saved = shot.read_bytes()
    assert saved == kept["text"].encode("utf-8-sig")
    changed = [
        old for old, new in zip(SHOT.splitlines(), saved.decode("utf-8-sig").split("\r\n"), strict=False) if old != new
    ]
    assert changed == ["position = [2, 4, 1]  # high on the right", "intensity = 400       # bright"]
    assert b"# high on the right" in saved and b"# bright" in saved

    viewer.key("h")
    assert np.array_equal(viewer.picture(), rendered(shot))
    assert np.abs(viewer.picture() - first).max() > 50


def test_an_idle_window_draws_nothing(start, shot):
    viewer = start(shot)
    viewer.click("tab.Scene")
    # The renderer's threads spin for a moment before they sleep.
    time.sleep(0.5)
    drawn, used = viewer.state["drawn"], viewer.cpu_seconds()
    time.sleep(1.5)
    assert viewer.state["drawn"] == drawn
    assert viewer.cpu_seconds() - used < 0.025


def test_a_broken_file_shows_its_error_over_the_last_good_picture(start, shot):
    viewer = start(shot)
    good = viewer.picture()
    shot.write_text(SHOT.replace("fov = 62", "fov = = 62"))
    state = viewer.wait(lambda state: state["error"])
    assert "toml:14:" in state["error"]
    assert "error" in state["places"]
    assert np.array_equal(viewer.picture()[:200], good[:200])

    shot.write_text(SHOT.replace("fov = 62", "fov = 30"))
    assert "error" not in viewer.wait(lambda state: not state["error"])["places"]
    assert not np.array_equal(viewer.picture(), good)


def test_closing_asks_about_unsaved_work(start, shot):
    viewer = start(shot)
    viewer.click("light[0].intensity")
    assert light(viewer.type("123.5"))["intensity"] == 123.5
    assert "Discard" in viewer.key("ctrl+q")["places"]
    assert viewer.click("Cancel")["modified"]
    viewer.key("ctrl+q")
    viewer.xdotool("mousemove", *viewer.place("Save"), "click", 1)
    assert viewer.process.wait(60) == 0
    assert "intensity = 123.5       # bright" in shot.read_text(encoding="utf-8")


def test_saving_and_closing_take_in_what_is_being_typed(start, shot):
    viewer = start(shot)
    viewer.click("light[0].name")
    assert not viewer.type("s", then="ctrl+s")["modified"]
    assert 'name = "keys"' in shot.read_text(encoding="utf-8")
    viewer.click("light[0].name")
    viewer.key("End")  # So quick a second click selects the word.
    state = viewer.type("tone", then="ctrl+q")
    assert "Discard" in state["places"] and light(state)["name"] == "keystone"


def test_at_twice_the_scale_the_controls_grow_and_the_pixels_do_not(start, shot, large_screen):
    viewer = start(shot, "--scale", "2", screen=large_screen)
    _, top, _, bottom = viewer.state["places"]["light[0].intensity"]
    assert bottom - top >= 40
    assert light(viewer.drag("handle.light[0]", -60, 10))["position"] != [2, 4, 1]
    viewer.key("ctrl+s")
    viewer.key("h")
    assert np.array_equal(viewer.picture(), rendered(shot))


def test_a_view_of_the_config_is_that_of_the_export(start, shot):
    config = shot.with_name("config.ocio")
    config.write_text(CONFIG)
    viewer = start(shot, OCIO=str(config))
    viewer.key("h")
    plain = viewer.picture()
    for name in ("view", "Swapped", "view", "Use it for the shot's output"):
        viewer.click(name)
    viewer.key("ctrl+e")
    viewer.type("out.png")
    viewer.wait(lambda state: state["notice"] == "Wrote out.png")
    assert np.array_equal(viewer.picture(), np.asarray(Image.open(shot.with_name("out.png"))))
    assert np.abs(viewer.picture() - plain).max() > 20


def test_with_no_display_there_is_one_line(shot):
    result = subprocess.run([PROGRAM, "view", shot], env=environment(), capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("tyndall: error: there is no display")
    assert result.stderr.count("\n") == 1


def test_moving_a_light_with_a_fixed_map_offers_shadows_that_follow(start, shot):
    Image.new("I;16", (64, 64), 65535).save(shot.with_name("map.png"))
    fixed = 'resolution = 256, file = "map.png", kind = "z", range = [0, 9]'
    shot.write_text(SHOT.replace("resolution = 256", fixed) + "fov = 40\n")
    viewer = start(shot)
    assert "fixed map" not in viewer.state["places"]
    assert "fixed map" in viewer.drag("handle.light[0]", -40, 0)["places"]
    state = viewer.click("Cast from the set")
    assert light(state)["shadow"] == {"resolution": 256}
    assert "fixed map" not in state["places"] and not state["error"]
