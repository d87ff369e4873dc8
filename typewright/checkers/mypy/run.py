"""Running mypy with the project's own configuration, so that a run which did not finish never looks clean."""

from __future__ import annotations

import functools
import itertools
import json
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from typewright.checkers.columns import Columns
from typewright.checkers.diagnostics import Blocked, CheckerRun, Diagnostic
from typewright.checkers.mypy import cache as mypy_cache
from typewright.checkers.mypy.config import GLOBAL, MypyConfig, overlaid, read_mypy_config
from typewright.checkers.mypy.modules import batches, package_bases
from typewright.checkers.process import Output, probe, run_process
from typewright.report.errors import TypewrightError
from typewright.workspace.workspace import Workspace

_FIRST_WITH_JSON = (1, 11)
_FIRST_WITH_NATIVE_PARSER = (2, 0)
_OLDEST_TARGET = (3, 10)
# `python -m mypy`, except that a project's own argparse.py or json.py cannot replace mypy's imports.
_START = """\
import sys
here = sys.path[0]
sys.path[0] = here or sys.prefix
from mypy.__main__ import console_entry
sys.path[0] = here
console_entry()
"""
_FLAGS = (
    "--output=json",
    "--no-pretty",
    "--no-color-output",
    "--no-error-summary",
    "--hide-error-context",
    "--no-warn-unused-configs",
    "--no-install-types",
    "--interactive",
)
# mypy writes this report last. Without it, a plugin that exits with status 0 would look like a clean run.
_END_MARKER = "mypy-finished.xml"
_PLAIN_ERROR = re.compile(r"(.+?\.pyi?)(?::(\d+))?(?::\d+)*: error: (.*?)(?:  \[([\w-]+)\])?")
_SUGGESTION = re.compile(r'; (?:maybe|did you mean) ".*\?')
_CRASH = re.compile(r"^Traceback \(most recent call last\)|^(?!\{).*error: INTERNAL ERROR", re.MULTILINE)


@dataclass(frozen=True)
class _Mypy:
    """The mypy that serves an environment, and the flags that point it there."""

    python: Path
    version: str
    flags: tuple[str, ...] = ()


def run_mypy(
    workspace: Workspace,
    files: Sequence[Path],
    *,
    cache: str,
    flags: Sequence[str] = (),
    search_path: Sequence[Path] = (),
    overrides: Mapping[str, Mapping[str, str]] = {},
    shadows: Mapping[Path, Path] = {},
    suggestions: bool = True,
    keep_order: bool = False,
) -> CheckerRun:
    """Check the files, with mypy's cache in the folder of ours that ``cache`` names.

    ``overrides`` are options by module pattern ("" for global ones), laid over the project's.
    ``shadows`` maps a file to the one whose content is read in its place.
    Without ``suggestions``, no message ends in "maybe ...?".
    What mypy infers inside an import cycle depends on the order of the files: by name, unless ``keep_order``.
    """
    if not files:
        raise TypewrightError("mypy was given no files to check")
    config = read_mypy_config(workspace.root)
    mypy = _find_mypy(
        workspace, config.option("python_version") or overrides.get(GLOBAL, {}).get("python_version")
    )
    native = (
        _release(mypy.version) >= _FIRST_WITH_NATIVE_PARSER
        and config.switch("native_parser") is not False
        and "--no-native-parser" not in flags
    )
    found: list[Diagnostic] = []
    with workspace.cache.exclusive(cache) as folder:
        config_file = _write(folder / "mypy.ini", overlaid(config, overrides)) if overrides else config.path
        options = [*_FLAGS, f"--config-file={config_file or ''}", *mypy.flags, *flags]
        options += [str(word) for pair in shadows.items() for word in ("--shadow-file", *pair)]
        for number, batch in enumerate(batches(workspace, config, files)):
            # Batches give one name to different modules, so they cannot share mypy's cache.
            suffix = f"-{number}" if number else ""
            cache_folder = folder / f"mypy-cache{suffix}"
            mypy_cache.drop_if_stale(workspace.cache, cache + suffix, cache_folder, batch, shadows)
            bases = package_bases(workspace, config, batch)
            naming = ["--namespace-packages", "--explicit-package-bases"] if bases else []
            start = [str(mypy.python), "-c", _START]
            listed = [str(file) for file in (files if keep_order else batch) if file in batch]
            output = _run(
                workspace, start, cache_folder, [*options, *naming, *listed], [*search_path, *bases]
            )
            diagnostics = _in_characters(list(_parse(output, workspace.root)), shadows, native)
            _raise_if_unfinished(output, diagnostics, config, config_file, folder / _END_MARKER)
            earlier = set(found)
            found += [item for item in diagnostics if item not in earlier] if earlier else diagnostics
    if not suggestions:
        found = [replace(item, message=_SUGGESTION.sub("", item.message)) for item in found]
    return CheckerRun("mypy", mypy.version, tuple(sorted(found, key=_order)))


def _order(diagnostic: Diagnostic) -> tuple[object, ...]:
    return str(diagnostic.path), diagnostic.line, diagnostic.column, diagnostic.code, diagnostic.message


