import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from typing_extensions import Self, Unpack

from . import _native
from ._arrays import Array, Home, home_of
from ._autograd import differentiable
from ._keywords import Options, Settings
from ._live import PictureSolver
from ._native import InputError, Report, Scene
from ._pictures import is_picture, scene_of
from ._plan import Plan
from ._session import Session, follow_arrays
from ._settings import overridden
from ._spots import SpotSolver, as_rows, is_by_columns

Points: TypeAlias = Array | Scene | str | os.PathLike[str]
Lengths: TypeAlias = float | Sequence[float] | str | None

_Native = _native.Evaluator


class Evaluator:
    """Keeps settings, and its devices' memory, from call to call. A call's own keywords override the settings.

    Any threads may share one, and then take turns.
    """

    def __init__(self, **settings: Unpack[Settings]) -> None:
        self._settings = overridden(_native.Settings(), settings)
        self._session = Session()

    @property
    def report(self) -> Report:
        """What this thread's latest call found out."""
        return self._session.report

    def release(self) -> None:
        """Frees the memory that it keeps. Results and plans stay valid, and the evaluator usable."""
        self._session.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def evaluate(
        self,
        points: Points,
        amplitude: Array = None,
        phase: Array = None,
        size: Sequence[int] | str | None = None,
        pitch: Lengths = None,
        wavelength: Lengths = None,
        *,
        colours: Array = None,
        frame: int = 0,
        out: Array = None,
        **settings: Unpack[Options],
    ) -> Array:
        """Sums the field of some points: complex64, (H, W) or (colours, H, W), in the same kind of array.

        points: (N, 3) in metres, z < 0 being behind the hologram; (N, 5) with amplitude and phase; a Scene; or a file.
        amplitude: (N,), or one for all. By default 1, or the brightness of `colours`, which are (N, 3) in sRGB.
        phase: (N,), or one for all, in radians. By default random, from `seed` and `frame`.
        size: (W, H) in texels, by default (1920, 1080).
        pitch: by default 8e-6. It may be (x, y).
        wavelength: by default 532e-9. Several make a field in colour.
        out: an array to fill, in place of a new one.
        """
        common = {"size": size, "pitch": pitch, "wavelength": wavelength}
        keywords = {name: value for name, value in common.items() if value is not None} | settings
        if isinstance(points, Scene | str | os.PathLike):
            return self._evaluate_scene(*self._scene(points, keywords, amplitude, phase, colours), frame, out)
        chosen = overridden(self._settings, keywords)
        home = home_of(points, amplitude, phase, colours, out)
        follow_arrays(chosen, home)
        with home.current():
            sources = _sources(home, chosen, points, amplitude, phase, colours)
            if home.is_tracked(sources[3]):
                raise InputError("colours have no gradient: pass colours.detach(), or give each colour's amplitude")
            if any(map(home.is_tracked, sources)) and chosen.text("units") == "model":
                raise InputError('a model has no gradients: pass points.detach(), or leave out units="model"')

            def run() -> Array:
                field = home.result(chosen.field(), out)
                self._session.call(home, _Native.evaluate, *sources, chosen, frame, field)
                return field

            def pull_back(gradient: Array, wanted: Sequence[bool]) -> list[Array]:
                count = len(sources[0])
                shapes = zip([(count, 3), (count,), (count,)], wanted, strict=False)
                found = [home.empty("float32", shape) if needed else None for shape, needed in shapes]
                self._session.call(home, _Native.pull_back_field, *sources, chosen, frame, gradient, *found)
                return [*found, None]

            return differentiable(home, sources, out, run, pull_back)

    def render(
        self,
        points: Points,
        amplitude: Array = None,
        phase: Array = None,
        *,
        colours: Array = None,
        frames: int | None = None,
        out: Array = None,
        **settings: Unpack[Settings],
    ) -> Array:
        """The finished frames, as the command line writes them: as encode()'s, with a first axis for several `frames`.

        The arguments are those of evaluate(). A model's frames are optimised; for an array, give units="model".
        The report has their `psnr_db`, and the `recipe` that reconstruct() goes by. Behind a `fourier_lens`, points are
        spots, in any shape that a SpotSolver takes, and the report has their `uniformity` and `efficiency`.

        An array with two sides of 16 or more is a picture: (H, W), or (H, W, 3) in colour, with `depth` as another
        array if it has one. It may also be a stack of planes, (planes, H, W), or a complex field. Bytes are levels of
        sRGB, and other numbers are intensities.
        """
        if (has_pixels := is_picture(points, settings)) or isinstance(points, Scene | str | os.PathLike):
            scene, chosen = self._scene(points, settings, amplitude, phase, colours)
            home = home_of(points if has_pixels else None, out)
        else:
            scene, chosen = None, overridden(self._settings, settings)
            home = home_of(points, amplitude, phase, colours, out)
        if frames is not None:
            chosen.set("frames", [frames])
        follow_arrays(chosen, home)
        with home.current():
            levels = home.result(chosen.frames(), out)
            if scene is None:
                sources = _sources(home, chosen, points, amplitude, phase, colours)
                if any(map(home.is_tracked, sources)):
                    raise InputError("a frame's whole grey levels have no gradient: pass points.detach()")
                self._session.call(home, _Native.render, *sources, chosen, levels)
            else:
                self._session.call(home, _Native.render_scene, scene, chosen, levels)
            return levels

    def plan(self, points: Array, **settings: Unpack[Settings]) -> Plan:
        """A Plan with this evaluator's settings and devices."""
        plan = Plan.__new__(Plan)
        plan._begin(self._session, overridden(self._settings, settings), points)
        return plan

    def picture_solver(self, *, frames: int | None = None, **settings: Unpack[Settings]) -> PictureSolver:
        """A PictureSolver with this evaluator's settings and devices."""
        solver = PictureSolver.__new__(PictureSolver)
        solver._begin(self._session, overridden(self._settings, settings), frames)
        return solver

    def spot_solver(
        self,
        points: Points,
        intensity: Array = None,
        *,
        phase: Array = None,
        charge: Array = None,
        radius: Array = None,
        **settings: Unpack[Settings],
    ) -> SpotSolver:
        """A SpotSolver with this evaluator's settings and devices."""
        solver = SpotSolver.__new__(SpotSolver)
        solver._begin(self._session, self._settings, settings, points, intensity, (phase, charge, radius))
        return solver

    def encode(self, field: Array = None, *, out: Array = None, **settings: Unpack[Settings]) -> Array:
        """Turns a field into a modulator's grey levels: of the same shape, in uint8, or uint16 for over 8 bits.

        Give it the settings that the field was evaluated with. A test `pattern` needs no field.
        """
        chosen = overridden(self._settings, settings)
        home = home_of(field, out)
        follow_arrays(chosen, home)
        with home.current():
            if field is not None:
                field = home.detached(_hologram(home, field, chosen, "size" in settings, frames_too=False))
            elif chosen.text("pattern") == "none":
                raise TypeError("encode() needs a field, or a pattern")
            frame = home.result(chosen.frame(), out)
            self._session.call(home, _Native.encode, field, chosen, frame)
            return frame

    def reconstruct(self, hologram: Array, *, out: Array = None, **settings: Unpack[Settings]) -> Array:
        """The linear intensity that a field or a frame shows at `focus`: float32, (H, W) or (colours, H, W).

        `focus` is a distance on `side`, by default `distance`. Several add a first axis. Behind a `fourier_lens` it is
        from the back focus, and the image is of `field_of_view` about `look_at`, in square pixels.
        """
        chosen = overridden(self._settings, settings)
        home = home_of(hologram, out)
        follow_arrays(chosen, home)
        with home.current():
            light = _hologram(home, hologram, chosen, "size" in settings, frames_too=True)
            if home.is_tracked(hologram) and home.kind(light) != "c":
                raise InputError("a frame's whole grey levels have no gradient: reconstruct a complex field")

            def run() -> Array:
                image = home.result(chosen.image(), out)
                self._session.call(home, _Native.reconstruct, light, chosen, image)
                return image

            def pull_back(gradient: Array, wanted: Sequence[bool]) -> list[Array]:
                found = home.empty("complex64", light.shape)
                self._session.call(home, _Native.pull_back_image, light, chosen, gradient, found)
                return [found]

            return differentiable(home, [light], out, run, pull_back)

    def _scene(self, source: Points, keywords: Mapping[str, Any], *columns: Array) -> tuple[Scene, _native.Settings]:
        if any(column is not None for column in columns):
            raise TypeError("a scene brings its own amplitudes, phases and colours; pass scene.points instead")
        scene, chosen = scene_of(source, self._settings, keywords)
        chosen.use_wavelengths_of(scene)
        return scene, chosen

    def _evaluate_scene(self, scene: Scene, chosen: _native.Settings, frame: int, out: Array) -> Array:
        home = home_of(out)
        follow_arrays(chosen, home)
        with home.current():
            field = home.result(chosen.field(), out)
            self._session.call(home, _Native.evaluate_scene, scene, chosen, frame, field)
            return field


