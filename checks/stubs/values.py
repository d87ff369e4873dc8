"""Comparing the stub's types and values with the runtime's, only as far as that is certain."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence

from typewright import types
from typewright.runtime.signatures import UNKNOWN_VALUE, literal
from typewright.types import BOOL, BYTES, COMPLEX, FLOAT, INT, MAPPING, NONE, SEQUENCE, STR, Named, Type

_NUMBERS = (BOOL, INT, FLOAT, COMPLEX)  # each is accepted for those after it
_OUTLINES: dict[Type, Type] = {each: each for each in (*_NUMBERS, STR, BYTES, NONE)}
_OUTLINES |= {types.special("SupportsIndex"): INT}
_OUTLINES |= {types.special(f"Supports{each.name.title()}"): each for each in _NUMBERS[1:]}
_OUTLINES |= dict.fromkeys(
    [SEQUENCE, types.LIST, types.TUPLE, types.SET, types.builtin("frozenset")], SEQUENCE
)
_OUTLINES |= dict.fromkeys([MAPPING, types.DICT, types.abstract("MutableMapping")], MAPPING)
_ENUM_MEMBER = re.compile(r"(?:\w+\.)*(\w+)\.([^\W\d]\w*)")


def outline(type_: Type) -> frozenset[Type] | None:
    """The plain types and sorts of collection in a union; None where it has anything else."""
    found = [_OUTLINES.get(m.of()) if isinstance(m, Named) else None for m in types.alternatives(type_)]
    return frozenset(filter(None, found)) if all(found) else None


def _plain(type_: Type) -> frozenset[Type] | None:
    found = outline(type_)
    if found is None or not found.isdisjoint((SEQUENCE, MAPPING)):
        return None
    return found.difference([each for each in _NUMBERS if each in found][:-1])


def plain_types_differ(stub: Type, runtime: Type, ignored: Iterable[Type] = ()) -> bool:
    ours, theirs = _plain(stub), _plain(runtime)
    return bool(ours and theirs and (ours ^ theirs).difference(ignored))


def cannot_fit(value: Type, target: Type) -> bool:
    """Whether no value of the first type is one of the second."""
    given, wanted = outline(value), outline(target)
    if not given or not wanted or given == {NONE}:
        return False
    promoted = {wider for at, each in enumerate(_NUMBERS) if each in given for wider in _NUMBERS[at:]}
    return wanted.isdisjoint(given | promoted)


def literal_type(value: object) -> Type:
    """The exact type of a value that ``ast.literal_eval`` gave."""
    if value is None or isinstance(value, str | bytes | int):
        return NONE if value is None else types.literal(value)
    head = types.builtin(type(value).__name__)
    if isinstance(value, tuple):
        return head.of(*map(literal_type, value))
    parts = [value, value.values()] if isinstance(value, dict) else [value] if isinstance(value, list) else []
    return head.of(*(types.union(map(literal_type, items)) for items in parts if items))


def implied_type(text: str) -> Type:
    """The type that ``LIMIT = 4`` in a stub declares."""
    found = literal_type(value[0]) if (value := literal(text)) else types.ANY
    return found.kind if isinstance(found, types.Literal) else found if found == FLOAT else types.ANY


def spelled_value(text: str, classes: Sequence[str]) -> str:
    """A value for a message: itself, or else its class."""
    return f"`{text}`" if text != UNKNOWN_VALUE or not classes else f"an instance of `{classes[0]}`"


def values_differ(stub: str, runtime: str, *, is_native: bool = False) -> bool:
    """Whether both are literals or members of one enum, and not the same."""
    if stub == runtime or UNKNOWN_VALUE in (stub, runtime):
        return False
    ours, theirs = literal(stub), literal(runtime)
    if ours and theirs:
        return not _same(ours[0], theirs[0], is_native)
    first, second = _ENUM_MEMBER.fullmatch(stub), _ENUM_MEMBER.fullmatch(runtime)
    if first and second:
        return first[1] == second[1] and first[2] != second[2]
    return stub == "None" and bool(second)


def _same(ours: object, theirs: object, is_native: bool) -> bool:
    if isinstance(ours, list | tuple) and isinstance(theirs, list | tuple):
        alike = len(ours) == len(theirs) and (is_native or type(ours) is type(theirs))
        return alike and all(_same(a, b, is_native) for a, b in zip(ours, theirs, strict=True))
    if is_native and isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-6)  # a C++ float has fewer digits
    return ours == theirs and (is_native or isinstance(ours, bool) == isinstance(theirs, bool))
