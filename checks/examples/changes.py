"""The lines that changed since a git revision, uncommitted and untracked ones included."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from typewright.checkers.process import Output, run_process
from typewright.report.errors import TypewrightError

_HUNK = re.compile(r"@@ -\S+ \+(\d+)(?:,(\d+))? @@")
# Whatever the user's git settings are. With other signs before its lines, no content looks like a header.
_DIFF = """diff --unified=0 --inter-hunk-context=0 --find-renames --text --no-color --no-ext-diff
    --no-textconv --no-prefix --output-indicator-new=> --output-indicator-old=< --submodule=short""".split()
_Span = tuple[int, int]


@dataclass(frozen=True)
class Changes:
    """The changed lines of each file, by its real path. ``names`` also has those of files that are gone."""

    lines: Mapping[str, Sequence[_Span]]
    names: frozenset[str]

    def has(self, path: Path) -> bool:
        return os.path.realpath(path) in self.lines

    def touch(self, path: Path, spans: Iterable[_Span]) -> bool:
        changed = self.lines.get(os.path.realpath(path), ())
        return any(start <= last and first <= end for first, last in spans for start, end in changed)


def changes_since(revision: str, folder: Path) -> Changes:
    """Counted from where HEAD left the revision's history, so that others' later work is left out."""
    found = _git(folder, "rev-parse", "--show-cdup")
    if found.status:
        raise TypewrightError(f"--since needs a git repository: {found.stderr.strip()}", folder)
    top = Path(os.path.realpath(folder), found.stdout.strip())
    commit = _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if commit.status:
        raise TypewrightError(
            f"--since: git knows no revision {revision!r}; a shallow clone must fetch it first"
        )
    base = _git(top, "merge-base", commit.stdout.strip(), "HEAD").stdout.strip() or commit.stdout.strip()
    lines = {
        os.path.realpath(top / _unquoted(name)): [(1, sys.maxsize)]
        for name in _output(top, "ls-files", "--others", "--exclude-standard")
    }
    spans: list[_Span] = []
    for line in _output(top, *_DIFF, base, "--"):
        if line.startswith("+++ "):
            spans = lines.setdefault(os.path.realpath(top / _unquoted(line[4:].removesuffix("\t"))), [])
        elif hunk := _HUNK.match(line):
            start, count = int(hunk[1]), int(hunk[2] or 1)
            spans.append((start, start + count - 1 if count else start + 1))  # a deletion lies between two
    listed = _output(top, "diff", "--name-only", "--no-renames", base, "--")
    return Changes(lines, frozenset(Path(_unquoted(name)).name for name in listed))


def _git(folder: Path, *arguments: str) -> Output:
    return run_process(["git", "-c", "core.quotePath=true", *arguments], folder)


def _output(folder: Path, *arguments: str) -> list[str]:
    done = _git(folder, *arguments)
    if done.status:
        raise TypewrightError(f"git {arguments[0]} failed {done.describe()}")
    return list(filter(None, done.stdout.split("\n")))


def _unquoted(name: str) -> str:
    return os.fsdecode(ast.literal_eval(f"b{name}")) if name.startswith('"') else name
