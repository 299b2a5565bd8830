"""calibrate() and `holosum calibrate`, on a small bench with slmsuite's interface."""

import os
import struct
import subprocess
import zlib

import numpy as np
import pytest

import holosum

PROGRAM = os.environ.get("HOLOSUM_PROGRAM")
needs_program = pytest.mark.skipif(not PROGRAM, reason="HOLOSUM_PROGRAM does not name the application")
DISTANCE = 5e-3


class Devices:
    """Both the modulator and the camera, which is upside down and has two pixels to each of the modulator's."""

    shape, pitch_um, wav_um, bitdepth, dtype, bitresolution = (64, 80), (8, 8), 0.532, 8, np.uint8, 4096

    def __init__(self):
        y, x = np.mgrid[-1:1:128j, -1:1:160j]
        self.beam, self.wavefront = np.exp(-0.4 * (x - 0.2) ** 2 - 0.3 * y**2), 0.4 * x * x - 0.3 * x * y + 0.2 * y**3
        self.random, self.exposure, self.photographs = np.random.default_rng(3), 1e-4, []
        self.iris, self.tilt = 0.5, 0  # Its half-width and its middle in y, in cycles per pixel.

    def set_phase(self, levels, settle):
        assert settle and levels.dtype == self.dtype
        self.levels = levels
        self.photographs.append(None)

    def set_exposure(self, seconds):
        self.exposure = seconds

    def get_exposure(self):
        return self.exposure

    def flush(self):
        pass

    def get_image(self):
        phase = np.kron(self.levels / 240, np.ones((2, 2)))
        phase = 0.7 * phase + 0.15 * (np.roll(phase, 1, 0) + np.roll(phase, -1, 1))
        field = np.pad(self.beam * (np.exp(2j * np.pi * (phase + self.wavefront)) + 0.12), 48)
        fy, fx = np.meshgrid(*(np.fft.fftfreq(n, 0.5) for n in field.shape), indexing="ij")
        path = np.exp(1j * np.pi * 532e-9 * DISTANCE / 8e-6**2 * (fx**2 + fy**2)) * (
            np.maximum(abs(fx), abs(fy + self.tilt)) < self.iris
        )
        light = abs(np.fft.ifft2(np.fft.fft2(field) * path)[-41:40:-1, -41:40:-1]) ** 2
        self.photographs[-1] = (self.random.poisson(3e4 * self.exposure * light) + 10).clip(0, 4095).astype(np.uint16)
        return self.photographs[-1]


@pytest.fixture(scope="module")
def calibrated():
    devices = Devices()
    return devices, holosum.calibrate(devices, devices, distance=DISTANCE, device="cpu")


def test_finds_the_beam_the_wavefront_and_the_response(calibrated):
    devices, bench = calibrated
    beam, wavefront = (own.reshape(64, 2, 80, 2).mean((1, 3)) for own in (devices.beam, devices.wavefront))
    assert bench.held_out_error < 0.05 and bench.seen_error < 0.05
    assert np.corrcoef(bench.beam.flat, beam.flat)[0, 1] > 0.99
    assert np.mean(bench.beam**2) == pytest.approx(1, rel=1e-4)
    assert np.std(bench.wavefront - wavefront) < 0.03
    assert bench.response[224] - bench.response[32] == pytest.approx(192 / 240, abs=0.02)
    assert devices.exposure == 1e-4


def test_a_reconstruction_through_the_bench_is_what_the_camera_sees(calibrated):
    _, bench = calibrated
    devices = Devices()
    devices.set_exposure(0.01)
    devices.set_phase(np.random.default_rng(4).integers(0, 256, devices.shape, np.uint8), settle=True)
    seen = devices.get_image()[-8:7:-1, -8:7:-1].reshape(64, 2, 80, 2).mean((1, 3))
    known = {"size": (80, 64), "pitch": 8e-6, "wavelength": 532e-9, "encoding": "phase", "focus": DISTANCE}
    fitted, ideal = (holosum.reconstruct(devices.levels, bench=own, **known) for own in (bench, "ideal"))
    assert np.corrcoef(fitted.flat, seen.flat)[0, 1] > 0.98
    assert np.corrcoef(ideal.flat, seen.flat)[0, 1] < 0.9