def _release(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def _find_mypy(workspace: Workspace, configured_version: object) -> _Mypy:
    from mypy.version import __version__ as ours

    if workspace.python == Path(sys.executable):
        return _Mypy(workspace.python, ours)
    environment = probe(workspace.python, workspace.root)
    if environment.mypy_version and _release(environment.mypy_version) >= _FIRST_WITH_JSON:
        return _Mypy(workspace.python, environment.mypy_version)
    flags = [f"--python-executable={workspace.python}"]
    if not configured_version:  # mypy would assume the version that runs it
        flags.append("--python-version={}.{}".format(*max(environment.python_version, _OLDEST_TARGET)))
    return _Mypy(Path(sys.executable), ours, tuple(flags))


def _write(path: Path, text: str) -> Path:
    mypy_cache.remove(path)
    try:
        path.write_text(text, "utf-8", errors="surrogateescape")
    except OSError as error:
        raise TypewrightError(f"cannot write: {error.strerror}", path, code="cannot-write") from None
    return path


def _run(
    workspace: Workspace,
    start: Sequence[str],
    cache_folder: Path,
    arguments: Sequence[str],
    search_path: Sequence[Path],
) -> Output:
    end_marker = cache_folder.with_name(_END_MARKER)
    mypy_cache.remove(end_marker)
    command = [*start, f"--cache-dir={cache_folder}", f"--junit-xml={end_marker}"]
    command += _argument_files(cache_folder.parent, arguments)
    folders = [*map(str, search_path), os.environ.get("MYPYPATH")]
    variables = {"MYPYPATH": os.pathsep.join(filter(None, folders)), "PYTHONUTF8": "1"}
    was_warm = cache_folder.exists()
    output = run_process(command, workspace.root, variables)
    if was_warm and output.status > 0 and _crashed(output):  # perhaps over a damaged cache
        mypy_cache.remove(cache_folder)
        output = run_process(command, workspace.root, variables)
    return output


def _argument_files(folder: Path, arguments: Sequence[str]) -> Iterator[str]:
    """The arguments as ``@file`` lists, but for those that a line of text cannot hold."""
    start = 0
    unprintable = [index for index, argument in enumerate(arguments) if not argument.isprintable()]
    for number, end in enumerate([*unprintable, len(arguments)]):
        text = "".join(f"{argument}\n" for argument in arguments[start:end])
        yield f"@{_write(folder / f'mypy-arguments-{number}.txt', text)}"
        yield from arguments[end : end + 1]
        start = end + 1


def _crashed(output: Output) -> bool:
    texts = (text for text in (output.stdout, output.stderr) if "Traceback" in text or "INTERNAL" in text)
    return output.status not in (0, 1, 2) or any(map(_CRASH.search, texts))


def _parse(output: Output, root: Path) -> Iterator[Diagnostic]:
    """Diagnostics with mypy's own columns, which are right where the text is ASCII."""
    locate = functools.cache(lambda name: Path(os.path.normpath(root / name)))
    for text in f"{output.stdout}\n{output.stderr}".split("\n"):
        if plain := not text.startswith("{") and _PLAIN_ERROR.fullmatch(text.rstrip()):
            line = int(plain[2] or 1)
            yield Diagnostic(locate(plain[1]), line, 1, line, 1, "error", plain[4] or "misc", plain[3])
            continue
        try:
            item = json.loads(text)
            path, line, start = locate(item["file"]), max(item["line"], 1), max(item["column"], 0)
            end = max((item.get("end_line") or line, item.get("end_column") or start), (line, start))
            fields = (item["severity"], item["code"] or "misc", item["message"], item["hint"] or "")
        except (ValueError, KeyError, TypeError):  # a plugin may print anything
            continue
        yield Diagnostic(path, line, start + 1, end[0], end[1] + 1, *fields)


def _in_characters(raw: list[Diagnostic], shadows: Mapping[Path, Path], native: bool) -> list[Diagnostic]:
    placed: list[Diagnostic] = []
    for path, items in itertools.groupby(raw, lambda item: item.path):
        columns = Columns(shadows.get(path, path))
        if columns.is_ascii:
            placed += items
            continue
        for item in items:
            span = (item.line, item.column - 1, item.end_line, item.end_column - 1)
            start, end = columns.from_mypy(*span, native=native)
            placed.append(replace(item, column=start + 1, end_column=end + 1))
    return placed


def _raise_if_unfinished(
    output: Output,
    diagnostics: list[Diagnostic],
    config: MypyConfig,
    config_file: Path | None,
    end_marker: Path,
) -> None:
    if _crashed(output):
        raise TypewrightError(f"mypy crashed {output.describe()}", code="checker-crash")
    prefix = f"{config_file}:"
    problems = [
        line.removeprefix(prefix).strip() for line in output.stderr.splitlines() if line.startswith(prefix)
    ]
    errors = tuple(item for item in diagnostics if item.severity == "error")
    problems += [item.message for item in errors if str(item.path) == str(config_file)]
    if problems:
        cause = f"mypy objects to its configuration: {'; '.join(problems)}"
        raise TypewrightError(cause, config.path, code="checker-config")
    if output.status == 2 and errors:
        # Files that were finished before the blocker have had their ordinary errors printed.
        last = errors[-1].path
        raise Blocked.by(
            "mypy", tuple(sorted(errors, key=lambda item: (item.code != "syntax", item.path != last)))
        )
    if output.status == 2 or (output.status == 1 and not diagnostics) or not end_marker.exists():
        raise TypewrightError(f"mypy did not finish {output.describe()}", code="checker-crash")
