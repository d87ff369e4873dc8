"""From contradictions to corrections: a wider type where one can be written, or else none."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence

from typewright import types
from typewright.annotator.evidence.sources import SOURCES
from typewright.annotator.inference.parameters.needs import has_all, needs
from typewright.annotator.model.corrections import Bound, Corrections
from typewright.annotator.model.plan import CONTRADICTED, RETURN, Bare, Key, NewTypedDict, Plan, Slot
from typewright.annotator.verify.blame.plan_view import Contradiction, PlanView
from typewright.annotator.verify.blame.typetext import is_unplaced
from typewright.types import ANY, ELLIPSIS, UNPACK, Literal, Named, Type
from typewright.types.printing import describe
from typewright.types.widening import widen, widen_argument


def correct(view: PlanView, found: Iterable[Contradiction], corrections: Corrections, *, last: bool) -> None:
    """With ``last``, nothing else is tried for these slots, so that the rounds come to an end."""
    groups: dict[tuple[Slot, str], list[Contradiction]] = {}
    for each in found:
        groups.setdefault((each.slot, each.key), []).append(each)
    for (slot, name), group in groups.items():
        decision, reason = view.open[slot], group[0].reason
        key = next((key for key in _keys(view.plan, decision.type) if key.name == name), None)
        if last:
            withdraw(view.plan, slot, CONTRADICTED, reason, corrections, for_good=True)
        elif key and (slot, name, key.type) not in corrections.keys:
            corrections.keys[slot, name, key.type] = _wider_key(view, key.type, group)
        elif _is_widened(view, slot, group) and (bounds := _new_bounds(decision.type, group, corrections)):
            corrections.bounds[slot] = (*corrections.bounds.get(slot, ()), *bounds)
        else:
            withdraw(view.plan, slot, CONTRADICTED, reason, corrections)


def _is_widened(view: PlanView, slot: Slot, group: Sequence[Contradiction]) -> bool:
    """A guess would fall in the next round, if the body cannot use the value that joins it."""
    knowledge, parameter = view.knowledge, slot.parameter
    if view.is_guess(slot) and parameter and not parameter.is_variadic:
        given = types.union(each.value for each in group if each.value and not each.part)
        wanted, kinds = knowledge.cached(needs, slot), set(types.members(given)) - {types.NONE, types.NEVER}
        if not all(has_all(knowledge, slot, each, wanted) for each in kinds):
            return False
    return view.open[slot].evidence in SOURCES


def withdraw(
    plan: Plan, slot: Slot, kind: str, reason: str, corrections: Corrections, *, for_good: bool = False
) -> None:
    planned = plan.decisions[slot].type
    is_kwargs = types.is_a(planned, UNPACK)
    bare = Bare(kind, f"{'its TypedDict' if is_kwargs else describe(planned)} was withdrawn: {reason}")
    corrections.withdrawn[slot, UNPACK if is_kwargs else planned] = bare
    if for_good:
        corrections.final[slot] = bare


def _keys(plan: Plan, type_: Type) -> Iterator[Key]:
    """Those of a TypedDict that the plan declares, given it or its ``Unpack``."""
    if isinstance(type_, Named) and types.is_a(type_, UNPACK):
        type_ = type_.args[0]
    for module, declarations in plan.declarations.items():
        for each in declarations:
            if isinstance(each, NewTypedDict) and Named(module.name, each.name) == type_:
                yield from each.keys
                for base in each.bases:
                    yield from _keys(plan, base)


def _new_bounds(planned: Type, group: Sequence[Contradiction], corrections: Corrections) -> list[Bound]:
    """Nothing if one of the values cannot be named, or if the slot had these bounds and they did not help."""
    known = {(each.value, each.argument) for each in corrections.bounds.get(group[0].slot, ())}
    replaces = _refutes_every_return(group)
    bounds: dict[tuple[Type, Type | None], Bound] = {}
    for each in group:
        value = each.value and plain(each.value, keep_literals=_has_literals(each.part or planned))
        if value is None or any(map(is_unplaced, types.parts(value))):
            return []
        bounds.setdefault((value, each.part), Bound(value, each.reason, each.part, replaces))
    return [bound for key, bound in bounds.items() if key not in known]


def _wider_key(view: PlanView, planned: Type, group: Sequence[Contradiction]) -> Type:
    wider = planned
    for value, _, argument, _ in _new_bounds(planned, group, Corrections()):
        knowledge = view.knowledge
        wider = (
            widen_argument(knowledge, wider, argument, value) if argument else widen(knowledge, wider, value)
        )
    return wider if wider != planned and view.knowledge.can_spell(group[0].slot.function, wider) else ANY


def _refutes_every_return(group: Sequence[Contradiction]) -> bool:
    """Then the planned type is not too narrow but simply wrong."""
    slot = group[0].slot
    refuted: set[ast.AST | None] = {each.statement for each in group if each.part is None}
    returns = slot.function.body.returns
    return slot.name == RETURN and bool(returns) and refuted.issuperset(returns)


def _has_literals(type_: Type) -> bool:
    return any(isinstance(member, Literal) for member in types.alternatives(type_))


def plain(value: Type, *, keep_literals: bool) -> Type:
    """What mypy made of one expression, as a person would write it for all expressions of its kind."""

    mutable = (each for each in types.parts(value) if types.is_a(each, types.LIST, types.SET, types.DICT))
    invariant = {inner for each in mutable for inner in types.parts(each)}

    def plainer(part: Type) -> Type:
        if isinstance(part, Literal) and not keep_literals:
            return part.kind
        if not isinstance(part, Named):
            return part
        if types.is_a(part, types.TUPLE) and len(set(part.args)) == 1 and part not in invariant:
            return part.of(part.args[0], ELLIPSIS)
        if part.full_name == "builtins.slice":
            return part.of()
        if types.is_a(part, types.CALLABLE):
            return part.of(ELLIPSIS, ANY)
        return part.of(*(ANY if arg in (types.NEVER, types.OBJECT) else arg for arg in part.args))

    return types.transformed(value, plainer)
