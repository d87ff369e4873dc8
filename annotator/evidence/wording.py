"""What Python's naming customs and a description's first words say: ``is_ready``, "The number of rows"."""

from __future__ import annotations

import re

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.flow import is_placeholder
from typewright.annotator.inference.parameters.generalising import generalised
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Slot
from typewright.types import BOOL, FLOAT, INT, STR, Type

_QUESTION = r"(?:is|has|can|should|need|needs)_\w+"
_COUNT = r"(?:n|num)_\w+|\w+_(?:count|len|num)"
_TEXTS = "name|prefix|suffix|encoding|charset|message|msg|text|title|url|filename|mimetype"
_QUANTITIES = "amount|delay|duration|epsilon|factor|ratio|rate|seconds|threshold|timeout|tolerance"
_RESULTS = {BOOL: rf"{_QUESTION}|\w+_(?:enabled|supported|exists)", INT: rf"(?:get_)?(?:{_COUNT})"}
_PARAMETERS = {
    BOOL: rf"{_QUESTION}|(?:use|enable|allow)_\w+",
    INT: rf"{_COUNT}|(?:\w+_)?(?:idx|lineno|length|port|indent)|(?:batch|buffer|chunk|block|page|world)_size",
    STR: rf"\w+_str|(?:\w+_)?(?:{_TEXTS})",
    FLOAT: rf"(?:\w+_)?(?:{_QUANTITIES})",
    types.TYPE: r"[ck]lass|\w+_(?:class|cls)",
    types.CALLABLE: r"(?:\w+_)?(?:fn|func|callback)",
}
_PACKED = {"args": types.TUPLE, "kwargs": types.DICT}
_OPENINGS = {BOOL: r"whether\b|if true\b", INT: r"(?:the )?(?:\w+ )?number of\b"}


def described(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    documented, parameter = knowledge.documentation.of(slot), slot.parameter
    if documented is None or parameter is None or parameter.is_variadic:
        return None
    found, is_complete = knowledge.documentation.described(slot)
    found = _match(_OPENINGS, documented.text.lower(), whole=False) or (found if is_complete else None)
    found = found and generalised(knowledge, slot, types.members(found))
    return Proposal(found, "its description names that type") if found else None


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function, parameter = slot.function, slot.parameter
    if slot.name == RETURN:
        # A body that returns something unknown may return anything, whatever the function is called.
        found = _match(_RESULTS, function.name.strip("_")) if is_placeholder(function) else None
        return Proposal(found, f"a function called `{function.name}` returns that") if found else None
    if parameter is None or parameter.is_variadic:
        return None
    if slot.name in _PACKED and _PACKED.keys() <= function.parameters.keys():
        return Proposal(_PACKED[slot.name], "it holds a call's arguments")
    found = by_name(slot.name)
    return Proposal(found, f"`{slot.name}` is a name for that type") if found else None


def by_name(name: str) -> Type | None:
    return _match(_PARAMETERS, name.strip("_"))


def _match(table: dict[types.Named, str], text: str, whole: bool = True) -> Type | None:
    matches = re.fullmatch if whole else re.match
    return next((type_ for type_, pattern in table.items() if matches(pattern, text)), None)
