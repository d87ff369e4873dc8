"""Texts for mypy to read in place of the user's files, which verification never touches."""

from __future__ import annotations

import os
import shutil
import tempfile
import threading
from pathlib import Path

from typewright.report.errors import TypewrightError
from typewright.workspace.cache import Cache, digest

_SECONDS_IN_THIRTY_YEARS = 2**30


class Shadows:
    def __init__(self, cache: Cache) -> None:
        parent = cache.folder("verify-texts")
        try:
            self._folder = Path(tempfile.mkdtemp(dir=parent))
        except OSError as error:
            raise TypewrightError(f"cannot write: {error.strerror}", parent, code="cannot-write") from None
        self._files: dict[bytes, Path] = {}
        self._lock = threading.Lock()

    def file_with(self, content: bytes) -> Path:
        with self._lock:
            return self._file_with(content)

    def _file_with(self, content: bytes) -> Path:
        if content not in self._files:
            name = digest(content)
            path = self._folder / f"{name}.py"
            # mypy's cache goes by size and time, so the time has to follow the content.
            moment = int(name, 16) % _SECONDS_IN_THIRTY_YEARS
            try:
                path.write_bytes(content)
                os.utime(path, (moment, moment))
            except OSError as error:
                raise TypewrightError(f"cannot write: {error.strerror}", path, code="cannot-write") from None
            self._files[content] = path
        return self._files[content]

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
