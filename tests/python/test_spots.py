"""The spot solver that lives on, against a simulated bench that shares no code with it."""

import json
import os
import subprocess

import numpy as np
import pytest

import holosum

SIZE, PITCH, WAVELENGTH, LENS, BEAM = (320, 256), 20e-6, 1e-6, 0.1, 2.2e-3
BENCH = {"size": SIZE, "pitch": PITCH, "wavelength": WAVELENGTH, "fourier_lens": LENS, "beam": BEAM, "bench": "ideal"}
X = (np.arange(SIZE[0]) - (SIZE[0] - 1) / 2) * PITCH
Y = ((SIZE[1] - 1) / 2 - np.arange(SIZE[1]))[:, None] * PITCH


def lattice(side, spacing=163e-6):
    return np.mgrid[:side, :side].reshape(2, -1).T * spacing + 0.3e-3


def at_spots(light, spots):
    x, y = (np.exp(-2j * np.pi / (WAVELENGTH * LENS) * spots[:, [a]] * u.ravel()) for a, u in enumerate((X, Y)))
    return ((y @ light) * x).sum(1)


def ideal(frame, spots):
    beam = np.exp(-(X**2 + Y**2) / BEAM**2)
    return at_spots(beam * np.exp(1j * np.pi / 128 * frame), spots) / beam.sum()


def camera(frame, spots):
    """Another beam, a phase that falls short and spills into the neighbours, and square texels."""
    beam = np.exp(-((X - 0.4e-3) ** 2) / 1.8e-3**2 - (Y + 0.2e-3) ** 2 / 2.5e-3**2)
    phase = 0.95 * np.pi / 128 * frame
    for axis in (0, 1):
        phase = 0.9 * phase + 0.05 * (np.roll(phase, 1, axis) + np.roll(phase, -1, axis))
    envelope = np.sinc(0.96 * PITCH * spots / (WAVELENGTH * LENS)).prod(1)
    return abs(envelope * at_spots(beam * np.exp(1j * phase), spots)) ** 2


def uniformity(shares):
    return 1 - np.ptp(shares) / (shares.max() + shares.min())


def test_a_solver_gives_renders_frame_and_its_true_figures(device):
    spots = lattice(6)
    wanted = np.linspace(1, 4, 36) ** 2
    solver = holosum.SpotSolver(spots, wanted, device=device, **BENCH)
    values = ideal(solver.frame, spots)
    assert uniformity(abs(values) ** 2 / wanted) > 0.998
    assert solver.uniformity == pytest.approx(uniformity(abs(values) ** 2 / wanted), abs=1e-4)
    assert solver.efficiency == pytest.approx((abs(values) ** 2).sum(), abs=1e-4)
    np.testing.assert_allclose(np.sqrt(solver.intensities) * np.exp(1j * solver.phases), values, atol=1e-4)
    ghost = solver.worst_ghost()
    seen = abs(ideal(solver.frame, np.array([ghost.position]))[0]) ** 2 / (abs(values) ** 2).mean()
    assert ghost.intensity == pytest.approx(seen, rel=0.1)

    for shaped in (spots, spots.T, np.c_[spots, np.zeros(36)].T):
        assert (holosum.render(shaped, np.sqrt(wanted), device=device, **BENCH) == solver.frame).all()
        assert holosum.report().uniformity == solver.uniformity
        assert (holosum.SpotSolver(shaped, wanted, device=device, **BENCH).frame == solver.frame).all()


@pytest.mark.parametrize("equal", [True, False])
def test_ten_rounds_of_feedback_even_out_a_bench_that_the_solver_does_not_know(device, equal):
    spots = lattice(10)
    random = np.random.default_rng(1)
    wanted = np.ones(100) if equal else random.uniform(1, 3, 100)
    solver = holosum.SpotSolver(spots, wanted, device=device, **BENCH)
    frame = solver.frame
    assert uniformity(camera(frame, spots) / wanted) < 0.8
    for _ in range(10):
        frame = solver.correct(camera(frame, spots) * random.normal(1, 0.002, 100))
    assert uniformity(camera(frame, spots) / wanted) > 0.98
    assert solver.efficiency > 0.88

    moved = spots + 1e-6
    assert uniformity(camera(solver.move(moved, uniformity=0.995), moved) / wanted) > 0.97


def test_spots_that_move_keep_their_phases_and_stay_even(device):
    spots = lattice(8)
    solver = holosum.SpotSolver(spots, device=device, **BENCH)
    first = ideal(solver.frame, spots)
    steps = np.random.default_rng(2).uniform(-2e-6, 2e-6, spots.shape)
    for _ in range(20):
        spots = spots + steps
        values = ideal(solver.move(spots, slack=0), spots)
        assert uniformity(abs(values) ** 2) >= 0.96
        assert abs(np.angle(values / first)).max() < 0.05

    on = np.arange(64) % 5 > 0
    values = ideal(solver.move(spots, on * 1.0, slack=0), spots)
    assert uniformity(abs(values[on]) ** 2) >= 0.96
    assert (abs(values[~on]) ** 2).max() < 0.1 * (abs(values[on]) ** 2).mean()
    values = ideal(solver.move(spots, 1, slack=0), spots)
    assert uniformity(abs(values) ** 2) >= 0.96
    assert abs(np.angle(values / first)).max() < 0.05


def test_a_steady_move_is_even_after_one_step(device):
    spots = lattice(20, 75e-6)
    solver = holosum.SpotSolver(spots, device=device, **BENCH)
    first = before = ideal(solver.frame, spots)
    angles = np.random.default_rng(4).uniform(0, 2 * np.pi, len(spots))
    for _ in range(25):
        spots = spots + 0.35e-6 * np.c_[np.cos(angles), np.sin(angles)]
        values = ideal(solver.move(spots, steps=1), spots)
        assert uniformity(abs(values) ** 2) > 0.96
        assert abs(np.angle(values / before)).max() < 0.05
        assert abs(np.angle(values / first)).max() < 0.15
        before = values


