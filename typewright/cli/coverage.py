"""``typewright coverage``."""

from __future__ import annotations

from typing import Any

import click

from typewright.cli.shared import reporting
from typewright.report.finding import Report


@click.command("coverage", short_help="Show how much is annotated, and where to work next.")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--html", metavar="FILE", help="Also write a self-contained page to explore.")
@click.option("--public-only", is_flag=True, help="Count only what users of the project are meant to use.")
@reporting
def command(**arguments: Any) -> Report:
    """Show the share of slots (parameters and results) that are annotated, by package, module and function.

    The default PATH is the working folder. For a PATH that is a file, every function with a bare
    (unannotated) slot is listed. Tests and examples count only where you name them. The tables start with
    what to annotate next: public functions, and those that are called from most places.

    The columns Any and Hidden count the annotations that say only Any, or that an untyped decorator hides
    from callers. Both count as annotated. Variables and attributes are not in the percentage.
    """
    from typewright.checks.coverage.run import measure_coverage

    return measure_coverage(**arguments)
