"""From contradictions to corrections: a wider type where one can be written, or else none."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence

from typewright import types
from typewright.annotator.model.plan import RETURN, Bare, Corrections, Key, NewTypedDict, Plan, Slot
from typewright.annotator.verify.blame.plan_view import Contradiction, PlanView
from typewright.annotator.verify.blame.typetext import is_unplaced
from typewright.types import ANY, ELLIPSIS, NONE, UNPACK, Literal, Named, Type
from typewright.types.printing import describe
from typewright.types.widening import widened_at

CONTRADICTED = "contradicted"
# A type that callers contradict in more ways than this was not nearly right.
_MOST_ADDED = 2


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
            corrections.keys[slot, name, key.type] = _wider(view, key.type, group) or ANY
        elif not view.is_closed_kwargs(slot) and (wider := _wider(view, decision.type, group)):
            said = f"{decision.reason}; widened because {reason}"
            corrections.widened[slot, decision.type] = decision._replace(type=wider, reason=said)
        else:
            withdraw(view.plan, slot, CONTRADICTED, reason, corrections)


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


def _wider(view: PlanView, planned: Type, group: Sequence[Contradiction]) -> Type | None:
    slot = group[0].slot
    wider = types.NEVER if _refutes_every_return(group) else planned
    for each in group:
        value = each.value and plain(each.value, keep_literals=_has_literals(each.part or planned))
        if value is None or any(map(is_unplaced, types.parts(value))):
            return None
        wider = widened_at(view.knowledge, wider, value, each.part)
    added = [
        m for m in types.members(wider) if m not in types.members(planned) and not isinstance(m, Literal)
    ]
    if wider in (planned, NONE, types.NEVER) or len(added) > _MOST_ADDED:
        return None
    kinds = [m for m in types.members(wider) if m != NONE and not isinstance(m, Literal)]
    if slot.name == RETURN and len(kinds) > _MOST_ADDED:
        return None  # every caller would have to tell them apart
    return wider if view.knowledge.can_spell(slot.function, wider) else None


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
