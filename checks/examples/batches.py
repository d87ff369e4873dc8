"""Where examples find their imports, and which examples can share one run of the checker."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from typewright.checks.examples.model import Example, is_python
from typewright.snippets.modules.sphinx import is_project
from typewright.workspace.files import PYTHON_SUFFIXES
from typewright.workspace.workspace import Workspace

_IMPORTED = re.compile(r"\b(?:from +(\w+)[\w.]* +import\b[^;\n]*|import +([^;\n]+))")


def is_installed(folder: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(folder.parts)


def project_roots(workspace: Workspace, folder: Path) -> list[Path]:
    """The import roots of the folder's project, which in a monorepo is the nearest, then of the others."""
    levels = (level for level in (folder, *folder.parents) if workspace.root in level.parents)
    projects = [level for level in levels if is_project(level) and not _is_package(level)]
    roots = [
        root for home in (*projects[:1], workspace.root, *workspace.members) for root in (home / "src", home)
    ]
    usable = (root for root in roots if root.is_dir() and not _is_package(root))
    return list(dict.fromkeys([*workspace.settings.source_roots, *usable]))


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py")


@dataclass
class Batch:
    """Examples that agree on what each top-level name means.

    Attributes:
        examples: What is checked.
        roots: The search path.
        provided: The root that gives each name.
        imported: The root of each name that an example imports; None where the environment must give it.
    """

    examples: list[Example] = field(default_factory=list)
    roots: dict[Path, None] = field(default_factory=dict)
    provided: dict[str, Path] = field(default_factory=dict)
    imported: dict[str, Path | None] = field(default_factory=dict)

    def accepts(self, other: Batch) -> bool:
        newly_provided = other.provided.keys() - self.provided.keys()
        return self.imported.keys().isdisjoint(newly_provided) and all(
            self.provided.get(name, root) == root for name, root in other.imported.items()
        )

    def join(self, other: Batch) -> None:
        self.examples += other.examples
        self.roots |= other.roots
        self.imported |= other.imported
        for name, root in other.provided.items():
            self.provided.setdefault(name, root)


def batches(workspace: Workspace, examples: Iterable[Example]) -> list[Batch]:
    """One batch, unless two folders have different modules of one name, such as ``utils`` or ``tests``."""
    around = functools.cache(lambda folder: project_roots(workspace, folder))
    groups: dict[tuple[Path, ...], list[Example]] = {}
    for example in examples:
        folder = example.path.parent
        own = [workspace.layout.import_root(folder)] if is_python(example.path) else []
        groups.setdefault((*own, *around(folder)), []).append(example)
    listing = functools.cache(_top_level_names)
    found: list[Batch] = []
    for roots, members in sorted(groups.items(), key=lambda group: -len(group[1])):
        group = _batch(workspace, members, {root: listing(root) for root in roots})
        if (home := next((batch for batch in found if batch.accepts(group)), None)) is None:
            found.append(group)
        else:
            home.join(group)
    return found


def _batch(workspace: Workspace, examples: list[Example], roots: Mapping[Path, Iterable[str]]) -> Batch:
    provided = {name: root for root in reversed(list(roots)) for name in roots[root]}
    names = {name for each in examples for name in _imported(each.module.text)}
    if installed := set(
        filter(is_installed, roots)
    ):  # the neighbours of an installed package are not its own
        files = {example.path for example in examples if is_python(example.path)}
        own = {workspace.layout.locate(file).top_level.name for file in files}
        provided = {name: root for name, root in provided.items() if root not in installed or name in own}
    return Batch(examples, dict.fromkeys(roots), provided, {name: provided.get(name) for name in names})


def _imported(code: str) -> Iterator[str]:
    for origin, listed in _IMPORTED.findall(code):
        yield from [origin] if origin else re.findall(r"(?:^|,) *(\w+)", listed)


def _top_level_names(root: Path) -> list[str]:
    names = []
    with contextlib.suppress(OSError):
        for entry in os.scandir(root):
            name, suffix = os.path.splitext(entry.name)
            if name.isidentifier() and (suffix in PYTHON_SUFFIXES or (not suffix and os.path.isdir(entry))):
                names.append(name)
    return names
