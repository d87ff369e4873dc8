"""Measuring how much of a project is annotated."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from typewright.checks.coverage.counting import Coverage, FunctionCoverage, count_slots
from typewright.checks.coverage.page import render_page
from typewright.checks.coverage.summary import as_json, as_tables
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Report, display_path
from typewright.report.text import counted
from typewright.workspace.collector import collector_paused
from typewright.workspace.files import PYTHON_SUFFIXES, find_files
from typewright.workspace.workspace import StrPath, Workspace, open_workspace
from typewright.workspace.writing import write_file


def measure_coverage(
    paths: StrPath | Iterable[StrPath] = (),
    *,
    html: StrPath | None = None,
    public_only: bool = False,
    python: StrPath | None = None,
    config: StrPath | None = None,
) -> Report:
    """Count the parameters and returns that are annotated, by package, module and function.

    Args:
        paths: Files or folders; by default the working folder. A file's bare functions are listed as notes.
            Tests and examples count only where they are named.
        html: Where to write a self-contained page.
        public_only: Count only what code outside the project is meant to use.
        python: The project's interpreter.
        config: A file to read ``[tool.typewright]`` from.

    Raises:
        TypewrightError: Nothing could be measured, or the page could not be written.
    """
    page = None if html is None else Path(os.path.abspath(html))
    if page and page.suffix in PYTHON_SUFFIXES:  # `--html` took a path to measure for its value
        raise TypewrightError("is a Python file; give --html the name of the page to write", page)
    workspace = open_workspace(paths, config=config, python=python)
    with collector_paused():
        coverage = count_slots(workspace, find_files(workspace), public_only=public_only, with_calls=True)
        text = as_tables(coverage)
        if page:
            write_file(page, render_page(coverage, workspace.root).encode())
            text += f"\nWrote {display_path(page)}."
        failures = [failure.as_finding() for failure in coverage.failures]
        return Report(
            command="coverage",
            findings=(*failures, *_bare_in_named_files(workspace, coverage), *_untyped_decorators(coverage)),
            summary=as_json(coverage),
            summary_text=text,
            incomplete=bool(failures),
        )


def _bare_in_named_files(workspace: Workspace, coverage: Coverage) -> Iterator[Finding]:
    named = {path.with_suffix("") for path in workspace.paths if path.is_file()}
    for module in (each for each in coverage.modules if each.module.path.with_suffix("") in named):
        for each in module.functions:
            if each.bare:
                yield _note(
                    each, "bare-slots", f"{each.function.qualname} has bare slots: {', '.join(each.bare)}"
                )
        for variable in module.variables:
            if variable.state == "bare":
                message = f"{variable.qualname} is bare, and its first value does not give its type"
                yield Finding(
                    display_path(module.module.path), variable.line, 1, "note", "bare-variable", message
                )


def _untyped_decorators(coverage: Coverage) -> Iterator[Finding]:
    """One note for each decorator, at the first function whose annotations it hides."""
    victims: dict[str, list[FunctionCoverage]] = {}
    for each in coverage.functions:
        for decorator in each.hidden_by if each.counts.hidden else ():
            victims.setdefault(decorator, []).append(each)
    for decorator, hidden in victims.items():
        slots = counted(sum(each.counts.hidden for each in hidden), "annotation")
        functions = counted(len(hidden), "function")
        message = f"{decorator} keeps no signature, and hides {slots} of {functions} from callers"
        yield _note(hidden[0], "untyped-decorator", message)


def _note(each: FunctionCoverage, code: str, message: str) -> Finding:
    node = each.function.node
    return Finding(
        display_path(each.function.module.path), node.lineno, node.col_offset + 1, "note", code, message
    )
