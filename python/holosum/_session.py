"""The native evaluator behind an Evaluator and its plans, and the one way that calls reach it."""

import os
import sys
import threading
import warnings
import weakref
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from . import _native
from ._arrays import Home, refuse_derivatives
from ._native import InputError, Report

Answer = TypeVar("Answer")
Native = TypeVar("Native", _native.PictureSolver, _native.Plan, _native.SpotSolver)

_sessions: "weakref.WeakSet[Session]" = weakref.WeakSet()
_kept: "weakref.WeakSet[Kept[Any]]" = weakref.WeakSet()


class Note(UserWarning):
    """Something that holosum did and that the user may not expect, such as leaving out rows of a file."""


def _level_of_the_caller() -> int:
    """The stacklevel at which a warning names the first line outside this package."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back is not None and frame.f_code.co_filename.startswith(os.path.dirname(__file__) + os.sep):
        level, frame = level + 1, frame.f_back
    return level


class Session:
    def __init__(self) -> None:
        self.native = _native.Evaluator()
        self._lock = threading.Lock()
        self._latest = threading.local()
        _sessions.add(self)

    @property
    def report(self) -> Report:
        return getattr(self._latest, "report", None) or Report()

    def release(self) -> None:
        with self._lock:
            self.native = _native.Evaluator()

    def call(self, home: Home, work: Callable[..., Report], *arguments: object) -> None:
        """work(the native evaluator, *arguments, the current stream), in this thread's turn."""
        # Autograd tracks nothing inside a call that has a gradient.
        refuse_derivatives(arguments, "this call has no gradient")
        with self._lock:
            report = work(self.native, *map(home.export, arguments), home.stream())
        self._latest.report = report
        for note in report.notes:
            warnings.warn(note, Note, stacklevel=_level_of_the_caller())

    def ask(self, work: Callable[[], Answer]) -> Answer:
        """work(), in this thread's turn."""
        with self._lock:
            return work()

    def forget_after_fork(self) -> None:
        # The child has neither the parent's threads nor its GPU, and freeing them would wait for ever.
        self.native.abandon()
        self.native = _native.Evaluator()
        self._lock = threading.Lock()


class Kept(Generic[Native]):
    """A native plan or solver, which make(the native evaluator, *arguments, the current stream) gives."""

    def __init__(self, session: Session, home: Home, make: Callable[..., Native], *arguments: object) -> None:
        self._session = session
        self._native: Native | None = None

        def keep(*given: object) -> Report:
            self._native = make(*given)
            return getattr(self._native, "report", Report())

        session.call(home, keep, *arguments)
        _kept.add(self)

    @property
    def native(self) -> Native:
        if self._native is None:
            raise InputError("a plan or a solver does not outlast a fork: make it in the process that uses it")
        return self._native

    def call(self, home: Home, method: Callable[..., Report], *arguments: object) -> None:
        """method(the native object, *arguments, the current stream), in this thread's turn."""
        native = self.native
        self._session.call(home, lambda _, *given: method(native, *given), *arguments)

    def forget_after_fork(self) -> None:
        if self._native is not None:
            self._native.abandon()
        self._native = None


def _after_fork() -> None:
    for kept in _kept:
        kept.forget_after_fork()
    for session in _sessions:
        session.forget_after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def follow_arrays(settings: _native.Settings, home: Home) -> None:
    """Puts the work on the arrays' GPU, if they are on one."""
    if home.gpu is None:
        return
    device, theirs = settings.text("device"), f"cuda:{home.gpu}"
    if device in ("auto", "cuda"):
        settings.set("device", theirs)
    elif device != theirs:
        raise InputError(f"the arrays are on {theirs}, but device is {device}")


# The plain functions and plans share one, so that they too allocate only once.
SHARED = Session()
