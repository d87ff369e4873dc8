"""``typewright examples``."""

from __future__ import annotations

from typing import Any, get_args

import click

from typewright.cli.shared import reporting
from typewright.report.finding import Report
from typewright.workspace.settings import CheckerName


@click.command("examples", short_help="Type-check the examples in docstrings and documents.")
@click.argument("paths", nargs=-1, metavar="[PATH | DOTTED.NAME]...")
@click.option("--checker", type=click.Choice(get_args(CheckerName)), help="The type checker. Default: mypy.")
@click.option("--add-ignores", is_flag=True, help="Write a `# type: ignore[code]` marker for each error.")
@click.option("--no-ignores", is_flag=True, help="Report the errors that markers hide, too.")
@click.option("--warn-unused-ignores", is_flag=True, default=None, help="Report markers that hide nothing.")
@click.option("--isolated", is_flag=True, default=None, help="Check each block without the earlier ones.")
@click.option("--since", metavar="REF", help="Check only the examples that changed since a git revision.")
@click.option("--use-baseline", is_flag=True, help="Pass the errors that the gate's baseline knows.")
@reporting
def command(use_baseline: bool, **options: Any) -> Report:
    """Type-check the examples in docstrings, documents and notebooks, without running them.

    Give files, folders, or dotted names such as pkg.nn.Linear. The default is the working folder.
    """
    if use_baseline:
        from typewright.checks.gate.known_examples import check_new_examples

        return check_new_examples(**options)
    from typewright.checks.examples.run import check_examples

    return check_examples(**options)
