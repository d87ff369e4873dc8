"""What a maintainer is left with: working test lines that mypy now rejects, errors, and new ignores."""

from __future__ import annotations

import ast
import json
import os
import subprocess
from importlib import metadata
from pathlib import Path

from benchmarks.campaigns.releases import Campaign
from benchmarks.downloads import cached
from benchmarks.timing import MYPY
from benchmarks.typetext import last_name

Error = tuple[str, int, str]


def leftovers(campaign: Campaign, work: Path) -> tuple[dict[str, int], list[str]]:
    """The figures, and the rejected lines."""
    tests = Path(campaign.tests[0])
    before, after = _errors_before(campaign), _errors(campaign, work)
    known = {(file, line) for file, line, _ in before}
    new = {(file, line): message for file, line, message in after if (file, line) not in known}
    files = {file for file, _ in new if Path(file).is_relative_to(tests)}
    excused = {file: _meant_to_fail(work / file) for file in files}
    rejected = [
        f"{file}:{line}: {message}"
        for (file, line), message in sorted(new.items())
        if file in files and line not in excused[file]
    ]

    def in_package(errors: list[Error]) -> int:
        return sum(not Path(file).is_relative_to(tests) for file, _, _ in errors)

    def ignores(folder: Path) -> int:
        return sum(
            path.read_bytes().count(b"type: ignore") for path in (folder / campaign.package).rglob("*.py")
        )

    figures = {
        "rejected": len(rejected),
        "errors_before": in_package(before),
        "errors": in_package(after),
        "ignores": ignores(work) - ignores(campaign.original()),
    }
    return figures, rejected


def _errors_before(campaign: Campaign) -> list[Error]:
    def check(home: Path) -> None:
        (home / "errors.json").write_text(json.dumps(_errors(campaign, campaign.original())))

    home = cached(f"errors-{campaign.release}-mypy-{metadata.version('mypy')}", check)
    return [tuple(error) for error in json.loads((home / "errors.json").read_bytes())]


def _errors(campaign: Campaign, folder: Path) -> list[Error]:
    """Where mypy objects in the package and its tests, untyped bodies included, with no project settings."""
    package, tests = Path(campaign.package), Path(campaign.tests[0])
    command: list[str | Path] = [*MYPY, "--config-file=", f"--cache-dir={os.devnull}", "-O", "json"]
    command += ["--check-untyped-defs", "--ignore-missing-imports", "--explicit-package-bases"]
    command += ["--python-executable", campaign.python(), "--exclude", "/data/", package]
    if not tests.is_relative_to(package):
        command.append(tests)
    variables = os.environ | {"MYPYPATH": str(package.parent)}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode > 1:
        raise RuntimeError(f"mypy did not finish:\n{done.stdout[-1000:]}{done.stderr[-1000:]}")
    found = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    return [(each["file"], each["line"], each["message"]) for each in found if each["severity"] == "error"]


def _meant_to_fail(path: Path) -> set[int]:
    """The lines of a test file that expect an exception."""
    lines: set[int] = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.With | ast.Call):
            calls = [item.context_expr for item in node.items] if isinstance(node, ast.With) else [node]
            if any(isinstance(call, ast.Call) and "aises" in last_name(call) for call in calls):
                lines.update(range(node.lineno, (node.end_lineno or node.lineno) + 1))
    return lines
