"""The modules of a project's own packages, which its documents may use without importing them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from typewright.snippets.modules.implicit_names import is_importable
from typewright.workspace.files import PYTHON_SUFFIXES, walk
from typewright.workspace.layout import location_under

# What stands beside a library by convention. In a document, such a name is one of the reader's.
_NOT_THE_LIBRARY = frozenset(
    """bench benchmarks conf conftest demo doc docs example examples main manage noxfile scripts setup tasks
    test testing tests tools""".split()
)


def project_modules(roots: Sequence[Path], project: Path) -> tuple[str, ...]:
    """Dotted names, those of namespace packages included."""
    names: set[str] = set()
    for root, top in _top_levels(roots, project):
        for file in walk(top, PYTHON_SUFFIXES):
            parts = location_under(root, file).name.split(".")
            names.update(".".join(parts[: end + 1]) for end in range(len(parts)))
    return tuple(sorted(filter(is_importable, names)))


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
