"""Finding stubs where type checkers do: in a ``-stubs`` package, beside the module, or in a folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from typewright.checkers.mypy.config import read_mypy_config
from typewright.checkers.native import read_config
from typewright.checkers.pyright.config import read_pyright_config
from typewright.report.errors import TypewrightError
from typewright.runtime.probe import Interpreter, import_roots
from typewright.runtime.selection import may_have_stub
from typewright.workspace.settings import DEFAULT_STUBS, toml_table
from typewright.workspace.source import read_document
from typewright.workspace.workspace import Workspace

_MYPY_SEPARATOR = r"(?<!^[A-Za-z]):"  # but not after a drive letter


@dataclass(frozen=True)
class StubTree:
    """The stubs of one top-level package: ``base`` is its folder, or a lone stub's path without ``.pyi``."""

    base: Path
    is_beside_code: bool = False

    @property
    def is_stub_package(self) -> bool:
        return self.base.name.endswith("-stubs")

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


def stubbed_modules(trees: Sequence[StubTree], name: str) -> dict[str, Path]:
    """The stubs of the module and of those below it. A partial package falls back on the next (PEP 561)."""
    found: dict[str, Path] = {}
    for tree in trees:
        below = dict(tree.below(name))
        found = below | found
        if below and not any(map(tree.is_partial, below)):
            break
    return found


def stub_folders(workspace: Workspace) -> list[Path]:
    """The folders that the project's type checkers search, besides the interpreter's path."""
    root = workspace.root
    mypy, pyright = read_mypy_config(root), read_pyright_config(root)
    ty, pyrefly = read_config("ty", root), read_config("pyrefly", root)
    configured = [
        (
            mypy.path,
            [part.strip() for item in mypy.items("mypy_path") for part in re.split(_MYPY_SEPARATOR, item)],
        ),
        (pyright.path, pyright.options.get("stubPath", DEFAULT_STUBS)),
        (pyright.path, pyright.options.get("extraPaths")),
        (ty.path, toml_table(ty.options, "environment").get("extra-paths")),
        (pyrefly.path, pyrefly.options.get("search-path") or pyrefly.options.get("search_path")),
    ]
    folders = [
        root / DEFAULT_STUBS,
        *map(Path, filter(None, os.environ.get("MYPYPATH", "").split(os.pathsep))),
    ]
    for file, value in configured:
        names = value if isinstance(value, list) else [value]
        folders += [
            file.parent / os.path.expanduser(name) for name in names if file and isinstance(name, str)
        ]
    places = (Path(os.path.abspath(folder)) for folder in (*folders, *import_roots(workspace)))
    return list(filter(os.path.isdir, dict.fromkeys(places)))


def stub_trees(top: str, interpreter: Interpreter, folder: Path | None) -> list[StubTree]:
    """A top-level package's stubs in a folder or, without one, as installed. The winner comes first."""
    homes = interpreter.locations.get(top, ())
    beside = [home if home.is_dir() else home.with_name(top) for home in homes]
    if folder is None:
        bases = [
            entry / f"{top}-stubs" for entry in interpreter.path if os.path.isdir(entry / f"{top}-stubs")
        ]
        bases += beside
    else:
        bases = [folder / f"{top}-stubs", folder / top, *([folder] * (folder.name in (top, f"{top}-stubs")))]
    return [
        StubTree(base, base in beside or os.path.isfile(base / "__init__.py"))
        for base in dict.fromkeys(bases)
    ]
