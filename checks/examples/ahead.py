"""A second process that puts files' examples in the cache, starting from the far end of the list."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Generator, Sequence
from pathlib import Path

from typewright.checks.examples.extraction import Extractor
from typewright.report.errors import TypewrightError

# It starts once that many files were not in the cache, and as many are left.
_WORTH_A_PROCESS = 50


def helped(extractor: Extractor, files: Sequence[Path]) -> Generator[Path, None, None]:
    """The files in order. The helper only saves time: what it has not done, the caller does."""
    helper = 0
    try:
        for done, file in enumerate(files):
            if not helper and min(extractor.misses, len(files) - done) >= _WORTH_A_PROCESS and _can_fork():
                helper = _start(extractor, files[done:])
            yield file
    finally:
        if helper > 0:
            os.kill(helper, signal.SIGKILL)
            os.waitpid(helper, 0)


def _can_fork() -> bool:
    # Forking is not safe on other systems, nor while another thread may hold a lock.
    return sys.platform == "linux" and threading.active_count() == 1 and len(os.sched_getaffinity(0)) > 1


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
