"""The search for contradictions: mypy reads every function's body, whatever the project has turned off."""

from __future__ import annotations

import functools
import logging
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Executor, wait
from dataclasses import dataclass
from pathlib import Path

from typewright.annotator.verify.drafts import Draft
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.running import Runner, Shadows
from typewright.annotator.verify.scripts import Script, scripts_of
from typewright.checkers.mypy.messages import CODES
from typewright.index.index import Index
from typewright.index.symbols import Module
from typewright.workspace.workspace import Workspace

_log = logging.getLogger("typewright")
# A partial check must be followed by a whole one, so it pays only where it leaves out this many lines.
_WORTH_LEAVING_OUT = 25_000
# Beside a busy main thread, the many small reads before mypy starts would take far longer.
_HEAD_START_SECONDS_PER_FILE = 0.001
_OPTIONS = {
    "follow_imports": "silent",
    "check_untyped_defs": "True",
    "warn_unreachable": "True",
    "ignore_errors": "False",
    "enable_error_code": ", ".join(CODES),
}


@dataclass(frozen=True)
class State:
    """A draft and its errors, those in scripts too. ``is_whole``: no code was passed over."""

    draft: Draft
    errors: Sequence[Error]
    is_whole: bool


class StrictCheck:
    """``pool`` runs mypy beside the main thread, which alone may read the index."""

    def __init__(self, workspace: Workspace, index: Index, shadows: Shadows, pool: Executor) -> None:
        patterns = [f"{package}.*" for package in sorted(index.packages) if re.fullmatch(r"[\w-]+", package)]
        self.runner = Runner(workspace, index, shadows, "verify", dict.fromkeys(patterns, _OPTIONS))
        self._index, self._pool = index, pool
        self._scripts = scripts_of(workspace, index)
        self._checks = 0

    def start(self) -> Callable[[], State]:
        """Start mypy on the project as it is. The result waits for it."""
        running = self._pool.submit(self.runner.before, _paths(self._index.modules), self._scripts)
        wait([running], timeout=0.1 + len(self._index.modules) * _HEAD_START_SECONDS_PER_FILE)
        return functools.cache(lambda: self._state(Draft(), running.result()))

    def whole(self, draft: Draft) -> State:
        """Every module, test and example."""
        return self._state(draft, self._run(draft, self._index.modules, self._scripts))

    def nearby(self, draft: Draft, earlier: Draft, pending: Sequence[Error]) -> list[Error] | None:
        """The errors where a change most likely shows; None if a whole check is the better buy.

        That is in the modules that changed, in the code that names a changed function, and where the
        ``pending`` errors were. Of the other modules mypy reads the declarations and skips the bodies.
        """
        index, names = self._index, draft.changed_names(earlier)
        modules = draft.changed_modules(earlier) | {error.module for error in pending}
        modules |= {scope.module for name in names for scope, _ in index.mentions.of(name)}
        # One file of each package is always named, so that mypy knows where they all are.
        modules |= {*{each.location.top_level: each for each in reversed(index.modules)}.values()}
        checked = [module for module in index.modules if module in modules]
        if _lines(index.modules) - _lines(checked) < max(_WORTH_LEAVING_OUT, _lines(checked) // 2):
            return None
        keys = {error.script for error in pending}
        scripts = [each for each in self._scripts if each.key in keys or not names.isdisjoint(each.words)]
        errors = self._run(draft, checked, scripts)
        return [error for error in errors if error.script or error.module in modules]

    def _run(self, draft: Draft, modules: Collection[Module], scripts: Sequence[Script]) -> list[Error]:
        self._checks += 1
        _log.debug("check %d: %d lines and %d scripts", self._checks, _lines(modules), len(scripts))
        return self.runner.after(_paths(modules), draft, scripts)

    def _state(self, draft: Draft, errors: Iterable[Error]) -> State:
        own = [error for error in errors if error.script or error.path in self._index.by_path]
        return State(draft, own, not self.runner.hidden)


def _lines(modules: Iterable[Module]) -> int:
    return sum(len(module.source.lines) for module in modules)


def _paths(modules: Iterable[Module]) -> list[Path]:
    return sorted(module.path for module in modules)
