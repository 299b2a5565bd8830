"""NumPy's, PyTorch's and CuPy's arrays, on their way to the native module and back.

A result is allocated by the caller's own library, so it lives as long as any of that library's arrays, and its memory
is reused by that library's rules. Neither PyTorch nor CuPy is ever imported here.
"""

import functools
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from ._native import InputError

Array: TypeAlias = Any

_NO_ORDERING = -1  # As DLPack's stream.


@dataclass(frozen=True, slots=True)
class Home:
    """The library and the device of a call's arrays. This class serves NumPy, and CuPy nearly so."""

    library: ModuleType
    gpu: int | None = None

    def current(self) -> AbstractContextManager[object]:
        """Makes the device the library's current one."""
        return nullcontext()

    def adopt(self, values: object) -> Array:
        return self.library.asarray(values)

    def to_host(self, array: Array) -> Array:
        return np.asarray(array if self.gpu is None else array.get())

    def kind(self, array: Array) -> str:
        """NumPy's letter for the dtype."""
        return str(array.dtype.kind)

    def convert(self, array: Array, dtype: str) -> Array:
        """The array itself, if it is contiguous and has that dtype."""
        return array.astype(dtype, order="C", copy=False)

    def empty(self, dtype: str, shape: Sequence[int]) -> Array:
        return self.library.empty(shape, dtype)

    def is_writable(self, array: Array) -> bool:
        return bool(array.flags.c_contiguous and getattr(array.flags, "writeable", True))

    def is_tracked(self, array: Array) -> bool:
        """Whether results that come from it need a gradient."""
        return False

    def refuse_tangent(self, array: Array) -> None:
        """Raises if it carries a derivative of forward mode, which a result would lack."""

    def detached(self, array: Array) -> Array:
        """The same memory, outside any graph."""
        return array

    def mark_written(self, array: Array) -> None:
        """Tells the library that it changes in place."""

    def stream(self) -> int | None:
        """The library's current CUDA stream, which orders a call with all its arrays."""
        return None

    def export(self, argument: Any) -> object:
        """What the native module takes."""
        return argument

    def complexes(self, values: object, name: str) -> Array:
        array = self.adopt(values)
        if self.kind(array) not in "cfiub":
            raise TypeError(f"{name} must hold numbers, not {array.dtype}")
        return self.convert(array, "complex64")

    def reals(self, values: object, name: str) -> Array:
        """As float32 or float64, whichever loses nothing."""
        array = self.adopt(values)
        kind = self.kind(array)
        if kind not in "fiub":
            raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
        return self.convert(array, "float32" if kind == "f" and array.itemsize <= 4 else "float64")

    def result(self, layout: tuple[str, list[int]], out: Array) -> Array:
        dtype, shape = layout
        if out is None:
            return self.empty(dtype, shape)
        if not (
            _home_of(out) is self
            and out.dtype == getattr(self.library, dtype)
            and list(out.shape) == shape
            and self.is_writable(out)
        ):
            place = "the CPU" if self.gpu is None else f"cuda:{self.gpu}"
            raise InputError(
                f"out must be a contiguous, writable {self.library.__name__} array of {dtype}, "
                f"with the shape {tuple(shape)}, on {place}"
            )
        self.mark_written(out)
        return out


class CupyHome(Home):
    def current(self) -> AbstractContextManager[object]:
        device: AbstractContextManager[object] = self.library.cuda.Device(self.gpu)
        return device

    def adopt(self, values: object) -> Array:
        home = _home_of(values)
        # Only DLPack waits for PyTorch's stream.
        is_torch = isinstance(home, TorchHome) and home.gpu is not None
        return self.library.asarray(self.library.from_dlpack(values) if is_torch else values)

    def stream(self) -> int | None:
        return int(self.library.cuda.get_current_stream().ptr)

    def export(self, argument: Any) -> object:
        return argument.__dlpack__(stream=_NO_ORDERING) if isinstance(argument, self.library.ndarray) else argument


