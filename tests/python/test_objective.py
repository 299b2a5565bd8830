"""Spots through an objective, shaped spots, and a picture on a wall, against the formulas in NumPy."""

import os
import subprocess

import numpy as np
import pytest
from test_spots import BENCH, ideal, lattice, uniformity

import holosum

SIDE, PITCH, WAVELENGTH, LENS, INDEX, NA, BEAM = 288, 20e-6, 1e-6, 3.5e-3, 1.33, 0.8, 2.8e-3
WATER = {"size": (SIDE + 32, SIDE), "pitch": PITCH, "wavelength": WAVELENGTH, "fourier_lens": LENS, "beam": BEAM}
WATER |= {"index": INDEX, "na": NA, "bench": "ideal"}
U = (np.arange(SIDE + 32) - (SIDE + 31) / 2) * PITCH / LENS
V = ((SIDE - 1) / 2 - np.arange(SIDE))[:, None] * PITCH / LENS
LIGHT = np.exp(-(U**2 + V**2) * (LENS / BEAM) ** 2) * (U**2 + V**2 <= NA**2)
DEPTH = INDEX - np.sqrt(np.maximum(INDEX**2 - U**2 - V**2, 0))


def plane(frame, x, y, z):
    """The light on a grid of places, with y along the rows."""
    light = LIGHT / LIGHT.sum() * np.exp(1j * np.pi * (frame / 128 - 2 * z * DEPTH / WAVELENGTH))
    across, down = (np.exp(-2j * np.pi / WAVELENGTH * np.outer(at, sines)) for at, sines in ((x, U), (y, V)))
    return down @ light @ across.T


def at_spots(frame, spots):
    return np.array([plane(frame, *spot).item() for spot in spots])


@pytest.mark.parametrize("engine", ["auto", "envelope"])
def test_spots_in_water_are_even_and_at_their_depths(device, engine):
    spots = np.random.default_rng(0).uniform(-1, 1, (40, 3)) * [55e-6, 55e-6, 40e-6]
    solver = holosum.SpotSolver(spots, device=device, engine=engine, **WATER)
    values = at_spots(solver.frame, spots)
    assert uniformity(abs(values) ** 2) > 0.99
    assert solver.uniformity == pytest.approx(uniformity(abs(values) ** 2), abs=1e-3)
    assert solver.efficiency == pytest.approx((abs(values) ** 2).sum(), abs=1e-3)
    assert solver.efficiency > 0.75

    x, y, z = spots[abs(spots[:, 2]).argmax()]
    depths = z + np.array([-0.5e-6, 0, 0.5e-6])
    view = {"look_at": (x, y), "field_of_view": 4e-6, "focus": depths}
    peaks = holosum.reconstruct(solver.frame, device=device, **WATER | view).max((1, 2))
    assert peaks.argmax() == 1
    np.testing.assert_allclose(peaks, abs(at_spots(solver.frame, [(x, y, own) for own in depths])) ** 2, rtol=0.02)


def test_what_no_objective_can_do_is_refused(device):
    fine = {"size": (64, 64), "pitch": 0.25e-6, "wavelength": 633e-9, "fourier_lens": 0.1, "device": device}
    with pytest.raises(holosum.InputError, match=r"spot 2 .* sine of 1\.13, which passes the index of 1\."):
        holosum.SpotSolver(np.array([[0.01, 0, 0], [0.08, 0.08, 0]]), **fine)
    with pytest.raises(holosum.InputError, match="passes the --index"):
        holosum.SpotSolver(lattice(2), na=1.2, **fine)
    spots = lattice(2)
    for shape, words in [({"charge": 0.5}, "whole number"), ({"radius": -1}, "from 0 up"), ({"radius": 5}, "reach")]:
        with pytest.raises(holosum.InputError, match=words):
            holosum.SpotSolver(spots, device=device, **BENCH | shape)


def test_an_old_settings_file_keeps_its_paraxial_lens(device, tmp_path):
    text = 'size = "320x288"\npitch = "20um"\nwavelength = "1um"\nfourier-lens = "5mm"\nbench = "ideal"\n'
    spot, squared = np.array([[0, 0, 30e-6]]), (U**2 + V**2) * (LENS / 5e-3) ** 2
    for version, depth in [(2, squared / 2), (3, 1 - np.sqrt(1 - squared))]:
        (tmp_path / "old.toml").write_text(f"format = {version}\n{text}")
        field = holosum.evaluate(spot, 1, 0, settings=tmp_path / "old.toml", device=device)
        np.testing.assert_allclose(field, np.exp(2j * np.pi * 30 * depth), atol=1e-3)


@pytest.mark.parametrize("pattern", ["random", "flat"])
def test_spots_hold_the_phases_that_they_are_given(device, pattern, recwarn):
    spots = lattice(6)
    phases = np.random.default_rng(1).uniform(-3, 3, 36) * (pattern == "random")
    solver = holosum.SpotSolver(spots, phase=phases, device=device, **BENCH)
    values = ideal(solver.frame, spots)
    assert abs(np.angle(values * np.exp(-1j * phases))).max() < 0.03
    assert uniformity(abs(values) ** 2) > 0.98
    assert solver.efficiency == pytest.approx((abs(values) ** 2).sum(), abs=1e-3)
    assert solver.worst_ghost().intensity < 0.2 or any("has a ghost" in str(note.message) for note in recwarn)


