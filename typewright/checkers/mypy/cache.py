"""Invalidating mypy's cache where mypy would not.

It takes a file of the same size and second for unchanged, and reports a moved file's errors at its old path.
"""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from typewright.workspace.cache import Cache, digest


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with contextlib.suppress(OSError):
        folder.unlink()


def drop_if_stale(
    cache: Cache,
    name: str,
    folder: Path,
    modules: Mapping[Path, str],
    others: Iterable[Path],
    shadows: Mapping[Path, Path],
) -> None:
    """Empty mypy's cache folder if it would miss a change to a file.

    ``modules`` has the name of each file to check; ``others`` are files that those may import.
    """
    stored = cache.load(f"{name}.stamps")
    before = stored if isinstance(stored, dict) else {}
    stamps = dict(before)
    stale = stored is None
    for path in {*modules, *others, *shadows}:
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
    homes: dict[str, dict[str, str]] = {}
    for path, module in modules.items():
        if str(path) in stamps:
            homes.setdefault(f"{module} files", {})[str(path)] = stamps[str(path)][-1]
    for key, now in homes.items():
        stale |= any(at not in now and was in now.values() for at, was in before.get(key, {}).items())
    stamps |= homes
    if stale:
        remove(folder)
    if stamps != before:
        cache.store(f"{name}.stamps", stamps)
