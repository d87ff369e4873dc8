"""A parameter that is passed on as it came has the type of the parameter that receives it."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.parameters.arrivals import namesake_receiver
from typewright.annotator.inference.parameters.needs import converters
from typewright.annotator.inference.parameters.reads import all_reads, passed_through
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Confidence, Slot
from typewright.index.bodies import parent
from typewright.index.calls import Callee, accepts, bind
from typewright.index.fields import generated_constructor
from typewright.index.mentions import Mention
from typewright.index.symbols import Class, Function, Kind
from typewright.types import Type

_PATHS = (types.STR, types.BYTES, types.PATH_LIKE, types.INT)


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    if slot.parameter is None or slot.parameter.is_variadic:
        return None
    for converter in knowledge.cached(converters, slot):
        accepted = knowledge.type_of(converter)
        accepted = accepted and _usable(knowledge, slot.function, accepted, converter.function)
        return Proposal(accepted, f"`{converter.function.qualname}` converts it") if accepted else None
    return forwarded(knowledge, slot.function, slot.name, knowledge.cached(all_reads, slot))


def to_a_sure_type(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """A type that was only guessed, or pooled from other callers, says less than this one's own evidence."""
    found = propose(knowledge, slot)
    is_sure = knowledge.slots.dependencies.confidence > Confidence.LOW
    return found if found and (is_sure or is_only_handed_on(knowledge, slot)) else None


def is_only_handed_on(knowledge: Knowledge, slot: Slot) -> bool:
    """Whether its one use is to fill its namesake in a public function, whose type it then shares."""
    receiver = namesake_receiver(knowledge, slot)
    return receiver is not None and knowledge.visibility.is_public(receiver.function)


def forwarded(
    knowledge: Knowledge, function: Function, name: str, reads: Sequence[Mention]
) -> Proposal | None:
    """The narrowest type among those of the parameters that the reads are passed to."""
    found = list(_receivers(knowledge, function, reads))
    namesakes = [each for each in found if each[0] == name]
    # A helper that takes several kinds of value serves other callers too, so it says little of this one.
    found = [each for each in found if not isinstance(types.widened(each[1]), types.Union)]
    for _, type_, where in namesakes or found:
        if all(knowledge.is_assignable(type_, other) for _, other, _ in namesakes or found):
            return Proposal(type_, f"it is passed to `{where}`")
    return None


def _receivers(
    knowledge: Knowledge, function: Function, reads: Sequence[Mention]
) -> Iterator[tuple[str, Type, str]]:
    for scope, each in reads:
        read = passed_through(each)
        holder = parent(read)
        call = parent(holder) if isinstance(holder, ast.keyword) else holder
        if not isinstance(call, ast.Call) or call.func is read:
            continue
        callee = knowledge.likely_callee(scope, call)
        if callee is None:
            yield from _field(knowledge, function, call, read)
            continue
        options = [Callee(other, callee.bound) for other in callee.function.overloads] or [callee]
        taken = {_parameter(knowledge, function, one, call, read) for one in options if accepts(one, call)}
        known = sorted(filter(None, taken), key=str)
        is_path = callee.function.module.name.endswith("path") and callee.function.module.is_stdlib
        if len({type_ for _, type_ in known}) == 1 and (None not in taken or is_path):
            yield *known[0], callee.function.qualname


def _parameter(
    knowledge: Knowledge, function: Function, callee: Callee, call: ast.Call, read: ast.expr
) -> tuple[str, Type] | None:
    parameter = next((parameter for parameter, value in bind(callee, call) if value is read), None)
    if parameter is None or parameter.kind is Kind.VAR_KEYWORD:
        return None
    found = knowledge.type_of(Slot(callee.function, parameter.name))
    found = found and _usable(knowledge, function, found, callee.function)
    if found and callee.function.module.is_stdlib:
        found = _plain(knowledge, found)
    return (parameter.name, found) if found else None


def _plain(knowledge: Knowledge, type_: Type) -> Type | None:
    """typeshed admits all that could work, through protocols and long unions that say little of one
    caller."""
    members = types.alternatives(type_)
    if any(types.is_a(each, types.PATH_LIKE) for each in members):
        is_only_a_path = all(types.is_a(each, *_PATHS) for each in members)
        return types.STR if is_only_a_path else None  # it may as well be an open file, or a command line
    cls = knowledge.annotations.class_of(type_)
    is_concrete = cls is not None and cls.module.name.strip("_") not in (
        "typing",
        "typeshed",
        "typing_extensions",
    )
    return type_ if is_concrete or type_ == types.ITERABLE.of(types.STR) else None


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
    kept = (
        types.whole(types.union(member for member in types.members(type_) if member != types.NONE))
        or types.NEVER
    )
    return None if kept in (types.OBJECT, types.NEVER) else knowledge.rebind_to_scope(function, kept, origin)
