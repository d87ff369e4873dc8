"""Widens a type by the values that refute it beyond doubt: the default, and what a trace saw."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.model.plan import Decision, Slot
from typewright.annotator.traces.observations import Observations
from typewright.annotator.traces.refutation import refutations
from typewright.types import ANY, ELLIPSIS, NONE, Named, Type
from typewright.types.widening import admits, widen

_WRITTEN_OUT = (ast.Constant, ast.UnaryOp, ast.Tuple, ast.List, ast.Dict)
# A type that is wrong in more ways than this needs a person.
_MOST_ADDED = 3


def unrefuted(
    knowledge: Knowledge, observations: Observations | None, slot: Slot, decision: Decision
) -> Decision:
    """An ignore comment on the slot's line says that its author knows."""
    lines = slot.function.module.source.lines
    if any("type: ignore" in lines[line - 1] for line in slot.lines):
        return decision
    if (default := _refuting_default(knowledge, slot, decision.type)) and (node := _default(slot)):
        wider = widen(knowledge, decision.type, default, lambda base: False)
        decision = _because(decision, wider, "defaults", f"its default is `{ast.unparse(node)}`")
    found = list(refutations(observations, slot, decision.type)) if observations else []
    if not observations or not found:
        return decision
    wider = decision.type
    for argument, values, _ in found:
        if argument is None:
            wider = _with(knowledge, wider, types.union(values))
        elif isinstance(wider, Named):
            item = _with(knowledge, wider.args[argument], types.union(values))
            wider = wider.of(*wider.args[:argument], item, *wider.args[argument + 1 :])
    if any(refutations(observations, slot, wider)) or not _is_usable(knowledge, slot, decision.type, wider):
        return decision
    return _because(decision, wider, "traces", found[0].sight)


def is_refuted(knowledge: Knowledge, observations: Observations | None, slot: Slot, type_: Type) -> bool:
    is_seen = observations is not None and any(refutations(observations, slot, type_))
    return is_seen or _refuting_default(knowledge, slot, type_) is not None


def _because(decision: Decision, wider: Type, evidence: str, reason: str) -> Decision:
    reason = "; ".join(filter(None, [decision.reason, reason]))
    return decision._replace(type=wider, evidence=decision.evidence or evidence, reason=reason)


def _default(slot: Slot) -> ast.expr | None:
    """Only a value that is written out: a name may be a sentinel, which callers never pass."""
    node = slot.parameter.default if slot.parameter else None
    return node if isinstance(node, _WRITTEN_OUT) and getattr(node, "value", None) is not ... else None


def _refuting_default(knowledge: Knowledge, slot: Slot, type_: Type) -> Type | None:
    value = knowledge.default_type(slot.parameter) if slot.parameter and _default(slot) else None
    # No checker lets `None` stand for a type variable.
    needs_none = value == NONE and not knowledge.is_compatible(NONE, type_)
    return value if value and (needs_none or knowledge.is_disjoint(value, type_)) else None


def _with(knowledge: Knowledge, type_: Type, seen: Type) -> Type:
    """Unlike ``widen`` alone, it gives up no type argument for ``Any``."""
    for value in types.members(seen):
        outline = value.of() if isinstance(value, Named) else value
        twin = next(
            (m for m in types.members(type_) if types.arguments(m) and admits(knowledge, m, outline)), None
        )
        if isinstance(twin, Named):
            given = knowledge.generics.arguments_as(value, twin)
            if types.is_a(twin, types.TUPLE) and ELLIPSIS in twin.args:
                given = (*knowledge.generics.arguments_as(value, types.ITERABLE), ELLIPSIS)
            if len(given) == len(twin.args):
                wider = twin.of(*(_with(knowledge, *pair) for pair in zip(twin.args, given, strict=True)))
                type_ = types.union(wider if each == twin else each for each in types.members(type_))
                continue
        if value not in (ANY, ELLIPSIS, types.NEVER) and not admits(knowledge, type_, value):
            merged = widen(knowledge, type_, value)
            type_ = merged if _named(type_) <= _named(merged) else types.union([type_, value])
    return type_


def _named(type_: Type) -> set[Type]:
    """The classes among its type arguments."""
    inner = (
        part
        for member in types.members(type_)
        for arg in types.arguments(member)
        for part in types.parts(arg)
    )
    return {each for each in inner if isinstance(each, Named) and not each.args and each != ELLIPSIS}


def _is_usable(knowledge: Knowledge, slot: Slot, old: Type, new: Type) -> bool:
    """A ``list[int | str]`` would refuse the ``list[int]`` that callers pass."""
    added = {each for each in set(types.parts(new)) - set(types.parts(old)) if not types.arguments(each)}
    if sum(isinstance(each, Named) and each != NONE for each in added) > _MOST_ADDED:
        return False
    takes_the_old = slot.parameter is None or knowledge.is_compatible(old, new)
    return takes_the_old and knowledge.can_spell(slot.function, new)
