"""Frames for a stream of pictures."""

from typing_extensions import Unpack

from . import _native
from ._arrays import Array, Home, home_of, refuse_derivatives
from ._keywords import Settings
from ._native import InputError, Report
from ._session import Kept, Session, follow_arrays
from ._settings import overridden


class PictureSolver:
    """Makes the frames for one picture after another, as from a film or a depth camera.

    It keeps its plan, and starts each picture from its last frames wherever those still fit. The settings are those of
    render(). It works on the GPU that its first picture is on, or else on `device`.
    """

    def __init__(self, *, frames: int | None = None, **settings: Unpack[Settings]) -> None:
        self._begin(Session(), overridden(_native.Settings(), settings), frames)

    def _begin(self, session: Session, settings: _native.Settings, frames: int | None) -> None:
        if frames is not None:
            settings.set("frames", [frames])
        self._session = session
        self._settings = settings
        self._layout = settings.frames()
        self._kept: Kept[_native.PictureSolver] | None = None
        self._report = Report()

    @property
    def report(self) -> Report:
        """Of the latest update."""
        return self._report

    def update(self, picture: Array, depth: Array = None, *, steps: int | None = None, out: Array = None) -> Array:
        """The frames for the next picture, as render() gives them, and in the same kind of array.

        picture: (H, W), or (H, W, 3) in colour. Bytes are levels of sRGB, and other numbers are intensities.
        depth: its depth map, of any size. Without one, the picture is flat.
        steps: by default the setting `optimise`, or else a few. With 0 the frames are plain, and have no `psnr_db`.
        out: an array to fill, in place of a new one.
        """
        if steps is not None and (isinstance(steps, bool) or not hasattr(steps, "__index__") or not 0 <= steps < 2**31):
            raise InputError(f"steps must be a whole number from 0 on, not {steps!r}")
        refuse_derivatives([picture, depth], "a frame's whole grey levels have no gradient")
        home = home_of(picture, depth, out)
        with home.current():
            arrays = _pixels(home, picture, "the picture"), None if depth is None else _pixels(home, depth, "depth")
            frames = home.result(self._layout, out)
            if self._kept is None:
                follow_arrays(self._settings, home)
                self._kept = Kept(self._session, home, _native.Evaluator.solve_pictures, self._settings)
            self._kept.call(home, _native.PictureSolver.update, *arrays, steps, frames)
        self._report = self._session.report
        return frames


def _pixels(home: Home, values: Array, name: str) -> Array:
    """In bytes or words if it has those, and otherwise in floats."""
    array = home.adopt(values)
    for dtype in ("uint8", "uint16"):
        if array.dtype == getattr(home.library, dtype, None):
            return home.convert(array, dtype)
    if home.kind(array) == "c":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return home.convert(home.reals(array, name), "float32")
