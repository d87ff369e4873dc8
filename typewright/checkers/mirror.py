"""A copy of the project with some files replaced, for the checkers that have no ``--shadow-file``."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from typewright.checkers.diagnostics import CheckerRun, in_order
from typewright.checkers.protocol import Checker
from typewright.workspace.files import PYTHON_SUFFIXES, skipped_paths, walk
from typewright.workspace.workspace import Workspace

_COPIED = (*PYTHON_SUFFIXES, "py.typed", ".toml", ".ini", ".cfg", ".json")


def check_in_mirror(
    make: Callable[[Workspace], Checker],
    workspace: Workspace,
    files: Sequence[Path],
    cache: str,
    search_path: Sequence[Path],
    shadows: Mapping[Path, Path],
) -> CheckerRun:
    """``check_files`` on the copy, with the diagnostics given at the real paths."""
    config = make(workspace).config_path
    top = config.parent if config else workspace.root
    with workspace.cache.exclusive(f"{cache}-mirror") as folder:
        mirror = folder / "project"

        def copied(path: Path) -> Path:
            is_inside = path.is_relative_to(top) and not path.is_relative_to(workspace.cache.root)
            return mirror / path.relative_to(top) if is_inside else path

        def real(path: Path) -> Path:
            return top / path.relative_to(mirror) if path.is_relative_to(mirror) else path

        shutil.rmtree(mirror, ignore_errors=True)
        # Generated modules, which git ignores, are imported all the same.
        generated = filter(Path.is_file, skipped_paths(top))
        for file in {*walk(top, _COPIED), *generated, *files, *shadows}:
            if (target := copied(file)) != file:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(shadows.get(file, file), target)
        (mirror / ".hg").mkdir(parents=True)  # ends the search for a configuration
        roots = tuple(map(copied, workspace.settings.source_roots))
        settings = replace(workspace.settings, cache_dir=workspace.cache.root, source_roots=roots)
        run = make(replace(workspace, root=copied(workspace.root), settings=settings)).check_files(
            list(map(copied, files)),
            cache=cache,
            search_path=[copied(path) if os.path.exists(copied(path)) else path for path in search_path],
        )
    return CheckerRun(in_order(replace(item, path=real(item.path)) for item in run.diagnostics), tuple(files))
