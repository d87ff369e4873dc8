"""A copy of the project with some files replaced, for the checkers that have no ``--shadow-file``.

A configuration's relative paths may lead anywhere: to ``.venv``, to ``../common``, to a file that it extends.
So the copy lies at its whole path below a temporary folder, and whatever is not copied, inside the project or
above it, is a link to the real thing.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from typewright.checkers.diagnostics import CheckerRun, Diagnostic, in_order
from typewright.checkers.protocol import Checker
from typewright.workspace.files import PYTHON_SUFFIXES, skipped_paths, walk
from typewright.workspace.workspace import Workspace

_CONFIGURATIONS = (".toml", ".ini", ".cfg", ".json")


def check_in_mirror(
    make: Callable[[Workspace, Path | None], Checker],
    workspace: Workspace,
    config: Path | None,
    files: Sequence[Path],
    cache: str,
    search_path: Sequence[Path],
    shadows: Mapping[Path, Path],
) -> CheckerRun:
    """``check_files`` on the copy, with the diagnostics at the real paths. ``make`` gets the copy's paths."""
    top = config.parent if config and workspace.root.is_relative_to(config.parent) else workspace.root
    # Not in the cache, where a tool that follows links would find the whole disk.
    with tempfile.TemporaryDirectory(prefix="typewright-", ignore_cleanup_errors=True) as scratch:
        mirror, anchor = Path(os.path.realpath(scratch)), Path(top.anchor)

        def copied(path: Path) -> Path:
            return mirror / path.relative_to(anchor) if path.is_relative_to(anchor) else path

        def real(item: Diagnostic) -> Diagnostic:
            path = anchor / item.path.relative_to(mirror) if item.path.is_relative_to(mirror) else item.path
            return replace(item, path=path, message=item.message.replace(f"{mirror}{os.sep}", top.anchor))

        # Generated modules, which git ignores, are imported all the same.
        generated = filter(Path.is_file, skipped_paths(top))
        sources = {*walk(top, (*PYTHON_SUFFIXES, "py.typed", *_CONFIGURATIONS)), *generated, *files, *shadows}
        sources = {file for file in (*sources, *filter(None, [config])) if copied(file) != file}
        for file in sources:
            copied(file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(shadows.get(file, file), copied(file))
        if config in sources:  # an absolute path into the project must lead into the copy too
            text = config.read_bytes()
            for quote in "\"'":
                text = text.replace(os.fsencode(f"{quote}{top}"), os.fsencode(f"{quote}{copied(top)}"))
            copied(config).write_bytes(text)
        _link_the_rest({folder for file in sources for folder in file.parents}, copied)
        (mirror / ".hg").mkdir(exist_ok=True)  # ends the search for a configuration
        roots = tuple(map(copied, workspace.settings.source_roots))
        settings = replace(workspace.settings, cache_dir=workspace.cache.root, source_roots=roots)
        inside = replace(workspace, root=copied(workspace.root), settings=settings)
        run = make(inside, config and copied(config)).check_files(
            list(map(copied, files)), cache=cache, search_path=list(map(copied, search_path))
        )
    return CheckerRun(in_order(map(real, run.diagnostics)), tuple(files))


def _link_the_rest(folders: Iterable[Path], copied: Callable[[Path], Path]) -> None:
    for folder in folders:
        # A folder above the project may be closed to us, and Windows may allow no links.
        with contextlib.suppress(OSError):
            for name in set(os.listdir(folder)).difference(os.listdir(copied(folder))):
                entry = folder / name
                # A relative link stays one, so that it leads to the copy of a package.
                target = Path(os.readlink(entry)) if entry.is_symlink() else entry
                copied(entry).symlink_to(target, target_is_directory=os.path.isdir(entry))
