"""Finding stubs where type checkers do: in a given folder, in a ``-stubs`` package, or beside the module."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from typewright.report.errors import TypewrightError
from typewright.runtime.probe import Interpreter
from typewright.runtime.selection import may_have_stub
from typewright.workspace.source import read_document


@dataclass(frozen=True)
class StubTree:
    """The stubs of one top-level package: ``base`` is its folder, or a lone stub's path without ``.pyi``."""

    base: Path
    is_beside_code: bool = False

    def _place(self, module: str) -> Path:
        return self.base.joinpath(*module.split(".")[1:])

    def find(self, module: str) -> Path | None:
        place = self._place(module)
        candidates = (place / "__init__.pyi", place.with_name(f"{place.name}.pyi"))
        return next((path for path in candidates if os.path.lexists(path)), None)

    def below(self, module: str) -> Iterator[tuple[str, Path]]:
        """The module's stub and those of its submodules. Links to folders are followed, each once."""
        waiting, seen = [module], set[str]()
        while waiting:
            name = waiting.pop()
            place = self._place(name)
            if os.path.isdir(place) and os.path.realpath(place) in seen:
                continue
            if path := self.find(name):
                yield name, path
            if os.path.isdir(place):
                seen.add(os.path.realpath(place))
                children = {entry.removesuffix(".pyi") for entry in _entries(place)} - {"__init__"}
                # Links come last, so that a folder is known by its own name.
                ordered = sorted(filter(may_have_stub, children), key=lambda c: (place / c).is_symlink())
                waiting += [f"{name}.{child}" for child in reversed(ordered)]

    def is_partial(self, module: str) -> bool:
        """In a namespace package the marker is further down, so each level may have it."""
        parts = module.split(".")
        markers = (self.base.joinpath(*parts[1:depth], "py.typed") for depth in range(1, len(parts) + 1))
        return any("partial" in read_document(path).text.split() for path in markers if os.path.isfile(path))


def _entries(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError as error:
        raise TypewrightError(f"cannot be read: {error.strerror}", folder, code="unreadable") from None


def stubbed_modules(trees: Sequence[StubTree], name: str) -> set[str]:
    """The module and those below it that have stubs. A partial package falls back on the next (PEP 561)."""
    found: set[str] = set()
    for tree in trees:
        below = {module for module, _ in tree.below(name)}
        found |= below
        if below and not any(map(tree.is_partial, below)):
            break
    return found


def stub_trees(top: str, interpreter: Interpreter, folder: Path | None) -> list[StubTree]:
    """Where a top-level package may have stubs, the winner first. A given folder is the only place."""
    homes = interpreter.locations.get(top, ())
    beside = [home if home.is_dir() else home.with_name(top) for home in homes]
    if folder is None:
        bases = [
            entry / f"{top}-stubs" for entry in interpreter.path if os.path.isdir(entry / f"{top}-stubs")
        ]
        bases += beside
    else:
        bases = [folder / f"{top}-stubs", folder / top, *([folder] * (folder.name in (top, f"{top}-stubs")))]
    return [StubTree(base, base in beside) for base in dict.fromkeys(bases)]
