"""Makes a public parameter's type as general as its uses allow, for the callers that we have not seen."""

from __future__ import annotations

import re

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.classes import is_named_after
from typewright.annotator.inference.parameters.generalising import general_form
from typewright.annotator.inference.parameters.needs import OF_EVERY_OBJECT, attributes_of
from typewright.annotator.inference.parameters.uses import Access, Demand, Uses, uses_of
from typewright.annotator.model.evidence import EvidenceKind
from typewright.annotator.model.plan import Slot
from typewright.index.symbols import Class
from typewright.types import Named, Type, union

_IO = types.special("IO")
# Standard classes that are one choice of several, with the type that has them all.
_ONE_CHOICE_OF = {
    Named("datetime", "timezone"): Named("datetime", "tzinfo"),
    Named("zoneinfo", "ZoneInfo"): Named("datetime", "tzinfo"),
    types.special("TextIO"): _IO.of(types.STR),
    types.special("BinaryIO"): _IO.of(types.BYTES),
}
# Standard classes that do the same job without a common base.
_BUFFERS = (types.builtin("bytearray"), types.builtin("memoryview"))
_SCALARS = {types.INT, types.FLOAT, types.STR}  # what takes `bytes` too mostly gives `bytes` for it
_LOGGER, _LOGGER_ADAPTER = Named("logging", "Logger"), Named("logging", "LoggerAdapter")


def as_general_as_allowed(knowledge: Knowledge, slot: Slot, type_: Type, kind: EvidenceKind) -> Type:
    uses = uses_of(knowledge, slot)

    def general(member: Type) -> Type:
        if not isinstance(member, Named) or member == types.NONE:
            return member
        if kind is EvidenceKind.DOCUMENTED:
            member = _read_only(knowledge, slot, member, uses)
        elif (wider := _ONE_CHOICE_OF.get(member)) and _meets(knowledge, wider, uses):
            member = wider
        else:
            member = _highest_base(knowledge, slot, member, uses)
        return union([member, *(each for each in _alike(member, uses) if _meets(knowledge, each, uses))])

    return union(map(general, types.members(type_)))


def as_its_receiver_takes(knowledge: Knowledge, slot: Slot, type_: Type) -> Type:
    """``int | str`` for an ``int`` that only goes to ``setLevel``, which takes both."""
    uses = uses_of(knowledge, slot)
    if len(uses.limits) != 1 or uses.escapes or uses.attributes or uses.computes or uses.branches:
        return type_
    taken = types.alternatives(types.without_none(next(iter(uses.limits))))
    is_plain = set(types.members(types.without_none(type_))) < set(taken) <= _SCALARS
    return union([*types.members(types.without_none(type_)), *taken, type_]) if is_plain else type_


def _meets(knowledge: Knowledge, candidate: Type, uses: Uses) -> bool:
    cls = knowledge.annotations.class_of(candidate)
    if cls is None or not uses.attributes - OF_EVERY_OBJECT <= knowledge.cached(attributes_of, cls):
        return False
    return all(knowledge.is_compatible(candidate, limit) for limit in uses.limits)


def _read_only(knowledge: Knowledge, slot: Slot, member: Named, uses: Uses) -> Type:
    """A documented ``list`` or ``dict`` that is only read. As written, it would be invariant."""
    is_only_read = Access.ITERATE <= uses.access <= Access.READ and not uses.branches
    if not is_only_read or not types.is_a(member, types.LIST, types.DICT):
        return member
    kind = general_form(knowledge, slot, member.of())
    kind = types.SEQUENCE if kind == types.ITERABLE else kind  # the maintainer promised no more than that
    general = kind.of(*member.args) if isinstance(kind, Named) else member
    return general if all(knowledge.is_compatible(general, limit) for limit in uses.limits) else member


def _alike(member: Type, uses: Uses) -> tuple[Type, ...]:
    if member == _LOGGER and uses.attributes:
        return (_LOGGER_ADAPTER,)
    # A slice or a converted copy would have the new class too, and go further.
    is_consumed = uses.demand is Demand.USED and not (uses.escapes or uses.branches)
    is_copied = is_consumed and uses.attributes <= {"__len__", "__iter__", "decode", "hex"}
    return _BUFFERS if member == types.BYTES and is_copied else ()


def _highest_base(knowledge: Knowledge, slot: Slot, member: Named, uses: Uses) -> Type:
    """Where the value goes on to unknown code, only a base that the parameter is named after will do."""
    if types.is_a(member, types.TYPE) and len(member.args) == 1 and isinstance(member.args[0], Named):
        name = re.sub(r"_(class|cls|type)$", "", slot.name)
        line = (
            knowledge.index.hierarchy.mro(made)
            if (made := knowledge.annotations.class_of(member.args[0]))
            else []
        )
        namesakes = (each for each in reversed(line) if is_named_after(knowledge, name, each, alone=True))
        base = knowledge.annotations.of_symbol(
            next((each for each in namesakes if each.name[0] != "_"), None)
        )
        return member.of(base) if base and uses.attributes <= {"__call__"} else member
    cls = knowledge.annotations.class_of(member)
    if cls is None or cls.module.is_dependency or member.args or uses.is_stored:
        return member

    def will_do(base: Class) -> bool:
        is_interface = not base.module.is_dependency and not base.name.endswith("Mixin")
        is_meant = bool(uses.attributes and not uses.escapes) or is_named_after(
            knowledge, slot.name, base, alone=True
        )
        return is_interface and is_meant and not base.name.startswith("_")

    bases = filter(will_do, reversed(knowledge.index.hierarchy.mro(cls)[1:]))
    named = filter(None, map(knowledge.annotations.of_symbol, bases))
    return next((base for base in named if _meets(knowledge, base, uses)), member)
