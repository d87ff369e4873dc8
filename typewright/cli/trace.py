"""``typewright trace``."""

from __future__ import annotations

import functools
from typing import Any

import click

from typewright.cli.shared import reporting
from typewright.report.finding import Report


@click.command(
    "trace",
    short_help="Run the tests, and record the types that they pass.",
    context_settings={"allow_interspersed_args": False, "ignore_unknown_options": True},
)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="-- ARGUMENTS...")
@click.option("-o", "--output", metavar="FILE", help="Where to write. Default: typewright-trace.json.")
@click.option(
    "--source",
    metavar="PATH",
    multiple=True,
    help="The code to watch. Default: the working folder, except tests and examples. May be repeated.",
)
@functools.partial(reporting, runs_program=True)
def command(**options: Any) -> Report:
    """Run the project's Python with ARGUMENTS, and record the types that its functions take and return.

    \b
        typewright trace -- -m pytest
        typewright annotate src --trace typewright-trace.json

    This runs your code. Threads and child processes are followed, and nothing needs to be installed in the
    project's environment. The trace names types and never values, so it is safe to commit.
    """
    from typewright.annotator.traces.run import trace

    return trace(**options)
