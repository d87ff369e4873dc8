"""The standard library's names and signatures, read from the copy of typeshed that mypy ships."""

from __future__ import annotations

import functools
import importlib.util
import os
from pathlib import Path

from typewright.index.scopes import read_module
from typewright.index.symbols import Module
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import read_source


@functools.cache
def _typeshed() -> Path:
    spec = importlib.util.find_spec("mypy")
    assert spec is not None and spec.origin is not None, "mypy is a dependency"
    return Path(spec.origin).parent / "typeshed" / "stdlib"


def is_stdlib(name: str) -> bool:
    return _stub_of(name) is not None


@functools.cache
def stdlib_module(name: str) -> Module | None:
    path = _stub_of(name)
    if path is None:
        return None
    location = ModuleLocation(name, _typeshed(), is_package=path.stem == "__init__")
    return read_module(read_source(path), location, is_stdlib=True)


def _stub_of(name: str) -> Path | None:
    if not all(part.isidentifier() for part in name.split(".")):
        return None
    place = _typeshed().joinpath(*name.split("."))
    return next(filter(os.path.isfile, (place / "__init__.pyi", place.with_suffix(".pyi"))), None)
