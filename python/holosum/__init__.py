"""Point clouds to holograms, on CUDA or the CPU. Lengths are metres, and angles radians.

    frames = holosum.render("bunny.ply", distance=0.1, frames=8)
    field = holosum.evaluate(points, size=(1920, 1080), pitch=8e-6, wavelength=532e-9)
    frame = holosum.encode(field)
    image = holosum.reconstruct(frame, focus=0.1)

Arrays may be NumPy's, PyTorch's or CuPy's, and come back as they were given. Tensors may require gradients.
A Plan runs the sum and its adjoint many times on the same points. A SpotSolver makes, moves and corrects arrays of
spots behind a lens. A PictureSolver makes the frames for a stream of pictures. calibrate() measures a real bench with a
camera, and refine() corrects a picture with it. Settings declares the keywords.
"""

import os

from typing_extensions import Unpack

from . import _native
from ._arrays import Array
from ._calibrate import Bench, calibrate, refine
from ._evaluator import Evaluator
from ._keywords import Settings
from ._live import PictureSolver
from ._native import DeviceError, DeviceLost, InputError, OutOfDeviceMemory, Report, Scene
from ._pictures import pack, scene_of
from ._plan import Plan
from ._session import SHARED, Note
from ._spots import Ghost, Rearrangement, SpotSolver

__all__ = [
    "Bench",
    "DeviceError",
    "DeviceLost",
    "Evaluator",
    "Ghost",
    "InputError",
    "Note",
    "OutOfDeviceMemory",
    "PictureSolver",
    "Plan",
    "Rearrangement",
    "Report",
    "Scene",
    "Settings",
    "SpotSolver",
    "calibrate",
    "encode",
    "evaluate",
    "load",
    "pack",
    "reconstruct",
    "refine",
    "release",
    "render",
    "report",
]
__version__ = _native.version

_shared = Evaluator()
_shared._session = SHARED
evaluate = _shared.evaluate
encode = _shared.encode
reconstruct = _shared.reconstruct
release = _shared.release
render = _shared.render


def report() -> Report:
    """What this thread's latest call of render, evaluate, encode, reconstruct or a Plan found out."""
    return _shared.report


def load(file: str | os.PathLike[str] | Array, **settings: Unpack[Settings]) -> Scene:
    """Reads a file, or a picture's array, for render() or evaluate(). Only the file's settings apply."""
    return scene_of(file, _native.Settings(), settings)[0]
