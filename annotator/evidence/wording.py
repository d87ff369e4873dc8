"""What Python's naming customs and a description's first words say: ``is_ready``, "The number of rows"."""

from __future__ import annotations

import re
from collections.abc import Collection

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.parameters.checks import tests_of_slot
from typewright.annotator.inference.parameters.generalising import generalised
from typewright.annotator.inference.parameters.reads import is_only_converted
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.docstrings import prose
from typewright.types import BOOL, FLOAT, INT, STR, Type

_QUESTION = r"(?:is|has|can|should|need|needs)_\w+"
_COUNT = r"(?:n|num)_\w+|\w+_(?:count|len|num)"
_TEXTS = "name|prefix|suffix|encoding|charset|message|msg|text|title|url|filename|mimetype"
_DURATIONS = "backoff|delay|duration|seconds|secs|timeout|ttl"
_QUANTITIES = f"{_DURATIONS}|amount|epsilon|factor|ratio|rate|threshold|tolerance"
_MEASURES = r"(?:\w+_)?(?:angle|high|low|radius|scale|speed|weight)"
_PARAMETERS = {
    BOOL: rf"{_QUESTION}|(?:use|enable|allow)_\w+",
    INT: rf"{_COUNT}|(?:\w+_)?(?:idx|lineno|length|port|indent)|(?:batch|buffer|chunk|block|page)_size",
    STR: rf"\w+_str|(?:\w+_)?(?:{_TEXTS})",
    FLOAT: rf"(?:\w+_)?(?:{_QUANTITIES})",
    types.TYPE: r"[ck]lass|\w+_(?:class|cls)",
    types.CALLABLE: r"(?:\w+_)?(?:fn|func|callback)",
}
# These fit a type without ruling others out, so they only confirm what callers pass.
_LOOSELY = {
    STR: r"\w*(?:name|path|dir|directory|file|folder|help|doc|description|label|hint|reason|format|fmt|mode"
    r"|sep|separator|delimiter|char|pattern|host|user|password|token|uri|scheme|method|locale|language|color"
    r"|colour|string|line|word|source|template|kind|id|version|errors|var|attr|attribute|operator|op)",
    INT: r"(?:\w+_)?(?:id|code|index|offset|pos|position|size|width|height|depth|level|limit|count|number"
    r"|flags|version|start|end|stop|step|line|column|rank|axis|dim|priority|seed)|\w*(?:size|len)",
    FLOAT: rf"(?:\w+_)?(?:min|max|minimum|maximum|time)|{_MEASURES}",
    types.BYTES: r"\w*bytes",
}
_IN_SECONDS = re.compile(r"(?i)\b(?:in|of|many|^) ?seconds\b")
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


def beside_tested(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """The body tests for some of the kinds that the description lists, and the rest take its last branch."""
    documented, tested = knowledge.documentation.of(slot), knowledge.cached(tests_of_slot, slot).handled
    if documented is None or not set(tested) - {types.NONE} or " or " not in documented.text:
        return None
    mentioned = list(map(types.builtin, prose.mentioned_scalars(documented.text)))
    found = generalised(knowledge, slot, [*tested, *mentioned]) if set(mentioned) - set(tested) else None
    return Proposal(found, "its description names what the body does not test for") if found else None


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    if slot.parameter is None or slot.parameter.is_variadic:
        return None
    if slot.name in _PACKED and _PACKED.keys() <= slot.function.parameters.keys():
        return Proposal(_PACKED[slot.name], "it holds a call's arguments")
    found = None if is_only_converted(knowledge, slot) else by_name(slot.name)
    return Proposal(found, f"`{slot.name}` is a name for that type") if found else None


def suits(name: str) -> list[Type]:
    """Every type for which the name would be a usual one."""
    plain = name.strip("_")
    return [each for table in (_PARAMETERS, _LOOSELY) for each in table if re.fullmatch(table[each], plain)]


def is_duration(name: str, description: str) -> bool:
    is_named_so = re.fullmatch(rf"(?:\w+_)?(?:{_DURATIONS})", name.strip("_"))
    return bool(is_named_so or _IN_SECONDS.search(description))


def is_measure(name: str, numbers: Collection[str]) -> bool:
    """Whether a number of this name may be a fraction. ``numbers`` are the numeric parameters."""
    is_coordinate = name in ("x", "y", "z") and "x" in numbers and "y" in numbers
    return is_coordinate or bool(re.fullmatch(_MEASURES, name.strip("_")))


def by_name(name: str) -> Type | None:
    return _match(_PARAMETERS, name.strip("_"))


def _match(table: dict[types.Named, str], text: str, whole: bool = True) -> Type | None:
    matches = re.fullmatch if whole else re.match
    return next((type_ for type_, pattern in table.items() if matches(pattern, text)), None)
