"""``typewright gate``."""

from __future__ import annotations

from typing import Any, get_args

import click

from typewright.cli.shared import reporting
from typewright.report.finding import Report
from typewright.workspace.settings import CheckerName


@click.command("gate", short_help="Type-check, and fail only on errors that are new.")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--checker", type=click.Choice(get_args(CheckerName)), help="The type checker. Default: mypy.")
@click.option("--baseline", metavar="FILE", help="The known errors. Default: typewright-baseline.txt.")
@click.option("--update-baseline", is_flag=True, help="Record every error in the paths as known.")
@click.option(
    "--prune", is_flag=True, help="Remove fixed errors from the baseline; resolve its merge conflicts."
)
@click.option(
    "--allow-fixed/--no-allow-fixed",
    default=None,
    help="Pass although the baseline has fixed errors, as in a matrix of Pythons that share it.",
)
@click.option(
    "--ratchet",
    type=click.Choice(["ignores", "coverage", "none"]),
    multiple=True,
    help="With --update-baseline: from now on, also fail on more ignore comments, or more bare slots. "
    "Give it once for each.",
)
@click.option(
    "--min-coverage",
    metavar="PERCENT",
    type=float,
    help="Also fail if a smaller share of the parameters and results is annotated.",
)
@click.option("--examples", is_flag=True, help="Check code examples too, under the same baseline.")
@reporting
def command(**arguments: Any) -> Report:
    """Run the type checker under the project's configuration, and fail only on errors that are new.

    Start with --update-baseline, and commit the file that it writes. The errors in it then pass, even after
    code is moved, reformatted or renamed. After you fix one, the gate fails until --prune removes its entry,
    so that it cannot come back. Without a PATH, the checker's configuration names the files, or else the
    working folder is checked.
    """
    from typewright.checks.gate.run import run_gate
    from typewright.checks.gate.summary import with_changes_listed

    report = run_gate(**arguments)
    return with_changes_listed(report) if click.get_current_context().params["verbose"] else report
