"""The types that Python's data model fixes for special methods."""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Slot
from typewright.types import BOOL, INT, NONE, OBJECT, STR, Named, Type, union

_RESULTS: dict[str, Type] = {
    name: type_
    for names, type_ in {
        "init post_init init_subclass del setattr delattr setitem delitem set delete set_name setstate": NONE,
        "str repr format": STR,
        "len length_hint hash int index sizeof": INT,
        "bool contains instancecheck subclasscheck": BOOL,
        "bytes": types.BYTES,
        "float": types.FLOAT,
        "complex": types.COMPLEX,
    }.items()
    for name in names.split()
}
_ERROR = types.builtin("BaseException")
_EXIT = tuple(
    union([each, NONE]) for each in (types.TYPE.of(_ERROR), _ERROR, Named("types", "TracebackType"))
)
_PARAMETERS: dict[str, tuple[Type | None, ...]] = {
    **dict.fromkeys(("exit", "aexit"), _EXIT),
    **dict.fromkeys(("eq", "ne"), (OBJECT,)),
    **dict.fromkeys(("getattr", "getattribute", "setattr", "delattr", "format"), (STR,)),
    "set_name": (None, STR),
    "deepcopy": (types.DICT.of(INT, types.ANY),),
}


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function, parameter = slot.function, slot.parameter
    if not function.name.startswith("__") or not function.name.endswith("__"):
        return None
    name = function.name[2:-2]
    if function.owner is None and name != "getattr":
        return None
    if slot.name == RETURN:
        found = _RESULTS.get(name)
        if found == NONE and name != "init" and any(each.value for each in function.body.returns):
            return None
    elif parameter and parameter.is_positional:
        found = dict(enumerate(_PARAMETERS.get(name, ()))).get(function.arguments.index(parameter))
    else:
        return None
    is_final = parameter is None or parameter.default is None
    return Proposal(found, f"Python fixes it for `{function.name}`", is_final) if found else None
