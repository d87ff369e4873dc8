"""The search for contradictions: mypy reads function bodies, whatever the project has turned off.

In a large project, a round that changes little checks only the pieces within its reach.
"""

from __future__ import annotations

import functools
import itertools
import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass
from pathlib import Path

from typewright.annotator.model.plan import slots_of
from typewright.annotator.verify.drafts import Draft
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.running import Runner, Shadows
from typewright.annotator.verify.scripts import Script, Scripts
from typewright.annotator.verify.slicing.pieces import Piece, Pieces
from typewright.annotator.verify.slicing.reach import Reach, errors_at_calls, is_loosened
from typewright.annotator.verify.slicing.slices import slice_for
from typewright.checkers.mypy.messages import CODES, depends_on_imports
from typewright.index.index import Index
from typewright.index.symbols import Function, Module
from typewright.types import Type
from typewright.types.assignability import Assignable
from typewright.workspace.workspace import Workspace

# In lines. Below the first, checking everything costs little more than starting mypy.
_SMALL_PROJECT = 25_000
_WORTH_SPLITTING = 30_000
# Beside a busy main thread, the many small reads before mypy starts would take far longer.
_HEAD_START_SECONDS_PER_FILE = 0.001
_CHANGED_FUNCTION_IN = 4  # with more changed, nearly everything is affected
_ONE_MODULE_IN = 4  # of a whole check goes to the second run, which has the examples too
_FIRST_SHARE = 0.58  # the first run also starts first
_LENIENT = {"follow_imports": "silent"}
_OPTIONS = {
    **_LENIENT,
    "check_untyped_defs": "True",
    "warn_unreachable": "True",
    "ignore_errors": "False",
    "enable_error_code": ", ".join(CODES),
}
_GLOBAL = re.compile(r"global \w+(?:, *\w+)*\s*[\n#]")
_IMPORT_CODES = ("import-not-found", "import-untyped")
_Job = Callable[[], list[Error]]


@dataclass(frozen=True)
class State:
    """A draft and its errors, those in scripts too. ``is_whole``: no code was passed over."""

    draft: Draft
    errors: Sequence[Error]
    is_whole: bool


