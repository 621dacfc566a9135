"""CUDA arrays through DLPack. Each library that is installed is tried."""

import numpy as np
import pytest
import tyndall


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    if not module.cuda.is_available():
        pytest.skip("no CUDA card")
    return module


@pytest.fixture
def on_card(torch, pictures):
    return {key: torch.from_numpy(pixels).cuda() for key, pixels in pictures.items()}


def test_tensors_give_the_bits_of_uploaded_arrays(torch, on_card, pictures, build):
    want = build(pictures).render(device="cuda")
    assert want == pytest.approx(build(pictures).render(device="cpu"), rel=0.01)
    out, light = torch.full((2, 48, 64, 4), 7.0, device="cuda")
    assert build(on_card).render(out) is out
    assert np.array_equal(out.cpu().numpy()[..., :3], want)
    assert (out[..., 3] == 7).all()
    assert np.array_equal(build(on_card).render(), want)
    build(pictures).render(out, layers={"light": light})
    assert torch.allclose(out[..., :3], on_card["plate.image"][..., :3] + light[..., :3])


def test_strided_tensors(torch, on_card, build):
    wide = {key: pixels.repeat_interleave(2, 1)[:, ::2] for key, pixels in on_card.items()}
    assert np.array_equal(build(wide).render(), build(on_card).render())


def test_work_queued_on_another_stream_comes_first(torch, on_card, pictures, build):
    shot = build(on_card)
    out = torch.empty((48, 64, 3), device="cuda")
    shot.render(out)
    pictures["plate.image"] += 1
    want = build(pictures).render(device="cuda")
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**9)
        on_card["plate.image"] += 1
        out.zero_()
        shot.render(out)
    torch.cuda.synchronize()
    assert np.array_equal(out.cpu().numpy(), want)


def test_cupy_arrays(torch, pictures, build):
    cupy = pytest.importorskip("cupy")
    out = build({key: cupy.asarray(pixels) for key, pixels in pictures.items()}).render(cupy.empty((48, 64, 3), "f4"))
    assert np.array_equal(out.get(), build(pictures).render(device="cuda"))


def test_jax_arrays(torch, pictures, build, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    got = build({key: jax.device_put(pixels) for key, pixels in pictures.items()}).render()
    assert np.array_equal(got, build(pictures).render(device="cuda"))


def test_what_needs_the_cpu_says_so(on_card, build, tmp_path):
    for keys in (
        {"light.key.shadow.estimate": True},
        {"plate.transfer": "srgb"},
        {"plate.depth.file": on_card["plate.depth.file"][::2, ::2]},
        {"light.key.cookie": on_card["plate.depth.file"]},
        {"light.key.patch": (0.5, 0.5)},
        {"render.method": "radial", "rays.matte": on_card["plate.image"]},
    ):
        with pytest.raises(tyndall.Error, match="CPU"):
            build(on_card | keys).render()
    with pytest.raises(tyndall.Error, match="CPU"):
        build(on_card).render(device="cpu")
    with pytest.raises(tyndall.Error, match="CPU"):
        build(on_card).save(tmp_path / "lit.exr")