def test_a_list_gives_vortices_and_discs(device, tmp_path):
    rows = ["x_um,y_um,z_um,Charge,radius_nm,phase_deg", "-40,30,0,3,,90", "30,35,-20,0,8000,0", "20,-30,10,-1,0,-45"]
    (tmp_path / "cells.csv").write_text("\n".join([*rows, "-30,-35,15,,5000,180"]))
    solver = holosum.SpotSolver(tmp_path / "cells.csv", hold_phases=True, device=device, **WATER)
    frame = solver.frame
    assert (holosum.render(tmp_path / "cells.csv", hold_phases=True, device=device, **WATER) == frame).all()
    assert solver.uniformity > 0.99
    np.testing.assert_allclose(np.exp(1j * solver.phases), np.exp(1j * np.radians([90, 0, -45, 180])), atol=0.03)

    steps = np.linspace(-12e-6, 12e-6, 121)
    radii = np.hypot(steps, steps[:, None])
    per_sample = (0.2e-6 * PITCH / (WAVELENGTH * LENS)) ** 2 * LIGHT.sum() ** 2 / (LIGHT**2).sum()
    for (x, y, z), power, charge, radius in zip(
        solver.points, solver.intensities, (3, 0, -1, 0), (0, 8e-6, 0, 5e-6), strict=True
    ):
        seen = abs(plane(frame, x + steps, y + steps, z)) ** 2
        total = seen[radii < max(1.3 * radius, 6e-6)].sum()
        assert total * per_sample == pytest.approx(power, rel=0.1)
        if radius:
            inner = seen[radii < 0.8 * radius]
            assert inner.mean() * np.pi * (radius / 0.2e-6) ** 2 == pytest.approx(total, rel=0.1)
            assert inner.std() < 0.25 * inner.mean()
        else:
            assert seen[60, 60] < 0.01 * seen.max()
            ring, angles = radii.flat[seen.argmax()], np.linspace(0, 2 * np.pi, 25)
            values = at_spots(frame, [(x + ring * np.cos(a), y + ring * np.sin(a), z) for a in angles])
            assert np.angle(values[1:] / values[:-1]).sum() == pytest.approx(2 * np.pi * charge)


def test_zernike_terms_are_centred_on_the_beam(device):
    beam = np.exp(-((U * LENS - 0.5e-3) ** 2 + (V * LENS + 0.3e-3) ** 2) / 0.6e-3**2)
    settings = {"size": WATER["size"], "pitch": PITCH, "fourier_lens": 0.1, "optimise": 0, "device": device}
    settings |= {"zernike": (0, 0, 0, 0, 2), "zernike_radius": 2e-3, "beam": beam}
    radians = 2 * (2 * ((U * LENS - 0.5e-3) ** 2 + (V * LENS + 0.3e-3) ** 2) / 2e-3**2 - 1)
    for centre, flip in [("beam", False), ("beam", True), ((0.5e-3, -0.3e-3), False), ((-0.5e-3, -0.3e-3), True)]:
        frame = holosum.render(np.zeros((1, 3)), 1, 0, zernike_centre=centre, flip_x=flip, **settings)
        assert abs(np.angle(np.exp(1j * (np.pi / 128 * frame - radians)))).max() < 0.03


@pytest.mark.skipif("HOLOSUM_PROGRAM" not in os.environ, reason="the program is not built")
@pytest.mark.parametrize("steps", ["0", "auto"])
def test_a_wide_picture_is_square_and_even_on_a_wall(device, tmp_path, steps):
    def run(*arguments):
        subprocess.run([os.environ["HOLOSUM_PROGRAM"], *arguments, "--device", device], cwd=tmp_path, check=True)

    # A flat card, 0.8 m wide at 1 m, and judged by rays: each direction's power lands where it meets the wall.
    (tmp_path / "card.obj").write_text("v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n")
    optics = ["--size", "384x384", "--pitch", "0.6um", "--wavelength", "532nm", "--bench", "ideal"]
    run("render", "card.obj", "--wall", "1m", "--scale", "0.4m", "--optimise", steps, *optics, "-o", "f.csv")
    power = (
        abs(np.fft.fft2(np.exp(1j * np.pi / 128 * np.loadtxt(tmp_path / "f.csv", delimiter=",")), (1536, 1536))) ** 2
    )
    u, v = np.meshgrid(*[np.fft.fftfreq(1536, 0.6 / 0.532)] * 2)
    x, y = (sine / np.sqrt(1 - u**2 - v**2) for sine in (u, v))
    edges = np.linspace(-0.48, 0.48, 13)
    cells = np.histogram2d(x.ravel(), y.ravel(), (edges, edges), weights=power.ravel())[0]
    inside = cells[1:-1, 1:-1]
    assert inside[::9, ::9].mean() == pytest.approx(inside[4:6, 4:6].mean(), rel=0.15 if steps == "0" else 0.05)
    assert max(cells[::11].max(), cells[:, ::11].max()) < (0.3 if steps == "0" else 0.1) * inside.mean()

    run("reconstruct", "f.csv", "--field-of-view", "0.96m", "-o", "wall.npy")
    seen = np.load(tmp_path / "wall.npy").reshape(12, 32, 12, 32).mean((1, 3))
    np.testing.assert_allclose(seen / seen.mean(), cells.T / cells.mean(), atol=0.06)
