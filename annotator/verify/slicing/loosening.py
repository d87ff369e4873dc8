"""A parameter that takes all that it took before can only cure errors, at the calls that had them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from typewright.annotator.evidence.sources import SOURCES
from typewright.annotator.model.plan import Slot
from typewright.annotator.verify.drafts import Draft
from typewright.annotator.verify.errors import Error
from typewright.types import Type
from typewright.types.assignability import Assignable

_AT_CALLS = ("arg-type", "call-overload", "dict-item", "index", "list-item", "operator", "typeddict-item")
_CALLEE = re.compile(r' to "(\w+)"')


def is_loosened(slot: Slot, old: Draft, new: Draft, fit: Callable[[Type, Type], Assignable]) -> bool:
    was, now = old.written.get(slot), new.written.get(slot)
    if was is None or was.evidence not in SOURCES or slot.parameter is None or slot.function.is_accessor:
        return False
    return now is None or fit(was.type, now.type) is Assignable.YES


def errors_at_calls(errors: Iterable[Error], slots: Iterable[Slot]) -> Iterator[Error]:
    """The errors that may be about a value for one of the parameters."""
    names = {slot.function.name for slot in slots}
    has_constructor = not names.isdisjoint(("__init__", "__new__", "__call__"))
    for error in errors:
        callee = _CALLEE.search(error.message) if error.code == "arg-type" else None
        is_likely = (
            callee is None or callee[1] in names or (has_constructor and callee[1].lstrip("_")[:1].isupper())
        )
        if error.code in _AT_CALLS and is_likely and not error.shown_at:
            yield error