def test_a_bench_is_a_file_that_numpy_opens_and_writes(calibrated, tmp_path):
    _, bench = calibrated
    with np.load(os.fspath(bench)) as file:
        arrays = dict(file)
    assert np.array_equal(arrays["wavefront_0"], bench.wavefront) and list(arrays["size"]) == [80, 64]

    def saved_over(save=np.savez, **changes):
        save(tmp_path / "edited.npz", **arrays | changes)
        bench.save(tmp_path / "edited.npz")
        with np.load(tmp_path / "edited.npz") as file:
            return dict(file)

    both = saved_over(wavelengths=[638e-9], wavefront_0=np.asfortranarray(2.0 * bench.wavefront, float))
    assert list(both["wavelengths"]) == pytest.approx([638e-9, 532e-9])
    assert np.array_equal(both["wavefront_0"], 2 * both["wavefront_1"])
    for cause, changes in {
        "compressed": {"save": np.savez_compressed},
        "version 2": {"holosum_bench": 2},
        "beam_0 has the shape": {"beam_0": bench.beam.T},
        "not finite": {"response_0": bench.response * np.nan},
        "another modulator": {"pitch": [4e-6, 4e-6]},
    }.items():
        with pytest.raises(holosum.InputError, match=cause):
            saved_over(**changes)
    bench.save(tmp_path / "lab.bench")  # It stands for its latest file.
    bench.save_picture(tmp_path / "bench.png")
    assert (tmp_path / "bench.png").read_bytes().startswith(b"\x89PNG")


def test_faults_name_their_cause():
    devices = Devices()
    with pytest.raises(holosum.InputError, match="one wavelength at a time"):
        holosum.calibrate(devices, devices, wavelength=[532e-9, 638e-9])
    with pytest.raises(holosum.InputError, match="the modulator has 80x64"):
        holosum.calibrate(devices, devices, size=(64, 80))
    with pytest.raises(holosum.InputError, match="too near"):
        holosum.calibrate(devices, devices, distance=1e-4)
    devices.get_image = lambda: np.zeros((100, 100, 3))
    with pytest.raises(holosum.InputError, match=r"shape \(H, W\)"):
        holosum.calibrate(devices, devices)
    devices.get_image = lambda: np.zeros((100, 100))
    with pytest.raises(holosum.InputError, match="is dark"):
        holosum.calibrate(devices, devices)
    devices.get_image = lambda: 1 / 0
    with pytest.raises(ZeroDivisionError):
        holosum.calibrate(devices, devices)
    assert devices.exposure == 1e-4


def write_png(path, counts):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">2I5B", *counts.shape[::-1], 16, 0, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in counts))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + rows) + chunk(b"IEND"))


def stripes(file):
    """Writes a picture that fills the modulator, and returns its amplitudes."""
    y, x = np.mgrid[:64, :80]
    grey = 0.7 + 0.2 * np.sin(x / 5) * np.cos(y / 7 + x / 20)
    write_png(file, 65535 * grey)
    return ((grey + 0.055) / (grey.max() + 0.055)) ** 1.2


