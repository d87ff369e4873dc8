"""Making mypy name modules as the project's layout does, and never meet two with one name.

With ``src/pkg``, ``a/conftest.py`` and ``b/conftest.py`` there are two builds: one of ``pkg`` and ``a``, and
one that answers for ``b`` and is given ``pkg`` as well, so that ``b`` sees what ``a`` sees.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from typewright.checkers.mypy.config import MypyConfig
from typewright.workspace.files import PYTHON_SUFFIXES
from typewright.workspace.workspace import Workspace


@dataclass(frozen=True)
class Build:
    """One run of mypy.

    Attributes:
        modules: The files whose errors this build reports, with their module names.
        arguments: What mypy is told to check.
        search_path: What goes on ``MYPYPATH``.
    """

    modules: Mapping[Path, str]
    arguments: Sequence[str]
    search_path: Sequence[Path] = ()


def plan_builds(
    workspace: Workspace, config: MypyConfig, files: Sequence[Path], *, keep_order: bool
) -> list[Build]:
    batches = _batches(workspace, config, files)
    packages = {
        file: name
        for batch in batches
        for file, name in batch.items()
        if "." in name or file.stem == "__init__"
    }
    shared = {**batches[0], **packages} if len(batches) > 1 else {}
    builds = []
    for batch in batches:
        listed = [file for file in files if file in batch] if keep_order else list(batch)
        # Each top-level name must have one home in a build, and the build's own files come first.
        homes = {
            name.partition(".")[0]: workspace.layout.import_root(file.parent) for file, name in batch.items()
        }
        names = set(batch.values())
        for file, name in shared.items():
            root = workspace.layout.import_root(file.parent)
            if name not in names and homes.setdefault(name.partition(".")[0], root) == root:
                listed.append(file)
                names.add(name)
        bases = _package_bases(workspace, config, listed)
        naming = ["--namespace-packages", "--explicit-package-bases"] if bases else []
        builds.append(Build(batch, [*naming, *map(str, listed)], bases))
    return builds


def _batches(workspace: Workspace, config: MypyConfig, files: Sequence[Path]) -> list[dict[Path, str]]:
    """As few sets as hold no name twice. The modules of one import root stay together, to see each other."""
    is_named_by_path = config.switch("explicit_package_bases")
    groups: dict[tuple[Path, int], dict[Path, str]] = {}
    seen: Counter[tuple[Path, str]] = Counter()
    for file in sorted(
        set(files), key=lambda file: (file.stem != "__init__", file.suffix != ".pyi", str(file))
    ):
        location = workspace.layout.locate(file)
        root, name = location.import_root, location.name if file.suffix in PYTHON_SUFFIXES else "__main__"
        groups.setdefault((root, seen[root, name]), {})[file] = name  # its stub or a package may hide it
        seen[root, name] += 1
    batches: list[dict[Path, str]] = []
    taken: list[set[str]] = []
    for (root, _), group in sorted(groups.items(), key=lambda item: (len(item[0][0].parts), item[0])):
        names = {
            f"{root}/{name}" if is_named_by_path and name != "__main__" else name for name in group.values()
        }
        index = next((index for index, used in enumerate(taken) if used.isdisjoint(names)), len(taken))
        if index == len(taken):
            batches.append({})
            taken.append(set())
        batches[index] |= dict(sorted(group.items(), key=lambda item: item[1].partition(".")[0]))
        taken[index] |= names
    return batches


def _package_bases(workspace: Workspace, config: MypyConfig, files: Iterable[Path]) -> list[Path]:
    """The import roots, where mypy would not find them from ``__init__.py`` files or its options."""
    locations = [workspace.layout.locate(file) for file in {file.parent: file for file in files}.values()]
    roots = list(dict.fromkeys(location.import_root for location in locations))
    if config.switch("explicit_package_bases"):
        return [root for root in roots if root.name == "src" or root in workspace.settings.source_roots]
    has_namespace = any(
        "." in location.name and location.top_level.is_dir() and not _has_init(location.top_level)
        for location in locations
    )
    return roots if has_namespace or any(map(_has_init, roots)) else []


def _has_init(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py") or os.path.isfile(folder / "__init__.pyi")
