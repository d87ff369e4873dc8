"""Plans ``Unpack[TypedDict]`` for bare ``**kwargs``, and compares existing ones with the code."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.kwargs.declared import TypedDicts
from typewright.annotator.kwargs.drift import Drift
from typewright.annotator.kwargs.families import typed_dicts_for
from typewright.annotator.kwargs.shapes import Shape, Shapes
from typewright.annotator.kwargs.summaries import Summaries
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import Decision, Plan, Slot
from typewright.index.symbols import Function, Module, Scope
from typewright.report.finding import Finding
from typewright.types import UNPACK

EVIDENCE = "kwargs"


class KwargsPlanner:
    def __init__(
        self, knowledge: Knowledge, is_wanted: Callable[[Function], bool] = lambda function: True
    ) -> None:
        self._knowledge = knowledge
        self._typed_dicts = TypedDicts(knowledge.index, knowledge.annotations)
        self._drift = Drift(knowledge, self._typed_dicts, is_wanted)
        self._summaries = Summaries(knowledge, self._typed_dicts)

    def plan(
        self,
        slots: Iterable[Slot],
        corrections: Corrections,
        *,
        sync: Sequence[Module] = (),
        later: Sequence[Slot] = (),
    ) -> Plan:
        """``slots`` are the bare ``**kwargs``, and ``later`` those that this run may not edit.

        TypedDicts in ``sync`` get the keys that they lack.
        """
        if not self._summaries.callees.are_current():
            self._summaries = Summaries(self._knowledge, self._typed_dicts)
        wanted = {slot.function: slot for slot in slots}
        plan = Plan(new_keys=self._drift.new_keys(self._drift.missing_keys(self._summaries, sync), sync))
        shapes = Shapes(self._knowledge, self._summaries, self._typed_dicts, wanted.values(), corrections)
        closed: dict[Function, Shape] = {}
        for function, slot in wanted.items():
            if isinstance(shape := shapes.of(function), Shape):
                closed[function] = shape
            else:
                plan.bare[slot] = shape
        growing = {(module.name, name) for module, names in plan.new_keys.items() for name in names}
        reusable = {
            function: self._typed_dicts.lineage(declared)
            for function, declared in self._drift.unpacking.items()
            if isinstance(declared.scope, Module)
            and not declared.is_generic
            and growing.isdisjoint((t.module, t.name) for t in (declared.type, *declared.ancestors))
        }
        rest = Shapes(self._knowledge, self._summaries, self._typed_dicts, later, corrections)
        others = {
            s.function: each for s in later if closed and isinstance(each := rest.of(s.function), Shape)
        }
        index = self._knowledge.index
        named, plan.declarations = typed_dicts_for(index, closed | others, closed, reusable, self._reached)
        for function, shape in closed.items():
            plan.decisions[wanted[function]] = Decision(UNPACK.of(named[function]), EVIDENCE, shape.reason)
        return plan

    def _reached(self, function: Function) -> set[Scope]:
        summary = self._summaries.of_body(function)
        return {*summary.reached, *summary.sources().values()}

    def drift(self, modules: Iterable[Module], plan: Plan) -> list[Finding]:
        """A warning for each key that an existing TypedDict lacks, unless the plan adds it."""
        return list(self._drift.findings(self._drift.missing_keys(self._summaries, modules), plan.new_keys))
