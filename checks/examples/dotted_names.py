"""A dotted name as a target: the files and the docstrings that it stands for. Nothing is imported."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from typewright.checks.examples.batches import project_roots
from typewright.checks.examples.lazy_index import LazyIndex, files_of
from typewright.checks.examples.model import Example
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Variable
from typewright.report.errors import TypewrightError
from typewright.snippets.code.blocks import Subject
from typewright.workspace.files import PYTHON_SUFFIXES, walk
from typewright.workspace.search_path import search_path
from typewright.workspace.source import read_bytes
from typewright.workspace.workspace import Workspace


@dataclass(frozen=True)
class Name:
    """``files`` may hold its docstrings. A module's name has no ``index``: all of their examples count."""

    dotted: str
    files: Sequence[Path]
    index: LazyIndex | None = None

    def select(self, workspace: Workspace, examples: Sequence[Example]) -> list[Example]:
        if self.index is None:
            return list(examples)
        symbol = self.index.find(self.dotted)
        chosen = [each for each in examples if self.covers(workspace, each.path, each.module.subject)]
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

    def covers(self, workspace: Workspace, path: Path, subject: Subject) -> bool:
        if self.index is None:
            return True
        symbol, module = self.index.find(self.dotted), workspace.layout.locate(path).name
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
    root = next((at for at in _roots(workspace) if (at / top).is_dir() or files_of(at / top)), None)
    if root is None:
        raise TypewrightError(f"{dotted}: no such file, folder or module")
    index = LazyIndex(root, top)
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
    return list(walk(base, PYTHON_SUFFIXES)) if base.is_dir() else files_of(base)


def _mentions(file: Path, words: set[bytes]) -> bool:
    with contextlib.suppress(TypewrightError):
        data = read_bytes(file)
        return any(word in data for word in words)
    return False
