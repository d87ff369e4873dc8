"""Plans, checks and corrects, until a draft is left that nothing contradicts.

With ``x: int`` planned and a call ``f("a")``, round 1 widens it to ``int | str``. If a contradiction of that
type turns up in round 2, and no wider one can be written, the slot stays bare and round 3 finds nothing.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from typewright import types
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import BODY_ERROR, CONTRADICTED, Bare, Slot, slots_of
from typewright.annotator.render.renderer import Renderer
from typewright.annotator.solve.planner import Planner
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
from typewright.checkers.diagnostics import Blocked
from typewright.checkers.mypy.messages import Kind
from typewright.index.symbols import Module
from typewright.report import progress
from typewright.workspace.settings import BodyErrors

# From this round on, a slot that is contradicted gets no further try.
_LAST_LENIENT_ROUND = 6
_UNKNOWN_NAME = frozenset(
    "attr-defined name-defined valid-type pyright:reportUndefinedVariable pyright:reportInvalidTypeForm "
    "pyrefly:unknown-name pyrefly:not-a-type ty:unresolved-reference ty:invalid-type-form".split()
)
_MOST_REHEARSALS = 5  # each costs a run of mypy; real projects need one or two
_WORTH_COLLECTING = 5_000  # annotations; collecting reads every syntax tree, however little was planned


@dataclass(frozen=True)
class Outcome:
    """``final`` is the state's draft with ignores for ``ignored``. Nothing helped against ``unresolved``."""

    state: State
    final: Draft
    corrections: Corrections = field(default_factory=Corrections)
    ignored: Sequence[Error] = ()
    unresolved: Sequence[Error] = ()
    is_stable: bool = True

    @property
    def withdrawn(self) -> set[Slot]:
        bare = self.state.draft.plan.bare
        return {slot for slot, why in bare.items() if why.kind in (CONTRADICTED, BODY_ERROR)}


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
        self._refutations: dict[Slot, list[Error]] = {}

    def run(self) -> Outcome:
        return self._settle(Corrections(), None)

    def _settle(self, corrections: Corrections, earlier: Outcome | None) -> Outcome:
        state = earlier.state if earlier else None
        review = None
        for number in itertools.count(1):
            progress.stage("Planning")
            plan = self.planner.plan(corrections)
            draft = draft_of(corrected(plan, corrections, self._unreadable()), self.renderer)
            start = earlier.state if earlier else self.before()
            if not self._unreadable().isdisjoint(draft.rendered):
                draft = draft_of(corrected(plan, corrections, self._unreadable()), self.renderer)
            if not draft.changed_modules(start.draft):
                return earlier or Outcome(State(draft, start.errors, start.is_whole), draft, corrections)
            view = self.view_of(draft, start.draft)
            review = review or Review(
                corrections,
                start.errors,
                earlier.ignored if earlier else (),
                self.strict.in_passing_examples,
                self._refutations,
            )
            correct = partial(review.correct, view, last=number >= _LAST_LENIENT_ROUND)
            progress.stage("Verifying with mypy")
            try:
                # Most of what a rehearsal tries fails where it failed before, which is quick to see.
                refutations = [error for slot in view.open for error in self._refutations.get(slot, ())]
                if not (earlier and refutations and correct(self.strict.errors_near(refutations, draft))):
                    state = self.strict.after(draft, _nearest(draft, state, start), view.knowledge.assignable)
                    if not correct(state.errors) and (
                        outcome := self._deal_with_body_errors(state, view, corrections)
                    ):
                        return outcome
            except CheckerBlocked as blocked:
                self._withdraw_unreadable(blocked.error, view, corrections)
            if earlier and _repeats(earlier, draft, corrections):
                return earlier
        raise AssertionError

    def view_of(self, draft: Draft, settled: Draft) -> PlanView:
        editable = {module for module in self.targets if not self.planner.off_limits.compiled(module)}
        editable -= self._unreadable()
        return PlanView(
            self.planner.knowledge,
            self._reader,
            draft,
            settled,
            editable,
            self.renderer.can_annotate,
            self.mode() != "report",
        )

    def _unreadable(self) -> set[Module]:
        by_path = self.planner.knowledge.index.by_path
        return {by_path[path] for path in self.strict.runner.hidden if path in by_path}

    def _deal_with_body_errors(
        self, state: State, view: PlanView, corrections: Corrections
    ) -> Outcome | None:
        """None where annotations had to go, and the plan must be made again."""
        draft, mode = state.draft, self.mode()
        if mode == "report" or self.project.is_implied_by(state):
            return Outcome(state, draft, corrections)
        errors = self.project.new_errors(draft)
        ignored = [error for error in errors if mode == "ignore" and _may_be_ignored(view, error)]
        left = [error for error in errors if error not in ignored]
        if self._withdraw_for(left, view, corrections):
            return None
        if ignored:
            draft = draft_of(draft.plan, self.renderer, _ignores(ignored))
            left = self.project.new_errors(draft)
            if self._withdraw_for(left, view, corrections):
                return None
        return Outcome(state, draft, corrections, ignored, left)

    def _withdraw_for(self, errors: Sequence[Error], view: PlanView, corrections: Corrections) -> bool:
        if not errors:
            return False
        suspects = Suspects(view)
        caused = set(new_errors(errors, self.before().errors))
        blamed = {slot: e for e in reversed(errors) for slot in suspects.of(e, was_unread=e not in caused)}
        for slot, error in blamed.items():
            reason = f"mypy would say at {error.place}: {error.message}"
            if isinstance(slot, Slot):
                withdraw(view.plan, slot, BODY_ERROR, reason, corrections, for_good=True)
            else:
                objection = Objection(slot, Fault.UNUSABLE, error)
                corrections.variables[slot] = cure(view, [objection], last=True) or Bare(BODY_ERROR, reason)
        return bool(blamed)

    def _withdraw_unreadable(self, error: Error, view: PlanView, corrections: Corrections) -> None:
        reason = f"mypy cannot read the result: {error.message}"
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


def _nearest(draft: Draft, last: State | None, start: State) -> State:
    """Once a rehearsal has withdrawn most of what it tried, little differs from where it started."""
    if last is None or last is start or not start.draft.written:
        return last or start
    return min(start, last, key=lambda state: len(draft.changed_slots(state.draft)))


def _repeats(earlier: Outcome, draft: Draft, corrections: Corrections) -> bool:
    """Whether a rehearsal has withdrawn it all again, and so can only end the same way."""
    left = corrected(draft.plan, corrections, ()).decisions
    return left.keys() <= earlier.state.draft.plan.decisions.keys()


def _may_be_ignored(view: PlanView, error: Error) -> bool:
    """An ignore never hides a name of ours that means nothing, a wrong ``return``, or a guess's fault."""
    if error.module not in view.targets:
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
