import gc
import tracemalloc
import weakref

import numpy as np
import OpenEXR
import pytest
import tyndall


def write(path, pixels, **header):
    name = "Z" if pixels.ndim == 2 else "RGBA"[: pixels.shape[2]]
    OpenEXR.File(header, {name: np.ascontiguousarray(pixels)}).write(str(path))
    return path


def as_files(pictures, folder):
    return {key: write(folder / f"{key}.exr", pixels) for key, pixels in pictures.items()}


def test_a_built_shot_gives_the_closed_form(wall):
    assert wall.render(light_only=True)[32, 32] == pytest.approx([0.050303] * 3, rel=5e-3)
    assert wall.render()[32, 32] == pytest.approx([0.300303] * 3, rel=1e-3)


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"light.key.shadow.estimate": True},
        {"plate.transfer": "srgb"},
        {"light.key.cookie.colorspace": "ACEScg"},
        {"plate.colorspace": "ACEScg"},
        {"plate.colorspace": "ACEScg", "light.key.cookie.colorspace": "ACEScg"},
        {"render.method": "radial", "rays.center": (0.2, 0.1)},
        {"render.method": "billboard"},
    ],
)
def test_arrays_give_what_files_do(keys, pictures, build, tmp_path):
    before = {key: pixels.copy() for key, pixels in pictures.items()}
    assert np.array_equal(build(pictures | keys).render(), build(as_files(pictures, tmp_path) | keys).render())
    assert all(np.array_equal(before[key], pictures[key]) for key in pictures)


def test_arrays_that_must_be_converted_give_what_files_do(pictures, build, tmp_path):
    pictures["plate.depth.file"] = pictures["plate.depth.file"][::2, ::2]
    pictures["plate.image"] = pictures["plate.image"][::-1]
    pictures["card.file"] = pictures["light.key.cookie.file"][::-1]
    shots = [build({}), build({})]
    for shot, images in zip(shots, (pictures, as_files(pictures, tmp_path)), strict=True):
        shot.cards.add(center=(0.5, 2, -5.5), rotation=(90, 0, 0))
        for key, image in images.items():
            shot[key] = image
    assert np.array_equal(shots[0].render(), shots[1].render())


def test_a_grey_cookie_is_three_equal_channels(pictures, build):
    grey = pictures["light.key.cookie.file"][..., 0]
    want = build(pictures | {"light.key.cookie": np.dstack([grey] * 3)}).render()
    assert np.array_equal(build(pictures | {"light.key.cookie": grey}).render(), want)


@pytest.mark.parametrize("key", ["plate.image", "plate.depth.file"])
def test_an_array_takes_the_overscan_of_the_file_beside_it(key, pictures, build, tmp_path):
    windows = {"dataWindow": ((-4, -3), (59, 44)), "displayWindow": ((0, 0), (55, 41))}
    windows = {name: tuple(np.array(corner, np.int32) for corner in box) for name, box in windows.items()}
    files = {one: write(tmp_path / f"{one}.exr", pictures[one], **windows) for one in list(pictures)[:2]}
    want = build(pictures | files).render()
    assert np.array_equal(build(pictures | files | {key: pictures[key]}).render(), want)
    assert not np.array_equal(build(pictures).render(), want)


def test_strided_and_bottom_up_arrays(pictures, build):
    def awkward(pixels):
        store = np.full((len(pixels), 2 * pixels.shape[1], 6), np.nan, np.float32)
        view = store[::-1, ::2, 1] if pixels.ndim == 2 else store[::-1, ::2, 1 : 1 + pixels.shape[2]]
        view[...] = pixels
        return view

    out = awkward(np.full((48, 64, 4), 7, np.float32))
    assert build({key: awkward(pixels) for key, pixels in pictures.items()}).render(out) is out
    assert np.array_equal(out[..., :3], build(pictures).render())
    assert (out[..., 3] == 7).all()


@pytest.mark.parametrize("estimate", [False, True])
def test_changes_in_place_are_seen(estimate, pictures, build):
    keys = pictures | {"light.key.shadow.estimate": estimate}
    shot = build(keys)
    for key, pixels in pictures.items():
        assert shot[key] is pixels
        before = shot.render()
        pixels *= 0.7
        assert not np.array_equal(shot.render(), before)
        assert np.array_equal(shot.render(), build(keys).render())


