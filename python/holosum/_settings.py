"""Keyword arguments, as the native module's settings."""

import functools
import os
import tempfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _native
from ._arrays import pixels_of, refuse_derivatives
from ._keywords import Settings

_MAPS = ("beam", "correction", "depth", "dump")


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


def _keep(settings: _native.Settings, keyword: str, file: object) -> None:
    """A temporary file lasts as long as any settings that name it."""
    vars(settings)[keyword] = file


def _set(settings: _native.Settings, keyword: str, value: Any) -> None:
    declaration = _declaration(keyword)
    refuse_derivatives(value, f"{keyword} is a setting, and has no gradient")
    if value is None:
        settings.set(keyword, "none" if "none" in declaration.words else declaration.default)
    elif keyword in _MAPS and len(getattr(value, "shape", ())) > 1:
        file = tempfile.NamedTemporaryFile(suffix=".npy", prefix=f"holosum-{keyword}-")  # noqa: SIM115
        np.save(file, pixels_of(value, keyword))
        file.flush()
        _keep(settings, keyword, file)
        settings.set_path(keyword, file.name)
    elif declaration.kind == "path" or (declaration.or_file and isinstance(value, os.PathLike)):
        _keep(settings, keyword, value)
        settings.set_path(keyword, os.fspath(value))
    else:
        settings.set(keyword, value if isinstance(value, str) else _numbers(keyword, value))


def overridden(
    base: _native.Settings, keywords: Mapping[str, Any], file: str | os.PathLike[str] | None = None
) -> _native.Settings:
    """A copy of `base`, with the keywords applied in the command line's order. `file` is a scene or a settings file."""
    settings = base.copy()
    vars(settings).update(vars(base))
    if keywords.get("settings") is not None:
        settings.read(os.fspath(keywords["settings"]))
    if file is not None and os.fspath(file).lower().endswith(".toml"):
        settings.read(file)
    elif file is not None:
        settings.set_path("scene", file)
    bench = keywords.get("bench")
    if isinstance(bench, os.PathLike) or (isinstance(bench, str) and os.path.splitext(bench)[1]):
        settings.use_bench(os.fspath(bench))
    if keywords.get("slm") is not None:
        settings.use_slm(os.fspath(keywords["slm"]))
    if keywords.get("laser") is not None:
        settings.use_laser(os.fspath(keywords["laser"]))
    for keyword, value in keywords.items():
        if keyword not in ("settings", "slm", "laser"):
            _set(settings, keyword, value)
    return settings
