"""Verification: mypy before and after, in a few project-wide rounds, before anything is written."""

from __future__ import annotations

import concurrent.futures
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from typewright.annotator.model.plan import Plan
from typewright.annotator.model.verification import Verification
from typewright.annotator.render.renderer import Rendered, Renderer
from typewright.annotator.solve.planner import Planner
from typewright.annotator.verify.blame.plan_view import PlanView
from typewright.annotator.verify.blame.review import (
    breaks_an_example,
    passes_a_double,
    rejects_a_test,
    stale_examples,
)
from typewright.annotator.verify.errors import Error, new_errors
from typewright.annotator.verify.findings import (
    body_findings,
    by_cause,
    rejected_findings,
    unchecked_findings,
)
from typewright.annotator.verify.project_check import ProjectCheck
from typewright.annotator.verify.rounds import Outcome, Rounds
from typewright.annotator.verify.running import Shadows
from typewright.annotator.verify.sites import forget_sites, site_of
from typewright.annotator.verify.strict_check import StrictCheck
from typewright.checkers.mypy.messages import Kind
from typewright.index.index import Index
from typewright.index.symbols import Module
from typewright.report.finding import Finding, display_path
from typewright.workspace.settings import BodyErrors
from typewright.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Verified(Verification):
    plan: Plan
    rendered: dict[Module, Rendered]


class Verifier:
    """A context manager. Entering it starts mypy on the project as it is, beside whatever comes next."""

    def __init__(self, workspace: Workspace, index: Index, targets: Sequence[Module]) -> None:
        self._workspace, self._index, self._targets = workspace, index, targets

    def __enter__(self) -> Self:
        self._shadows = Shadows(self._workspace.cache)
        self._pool = concurrent.futures.ThreadPoolExecutor(1)
        try:
            self._strict = StrictCheck(self._workspace, self._index, self._shadows, self._pool)
            self._project = ProjectCheck(
                self._workspace, self._index, self._shadows, self._strict.runner.first_cache
            )
            self._before = self._strict.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._shadows.remove()
        forget_sites()

    def verify(self, planner: Planner, renderer: Renderer) -> Verified:
        mode = functools.cache(self._mode)
        rounds = Rounds(planner, renderer, self._strict, self._project, self._targets, self._before, mode)
        outcome = rounds.run()
        final, findings = outcome.final, [*self._unreadable(), *self._project.warnings]
        if not any(rendered.is_changed for rendered in final.rendered.values()):
            return Verified(findings, plan=final.plan, rendered=dict(final.rendered))
        view = rounds.view_of(outcome.state.draft)
        new = new_errors(outcome.state.errors, self._before().errors)
        listed = self._body_errors(outcome, view, set(new)) if mode() == "report" else outcome.unresolved
        stale = stale_examples(self._before().errors)
        in_files = [error for error in new if error.script and not error.shown_at]
        in_docstrings = [error for error in new if breaks_an_example(error, stale)]
        sites = filter(None, map(site_of, in_files))
        own = [
            site.error for site in sites if not rejects_a_test(view, site) and not passes_a_double(view, site)
        ]
        findings += body_findings([*listed, *own], final)
        findings += rejected_findings(
            [error for error in (*in_files, *in_docstrings) if error not in own], final
        )
        findings += unchecked_findings(
            [error for error in new if error.parsed.kind is Kind.UNREACHABLE], final
        )
        return Verified(
            list(dict.fromkeys(findings)),
            by_cause(view, [*listed, *outcome.ignored]),
            len({(error.path, error.said.line) for error in outcome.ignored}),
            plan=final.plan,
            rendered=dict(final.rendered),
        )

    def _mode(self) -> BodyErrors:
        chosen = self._workspace.settings.body_errors
        if chosen != "auto":
            return chosen
        return "ignore" if self._project.passes(self._before()) else "report"

    def _body_errors(self, outcome: Outcome, view: PlanView, new: set[Error]) -> list[Error]:
        """The new errors, and the old ones in functions that the project's mypy passed over until now."""
        disabled = {*self._project.config.items("disable_error_code"), "unreachable"}
        errors = [error for error in outcome.state.errors if not (error.script or error.code in disabled)]
        homes = (
            set()
            if self._project.reads_untyped_functions()
            else {function.module for function in view.opened}
        )

        def is_uncovered(error: Error) -> bool:
            site = site_of(error) if error.module in homes else None
            return site is not None and site.scope in view.opened

        return [error for error in errors if error in new or is_uncovered(error)]

    def _unreadable(self) -> Iterator[Finding]:
        for module in self._targets:
            if blocker := self._strict.runner.hidden.get(module.path):
                cause = f"left as it was: mypy cannot read it: {blocker.message}"
                yield Finding(
                    display_path(module.path), blocker.line, blocker.column, "error", "blocked", cause
                )
