"""Timing whole commands. Figures are compared only as ratios within one run."""

from __future__ import annotations

import compileall
import functools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import typewright.annotator
import typewright.checks
from benchmarks import stopwatch

TYPEWRIGHT = (sys.executable, "-m", "typewright")
MYPY = (sys.executable, "-m", "mypy")
RUST_PANIC = 101  # pyrefly infer ends so in some runs


@dataclass(frozen=True)
class Timing:
    """``peak_mb`` is the largest of the command's processes, not their sum."""

    seconds: float
    cpu_seconds: float
    peak_mb: float
    exit_code: int
    output: str

    def labelled(self, name: str) -> str:
        return f"{name} (crashed midway)" if self.exit_code == RUST_PANIC else name


def timed(
    command: Sequence[str | Path], folder: Path, exits: Container[int] = (0, 1), **variables: str
) -> Timing:
    """Run a command with more environment variables. One that fails to do its job raises."""
    _compile_source()
    with tempfile.NamedTemporaryFile() as report:
        watched = [sys.executable, "-I", "-S", stopwatch.__file__, report.name, *command]
        ran = subprocess.run(
            watched,
            cwd=folder,
            env=os.environ | variables,
            capture_output=True,
            errors="replace",
            check=False,
        )
        timing = None if ran.returncode else Timing(**json.load(report), output=ran.stdout)
    if timing is None or timing.exit_code not in exits:
        outcome = f"exited {timing.exit_code}" if timing else "did not start"
        raise RuntimeError(f"{' '.join(map(str, command))} {outcome}:\n{(ran.stderr or ran.stdout)[-2000:]}")
    return timing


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
