"""Results on standard output, progress on standard error."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import logging
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Report
from typewright.report.formats import FORMATS
from typewright.report.text import counted, escaped, finding_line, summary_lines
from typewright.workspace.source import read_document, read_source

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
# These can run to thousands, and the summary counts them. A terminal lists them only with -v.
_SUMMED_UP = ("body-error", "rejected-caller", "unchecked-code")
_log = logging.getLogger("typewright")


def print_report(report: Report, form: str, *, quiet: bool, verbose: bool = False) -> None:
    if quiet and form in ("text", "github"):
        errors = tuple(finding for finding in report.findings if finding.severity == "error")
        report = dataclasses.replace(report, findings=errors, summary_text="")
    if form != "text":
        sys.stdout.write(FORMATS[form](report))
    else:
        if report.diff:
            _print_diff(report.diff)
            sys.stdout.flush()
        # Beside a diff the rest goes to standard error, so that the output can be applied as a patch.
        _print_text(report, err=bool(report.diff), verbose=verbose)


@contextlib.contextmanager
def output_to_stderr() -> Iterator[None]:
    """By descriptor, so that it holds for child processes too."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def _print_diff(diff: str) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(diff.encode(errors="surrogateescape"))
        return
    # A file's own control characters must not drive the terminal.
    for line in diff.removesuffix("\n").split("\n"):
        click.echo(
            _styled(escaped(line.removesuffix("\r")), {"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))
        )


def _print_text(report: Report, *, err: bool, verbose: bool) -> None:
    stream = sys.stderr if err else sys.stdout
    if not stream.isatty():
        stream.write(FORMATS["text"](report))
        return
    shown = [finding for finding in report.findings if verbose or finding.code not in _SUMMED_UP]
    for finding in shown:
        label = f" {finding.severity}:"
        click.echo(
            finding_line(finding).replace(label, _styled(label, _COLOURS[finding.severity]), 1), err=err
        )
        if finding.severity != "note":
            click.echo(_excerpt(finding), err=err, nl=False)
    for line in summary_lines(report):
        click.echo(line, err=err)
    if hidden := len(report.findings) - len(shown):
        click.echo(f"-v lists {counted(hidden, 'more finding')}.", err=err)


def _styled(text: str, colour: str | None) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour)


def _excerpt(finding: Finding) -> str:
    from rich.cells import cell_len

    lines = _lines(finding.path)
    if not 0 < finding.line <= len(lines):
        return ""
    text = "".join(char if char.isprintable() else " " for char in lines[finding.line - 1]).rstrip()
    indent = len(text) - len(text.lstrip())
    return f"    {text[indent:]}\n    {' ' * cell_len(text[indent : finding.column - 1])}^\n"


@functools.lru_cache(maxsize=1)
def _lines(path: str) -> list[str]:
    try:
        return (read_source if path.endswith((".py", ".pyi")) else read_document)(Path(path)).lines
    except TypewrightError:
        return []


@contextlib.contextmanager
def showing_progress(*, quiet: bool, verbose: bool) -> Iterator[None]:
    if verbose:
        logging.basicConfig(format="[%(relativeCreated)7d ms] %(message)s")
        _log.setLevel(logging.DEBUG)
        with progress.listening(lambda name, done, _: None if done else _log.info(name)):
            yield
    elif quiet or not sys.stderr.isatty():
        yield
    else:
        with _progress_bar():
            yield


@contextlib.contextmanager
def _progress_bar() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    # Drawn by hand, not by rich's thread, because worker processes are forked while it shows.
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Starting", total=None)

        def show(name: str, done: int, total: int | None) -> None:
            if not total or done % (total // 100 + 1) == 0:
                bar.tasks[0].total = total
                bar.update(task, description=name, completed=done, refresh=True)

        with progress.listening(show):
            yield
