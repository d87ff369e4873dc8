"""The annotators that a campaign compares. Each rewrites the copy in ``work``."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from pathlib import Path

from benchmarks.campaigns.releases import Campaign
from benchmarks.downloads import environment
from benchmarks.timing import RUST_PANIC, TYPEWRIGHT, Timing, timed


def typewright(campaign: Campaign, work: Path, *options: str) -> Timing:
    command = [*TYPEWRIGHT, "annotate", campaign.package, "--python", str(campaign.python()), *options]
    if campaign.clients:  # users get a release, in which every function has annotations
        command.append("--complete")
    return timed([*command, "--explain", "--format", "json"], work, exits=[0])


def traced(campaign: Campaign, work: Path) -> Timing:
    """The time is that of tracing and annotating together."""
    tracing = run_tests(campaign, work, campaign.python(), is_traced=True)
    annotating = typewright(campaign, work, "--trace", "typewright-trace.json")
    return dataclasses.replace(annotating, cpu_seconds=tracing.cpu_seconds + annotating.cpu_seconds)


def run_tests(campaign: Campaign, work: Path, python: Path, *, is_traced: bool) -> Timing:
    start: list[str | Path] = [python]
    if is_traced:
        start = [*TYPEWRIGHT, "trace", "--python", python, "--source", campaign.package, "--"]
    return timed(
        [*start, *campaign.pytest_arguments(), "-rA", "--tb=no"], work, (0, 1), **campaign.variables(work)
    )


def pyrefly(campaign: Campaign, work: Path) -> Timing:
    program = environment("pyrefly==1.5.3").with_name("pyrefly")
    arguments = ["infer", "--python-interpreter-path", str(campaign.python()), campaign.package]
    return timed([program, *arguments], work, (0, 1, RUST_PANIC))


def righttyper(campaign: Campaign, work: Path) -> Timing:
    """It writes Python 3.11's syntax on request, which lets the same scorer read every tool's result."""
    python = campaign.python("3.12", "righttyper==0.2.0")
    command: list[str | Path] = [python, "-m", "righttyper", "run", "--python-version", "3.11"]
    flag, module, *arguments = campaign.pytest_arguments()
    command += ["--root", campaign.package, flag, module, "--", *arguments]  # or it takes pytest's -m
    return timed(command, work, (0, 1), **campaign.variables(work))


TOOLS: dict[str, Callable[[Campaign, Path], Timing]] = {
    "typewright": typewright,
    "pyrefly": pyrefly,
    "traced": traced,
    "righttyper": righttyper,
}