@pytest.mark.filterwarnings("ignore::holosum.Note")
@pytest.mark.parametrize(("flip", "rows"), [(False, 0), (True, 0), (False, 2)])
def test_a_camera_wins_back_what_dust_costs_a_picture(calibrated, tmp_path, flip, rows):
    devices, want = Devices(), stripes(tmp_path / "stripes.png")
    y, x = np.mgrid[:128, :160]
    devices.beam *= 1 - 0.4 * np.exp(-((x - 50) ** 2 + (y - 45) ** 2) / 300)
    angle = rows * 8e-6 / DISTANCE  # The carrier lowers the picture by so many rows.
    devices.iris, devices.tilt = 0.2, angle * 8e-6 / 532e-9
    settings = {"bench": calibrated[1], "distance": DISTANCE, "fill": 1, "device": "cpu", "aperture": 0.4}
    settings |= {"encoding": "double-phase", "source_phase": "smooth", "flip_x": flip, "carrier": (0, angle)}

    def psnr(frame):
        devices.set_exposure(0.5)
        devices.set_phase(frame, settle=True)
        light = np.roll(devices.get_image()[::-1, ::-1] - 10.0, -2 * rows, 0)[7:135, 7:167]
        seen = np.sqrt(light.reshape(64, 2, 80, 2).mean((1, 3)).clip(0))[:, :: -1 if flip else 1]
        return -10 * np.log10(np.mean(want**2) - np.mean(seen * want) ** 2 / np.mean(seen**2))

    before = psnr(holosum.render(tmp_path / "stripes.png", **settings))
    devices.set_exposure(1e-4)
    frame = holosum.refine(devices, devices, tmp_path / "stripes.png", **settings)
    assert np.array_equal(devices.levels, frame) and devices.exposure == 1e-4
    assert psnr(frame) > before + 4
    assert holosum.report().psnr_db == pytest.approx(psnr(frame), abs=1.5)


@pytest.mark.filterwarnings("ignore::holosum.Note")
def test_refining_names_what_stands_in_its_way(calibrated, tmp_path):
    devices, picture = Devices(), tmp_path / "stripes.png"
    stripes(picture)
    usual = {"bench": calibrated[1], "distance": DISTANCE, "device": "cpu"}
    for cause, changes in {
        "only a fitted bench": {"bench": "ideal"},
        "a digital lens": {"lens": 1},
        "camera's focus": {"distance": 3 * DISTANCE},
        "only an optimised picture": {"optimise": 0},
        "at least 1": {"rounds": 0},
    }.items():
        with pytest.raises(holosum.InputError, match=cause):
            holosum.refine(devices, devices, picture, **usual | changes)
    upright = devices.get_image
    devices.get_image = lambda: np.roll(upright(), 50, 1)
    with pytest.raises(holosum.InputError, match="has moved"):
        holosum.refine(devices, devices, picture, **usual)
    devices.get_image = lambda: upright()[1:]
    with pytest.raises(holosum.InputError, match="175x142 pixels"):
        holosum.refine(devices, devices, picture, **usual)


@needs_program
def test_the_command_line_fits_a_folder(calibrated, tmp_path):
    devices, bench = calibrated
    folder, output = tmp_path / "lab", tmp_path / "lab.bench"

    def run(*arguments):
        return subprocess.run([PROGRAM, "calibrate", folder, *arguments], capture_output=True, text=True, check=False)

    assert "either --patterns" in run().stderr
    assert run("--patterns", "--size", "80x64", "--distance", "5mm").returncode == 0
    assert "holds a calibration already" in run("--patterns").stderr
    assert "frame-01.png has no photo-01" in run("-o", output).stderr
    for number, counts in enumerate(devices.photographs, 1):
        write_png(folder / f"photo-{number:02}.png", 16 * counts)
    write_png(folder / "photo-05.png", 0 * devices.photographs[4])
    dark = run("-o", output)
    assert dark.returncode == 2 and "photo-05.png is dark" in dark.stderr
    assert os.listdir(tmp_path) == ["lab"]

    write_png(folder / "photo-05.png", 16 * devices.photographs[4])
    assert "on those kept back" in run("-o", output, "--camera-pitch", "4um").stderr
    with np.load(output) as file:
        assert np.std(file["wavefront_0"] - bench.wavefront) < 0.01
    assert (tmp_path / "lab.bench.532nm.png").exists()
