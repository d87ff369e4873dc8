"""Plans, checks and corrects, until a draft is left that nothing contradicts.

With ``x: int`` planned and a call ``f("a")``, round 1 widens it to ``int | str``. If a contradiction of that
type turns up in round 2, and no wider one can be written, the slot stays bare and round 3 finds nothing.
In a large project a round may check only near what has changed. The last one checks everything.
"""

from __future__ import annotations

import itertools
import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from typewright import types
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import BODY_ERROR, CONTRADICTED, Bare, Slot, slots_of
from typewright.annotator.render.renderer import Renderer
from typewright.annotator.solve.planner import Planner
from typewright.annotator.verify.blame.declarations import withdraw_conversions, withdraw_declarations
from typewright.annotator.verify.blame.plan_view import PlanView
from typewright.annotator.verify.blame.remedies import withdraw
from typewright.annotator.verify.blame.review import Review
from typewright.annotator.verify.blame.sources import causes_of
from typewright.annotator.verify.blame.suspects import Suspects
from typewright.annotator.verify.blame.typetext import TypeReader
from typewright.annotator.verify.blame.variables import Fault, Objection, cure
from typewright.annotator.verify.drafts import Draft, corrected, draft_of
from typewright.annotator.verify.errors import Error, new_errors
from typewright.annotator.verify.project_check import ProjectCheck
from typewright.annotator.verify.running import CheckerBlocked
from typewright.annotator.verify.sites import site_of
from typewright.annotator.verify.strict_check import State, StrictCheck
from typewright.annotator.verify.withdrawals import Withdrawals
from typewright.checkers.diagnostics import Blocked
from typewright.checkers.mypy.messages import Kind
from typewright.index.symbols import Class, Module
from typewright.report import progress
from typewright.workspace.settings import BodyErrors

_log = logging.getLogger("typewright")
_UNKNOWN_NAME = frozenset(
    "attr-defined name-defined valid-type pyright:reportUndefinedVariable pyright:reportInvalidTypeForm "
    "pyrefly:unknown-name pyrefly:not-a-type ty:unresolved-reference ty:invalid-type-form".split()
)


@dataclass(frozen=True)
class Outcome:
    """``final`` is the state's draft with ignores for ``ignored``. Nothing helped against ``unresolved``."""

    state: State
    final: Draft
    ignored: Sequence[Error] = ()
    unresolved: Sequence[Error] = ()


