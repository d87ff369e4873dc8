"""Verification: mypy before and after, in a few project-wide rounds, before anything is written."""

from __future__ import annotations

import concurrent.futures
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from typewright.annotator.model.plan import BODY_ERROR, Plan
from typewright.annotator.render.renderer import Rendered, Renderer
from typewright.annotator.solve.planner import Planner
from typewright.annotator.verify.drafts import Draft
from typewright.annotator.verify.errors import Error, new_errors
from typewright.annotator.verify.project_check import ProjectCheck
from typewright.annotator.verify.rounds import Outcome, Rounds
from typewright.annotator.verify.running import Shadows
from typewright.annotator.verify.sites import site_of
from typewright.annotator.verify.strict_check import StrictCheck
from typewright.checkers.mypy.messages import Kind, has_unread_type
from typewright.index.index import Index
from typewright.index.symbols import Module
from typewright.report.finding import Finding, display_path
from typewright.workspace.settings import BodyErrors
from typewright.workspace.workspace import Workspace

_UNSETTLED = "what is written is verified, but verification had not settled: another run may add more"


@dataclass(frozen=True)
class Verified:
    """The findings are placed in the new text. One that is an error names a file that mypy cannot read."""

    plan: Plan
    rendered: dict[Module, Rendered]
    findings: list[Finding]


class Verifier:
    """A context manager. Entering it starts mypy on the project as it is, beside whatever comes next."""

    def __init__(self, workspace: Workspace, index: Index, targets: Sequence[Module]) -> None:
        self._workspace, self._index, self._targets = workspace, index, targets

    def __enter__(self) -> Self:
        self._shadows = Shadows(self._workspace.cache)
        self._pool = concurrent.futures.ThreadPoolExecutor(1)
        try:
            self._strict = StrictCheck(self._workspace, self._index, self._targets, self._shadows, self._pool)
            self._project = ProjectCheck(
                self._workspace, self._index, self._shadows, self._strict.runner.caches[0]
            )
            self._before = self._strict.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._shadows.remove()

    def verify(self, planner: Planner, renderer: Renderer) -> Verified:
        mode = functools.cache(self._mode)
        rounds = Rounds(planner, renderer, self._strict, self._project, self._targets, self._before, mode)
        outcome = rounds.run()
        is_changed = any(rendered.is_changed for rendered in outcome.final.rendered.values())
        errors = self._body_errors(outcome) if is_changed and mode() == "report" else outcome.unresolved
        findings = [*self._unreadable(), *dict.fromkeys(_findings(errors, outcome.final))]
        if not outcome.is_stable:
            findings.append(
                Finding(display_path(self._targets[0].path), 1, 1, "warning", "unsettled", _UNSETTLED)
            )
        return Verified(outcome.final.plan, dict(outcome.final.rendered), findings)

    def _mode(self) -> BodyErrors:
        chosen = self._workspace.settings.body_errors
        if chosen != "auto":
            return chosen
        return "ignore" if self._project.passes(self._before()) else "report"

    def _body_errors(self, outcome: Outcome) -> list[Error]:
        """The new errors, and the old ones in functions that the project's mypy passed over until now."""
        disabled = self._project.config.items("disable_error_code")
        errors = [error for error in outcome.state.errors if not (error.shown_at or error.code in disabled)]
        new = set(new_errors(errors, self._before().errors))
        typed = {slot.function for slot in outcome.final.written}
        opened = {function for function in typed if not function.is_annotated}
        homes = set() if self._project.reads_untyped_functions() else {function.module for function in opened}

        def is_uncovered(error: Error) -> bool:
            site = site_of(error) if error.module in homes else None
            return site is not None and site.scope in opened

        return [error for error in errors if error in new or is_uncovered(error)]

    def _unreadable(self) -> Iterator[Finding]:
        for module in self._targets:
            if blocker := self._strict.runner.hidden.get(module.path):
                cause = f"left as it was: mypy cannot read it: {blocker.message}"
                yield Finding(
                    display_path(module.path), blocker.line, blocker.column, "error", "blocked", cause
                )


def _findings(errors: Sequence[Error], draft: Draft) -> Iterator[Finding]:
    """A class that mypy takes for a variable is one finding, however often it is named or used."""
    variables: dict[str, list[Error]] = {}
    for error in sorted(errors, key=lambda error: (str(error.path), error.start)):
        if error.parsed.kind is Kind.VARIABLE_AS_TYPE:
            variables.setdefault(error.parsed.name, []).append(error)
        elif not has_unread_type(error.message):
            yield _finding(error, draft, BODY_ERROR, f"{error.message} ({error.code})")
    for name, uses in variables.items():
        message = (
            f"mypy takes `{name}` for a variable, so it cannot check the annotations that name it "
            f"({len(uses):,} in all); declare or import the class there under `if TYPE_CHECKING:`"
        )
        yield _finding(uses[0], draft, "variable-as-type", message)


def _finding(error: Error, draft: Draft, code: str, message: str) -> Finding:
    line = error.line_in(draft.rendered.get(error.module) if error.module else None)
    return Finding(display_path(error.path), line, error.said.column, "warning", code, message)
