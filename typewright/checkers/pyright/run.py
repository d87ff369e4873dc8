"""Running pyright with the project's own configuration, offline, and making sure that it saw every file."""

from __future__ import annotations

import functools
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from typewright.checkers.columns import Columns
from typewright.checkers.diagnostics import CheckerRun, Diagnostic
from typewright.checkers.process import probe, run_process
from typewright.checkers.pyright.config import generated, read_pyright_config
from typewright.report.errors import TypewrightError
from typewright.report.finding import Severity
from typewright.workspace.workspace import Workspace
from typewright.workspace.writing import write_file

UNNAMED_RULE = "syntax"
"""The code of what pyright reports under no rule: bad syntax, and statements out of place."""
_SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning", "information": "note"}
_BAD_CONFIGURATION = 3


def run_pyright(
    workspace: Workspace,
    files: Sequence[Path],
    *,
    cache: str,
    search_path: Sequence[Path] = (),
    settings: Mapping[str, object] = {},
) -> CheckerRun:
    """Check the files. ``settings`` are laid over the project's, in the folder of our cache that is named.

    A diagnostic's message is the first line of pyright's, and its hint is the rest.
    """
    files = list(dict.fromkeys(files))
    if not files:
        raise TypewrightError("pyright was given no files to check")
    config = read_pyright_config(workspace.root)
    command = _command(workspace)
    roots = sorted(
        {location.import_root for location in map(workspace.layout.locate, files) if "." in location.name}
    )
    with workspace.cache.exclusive(cache) as folder:
        options = {**generated(config, workspace.root, folder, files, [*search_path, *roots]), **settings}
        project = folder / "pyrightconfig.json"
        write_file(project, json.dumps(options, indent=1).encode())
        arguments = ["--outputjson", "--project", str(project), "--pythonpath", str(workspace.python)]
        output = run_process([*command, *arguments], workspace.root)
    complaints = [line for line in output.stderr.splitlines() if line.strip() and not line.startswith("(")]
    if output.status == _BAD_CONFIGURATION or (output.status in (0, 1) and complaints):
        cause = f"pyright objects to its configuration: {' '.join(complaints)}"
        raise TypewrightError(cause, config.path, code="checker-config")
    try:
        result = json.loads(output.stdout) if output.status in (0, 1) else {}
        version, analysed = result["version"], result["summary"]["filesAnalyzed"]
    except (ValueError, KeyError, TypeError):
        raise TypewrightError(f"pyright crashed {output.describe()}", code="checker-crash") from None
    if analysed < len(files):
        raise TypewrightError(f"pyright checked only {analysed} of {len(files)} files", code="checker-crash")
    return CheckerRun("pyright", version, tuple(sorted(_diagnostics(result["generalDiagnostics"]))))


def _command(workspace: Workspace) -> list[Path]:
    """node and pyright's script. The Python wrapper is passed over, as it downloads whatever it lacks."""
    pythons = dict.fromkeys([workspace.python, Path(sys.executable)])
    environments = [probe(python, workspace.root) for python in pythons]
    scripts = [
        environment.pyright / "dist" / "index.js" for environment in environments if environment.pyright
    ]
    scripts.insert(
        bool(environments[0].pyright) and len(pythons) > 1, workspace.root / "node_modules/pyright/index.js"
    )
    if (installed := shutil.which("pyright")) and os.path.realpath(installed).endswith(".js"):
        scripts.append(Path(installed))
    nodes = [
        environment.node / name
        for environment in environments
        if environment.node
        for name in ("bin/node", "node.exe")
    ]
    nodes += [Path(found) for found in [shutil.which("node")] if found]
    command = [next(filter(os.path.isfile, candidates), None) for candidates in (nodes, scripts)]
    if None in command:
        raise TypewrightError("pyright or its node is not installed; run `pip install 'typewright[pyright]'`")
    return list(filter(None, command))


def _diagnostics(items: Sequence[Mapping[str, Any]]) -> Iterator[Diagnostic]:
    columns = functools.lru_cache(maxsize=4)(Columns)
    for item in items:
        if item["severity"] not in _SEVERITIES:
            continue
        path = Path(item["file"])
        span: list[int] = []
        for end in ("start", "end"):
            place = item.get("range", {}).get(end, {"line": 0, "character": 0})
            span += [place["line"] + 1, columns(path).from_utf16(place["line"] + 1, place["character"]) + 1]
        message, _, hint = item["message"].replace("\xa0", " ").partition("\n")
        line, column, end_line, end_column = span
        severity, code = _SEVERITIES[item["severity"]], item.get("rule", UNNAMED_RULE)
        yield Diagnostic(path, line, column, end_line, end_column, severity, code, message, hint)
