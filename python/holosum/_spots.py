import math
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import _native
from ._arrays import NUMPY, Array, Home, home_of
from ._calibrate import counts_of
from ._keywords import Settings
from ._native import InputError, Report, Scene
from ._session import SHARED, Kept, Session, follow_arrays
from ._settings import overridden

Spots: TypeAlias = Array | Scene | str | os.PathLike[str]

_METRES = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6}


class Ghost(NamedTuple):
    """The brightest light that is no spot's."""

    intensity: float
    """Over the mean of the spots'."""
    position: tuple[float, ...]


class Rearrangement(Iterator[Array]):
    """The frames that carry atoms to their places. Each is made when it is asked for; len() counts them all."""

    traps: NDArray[np.int64]
    """For each place of the target, the row of the trap that its atom starts in."""
    planning_ms: float
    """How long the paths took to plan, without the solution for the target."""

    def __init__(self, frames: int, traps: list[int], planning_ms: float, advance: Callable[[], Array]) -> None:
        self._frames = self._left = frames
        self._advance = advance
        self.traps, self.planning_ms = np.array(traps, np.int64), planning_ms

    def __len__(self) -> int:
        return self._frames

    def __next__(self) -> Array:
        if self._left == 0:
            raise StopIteration
        frame = self._advance()
        self._left -= 1
        return frame


