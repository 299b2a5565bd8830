"""Keeps the declared types in step with the native module and its table of settings."""

import ast
import os
import re
import textwrap
from pathlib import Path

import holosum
from holosum import _native

SOURCE = Path(__file__).parents[2] / "python/holosum"
NAMED = ("size", "pitch", "wavelength")  # evaluate() declares these itself.
ONLY_FOR_FILES = ("scene", "frames", "split-channels", "rms")
OPENING = '''\
"""The keyword arguments. Generated: HOLOSUM_UPDATE_DOCS=1 ./dev test -R test_stubs writes this file again."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

File: TypeAlias = str | PathLike[str]
Map: TypeAlias = Any  # An array with a value for each texel.


class Options(TypedDict, total=False):
    settings: File | None
    """A settings file, which the other keywords override."""
    slm: File | None
    """A modulator's preset, by name or file."""
    laser: File | None
    """A laser's preset, by name or file."""
'''
MIDDLE = '''

class Settings(Options, total=False):
    """The command line's settings: in SI units, or as its text. None is "none" where that exists, or the default."""

'''


def annotation(setting):
    if setting.kind == "choice":
        words = ", ".join(word if word.isdigit() else f'"{word}"' for word in setting.words)
        return (
            f"Literal[{words}]" + (" | File" if setting.or_file else "") + (" | Map" if setting.name == "dump" else "")
        )
    if setting.kind in ("integers", "reals"):
        number = "int" if setting.kind == "integers" else "float"
        if setting.or_file:
            return f"{number} | File | Map"
        return f"{number} | str" if setting.most == 1 else f"{number} | Sequence[{number}] | str"
    if setting.name in ("correction", "depth"):
        return "File | Map"
    return {"switch": "bool", "text": "str", "path": "File"}[setting.kind]


def entry(setting):
    default = f" Default: {setting.default}." if setting.default else ""
    doc = textwrap.fill(f'"""{setting.help}{default}"""', 116, initial_indent="    ", subsequent_indent="    ")
    return f"    {setting.name.replace('-', '_')}: {annotation(setting)} | None\n{doc}\n"


def test_keywords_are_the_tables():
    table = [setting for setting in _native.declarations() if setting.name not in ONLY_FOR_FILES]
    expected = OPENING + "".join(entry(setting) for setting in table if setting.name not in NAMED)
    expected += MIDDLE + "".join(entry(setting) for setting in table if setting.name in NAMED)
    if "HOLOSUM_UPDATE_DOCS" in os.environ:
        (SOURCE / "_keywords.py").write_text(expected)
    assert (SOURCE / "_keywords.py").read_text() == expected, OPENING.splitlines()[0]


def test_every_keyword_takes_its_default_and_none():
    for setting in _native.declarations():
        if setting.name not in ONLY_FOR_FILES:
            holosum.Evaluator(**{setting.name.replace("-", "_"): setting.default})
            holosum.Evaluator(**{setting.name.replace("-", "_"): None})


def parameters(function):
    return [argument.arg for argument in function.args.args if argument.arg != "self"]


def compare(nodes, owner):
    declared = {getattr(node, "name", None) or node.target.id: node for node in nodes}
    assert {name for name in declared if name[0] != "_"} == {name for name in vars(owner) if name[0] != "_"}
    for name, node in declared.items():
        actual = getattr(owner, name)
        if isinstance(node, ast.ClassDef):
            compare([member for member in node.body if isinstance(member, ast.FunctionDef)], actual)
        elif isinstance(node, ast.FunctionDef) and node.decorator_list:
            assert isinstance(actual, property), name
        elif isinstance(node, ast.FunctionDef):
            signature = actual.__nb_signature__[0][0]
            assert parameters(node) == re.findall(r"(\w+): ", signature), name


def test_native_stub_has_the_modules_names_and_parameters():
    nodes = ast.parse((SOURCE / "_native.pyi").read_text()).body
    compare([node for node in nodes if not isinstance(node, ast.Import | ast.ImportFrom)], _native)
