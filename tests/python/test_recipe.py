"""One recipe, whichever interface asks and whichever outputs it asks for."""

import json
import os
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tomllib

import holosum

PROGRAM = os.environ.get("HOLOSUM_PROGRAM")
KNOT = Path(__file__).parents[2] / "assets/scenes/knot.ply"
CLOSE = {"size": "128x128", "distance": "4mm"}
pytestmark = [
    pytest.mark.skipif(not PROGRAM, reason="HOLOSUM_PROGRAM does not name the application"),
    pytest.mark.filterwarnings("ignore::holosum.Note"),
]


@pytest.fixture
def run(tmp_path, monkeypatch, device):
    monkeypatch.chdir(tmp_path)

    def run(*words, **settings):
        options = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
        return subprocess.run(
            [PROGRAM, *words, *options, "--device", device], check=True, capture_output=True, text=True
        )

    return run


def levels(file):
    return np.loadtxt(file, delimiter=",", dtype=int)


@pytest.mark.parametrize("seed", range(10))
def test_drawn_settings_give_one_recipe_and_one_frame(run, device, seed):
    draw = random.Random(seed)
    choices = {
        "distance": ["3mm", "25mm"],
        "fourier_lens": ["100mm"],
        "carrier": ["0deg,0.93deg"],
        "encoding": ["phase", "double-phase"],
        "optimise": ["0", "4"],
        "rotate": ["0deg,30deg,0deg"],
        "fill": ["0.5", "1.3"],
        "aperture": ["0.8"],
        "field_of_view": ["1mm"],
        "beam": ["0.6mm"],
        "bits": ["10"],
    }
    settings = {name: draw.choice(values) for name, values in choices.items() if draw.random() < 0.4}
    settings["size"] = "96x64"
    scene = str(KNOT)
    if seed % 3 == 0:
        scene = "array:square"
        settings |= {"spots": "3", "array_centre": "0mm,0.2mm", "fourier_lens": "100mm"}

    run("render", scene, "-o", "a.csv", "--report", "a.json", **settings)
    bench = holosum.Evaluator(device=device, **settings)
    assert np.array_equal(bench.render(scene), levels("a.csv"))
    recipe = json.loads(Path("a.json").read_text())["recipe"]
    assert bench.report.recipe == recipe
    stored = tomllib.loads(Path("a.csv.toml").read_text())
    assert {name: entry["value"] for name, entry in stored["recipe"]["chosen"].items()} == {
        name: entry["value"] for name, entry in recipe["chosen"].items()
    }
    assert "auto" not in (stored["encoding"], stored["optimise"])

    run("render", "a.csv.toml", "-o", "b.csv")
    again = tomllib.loads(Path("b.csv.toml").read_text())
    assert again | {"recipe": again["recipe"]["chosen"]} == stored | {"recipe": stored["recipe"]["chosen"]}
    assert np.array_equal(levels("b.csv"), levels("a.csv"))
    run("reconstruct", "a.csv", "-o", "seen.npy")


def test_a_field_does_not_depend_on_the_other_outputs(run, device):
    run("render", KNOT, "-o", "alone.npy", **CLOSE)
    run("render", KNOT, "-o", "both.npy", "-o", "both.png", **CLOSE)
    assert np.array_equal(np.load("alone.npy"), np.load("both.npy"))
    assert np.array_equal(np.load("alone.npy"), holosum.evaluate(KNOT, device=device, **CLOSE))


def test_frames_are_reconstructed_as_they_were_made(run, device):
    bench = holosum.Evaluator(device=device, **CLOSE)
    frame = bench.render(KNOT)
    other = bench.render(KNOT, distance=0.05)
    run("render", KNOT, "-o", "a.png", **CLOSE)
    run("reconstruct", "a.png", "-o", "seen.npy")
    assert np.array_equal(bench.reconstruct(frame.copy()), np.load("seen.npy"))
    assert np.array_equal(bench.reconstruct(other), bench.reconstruct(other, encoding="phase"))
    assert np.array_equal(bench.encode(bench.evaluate(KNOT)), bench.render(KNOT, optimise=0))


def test_a_setting_with_nothing_to_act_on_is_named(run):
    said = run(
        "render", "array:square", "-o", "a.png", size="96x64", fourier_lens="100mm", fill=0.5, pupil="3mm"
    ).stderr
    assert "--fill is not used" in said
    assert "--pupil is not used" in said
    run("reconstruct", "a.png", "-o", "seen.png")


def test_a_sequence_of_lists_moves_as_a_solver_does(run, device):
    start = np.array([[x, y] for x in (300, 500, 700) for y in (300, 500)], float)
    for number, points in enumerate((start, start * 1.02)):
        np.savetxt(f"list-{number}.csv", points, delimiter=",", header="x,y", comments="")
    settings = {"size": "96x64", "fourier_lens": "100mm", "units": "um"}
    run("render", "list-0.csv", "--sequence", "-o", "a.csv", **settings)
    solver = holosum.SpotSolver(start, device=device, **settings)
    assert np.array_equal(solver.frame, levels("a-0.csv"))
    assert np.array_equal(solver.move(start * 1.02, steps=30, uniformity=2, slack=None), levels("a-1.csv"))


def test_a_sequence_keeps_its_steps_and_goes_on_through_a_dark_frame(run):
    for number, shift in enumerate((0, 1000, 2)):
        rows = [f"{np.cos(turn) + shift} {np.sin(turn)} 0" for turn in np.arange(0, 6.2, 0.1)]
        Path(f"ring-{number}.xyz").write_text("\n".join(["x y z", *rows]))
    said = run("render", "ring-0.xyz", "--sequence", "-o", "a.png", size="96x64", distance="20mm").stderr
    stored = [tomllib.loads(Path(f"a-{number}.png.toml").read_text()) for number in range(3)]
    assert [file["optimise"] for file in stored] == [10, 10, 10]
    assert [file["recorded"]["laser-weights"] for file in stored] == [1, 0, 1]
    assert "a-1.png: nothing lights the hologram" in said


def test_a_turntable_behind_a_lens_stays_in_its_field(run):
    said = run("render", KNOT, "--turntable", "3", "-o", "a.png", size="96x64", fourier_lens="200mm", optimise=0).stderr
    assert "leaves the hologram" not in said
