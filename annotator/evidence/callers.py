"""A parameter has the types that callers pass: in the project, its tests and its examples."""

from __future__ import annotations

from collections.abc import Sequence

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.classes import as_named
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.evidence.wording import by_name
from typewright.annotator.inference.parameters.arrivals import CONSTRUCTORS, Arrival, Origin, arrivals, passed
from typewright.annotator.inference.parameters.generalising import generalised
from typewright.annotator.inference.parameters.implied import implied_by_all
from typewright.annotator.inference.parameters.needs import is_converted_to, supports
from typewright.annotator.inference.parameters.reads import all_reads
from typewright.annotator.inference.parameters.roles import is_hook, takes_any_arguments
from typewright.annotator.inference.parameters.uses import uses_of
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.index.symbols import Function

_EMPTY = (types.LIST, types.SET, types.TUPLE)


def all_known(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """For a private function, of which we see every call and the type of every argument.

    A hook counts too: it is given what its class passes, and an override must accept no more.
    """
    if knowledge.cached(is_hook, slot.function):
        own = passed(knowledge, slot, with_tests=False)
        found = (
            None
            if own.has_unknown or slot.name in VAGUE_NAMES
            else _from_callers(knowledge, slot, own.values)
        )
        return Proposal(found, "its class passes that") if found else None
    if not knowledge.cached(has_only_known_callers, slot.function) or passed(knowledge, slot).has_unknown:
        return None
    found = _from_callers(knowledge, slot, passed(knowledge, slot).values)
    return Proposal(found, "its callers pass that") if found else None


def some_known(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """What a test passes to a hook says nothing of what its class will pass."""
    given = passed(knowledge, slot, with_tests=not knowledge.cached(is_hook, slot.function))
    found = _from_callers(knowledge, slot, given.values)
    return Proposal(found, "the callers that we know pass that") if found else None


def _from_callers(knowledge: Knowledge, slot: Slot, values: Sequence[Arrival]) -> types.Type | None:
    if not values or slot.parameter is None or takes_any_arguments(slot.parameter):
        return None
    usable = [
        (value, origin)
        for value, origin in values
        if value != types.NONE
        and (supports(knowledge, slot, value) or is_converted_to(knowledge, slot, value))
    ]
    given = [value for value, origin in usable if origin is not Origin.POSSIBLE]
    possible = [value for value, origin in usable if origin is Origin.POSSIBLE]
    expected = implied_by_all(knowledge, knowledge.cached(all_reads, slot)) or by_name(slot.name)
    picked = [each for each in possible if each in map(types.widened, given) or each == expected]
    given += picked or possible
    if not uses_of(knowledge, slot).attributes:
        given = [each for each in given if each not in _EMPTY]
    if not given:
        return None
    others = (
        each.type for each in arrivals(knowledge, slot) if each.origin in (Origin.DEFAULT, Origin.TESTED)
    )
    found = generalised(knowledge, slot, [*given, *others])
    if found is None:
        return None
    return types.union(as_named(knowledge, slot, member) for member in types.members(found))


def has_only_known_callers(knowledge: Knowledge, function: Function) -> bool:
    is_constructor = function.name in CONSTRUCTORS
    if knowledge.visibility.is_public(function):
        return False
    if knowledge.index.hierarchy.overridden(function) and not is_constructor:
        return False
    escapes = [] if is_constructor else knowledge.references.uses(function.name).escapes
    return not any(
        function.owner or knowledge.index.resolve(scope, node) is function for scope, node in escapes
    )
