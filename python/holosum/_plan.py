import math
from collections.abc import Sequence

from typing_extensions import Unpack

from . import _native
from ._arrays import Array, Home, home_of
from ._autograd import differentiable
from ._keywords import Settings
from ._native import InputError, Report
from ._session import SHARED, Kept, Session, follow_arrays
from ._settings import overridden


class _Placed(Kept[_native.Plan]):
    """A native plan. A gradient keeps the one that its result came from."""

    def __init__(self, session: Session, home: Home, points: Array, settings: _native.Settings) -> None:
        super().__init__(session, home, _native.Evaluator.plan, points, settings)

    def forward(self, home: Home, weights: Array, fields: Array, verify: bool = False) -> Array:
        self.call(home, _native.Plan.forward, weights, verify, fields)
        return fields

    def adjoint(self, home: Home, fields: Array, values: Array, slopes: Array = None, verify: bool = False) -> Array:
        self.call(home, _native.Plan.adjoint, fields, verify, values, slopes)
        return values


class Plan:
    """The sum for fixed points, planned once and run both ways. With K a point's wave at amplitude 1 and phase 0:

        forward   field = the sum over the points of  weight * K
        adjoint   value = the sum over the texels of  conj(K) * field

    points: (N, 3), as for evaluate(), whose settings it takes. It copies them. A tensor that requires a gradient gets
    one from both calls, and is planned again whenever its values have changed.
    """

    def __init__(self, points: Array, **settings: Unpack[Settings]) -> None:
        self._begin(SHARED, overridden(_native.Settings(), settings), points)

    def _begin(self, session: Session, settings: _native.Settings, points: Array) -> None:
        self._session, self._settings = session, settings
        self._home = home_of(points)
        follow_arrays(settings, self._home)
        self._field_shape = tuple(settings.field()[1])
        self._tensor = points if hasattr(points, "requires_grad") else None
        self._planned: Array = None  # A copy of the tensor as it was planned, once it has required a gradient.
        self._place(points)

    @property
    def report(self) -> Report:
        """What this thread's latest call on the plan's evaluator found out."""
        return self._session.report

    def forward(self, weights: Array, *, out: Array = None, verify: bool = False) -> Array:
        """Complex weights (N,) to a field (H, W), or a batch (K, N) to (K, H, W).

        In colour they are (colours, N) or (K, colours, N), or (N,) for all colours alike.
        verify: measures the result against the sum in double, for report.error.
        """
        home = self._home_with(weights, out)
        placed = self._current()
        with home.current():
            weights = home.complexes(weights, "weights")
            if weights.shape == self._value_shape[-1:]:
                weights = home.convert(home.library.broadcast_to(weights, self._value_shape), "complex64")
            shape = self._batch(weights, self._value_shape, "weights") + self._field_shape

            def pull_back(gradient: Array, wanted: Sequence[bool]) -> list[Array]:
                return list(self._receive(placed, home, gradient, weights, wanted[1]))

            def run() -> Array:
                return placed.forward(home, weights, home.result(("complex64", list(shape)), out), verify)

            return differentiable(home, [weights, self._tracked], out, run, pull_back)

    def adjoint(self, field: Array, *, out: Array = None, verify: bool = False) -> Array:
        """A field (H, W) to complex values (N,), or a batch (K, H, W) to (K, N). Colours come before the last axes.

        verify: measures the result against the sum in double, for report.error.
        """
        home = self._home_with(field, out)
        placed = self._current()
        with home.current():
            field = home.complexes(field, "the field")
            shape = self._batch(field, self._field_shape, "the field") + self._value_shape

            def pull_back(gradient: Array, wanted: Sequence[bool]) -> list[Array]:
                light = placed.forward(home, gradient, home.empty("complex64", field.shape)) if wanted[0] else None
                return [light, self._receive(placed, home, field, gradient, True)[1] if wanted[1] else None]

            def run() -> Array:
                return placed.adjoint(home, field, home.result(("complex64", list(shape)), out), verify=verify)

            return differentiable(home, [field, self._tracked], out, run, pull_back)

    @property
    def _tracked(self) -> Array:
        return self._tensor if self._planned is not None or getattr(self._tensor, "requires_grad", False) else None

    def _place(self, points: Array) -> None:
        home = self._home
        with home.current():
            xyz = home.detached(home.reals(points, "points"))
            if xyz.ndim != 2 or xyz.shape[1] != 3:
                raise InputError(f"points must have the shape (N, 3), not {tuple(xyz.shape)}")
            self._placed = _Placed(self._session, home, xyz, self._settings)
        self._value_shape = (*self._field_shape[:-2], len(xyz))
        if self._tracked is not None:
            self._planned = points.detach().clone()

    def _home_with(self, *arrays: Array) -> Home:
        home = home_of(*arrays)
        if self._tracked is not None and home.library is not self._home.library:
            return self._home
        return home

    def _current(self) -> _Placed:
        # Only the values tell: a fused optimiser, or a change through .data, leaves a tensor's version as it was.
        if (points := self._tracked) is not None and (self._planned is None or not self._planned.equal(points)):
            self._place(points)
        return self._placed

    @staticmethod
    def _batch(array: Array, each: tuple[int, ...], name: str) -> tuple[int, ...]:
        batch = tuple(array.shape[: max(array.ndim - len(each), 0)])
        if tuple(array.shape[len(batch) :]) != each or math.prod(batch) == 0:
            raise InputError(f"{name} must have the shape {each}, or be a batch of those, not {tuple(array.shape)}")
        return batch

    @staticmethod
    def _receive(placed: _Placed, home: Home, field: Array, weights: Array, moving: bool) -> tuple[Array, Array]:
        """The field's adjoint and, if `moving`, the gradient of Re(the sum of weights * conj(that)) by the points."""
        slopes = home.empty("complex64", (*weights.shape, 3)) if moving else None
        values = placed.adjoint(home, field, home.empty("complex64", weights.shape), slopes)
        if slopes is None:
            return values, None
        return values, (weights.conj()[..., None] * slopes).real.reshape(-1, weights.shape[-1], 3).sum(0)
