"""``.typewright_cache/``: scratch folders and remembered results. A damaged cache is an empty one."""

from __future__ import annotations

import contextlib
import errno
import functools
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from typewright.report import progress
from typewright.report.errors import TypewrightError

CACHE_FOLDER = ".typewright_cache"

_MIN_FREE_BYTES = 10 * 1024 * 1024


def digest(*parts: bytes | str) -> str:
    """A short name for some content."""
    hasher = hashlib.blake2b(digest_size=12)
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hasher.update(b"%d:%b" % (len(data), data))
    return hasher.hexdigest()


@functools.cache
def own_version() -> str:
    """Changes with our own code and with the Python that parses, either of which may outdate a result."""
    walk = os.walk(Path(__file__).parents[1], followlinks=True)  # a checkout links to two of its packages
    parts: list[bytes | str] = [sys.version]
    for file in sorted(
        Path(folder, name) for folder, _, names in walk for name in names if name.endswith(".py")
    ):
        with contextlib.suppress(OSError):
            parts.append(file.read_bytes())
    return digest(*parts)


@dataclass(frozen=True)
class Cache:
    root: Path

    def folder(self, name: str) -> Path:
        """The named folder of the cache, made if need be."""
        folder = self.root / name
        try:
            # `cache-dir` may name a folder with the user's own files, which git must go on seeing.
            is_ours = self.root.name == CACHE_FOLDER or not any(self.root.glob("*"))
            for level in (self.root, folder):
                if level.is_file():
                    level.unlink()
                level.mkdir(parents=True, exist_ok=True)
            if is_ours and not (self.root / ".gitignore").exists():
                (self.root / ".gitignore").write_text("*\n")
        except OSError as error:
            cause = f"cannot hold the cache ({error.strerror}); set `cache-dir` to a writable folder"
            raise TypewrightError(cause, self.root, code="cannot-write") from None
        return folder

    @contextlib.contextmanager
    def exclusive(self, name: str) -> Iterator[Path]:
        """The named folder, once no other run is using it."""
        import filelock  # slow to import, and most start-ups never lock

        lock = filelock.FileLock(self.folder("locks") / name)
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            progress.stage("Waiting for another typewright run")
            lock.acquire()
        try:
            yield self.folder(name)
        except (OSError, TypewrightError) as error:
            if self._is_from_a_full_disk(error):
                cause = "cannot hold the cache (the disk is full); make room, or set `cache-dir`"
                raise TypewrightError(cause, self.root, code="cannot-write") from None
            raise
        finally:
            lock.release()

    def _is_from_a_full_disk(self, error: OSError | TypewrightError) -> bool:
        """mypy only reports an internal error when it cannot write its cache."""
        if isinstance(error, OSError):
            return error.errno == errno.ENOSPC
        return error.code == "checker-crash" and shutil.disk_usage(self.root).free < _MIN_FREE_BYTES

    def load(self, name: str) -> object:
        """The JSON value last stored under the name, or None."""
        try:
            checksum, _, body = (self.root / "values" / name).read_bytes().partition(b"\n")
        except OSError:
            return None
        return json.loads(body) if checksum == digest(body).encode() else None

    def store(self, name: str, value: object) -> None:
        body = json.dumps(value, separators=(",", ":")).encode()
        temporary = self.folder("values") / f"{name}.{os.getpid()}"
        try:
            temporary.write_bytes(digest(body).encode() + b"\n" + body)
            temporary.replace(temporary.with_name(name))
        except OSError:  # a result that cannot be kept is only computed again
            with contextlib.suppress(OSError):
                temporary.unlink()
