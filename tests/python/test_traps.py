"""Traps that move: every figure is checked by a propagation of the frames in NumPy."""

import os
import subprocess
import warnings

import numpy as np
import pytest
from test_spots import BEAM, BENCH, LENS, WAVELENGTH, X, Y, camera, ideal, lattice, uniformity

import holosum

SPACING = 110e-6
TRAPS = lattice(14, SPACING)
BLOCK = lattice(10, SPACING) + 2 * SPACING
LOADED = np.random.default_rng(0).random(len(TRAPS)) < 0.6
OPTIONS = ["--size", "320x256", "--pitch", "20um", "--wavelength", "1um", "--fourier-lens", "100mm"]
OPTIONS += ["--beam", "2.2mm", "--bench", "ideal"]
needs_program = pytest.mark.skipif("HOLOSUM_PROGRAM" not in os.environ, reason="the program is not built")


def worst_ghost(frame, spots):
    values = ideal(frame, spots)
    x, y = (np.exp(2j * np.pi / (WAVELENGTH * LENS) * spots[:, [a]] * u.ravel()) for a, u in enumerate((X, Y)))
    beam = np.exp(-(X**2 + Y**2) / BEAM**2)
    rest = beam / beam.sum() * (np.exp(1j * np.pi / 128 * frame) - (y.T * values) @ x)
    return (abs(np.fft.fft2(rest, (768, 960))) ** 2).max() / (abs(values) ** 2).mean()


def nearest_pair(spots):
    return np.sort(np.linalg.norm(spots[:, None] - spots, axis=2), 1)[:, 1].min()


def run(folder, device, *arguments):
    command = [os.environ["HOLOSUM_PROGRAM"], "render", *arguments, "--device", device]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def save(file, header, *columns):
    np.savetxt(file, np.column_stack(columns), delimiter=",", header=header, comments="")


@pytest.mark.parametrize("hold_depth", [False, True])
def test_atoms_are_carried_to_a_block_in_frames_that_hold_them(device, hold_depth):
    solver = holosum.SpotSolver(TRAPS, device=device, **BENCH)
    first = solver.frame
    frames = solver.rearrange(LOADED, BLOCK, step=8e-6, hold_depth=hold_depth)
    assert (solver.frame == first).all()
    assert LOADED[frames.traps].all()
    assert len(set(frames.traps)) == len(BLOCK)
    places = TRAPS[frames.traps]
    before = ideal(first, places)
    depths = [(abs(before) ** 2).mean()]
    for frame in frames:
        assert np.linalg.norm(solver.points[:, :2] - places, axis=1).max() <= 8e-6
        places = solver.points[:, :2]
        assert nearest_pair(places) > 0.707 * SPACING
        values = ideal(frame, places)
        assert uniformity(abs(values) ** 2) > 0.95
        assert solver.uniformity == pytest.approx(uniformity(abs(values) ** 2), abs=1e-3)
        assert solver.report.turn == pytest.approx(abs(np.angle(values / before)).max(), abs=2e-3)
        assert solver.report.turn < 0.3
        depths.append((abs(values) ** 2).mean())
        if len(depths) == 2:
            assert (abs(ideal(frame, np.delete(TRAPS, frames.traps, 0))) ** 2).max() < 0.02 * depths[0]
        before = values
    assert len(depths) == len(frames) + 1
    np.testing.assert_allclose(places, BLOCK, atol=1e-12)
    assert solver.uniformity > 0.99
    assert worst_ghost(frame, places) < 0.2
    assert abs(np.diff(np.log(depths))).max() < 0.08
    if hold_depth:
        np.testing.assert_allclose(depths, depths[0], rtol=0.025)
    else:
        assert solver.efficiency > 0.9
    assert uniformity(abs(ideal(solver.move(BLOCK + 1e-6, hold_depth=hold_depth), BLOCK + 1e-6)) ** 2) > 0.96


