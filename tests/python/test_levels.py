"""Modulators with few levels, their video frames, and maps of heights."""

import importlib
import os
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
from test_bench import picture, psnr, seen, shown
from test_shapes import FOCUSED, LENS, PITCH, RADIUS, SHAPES, SLM, WAVELENGTH, X, Y, behind_lens, misfit

import holosum

pytestmark = pytest.mark.filterwarnings("ignore::holosum.Note")

PLM = np.array([0, 107, 219, 450, 598, 775, 1206, 1850, 3655, 3955, 4510, 5244, 6393, 7116, 8502, 1e4]) * 15 / 16e4


@pytest.mark.parametrize(("levels", "efficiency"), [(2, 0.77), (4, 0.78), (8, 0.89)])
def test_a_splitter_is_as_efficient_as_a_textbook_one(device, levels, efficiency):
    orders = np.array([(x, y) for x in range(-2, 3) for y in range(-2, 3)])
    places = orders * WAVELENGTH * LENS / (64 * PITCH)
    frame = holosum.render(places, levels=levels, fourier_lens=LENS, device=device, **SLM)
    assert len(np.unique(frame)) == levels
    light = abs(np.fft.fft2(np.exp(2j * np.pi * frame / 256), norm="forward")[tuple(3 * orders.T)]) ** 2
    assert light.sum() > efficiency - 0.005
    assert 1 - np.ptp(light) / (light.max() + light.min()) > 0.98


@pytest.mark.parametrize(
    ("settings", "turns"),
    [
        ({"levels": 4}, np.arange(256) / 256),
        ({"levels": 16}, np.arange(256) / 256),
        ({"level_phases": (0, 0.2, 0.35, 0.7)}, np.array([0, 0.2, 0.35, 0.7])),
        ({"controller": "plm-67"}, PLM),
    ],
)
def test_steps_gain_with_few_levels(tmp_path, device, settings, turns):
    file, wanted = picture(tmp_path, (80, 96))

    def quality(steps):
        same = {
            "size": (96, 80),
            "distance": 0.015,
            "fill": 1,
            "encoding": "phase",
            "optimise": steps,
            "device": device,
        }
        frame = holosum.render(file, **same, **settings)
        assert len(np.unique(frame)) <= 16
        return psnr(seen(shown(256 * turns[frame]), 0.015, 1), wanted)

    assert quality("auto") > quality(0) + 3


def test_a_flat_top_on_a_plm_is_smooth(device):
    wanted, inside = SHAPES["disc"]
    frame = holosum.render(wanted, scale=PITCH, controller="plm-67", device=device, **FOCUSED)
    light = abs(behind_lens(PLM[frame], levels=1)) ** 2
    assert misfit(light[inside], np.ones(inside.sum())) < 0.07
    assert light[wanted].sum() > 0.8


@pytest.mark.parametrize("modulator", [{"levels": 2}, {"encoding": "binary-amplitude"}])
def test_twelve_binary_frames_gain_over_plain_ones(tmp_path, device, modulator):
    file, wanted = picture(tmp_path, (96, 96))
    same = SLM | modulator | {"size": (96, 96), "distance": 0.15, "fill": 1, "device": device}

    def quality(steps):
        bench = holosum.Evaluator(optimise=steps, **same)
        return psnr(sum(map(bench.reconstruct, bench.render(file, frames=12))), wanted)

    assert quality("auto") > quality(0) + 4


def test_the_twin_of_two_levels_lies_clear_of_the_picture(device):
    wedge = (X > 0) & (RADIUS < 5e-4)
    frame = holosum.render(wedge[64:128, 64:128], scale=PITCH, levels=2, device=device, **FOCUSED)
    assert any("twin" in note for note in holosum.report().notes)
    light = abs(behind_lens(frame / 256 - 0.25 * Y / PITCH, levels=1)) ** 2
    assert light[wedge[::-1, ::-1]].mean() < 0.1 * light[wedge].mean()


def test_steps_that_gain_nothing_say_so():
    # Two levels without a carrier light the twin as much as the shape, whatever they show.
    wedge = (X > 0) & (RADIUS < 5e-4)
    holosum.render(wedge, scale=PITCH, levels=2, carrier=0, aim="picture", optimise=2, device="cpu", **FOCUSED)
    assert any("gained nothing" in note for note in holosum.report().notes)
    holosum.render(wedge, scale=PITCH, optimise=2, device="cpu", **FOCUSED)
    assert not any("gained nothing" in note for note in holosum.report().notes)


