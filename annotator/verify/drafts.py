"""A plan together with the text that it gives."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import Bare, Decision, Edits, Plan, Slot, VariableSlot, slots_of
from typewright.annotator.render.renderer import Rendered, Renderer
from typewright.index.symbols import Function, Module, Scope
from typewright.report import progress
from typewright.types import UNPACK, Named, is_a

Ignores = Mapping[Module, dict[int, frozenset[str]]]
UNVERIFIABLE = Bare("unverifiable", "mypy cannot read the file")


@dataclass(frozen=True)
class Draft:
    """``written`` and ``variables`` have the decisions that are in the text."""

    plan: Plan = field(default_factory=Plan)
    rendered: Mapping[Module, Rendered] = field(default_factory=dict)
    written: Mapping[Slot, Decision] = field(default_factory=dict)
    variables: Mapping[VariableSlot, Decision] = field(default_factory=dict)

    @cached_property
    def functions(self) -> set[Function]:
        return {slot.function for slot in self.written}

    def changed_modules(self, other: Draft) -> set[Module]:
        modules = {*self.rendered, *other.rendered}
        return {module for module in modules if self._text(module) != other._text(module)}

    def changed_names(self, other: Draft) -> set[str]:
        """The names by which code calls the functions that have gained or changed an annotation."""
        changed = (s for s, each in self.written.items() if other.written.get(s, ())[:1] != (each.type,))
        return {called_as(slot.function) for slot in changed if not slot.function.is_local}

    def _text(self, module: Module) -> str:
        return self.rendered.get(module, module).source.text


def draft_of(plan: Plan, renderer: Renderer, ignores: Ignores | None = None) -> Draft:
    edits = plan.edits()
    for module, lines in (ignores or {}).items():
        edits[module] = replace(edits.get(module, Edits()), ignores=lines)
    rendered = {
        module: renderer.render(module, edits[module], edits)
        for module in progress.tracked("Rendering", edits)
    }
    written = dict(plan.decisions)
    for slot in (slot for each in rendered.values() for slot in each.skipped):
        del written[slot]
    skipped = {variable for each in rendered.values() for variable in each.skipped_variables}
    return Draft(plan, rendered, written, {v: each for v, each in plan.variables.items() if v not in skipped})


def called_as(function: Function) -> str:
    """A special method goes by its class's name."""
    return function.parent.name if function.owner and function.name.endswith("__") else function.name


def is_checked(scope: Scope, annotated: Collection[Function]) -> bool:
    """Whether mypy reads the scope's body by default. Elsewhere it remarks on each annotated variable."""
    return not isinstance(scope, Function) or scope in annotated or scope.is_annotated


def corrected(plan: Plan, corrections: Corrections, left_out: Collection[Module]) -> Plan:
    """The plan with every correction in force, whichever part of planning made it, less some modules."""
    decisions, bare = dict(plan.decisions), dict(plan.bare)
    lost = _typed_dicts_relying_on(plan, left_out)
    for slot in list(decisions) if left_out else corrections.slots():
        if (decision := decisions.get(slot)) is None:
            continue
        if slot.function.module in left_out or _unpacks(decision, lost):
            outcome: Decision | Bare = UNVERIFIABLE
        elif is_a(decision.type, UNPACK):
            outcome = corrections.withdrawn.get((slot, UNPACK), decision)
        else:
            outcome = corrections.withdrawal(slot, decision) or decision
        if isinstance(outcome, Bare):
            bare[slot] = outcome
            del decisions[slot]
        else:
            decisions[slot] = outcome
    annotated = {slot.function for slot in decisions}
    variables = {
        variable: verdict
        for variable, decision in plan.variables.items()
        if isinstance(verdict := corrections.variables.get(variable, decision), Decision)
        if variable.scope.module not in left_out
        if decisions or variable not in corrections.variables  # with no signature, there is nothing to cure
        if not isinstance(variable.owner, Function) or is_checked(variable.owner, annotated)
    }
    return replace(
        plan,
        variables=variables,
        decisions=decisions,
        bare=bare,
        declarations={
            module: [each for each in found if Named(module.name, each.name) not in lost]
            for module, found in plan.declarations.items()
            if module not in left_out
        },
        overloads={
            function: each
            for function, each in plan.overloads.items()
            if all(decisions.get(slot) == plan.decisions.get(slot) for slot in slots_of(function))
        },
        generic_classes={c: each for c, each in plan.generic_classes.items() if c.module not in left_out},
        conversions=[each for each in plan.conversions if each.module not in left_out],
        exports={module: found for module, found in plan.exports.items() if module not in left_out},
        new_keys={module: found for module, found in plan.new_keys.items() if module not in left_out},
    )


def _typed_dicts_relying_on(plan: Plan, modules: Collection[Module]) -> set[Named]:
    """What these modules declare, and the TypedDicts elsewhere that extend one of those."""
    declared = {Named(m.name, each.name): each for m, found in plan.declarations.items() for each in found}
    names = {module.name for module in modules}

    def relies(type_: Named) -> bool:
        bases = getattr(declared.get(type_), "bases", ())
        return type_ in declared and (type_.module in names or any(map(relies, bases)))

    return set(filter(relies, declared))


def _unpacks(decision: Decision, typed_dicts: Collection[Named]) -> bool:
    return (
        isinstance(unpack := decision.type, Named) and is_a(unpack, UNPACK) and unpack.args[0] in typed_dicts
    )
