"""An index of one package, for a few questions about its names."""

from __future__ import annotations

from pathlib import Path

from typewright.index.index import Index
from typewright.index.scopes import read_module
from typewright.index.symbols import Module
from typewright.workspace.files import PYTHON_SUFFIXES
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import read_source


class LazyIndex(Index):
    """Reads only the modules that a name leads through."""

    def __init__(self, root: Path, package: str) -> None:
        super().__init__([])
        self._root, self._package = root, package
        self._read: dict[str, Module | None] = {}

    def module(self, name: str) -> Module | None:
        if name.partition(".")[0] != self._package:
            return None
        if name not in self._read:
            base = self._root.joinpath(*name.split("."))
            found = [
                read_module(read_source(path), ModuleLocation(name, self._root, path.parent == base))
                for path in files_of(base)
            ]
            if len(found) > 1:
                found[0].stub = found[1]
            self._read[name] = next(iter(found), None)
        return self._read[name]


def files_of(base: Path) -> list[Path]:
    stem = base / "__init__" if base.is_dir() and not base.with_suffix(".py").is_file() else base
    return [path for suffix in PYTHON_SUFFIXES if (path := stem.with_suffix(suffix)).is_file()]
