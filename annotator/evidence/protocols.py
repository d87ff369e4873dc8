"""A new protocol for a parameter of which the body uses a few members, where no class has just those."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.classes import classes_with
from typewright.annotator.inference.calls import STANDARD_ATTRIBUTES
from typewright.annotator.inference.parameters.reads import all_reads, every_read
from typewright.annotator.inference.parameters.roles import is_hook
from typewright.annotator.inference.parameters.uses import uses_of
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Key, Method, NewProtocol, Slot, slots_of
from typewright.index.bodies import parent
from typewright.index.calls import has_starred_arguments
from typewright.index.mentions import Mention
from typewright.index.symbols import Class
from typewright.types import ANY, Named, Type
from typewright.types.class_members import is_protocol

# With more, a library's own class is meant, which we do not know.
_MOST_MEMBERS = 3


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function, parameter = slot.function, slot.parameter
    if parameter is None or parameter.is_variadic or not knowledge.visibility.is_public(function):
        return None
    uses = uses_of(knowledge, slot)
    if uses.attributes <= STANDARD_ATTRIBUTES or not is_wanted(knowledge, uses.attributes):
        return None
    if uses.escapes or uses.branches or uses.limits or uses.computes or knowledge.cached(is_hook, function):
        return None
    members = _members(knowledge, slot)
    found = for_members(knowledge, slot, members, slot.name) if members.keys() == uses.attributes else None
    return Proposal(found, f"the body only uses `{'`, `'.join(sorted(members))}`") if found else None


def is_wanted(knowledge: Knowledge, members: frozenset[str]) -> bool:
    """Whether they are few and public, and do not point to one class of the project."""
    if len(members) > _MOST_MEMBERS or any(name.startswith("_") for name in members):
        return False
    return members <= STANDARD_ATTRIBUTES or len(classes_with(knowledge, members)) != 1


def for_members(
    knowledge: Knowledge, slot: Slot, members: Mapping[str, list[Mention]], role: str
) -> Type | None:
    """The protocol that allows those reads of its members. None unless one of them is called."""
    called = {name: _method(knowledge, name, reads) for name, reads in sorted(members.items())}
    attributes = tuple(Key(name, ANY) for name, method in called.items() if method is None)
    shape = NewProtocol("", attributes, tuple(filter(None, called.values())))
    if not shape.methods:
        return None
    if declared := next(
        (cls for cls in knowledge.cached(_protocols) if _has_shape(knowledge, cls, shape)), None
    ):
        return Named(declared.module.name, declared.qualname)
    if slot in knowledge.slots.assumed:  # its module gets no declaration
        return None
    names = knowledge.new_names
    outline = _outline(shape)
    shapes = names.shapes.setdefault(outline, {})
    shapes[slot] = shape
    home = names.homes.setdefault(outline, slot.function.module)
    words = ["Supports", *members] if len(members) == 1 else [role, "Like"]
    name = names.of(home, outline, *words)
    methods = zip(*(each.methods for each in shapes.values()), strict=True)
    names.declarations[home.name, name] = NewProtocol(name, shape.attributes, tuple(map(_merged, methods)))
    return Named(home.name, name)


def _protocols(knowledge: Knowledge) -> list[Class]:
    modules = (module for module in knowledge.index.modules if not module.is_stub)
    return [cls for module in modules for cls in module.classes if cls.parent is module and is_protocol(cls)]


def _has_shape(knowledge: Knowledge, cls: Class, shape: NewProtocol) -> bool:
    """Whether it serves for that protocol, as an earlier run over another file leaves it."""
    wanted: dict[str, list[Type]] = {each.name: [each.type] for each in shape.attributes}
    wanted |= {m.name: [*m.positional, *(key.type for key in m.keywords), m.result] for m in shape.methods}
    if cls.bindings.keys() != wanted.keys() or len(cls.methods) != len(wanted):
        return False
    rows = ((wanted[each.name], list(map(knowledge.type_of, slots_of(each)))) for each in cls.methods)
    return all(len(a) == len(b) and all(y in (x, ANY) for x, y in zip(a, b, strict=True)) for a, b in rows)


def _outline(shape: NewProtocol) -> Hashable:
    """Parameters that use the same members in the same way share a protocol, whatever they pass to them."""
    forms = (
        (each.name, len(each.positional), *(key.name for key in each.keywords)) for each in shape.methods
    )
    return shape.attributes, *forms


def _merged(uses: Sequence[Method]) -> Method:
    positional = zip(*(each.positional for each in uses), strict=True)
    keywords = zip(*(each.keywords for each in uses), strict=True)
    return uses[0]._replace(
        positional=tuple(_plain(set(column)) for column in positional),
        keywords=tuple(replace(keys[0], type=_plain({key.type for key in keys})) for keys in keywords),
        result=ANY if any(each.result == ANY for each in uses) else types.OBJECT,
    )


def _members(knowledge: Knowledge, slot: Slot) -> dict[str, list[Mention]]:
    """The reads of each member. Empty unless every use is in sight."""
    members: dict[str, list[Mention]] = {}
    for scope, read in knowledge.cached(every_read, slot):
        if isinstance(member := parent(read), ast.Attribute):
            if not isinstance(member.ctx, ast.Load) or (scope, read) not in knowledge.cached(all_reads, slot):
                return {}
            members.setdefault(member.attr, []).append((scope, member))
    return members


def _method(knowledge: Knowledge, name: str, reads: list[Mention]) -> Method | None:
    """None unless it is always called, and in one way."""
    calls = [
        (s, call) for s, read in reads if isinstance(call := parent(read), ast.Call) and call.func is read
    ]
    forms = {(len(call.args), *(each.arg for each in call.keywords)) for _, call in calls}
    if len(calls) < len(reads) or len(forms) > 1 or any(has_starred_arguments(call) for _, call in calls):
        return None
    rows = [
        [knowledge.infer(s, each) for each in (*c.args, *(k.value for k in c.keywords))] for s, c in calls
    ]
    given = [_plain(set(column)) for column in zip(*rows, strict=True)]
    first = calls[0][1]
    named = zip(first.keywords, given[len(first.args) :], strict=True)
    keywords = tuple(Key(each.arg or "", type_, required=True) for each, type_ in named)
    is_ignored = all(isinstance(parent(call), ast.Expr) for _, call in calls)
    return Method(name, tuple(given[: len(first.args)]), keywords, types.OBJECT if is_ignored else ANY)


def _plain(given: set[Type | None]) -> Type:
    """An implementation must accept the argument's type, so it is given only where that is beyond doubt."""
    found = given.pop() if len(given) == 1 else None
    return found if found in (types.STR, types.BYTES, types.INT, types.BOOL) and found else ANY
