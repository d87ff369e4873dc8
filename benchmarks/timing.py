"""Timing whole commands. Figures are compared only as ratios within one run."""

from __future__ import annotations

import compileall
import functools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import typewright.annotator
import typewright.checks

TYPEWRIGHT = (sys.executable, "-m", "typewright")
MYPY = (sys.executable, "-m", "mypy")


@dataclass(frozen=True)
class Timing:
    """``peak_mb`` is the largest of the command's processes, not their sum."""

    seconds: float
    cpu_seconds: float
    peak_mb: float
    exit_code: int
    output: str


def timed(command: Sequence[str | Path], folder: Path, exits: Container[int] = (0, 1)) -> Timing:
    """Run a command. One that fails to do its job has no time worth reporting, and raises."""
    _compile_source()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = code = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        text = output.read().decode(errors="replace")
        if code not in exits:
            said = errors.read().decode(errors="replace") or text
            raise RuntimeError(f"{' '.join(map(str, command))} exited {code}:\n{said[-2000:]}")
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, code, text)


@functools.cache
def _compile_source() -> None:
    """pip compiles what it installs, but not a checkout, and ``PYTHONDONTWRITEBYTECODE`` keeps that so."""
    for package in (typewright, typewright.annotator, typewright.checks):
        compileall.compile_dir(package.__path__[0], quiet=1)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row at a time as they are measured."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
