"""Modules outside the project, read on first use: the standard library's stubs and installed packages."""

from __future__ import annotations

import functools
import importlib.util
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from typewright.index.scopes import read_module
from typewright.index.symbols import Module, Role
from typewright.report.errors import TypewrightError
from typewright.workspace.layout import location_under
from typewright.workspace.search_path import search_path
from typewright.workspace.source import read_source


@functools.cache
def _typeshed() -> Path:
    """The copy that mypy ships."""
    spec = importlib.util.find_spec("mypy")
    assert spec is not None and spec.origin is not None, "mypy is a dependency"
    return Path(spec.origin).parent / "typeshed" / "stdlib"


def is_stdlib(name: str) -> bool:
    return _module_file(_typeshed(), name.split("."), [".pyi"]) is not None


@functools.cache
def stdlib_module(name: str) -> Module | None:
    path = _module_file(_typeshed(), name.split("."), [".pyi"])
    if path is None:
        return None
    return read_module(read_source(path), location_under(_typeshed(), path), Role.STDLIB)


class Installed:
    """An interpreter's packages. None of them is imported; one that is native or does not parse is absent."""

    def __init__(self, python: Path, roots: tuple[Path, ...] = ()) -> None:
        self._python = python
        self._given_roots = roots
        self._modules: dict[Path, Module | None] = {}
        self.asked_for: set[str] = set()
        self.types = functools.cache(self._types)
        self.source = functools.cache(self._source)

    @functools.cached_property
    def _roots(self) -> tuple[Path, ...]:
        return self._given_roots or search_path(self._python)

    def _types(self, name: str) -> Module | None:
        """What a checker reads (PEP 561): a ``-stubs`` package, else a package marked ``py.typed``."""
        top, *rest = parts = name.split(".")
        is_partial = False
        for root in self._roots:
            stub_parts = [f"{top}-stubs", *rest]
            if path := _module_file(root, stub_parts, [".pyi"]):
                return self._read(root, path)
            is_partial |= any(b"partial" in marker.read_bytes() for marker in _markers(root, stub_parts))
            if not is_partial and os.path.isfile(root / stub_parts[0] / "__init__.pyi"):
                return None  # complete stubs hide the package
        for root in self._roots:
            if path := _module_file(root, parts, [".pyi", ".py"]):
                return self._read(root, path) if is_partial or any(_markers(root, parts)) else None
        return None

    def _source(self, name: str) -> Module | None:
        """The code that runs, typed or not."""
        self.asked_for.add(name)
        for root in self._roots:
            if path := _module_file(root, name.split("."), [".py"]):
                return self._read(root, path)
        return None

    def _read(self, root: Path, path: Path) -> Module | None:
        if path not in self._modules:
            try:
                module = read_module(read_source(path), location_under(root, path), Role.INSTALLED)
            except TypewrightError:
                module = None
            self._modules[path] = module
        return self._modules[path]


def _module_file(root: Path, parts: list[str], suffixes: Iterable[str]) -> Path | None:
    if not all(part.removesuffix("-stubs").isidentifier() for part in parts):
        return None
    base = os.path.join(root, *parts)
    files = (stem + suffix for stem in (os.path.join(base, "__init__"), base) for suffix in suffixes)
    return next(map(Path, filter(os.path.isfile, files)), None)


def _markers(root: Path, parts: list[str]) -> Iterator[Path]:
    """In a namespace package ``py.typed`` lies below the top, so each level may have it."""
    markers = (root.joinpath(*parts[:depth], "py.typed") for depth in range(1, len(parts) + 1))
    return filter(os.path.isfile, markers)