def test_heights_delay_the_light_as_the_phases_do():
    same = FOCUSED | {"scale": PITCH, "device": "cpu"}
    heights = holosum.render(SHAPES["disc"][0], material=1.46, **same)
    assert heights.dtype == np.uint16 and heights.max() == pytest.approx(WAVELENGTH / 0.46e-9, abs=1)
    light = abs(behind_lens(heights * 0.46e-9 / WAVELENGTH, levels=1)[SHAPES["disc"][1]]) ** 2
    assert misfit(light, np.ones(len(light))) < 0.03
    steps = np.unique(holosum.render(SHAPES["disc"][0], material=1.46, levels=4, optimise=0, **same))
    np.testing.assert_allclose(steps, np.arange(4) * WAVELENGTH / 0.46e-9 / 4, atol=0.51)


@pytest.fixture
def slmsuite(monkeypatch):
    """Its module for Texas Instruments' PLM, without the windows and plots that it imports."""
    for name in ("tqdm", "tqdm.auto", "slmsuite._logging", "slmsuite._plotting", "slmsuite.hardware._pyglet"):
        monkeypatch.setitem(sys.modules, name, MagicMock())
    monkeypatch.setitem(sys.modules, "slmsuite.hardware.slms.slm", MagicMock())
    monkeypatch.setitem(sys.modules, "slmsuite.hardware.slms.screenmirrored", SimpleNamespace(ScreenMirrored=object))
    pytest.importorskip("slmsuite")
    return importlib.import_module("slmsuite.hardware.slms.texasinstruments")


@pytest.mark.parametrize("model", ["47", "67"])
def test_a_plm_is_packed_as_slmsuite_packs_it(slmsuite, model):
    table = slmsuite.PLM.load_model_config(f"p{model}")
    driver = SimpleNamespace(xp=np, **{name: np.array(value) for name, value in table.items()})
    frames = np.random.default_rng(0).integers(0, 16, (24, *table["shape"]), np.uint8)
    theirs = slmsuite.PLM.bitpack([slmsuite.PLM._electrode_map(driver, frame) for frame in frames])
    np.testing.assert_array_equal(holosum.pack(frames, slm=f"ti-plm-{model}"), np.moveaxis(theirs, 0, -1))


def test_a_plm_takes_other_codes():
    codes = np.arange(16)[::-1]
    video = holosum.pack(np.arange(16, dtype=np.uint8)[None], controller="plm-47", level_codes=codes.tolist())
    bits = video[..., 0].reshape(2, 16, 2) // 255
    np.testing.assert_array_equal(4 * bits[0, :, 0] + 8 * bits[0, :, 1] + bits[1, :, 0] + 2 * bits[1, :, 1], codes)
    with pytest.raises(holosum.InputError, match="from 0 to 15"):
        holosum.pack(np.full((2, 2), 16, np.uint8), controller="plm-47")


@pytest.mark.parametrize(("controller", "colours"), [("dlpc900", "BGR"), ("dlpc350", "GRB")])
def test_a_dmd_takes_its_planes_lowest_bit_first(controller, colours):
    frames = np.random.default_rng(0).integers(0, 2, (30, 6, 8), np.uint8)
    video = holosum.pack(frames, controller=controller)
    planes = np.unpackbits(video[..., ["RGB".index(colour) for colour in colours]], -1, bitorder="little")
    np.testing.assert_array_equal(np.moveaxis(planes, -1, 1), [frames[:24], np.tile(frames[24:], (4, 1, 1))])


@pytest.mark.skipif("HOLOSUM_PROGRAM" not in os.environ, reason="the program is not built")
@pytest.mark.parametrize("controller", ["plm-67", "dlpc900"])
def test_a_video_frame_is_written_and_read_back(tmp_path, controller):
    def run(*arguments):
        subprocess.run([os.environ["HOLOSUM_PROGRAM"], *arguments, "--device", "cpu"], cwd=tmp_path, check=True)

    same = {"size": "32x24", "controller": controller, "optimise": 2, "distance": "30mm"}
    run("render", "shape:disc", "-o", "a.bmp", "--frames=26", *(f"--{name}={value}" for name, value in same.items()))
    run("reconstruct", "a.bmp", "-o", "seen.npy")
    bench = holosum.Evaluator(device="cpu", **same)
    frames = bench.render("shape:disc", frames=26)
    for number, video in enumerate(holosum.pack(frames, controller=controller)):
        stored = np.frombuffer((tmp_path / f"a-{number:03}.bmp").read_bytes()[-video.size :], np.uint8)
        np.testing.assert_array_equal(stored.reshape(video.shape)[::-1, :, ::-1], video)
    np.testing.assert_allclose(
        np.load(tmp_path / "seen.npy"), sum(map(bench.reconstruct, frames)) / 26, rtol=1e-3, atol=1e-5
    )
