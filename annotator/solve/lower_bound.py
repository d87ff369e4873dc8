"""Widens a type until it admits the values that arrive: ``int`` with a ``None`` default is ``int | None``."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.classes import as_named
from typewright.annotator.inference.parameters.arrivals import Arrival, Origin, arrivals, family
from typewright.annotator.inference.parameters.checks import tests_of_slot
from typewright.annotator.inference.parameters.generalising import generalised
from typewright.annotator.inference.parameters.needs import can_be_none, supports
from typewright.annotator.inference.parameters.roles import is_hook
from typewright.annotator.inference.parameters.uses import uses_of
from typewright.annotator.model.evidence import EvidenceKind, Proposal
from typewright.annotator.model.plan import Slot
from typewright.docstrings import prose
from typewright.types import NONE, Named, Type, union
from typewright.types.assignability import Assignable
from typewright.types.printing import describe
from typewright.types.widening import COLLECTIONS, MAPPINGS, admits, unrelated_kinds, widen

# A test for another class may be a shortcut or a courtesy, which a stated type need not mention.
_BUILT_IN = map(types.builtin, "int float str bytes list tuple dict bool".split())
_PLAIN = (NONE, *_BUILT_IN, types.CALLABLE, types.special("IO"))
# Inference does not see every test on the way, so the body may show that these cannot really arrive.
_DOUBTFUL = (Origin.INFERRED, Origin.POSSIBLE, Origin.DESCRIBED, Origin.FALLBACK, Origin.CONVERTED)


def admitting_arrivals(
    knowledge: Knowledge, slot: Slot, proposal: Proposal, kind: EvidenceKind
) -> Proposal | None:
    """None for a guess that a value shows to be wrong."""
    arriving = list(_arriving(knowledge, slot, proposal.type, kind))
    possible = [value for value, origin in arriving if origin is Origin.POSSIBLE]
    # A test that inference does not follow has probably picked the member that fits.
    is_picked = any(not knowledge.is_disjoint(value, proposal.type) for value in possible)
    for value, origin in arriving:
        if origin is Origin.POSSIBLE and is_picked:
            continue
        wider = _admitting(knowledge, slot, proposal.type, value, origin)
        if wider != proposal.type:
            is_only_narrow = knowledge.is_assignable(types.without_none(proposal.type), types.widened(value))
            is_expected = value == NONE or origin is Origin.CONVERTED or is_only_narrow
            if kind is EvidenceKind.GUESS and not is_expected:
                return None
            proposal = proposal.widened_to(wider, f"{describe(value)} {origin.value}")
    return proposal


def _arriving(knowledge: Knowledge, slot: Slot, type_: Type, kind: EvidenceKind) -> Iterator[Arrival]:
    """What was only inferred does not overrule what a person wrote: verification does that, with proof."""
    for each in arrivals(knowledge, slot, inferred=not kind.is_stated or kind is EvidenceKind.INHERITED):
        if each == (NONE, Origin.INFERRED) and kind.is_stated:
            continue
        if each.origin is Origin.CONVERTED and knowledge.cached(is_hook, slot.function):
            continue
        if each.origin is not Origin.TESTED or not kind.is_stated or each.type in _PLAIN:
            yield each
    if slot.parameter is None:
        return
    has_choices = any(getattr(member, "kind", None) == types.STR for member in types.members(type_))
    if has_choices and kind is not EvidenceKind.CHECKED:
        yield from (Arrival(each, Origin.TESTED) for each in knowledge.cached(tests_of_slot, slot).compared)
    if not kind.is_stated and (described := knowledge.documentation.described(slot)[0]):
        yield from (Arrival(each, Origin.DESCRIBED) for each in types.members(described))
    if kind is EvidenceKind.DOCUMENTED:
        yield from (Arrival(each, Origin.DESCRIBED) for each in knowledge.documentation.offered(slot))
    if not kind.is_stated and unrelated_kinds(knowledge, type_) > 1:
        # It takes several kinds of value, and the code that it is handed to knows which.
        yield from (Arrival(each, Origin.TESTED) for each in uses_of(knowledge, slot).tested)
    if slot.name == "timeout" and not kind.is_stated and uses_of(knowledge, slot).escapes:
        yield Arrival(NONE, Origin.DESCRIBED)  # by custom, it waits for ever
    if (entry := knowledge.documentation.of(slot)) and prose.gives_none_a_meaning(entry.text):
        yield Arrival(NONE, Origin.DESCRIBED)


def _admitting(knowledge: Knowledge, slot: Slot, type_: Type, value: Type, origin: Origin) -> Type:
    if type_ == types.OBJECT or (isinstance(type_, types.TypeVariable) and origin is Origin.OBSERVED):
        return type_
    if value == NONE:
        # What a hook admits, each of its overrides must take.
        takers = knowledge.cached(family, slot) if knowledge.cached(is_hook, slot.function) else [slot]
        is_possible = origin not in _DOUBTFUL or all(can_be_none(knowledge, each) for each in takers)
        return union([type_, NONE]) if is_possible and not types.admits_none(type_) else type_
    if not _is_left_out(knowledge, type_, value, origin):
        return type_
    if origin in _DOUBTFUL and not supports(knowledge, slot, value):
        return type_
    if slot.parameter is None:
        return widen(knowledge, type_, value)
    if not isinstance(value, types.Literal) and origin is not Origin.TESTED:
        value = as_named(knowledge, slot, generalised(knowledge, slot, [value]) or value)
    return widen(knowledge, type_, value, functools.partial(supports, knowledge, slot))


def _is_left_out(knowledge: Knowledge, type_: Type, value: Type, origin: Origin) -> bool:
    """Going by classes alone, since inferred type arguments are often too narrow or too wide."""
    if origin is Origin.FALLBACK and value in (types.LIST, types.TUPLE, types.DICT):
        return False  # an empty stand-in for any container
    has_items = origin is Origin.OBSERVED and types.is_a(value, *COLLECTIONS) and types.arguments(value)
    if has_items and not any(isinstance(each, types.TypeVariable) for each in types.parts(type_)):
        return not knowledge.fits_covariantly(value, type_)
    is_exact = origin is Origin.DEFAULT or types.is_a(value, types.TYPE)
    outline = value.of() if isinstance(value, Named) and not is_exact else value
    if origin in (Origin.TESTED, Origin.OBSERVED) and types.is_a(value, *MAPPINGS):
        return not admits(knowledge, type_, outline)
    fit = knowledge.assignable(outline, type_)
    if fit is not Assignable.MAYBE:
        return fit is Assignable.NO
    if knowledge.is_compatible(outline, type_) or knowledge.fits_covariantly(value, type_):
        return False
    members = [member for member in types.members(type_) if isinstance(member, Named) and member != NONE]
    if any(knowledge.is_assignable(member, outline) for member in members):
        return origin is not Origin.TESTED  # it is a base of one
    # A class that we cannot read may be anything. Of those that we can, only a shared subclass would fit.
    are_known = all(map(knowledge.annotations.class_of, (types.widened(value), *members)))
    return (
        are_known
        and len(members) == len(types.members(types.without_none(type_)))
        and (origin not in _DOUBTFUL or origin is Origin.CONVERTED)
    )
