"""Writing users' files so that each is always whole: the old content or the new."""

from __future__ import annotations

import contextlib
import os
import secrets
import shutil
import stat
from pathlib import Path

from typewright.report.errors import TypewrightError
from typewright.workspace.cache import digest


def write_file(path: Path, data: bytes, *, expected: bytes | None = None) -> None:
    """Replace or create a file atomically, keeping its permissions, its owner and symbolic links to it.

    With ``expected``, a file that no longer holds those bytes is left alone: someone edited it meanwhile.
    """
    target = Path(os.path.realpath(path))
    prefix = f".typewright-{digest(target.name)}-"
    temporary = target.with_name(f"{prefix}{secrets.token_hex(6)}.tmp")
    try:
        status = target.stat() if target.exists() else None
        if status is not None:
            _refuse_unreplaceable(path, status)
        target.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("xb") as stream:
            if status is not None:
                _copy_metadata(target, temporary, status)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if expected is not None and (status is None or target.read_bytes() not in (expected, data)):
            raise _not_written(path, "it was changed by something else during the run")
        temporary.replace(target)
        _remove_leftovers(target.parent, prefix)
    except OSError as error:
        raise _not_written(path, f"cannot write: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def _remove_leftovers(folder: Path, prefix: str) -> None:
    """A run that is killed leaves its temporary file behind, which is useless once the file has changed."""
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(prefix):
                (folder / name).unlink()


def _refuse_unreplaceable(path: Path, status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise _not_written(path, "it is not a regular file")
    # Renaming over a file ignores its mode, and root ignores it anyway, so the mode is read here.
    if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
        raise _not_written(path, "it is read-only")
    if status.st_nlink > 1:
        raise _not_written(path, "it has other hard links, which an atomic write would cut")


def _copy_metadata(original: Path, temporary: Path, status: os.stat_result) -> None:
    if hasattr(os, "chown"):
        with contextlib.suppress(PermissionError):
            os.chown(temporary, status.st_uid, status.st_gid)
    shutil.copystat(original, temporary)  # the write that follows renews the modification time


def _not_written(path: Path, cause: str) -> TypewrightError:
    return TypewrightError(f"left as it was: {cause}", path, code="cannot-write")
