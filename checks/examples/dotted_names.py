"""A dotted name as a target: the files and the docstrings that it stands for. Nothing is imported."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from typewright.checks.examples.batches import project_roots
from typewright.checks.examples.model import Example
from typewright.index.index import Index
from typewright.index.scopes import read_module
from typewright.index.symbols import Class, Function, Module, Symbol, Variable
from typewright.report.errors import TypewrightError
from typewright.workspace.files import PYTHON_SUFFIXES, walk
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.search_path import search_path
from typewright.workspace.source import read_bytes, read_source
from typewright.workspace.workspace import Workspace


class _LazyIndex(Index):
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
                for path in _files_of(base)
            ]
            if len(found) > 1:
                found[0].stub = found[1]
            self._read[name] = next(iter(found), None)
        return self._read[name]


def _files_of(base: Path) -> list[Path]:
    stem = base / "__init__" if base.is_dir() and not base.with_suffix(".py").is_file() else base
    return [path for suffix in PYTHON_SUFFIXES if (path := stem.with_suffix(suffix)).is_file()]


@dataclass(frozen=True)
class Name:
    """``files`` may hold its docstrings. A module's name has no ``index``: all of their examples count."""

    dotted: str
    files: Sequence[Path]
    index: _LazyIndex | None = None

    def select(self, workspace: Workspace, examples: Sequence[Example]) -> list[Example]:
        if self.index is None:
            return list(examples)
        symbol = self.index.find(self.dotted)
        chosen = [each for each in examples if self._is_about(symbol, workspace, each)]
        is_defined = isinstance(symbol, Class | Function | Variable)
        if not chosen and not isinstance(symbol, Class | Function):
            # A native function's docstring is often attached by its bare name.
            subjects = ((each, each.module.subject) for each in examples)
            chosen = [each for each, s in subjects if s.is_attached and self.dotted.endswith(f".{s.name}")]
        if not chosen and not is_defined:
            raise TypewrightError(
                f"{self.dotted}: no such file, and no such definition{self._hint(self.index)}"
            )
        return chosen

    def _is_about(self, symbol: Symbol | None, workspace: Workspace, example: Example) -> bool:
        assert self.index is not None
        subject = example.module.subject
        module = workspace.layout.locate(example.path).name
        names = [f"{module}.{subject.name}"]
        if subject.is_attached:
            names += [subject.name, getattr(self.index.find(names[0]), "full_name", "")]
        wanted = [self.dotted, getattr(symbol, "full_name", self.dotted)]
        return any(f"{name}.".startswith(f"{target}.") for name in names for target in wanted)

    def _hint(self, index: Index) -> str:
        holder, _, last = self.dotted.rpartition(".")
        known = getattr(index.find(holder), "bindings", ())
        nearest = difflib.get_close_matches(last, [name for name in known if name != last], n=1)
        return f"; the nearest is {holder}.{nearest[0]}" if nearest else ""


def is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def find_name(workspace: Workspace, dotted: str) -> Name:
    """Look in the project first, and then among the interpreter's packages."""
    top, *rest = dotted.split(".")
    root = next((at for at in _roots(workspace) if (at / top).is_dir() or _files_of(at / top)), None)
    if root is None:
        raise TypewrightError(f"{dotted}: no such file, folder or module")
    index = _LazyIndex(root, top)
    symbol = index.find(dotted)
    if isinstance(symbol, Module):
        return Name(dotted, _all_files(root.joinpath(*symbol.name.split("."))))
    if not isinstance(symbol, Class | Function) and (files := _all_files(root.joinpath(top, *rest))):
        return Name(dotted, files)  # a namespace package
    words = {name.rpartition(".")[2].encode() for name in (dotted, getattr(symbol, "full_name", dotted))}
    return Name(dotted, [file for file in _all_files(root / top) if _mentions(file, words)], index)


def _roots(workspace: Workspace) -> Iterator[Path]:
    yield from project_roots(workspace, Path.cwd())
    yield workspace.layout.import_root(Path.cwd())
    yield from search_path(workspace.python)


def _all_files(base: Path) -> list[Path]:
    return list(walk(base, PYTHON_SUFFIXES)) if base.is_dir() else _files_of(base)


def _mentions(file: Path, words: set[bytes]) -> bool:
    with contextlib.suppress(TypewrightError):
        data = read_bytes(file)
        return any(word in data for word in words)
    return False
