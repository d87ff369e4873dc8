"""Keeping mypy's cache honest: it takes a file of the same size and second for unchanged."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from typewright.project.cache import Cache, digest


def empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with contextlib.suppress(OSError):
        folder.unlink()


def drop_if_stale(
    cache: Cache, name: str, folder: Path, files: Iterable[Path], shadows: Mapping[Path, Path]
) -> None:
    """Empty mypy's cache folder if it would miss a change to one of the files."""
    stored = cache.load(f"{name}.stamps")
    before = stored if isinstance(stored, dict) else {}
    stamps = dict(before)
    stale = stored is None
    for path in {*files, *shadows}:
        read = shadows.get(path, path)
        with contextlib.suppress(OSError):
            status = read.stat()
            stamp = [status.st_size, int(status.st_mtime), status.st_ctime_ns, status.st_ino]
            old = before.get(str(path))
            if old and old[:-1] == stamp:
                continue
            content = digest(read.read_bytes())
            stamps[str(path)] = [*stamp, content]
            if old and old[0] == stamp[0] and old[-1] != content:
                # Of a shadowed file with a new time, mypy compares the real file's content.
                stale |= old[1] == stamp[1] or (read != path and old[-1] == digest(path.read_bytes()))
    if stale:
        empty(folder)
    if stamps != before:
        cache.store(f"{name}.stamps", stamps)