def test_nothing_is_copied(wall):
    """Copies of these broadcast arrays would take 16 GB, and a change once the render has begun would miss them."""
    side = 32768
    color = np.zeros(3, np.float32)
    wall.plate.image = np.broadcast_to(color, (side, side, 3))
    wall.plate.depth = np.broadcast_to(np.float32(10), (side, side))
    tracemalloc.start()
    assert wall.shape() == (side, side)
    assert tracemalloc.get_traced_memory()[1] < 1e5
    tracemalloc.stop()

    depth = np.zeros((65, 65), np.float32)
    wall.plate.image = np.broadcast_to(color, (65, 65, 3))
    wall.plate.depth = depth
    out = np.zeros((65, 65, 3), np.float32)
    seen = []

    def meddle(share):
        color[:] = 1
        depth[:] = 10
        seen.append(out[32, 32, 0])

    wall.render(out, progress=meddle, device="cpu")
    assert seen[-1] == pytest.approx(1.050303, rel=1e-3)


def test_a_shot_keeps_an_array_only_while_it_uses_it(wall):
    depth = np.full((65, 65), 2, np.float32)
    watched = weakref.ref(depth)
    wall.plate.depth = depth
    del depth
    gc.collect()
    assert wall.render(light_only=True)[32, 32, 0] == pytest.approx(0.014425, rel=5e-3)
    wall.plate.depth = None
    assert watched() is None


def test_regions_and_layers(wall):
    wall.look.dimming = 1
    layers = {name: np.empty((65, 65, 3), np.float32) for name in ("transmittance", "group_default")}
    layers["light_depth"] = np.empty((65, 65), np.float32)
    whole = wall.render(layers=layers)
    assert whole == pytest.approx(0.25 * layers["transmittance"] + layers["group_default"], rel=1e-5)
    assert layers["light_depth"][32, 32] == pytest.approx(10 - 10 / (np.e - 1), rel=0.01)
    want = np.zeros_like(whole)
    want[2:6, 1:4] = wall.render()[2:6, 1:4]
    assert np.array_equal(wall.render(region=(1, 2, 3, 4)), want)


@pytest.mark.parametrize(
    ("pixels", "error", "words"),
    [
        (np.zeros((65, 65, 3)), TypeError, "float32"),
        (np.zeros((65, 65, 3), ">f4"), TypeError, "float32"),
        ([[1.0]], TypeError, "float32"),
        (np.zeros(5, np.float32), ValueError, "shape"),
        (np.zeros((3, 65, 65), np.float32), ValueError, "last axis"),
        (np.zeros((3, 65, 65), np.float32).transpose(1, 2, 0), ValueError, "side by side"),
        (np.zeros((0, 65), np.float32), ValueError, "height"),
    ],
)
def test_unfit_arrays_are_refused(pixels, error, words, wall):
    before = wall.render()
    with pytest.raises(error, match=f"plate.image: .*{words}"):
        wall.plate.image = pixels
    with pytest.raises(error, match=f"out: .*{words}"):
        wall.render(pixels)
    assert np.array_equal(wall.render(), before)


def test_unfit_outputs_are_refused(wall):
    out = np.zeros((65, 65, 3), np.float32)
    for words, arguments in {
        "shares memory": {"out": wall.plate.image[::-1]},
        "of their own": {"out": out, "layers": {"light": out}},
        "65x65": {"out": out[1:]},
        "read-only": {"out": np.broadcast_to(np.float32(0), out.shape)},
        "no layer": {"layers": {"group_other": out}},
        "region": {"region": (0, 0, 0, 5)},
        "device": {"device": "gpu"},
    }.items():
        with pytest.raises(tyndall.Error, match=words):
            wall.render(**arguments)
    assert not out.any()


def test_nan_depth_is_a_warning(wall):
    wall.plate.depth.file[0, 0] = np.nan
    with pytest.warns(tyndall.ShotWarning, match="1 NaN depth pixel") as caught:
        wall.render()
    assert caught[0].filename == __file__


def test_anchors_fit_an_array_and_leave_it_as_it_is(wall):
    stored = np.repeat(np.float32([[1, 3]]), 33, 1)[:, :65].repeat(65, 0)
    wall.camera.fov = 1
    wall.plate.depth = {"file": stored, "kind": "z"}
    wall.anchors.add(at=(0.25, 0.5), distance=2)
    wall.anchors.add(at=(0.75, 0.5), distance=20)
    assert wall.render(light_only=True)[32, (10, 50), 0] == pytest.approx([0.014425, 0.068808], rel=5e-3)
    assert stored.max() == 3
