"""Making mypy name modules as the project's layout does, and never meet two with one name."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from typewright.checkers.mypy.config import MypyConfig
from typewright.workspace.workspace import Workspace


def batches(workspace: Workspace, config: MypyConfig, files: Sequence[Path]) -> list[dict[Path, str]]:
    """The files and their modules' names, in as few runs as mypy allows: two ``conftest.py`` need two."""
    own_bases = config.switch("explicit_package_bases")
    groups: dict[tuple[Path, str, bool], list[Path]] = {}
    seen: set[tuple[Path, str]] = set()
    locations = {file: workspace.layout.locate(file) for file in files}
    for file in sorted(
        locations, key=lambda file: (file.stem != "__init__", file.suffix != ".pyi", str(file))
    ):
        location = locations[file]
        is_hidden = (location.import_root, location.name) in seen  # by its stub, or by a package
        seen.add((location.import_root, location.name))
        groups.setdefault((location.import_root, location.name.partition(".")[0], is_hidden), []).append(file)
    runs: list[dict[Path, str]] = []
    taken: dict[str, list[set[str]]] = {}
    for (root, top, _), members in sorted(groups.items(), key=lambda item: (len(item[0][0].parts), item[0])):
        names = {locations[file].name for file in members}
        earlier = taken.setdefault(str(root / top) if own_bases else top, [])
        index = next((index for index, used in enumerate(earlier) if used.isdisjoint(names)), len(earlier))
        if index == len(earlier):
            earlier.append(set())
        earlier[index] |= names
        if index == len(runs):
            runs.append({})
        runs[index] |= {file: locations[file].name for file in members}
    return runs


def package_bases(workspace: Workspace, config: MypyConfig, files: Iterable[Path]) -> list[Path]:
    """The import roots, where mypy would not find them from ``__init__.py`` files or its options."""
    locations = [workspace.layout.locate(file) for file in {file.parent: file for file in files}.values()]
    roots = sorted({location.import_root for location in locations})
    if config.switch("explicit_package_bases"):
        return [root for root in roots if root.name == "src" or root in workspace.settings.source_roots]
    has_namespace = any(
        "." in location.name and location.top_level.is_dir() and not _has_init(location.top_level)
        for location in locations
    )
    return roots if has_namespace or any(map(_has_init, roots)) else []


def _has_init(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py") or os.path.isfile(folder / "__init__.pyi")
