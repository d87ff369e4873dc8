"""``trace`` from end to end: find the project's functions, run the command, write what was seen."""

from __future__ import annotations

import dataclasses
import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from typewright.annotator.traces.planning import tracer_plan
from typewright.annotator.traces.recording import Recording, record
from typewright.annotator.traces.storage import as_bytes
from typewright.index.index import build_index
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Report, display_path
from typewright.report.text import counted
from typewright.workspace.collector import collector_paused
from typewright.workspace.files import find_files
from typewright.workspace.workspace import StrPath, Workspace, as_list, open_workspace
from typewright.workspace.writing import write_file

DEFAULT_OUTPUT = "typewright-trace.json"


def trace(
    arguments: StrPath | Iterable[StrPath],
    *,
    output: StrPath | None = None,
    source: StrPath | Iterable[StrPath] = (),
    python: StrPath | None = None,
    config: StrPath | None = None,
) -> Report:
    """Run Python with the arguments, and record the types that the project's functions take and give.

    Args:
        arguments: As for ``python``: ``["-m", "pytest"]``, or a script and its arguments.
        output: The file to write. Default: ``typewright-trace.json`` in the working folder.
        source: The files or folders to watch. Default: the working folder, but for tests and examples.
        python: The project's interpreter, 3.8 or later. Nothing needs to be installed in it.
        config: A file with ``[tool.typewright]``, in place of the nearest ``pyproject.toml``.

    Returns:
        The report. It has ``failed`` if the command failed or was interrupted; the trace is whole even so.

    Raises:
        TypewrightError: The command could not start, or none of the functions returned. Nothing was written.
    """
    command = [os.fspath(each) for each in as_list(arguments)]
    if not command:
        raise TypewrightError("say what to run, as for python: `typewright trace -- -m pytest`")
    path = Path(os.path.abspath(output or DEFAULT_OUTPUT))
    if path.is_dir() or path.suffix in (".py", ".pyi"):
        raise TypewrightError(
            "cannot hold the trace; name a file such as trace.json", path, code="cannot-write"
        )
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):  # found out now, and not after a long run
        raise TypewrightError("is not a folder that can be written to", folder, code="cannot-write")
    workspace = open_workspace(source, config=config, python=python)
    with collector_paused():
        files = set(find_files(workspace, (".py",)))
        index = build_index(workspace, files, context=True)
        modules = [module for module in index.modules if module.path in files]
        functions = [function for module in modules for function in module.functions]
        plan = tracer_plan(index, workspace.root, modules, functions)
    unread = [error for error in index.failures if error.path in files]
    if not functions:
        raise unread[0] if unread else TypewrightError("has no functions to watch", workspace.paths[0])
    recording = record(workspace.python, command, plan, functions)
    if not recording.trace.functions and recording.has_calls:
        raise TypewrightError(
            "the project's functions were called, but every call raised or was cut short, so no trace was "
            f"written; the command {_ending(recording)}"
        )
    if not recording.trace.functions:
        cause = _why_nothing(recording, workspace, command)
        raise TypewrightError(f"none of the project's functions ran, so no trace was written: {cause}")
    write_file(path, as_bytes(recording.trace))
    findings = [dataclasses.replace(error.as_finding(), severity="warning") for error in unread]
    for copy in sorted(recording.copies):
        message = f"not traced, since it is another copy: {copy}"
        findings.append(Finding(display_path(path), 1, 1, "warning", "other-copy", message))
    return _report(recording, path, len(functions), findings)


def _why_nothing(recording: Recording, workspace: Workspace, command: Sequence[str]) -> str:
    if recording.copies:
        return (
            f"the command imported another copy, {min(recording.copies)}. "
            "Install the project with `pip install -e .`, or put its folder on PYTHONPATH"
        )
    if not recording.processes:
        return (
            f"the tracer did not start in {workspace.python}. "
            "It needs CPython 3.8 or later (before 3.12, with ctypes), run without -E, -I or -S"
        )
    if recording.is_interrupted or recording.exit_code:
        is_program = not command[0].startswith("-") and not os.path.exists(command[0])
        hint = "; the arguments are those of python, such as `-m pytest`" if is_program else ""
        return f"the command {_ending(recording)} first{hint}"
    places = ", ".join(map(display_path, workspace.paths))
    return f"the command used nothing in {places}; --source says where the project's code is"


def _ending(recording: Recording) -> str:
    if recording.is_interrupted:
        return "was interrupted"
    code = recording.exit_code
    return f"was ended by signal {-code}" if code < 0 else f"exited with status {code}"


def _report(recording: Recording, path: Path, watched: int, findings: Sequence[Finding]) -> Report:
    seen, shown = len(recording.trace.functions), display_path(path)
    failed = recording.is_interrupted or recording.exit_code != 0

    def lines() -> Iterator[str]:
        if failed:
            yield f"The command {_ending(recording)}. The trace has every call that had returned by then."
        yield f"Saw {seen:,} of {counted(watched, 'function')}, and wrote {shown}."
        yield f"To use it: typewright annotate --trace {shlex.quote(shown)}"

    summary = {
        "output": shown,
        "functions": watched,
        "functions_seen": seen,
        "processes": recording.processes,
        "command_exit_code": recording.exit_code,
    }
    return Report(
        command="trace",
        findings=tuple(findings),
        summary=summary,
        summary_text="\n".join(lines()),
        failed=failed,
    )
