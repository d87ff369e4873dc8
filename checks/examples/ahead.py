"""A second process that puts files' examples in the cache, starting from the far end of the list."""

from __future__ import annotations

import contextlib
import os
import signal
from collections.abc import Generator, Sequence
from pathlib import Path

from typewright.checks.examples.extraction import Extractor
from typewright.report.errors import TypewrightError
from typewright.workspace.forking import usable_cores

# It starts once that many files were not in the cache, and as many are left.
_WORTH_A_PROCESS = 50


def helped(extractor: Extractor, files: Sequence[Path]) -> Generator[Path, None, None]:
    """The files in order. The helper only saves time: what it has not done, the caller does."""
    helper = 0
    try:
        for done, file in enumerate(files):
            is_worth_it = min(extractor.misses, len(files) - done) >= _WORTH_A_PROCESS
            if not helper and is_worth_it and usable_cores() > 1:
                helper = _start(extractor, files[done:])
            yield file
    finally:
        if helper > 0:
            os.kill(helper, signal.SIGKILL)
            os.waitpid(helper, 0)


def _start(extractor: Extractor, files: Sequence[Path]) -> int:
    """The helper's process id, or -1 where the system has no process to spare."""
    try:
        if process := os.fork():
            return process
    except OSError:
        return -1
    try:
        for file in reversed(files):
            with contextlib.suppress(TypewrightError):
                extractor.examples(file)
    finally:
        os._exit(0)
