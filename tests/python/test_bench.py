"""Frames for real pixels, judged by a propagation in NumPy that has four samples to a pixel."""

import numpy as np
import pytest
from test_calibrate import DISTANCE, Devices

import holosum

PITCH, WAVELENGTH, FINE = 8e-6, 532e-9, 4
SLM = {"size": (96, 80), "pitch": PITCH, "wavelength": WAVELENGTH}


def shown(frame, crosstalk=0.0):
    """The field on the modulator. The blur is a Gaussian, which is not the model's, with this deviation in metres."""
    phase = np.kron(2 * np.pi * frame / 256, np.ones((FINE, FINE)))
    fy, fx = np.meshgrid(*(np.fft.fftfreq(n, PITCH / FINE) for n in phase.shape), indexing="ij")
    return np.exp(1j * np.fft.ifft2(np.fft.fft2(phase) * np.exp(-2 * (np.pi * crosstalk) ** 2 * (fx**2 + fy**2))).real)


def seen(field, distance, aperture):
    """The intensity on each texel."""
    field = np.pad(field, 128)
    fy, fx = np.meshgrid(*(np.fft.fftfreq(n, PITCH / FINE) for n in field.shape), indexing="ij")
    path = np.exp(1j * np.pi * WAVELENGTH * distance * (fx**2 + fy**2))
    passed = np.maximum(abs(fx), abs(fy)) <= aperture / (2 * PITCH)
    light = abs(np.fft.ifft2(np.fft.fft2(field) * path * passed)[128:-128, 128:-128]) ** 2
    return light.reshape(len(light) // FINE, FINE, -1, FINE).mean((1, 3))


def psnr(light, wanted):
    error = wanted.mean() - np.sqrt(light * wanted).mean() ** 2 / light.mean()
    return -10 * np.log10(error / wanted.max())


def picture(folder, shape):
    y, x = np.mgrid[-1 : 1 : shape[0] * 1j, -1 : 1 : shape[1] * 1j]
    wanted = (0.6 + 0.4 * np.cos(7 * x) * np.cos(5 * y)) ** 2 * np.clip((0.9 - np.maximum(abs(x), abs(y))) * 10, 0, 1)
    (folder / "wanted.pfm").write_bytes(b"Pf\n%d %d\n-1\n" % shape[::-1] + wanted[::-1].astype("<f4").tobytes())
    return folder / "wanted.pfm", wanted


def test_spots_are_even_on_square_pixels(device):
    cell = WAVELENGTH * 0.1 / PITCH
    places = np.array([(x, y) for x in (-0.41, -0.1, 0.22) for y in (-0.13, 0.16, 0.37)])

    def uniformity(**bench):
        solver = holosum.SpotSolver(places * cell, fourier_lens=0.1, device=device, **SLM, **bench)
        field = shown(solver.frame)
        y, x = (np.arange(n) / FINE for n in field.shape)
        light = (
            np.array([abs(np.exp(2j * np.pi * v * y) @ field @ np.exp(-2j * np.pi * u * x)) for u, v in places]) ** 2
        )
        return 1 - np.ptp(light) / (light.max() + light.min()), (light / field.size**2).sum(), solver.efficiency

    real, light, reported = uniformity()
    assert real > 0.97 and uniformity(bench="ideal")[0] < 0.7
    assert light == pytest.approx(reported, abs=0.02)


@pytest.mark.parametrize(("distance", "encoding", "aperture"), [(8e-3, "phase", 1), (2e-3, "double-phase", 0.5)])
def test_frames_for_typical_crosstalk_beat_ideal_ones_from_half_to_twice_of_it(
    tmp_path, device, distance, encoding, aperture
):
    file, wanted = picture(tmp_path, (80, 96))
    same = {"distance": distance, "encoding": encoding, "fill": 1, "device": device, **SLM}
    ours, ideal = holosum.render(file, crosstalk="typical", **same), holosum.render(file, bench="ideal", **same)
    for crosstalk, margin in {1e-6: 0, 2e-6: 3, 4e-6: 0}.items():
        quality = [psnr(seen(shown(frame, crosstalk), distance, aperture), wanted) for frame in (ours, ideal)]
        assert quality[0] > quality[1] + margin, crosstalk


@pytest.fixture(scope="module")
def fitted():
    devices = Devices()
    return devices, holosum.calibrate(devices, devices, distance=DISTANCE, device="cpu")


def photograph(devices, frame):
    devices.set_phase(frame, settle=True)
    devices.set_exposure(2e-3)
    return devices.get_image()


def test_a_picture_holds_on_the_fitted_bench(fitted, tmp_path, device):
    devices, bench = fitted
    file, wanted = picture(tmp_path, devices.shape)
    evaluator = holosum.Evaluator()

    def on_bench(**settings):
        settings |= {"distance": DISTANCE, "fill": 1, "encoding": "phase", "aim": "picture", "device": device}
        frame = evaluator.render(file, **settings)
        light = sum(photograph(devices, frame) - 10.0 for _ in range(30))[::-1, ::-1][7:135, 7:167]
        # The camera's pixels are points, two to a texel: this is the mean over each texel.
        fy, fx = np.meshgrid(*map(np.fft.fftfreq, light.shape), indexing="ij")
        box = np.sinc(2 * fx) * np.sinc(2 * fy) * np.exp(1j * np.pi * (fx + fy))
        return frame, np.fft.ifft2(np.fft.fft2(light) * box).real[::2, ::2].clip(0)

    frame, light = on_bench(bench=bench)
    reported = evaluator.report.psnr_db
    foreseen = holosum.reconstruct(frame, bench=bench, distance=DISTANCE, device=device).reshape(wanted.shape)
    assert psnr(foreseen, wanted) == pytest.approx(reported, abs=0.5)
    assert psnr(light, foreseen) > 30
    assert psnr(light, wanted) > psnr(on_bench(bench="ideal", **SLM | {"size": (80, 64)})[1], wanted) + 6
    with pytest.raises(holosum.InputError, match="wavelength"):
        holosum.render(file, bench=bench, wavelength=638e-9)


def test_a_solver_reads_its_spots_from_the_camera(fitted, device):
    devices, bench = fitted
    places = np.array([(-96, 40), (0, -72), (104, 80), (120, -48)]) * 1e-6
    solver = holosum.SpotSolver(places, [1, 2, 3, 4], bench=bench, distance=DISTANCE, device=device)
    devices.set_phase(solver.frame, settle=True)
    devices.set_exposure(2e-4)
    image = devices.get_image()
    read = solver.read(image)
    assert read / read.sum() == pytest.approx([0.1, 0.2, 0.3, 0.4], rel=0.12)
    assert np.isnan(solver.read(np.minimum(image * (8190 // image.max()), 4095))[3])
    assert solver.correct(image).shape == devices.shape
    with pytest.raises(holosum.InputError, match="the camera that the bench was fitted with"):
        solver.read(image.T)
    with pytest.raises(holosum.InputError, match="only a fitted bench"):
        holosum.SpotSolver(places, distance=DISTANCE, device=device, **SLM).read(image)


def test_a_correction_and_a_beam_may_be_arrays(device):
    same = {"device": device, "bench": "ideal", **SLM}
    field = np.ones((80, 96), np.complex64)
    phase = np.random.default_rng(1).uniform(0, 6, field.shape)
    for invert in (False, True):
        added = holosum.encode(field * np.exp(1j * phase), invert=invert, bits="12", **same).astype(int)
        corrected = holosum.encode(
            field, correction=phase, correction_two_pi=2 * np.pi, invert=invert, bits="12", **same
        )
        assert abs((corrected - added + 2048) % 4096 - 2048).max() <= 1 and 3000 < corrected.max() < 4096

    beam = np.ones(field.shape)
    beam[:, 48:] = 0.25
    light = holosum.reconstruct(np.zeros(field.shape, np.uint8), beam=beam, focus=0, **same).reshape(field.shape)
    assert light[40, 72] / light[40, 24] == pytest.approx(0.25, rel=0.02)
