"""What Python's naming customs and a description's first words say: ``is_ready``, "The number of rows"."""

from __future__ import annotations

import re

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.returns import checked_result
from typewright.annotator.inference.needs import supports
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Slot
from typewright.types import BOOL, INT, STR, Type

_QUESTION = r"(?:is|has|can|should|need|needs)_\w+"
_COUNT = r"(?:n|num)_\w+|\w+_(?:count|len|num)"
_RESULTS = {BOOL: rf"{_QUESTION}|\w+_(?:enabled|supported|exists)", INT: rf"(?:get_)?(?:{_COUNT})"}
_PARAMETERS = {
    BOOL: rf"{_QUESTION}|(?:use|enable|allow)_\w+",
    INT: rf"{_COUNT}|(?:\w+_)?(?:idx|lineno)|(?:batch|buffer|chunk|block|page|world)_size",
    STR: r"\w+_(?:name|str)|(?:\w+_)?(?:prefix|suffix|encoding)",
    types.TYPE: r"[ck]lass|\w+_(?:class|cls)",
    types.CALLABLE: r"(?:\w+_)?(?:fn|func|callback)",
}
_PACKED = {"args": types.TUPLE, "kwargs": types.DICT}
_OPENINGS = {BOOL: r"whether\b|if true\b", INT: r"(?:the )?(?:\w+ )?number of\b"}


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function, parameter = slot.function, slot.parameter
    if slot.name == RETURN:
        found = _match(_RESULTS, function.name.strip("_"))
        if found is None or function.body.yields or not any(each.value for each in function.body.returns):
            return None
        found = checked_result(knowledge, function, found)
        return Proposal(found, f"a function called `{function.name}` returns that") if found else None
    if parameter is None or parameter.is_variadic:
        return None
    if slot.name in _PACKED and _PACKED.keys() <= function.parameters.keys():
        found = _PACKED[slot.name]
        return Proposal(found, "it holds a call's arguments") if supports(knowledge, slot, found) else None
    documented = knowledge.documentation.of(slot)
    said = _match(_OPENINGS, documented.text.lower(), whole=False) if documented else None
    found, default = said or _match(_PARAMETERS, slot.name.strip("_")), knowledge.default_type(parameter)
    if found is None or (default and default != types.NONE and knowledge.is_disjoint(default, found)):
        return None
    reason = "its description reads like that type's" if said else f"`{slot.name}` is a name for that type"
    return Proposal(found, reason) if supports(knowledge, slot, found) else None


def _match(table: dict[types.Named, str], text: str, whole: bool = True) -> Type | None:
    matches = re.fullmatch if whole else re.match
    return next((type_ for type_, pattern in table.items() if matches(pattern, text)), None)
