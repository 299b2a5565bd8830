"""Pictures that are given as arrays, and frames that are packed as video."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import _native
from ._arrays import Array, pixels_of
from ._keywords import Settings
from ._native import InputError, Scene
from ._settings import overridden

_SMALLEST_SIDE = 16


def is_picture(source: object, keywords: Mapping[str, Any]) -> bool:
    """Whether an array has rows and columns of pixels. One of points has only a few values for each."""
    shape = getattr(source, "shape", ())
    return len(shape) >= 2 and (sorted(shape)[-2] >= _SMALLEST_SIDE or keywords.get("table") == "picture")


def scene_of(source: Any, base: _native.Settings, keywords: Mapping[str, Any]) -> tuple[Scene, _native.Settings]:
    """From a Scene, a file or a picture's array; with the settings that it was read with."""
    if isinstance(source, Scene):
        return source, overridden(base, keywords)
    if isinstance(source, str | os.PathLike):
        settings = overridden(base, keywords, source)
        return _native.load(settings), settings
    others = dict(keywords)
    depth = pixels_of(others.pop("depth"), "depth") if hasattr(others.get("depth"), "shape") else None
    settings = overridden(base, others | {"table": None})
    return _native.scene_of(pixels_of(source, "the picture"), depth, settings), settings


def pack(frames: Array, **settings: Unpack[Settings]) -> NDArray[np.uint8]:
    """The video frames of a PLM or a DMD, from render()'s frames and its `slm` or `controller`.

    Each is (H, W, 3) in RGB and holds 24 holograms, or fewer that repeat. Several add a first axis, and several
    wavelengths one after that. A PLM's is twice as wide and as high as its holograms.
    """
    levels, chosen = pixels_of(frames, "frames"), overridden(_native.Settings(), settings)
    axes = len(chosen.frame()[1])
    if levels.ndim not in (axes, axes + 1):
        raise InputError(f"frames of the shape {levels.shape} are not one or several of {tuple(chosen.frame()[1])}")
    chosen.set("size", [levels.shape[-1], levels.shape[-2]])
    chosen.set("frames", [len(levels) if levels.ndim > axes else 1])
    video = np.empty(chosen.video()[1], np.uint8)
    _native.pack(levels, chosen, video)
    return video
