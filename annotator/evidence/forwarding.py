"""A parameter that is passed on as it came has the type of the parameter that receives it."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.uses import untouched_reads
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import parent
from typewright.index.calls import bind
from typewright.index.fields import generated_constructor
from typewright.index.symbols import Class, Function, Kind
from typewright.types import Type


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    if slot.parameter is None or slot.parameter.is_variadic:
        return None
    return forwarded(knowledge, slot.function, slot.name, knowledge.cached(untouched_reads, slot))


def forwarded(
    knowledge: Knowledge, function: Function, name: str, reads: Sequence[ast.expr]
) -> Proposal | None:
    """The narrowest type among those of the parameters that the reads are passed to."""
    found = list(_receivers(knowledge, function, reads))
    namesakes = [each for each in found if each[0] == name]
    for _, type_, where in namesakes or found:
        if all(knowledge.is_assignable(type_, other) for _, other, _ in namesakes or found):
            return Proposal(type_, f"it is passed to `{where}`")
    return None


def _receivers(
    knowledge: Knowledge, function: Function, reads: Sequence[ast.expr]
) -> Iterator[tuple[str, Type, str]]:
    for read in reads:
        holder = parent(read)
        call = parent(holder) if isinstance(holder, ast.keyword) else holder
        if not isinstance(call, ast.Call) or call.func is read:
            continue
        callee = knowledge.callee(function, call)
        if callee is None:
            yield from _field(knowledge, function, call, read)
        elif not callee.function.module.is_stdlib and not callee.function.overloads:
            for parameter, value in bind(callee, call):
                given = value is read and parameter.kind is not Kind.VAR_KEYWORD
                found = knowledge.type_of(Slot(callee.function, parameter.name)) if given else None
                if found and (found := _usable(knowledge, function, found, callee.function)):
                    yield parameter.name, found, callee.function.qualname


def _field(
    knowledge: Knowledge, function: Function, call: ast.Call, read: ast.expr
) -> Iterator[tuple[str, Type, str]]:
    cls = knowledge.index.resolve(function, call.func)
    if isinstance(cls, Class) and (constructor := generated_constructor(knowledge.index, cls)):
        for field, value in bind(constructor, call):
            declared = value is read and knowledge.members.declared(cls, field.name)
            if declared and (found := _usable(knowledge, function, declared[1], function)):
                yield field.name, found, cls.name


def _usable(knowledge: Knowledge, function: Function, type_: Type, origin: Function) -> Type | None:
    kept = types.union(member for member in types.members(type_) if member != types.NONE)
    return None if kept in (types.OBJECT, types.NEVER) else knowledge.rebind_to_scope(function, kept, origin)
