"""Widens a type until it admits the values that arrive: ``int`` with a ``None`` default is ``int | None``."""

from __future__ import annotations

from collections.abc import Iterator

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.classes import as_named
from typewright.annotator.inference.observed import is_ruled_out
from typewright.annotator.inference.parameters.arrivals import Arrival, Origin, arrivals
from typewright.annotator.inference.parameters.checks import tests_of_slot
from typewright.annotator.inference.parameters.generalising import generalised
from typewright.annotator.inference.parameters.needs import can_be_none, supports
from typewright.annotator.model.evidence import EvidenceKind
from typewright.annotator.model.plan import Decision, Slot
from typewright.types import NONE, Named, Type, union
from typewright.types.assignability import Assignable
from typewright.types.printing import describe
from typewright.types.widening import widened_for

# A test for another class may be a shortcut or a courtesy, which a stated type need not mention.
_PLAIN = (NONE, *map(types.builtin, "int float str bytes list tuple dict bool".split()))


def admitting_arrivals(
    knowledge: Knowledge, slot: Slot, decision: Decision, kind: EvidenceKind
) -> Decision | None:
    """None for a guess that a value shows to be wrong."""
    found, reason = decision.type, decision.reason
    arriving = list(_arriving(knowledge, slot, decision, kind is EvidenceKind.STATED))
    possible = [value for value, origin in arriving if origin is Origin.POSSIBLE]
    # A test that inference does not follow has probably picked the member that fits.
    is_picked = any(not knowledge.is_disjoint(value, found) for value in possible)
    for value, origin in arriving:
        if origin is Origin.POSSIBLE and is_picked:
            continue
        wider = _admitting(knowledge, slot, found, value, origin)
        if wider != found:
            if kind is EvidenceKind.GUESS and value != NONE and not _is_close(knowledge, found, value):
                return None
            found, reason = wider, f"{reason}; {describe(value)} {origin.value}"
    return decision._replace(type=found, reason=reason)


def _arriving(knowledge: Knowledge, slot: Slot, decision: Decision, is_stated: bool) -> Iterator[Arrival]:
    """What was only inferred does not overrule what a person wrote: verification does that, with proof."""
    for each in arrivals(knowledge, slot, inferred=not is_stated or decision.evidence == "bases"):
        if is_stated and each == (NONE, Origin.INFERRED):
            continue
        if each.origin is not Origin.TESTED or not is_stated or each.type in _PLAIN:
            yield each
    kinds = {getattr(member, "kind", None) for member in types.members(decision.type)}
    if types.STR in kinds and slot.parameter and decision.evidence != "guards":
        yield from (Arrival(each, Origin.TESTED) for each in knowledge.cached(tests_of_slot, slot).compared)
    if not is_stated and (described := knowledge.documentation.described(slot)[0]):
        yield from (Arrival(each, Origin.DESCRIBED) for each in types.members(described))


def _admitting(knowledge: Knowledge, slot: Slot, type_: Type, value: Type, origin: Origin) -> Type:
    # Inference does not see every test on the way, and the body shows what cannot really arrive.
    is_doubtful = origin in (Origin.INFERRED, Origin.POSSIBLE, Origin.DESCRIBED, Origin.FALLBACK)
    if value == NONE:
        is_new = not types.admits_none(type_) and (not is_doubtful or can_be_none(knowledge, slot))
        return union([type_, NONE]) if is_new else type_
    if types.is_a(value, types.TYPE) and types.arguments(value) and origin is Origin.FALLBACK:
        return knowledge.join([type_, value])
    outline = value.of() if isinstance(value, Named) and origin is not Origin.DEFAULT else value
    fit = knowledge.assignable(outline, type_)
    if outline == types.CALLABLE and getattr(types.without_none(type_), "module", "") == "builtins":
        fit = fit if types.is_a(types.without_none(type_), types.TYPE, types.OBJECT) else Assignable.NO
    if fit is Assignable.MAYBE and origin is Origin.OBSERVED and is_ruled_out(value, type_):
        fit = Assignable.NO
    if fit is Assignable.YES or (is_doubtful and not supports(knowledge, slot, value)):
        return type_
    base = knowledge.annotations.class_of(value)
    classes = (m for m in types.members(type_) if base and m != NONE and isinstance(m, Named))
    covered = [member for member in classes if knowledge.is_assignable(member, outline)]
    if covered and origin is not Origin.TESTED and not types.is_a(value, *covered):
        return union(value if member in covered else member for member in types.members(type_))
    if fit is not Assignable.NO or (
        origin is Origin.FALLBACK and value in (types.LIST, types.TUPLE, types.DICT)
    ):
        return type_
    related = [m for m in types.members(type_) if m != NONE and knowledge.common_base([m, value])]
    shared = knowledge.common_base([*related, value]) if related else None
    if shared and (slot.parameter is None or supports(knowledge, slot, shared)):
        return union(shared if member in related else member for member in types.members(type_))
    if slot.parameter and types.is_a(type_, types.ITERATOR) and isinstance(type_, Named):
        return _admitting(knowledge, slot, types.ITERABLE.of(*type_.args), value, origin)
    is_exact = isinstance(value, types.Literal) or origin is Origin.TESTED
    general = None if is_exact else generalised(knowledge, slot, [value])
    return widened_for(knowledge, type_, as_named(knowledge, slot, general) if general else value)


def _is_close(knowledge: Knowledge, guess: Type, value: Type) -> bool:
    """Whether the value shows that a guess was too narrow, rather than wrong."""
    return knowledge.is_assignable(types.without_none(guess), types.widened(value))
