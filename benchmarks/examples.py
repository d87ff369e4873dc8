"""Checking Paddle's examples in one batch, beside mypy on Paddle alone and a process for each example."""

from __future__ import annotations

import json
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.downloads import environment
from benchmarks.timing import MYPY, TYPEWRIGHT, Timing, print_table, timed
from typewright.snippets.modules.model import PACKAGE
from typewright.workspace.cache import CACHE_FOLDER

_RUNS = 3
_SAMPLED = 15


def main() -> None:
    python = environment("paddlepaddle==3.3.1")
    mypy = [*MYPY, f"--python-executable={python}", "--follow-imports=silent"]
    batch = [*TYPEWRIGHT, "examples", "paddle", f"--python={python}", "--format=json"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        references, cold = [], []
        for _ in range(_RUNS):
            for cache in (".mypy_cache", CACHE_FOLDER):
                shutil.rmtree(folder / cache, ignore_errors=True)
            references.append(timed([*mypy, "-c", "import paddle"], folder))
            cold.append(timed(batch, folder))
        summary = json.loads(cold[0].output)["summary"]
        print(
            f"{summary['checked']:,} examples in {summary['files']:,} files, {summary['errors']:,} errors\n"
        )
        warm = [timed(batch, folder) for _ in range(_RUNS)]
        alone = list(_each_alone(mypy, folder))
    mypy_cpu, mypy_wall = _medians(references)
    runs = {
        'mypy -c "import paddle", cold': (mypy_cpu, mypy_wall),
        "typewright examples, cold": _medians(cold),
        "typewright examples, warm": _medians(warm),
        f"a warm mypy for each example (estimated from {len(alone)})": _medians(alone, summary["checked"]),
    }
    print_table(
        ["Run", "CPU s", "ratio", "wall s", "ratio"],
        (
            [
                name,
                f"{cpu:.1f}",
                f"{cpu / mypy_cpu:.2f}",
                f"{wall:.1f}",
                f"{wall / mypy_wall:.2f}",
            ]
            for name, (cpu, wall) in runs.items()
        ),
    )


def _each_alone(mypy: list[str], folder: Path) -> Iterator[Timing]:
    """The batch's own modules. Their names are hashes, so the first few are a fair sample."""
    for module in sorted((folder / CACHE_FOLDER).glob(f"*/{PACKAGE}/example_*.py"))[:_SAMPLED]:
        yield timed([*mypy, module], folder)


def _medians(runs: list[Timing], times: int = 1) -> tuple[float, float]:
    cpu, wall = zip(*((run.cpu_seconds, run.seconds) for run in runs), strict=True)
    return statistics.median(cpu) * times, statistics.median(wall) * times


if __name__ == "__main__":
    main()
