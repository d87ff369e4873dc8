"""The modules and exports of a project's packages, which its documents may use without importing them."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from typewright.checks.examples.lazy_index import LazyIndex
from typewright.index.symbols import Function, Import
from typewright.report.errors import TypewrightError
from typewright.snippets.modules.exports import Export
from typewright.snippets.modules.implicit_names import is_importable
from typewright.workspace.files import PYTHON_SUFFIXES, walk
from typewright.workspace.layout import location_under
from typewright.workspace.source import Source

# What stands beside a library by convention. In a document, such a name is one of the reader's.
_NOT_THE_LIBRARY = frozenset(
    """bench benchmarks conf conftest demo doc docs example examples main manage noxfile scripts setup tasks
    test testing tests tools""".split()
)


class ProjectModules:
    """``names`` are dotted, and those of namespace packages are among them."""

    def __init__(self, roots: Sequence[Path], project: Path) -> None:
        files = {
            location_under(root, file).name: root
            for root, top in reversed(list(_top_levels(roots, project)))
            for file in walk(top, PYTHON_SUFFIXES)
        }
        self.names = tuple(sorted(filter(is_importable, {at for name in files for at in _prefixes(name)})))
        # A package's front is its outermost module that has a file.
        self._fronts = {
            name: LazyIndex(root, name.partition(".")[0])
            for name, root in files.items()
            if is_importable(name) and sum(each in files for each in _prefixes(name)) == 1
        }

    def exports_in(self, source: Source) -> dict[str, Export]:
        """The exports that the text mentions. Only for one that has a dot after it is the definition read."""
        words, dotted = (set(re.findall(pattern, source.text)) for pattern in (r"\w+", r"\b(\w+)\.\w"))
        words |= set(re.findall(r"\\[nt](\w+)", source.text))  # after an escape, in a notebook's JSON
        found = {}
        for name in sorted(words & self._packages.keys()):
            package = self._packages[name]
            found[name] = Export(package, name in dotted and self._is_function(package, name))
        return found

    def _is_function(self, package: str, name: str) -> bool:
        try:
            return isinstance(self._fronts[package].find(f"{package}.{name}"), Function)
        except TypewrightError:
            return False

    @cached_property
    def _packages(self) -> dict[str, str]:
        """The package that exports each name. A name that two export is neither's."""
        homes: dict[str, list[str]] = {}
        for package, index in self._fronts.items():
            with contextlib.suppress(TypewrightError):  # a file that cannot be read exports nothing
                for name in _exports(index, package, set()):
                    homes.setdefault(name, []).append(package)
        return {name: packages[0] for name, packages in homes.items() if len(packages) == 1}


def _prefixes(dotted: str) -> Iterator[str]:
    return itertools.accumulate(dotted.split("."), "{}.{}".format)


def _exports(index: LazyIndex, name: str, seen: set[str]) -> set[str]:
    """``__all__``, or else the public names that the module defines or takes from its own package."""
    module = None if name in seen else index.module(name)
    if module is None:
        return set()
    seen.add(name)
    module = module.stub or module
    names = set(module.exports or ())
    if module.exports is None or module.has_computed_exports:
        top = name.partition(".")[0]
        names.update(
            each
            for each, bindings in module.bindings.items()
            if any(not isinstance(one, Import) or one.origin.partition(".")[0] == top for one in bindings)
        )
        names.update(*(_exports(index, origin, seen) for origin in module.star_imports))
    return {each for each in names if not each.startswith("_")}


def _top_levels(roots: Sequence[Path], project: Path) -> Iterator[tuple[Path, Path]]:
    """A folder of sources holds only the library. Beside a project's file, scripts lie next to packages."""
    entries = [
        (root, entry)
        for root in roots
        if root.is_dir()
        for entry in sorted(root.iterdir())
        if entry.stem.isidentifier() and entry.stem not in _NOT_THE_LIBRARY
    ]
    found = [
        (root, entry)
        for root, entry in entries
        if any(os.path.isfile(entry / f"__init__{suffix}") for suffix in PYTHON_SUFFIXES)
        or (root != project and not os.path.isfile(root / "pyproject.toml"))
    ]
    yield from found or [(root, entry) for root, entry in entries if entry.suffix in PYTHON_SUFFIXES]
