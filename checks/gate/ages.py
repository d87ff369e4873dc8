"""When a line was written, by git. It decides which of two identical errors is the new one."""

from __future__ import annotations

import math
import re
from pathlib import Path

from typewright.workspace import git

_BLAMED_LINE = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+)", re.MULTILINE)


def line_ages(path: Path) -> dict[int, float]:
    """A rank for each line, lowest for the oldest. Empty where git does not know the file."""
    try:
        blame = git.run(path.parent, "blame", "--porcelain", "-w", "--", path.name)
        # The order of commits, not their times, which a rebase makes equal.
        history = git.run(path.parent, "rev-list", "--topo-order", "HEAD", "--", path.name)
    except OSError:
        return {}
    rank: dict[bytes, float] = {commit: -number for number, commit in enumerate(history.stdout.split())}
    return {
        int(line): rank.get(commit, -math.inf if commit.strip(b"0") else math.inf)
        for commit, line in _BLAMED_LINE.findall(blame.stdout)
    }
