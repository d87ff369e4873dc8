"""Makes the plan: decorators first, then the ordinary slots, each ``**kwargs``, and the variables."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from typewright.annotator.declarations.aliases import add_aliases
from typewright.annotator.declarations.generic_classes import GenericClasses
from typewright.annotator.declarations.text_classes import add_text_classes
from typewright.annotator.declarations.type_variables import TypeVariables
from typewright.annotator.declarations.used import declare_what_is_used
from typewright.annotator.documented.aliases import shorthands
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence import stubs
from typewright.annotator.evidence.settings import parameter_types
from typewright.annotator.evidence.sources import EVIDENCE_NAMES
from typewright.annotator.kwargs.planning import KwargsPlanner
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import (
    CONTRADICTED,
    Bare,
    Confidence,
    Conversion,
    Decision,
    Plan,
    Slot,
    VariableSlot,
    slots_of,
)
from typewright.annotator.safety.readers import OffLimits
from typewright.annotator.solve.decorator_types import plan_decorators
from typewright.annotator.solve.eligibility import Eligibility
from typewright.annotator.solve.generic_functions import GenericFunctions
from typewright.annotator.solve.hidden_annotations import hidden_annotations
from typewright.annotator.solve.neighbours import bare_neighbours
from typewright.annotator.solve.overloads import OverloadPlanner
from typewright.annotator.solve.revising import Revision
from typewright.annotator.solve.selection import Selection
from typewright.annotator.solve.solver import Solver
from typewright.annotator.solve.stub_declarations import declare_from_stubs
from typewright.annotator.solve.variables import plan_variables
from typewright.annotator.traces.observations import Observations
from typewright.index.index import Index, read_stubs
from typewright.index.symbols import Class, Function, Kind, Module
from typewright.report.finding import Finding
from typewright.types import Type
from typewright.types.printing import describe
from typewright.workspace.workspace import Workspace

_TOO_DEEP = Bare("too deeply nested", "its type rests on code that is nested too deeply to be followed")
_NO_OVERLOADS = Bare(CONTRADICTED, "mypy does not accept the overloads that it needs")
_KEPT = Bare("kept", "its line has `# typewright: keep`")
_NO_EVIDENCE = Bare("no evidence", "nothing in the docstring or the code gives its type")


class Planner:
    """The ``can_`` callbacks and ``generic_obstacle`` say what can be written.

    ``is_last_run``: the other files will not be annotated later, as when stubs are made.
    """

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
        generic_obstacle: Callable[[Class], str] = lambda cls: "nothing can write its type parameters",
        off_limits: OffLimits | None = None,
        observations: Observations | None = None,
        selection: Selection | None = None,
        revise: bool = False,
        is_last_run: bool = False,
        can_convert: Callable[[VariableSlot, Type], bool] = lambda variable, type_: False,
    ) -> None:
        self.selection = selection or Selection()
        self._index, self._settings, self.targets = index, workspace.settings, targets
        self._can_spell, self._can_annotate, self._can_overload = can_spell, can_annotate, can_overload
        self._generic_obstacle = generic_obstacle
        self._evidence = {*(only or EVIDENCE_NAMES)} - {*skip, *workspace.settings.skip_evidence}
        self._observations = observations if "traces" in self._evidence else None
        self._stubs = read_stubs(from_stubs) if from_stubs else {}
        self._sync = targets if sync_kwargs else ()
        self.off_limits = off_limits or OffLimits(index, workspace)
        self._withdrawn_classes: dict[Class, str] = {}
        self._revises, self._can_convert, self._kept_comments = revise, can_convert, set[Conversion]()
        self._is_last_run = is_last_run
        self._unresolved: Counter[str] = Counter()
        self._start()

    def _start(self) -> None:
        """Know nothing yet. Nearly any type may rest on a generic class, so withdrawing one starts again."""
        knowledge = self.knowledge = Knowledge(self._index, self._settings, self._can_spell)
        knowledge.stubs = self._stubs
        if self._observations:
            knowledge.observed, knowledge.has_trace = self._observations.of_slot, True
            knowledge.members.observed = self._observations.of_attribute
        knowledge.cached(parameter_types)  # a bad setting is refused even where no slot would use it
        self._revision = Revision(knowledge, self._observations, self.selection) if self._revises else None
        self._later_kwargs: list[Slot] = []
        self._left_alone = self._open_slots()
        self._variables = TypeVariables(knowledge.new_names)
        self._kwargs = KwargsPlanner(knowledge, self.selection.has)
        self._overloads = OverloadPlanner(knowledge, self._can_overload)
        if "overloads" in self._evidence:
            knowledge.slots.overloads, knowledge.slots.splits = self._overloads.of, self._overloads.splits
        least = Confidence[self._settings.confidence.upper()]
        wanted = self._evidence if least <= Confidence.MEDIUM else set()
        self._classes = self._generics = None
        if "generic_classes" in wanted:
            self._classes = GenericClasses(
                knowledge, self._variables, self._class_obstacle, self._may_overload, "protocols" in wanted
            )
        if "generics" in wanted:
            self._generics = GenericFunctions(knowledge, self._variables, self._observations)
        knowledge.slots.dependencies.clear()  # those asked before all the classes were generic
        inputs = {"traces": self._observations, "settings": self._settings.parameter_types}
        sources = {name for name in self._evidence if inputs.get(name, True)}
        self.solver = Solver(knowledge, sources, least, self._revision)

    def _open_slots(self) -> dict[Slot, Bare]:
        """Gives the bare slots that stay closed."""
        eligibility, left_alone = Eligibility(self.knowledge, self.off_limits), {}
        slots, functions = (
            self.knowledge.slots,
            [f for m in self.targets for f in m.functions if self.selection.has(f)],
        )
        if self._revision:
            self._revise(self._revision, functions, eligibility)
        for function in functions:
            bare = [s for s in slots_of(function) if s.annotation is None and s not in slots.previous]
            # Under `--revise`, a type comment may stay for a further reason.
            why = eligibility.obstacle(function, for_comments=True) if bare and self._revision else None
            if bare and (why := why or eligibility.obstacle(function)):
                left_alone.update(dict.fromkeys(bare, why))
            else:
                slots.open.update({slot: None for slot in bare if self.selection.has_slot(slot)})
                left_alone.update({slot: _KEPT for slot in bare if slot not in slots.open})
        for function in bare_neighbours(self._index, functions) if slots.open or slots.assumed else ():
            bare = [slot for slot in slots_of(function) if slot.annotation is None]
            slots.assumed.update({slot: None for slot in bare if not _is_kwargs(slot)})
            self._later_kwargs += () if self._is_last_run else filter(_is_kwargs, bare)
        return left_alone

    def _revise(self, revision: Revision, functions: Sequence[Function], eligibility: Eligibility) -> None:
        def allows(variable: VariableSlot, type_: Type) -> bool:
            is_free = self.selection.has_variable(variable) and not self.off_limits.variables_reason(
                variable.scope
            )
            return is_free and self._can_convert(variable, type_)

        for function in functions:
            is_free = function.has_type_comment and not eligibility.obstacle(function, for_comments=True)
            if is_free and revision.convert_signature(function, self._kept_comments):
                eligibility.converted.add(function)
        for module in self.targets if self._settings.variables else ():
            revision.convert_variables(module, allows, self._kept_comments)
        free = (function for function in functions if not eligibility.obstacle(function))
        revision.open(
            slot for function in free for slot in slots_of(function) if self.selection.has_slot(slot)
        )

    def _class_obstacle(self, cls: Class) -> str:
        if not self.selection.has(cls):
            return "the run edits only a part of it"
        return self._withdrawn_classes.get(cls) or self._generic_obstacle(cls)

    def plan(self, corrections: Corrections) -> Plan:
        """Called again with other corrections, it reconsiders only what those touch."""
        while self._withdraw_classes(corrections) or corrections.conversions != self._kept_comments:
            self._kept_comments = set(corrections.conversions)
            self._start()
        knowledge, revision = self.knowledge, self._revision
        self.solver.requeue(revision.widen(corrections) if revision else ())
        settled = ((v.target, d.type) for v, d in corrections.variables.items() if isinstance(d, Decision))
        self.solver.requeue(knowledge.slots.learn_variables(settled))
        plan = self._decorators(corrections)
        if self._classes:
            self._classes.add_to(plan)
            plan.plain_classes = self._classes.left
        if self._generics:
            self._generics.add_to(plan, corrections)
        rest = [s for s in knowledge.slots.open if s not in plan.decisions and s not in plan.bare]
        is_stubbed = (
            functools.partial(stubs.propose, knowledge) if "stubs" in self._evidence else lambda _: None
        )
        keywords = {slot: None for slot in rest if _is_kwargs(slot) and not is_stubbed(slot)}
        ordinary, assumed = [s for s in rest if s not in keywords], knowledge.slots.assumed
        self.solver.settle([*ordinary, *assumed], dict(plan.decisions), corrections)
        plan.decisions.update({s: each for s, each in self.solver.decisions.items() if s not in assumed})
        plan.bare.update(self.solver.refused())
        if "kwargs" in self._evidence:
            options = self._kwargs.plan(keywords, corrections, sync=self._sync, later=self._later_kwargs)
            plan.decisions.update(options.decisions)
            plan.bare.update(options.bare)
            plan.new_keys = options.new_keys
            for module, declarations in options.declarations.items():
                plan.declarations[module] = [*plan.declarations.get(module, ()), *declarations]
        if "overloads" in self._evidence:
            self._overloads.add_to(plan, corrections)
        if revision:
            revision.add_to(plan, self.solver.decisions, corrections)
        if knowledge.stubs or any(module.stub for module in self.targets):
            declare_from_stubs(knowledge, plan, set(self.targets))
        if self._settings.variables:
            plan.variables = plan_variables(knowledge, plan, corrections, self._allows)
        if self._classes and "overloads" in self._evidence:
            add_text_classes(knowledge, plan, corrections, self._variables, self._can_split)
        declare_what_is_used(knowledge, plan)
        if "aliases" in self._evidence:
            existing = knowledge.cached(shorthands)
            add_aliases(plan, knowledge.new_names, existing, corrections.declarations, self._can_spell)
        self._explain_the_rest(rest, plan)
        return plan

    def _withdraw_classes(self, corrections: Corrections) -> bool:
        """A generic class stands or falls with the parameters that fill it. Whether any fell."""
        count = len(self._withdrawn_classes)
        for cls, decisions in self._classes.filling().items() if self._classes else ():
            refusals = (corrections.withdrawal(slot, decision) for slot, decision in decisions.items())
            why = corrections.declarations.get((cls.module.name, cls.qualname)) or next(
                filter(None, refusals), None
            )
            self._withdrawn_classes.update({cls: why.reason} if why else {})
        return len(self._withdrawn_classes) > count

    def _may_overload(self, function: Function) -> bool:
        return "overloads" in self._evidence and self._can_overload(function)

    def _can_split(self, method: Function) -> bool:
        return bool(method.owner and not self._class_obstacle(method.owner) and self._can_overload(method))

    def unresolved_names(self) -> Counter[str]:
        """The docstring names that kept slots bare in the last plan."""
        return self._unresolved

    def findings(self, plan: Plan) -> list[Finding]:
        knowledge = self.knowledge
        drift = self._kwargs.drift(self.targets, plan) if "kwargs" in self._evidence else []
        return [*drift, *hidden_annotations(knowledge.index, knowledge.decorators, plan)]

    def _allows(self, variable: VariableSlot, type_: Type) -> bool:
        return not self.off_limits.variables_reason(variable.scope) and self.can_annotate(variable, type_)

    def can_annotate(self, variable: VariableSlot, type_: Type) -> bool:
        return self.selection.has_variable(variable) and self._can_annotate(variable, type_)

    def _decorators(self, corrections: Corrections) -> Plan:
        """A decorator's types only work together, so a withdrawn one takes the others along."""
        knowledge = self.knowledge
        refused: dict[Function, Bare] = {}
        while "decorators" in self._evidence:
            plan = plan_decorators(
                knowledge,
                self._variables,
                lambda slot: slot in knowledge.slots.open and slot.function not in refused,
                self._may_overload,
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
