"""``trace``: what it costs the campaigns' tests, and what it adds to their annotations beside RightTyper."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.campaigns.releases import SMALL, Campaign
from benchmarks.campaigns.tables import compare
from benchmarks.campaigns.tools import run_tests
from benchmarks.timing import Timing, print_table


def main() -> None:
    print_table(
        ["Campaign", "Python", "tests", "CPU seconds", "traced", "ratio", "trace, KB"], overhead(SMALL)
    )
    compare(SMALL, ["traced"])
    # RightTyper imports click, and so cannot run on another version of it. On requests it writes nothing.
    compare([campaign for campaign in SMALL if campaign.name not in ("click", "requests")], ["righttyper"])


def overhead(campaigns: Sequence[Campaign]) -> Iterator[list[object]]:
    """The whole ``trace`` command against plain pytest. Every test must end the same way under both."""
    for campaign in campaigns:
        for version in ("3.11", "3.12"):
            with tempfile.TemporaryDirectory() as scratch:
                python, runs = campaign.python(version), []
                work = Path(scratch, "work")  # one path for both, since a test's name may hold it
                for is_traced in (False, True):
                    shutil.rmtree(work, ignore_errors=True)  # or the second run finds compiled files
                    shutil.copytree(campaign.original(), work)
                    runs.append(run_tests(campaign, work, python, is_traced=is_traced))
                size = (work / "typewright-trace.json").stat().st_size
            plain, traced = runs
            if changed := _outcomes(plain) ^ _outcomes(traced):
                raise RuntimeError(
                    f"{campaign.name}'s tests end differently under the tracer: {sorted(changed)}"
                )
            seconds = (f"{run.cpu_seconds:.1f}" for run in runs)
            ratio = f"{traced.cpu_seconds / plain.cpu_seconds:.2f}"
            yield [campaign.name, version, len(_outcomes(plain)), *seconds, ratio, size >> 10]


def _outcomes(run: Timing) -> set[str]:
    return set(re.findall(r"^(?:PASSED .+|(?:FAILED|ERROR|XFAIL|XPASS) \S+)", run.output, re.MULTILINE))
