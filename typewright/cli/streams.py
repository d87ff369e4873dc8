"""A standard stream that is closed, or whose reader has gone, changes neither a run nor its exit status."""

from __future__ import annotations

import io
import os
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Output(io.FileIO):
    """Drops what follows a failed write. Only a result that is lost, as to a full disk, is an error."""

    _has_failed = False

    def write(self, data: ReadableBuffer, /) -> int:
        if not self._has_failed:
            try:
                return super().write(data)
            except OSError as error:
                self._has_failed = True
                if self.fileno() == 1 and not isinstance(error, BrokenPipeError):  # `| head` has seen enough
                    raise
        return memoryview(data).nbytes


def prepare_streams() -> None:
    # Otherwise a file that we open would take a closed stream's number. A child still finds it closed.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)
    if sys.stdout is sys.__stdout__:
        sys.stdout = _reopened(1, sys.stdout)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _reopened(2, sys.stderr)


def _reopened(descriptor: int, stream: TextIO | None) -> TextIO:
    if stream and stream.isatty():  # a Windows console is no plain file
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        return stream
    file = io.BufferedWriter(_Output(descriptor, "w", closefd=False))
    encoding = stream.encoding if stream else None
    return io.TextIOWrapper(file, encoding, "backslashreplace", line_buffering=descriptor == 2)
