"""Keyword arguments, as the native module's settings."""

import functools
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _native
from ._arrays import refuse_derivatives
from ._keywords import Settings


@functools.cache
def _declaration(keyword: str) -> _native.Declaration:
    try:
        declaration = _native.declaration(keyword)
    except _native.InputError as error:
        raise TypeError(str(error).replace("-", "_")) from None
    if keyword not in Settings.__annotations__:
        raise TypeError(f'"{keyword}" is not a keyword of the Python module (see holosum.Settings)')
    return declaration


def _numbers(keyword: str, value: Any) -> list[float]:
    if isinstance(value, int | float):
        return [value]
    if isinstance(value, tuple | list) and value and all(isinstance(number, int | float) for number in value):
        return list(value)
    try:
        array = np.asarray(value.tolist() if hasattr(value, "tolist") else value)
    except ValueError:  # Rows of different lengths.
        array = np.empty(0)
    if array.size == 0 or array.dtype.kind not in "fiub":
        raise TypeError(f"{keyword} takes numbers, or text as on the command line, not {value!r}")
    return [float(number) for number in array.flat]


def _set(settings: _native.Settings, keyword: str, value: Any) -> None:
    declaration = _declaration(keyword)
    refuse_derivatives(value, f"{keyword} is a setting, and has no gradient")
    if value is None:
        settings.set(keyword, "none" if "none" in declaration.words else declaration.default)
    elif declaration.kind == "path" or (declaration.or_file and isinstance(value, os.PathLike)):
        settings.set_path(keyword, os.fspath(value))
    else:
        settings.set(keyword, value if isinstance(value, str) else _numbers(keyword, value))


def overridden(
    base: _native.Settings, keywords: Mapping[str, Any], file: str | os.PathLike[str] | None = None
) -> _native.Settings:
    """A copy of `base`, with the keywords applied in the command line's order. `file` is a scene or a settings file."""
    settings = base.copy()
    if keywords.get("settings") is not None:
        settings.read(os.fspath(keywords["settings"]))
    if file is not None and os.fspath(file).lower().endswith(".toml"):
        settings.read(file)
    elif file is not None:
        settings.set_path("scene", file)
    if keywords.get("slm") is not None:
        settings.use_slm(os.fspath(keywords["slm"]))
    if keywords.get("laser") is not None:
        settings.use_laser(os.fspath(keywords["laser"]))
    for keyword, value in keywords.items():
        if keyword not in ("settings", "slm", "laser"):
            _set(settings, keyword, value)
    return settings
