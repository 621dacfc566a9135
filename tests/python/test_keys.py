import math
import pickle
import shutil

import numpy as np
import pytest
import tyndall
from tyndall._keys import KEYS, LISTS, attribute_of


def test_every_key_is_an_attribute_with_the_tables_help_and_default():
    for name, key in KEYS.items():
        table = shot = tyndall.Shot()
        *path, _ = parts = name.split(".")
        for depth in range(len(path)):
            table = getattr(table, attribute_of(".".join(parts[: depth + 1])))
            table = table.add() if depth == 0 and parts[0] in LISTS else table
        attribute = attribute_of(name)
        assert key.help in getattr(type(table), attribute).__doc__
        if not key.takes_pixels:
            setattr(table, attribute, key.default)
            assert getattr(table, attribute) == shot[name] == key.default


def test_a_loaded_shot_reads_back(examples):
    shot = tyndall.Shot(examples / "nave/shot.toml")
    window = shot.lights["window"]
    assert (window.fov, window.shape, window.color, window.far) == (44, "square", (1, 0.92, 0.8), math.inf)
    assert (window.position, window.target) == ((-30, 37, 30), None)
    assert shot["light.window.cookie.file"] == shot["light[0].cookie.file"] == "window_cookie.exr"
    assert (shot.frames, shot.shape(), shot.settings.quality) == ([], (720, 1280), "final")


def test_what_other_keys_decide_reads_back(wall):
    assert wall.camera.focal == pytest.approx(18)
    wall.lights[0].position = (1, 2, 3)
    wall.lights[0].rotation = (0, 0, 0)
    assert np.array(wall.lights[0].matrix)[:3, 3].tolist() == [1, 2, 3]


def test_the_last_of_rival_keys_wins(wall):
    want = wall.render()
    wall.medium.visibility = 5
    assert not np.array_equal(wall.render(), want)
    wall.medium.extinction = 0.1
    assert wall.medium.visibility is None
    assert np.array_equal(wall.render(), want)


def test_moving_a_light_casts_its_shadows_again(examples):
    shots = [tyndall.Shot(examples / "lantern/shot.toml") for _ in range(2)]
    for shot in shots:
        shot.plate.size = (96, 54)
    before = shots[0].render()
    for shot in shots:
        shot.lights[0].position = np.add(shot.lights[0].position, 0.3)
    assert not np.array_equal(shots[0].render(), before)
    assert np.array_equal(shots[0].render(), shots[1].render())


def test_keys_can_be_animated(wall):
    wall.lights[0].intensity = {"keys": [[1, 1], [3, 5]], "interpolation": "linear"}
    wall.sequence.frames = "1-3"
    assert (wall.frames, wall.lights[0].intensity, wall.value_at("light.sun.intensity", 2)) == ([1, 2, 3], 1, 3)
    assert wall.render(frame=2, light_only=True) == pytest.approx(3 * wall.render(light_only=True), rel=1e-5)


def test_lists(wall):
    want = wall.render()
    for index in range(11):
        wall.lights.add(name=f"Spot.{index:03}", matrix=np.eye(4), fov=10 + index)
    wall["light.dimmer"] = 0.5
    assert {light.dimmer for light in wall.lights} == {0.5}
    del wall.lights["Spot.000"]
    assert [light.fov for light in wall.lights][1:] == list(range(11, 21))
    assert wall["light.Spot.010.fov"] == wall.lights[-1].fov == 20
    while len(wall.lights) > 1:
        del wall.lights[1]
    wall.lights["sun"].dimmer = None
    assert np.array_equal(wall.render(), want)
    with pytest.raises(KeyError, match="sun"):
        wall.lights["moon"]
    with pytest.raises(IndexError):
        wall.lights[1]


@pytest.mark.parametrize("text", ["1", "true", 'a "b" \\ c', "x'\n[medium]\ny = 1", "é 灯 😀", "\x7f\t", "{}"])
def test_text_stays_text(text, wall):
    wall.lights[0].name = text
    assert wall.lights[text].name == text


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("medium.extintion", 1, "did you mean medium.extinction"),
        ("medium.extintion", None, "did you mean medium.extinction"),
        ("medium.extinction", -1, "out of range"),
        ("medium.extinction", math.nan, "not a finite number"),
        ("medium.extinction", "0.1", "must be a number"),
        ("light[0].type", "area", "one of"),
        ("light[0].color", (1, 2), r"\[r, g, b\]"),
        ("camera.matrix", np.zeros((4, 4)), "singular"),
        ("medium", 1, "must be a table"),
    ],
)
def test_a_bad_value_is_refused_at_once(key, value, words, wall):
    before = wall.render()
    with pytest.raises(tyndall.ParameterError, match=words) as caught:
        wall[key] = value
    assert isinstance(caught.value, ValueError)
    assert pickle.loads(pickle.dumps(caught.value)).key == key
    assert np.array_equal(wall.render(), before)


def test_other_slips(wall):
    with pytest.raises(AttributeError):
        wall.medium.extintion = 1
    with pytest.raises(AttributeError):
        wall.extinction = 1
    with pytest.raises(TypeError, match=r"medium\.extinction"):
        wall.medium.extinction = object()
    with pytest.raises(tyndall.ParameterError, match="fov"):
        wall.lights.add(name="wide", fov=500)
    assert len(wall.lights) == 1
    with pytest.raises(tyndall.Error, match="the lights are sun"):
        wall["light.moon.fov"] = 10
    with pytest.raises(tyndall.Error, match=r"no such shot\.toml"):
        tyndall.Shot("no such shot.toml")
    wall.lights.add()
    with pytest.raises(tyndall.Error, match=r"light\[1\]\.matrix: is missing"):
        wall.render()


def test_a_shot_finds_its_files_after_the_working_folder_changes(examples, tmp_path, monkeypatch):
    shutil.copytree(examples / "stage", tmp_path / "prise été")
    monkeypatch.chdir(tmp_path)
    shot = tyndall.Shot("prise été/shot.toml")
    monkeypatch.chdir("/")
    assert shot.shape() == (540, 960)
