"""Makes the plan: decorators first, then the ordinary slots, each ``**kwargs``, and the variables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.settings import parameter_types
from typewright.annotator.evidence.sources import EVIDENCE_NAMES
from typewright.annotator.kwargs.planning import KwargsPlanner
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import (
    CONTRADICTED,
    Bare,
    Confidence,
    Decision,
    Plan,
    Slot,
    VariableSlot,
    slots_of,
)
from typewright.annotator.safety.readers import OffLimits
from typewright.annotator.solve.decorator_types import hidden_annotations, plan_decorators
from typewright.annotator.solve.eligibility import Eligibility
from typewright.annotator.solve.generic_functions import GenericFunctions
from typewright.annotator.solve.overloads import OverloadPlanner
from typewright.annotator.solve.solver import Solver
from typewright.annotator.solve.stub_variables import declare_stub_variables
from typewright.annotator.solve.variables import plan_variables
from typewright.annotator.traces.observations import Observations
from typewright.index.index import Index, read_stubs
from typewright.index.symbols import Function, Kind, Module
from typewright.report.finding import Finding
from typewright.types import Type
from typewright.types.printing import describe
from typewright.workspace.workspace import Workspace

_TOO_DEEP = Bare("too deeply nested", "its type rests on code that is nested too deeply to be followed")
_NO_OVERLOADS = Bare(CONTRADICTED, "mypy does not accept the overloads that it needs")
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
        can_annotate: Callable[[VariableSlot, Type], bool] = lambda variable, type_: False,
        can_overload: Callable[[Function], bool] = lambda function: False,
        off_limits: OffLimits | None = None,
        observations: Observations | None = None,
    ) -> None:
        least = Confidence[workspace.settings.confidence.upper()]
        self._can_annotate, self._can_overload = can_annotate, can_overload
        self._evidence = {*(only or EVIDENCE_NAMES)} - {*skip, *workspace.settings.skip_evidence}
        self.targets = targets
        self._sync = targets if sync_kwargs else ()
        self.knowledge = Knowledge(index, workspace.settings, can_spell)
        self.knowledge.stubs = read_stubs(from_stubs) if from_stubs else {}
        observations = observations if "traces" in self._evidence else None
        if observations:
            self.knowledge.observed, self.knowledge.has_trace = observations.of_slot, True
            self.knowledge.members.observed = observations.of_attribute
        self.knowledge.cached(parameter_types)  # a bad setting is refused even where no slot would use it
        self._kwargs = KwargsPlanner(self.knowledge)
        self._overloads = OverloadPlanner(self.knowledge, can_overload)
        if "overloads" in self._evidence:
            self.knowledge.slots.overloads = self._overloads.of
            self.knowledge.slots.splits = self._overloads.splits
        self._left_alone: dict[Slot, Bare] = {}
        self._unresolved: Counter[str] = Counter()
        self.off_limits = off_limits or OffLimits(index, workspace)
        eligibility = Eligibility(self.knowledge, self.off_limits)
        for function in (function for module in targets for function in module.functions):
            bare = [slot for slot in slots_of(function) if slot.annotation is None]
            if bare and (why := eligibility.obstacle(function)):
                self._left_alone.update(dict.fromkeys(bare, why))
            else:
                self.knowledge.slots.open.update(dict.fromkeys(bare))
        self.solver = Solver(self.knowledge, self._evidence, least)
        is_wanted = "generics" in self._evidence and least <= Confidence.MEDIUM
        self._generics = GenericFunctions(self.knowledge, observations) if is_wanted else None

    def plan(self, corrections: Corrections) -> Plan:
        """Called again with other corrections, it reconsiders only what those touch."""
        settled = ((v.target, d.type) for v, d in corrections.variables.items() if isinstance(d, Decision))
        self.solver.requeue(self.knowledge.slots.learn_variables(settled))
        plan = self._decorators(corrections)
        if self._generics:
            self._generics.add_to(plan, corrections)
        rest = [s for s in self.knowledge.slots.open if s not in plan.decisions and s not in plan.bare]
        keywords = dict.fromkeys(filter(_is_kwargs, rest))
        self.solver.settle([s for s in rest if s not in keywords], dict(plan.decisions), corrections)
        plan.decisions.update(self.solver.decisions)
        plan.bare.update(self.solver.refused())
        if "kwargs" in self._evidence:
            options = self._kwargs.plan(keywords, corrections, sync=self._sync)
            plan.decisions.update(options.decisions)
            plan.bare.update(options.bare)
            plan.new_keys = options.new_keys
            for module, declarations in options.declarations.items():
                plan.declarations[module] = [*plan.declarations.get(module, ()), *declarations]
        if "overloads" in self._evidence:
            self._overloads.add_to(plan, corrections)
        declare_stub_variables(self.knowledge, plan)
        if self.knowledge.settings.variables:
            plan.variables = plan_variables(self.knowledge, plan, corrections, self._allows)
        self._explain_the_rest(rest, plan)
        return plan

    def unresolved_names(self) -> Counter[str]:
        """The docstring names that kept slots bare in the last plan."""
        return self._unresolved

    def findings(self, plan: Plan) -> list[Finding]:
        knowledge = self.knowledge
        drift = self._kwargs.drift(self.targets, plan) if "kwargs" in self._evidence else []
        return [*drift, *hidden_annotations(knowledge.index, knowledge.decorators, plan)]

    def _allows(self, variable: VariableSlot, type_: Type) -> bool:
        return not self.off_limits.variables_reason(variable.scope) and self._can_annotate(variable, type_)

    def _decorators(self, corrections: Corrections) -> Plan:
        """A decorator's types only work together, so a withdrawn one takes the others along."""
        knowledge = self.knowledge
        refused: dict[Function, Bare] = {}
        while "decorators" in self._evidence:
            plan = plan_decorators(
                knowledge.index,
                knowledge.decorators,
                lambda slot: slot in knowledge.slots.open and slot.function not in refused,
                lambda function: "overloads" in self._evidence and self._can_overload(function),
            )
            verdicts = (
                (slot, corrections.withdrawal(slot, decision)) for slot, decision in plan.decisions.items()
            )
            withdrawn = {slot.function: verdict for slot, verdict in verdicts if isinstance(verdict, Bare)}
            withdrawn |= {
                f: _NO_OVERLOADS for f, each in plan.overloads.items() if each in corrections.overloads
            }
            if withdrawn.keys() <= refused.keys():
                for function, why in refused.items():
                    plan.bare.update(
                        {slot: why for slot in slots_of(function) if slot in knowledge.slots.open}
                    )
                return plan
            refused.update(withdrawn)
        return Plan()

    def _explain_the_rest(self, slots: list[Slot], plan: Plan) -> None:
        self._unresolved = Counter()
        for slot in slots:
            if slot in plan.decisions or slot in plan.bare:
                continue
            if doubted := self.solver.doubted.get(slot):
                reason = f"{describe(doubted.type)} has only {doubted.confidence.name.lower()} confidence"
                plan.bare[slot] = Bare("below the confidence", f"{reason}: {doubted.reason}")
                continue
            if slot.function in self.knowledge.too_deep:
                plan.bare[slot] = _TOO_DEEP
                continue
            unresolved = () if _is_kwargs(slot) else self.knowledge.documentation.unresolved(slot)
            self._unresolved.update(unresolved)
            names = ", ".join(f"`{name}`" for name in unresolved)
            plan.bare[slot] = (
                Bare("unresolved docstring name", f"the docstring's {names} names no type")
                if names
                else _NO_EVIDENCE
            )
        plan.bare.update(self._left_alone)


def _is_kwargs(slot: Slot) -> bool:
    return slot.parameter is not None and slot.parameter.kind is Kind.VAR_KEYWORD
