"""The annotators that a campaign compares. Each rewrites the copy in ``work``."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from benchmarks.campaigns.releases import Campaign
from benchmarks.downloads import environment
from benchmarks.timing import TYPEWRIGHT, Timing, timed


def typewright(campaign: Campaign, work: Path) -> Timing:
    command = [*TYPEWRIGHT, "annotate", campaign.package, "--python", str(campaign.python())]
    return timed([*command, "--explain", "--format", "json"], work, exits=[0])


def pyrefly(campaign: Campaign, work: Path) -> Timing:
    program = environment("pyrefly==1.5.3").with_name("pyrefly")
    return timed([program, "infer", "--python-interpreter-path", campaign.python(), campaign.package], work)


TOOLS: dict[str, Callable[[Campaign, Path], Timing]] = {"typewright": typewright, "pyrefly": pyrefly}