class TorchHome(Home):
    def current(self) -> AbstractContextManager[object]:
        return nullcontext() if self.gpu is None else self.library.cuda.device(self.gpu)

    def adopt(self, values: Any) -> Array:
        torch = self.library
        if isinstance(values, torch.Tensor):
            tensor = values
        elif hasattr(values, "__cuda_array_interface__"):
            tensor = torch.from_dlpack(values)
        else:
            tensor = torch.from_numpy(np.array(values))  # PyTorch itself would round Python's floats to float32.
        if _home_of(tensor) is not self:
            tensor = tensor.to(self._device())
        return tensor.resolve_conj().resolve_neg()

    def to_host(self, array: Array) -> Array:
        return array.numpy(force=True)

    def kind(self, array: Array) -> str:
        return "c" if array.is_complex() else "f" if array.is_floating_point() else "i"

    def convert(self, array: Array, dtype: str) -> Array:
        wanted = getattr(self.library, dtype)
        return (array if array.dtype == wanted else array.to(wanted)).contiguous()

    def empty(self, dtype: str, shape: Sequence[int]) -> Array:
        return self.library.empty(shape, dtype=getattr(self.library, dtype), device=self._device())

    def is_writable(self, array: Array) -> bool:
        return bool(array.is_contiguous() and not (array.is_conj() or array.is_neg() or array.requires_grad))

    def is_tracked(self, array: Array) -> bool:
        return bool(array is not None and array.requires_grad and self.library.is_grad_enabled())

    def refuse_tangent(self, array: Array) -> None:
        if self.library.autograd.forward_ad.unpack_dual(array).tangent is not None:
            raise InputError("holosum has no forward mode: use backward() or torch.autograd.grad(), or pass .detach()")

    def detached(self, array: Array) -> Array:
        return array.detach()

    def mark_written(self, array: Array) -> None:
        # A gradient that needs the earlier contents is then refused.
        self.library.autograd.graph.increment_version(array)

    def stream(self) -> int | None:
        return None if self.gpu is None else int(self.library.cuda.current_stream(self.gpu).cuda_stream)

    def export(self, argument: Any) -> object:
        return self.library.to_dlpack(argument.detach()) if isinstance(argument, self.library.Tensor) else argument

    def _device(self) -> str | int:
        return "cpu" if self.gpu is None else self.gpu


NUMPY = Home(np)


@functools.cache
def _home(kind: type[Home], library: ModuleType, gpu: int | None) -> Home:
    return kind(library, gpu)


def _home_of(values: Any) -> Home | None:
    if isinstance(values, np.ndarray):
        return NUMPY
    if (torch := sys.modules.get("torch")) and isinstance(values, torch.Tensor):
        return _home(TorchHome, torch, values.get_device() if values.is_cuda else None)
    if (cupy := sys.modules.get("cupy")) and isinstance(values, cupy.ndarray):
        return _home(CupyHome, cupy, values.device.id)
    return None


def home_of(*arrays: object) -> Home:
    """That of the first array that is on a GPU, or else of the first that needs a gradient, or else of the first."""
    homes = [(home, array) for array in arrays if array is not None and (home := _home_of(array))]
    for home, array in homes:
        home.refuse_tangent(array)
    if not homes:
        return NUMPY
    return min(homes, key=lambda pair: (pair[0].gpu is None, not pair[0].is_tracked(pair[1])))[0]


def refuse_derivatives(values: object, problem: str) -> None:
    """Raises if it is a tensor whose derivative would be lost, or a list that holds one."""
    if isinstance(values, tuple | list):
        for value in values:
            refuse_derivatives(value, problem)
    elif home := _home_of(values):
        home.refuse_tangent(values)
        if home.is_tracked(values):
            raise InputError(f"{problem}: pass the tensor's .detach(), or call holosum under torch.no_grad()")


def pixels_of(values: Array, name: str) -> Array:
    """A picture or a map on the host: in bytes or words if it has those, and otherwise in floats or complex numbers."""
    refuse_derivatives(values, f"{name} has no gradient")
    array = np.asarray(home_of(values).to_host(values))
    if array.dtype.kind not in "cfiub":
        raise TypeError(f"{name} must hold numbers, not {array.dtype}")
    kept = array.dtype in (np.uint8, np.uint16, np.float64)
    return np.ascontiguousarray(array, array.dtype if kept else np.complex64 if array.dtype.kind == "c" else np.float32)
