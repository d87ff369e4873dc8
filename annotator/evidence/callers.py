"""A parameter has the types that callers pass: in the project, its tests and its examples."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.classes import as_named
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.evidence.wording import by_name
from typewright.annotator.inference.parameters.arrivals import CONSTRUCTORS, Origin, arrivals, passed
from typewright.annotator.inference.parameters.generalising import generalised
from typewright.annotator.inference.parameters.implied import implied_by_all
from typewright.annotator.inference.parameters.needs import is_converted_to, needs, supports
from typewright.annotator.inference.parameters.reads import SHOWING, all_reads
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import parent
from typewright.index.symbols import Function, last_name

_EMPTY = (types.LIST, types.SET, types.TUPLE)


def all_known(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """For a private function, of which we see every call and the type of every argument."""
    if not knowledge.cached(_has_only_known_callers, slot.function) or passed(knowledge, slot).has_unknown:
        return None
    found = _from_callers(knowledge, slot)
    return Proposal(found, "its callers pass that") if found else None


def some_known(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """Other callers may pass other things, so the value must not be one that could be anything."""
    if slot.name in VAGUE_NAMES and not knowledge.cached(needs, slot):
        return None
    if passed(knowledge, slot).has_unknown and _is_only_shown(knowledge, slot):
        return None
    found = _from_callers(knowledge, slot)
    if found is None:
        return None
    return Proposal(types.union(map(_loosened, types.members(found))), "the callers that we know pass that")


def _is_only_shown(knowledge: Knowledge, slot: Slot) -> bool:
    """Whether the body does no more than print the value, which any object allows."""
    holders = [parent(read) for _, read in knowledge.cached(all_reads, slot)]
    return bool(holders) and all(
        isinstance(each, ast.Call) and last_name(each) in SHOWING for each in holders
    )


def _takes_anything(knowledge: Knowledge, slot: Slot, found: types.Type) -> bool:
    """Whether callers pass unrelated things that the body does not tell apart."""
    known = [
        each.type for each in arrivals(knowledge, slot) if each.origin in (Origin.DEFAULT, Origin.TESTED)
    ]
    expected = types.union(map(types.widened, known))
    others = [
        member for member in types.members(found) if not known or knowledge.is_disjoint(member, expected)
    ]
    return len(set(map(types.widened, others))) > 1


def _loosened(member: types.Type) -> types.Type:
    """The few entries that some callers give a mapping say little about the values that it can have."""
    entries = types.arguments(member) if types.is_a(member, types.DICT, types.MAPPING) else ()
    is_sample = entries and entries[1] in (types.INT, types.BOOL, types.FLOAT)
    return member.of(entries[0], types.ANY) if is_sample and isinstance(member, types.Named) else member


def _from_callers(knowledge: Knowledge, slot: Slot) -> types.Type | None:
    if slot.parameter is None or slot.parameter.is_variadic:
        return None
    usable = [
        (value, origin)
        for value, origin in passed(knowledge, slot).values
        if value != types.NONE
        and (supports(knowledge, slot, value) or is_converted_to(knowledge, slot, value))
    ]
    given = [value for value, origin in usable if origin is not Origin.POSSIBLE]
    possible = [value for value, origin in usable if origin is Origin.POSSIBLE]
    expected = implied_by_all(knowledge, knowledge.cached(all_reads, slot)) or by_name(slot.name)
    picked = [each for each in possible if each in map(types.widened, given) or each == expected]
    given += picked or possible
    if not knowledge.cached(needs, slot):
        given = [each for each in given if each not in _EMPTY]
    if not given:
        return None
    others = (
        each.type for each in arrivals(knowledge, slot) if each.origin in (Origin.DEFAULT, Origin.TESTED)
    )
    found = generalised(knowledge, slot, [*given, *others])
    if found is None or _takes_anything(knowledge, slot, found):
        return None
    return types.union(as_named(knowledge, slot, member) for member in types.members(found))


def _has_only_known_callers(knowledge: Knowledge, function: Function) -> bool:
    is_constructor = function.name in CONSTRUCTORS
    if knowledge.visibility.is_public(function):
        return False
    if knowledge.index.hierarchy.overridden(function) and not is_constructor:
        return False
    escapes = [] if is_constructor else knowledge.references.uses(function.name).escapes
    return not any(
        function.owner or knowledge.index.resolve(scope, node) is function for scope, node in escapes
    )