def _sources(
    home: Home, settings: _native.Settings, points: Array, amplitude: Array, phase: Array, colours: Array
) -> list[Array]:
    points = home.reals(points, "points")
    if points.shape[1:] not in ((3,), (5,)) and settings.numbers("fourier-lens"):
        points = as_rows(home, points, is_by_columns(points))
    if points.ndim == 1 and len(points) == 3:
        points = points.reshape(1, 3)
    if points.ndim != 2 or points.shape[1] not in (3, 5):
        raise InputError(f"points must have the shape (N, 3) or (N, 5), not {tuple(points.shape)}")
    if points.shape[1] == 5:
        if amplitude is not None or phase is not None:
            raise TypeError("points of the shape (N, 5) bring their own amplitude and phase")
        points, amplitude, phase = home.reals(points[:, :3], "points"), points[:, 3], points[:, 4]
    count = len(points)

    def column(values: Array, name: str, *shapes: tuple[int, ...]) -> Array:
        array = None if values is None else home.reals(values, name)
        if array is not None and array.shape not in shapes:
            raise InputError(f"{name} must have the shape {shapes[0]} for {count} points, not {tuple(array.shape)}")
        return array

    each = (count,), (count, 1), (), (1,)
    return [
        points,
        column(amplitude, "amplitude", *each),
        column(phase, "phase", *each),
        column(colours, "colours", (count, 3)),
    ]


def _hologram(home: Home, values: Array, settings: _native.Settings, size_given: bool, frames_too: bool) -> Array:
    """A field or a frame in its proper dtype. Sets the size from its shape."""
    array = home.adopt(values)
    if array.ndim not in (2, 3):
        raise InputError(f"a hologram has the shape (H, W) or (colours, H, W), not {tuple(array.shape)}")
    if not size_given:
        settings.set("size", [array.shape[-1], array.shape[-2]])
    shape = settings.field()[1]
    if list(array.shape) not in (shape, [1, *shape]):
        raise InputError(
            f"the hologram has the shape {tuple(array.shape)}, but size and wavelength describe {tuple(shape)}; "
            "one in colour is (colours, H, W), and needs a wavelength for each"
        )
    if home.kind(array) == "c":
        return home.convert(array, "complex64")
    if not frames_too:
        raise TypeError(f"a field is complex, not {array.dtype}")
    dtype = settings.frame()[0]
    levels = home.convert(array, dtype)
    if levels.dtype != array.dtype and (home.convert(levels, "float64") != home.convert(array, "float64")).any():
        raise InputError(f"a frame holds whole grey levels that fit {dtype}, and a field is complex; see bits")
    return levels
