"""The annotation that the project writes for a documented type, learnt from its annotated part."""

from __future__ import annotations

from collections.abc import Hashable

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.inference.votes import majority
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Slot
from typewright.types import NONE, Literal, Type, alternatives
from typewright.types.printing import describe

# The fewest votes and the least share of them: for the same words and name, then for the words alone.
_WITH_NAME = 2, 0.6
_ALONE = 3, 0.8


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    documented = knowledge.documentation.of(slot)
    if documented is None or not documented.key:
        return None
    for group, needed in zip(_groups(knowledge, slot), (_WITH_NAME, _ALONE), strict=True):
        won = majority(knowledge.tally(_groups, group), *needed) if group else None
        if won and (found := knowledge.rebind_to_scope(slot.function, won, slot.function)):
            if needed is _ALONE and documented.type and knowledge.assignable(found, documented.type):
                return None  # too broad a habit to overrule a docstring that it only narrows or repeats
            if not _mentions_a_choice(found, documented.text):
                return None
            if found == documented.type and slot.name == RETURN:
                return None
            return Proposal(found, f"the project writes {describe(found)} for `{documented.phrase}`")
    return None


def _mentions_a_choice(type_: Type, text: str) -> bool:
    """Another function's ``backend`` may have other choices."""
    members = [member for member in alternatives(type_) if member != NONE]
    values = [str(member.value).lower() for member in members if isinstance(member, Literal)]
    return len(values) < len(members) or any(value in text.lower() for value in values)


def _groups(knowledge: Knowledge, slot: Slot) -> list[Hashable]:
    documented = knowledge.documentation.of(slot)
    if documented is None or not documented.key or (slot.name == RETURN and slot.function.body.yields):
        return [None, None]
    if slot.parameter and slot.parameter.is_variadic:  # `*args (tuple)` describes the pack, not an item
        return [None, None]
    is_result = slot.name == RETURN
    name = slot.function.name if is_result else slot.name
    return [None if name in VAGUE_NAMES else (documented.key, name), (documented.key, is_result)]
