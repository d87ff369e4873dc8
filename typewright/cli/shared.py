"""The options that every command has, and the way from its report to output and an exit status."""

from __future__ import annotations

import contextlib
import functools
import gc
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from typewright.cli import is_interruption
from typewright.cli.output import output_to_stderr, print_report, showing_progress
from typewright.report.errors import TypewrightError
from typewright.report.finding import Report
from typewright.report.formats import FORMATS
from typewright.workspace.collector import collector_paused

_OPTIONS = (
    click.option(
        "--format",
        "form",
        type=click.Choice(list(FORMATS)),
        default="text",
        help="The format of the report. Default: text.",
    ),
    click.option(
        "--python",
        metavar="EXE",
        help="The project's interpreter or environment. Default: the active environment, then .venv, "
        "then typewright's own.",
    ),
    click.option("--config", metavar="FILE", help="Read [tool.typewright] from FILE, not pyproject.toml."),
    click.option("-q", "--quiet", is_flag=True, help="Print errors only."),
    click.option(
        "-v", "--verbose", is_flag=True, help="List every finding, and log each stage to standard error."
    ),
)


def reporting(command: Callable[..., Report], *, runs_program: bool = False) -> Callable[..., None]:
    """Give a command the shared options. It receives ``python`` and ``config``, and returns its report.

    With ``runs_program`` the terminal belongs to the user's program: there is no progress bar, and the report
    and the program never share standard output.
    """

    @functools.wraps(command)
    def run(form: str, quiet: bool, verbose: bool, **arguments: Any) -> None:
        try:
            with (
                showing_progress(quiet=quiet or runs_program, verbose=verbose),
                output_to_stderr() if runs_program and form != "text" else contextlib.nullcontext(),
                collector_paused(),
            ):
                try:
                    report = command(**arguments)
                finally:
                    gc.freeze()  # the process is about to end, and collecting the syntax trees takes seconds
        except click.ClickException:
            raise
        except Exception as error:
            if is_interruption(error):
                raise
            if verbose and not isinstance(error, TypewrightError):
                traceback.print_exc()
            failure = _as_failure(error)
            click.echo(f"typewright: error: {failure}", err=True)
            if form == "text":
                sys.exit(2)
            # Whatever reads the other forms must not take an empty file for a pass.
            name = click.get_current_context().command_path.partition(" ")[2]
            about = {"checker": arguments["checker"]} if arguments.get("checker") else {}
            report = Report(command=name, findings=(failure.as_finding(),), summary=about, incomplete=True)
        with contextlib.redirect_stdout(sys.stderr if runs_program and form == "text" else sys.stdout):
            print_report(report, form, quiet=quiet, verbose=verbose)
        sys.exit(report.exit_code)

    for option in reversed(_OPTIONS):
        option(run)
    return run


def _as_failure(error: Exception) -> TypewrightError:
    if isinstance(error, TypewrightError):
        return error
    if isinstance(error, OSError):
        path = Path(error.filename) if isinstance(error.filename, str) else None
        return TypewrightError(error.strerror or str(error), path)
    return TypewrightError(f"internal error ({error!r}); run again with -v for the details to report")
