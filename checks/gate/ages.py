"""When a line was written, by git. It decides which of two identical errors is the new one."""

from __future__ import annotations

import math
import re
from pathlib import Path

from typewright.checkers.process import run_process
from typewright.report.errors import TypewrightError

_BLAMED_LINE = re.compile(r"^([0-9a-f]{40,64}) \d+ (\d+)", re.MULTILINE)


def line_ages(path: Path) -> dict[int, float]:
    """A rank for each line, lowest for the oldest. Empty where git does not know the file."""
    try:
        blame = run_process(["git", "blame", "--porcelain", "-w", "--", path.name], path.parent)
        # The order of commits, not their times, which a rebase makes equal.
        history = run_process(["git", "rev-list", "--topo-order", "HEAD", "--", path.name], path.parent)
    except TypewrightError:
        return {}
    rank: dict[str, float] = {commit: -number for number, commit in enumerate(history.stdout.split())}
    return {
        int(line): rank.get(commit, -math.inf if commit.strip("0") else math.inf)
        for commit, line in _BLAMED_LINE.findall(blame.stdout)
    }
