"""A function takes the types of its twin: ``log_`` beside ``log``, or a namesake with the same parameters."""

from __future__ import annotations

from collections.abc import Hashable

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.bases import root_of
from typewright.annotator.evidence.names import VAGUE_NAMES, names_are_telling
from typewright.annotator.evidence.returns import checked_result
from typewright.annotator.inference.flow import is_placeholder
from typewright.annotator.inference.votes import majority
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.symbols import Function


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function = slot.function
    if slot.name == RETURN and function.is_property and (found := _from_setter(knowledge, function)):
        return Proposal(found, "its setter takes that type")
    for group in filter(None, _groups(knowledge, slot)):
        found = majority(knowledge.without_own_vote(knowledge.tally(_groups, group), slot), 1, 0.75)
        if found and slot.name == RETURN:
            if found == types.NONE and (function.body.returns or is_placeholder(function)):
                continue
            found = checked_result(knowledge, function, found)
        if (
            found
            and found != types.OBJECT
            and (found := knowledge.rebind_to_scope(function, found, function))
        ):
            return Proposal(found, f"the other `{function.name.strip('_')}` has that type")
    return None


def _from_setter(knowledge: Knowledge, getter: Function) -> types.Type | None:
    """A setter often converts what it takes, but not when it takes one plain type."""
    for setter in getter.parent.bindings[getter.name]:
        if isinstance(setter, Function) and "setter" in setter.decorator_names and setter.arguments:
            found = knowledge.type_of(Slot(setter, setter.arguments[0].name))
            if isinstance(found, types.Named) and found.module == "builtins":
                return checked_result(knowledge, getter, found)
    return None


def _groups(knowledge: Knowledge, slot: Slot) -> list[Hashable]:
    if slot.name == RETURN and slot.function.name.startswith("__"):
        return []
    neighbours, namesakes = knowledge.cached(_twins, slot.function)
    return [
        (neighbours, slot.name),
        (namesakes, slot.name) if namesakes and slot.name not in VAGUE_NAMES else None,
    ]


def _twins(knowledge: Knowledge, function: Function) -> tuple[Hashable, Hashable]:
    """What it shares with twins in its own scope, and with those anywhere, if that tells them apart."""
    stem, names = function.name.rstrip("_"), [parameter.name for parameter in function.arguments]
    is_distinct = len(names) > 1 or (len(names) == 1 and not function.name.startswith("__"))
    outline = f"{stem}({','.join(names)})" if is_distinct and knowledge.cached(names_are_telling) else ""
    # A method with relatives of its own has nothing to learn from a namesake in another hierarchy.
    return (stem, function.parent, function.is_accessor), outline and (outline, root_of(knowledge, function))
