"""Python gives the command line's pixels."""

import numpy as np
import OpenEXR
import pytest
import tyndall


def read(path, name="RGB"):
    channels = OpenEXR.File(str(path)).channels()
    return channels[name if name in channels else "RGBA"].pixels


@pytest.mark.parametrize(
    ("example", "frame", "changes"),
    [
        ("nave", None, {"medium.extinction": 0.04, "light.window.radius": 0.6}),
        ("loft", None, {"render.quality": "preview", "light.shadow.resolution": 128}),
        ("concert", 30, {"plate.size": [96, 54], "light.shadow.resolution": 64, "sequence.shutter": 0}),
        ("lantern", None, {"plate.size": [320, 180], "light.intensity": 5}),
        ("rays", None, {}),
    ],
)
def test_an_example_has_the_same_bits(example, frame, changes, examples, command, tmp_path):
    file = examples / example / "shot.toml"
    options = [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]
    options += [] if frame is None else ["--frames", frame]
    command("render", file, "-o", tmp_path / "want.exr", "--device", "cpu", *options)

    shot = tyndall.Shot(file)
    for key, value in changes.items():
        shot[key] = value
    want = read(tmp_path / "want.exr")[..., :3]
    got = shot.render(frame=frame, device="cpu")
    assert np.array_equal(got.astype(want.dtype), want)  # A plate of halves is written as halves.
    assert got.std() > 0


def test_the_light_and_its_layers_have_the_same_bits(examples, command, tmp_path):
    file = examples / "stage/shot.toml"
    options = "--device cpu --pass light --layers light --quality preview"
    command("render", file, "-o", tmp_path / "want.exr", *options.split())
    shot = tyndall.Shot(file)
    shot.settings.quality = "preview"
    light = np.empty((*shot.shape(), 3), np.float32)
    got = shot.render(light_only=True, layers={"light": light}, device="cpu")
    assert read(tmp_path / "want.exr").dtype == np.float32
    assert np.array_equal(got, read(tmp_path / "want.exr"))
    assert np.array_equal(light, read(tmp_path / "want.exr", "light"))


def test_saving_writes_the_same_files(examples, command, tmp_path):
    file = examples / "lantern/shot.toml"
    options = "--device cpu --frames 7 --layers groups --set plate.size=[160,90]"
    command("render", file, "-o", tmp_path / "a.####.exr", "-o", tmp_path / "a.####.png", *options.split())
    shot = tyndall.Shot(file)
    shot.plate.size = (160, 90)
    shot.save(tmp_path / "é b.####.exr", tmp_path / "é b.####.png", frame=7, layers=["groups"], device="cpu")
    for kind in ("exr", "png"):
        assert (tmp_path / f"a.0007.{kind}").read_bytes() == (tmp_path / f"é b.0007.{kind}").read_bytes()


def test_saving_spares_the_inputs(wall, tmp_path):
    wall.save(tmp_path / "plate.exr")
    before = (tmp_path / "plate.exr").read_bytes()
    wall.plate.image = tmp_path / "plate.exr"
    with pytest.raises(tyndall.Error, match="is an input"):
        wall.save(tmp_path / "plate.exr")
    with pytest.raises(tyndall.Error, match="only an EXR"):
        wall.save(tmp_path / "lit.png", layers=["light"])
    with pytest.raises(tyndall.Error, match="no layer"):
        wall.save(tmp_path / "lit.exr", layers=["lite"])
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]