@dataclass
class Rounds:
    """``before`` and ``mode`` wait for mypy's first run, which goes on beside the first planning."""

    planner: Planner
    renderer: Renderer
    strict: StrictCheck
    project: ProjectCheck
    targets: Collection[Module]
    before: Callable[[], State]
    mode: Callable[[], BodyErrors]

    def __post_init__(self) -> None:
        self._reader = TypeReader(self.planner.knowledge.index, self.planner.knowledge.annotations)
        self._corrections = Corrections()
        self._withdrawals = Withdrawals(self._corrections)

    def run(self) -> Outcome:
        draft = self._drafted()
        review = Review(self._corrections, self._withdrawals, self.before().errors)
        view = self.view_of(self._drafted() if self._unreadable() else draft)
        whole: State | None = None
        checked, pending = Draft(), list[Error]()
        for number in itertools.count(1):
            draft = view.draft
            if not draft.changed_modules(Draft()):
                return Outcome(replace(self.before(), draft=draft), draft)
            progress.stage("Verifying with mypy")
            try:
                is_known = whole and not draft.changed_modules(whole.draft)
                errors = None if is_known else self.strict.nearby(draft, checked, pending)
                pending = review.correct(view, errors, number) if errors is not None else []
                if not pending:
                    whole = replace(whole, draft=draft) if whole and is_known else self.strict.whole(draft)
                    pending = review.correct(view, whole.errors, number)
                    is_final = not pending and not self.planner.solver.adopt(draft.variables)
                    if is_final and (outcome := self._deal_with_body_errors(whole, view)):
                        return outcome
            except CheckerBlocked as blocked:
                self._withdraw_unreadable(blocked.error, view)
            checked, view = draft, self.view_of(self._drafted())
            while True:
                retried = self._withdrawals.retry(view)
                if not self.planner.solver.adopt(view.variables) and not retried:
                    break
                pending += retried
                view = self.view_of(self._drafted())
        raise AssertionError

    def _drafted(self) -> Draft:
        progress.stage("Planning")
        plan = corrected(self.planner.plan(self._corrections), self._corrections, self._unreadable())
        return draft_of(plan, self.renderer)

    def view_of(self, draft: Draft) -> PlanView:
        editable = {module for module in self.targets if not self.planner.off_limits.compiled(module)}
        editable -= self._unreadable()
        return PlanView(
            self.planner.knowledge,
            self._reader,
            draft,
            editable,
            self.planner.can_annotate,
            lambda: self.mode() != "report",
        )

    def _unreadable(self) -> set[Module]:
        by_path = self.planner.knowledge.index.by_path
        return {by_path[path] for path in self.strict.runner.hidden if path in by_path}

    def _deal_with_body_errors(self, state: State, view: PlanView) -> Outcome | None:
        """None where annotations had to go, and the plan must be made again."""
        draft, mode = state.draft, self.mode()
        if mode == "report" or self.project.is_implied_by(state):
            return Outcome(state, draft)
        errors = self.project.new_errors(draft)
        # An ignore there would hide the contradiction from a second run.
        proofs = self._withdrawals.proofs(draft.plan)
        harmless = (error for error in errors if (error.path, error.line, error.code) not in proofs)
        harmless = (e for e in harmless if e.module and self.planner.selection.has_line(e.module, e.line))
        ignored = [error for error in harmless if mode == "ignore" and _may_be_ignored(view, error)]
        left = [error for error in errors if error not in ignored]
        if self._withdraw_for(left, view):
            return None
        if ignored:
            draft = draft_of(draft.plan, self.renderer, _ignores(ignored))
            left = self.project.new_errors(draft)
            if self._withdraw_for(left, view):
                return None
        return None if self._withdrawals.retry_outlived() else Outcome(state, draft, ignored, left)

    def _withdraw_for(self, errors: Sequence[Error], view: PlanView) -> bool:
        corrections = self._corrections
        self._withdrawals.note_outliving(view.plan, errors)
        if not errors or withdraw_declarations(view, errors, corrections):
            return bool(errors)
        suspects = Suspects(view)
        caused = set(new_errors(errors, self.before().errors))
        blamed = {slot: e for e in reversed(errors) for slot in suspects.of(e, was_unread=e not in caused)}
        for slot, error in blamed.items():
            reason = f"mypy would say at {error.place}: {error.message}"
            _log.debug("`%s`: %s", slot.name, reason)
            if isinstance(slot, Slot):
                withdraw(view.plan, slot, BODY_ERROR, reason, corrections, for_good=True)
                self._withdrawals.note(view, slot, error, None, is_proven=True)
            elif isinstance(slot, Class):
                corrections.declarations[slot.module.name, slot.qualname] = Bare(BODY_ERROR, reason)
            else:
                objection = Objection(slot, Fault.UNUSABLE, error)
                corrections.variables[slot] = cure(view, [objection], last=True) or Bare(BODY_ERROR, reason)
        return bool(blamed) or withdraw_conversions(view.plan, errors, corrections)

    def _withdraw_unreadable(self, error: Error, view: PlanView) -> None:
        corrections, reason = self._corrections, f"mypy cannot read the result: {error.message}"
        if variable := view.variable_at(error):
            corrections.variables[variable] = Bare(CONTRADICTED, reason)
            return
        site = site_of(error)
        near = slots_of(site.header) if site and site.header else ()
        in_module = (slot for slot in view.open if slot.function.module is error.module)
        slots = [slot for slot in near if slot in view.open] or list(in_module)
        if not slots:
            raise Blocked.by("mypy", (error.said,))
        for slot in slots:
            withdraw(view.plan, slot, CONTRADICTED, reason, corrections, for_good=True)


def _may_be_ignored(view: PlanView, error: Error) -> bool:
    """An ignore never hides a name that means nothing, a wrong ``return``, a guess's fault or the unknown."""
    if error.module not in view.targets or error.parsed.kind is Kind.UNKNOWN:
        return False
    if error.is_in_new_text and error.code in _UNKNOWN_NAME:
        return False
    site = site_of(error)
    causes = causes_of(view, site) if site else []
    if error.parsed.kind is Kind.MISSING_RETURN:  # mypy wants a `return None` even where None is admitted
        decisions = filter(None, map(view.decision, causes))
        return all(types.admits_none(decision.type) for decision in decisions)
    return not error.is_wrong_return and not any(map(view.is_guess, causes))


def _ignores(errors: Sequence[Error]) -> Mapping[Module, dict[int, frozenset[str]]]:
    found: dict[Module, dict[int, frozenset[str]]] = {}
    for error in errors:
        assert error.module is not None
        lines = found.setdefault(error.module, {})
        lines[error.said.line] = lines.get(error.said.line, frozenset()) | {error.code}
    return found
