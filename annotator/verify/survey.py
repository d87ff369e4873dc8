"""The search for contradictions: mypy reads every function body, whatever the project has turned off."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from typewright.annotator.verify.contradictions import CODES
from typewright.annotator.verify.drafts import Draft
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.examples import Example, Examples
from typewright.annotator.verify.reach import Reach
from typewright.annotator.verify.running import Runner
from typewright.annotator.verify.shadows import Shadows
from typewright.project.index import Index
from typewright.project.symbols import Module
from typewright.project.workspace import Workspace

# Seconds. Beside a busy main thread, the many small reads before mypy starts would take far longer.
HEAD_START = 1.0
_WORTH_SHARING = 3_000_000
_OPTIONS = {
    "check_untyped_defs": "True",
    "ignore_errors": "False",
    "follow_imports": "silent",
    "enable_error_code": ", ".join(CODES),
}


@dataclass(frozen=True)
class State:
    """A draft and its errors, those in examples too. ``is_whole``: no module was passed over."""

    draft: Draft
    errors: Sequence[Error]
    is_whole: bool


class Survey:
    def __init__(
        self, workspace: Workspace, index: Index, targets: Sequence[Module], shadows: Shadows
    ) -> None:
        patterns = [f"{package}.*" for package in sorted(index.packages) if re.fullmatch(r"[\w-]+", package)]
        self.runner = Runner(workspace, index, shadows, "verify", dict.fromkeys(patterns, _OPTIONS))
        self._index = index
        self.reach = Reach(index)
        self._examples = Examples(workspace, self.reach)
        self._targets = frozenset(targets)
        # One file of each package is always named, so that mypy knows where they all are.
        tops = {m.location.top_level: m for m in sorted(index.modules, key=lambda m: -len(m.name))}
        self._anchors = frozenset(tops.values())
        self._checked = self._anchors.union(self._in_reach())

    def _in_reach(self) -> list[Module]:
        if self.reach.is_everything(self._targets):
            return self.reach.modules(self._targets, frozenset())
        functions = (function for module in self._targets for function in module.functions)
        return self.reach.modules(self._targets, self.reach.words(functions))

    def before(self) -> State:
        errors = self.runner.before(_paths(self._checked))
        return State(Draft(), [e for e in errors if e.module in self._checked], self._is_whole(self._checked))

    def after(self, draft: Draft, earlier: State) -> State:
        """Check only what differs from an earlier state, whose other errors still hold."""
        changed = draft.changed_modules(earlier.draft)
        if not changed:
            return State(draft, earlier.errors, earlier.is_whole)
        words = self.reach.words(draft.changed_functions(earlier.draft))
        modules = self._checked.intersection(self.reach.modules(changed, words)) | self._anchors
        examples, found = self._check(draft, sorted(modules, key=lambda module: module.path), words)
        again = {example.code.name for example in examples}
        kept = [
            e for e in earlier.errors if (e.path.stem not in again if e.shown_at else e.module not in modules)
        ]
        errors = [*kept, *found]
        return State(draft, errors, self._is_whole(modules))

    def _check(
        self, draft: Draft, modules: list[Module], words: frozenset[str]
    ) -> tuple[list[Example], list[Error]]:
        """A large job is shared between two runs of mypy. The second has the examples, and fewer modules."""

        def run(part: list[Module], examples: Sequence[Example] = (), beside: bool = False) -> list[Error]:
            own = set(part)
            found = self.runner.after(_paths(own | self._anchors), draft, examples, beside=beside)
            return [error for error in found if error.shown_at or error.module in own]

        if sum(len(module.source.text) for module in modules) < _WORTH_SHARING or (os.cpu_count() or 1) < 2:
            examples = self._examples.mentioning(words, modules)
            return examples, run(modules, examples)
        is_first = not self._examples.are_read
        second = [] if is_first else modules[::3]
        with ThreadPoolExecutor(1) as pool:
            first = pool.submit(run, [module for module in modules if module not in second])
            wait([first], timeout=HEAD_START)
            examples = self._examples.mentioning(words, modules)
            found = run(second, examples, beside=True) if second or examples else []
            return examples, [*first.result(), *found]

    def _is_whole(self, modules: frozenset[Module]) -> bool:
        return len(modules) == len(self._index.modules) and not self.runner.hidden


def _paths(modules: Iterable[Module]) -> list[Path]:
    return sorted(module.path for module in modules)