def test_a_rearrangement_names_bad_input_and_ends_with_a_move(device):
    solver, untouched = (holosum.SpotSolver(TRAPS, device=device, **BENCH) for _ in range(2))
    for arguments, step, words in [
        ((LOADED[1:], BLOCK), None, "196 traps but 195 flags"),
        ((LOADED, TRAPS), None, f"196 places, and only {LOADED.sum()} atoms"),
        ((LOADED * 0.5, BLOCK), None, "neither 0 nor 1"),
        ((LOADED, BLOCK[[0, 1, 2, 3, 0]]), None, "target: spots 1 and 5 coincide"),
        ((LOADED, BLOCK * 1e3), None, "target: spot 1 .* out of reach"),
        ((LOADED, BLOCK), 0, "step"),
        ((LOADED, BLOCK), 1e-12, "the limit is 100000"),
    ]:
        with pytest.raises(holosum.InputError, match=words):
            solver.rearrange(*arguments, step=step)
    assert (solver.move(TRAPS) == untouched.move(TRAPS)).all()

    frames = solver.rearrange(LOADED, BLOCK.T)
    next(frames)
    assert solver.points.shape == (100, 3)
    assert len(solver.intensities) == 100
    solver.move(solver.points + np.array([1e-6, 0, 0]))
    with pytest.raises(holosum.InputError, match="no rearrangement"):
        next(frames)


def test_a_lattice_that_goes_on_spreading_stays_even(device):
    spots = lattice(24, 60e-6) - 0.99e-3
    solver = holosum.SpotSolver(spots + 1.1e-3, device=device, **BENCH)
    before = ideal(solver.frame, spots + 1.1e-3)
    for move in range(1, 101):
        places = spots * (1 + move * 1.5e-6 / spots.max()) + 1.1e-3
        values = ideal(solver.move(places), places)
        assert uniformity(abs(values) ** 2) > 0.95
        assert abs(np.angle(values / before)).max() < 0.15
        before = values


def test_a_move_that_may_lose_atoms_says_so(device):
    solver = holosum.SpotSolver(TRAPS, device=device, **BENCH)
    before = ideal(solver.frame, TRAPS)
    shuffled = np.random.default_rng(1).permutation(TRAPS)
    with pytest.warns(holosum.Note) as notes:
        values = ideal(solver.move(shuffled, np.linspace(0.01, 1, 196), steps=1), shuffled)
    said = " ".join(str(note.message) for note in notes)
    assert f"uniformity of only {uniformity(abs(values) ** 2 / np.linspace(0.01, 1, 196)):.2f}"[:-1] in said
    assert f"phase by {abs(np.angle(values / before)).max():.2f} rad" in said


def test_dropped_traps_go_dark_and_the_others_hold_their_depth(device):
    solver = holosum.SpotSolver(TRAPS, device=device, **BENCH)
    depth = (abs(ideal(solver.frame, TRAPS)) ** 2).mean()
    for shift in (0, 2e-6, 4e-6):
        frame = solver.move(TRAPS + shift, LOADED, hold_depth=True)
        seen = abs(ideal(frame, TRAPS + shift)) ** 2 / depth
        np.testing.assert_allclose(seen[LOADED], 1, atol=0.06)
        assert seen[~LOADED].max() < 0.04
        assert worst_ghost(frame, TRAPS[LOADED] + shift) < 0.2

    solver = holosum.SpotSolver(TRAPS, LOADED, device=device, **BENCH)
    assert solver.uniformity > 0.99
    assert solver.intensities[~LOADED].max() < 0.01 * solver.intensities[LOADED].mean()
    with pytest.warns(holosum.Note) as notes:
        solver.move(TRAPS, 1, hold_depth=True, steps=30)
    assert any("% of the depth" in str(note.message) for note in notes)


def test_a_cameras_corrections_belong_to_the_places(device):
    def seen(frame, spots):
        patchy = 1 + 0.1 * np.sin(spots @ [5e3, 3e3])
        return abs(ideal(frame, spots)) ** 2 * patchy * np.exp(-(spots**2).sum(1) / 4e-3**2)

    solver = holosum.SpotSolver(TRAPS, device=device, **BENCH)
    assert uniformity(seen(solver.frame, TRAPS)) < 0.85
    for _ in range(8):
        solver.correct(seen(solver.frame, TRAPS))
    assert uniformity(seen(solver.frame, TRAPS)) > 0.998
    for frame in solver.rearrange(LOADED, BLOCK, uniformity=0.99):
        assert uniformity(seen(frame, solver.points[:, :2])) > 0.95
    assert uniformity(seen(frame, BLOCK)) > 0.996