class StrictCheck:
    """``pool`` runs mypy beside the main thread, which alone may read the index."""

    def __init__(
        self, workspace: Workspace, index: Index, targets: Sequence[Module], shadows: Shadows, pool: Executor
    ) -> None:
        patterns = [f"{package}.*" for package in sorted(index.packages) if re.fullmatch(r"[\w-]+", package)]
        self.runner = Runner(workspace, index, shadows, "verify", dict.fromkeys(patterns, _OPTIONS))
        self._lenient = Runner(workspace, index, shadows, "verify-lenient", dict.fromkeys(patterns, _LENIENT))
        self._passed: dict[str, bool] = {}
        self._index, self._targets, self._pool = index, targets, pool
        self._pieces = Pieces()
        self._scripts = Scripts(workspace, index)
        self._is_small = _lines(index.modules) < _SMALL_PROJECT
        # One file of each package is always named, so that mypy knows where they all are.
        tops = {m.location.top_level: m for m in sorted(index.modules, key=lambda m: -len(m.name))}
        self._package_roots = frozenset(tops.values())
        self._affected = (
            None if self._is_small or 2 * len(targets) > len(index.modules) else self._affected_statements()
        )

    def _affected_statements(self) -> dict[Piece, None]:
        """Whatever a draft can matter to. Only there are the earlier errors known."""
        slots = (slot for module in self._targets for f in module.functions for slot in slots_of(f))
        reach = Reach(self._index, self._pieces, Draft(), (slot for slot in slots if slot.annotation is None))
        self._scripts.files = [
            file for file in self._scripts.files if reach.is_in(file.module, has_errors=False)
        ]
        own = (piece for module in self._targets for piece in self._pieces.of(module))
        return dict.fromkeys([*own, *reach.pieces])

    def start(self) -> Callable[[], State]:
        """Start mypy on the project as it is. The result waits for it."""
        if self._affected is None:
            files, part = _paths(self._index.modules), None
        else:
            part = slice_for(
                self._index,
                self._pieces,
                Draft(),
                self._affected,
                [*self._targets, *self._package_roots],
                (file.module for file in self._scripts.files),
            )
            files = _paths({*self._targets, *self._package_roots, *_modules_of(self._affected)})
        running = self._begin(lambda: self.runner.before(files, self._scripts.files, part=part), len(files))

        @functools.cache
        def finished() -> State:
            if self._affected is None:
                self._scripts.read_ahead(until=running.done)
            errors = [
                error for error in running.result() if error.script or error.path in self._index.by_path
            ]
            if self._affected is not None:
                errors = [
                    e
                    for e in errors
                    if e.script or e.code in _IMPORT_CODES or self._is_in(e, self._affected, ())
                ]
            failing = {error.script for error in errors if error.code not in _IMPORT_CODES}
            self._passed |= {
                file.key: file.is_example and file.key not in failing for file in self._scripts.files
            }
            return State(Draft(), errors, part is None and not self.runner.hidden)

        return finished

    def after(self, draft: Draft, earlier: State, fit: Callable[[Type, Type], Assignable]) -> State:
        """Check only what differs from an earlier state, whose other errors still hold."""
        changed = draft.changed_modules(earlier.draft)
        if not changed:
            return State(draft, earlier.errors, earlier.is_whole)
        slots = draft.changed_slots(earlier.draft)
        functions = sum(len(module.functions) for module in self._index.modules)
        if (
            self._affected is None
            and _CHANGED_FUNCTION_IN * len({slot.function for slot in slots}) > functions
        ):
            return self._whole(draft, earlier, None)
        loosened = {slot for slot in slots if is_loosened(slot, earlier.draft, draft, fit)}
        at_calls = (
            self._pieces.at(e.module, e.line) for e in errors_at_calls(earlier.errors, loosened) if e.module
        )
        reach = Reach(
            self._index,
            self._pieces,
            draft,
            slots,
            loosened,
            dict.fromkeys(filter(None, at_calls)),
            draft.changed_variables(earlier.draft),
        )
        return (
            self._whole(draft, earlier, reach)
            if self._is_small
            else self._sliced(draft, earlier, reach, changed)
        )

    def _whole(self, draft: Draft, earlier: State, reach: Reach | None) -> State:
        def job(modules: Sequence[Module], scripts: Sequence[Script] = (), is_second: bool = False) -> _Job:
            own, files = set(modules), self._files(modules, self._index.modules)
            return lambda: [
                error
                for error in self.runner.after(files, draft, scripts, is_second=is_second)
                if error.script or error.module in own
            ]

        modules = self._index.modules
        if not _is_worth_splitting(_lines(modules)):
            scripts = self._scripts.within(reach, earlier.errors, is_whole=True)
            found = job(modules, scripts)()
        else:
            second = set(modules[::_ONE_MODULE_IN])
            first = self._begin(job([module for module in modules if module not in second]), len(modules))
            scripts = self._scripts.within(reach, earlier.errors)
            found = job(list(second), scripts, is_second=True)()
            self._pieces.read_ahead(draft, modules, until=first.done)
            found += first.result()
        kept = _in_other_scripts(earlier.errors, scripts)
        return State(draft, [*kept, *found], not self.runner.hidden)

    def errors_near(self, errors: Collection[Error], draft: Draft) -> list[Error]:
        """What the draft gives in the pieces and examples of earlier errors. Nothing in a small project."""
        if self._is_small:
            return []
        homes = ((error.module, error.line) for error in errors if error.path in self._index.by_path)
        pieces = dict.fromkeys(filter(None, (self._pieces.at(home, line) for home, line in homes if home)))
        scripts = list(self._scripts.having(errors).values())
        return self._checked(draft, pieces, scripts, ()) if pieces or scripts else []

    def in_passing_examples(self, errors: Sequence[Error]) -> list[Error]:
        """The errors in examples that had none. A docstring's are checked for that only once they fail."""
        untried = [script for key, script in self._scripts.having(errors).items() if key not in self._passed]
        if untried:
            modules = (script.module for script in untried)
            part = (
                None
                if self._is_small
                else slice_for(self._index, self._pieces, Draft(), (), self._package_roots, modules)
            )
            self._lenient.hidden = self.runner.hidden
            found = self._lenient.before(
                _paths(self._package_roots), untried, part=part, like=self.runner.caches[0]
            )
            failing = {error.script for error in found if error.code not in _IMPORT_CODES}
            self._passed |= {script.key: script.key not in failing for script in untried}
        return [error for error in errors if self._passed.get(error.script)]

    def _sliced(self, draft: Draft, earlier: State, reach: Reach, changed: Collection[Module]) -> State:
        pieces = {piece: None for piece in reach.pieces if self._affected is None or piece in self._affected}
        scripts = self._scripts.within(reach, earlier.errors)
        found = self._checked(draft, pieces, scripts, changed)
        kept = [e for e in earlier.errors if not (e.script or self._is_in(e, pieces, changed))]
        return State(draft, [*kept, *_in_other_scripts(earlier.errors, scripts), *found], False)

    def _checked(
        self,
        draft: Draft,
        pieces: Collection[Piece],
        scripts: Sequence[Script],
        changed: Collection[Module],
    ) -> list[Error]:
        def job(modules: Collection[Module], scripts: Sequence[Script] = (), is_second: bool = False) -> _Job:
            own = {piece: None for piece in pieces if piece.scope.module in modules}
            edited = {module for module in modules if module in changed}
            callers = (script.module for script in scripts)
            part = slice_for(self._index, self._pieces, draft, own, {*edited, *self._package_roots}, callers)
            files = self._files(modules, part.texts)
            return lambda: [
                error
                for error in self.runner.after(files, draft, scripts, part=part, is_second=is_second)
                if error.script or self._is_in(error, own, edited)
            ]

        homes = {*_modules_of(pieces), *changed}
        in_scripts = _lines(script.module for script in scripts)
        if not _is_worth_splitting(in_scripts + sum(len(span) for piece in pieces for span in piece.lines)):
            return job(homes, scripts)()
        modules = [module for module in self._index.modules if module in homes]
        share = _first_share(modules, pieces, in_scripts)
        first = self._begin(job(share), len(modules))
        return [*job(homes - share, scripts, is_second=True)(), *first.result()]

    def _files(self, checked: Iterable[Module], read: Iterable[Module]) -> list[Path]:
        """mypy skips the bodies of a module that is only imported, though they may give a global its type."""
        with_globals = (module for module in read if _GLOBAL.search(module.source.text))
        return _paths({*checked, *self._package_roots, *with_globals})

    def _is_in(self, error: Error, pieces: Collection[Piece], edited: Collection[Module]) -> bool:
        """Whether checking the pieces, and the additions to the edited modules, decides on the error."""
        if error.path not in self._index.by_path or depends_on_imports(error.code, error.message):
            return False
        piece = self._pieces.at(self._index.by_path[error.path], error.line)
        is_added = error.is_in_new_text and (piece is None or not isinstance(piece.scope, Function))
        return error.module in edited if is_added else piece in pieces

    def _begin(self, job: _Job, files: int) -> Future[list[Error]]:
        running = self._pool.submit(job)
        wait([running], timeout=0.1 + files * _HEAD_START_SECONDS_PER_FILE)
        return running


def _first_share(modules: Sequence[Module], pieces: Iterable[Piece], other_lines: int) -> set[Module]:
    """Neighbours need the same declarations, and so stay together."""
    sizes = dict.fromkeys(modules, 0)
    for piece in pieces:
        sizes[piece.scope.module] += sum(map(len, piece.lines))
    limit = (sum(sizes.values()) + other_lines) * _FIRST_SHARE
    return {
        module
        for module, total in zip(sizes, itertools.accumulate(sizes.values()), strict=True)
        if total <= limit
    }


def _in_other_scripts(errors: Iterable[Error], scripts: Iterable[Script]) -> list[Error]:
    keys = {script.key for script in scripts}
    return [error for error in errors if error.script and error.script not in keys]


def _is_worth_splitting(lines: int) -> bool:
    return lines >= _WORTH_SPLITTING and (os.cpu_count() or 1) > 1


def _modules_of(pieces: Iterable[Piece]) -> set[Module]:
    return {piece.scope.module for piece in pieces}


def _lines(modules: Iterable[Module]) -> int:
    return sum(len(module.source.lines) for module in modules)


def _paths(modules: Iterable[Module]) -> list[Path]:
    return sorted(module.path for module in modules)
