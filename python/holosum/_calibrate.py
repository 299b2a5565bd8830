"""Measures a real modulator and its optics with a camera."""

import os
import tempfile
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import _native
from ._arrays import home_of
from ._keywords import File, Settings
from ._native import InputError, Scene
from ._session import SHARED
from ._settings import overridden

_MOST_COUNTS = 65535
Answer = TypeVar("Answer")


class Bench:
    """What calibrate() found. It stands for its file, so it can be given as bench= whether or not it has been saved."""

    def __init__(self, native: _native.Bench, shape: tuple[int, ...]) -> None:
        self._native = native
        self._file: str | None = None
        self.seen_error = native.seen_error
        """The rms error of the predicted amplitude over the rms amplitude, on the photographs that were fitted."""
        self.held_out_error = native.held_out_error
        """The same on those that were kept back."""
        self.beam = native.beam.reshape(shape)
        """The amplitude at each pixel, with a mean square of 1."""
        self.wavefront = native.wavefront.reshape(shape)
        """At each pixel, in turns."""
        self.response = native.response
        """The phase of each grey level, in turns."""
        self.report = native.report
        """The device, the notes, and the fit's time as evaluate_ms."""

    def save(self, file: File) -> None:
        """If the file is a bench of the same modulator, its other wavelengths stay. Any other file is refused."""
        self._native.save(file)
        self._file = os.path.abspath(file)

    def save_picture(self, file: File) -> None:
        """The beam, the wavefront and the response side by side, as PNG, BMP or TIFF."""
        self._native.save_picture(file)

    def __fspath__(self) -> str:
        if self._file is None or not os.path.exists(self._file):
            self._folder = tempfile.TemporaryDirectory(prefix="holosum-")
            self._file = os.path.join(self._folder.name, "unsaved.bench")
            self._native.save(self._file)
        return self._file

    def __repr__(self) -> str:
        return f"<Bench that misses by {self.seen_error:.1%}, and by {self.held_out_error:.1%} on those kept back>"


def counts_of(picture: object, scale: float = 1.0) -> NDArray[np.uint16]:
    """A camera's picture, times `scale`."""
    image = np.asarray(picture)
    if image.ndim != 2 or image.dtype.kind not in "fiu" or not np.isfinite(image).all():
        raise InputError(f"the camera must give finite counts of shape (H, W), not {image.dtype} of {image.shape}")
    if scale != 1 or image.dtype.kind != "u" or image.itemsize > 2:
        image = np.rint(image * scale).clip(0, _MOST_COUNTS)
    return np.ascontiguousarray(image, np.uint16)


def _described(slm: Any, keywords: Settings, file: File | None = None) -> _native.Settings:
    """The settings, with what the modulator says of itself where they do not."""
    own = {
        "size": tuple(slm.shape)[::-1],
        "pitch": np.asarray(slm.pitch_um) / 1e6,
        "wavelength": slm.wav_um / 1e6,
        "bits": str(slm.bitdepth),
    }
    settings = overridden(overridden(_native.Settings(), own), keywords, file)
    scaling = getattr(slm, "phase_scaling", 1)  # Below 1, the whole range is over a turn at this wavelength.
    if scaling != 1 and not settings.text("lut") and not settings.numbers("two-pi"):
        settings.set("two-pi", [2**slm.bitdepth * scaling])
    if tuple(settings.frame()[1][-2:]) != tuple(slm.shape):
        raise InputError(f"size is {settings.text('size')}, but the modulator has {slm.shape[1]}x{slm.shape[0]} pixels")
    return settings


def _with_instruments(slm: Any, camera: Any, dtype: str, work: Callable[..., Answer], *arguments: object) -> Answer:
    """work(show, photograph, the full scale, the exposure, *arguments). The camera gets its exposure back."""
    top = int(camera.bitresolution) - 1
    scale = min(1.0, _MOST_COUNTS / max(top, 1))

    def show(levels: bytes) -> None:
        slm.set_phase(np.frombuffer(levels, dtype).reshape(slm.shape).astype(slm.dtype), settle=True)

    def photograph(seconds: float) -> NDArray[np.uint16]:
        camera.set_exposure(seconds)
        camera.flush()
        return counts_of(camera.get_image(), scale)

    exposure = camera.get_exposure()
    try:
        return work(show, photograph, round(top * scale), exposure, *arguments)
    finally:
        camera.set_exposure(exposure)


def calibrate(slm: Any, camera: Any, /, **settings: Unpack[Settings]) -> Bench:
    """Shows patterns on a modulator, takes at most 32 photographs, and fits a model of the bench to them.

    Both devices have slmsuite's interface, and the size, pitch, wavelength and bits come from `slm`. Give the camera's
    `distance` and `side`, or `fourier_lens`, and any `aperture`. A `correction`, and a `lut` or `two_pi`, are the
    start. A camera that is dark, saturated, stale or moved raises InputError, and so does a fit that fails its check.
    """
    known = _described(slm, settings)
    pitch = None if getattr(camera, "pitch_um", None) is None else np.mean(camera.pitch_um) / 1e6
    native = _with_instruments(slm, camera, known.frame()[0], _native.calibrate, pitch, known)
    SHARED.call(home_of(), lambda *_: native.report)
    return Bench(native, tuple(slm.shape))


def refine(
    slm: Any, camera: Any, scene: Scene | File, /, rounds: int = 10, **settings: Unpack[Settings]
) -> NDArray[Any]:
    """Renders a model's frame through a fitted `bench`, and corrects it from photographs by that bench's camera.

    The devices are those of calibrate(), and the settings those of render(). Each round takes one photograph. The best
    frame is returned and left on the modulator, and report().psnr_db is its PSNR as the camera sees it.
    """
    known = _described(slm, settings, None if isinstance(scene, Scene) else scene)
    dtype, shape = known.frame()
    frame = np.empty(shape, dtype)
    model = scene if isinstance(scene, Scene) else _native.load(known)
    report = _with_instruments(slm, camera, dtype, _native.refine, model, known, frame, rounds)
    SHARED.call(home_of(), lambda *_: report)
    return frame
