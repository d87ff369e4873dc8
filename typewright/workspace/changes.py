"""The lines that changed since a git revision, uncommitted and untracked ones included."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from typewright.report.errors import TypewrightError
from typewright.workspace import git

_HUNK = re.compile(r"@@ -\S+ \+(\d+)(?:,(\d+))? @@")
# Whatever the user's git settings are. With other signs before its lines, no content looks like a header.
_DIFF = """diff --unified=0 --inter-hunk-context=0 --find-renames --text --no-color --no-ext-diff
    --no-textconv --no-prefix --output-indicator-new=> --output-indicator-old=< --submodule=short""".split()
_Span = tuple[int, int]


class _Hunk(NamedTuple):
    """``size`` new lines from ``start`` on. With none, lines were removed after that one.

    ``removed`` has the old lines.
    """

    start: int
    size: int
    removed: list[str]

    @property
    def end(self) -> int:
        return self.start + self.size - 1 if self.size else self.start + 1  # a removal lies between two


@dataclass(frozen=True)
class Changes:
    """The changes to each file, by its real path. ``names`` also has those of files that are gone."""

    hunks: Mapping[str, Sequence[_Hunk]]
    names: frozenset[str]

    def has(self, path: Path) -> bool:
        return os.path.realpath(path) in self.hunks

    def touch(self, path: Path, spans: Iterable[_Span]) -> bool:
        return any(h.start <= last and first <= h.end for first, last in spans for h in self._of(path))

    def written(self, path: Path, length: int) -> set[int]:
        """The new and the edited lines of a file of that length."""
        return {at for h in self._of(path) for at in range(h.start, min(h.start + h.size, length + 1))}

    def removes_from(self, path: Path, block: range, indent: int) -> bool:
        """Whether a block lost lines. Those at its end were its own if indented below its header."""
        for start, size, removed in self._of(path):
            first = next((line for line in removed if line.strip()), "")
            is_inside = len(first) - len(first.lstrip()) > indent
            if not size and start in block and (start + 1 in block or is_inside):
                return True
        return False

    def _of(self, path: Path) -> Sequence[_Hunk]:
        return self.hunks.get(os.path.realpath(path), ())


def changes_since(revision: str, folder: Path) -> Changes:
    """Counted from where HEAD left the revision's history, so that others' later work is left out."""
    up = _output(folder, "rev-parse", "--show-cdup", failure="--since needs a git repository")
    top = Path(os.path.realpath(folder), *up)
    base = _base(top, revision)
    hunks = {
        os.path.realpath(top / _unquoted(name)): [_Hunk(1, sys.maxsize, [])]
        for name in _output(top, "ls-files", "--others", "--exclude-standard")
    }
    of_file: list[_Hunk] = []
    for line in _output(top, *_DIFF, base, "--"):
        if line.startswith("+++ "):
            of_file = hunks.setdefault(os.path.realpath(top / _unquoted(line[4:].removesuffix("\t"))), [])
        elif hunk := _HUNK.match(line):
            of_file.append(_Hunk(int(hunk[1]), int(hunk[2] or 1), []))
        elif line.startswith("<"):
            of_file[-1].removed.append(line[1:])
    listed = _output(top, "diff", "--name-only", "--no-renames", base, "--")
    return Changes(hunks, frozenset(Path(_unquoted(name)).name for name in listed))


def _base(top: Path, revision: str) -> str:
    commit = _output(
        top, "rev-parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}", failure=None
    )
    if commit:
        return (_output(top, "merge-base", commit[0], "HEAD", failure=None) or commit)[0]
    if revision == "HEAD":  # a hook of the first commit, to which everything is new
        return _output(top, "hash-object", "-t", "tree", "--stdin")[0]
    raise TypewrightError(f"--since: git knows no revision {revision!r}; a shallow clone must fetch it first")


def _output(folder: Path, *arguments: str, failure: str | None = "git failed") -> list[str]:
    """The lines that git prints. Without a message for ``failure``, that gives none."""
    try:
        done = git.run(folder, *arguments)
    except OSError as error:
        raise TypewrightError(f"--since needs git, which cannot be started: {error.strerror}") from None
    if done.returncode and failure:
        raise TypewrightError(f"{failure}: {done.stderr.decode(errors='replace').strip()}", folder)
    return [] if done.returncode else list(filter(None, done.stdout.decode(errors="replace").split("\n")))


def _unquoted(name: str) -> str:
    return os.fsdecode(ast.literal_eval(f"b{name}")) if name.startswith('"') else name