def test_a_large_lattice_stays_even_while_it_is_stretched(device):
    spots = lattice(24, 75e-6)
    solver = holosum.SpotSolver(spots, device=device, **BENCH)
    first = ideal(solver.frame, spots)
    for _ in range(25):
        spots = spots * 1.001
        values = ideal(solver.move(spots), spots)
        assert uniformity(abs(values) ** 2) > 0.96
        assert abs(np.angle(values / first)).max() < 0.2


def test_bad_input_is_named_and_leaves_the_solver_as_it_was(device):
    spots = lattice(3)
    solver, untouched = (holosum.SpotSolver(spots, device=device, **BENCH) for _ in range(2))
    twice, far = spots.copy(), spots.copy()
    twice[7], far[2, 0] = spots[1], 1
    for call, words in [
        (lambda: solver.move(twice), "spots 2 and 8 coincide"),
        (lambda: solver.move(far), "spot 3 .* out of reach"),
        (lambda: solver.move(spots[:5]), "there are 5 spots, and there were 9"),
        (lambda: solver.move(spots, -np.ones(9)), "spot 1 has a negative intensity"),
        (lambda: solver.move(np.ones((9, 4))), "shape"),
        (lambda: solver.move(spots * np.nan), "spot 1 .* not a finite number"),
        (lambda: solver.move(spots, slack=-1), "slack"),
        (lambda: solver.correct(np.ones(8)), "9 spots but 8 measured"),
        (lambda: solver.correct(np.zeros(9)), "dark"),
        (lambda: solver.correct(np.ones(9), gain=2), "gain"),
        (lambda: holosum.SpotSolver(spots, **BENCH | {"wavelength": (1e-6, 0.9e-6)}), "wavelength"),
    ]:
        with pytest.raises(holosum.InputError, match=words):
            call()
    assert (solver.frame == untouched.frame).all()
    assert (solver.move(spots + 1e-6) == untouched.move(spots + 1e-6)).all()
    solver.correct([np.nan] + [1] * 7 + [2], gain=1)
    np.testing.assert_allclose(solver.intensities / solver.intensities[0], [1] * 8 + [0.5], atol=0.005)
    with pytest.warns(holosum.Note, match="Spot 1 .* zero order"):
        holosum.SpotSolver(spots - spots[0], device=device, **BENCH)


def test_a_plan_behind_a_lens_is_verified_both_ways(device):
    points = np.random.default_rng(3).uniform(-2e-3, 2e-3, (500, 3))
    plan = holosum.Plan(points, device=device, engine="envelope", **BENCH)
    field = plan.forward(np.ones(500), verify=True)
    assert 0 < plan.report.error < 1e-3
    plan.adjoint(field, verify=True)
    assert 0 < plan.report.error < 1e-3


@pytest.mark.skipif("HOLOSUM_PROGRAM" not in os.environ, reason="the program is not built")
def test_numbered_lists_on_the_command_line_keep_their_phases(device, tmp_path):
    def run(*arguments):
        return subprocess.run(
            [os.environ["HOLOSUM_PROGRAM"], *arguments], cwd=tmp_path, check=True, capture_output=True, text=True
        )

    lists = [lattice(4) + np.random.default_rng(i).uniform(0, 20e-6, (16, 2)) for i in range(3)]
    for number, spots in enumerate(lists):
        table = np.c_[spots * 1e6, np.arange(1, 17)]
        np.savetxt(tmp_path / f"traps{number}.csv", table, delimiter=",", header="x_um,y_um,intensity", comments="")
    bench = [
        "--size",
        "320x256",
        "--pitch",
        "20um",
        "--wavelength",
        "1um",
        "--fourier-lens",
        "100mm",
        "--beam",
        "2.2mm",
    ]
    bench += ["--bench", "ideal", "--device", device]
    assert "uniformity" in run("render", "traps0.csv", "--sequence", "-o", "f.csv", "--report", "r.json", *bench).stderr
    values = [ideal(np.loadtxt(tmp_path / f"f-{i}.csv", delimiter=","), lists[i]) for i in range(3)]
    for own in values:
        assert uniformity(abs(own) ** 2 / np.arange(1, 17)) > 0.99
        assert abs(np.angle(own / values[0])).max() < 0.02
    report = json.loads((tmp_path / "r.json").read_text())["spots"]
    np.testing.assert_allclose(report["intensities"], abs(values[2]) ** 2, atol=1e-5)
    assert report["efficiency"] == pytest.approx(sum(report["intensities"]), abs=1e-4)
    assert 0 < report["worst_ghost"] < 0.5

    run("render", "f-2.csv.toml", "-o", "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "f-2.csv").read_bytes()
    assert "3 of 3" in run("render", "traps0.csv", "--sequence", "-o", "f.csv", "--resume", *bench).stderr

    assert "not evened out" in run("render", "traps0.csv", "-o", "b.png", "--band-rows", "64", *bench).stderr

    solver = holosum.SpotSolver(tmp_path / "traps0.csv", device=device, **BENCH)
    assert uniformity(abs(ideal(solver.move(tmp_path / "traps1.csv"), lists[1])) ** 2 / np.arange(1, 17)) >= 0.96
    x, y = lists[2][15] * 1e6
    run("reconstruct", "f-2.csv", "-o", "spot.npy", "--look-at", f"{x}um,{y}um", "--field-of-view", "60um")
    assert np.load(tmp_path / "spot.npy").max() == pytest.approx(report["intensities"][15], rel=0.01)