class SpotSolver:
    """Makes the frame for a list of spots, and keeps its solution to move them and to follow a camera.

    points: (N, 2) or (N, 3) in metres or, as slmsuite keeps them, (2, N) or (3, N); a Scene; a file; or "array:square".
    intensity: (N,), in any unit. By default the file's, or all alike. 0 switches a spot off.
    phase: (N,), in radians, for the spots to hold. By default the solver chooses; `hold_phases` takes the file's.
    charge, radius: (N,), of vortices and of discs behind a lens. By default the file's, or 0.
    The settings are those of render(), for one wavelength. Frames come in the same kind of array as the points.
    """

    def __init__(
        self,
        points: Spots,
        intensity: Array = None,
        *,
        phase: Array = None,
        charge: Array = None,
        radius: Array = None,
        **settings: Unpack[Settings],
    ) -> None:
        self._begin(SHARED, _native.Settings(), settings, points, intensity, (phase, charge, radius))

    def _begin(
        self,
        session: Session,
        base: _native.Settings,
        keywords: Settings,
        points: Spots,
        intensity: Array,
        more: tuple[Array, ...],
    ) -> None:
        self._route: object = None
        self._session = session
        self._settings = overridden(base, keywords, points if isinstance(points, str | os.PathLike) else None)
        self._by_columns: bool | None = None
        self._home = home = home_of(points, intensity)
        follow_arrays(self._settings, home)
        if isinstance(points, str | os.PathLike):
            points = _native.load(self._settings)
        if isinstance(points, Scene):
            self._settings.use_wavelengths_of(points)
            phase = points.phase if self._settings.text("hold-phases") == "true" else None
            radius = None if points.radius is None else points.radius.astype(np.float64) * self._scale_of(points)
            more = tuple(
                own if given is None else given for given, own in zip(more, (phase, points.charge, radius), strict=True)
            )
        with home.current():
            spots = self._read(home, points, intensity)
            more = tuple(
                one_each(home, values, len(spots[0]), name)
                for values, name in zip(more, ("phase", "charge", "radius"), strict=True)
            )
            self._kept = Kept(session, home, _native.Evaluator.solve_spots, *spots, *more, self._settings)
        self._layout = self._settings.frame()

    @property
    def frame(self) -> Array:
        """The latest frame's grey levels, (H, W), in a new array."""
        with self._home.current():
            frame = self._home.result(self._layout, None)
            self._kept.call(self._home, _native.SpotSolver.frame, frame)
        return frame

    @property
    def points(self) -> NDArray[np.float64]:
        """Where the spots are in the latest frame, (N, 3)."""
        return np.array(self._session.ask(self._kept.native.points)).reshape(-1, 3)

    @property
    def report(self) -> Report:
        """Of the latest call that made a frame."""
        return self._kept.native.report

    @property
    def uniformity(self) -> float:
        """1 - (max - min) / (max + min), of each spot's intensity over the one that it should have."""
        return self.report.uniformity or 0.0

    @property
    def efficiency(self) -> float:
        """The sum of the intensities."""
        return self.report.efficiency or 0.0

    @property
    def intensities(self) -> NDArray[np.float64]:
        """Of each spot in the latest frame, by the solver's model. A perfect single spot has 1."""
        intensities: NDArray[np.float64] = np.abs(self._values()) ** 2
        return intensities

    @property
    def phases(self) -> NDArray[np.float64]:
        """Of the light at each spot, in radians."""
        return np.angle(self._values())

    def worst_ghost(self) -> Ghost:
        """Looks for the latest frame's, which takes several steps' time."""
        intensity, position = self._session.ask(self._kept.native.worst_ghost)
        return Ghost(intensity, tuple(position))

    def move(
        self,
        points: Spots,
        intensity: Array = None,
        *,
        uniformity: float = 0.96,
        steps: int = 10,
        slack: float | None = 0.1,
        hold_depth: bool = False,
        out: Array = None,
    ) -> Array:
        """The frame for the same spots in other places. Each keeps its phase and, by default, its intensity.

        It ends at its first frame of that `uniformity`, or with the most even one of so many `steps`. A phase may stray
        by `slack` radians in a frame before it is pulled back. With None the move is made as in a sequence of lists.
        With `hold_depth`, the light of spots that are switched off is scattered, and the others stay as deep as they
        were. A Note tells of a frame whose uniformity is under 0.9, or which turns a phase by over 0.3 radians.
        """
        if isinstance(points, str | os.PathLike):
            points = _native.load(overridden(self._settings, {}, points))
        home = self._home_with(out)
        with home.current():
            frame = home.result(self._layout, out)
            # The solver plans on the host, so points that are there stay there.
            theirs = home_of(points, intensity)
            spots = self._read(home if theirs.gpu is not None else theirs, points, intensity)
            self._kept.call(home, _native.SpotSolver.move, *spots, uniformity, steps, slack, hold_depth, frame)
        return frame

    def rearrange(
        self,
        loaded: Array,
        target: Spots,
        intensity: Array = None,
        *,
        step: float | None = None,
        hold_depth: bool = False,
        uniformity: float = 0.96,
        steps: int = 10,
        out: Array = None,
    ) -> Rearrangement:
        """The frames that carry atoms to the `target`'s places, and drop the traps that are not needed.

        loaded: (N,), true for each spot that holds an atom.
        intensity: of each place. By default the target file's, or that of the trap that its atom starts in.
        step: the furthest that an atom goes in a frame. By default a third of a spot's radius.
        The other arguments are those of move(). From the first frame on, the solver's spots are the atoms, in the
        target's order. A move() or a correct() ends the rearrangement.
        """
        if isinstance(target, str | os.PathLike):
            target = _native.load(overridden(self._settings, {}, target))
        loaded, target, intensity = (
            own if own is None or isinstance(own, Scene) else home_of(own).to_host(own)
            for own in (loaded, target, intensity)
        )
        arguments = (
            NUMPY.reals(loaded, "loaded"),
            *self._read(NUMPY, target, intensity),
            step,
            hold_depth,
            uniformity,
            steps,
        )
        plan = self._session.ask(lambda: self._kept.native.rearrange(*arguments))
        self._route = route = object()
        home = self._home_with(out)

        def advance() -> Array:
            if self._route is not route:
                raise InputError("a later rearrangement has taken this one's place")
            with home.current():
                frame = home.result(self._layout, out)
                self._kept.call(home, _native.SpotSolver.advance, frame)
            return frame

        return Rearrangement(*plan, advance)

    def correct(self, measured: Array, *, gain: float = 0.8, out: Array = None) -> Array:
        """The next frame, from the intensity that a camera saw of each spot in the latest: (N,), in any unit.

        It makes up `gain` of what each spot lacks, and less once only noise is left. NaN is a spot that was not
        measured. The corrections add up, to a factor of 4 at most, and belong to the places where they were measured.
        With a fitted `bench`, `measured` may be the camera's picture, for read().
        """
        if len(shape := getattr(measured, "shape", ())) == 2 and math.prod(shape) != len(self._values()):
            measured = self.read(measured)
        home = self._home_with(out)
        with home.current():
            frame = home.result(self._layout, out)
            self._kept.call(home, _native.SpotSolver.correct, home.reals(measured, "measured"), gain, frame)
        return frame

    def read(self, picture: object) -> NDArray[np.float64]:
        """Each spot's intensity in a picture, (H, W) on the host, by the camera that the `bench` was fitted with.

        It is NaN for a spot that is out of the picture, out of focus or saturated. The brightest count is taken for
        saturated if it is the top of a range of 8 to 16 bits.
        """
        image = np.asarray(picture)
        top = float(image.max(initial=0))
        saturated = top >= 255 and math.log2(top + 1).is_integer()
        full = np.iinfo(np.uint16).max
        scale = (full if saturated else full - 1) / top if top > 0 else 1.0
        counts = counts_of(image, scale)
        return np.array(self._session.ask(lambda: _native.read_spots(self._kept.native, counts, full))) / scale

    def _values(self) -> NDArray[np.complex128]:
        return np.array(self._session.ask(self._kept.native.values))

    def _home_with(self, out: Array) -> Home:
        return self._home if out is None else home_of(out)

    def _read(self, home: Home, points: Array | Scene, intensity: Array) -> tuple[Array, Array]:
        """Rows of x, y and z in the settings' unit, and the intensities or None."""
        if isinstance(points, Scene):
            points, intensity = self._read_scene(points, intensity)
            xyz = home.reals(points, "points")
        else:
            given = home.reals(points, "points")
            # A shape such as (3, 2) is read as the first list was.
            if self._by_columns is None or given.ndim != 2 or max(given.shape) > 3:
                self._by_columns = is_by_columns(given)
            xyz = as_rows(home, given, self._by_columns, self._depth())
        return xyz, one_each(home, intensity, len(xyz), "intensity")

    def _scale_of(self, scene: Scene) -> float:
        """From the scene's unit to the settings'."""
        return scene.metres_per_unit or 1.0 if self._settings.text("units") == "auto" else 1.0

    def _read_scene(self, scene: Scene, intensity: Array) -> tuple[Array, Array]:
        if scene.points is None or (scene.metres_per_unit is None and self._settings.text("units") == "auto"):
            raise InputError('a list of spots needs a unit: give units="um", or name a column as in x_um')
        points = scene.points * self._scale_of(scene)
        if not points[:, 2].any():
            points[:, 2] = self._depth()
        if intensity is None and scene.amplitude is not None:
            intensity = scene.amplitude.astype(np.float64) ** 2
        return points, intensity

    def _depth(self) -> float:
        """The z of spots that have none, in the settings' unit."""
        settings = self._settings
        if settings.numbers("fourier-lens"):
            return 0.0
        distance = settings.numbers("distance")[0] / _METRES.get(settings.text("units"), 1.0)
        return distance if settings.text("side") == "front" else -distance


def one_each(home: Home, values: Array, count: int, name: str) -> Array:
    """A value for each spot, from those or from one for all; or None."""
    if values is None:
        return None
    values = home.reals(values, name)
    return home.reals(home.library.broadcast_to(values, (count,)), name) if values.ndim == 0 else values


def is_by_columns(points: Array) -> bool:
    return bool(points.ndim == 2 and points.shape[0] in (2, 3) and points.shape[1] not in (2, 3))


def as_rows(home: Home, points: Array, by_columns: bool, depth: float = 0.0) -> Array:
    """(N, 3), from spots with two or three coordinates. Those with two are put at `depth`."""
    rows = points.reshape(1, -1) if points.ndim == 1 else points.T if by_columns else points
    if rows.ndim != 2 or rows.shape[1] not in (2, 3):
        raise InputError(f"spots must have the shape (N, 2), (N, 3), (2, N) or (3, N), not {tuple(points.shape)}")
    if rows.shape[1] == 2:
        rows = home.library.concatenate([rows, home.library.full_like(rows[:, :1], depth)], 1)
    return home.reals(rows, "points")
