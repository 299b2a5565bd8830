"""The module gives the command line's bytes."""

import os
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest

import holosum

PROGRAM = os.environ.get("HOLOSUM_PROGRAM")
SCENES = Path(__file__).parents[2] / "assets/scenes"
pytestmark = pytest.mark.skipif(not PROGRAM, reason="HOLOSUM_PROGRAM does not name the application")


@pytest.fixture
def run(tmp_path, monkeypatch, device):
    monkeypatch.chdir(tmp_path)
    return lambda line, *more: subprocess.run([PROGRAM, *line.split(), *more, "--device", device], check=True)


def same(array, file):
    stored = np.load(file)
    return array.shape == stored.shape and array.tobytes() == stored.tobytes()


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("", {}),
        ("--engine envelope --pitch 4um,6um", {"engine": "envelope", "pitch": (4e-6, 6e-6)}),
        ("--tilt 0.002rad,0.001rad,0.3rad --laser rgb", {"tilt": [0.002, 0.001, 0.3], "laser": "rgb"}),
    ],
)
def test_sources(run, table, device, options, keywords):
    table[:3, 2] = 1e-4  # Near ones.
    np.save("table.npy", table)
    run(f"render table.npy -o field.npy --units m --size 201x120 {options}")
    assert same(holosum.evaluate(table, size=(201, 120), device=device, **keywords), "field.npy")


@pytest.mark.parametrize("units", ["mm", "model"])
def test_random_phases(run, table, device, units):
    points = (1000 * table[:, :3]).astype(np.float32)
    np.save("points.npy", points)
    run(f"render points.npy -o field.npy --units {units} --size 128x96 --seed 7 --frames 2")
    assert same(holosum.evaluate(points, size=(128, 96), units=units, seed=7, frame=1, device=device), "field-001.npy")


@pytest.mark.parametrize("encoding", ["phase", "double-phase", "off-axis-amplitude", "binary-amplitude"])
def test_from_a_file_to_its_image(run, device, encoding):
    options = f"--size 160x120 --distance 30mm --encoding {encoding} --optimise 0"
    run(f"render -o field.npy -o frame.csv {options}", SCENES / "knot.ply")
    run("reconstruct frame.csv -o image.npy")
    evaluator = holosum.Evaluator(size=(160, 120), distance=0.03, encoding=encoding, device=device)
    field = evaluator.evaluate(holosum.load(SCENES / "knot.ply"))
    centre = evaluator.report.scene_centre
    frame = evaluator.encode(field)
    assert same(field, "field.npy")
    assert np.array_equal(frame, np.loadtxt("frame.csv", delimiter=","))
    assert same(evaluator.reconstruct(frame, scene_centre=centre), "image.npy")
    assert same(holosum.evaluate("field.npy.toml"), "field.npy")
    assert same(holosum.reconstruct(frame, settings="frame.csv.toml"), "image.npy")


def test_colour_stack(run, device):
    run("render -o frame.csv --size 96x64 --distance 20mm --laser rgb --bits 10", SCENES / "ball.ply")
    run("reconstruct frame.csv -o image.npy --focus 15mm,20mm,25mm")
    evaluator = holosum.Evaluator(size=(96, 64), distance=0.02, laser="rgb", bits=10, device=device)
    frame = evaluator.render(SCENES / "ball.ply")
    stack = evaluator.reconstruct(frame, focus=[0.015, 0.02, 0.025])
    assert all(same(stack[plane], f"image-00{plane}.npy") for plane in range(3))


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("--size 4096x4100", {"size": (4096, 4100)}),
        ("--size 90x70 --band-rows 32 --flip-y", {"size": (90, 70), "band_rows": 32, "flip_y": True}),
        ("--size 90x70 --band-rows 32 --laser rgb", {"size": (90, 70), "band_rows": 32, "laser": "rgb"}),
    ],
)
def test_a_field_in_bands(run, table, device, options, keywords):
    np.save("table.npy", table)
    run(f"render table.npy -o field.npy --units m {options}")
    assert same(holosum.evaluate(table, device=device, **keywords), "field.npy")
    assert same(holosum.evaluate("table.npy", units="m", device=device, **keywords), "field.npy")


def test_a_stack_too_large_for_one_batch(run, device):
    run("render -o field.npy --size 1024x1024 --distance 20mm --samples 500", SCENES / "ball.ply")
    run("reconstruct field.npy -o image.npy --focus 10mm,20mm,30mm,40mm,150mm --workspace 64MB")
    focus = [0.01, 0.02, 0.03, 0.04, 0.15]
    stack = holosum.reconstruct(np.load("field.npy"), focus=focus, workspace=64e6, device=device)
    assert all(same(stack[plane], f"image-00{plane}.npy") for plane in range(5))


def test_a_list_brings_its_wavelengths(run, device):
    Path("list.csv").write_text("x_mm,y_mm,z_mm,wavelength_nm\n0,0,-20,638\n0.1,0,-20,450\n")
    run("render list.csv -o field.npy --size 64x48")
    assert same(holosum.evaluate("list.csv", size=(64, 48), device=device), "field.npy")


def test_pattern(run, device):
    run("render -o frame.csv --pattern grating --size 64x48")
    frame = holosum.encode(pattern="grating", size=(64, 48), device=device)
    assert np.array_equal(frame, np.loadtxt("frame.csv", delimiter=","))


@pytest.mark.parametrize(("distance", "encoding"), [(0.012, "phase"), (0.002, "double-phase")])
def test_render(run, device, distance, encoding):
    run(f"render -o frame.csv --size 128x96 --frames 2 --distance {distance}m", SCENES / "ball.ply")
    out = np.empty((2, 96, 128), np.uint8)
    with warnings.catch_warnings(action="ignore", category=holosum.Note):
        frames = holosum.render(
            SCENES / "ball.ply", size=(128, 96), frames=2, distance=distance, device=device, out=out
        )
    assert frames is out
    assert holosum.report().encoding == encoding
    assert holosum.report().psnr_db > 20
    for number in range(2):
        np.testing.assert_array_equal(frames[number], np.loadtxt(f"frame-00{number}.csv", delimiter=","))


def test_render_of_sources_is_their_plain_frame(table, device):
    keywords = {"size": (128, 96), "device": device}
    frame = holosum.render(table, **keywords)
    assert holosum.report().psnr_db is None
    np.testing.assert_array_equal(frame, holosum.encode(holosum.evaluate(table, **keywords), **keywords))
