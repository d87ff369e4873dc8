"""Makes the plan: asks each source of evidence about each open slot, until nothing more can be learnt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from pathlib import Path

from typewright.annotator import types
from typewright.annotator.decorator_types import hidden_annotations, plan_decorators
from typewright.annotator.eligibility import Eligibility
from typewright.annotator.evidence.settings import parameter_types
from typewright.annotator.evidence.sources import EVIDENCE_NAMES, FOR_PARAMETERS, GUESSES, SOURCES, Source
from typewright.annotator.guards.readers import OffLimits
from typewright.annotator.knowledge import Knowledge
from typewright.annotator.kwargs.planning import KwargsPlanner
from typewright.annotator.plan import RETURN, Bare, Corrections, Decision, Plan, Slot, slots_of
from typewright.annotator.reconciling import reconciled
from typewright.annotator.types import Type
from typewright.project.index import Index, read_stubs
from typewright.project.symbols import Function, Kind, Module
from typewright.project.workspace import Workspace
from typewright.report import progress
from typewright.report.finding import Finding

_NO_EVIDENCE = Bare("no evidence", "nothing in the docstring or the code gives its type")


class Planner:
    def __init__(
        self,
        index: Index,
        workspace: Workspace,
        targets: Sequence[Module],
        *,
        only: Collection[str] = (),
        skip: Collection[str] = (),
        from_stubs: Path | None = None,
        sync_kwargs: bool = False,
        can_spell: Callable[[Function, Type], bool],
        off_limits: OffLimits | None = None,
    ) -> None:
        self._evidence = {*(only or EVIDENCE_NAMES)} - {*skip, *workspace.settings.skip_evidence}
        self._targets = targets
        self._sync = targets if sync_kwargs else ()
        self.knowledge = Knowledge(index, workspace.settings, can_spell)
        self.knowledge.stubs = read_stubs(from_stubs) if from_stubs else {}
        self.knowledge.fact(parameter_types)  # a bad setting is refused even where no slot would use it
        self._kwargs = KwargsPlanner(self.knowledge)
        self._left_alone: dict[Slot, Bare] = {}
        self._unresolved: Counter[str] = Counter()
        eligibility = Eligibility(self.knowledge, off_limits or OffLimits(index, workspace.settings))
        for function in (function for module in targets for function in module.functions):
            bare = [slot for slot in slots_of(function) if slot.annotation is None]
            if bare and (why := eligibility.obstacle(function)):
                self._left_alone.update(dict.fromkeys(bare, why))
            else:
                self.knowledge.open_slots.update(dict.fromkeys(bare))

    def plan(self, corrections: Corrections | None = None, kept: Mapping[Slot, Decision] = {}) -> Plan:
        """``kept`` are earlier decisions to build on, as a second run would on finding them written."""
        corrections = corrections or Corrections()
        knowledge = self.knowledge
        knowledge.forget_plan()
        plan = self._decorators(corrections)
        unfounded = self._unfounded(kept, corrections)
        for slot, decision in kept.items():
            if slot not in plan.decisions and slot not in unfounded and decision.evidence in SOURCES:
                verdict = corrections.applied(slot, decision)
                if isinstance(verdict, Decision):
                    plan.decisions[slot] = verdict
                    knowledge.learn(slot, verdict.type)
        rest = [slot for slot in knowledge.open_slots if slot not in plan.decisions and slot not in plan.bare]
        self._settle([slot for slot in rest if not _is_kwargs(slot)], plan, corrections)
        if knowledge.documentation.adopt(knowledge.planned):
            return self.plan(corrections, plan.decisions)
        if "kwargs" in self._evidence:
            options = self._kwargs.plan(list(filter(_is_kwargs, rest)), corrections, sync=self._sync)
            plan.decisions.update(options.decisions)
            plan.bare.update(options.bare)
            plan.new_keys = options.new_keys
            for module, declarations in options.declarations.items():
                plan.declarations[module] = [*plan.declarations.get(module, ()), *declarations]
        self._explain_the_rest(rest, plan)
        return plan

    def unresolved_names(self) -> Counter[str]:
        """The docstring names that kept slots bare in the last plan."""
        return self._unresolved

    def findings(self, plan: Plan) -> list[Finding]:
        knowledge = self.knowledge
        drift = self._kwargs.drift(self._targets, plan) if "kwargs" in self._evidence else []
        return [*drift, *hidden_annotations(knowledge.index, knowledge.decorators, plan)]

    def _unfounded(self, kept: Mapping[Slot, Decision], corrections: Corrections) -> set[Slot]:
        """The decisions that were inferred from one which has since been corrected."""
        touched = {slot for slot, _ in (*corrections.withdrawn, *corrections.widened)}
        pending = [
            slot for slot in touched & kept.keys() if corrections.applied(slot, kept[slot]) != kept[slot]
        ]
        corrected, found = set(pending), set[Slot]()
        for origin in pending:
            for evidence, slot in _questions(self.knowledge.dependencies.resting_on(origin)):
                if (
                    slot in kept
                    and kept[slot].evidence == evidence
                    and not (slot in found or slot in corrected)
                ):
                    found.add(slot)
                    pending.append(slot)
        return found

    def _decorators(self, corrections: Corrections) -> Plan:
        """A decorator's types only work together, so a withdrawn one takes the others along."""
        knowledge = self.knowledge
        refused: dict[Function, Bare] = {}
        while "decorators" in self._evidence:
            plan = plan_decorators(
                knowledge.index,
                knowledge.decorators,
                lambda slot: slot in knowledge.open_slots and slot.function not in refused,
            )
            verdicts = (
                (slot, corrections.applied(slot, decision)) for slot, decision in plan.decisions.items()
            )
            withdrawn = {slot.function: verdict for slot, verdict in verdicts if isinstance(verdict, Bare)}
            if withdrawn.keys() <= refused.keys():
                for slot, decision in plan.decisions.items():
                    knowledge.learn(slot, decision.type)
                for function, why in refused.items():
                    plan.bare.update(
                        {slot: why for slot in slots_of(function) if slot in knowledge.open_slots}
                    )
                return plan
            refused.update(withdrawn)
        return Plan()

    def _settle(self, slots: list[Slot], plan: Plan, corrections: Corrections) -> None:
        """Each step asks the strongest source that has something to reconsider, and then commits its answers.

        Answers within a step cannot see one another, so the order of files and functions does not matter.
        """
        sources = [(name, source) for name, source in SOURCES.items() if name in self._evidence]
        results = [slot for slot in slots if slot.name == RETURN]
        parameters = [slot for slot in slots if slot.name != RETURN]
        waiting = {
            name: dict.fromkeys(
                parameters if name in FOR_PARAMETERS else results if name == "returns" else slots
            )
            for name, _ in sources
        }
        refusals: dict[Slot, dict[str, Bare]] = {}
        while step := next(((name, source) for name, source in sources if waiting[name]), None):
            name, source = step
            asked, waiting[name] = waiting[name], {}
            stronger = [each for each, _ in sources[: sources.index(step)]]
            progress.stage("Weighing evidence", len(plan.decisions), len(slots))
            ask = self.knowledge.dependencies.ask
            answers = [
                (slot, ask((name, slot), self._answer, name, source, slot))
                for slot in asked
                if slot not in plan.decisions
            ]
            for slot, answer in answers:
                if answer is None and slot not in refusals:
                    continue
                verdict = answer and corrections.applied(slot, answer)
                refused = refusals.get(slot, {})
                if isinstance(verdict, Bare):
                    refusals[slot] = {**refused, name: verdict}
                elif refused.pop(name, None):
                    for weaker in list(waiting)[len(stronger) + 1 :]:
                        waiting[weaker][slot] = None
                # A second run would make the refused proposal first again, so nothing weaker may follow it.
                if isinstance(verdict, Decision) and refused.keys().isdisjoint(stronger):
                    plan.decisions[slot] = verdict
                    for evidence, stale in _questions(self.knowledge.learn(slot, verdict.type)):
                        waiting[evidence][stale] = None
        plan.bare.update(
            {s: next(iter(why.values())) for s, why in refusals.items() if why and s not in plan.decisions}
        )

    def _answer(self, name: str, source: Source, slot: Slot) -> Decision | None:
        try:
            proposal = source(self.knowledge, slot)
            if proposal and name in GUESSES and slot.name != RETURN and self._is_unread(slot):
                return None
            if proposal is None or proposal.type in (types.ANY, types.NEVER, types.ELLIPSIS):
                return None
            decision: Decision | None = Decision(proposal.type, name, proposal.reason)
            if decision and not proposal.is_final:
                decision = reconciled(self.knowledge, slot, decision)
        except RecursionError:
            return None
        return decision if decision and self.knowledge.can_spell(slot.function, decision.type) else None

    def _is_unread(self, slot: Slot) -> bool:
        documented = self.knowledge.documentation.of(slot)
        return documented is not None and documented.type is None and bool(documented.unresolved)

    def _explain_the_rest(self, slots: list[Slot], plan: Plan) -> None:
        self._unresolved = Counter()
        for slot in slots:
            if slot not in plan.decisions and slot not in plan.bare:
                documented = None if _is_kwargs(slot) else self.knowledge.documentation.of(slot)
                plan.bare[slot] = _NO_EVIDENCE
                if documented and documented.type is None and documented.unresolved:
                    self._unresolved.update(documented.unresolved)
                    names = ", ".join(f"`{name}`" for name in documented.unresolved)
                    plan.bare[slot] = Bare(
                        "unresolved docstring name", f"the docstring's {names} names no type"
                    )
        plan.bare.update(self._left_alone)


def _questions(stale: Iterable[Hashable]) -> list[tuple[str, Slot]]:
    """The keys that ``_settle`` asked under, among those of everything that was remembered."""
    return [key for key in stale if type(key) is tuple and type(key[0]) is str]


def _is_kwargs(slot: Slot) -> bool:
    return slot.parameter is not None and slot.parameter.kind is Kind.VAR_KEYWORD