def test_noise_is_averaged_and_a_change_of_the_bench_is_followed(device):
    spots, random = lattice(10), np.random.default_rng(5)
    solver = holosum.SpotSolver(spots, device=device, **BENCH)
    for tilt in (1, np.linspace(0.8, 1.2, 100)):
        for _ in range(16):
            solver.correct(tilt * camera(solver.frame, spots) * random.normal(1, 0.02, 100))
        # Fed back at the full gain, the noise would leave 1.6%.
        assert np.log(tilt * camera(solver.frame, spots)).std() < 0.01


def test_a_spot_that_cannot_be_corrected_is_named_and_takes_little_light(device):
    solver = holosum.SpotSolver(lattice(10), device=device, **BENCH)
    faults = np.ones(100)
    faults[[6, 40]] = 0, 0.1
    with pytest.warns(holosum.Note) as notes:
        for _ in range(10):
            solver.correct(faults * solver.intensities)
    assert "no light at spot 7," in str(notes[-2].message)
    assert "spot 41 has reached its limit" in str(notes[-1].message)
    shares = solver.intensities / np.median(solver.intensities)
    np.testing.assert_allclose(shares, np.where(np.arange(100) == 40, 4, 1), rtol=0.02)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for _ in range(5):
            solver.correct(solver.intensities)
    assert uniformity(solver.intensities) > 0.99


@needs_program
def test_the_command_line_rearranges_a_list_and_repeats_any_frame(device, tmp_path):
    rows = (f"{x * 1e6};{y * 1e6};{flag}\n" for (x, y), flag in zip(TRAPS, LOADED, strict=True))
    (tmp_path / "traps.csv").write_text("X_um;Y_um;Loaded\n" + "".join(rows))
    save(tmp_path / "block.csv", "x_m,y_m", BLOCK)
    command = ["traps.csv", "--rearrange", "block.csv", "--step", "12um", "--hold-depth", *OPTIONS]
    said = run(tmp_path, device, *command, "-o", "f.csv").stderr
    assert "The least even frame has a uniformity of 0.9" in said

    solver = holosum.SpotSolver(tmp_path / "traps.csv", device=device, **BENCH)
    depth = solver.intensities.mean()
    frames = solver.rearrange(holosum.load(tmp_path / "traps.csv").loaded, BLOCK, step=12e-6)
    files = sorted(tmp_path.glob("f-*.csv"))
    assert len(files) == len(frames)
    for file, _ in zip(files, frames, strict=True):
        np.testing.assert_allclose(abs(ideal(np.loadtxt(file, delimiter=","), solver.points)) ** 2, depth, rtol=0.06)

    run(tmp_path, device, "f-007.csv.toml", "-o", "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == files[7].read_bytes()
    assert f"{len(files)} of {len(files)}" in run(tmp_path, device, *command, "-o", "f.csv", "--resume").stderr
    assert "has the frames 0 to" in run(tmp_path, device, *command, "-o", "g.csv", "--move-frame", "999").stderr
    assert "no field" in run(tmp_path, device, *command, "-o", "g.npy").stderr


@needs_program
def test_a_list_that_has_moved_far_gives_up_light_to_have_no_ghost(device, tmp_path):
    kept = holosum.SpotSolver(TRAPS, device=device, **BENCH).rearrange(LOADED, BLOCK).traps
    moved, on = TRAPS.copy(), np.isin(np.arange(len(TRAPS)), kept)
    moved[kept] = BLOCK
    save(tmp_path / "a0.csv", "x_m,y_m", TRAPS)
    save(tmp_path / "a1.csv", "x_m,y_m,intensity", moved, on)
    assert "gives up" in run(tmp_path, device, "a0.csv", "--sequence", "-o", "f.csv", *OPTIONS).stderr
    first, last = (np.loadtxt(tmp_path / f"f-{i}.csv", delimiter=",") for i in (0, 1))
    assert uniformity(abs(ideal(last, BLOCK)) ** 2) > 0.99
    assert abs(np.angle(ideal(last, BLOCK) / ideal(first, TRAPS[kept]))).max() < 0.15
    assert worst_ghost(last, BLOCK) < 0.2
