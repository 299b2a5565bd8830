"""A PictureSolver's frames, judged by a propagation in NumPy that has two samples to a texel."""

import numpy as np
import pytest

import holosum

PITCH, WAVELENGTH, WIDTH, HEIGHT = 8e-6, 520e-9, 160, 96
SLM = {"size": (WIDTH, HEIGHT), "wavelength": WAVELENGTH, "fill": 1, "bench": "ideal"}
# The depths of the far and the near half, and the share of the band that the iris passes.
CLOSE, DISTANT = (3e-3, 2e-3, 0.5), (9e-3, 8e-3, 1)
ANYWHERE = pytest.mark.parametrize("place", [CLOSE, DISTANT], ids=["close", "distant"])
pytestmark = pytest.mark.filterwarnings("ignore::holosum.Note")


def scene(pan=0, seed=0):
    """Intensities with detail at every size, and a depth map whose lower half is near."""
    fy, fx = np.meshgrid(np.fft.fftfreq(HEIGHT), np.fft.fftfreq(WIDTH), indexing="ij")
    noise = np.random.default_rng(seed).normal(size=(HEIGHT, WIDTH))
    waves = np.fft.ifft2(np.fft.fft2(noise) * np.exp(-np.hypot(fx, fy) / 0.04)).real
    depth = np.zeros((HEIGHT, WIDTH), np.uint8)
    depth[HEIGHT // 2 :] = 255
    return np.roll(np.clip(0.45 + 0.3 * waves / waves.std(), 0, 1) ** 2, pan, 1), depth


def solver_for(place, device, **more):
    return holosum.PictureSolver(depth_range=(place[1], place[0]), device=device, **(SLM | more))


def amplitudes(frame, place, depth=None):
    """Of each texel at its own depth, as a camera's pixel sees it that stands on each texel."""
    side = 256
    fy, fx = np.meshgrid(np.fft.fftfreq(side), np.fft.fftfreq(side), indexing="ij")
    spectrum = np.fft.fft2(np.exp(2j * np.pi * frame / 256), (side, side)) * (
        np.maximum(abs(fx), abs(fy)) <= place[2] / 2
    )
    planes = []
    for z in place[:2]:
        there = np.fft.fftshift(spectrum * np.exp(1j * np.pi * WAVELENGTH * z * (fx**2 + fy**2) / PITCH**2))
        light = abs(4 * np.fft.ifft2(np.pad(there, side // 2))) ** 2
        for axis in (0, 1) if place[2] > 0.5 else ():
            light = 0.5 * light + 0.25 * (np.roll(light, 1, axis) + np.roll(light, -1, axis))
        planes.append(light[::2, ::2][:HEIGHT, :WIDTH])
    return np.sqrt(np.where(scene()[1] if depth is None else depth, planes[1], planes[0]))


def fitted(frame, picture, place, depth=None):
    seen = amplitudes(frame, place, depth)
    return seen * (seen * np.sqrt(picture)).sum() / (seen**2).sum()


def decibels(error):
    return -10 * np.log10(np.mean(error**2))


def psnr(frame, picture, place, depth=None):
    return decibels(fitted(frame, picture, place, depth) - np.sqrt(picture))


@ANYWHERE
@pytest.mark.parametrize("levels", [False, True])
def test_a_first_picture_is_as_render_makes_it(device, place, levels):
    picture, depth = scene()
    picture = np.stack([picture, picture[::-1], 0.3 * picture], -1)
    picture = (255 * picture).astype(np.uint8) if levels else 7 * picture
    colour = {"wavelength": (638e-9, WAVELENGTH, 450e-9)}
    solver = solver_for(place, device, **colour)
    frames = solver.update(picture, depth[::2, ::2], steps=4)
    still = holosum.render(picture, depth=depth, depth_range=place[1::-1], optimise=4, device=device, **(SLM | colour))
    assert frames.shape == still.shape and frames.dtype == still.dtype
    assert abs((frames - still).view(np.int8)).mean() < 1
    assert solver.report.psnr_db == pytest.approx(holosum.report().psnr_db, abs=0.1)
    assert solver.report.laser_weights == pytest.approx(holosum.report().laser_weights, rel=0.01)

    solver.update(picture, depth, steps=0)
    assert solver.report.psnr_db is None
    assert solver.report.laser_weights == pytest.approx(holosum.report().laser_weights, rel=0.2)


@ANYWHERE
def test_frames_follow_a_pan_and_stay_as_clean_and_bright_as_reported(device, place):
    solver = solver_for(place, device)
    lights = []
    for number in range(60):
        picture, depth = scene(3 * number)
        frame = solver.update(picture, depth, steps=2)
        lights.append(solver.report.light)
    quality = psnr(frame, picture, place)
    assert quality > psnr(solver_for(place, device).update(picture, depth, steps=2), picture, place) + 1.5
    assert solver.report.psnr_db == pytest.approx(quality, abs=1)
    assert lights[-1] == pytest.approx(np.mean(amplitudes(frame, place) ** 2), rel=0.05)
    assert lights[-1] > 0.9 * lights[0]


@ANYWHERE
def test_a_still_picture_gets_cleaner_without_twinkling(device, place):
    picture, depth = scene()
    solver = solver_for(place, device)
    seen = [fitted(solver.update(picture, depth), picture, place) for _ in range(12)]
    assert min(decibels(change) for change in np.diff(seen, axis=0)) > 45
    assert decibels(seen[-1] - np.sqrt(picture)) > decibels(seen[0] - np.sqrt(picture)) + 0.5


@ANYWHERE
def test_what_stands_still_is_steady_beside_what_moves(device, place):
    ground, depth = scene()
    solver = solver_for(place, device)
    seen = {"going on": [], "afresh": []}
    for number in range(6):
        picture = ground.copy()
        picture[10:30, 3 * number : 20 + 3 * number] = 0.8
        for name, own in (("going on", solver), ("afresh", solver_for(place, device))):
            seen[name].append(fitted(own.update(picture, depth), picture, place)[:, 56:])
    steadiness = {name: min(decibels(change) for change in np.diff(own, axis=0)) for name, own in seen.items()}
    assert steadiness["going on"] > (45 if place is CLOSE else steadiness["afresh"] + 8)


@ANYWHERE
def test_a_cut_is_no_worse_than_a_fresh_start(device, place):
    picture, depth = scene(seed=1)
    fresh = solver_for(place, device).update(picture, depth)
    patched = picture.copy()
    patched[:, :40] = scene()[0][:, :40]
    for before in (
        scene(),
        (np.zeros_like(picture), depth),
        (picture, depth[::-1]),
        (patched, depth),
        (picture[::2], None),
    ):
        solver = solver_for(place, device)
        for _ in range(3):
            solver.update(*before)
        assert psnr(solver.update(picture, depth), picture, place) > psnr(fresh, picture, place) - 0.05


def test_the_ground_gathers_no_haze_beside_what_keeps_changing(device):
    lit = np.zeros((HEIGHT, WIDTH))
    lit[20:70, 50:110] = 1
    solver = solver_for(DISTANT, device)
    for number in range(30):
        picture, depth = (
            (0.5 + 0.5 * np.sin(np.arange(WIDTH) / 5 + 0.5 * number * np.sign(np.arange(WIDTH) - 80))) * lit,
            scene()[1],
        )
        frame = solver.update(picture, depth)
    fresh = solver_for(DISTANT, device).update(picture, depth)
    haze = [np.mean(fitted(own, picture, DISTANT)[:, :30] ** 2) for own in (frame, fresh)]
    assert haze[0] < haze[1]


def test_frames_with_no_steps_ring_less_at_steps_in_depth_than_the_plain_sum(device):
    picture, depth = scene()
    depth[:] = 255 * (np.arange(WIDTH) // 20 % 2)
    deep = (5e-3, *CLOSE[1:])
    plain = holosum.render(picture, depth=depth, depth_range=deep[1::-1], optimise=0, device=device, **SLM)
    frame = solver_for(deep, device, optimise=0).update(picture, depth)
    assert psnr(frame, picture, deep, depth) > psnr(plain, picture, deep, depth) + 2


@pytest.mark.parametrize(
    "settings",
    [
        {"bench": "auto", "crosstalk": 2e-6},
        {"frames": 2},
        {"encoding": "off-axis-amplitude"},
        {"carrier": "0deg,0.5deg", "flip_x": True},
    ],
    ids=str,
)
@ANYWHERE
def test_other_frames_gain_from_a_pan_too(device, place, settings):
    if place is CLOSE and "carrier" in settings:
        settings = settings | {"encoding": "double-phase", "carrier": "0deg,0.2deg"}
    solver, fresh = (solver_for(place, device, **settings) for _ in range(2))
    for number in range(8):
        solver.update(*scene(3 * number), steps=2)
    fresh.update(*scene(21), steps=2)
    assert solver.report.psnr_db > fresh.report.psnr_db + 0.5


def test_a_depth_cameras_range_grows_to_hold_what_comes(device):
    picture, near = scene()
    both = np.where(near, 1000, 3000).astype(np.uint16)
    wall = np.where(near, 2900, 3000).astype(np.uint16)
    solver = solver_for(CLOSE, device)
    solver.update(picture, np.zeros_like(wall))
    with pytest.warns(holosum.Note, match="distances: larger is further, and 0 is no reading"):
        solver.update(picture, wall)
    solver.update(picture, both)
    given = solver_for(CLOSE, device, depth_levels=(1000, 3000))
    wall[:8, :8] = 0
    for depth in (both, wall):
        np.testing.assert_array_equal(solver.update(picture, depth, steps=0), given.update(picture, depth, steps=0))
    assert amplitudes(solver.update(picture + 0.2, wall), CLOSE)[:6, :6].mean() < 0.05


def test_depth_may_lie_beside_the_picture(device):
    picture, depth = scene()
    picture = (255 * picture).astype(np.uint8)
    beside = solver_for(CLOSE, device, depth_in="left").update(np.hstack([depth, picture]))
    np.testing.assert_array_equal(beside, solver_for(CLOSE, device).update(picture, depth))


def test_a_black_picture_needs_no_laser_and_what_is_no_number_is_black(device):
    picture, depth = scene()
    solver = solver_for(CLOSE, device)
    solver.update(0 * picture, depth)
    assert solver.report.laser_weights == [0]
    picture[5, :3] = 0
    spoilt = picture.copy()
    spoilt[5, :3] = np.nan, np.inf, -1
    np.testing.assert_array_equal(solver.update(spoilt, depth), solver_for(CLOSE, device).update(picture, depth))


def test_bad_input_is_named_and_changes_nothing(device):
    picture, depth = scene()
    solver, untroubled = solver_for(CLOSE, device), solver_for(CLOSE, device)
    for own in (solver, untroubled):
        own.update(picture, depth)
    coloured = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    for arguments, keywords, message in [
        ((picture[0],), {}, r"the picture must have the shape \(H, W\) or \(H, W, 3\), not \(160\)"),
        ((np.zeros((3, 20, 30)),), {}, r"not \(3, 20, 30\)"),
        ((picture[:0],), {}, "has no pixels"),
        ((picture, depth[0]), {}, "the depth map must have the shape"),
        ((picture, coloured), {}, "the depth map is in colour"),
        ((picture, depth), {"steps": -1}, "steps must be"),
        ((picture, depth), {"steps": 1.5}, "steps must be"),
        ((picture, depth), {"steps": 10**8}, "it must be from 0 to"),
        ((picture, depth), {"out": np.empty((2, 2), np.uint8)}, "out must be"),
    ]:
        with pytest.raises(holosum.InputError, match=message):
            solver.update(*arguments, **keywords)
    out = np.empty((HEIGHT, WIDTH), np.uint8)
    assert solver.update(picture, depth, out=out) is out
    np.testing.assert_array_equal(out, untroubled.update(picture, depth))
    with pytest.raises(holosum.InputError, match="aims at pictures"):
        solver_for(CLOSE, device, aim="shape").update(picture)
