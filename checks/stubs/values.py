"""Comparing types and values that are given as text, only as far as that is certain."""

from __future__ import annotations

import ast
import functools
import math
import re
from collections.abc import Iterable

from typewright.runtime.signatures import UNKNOWN_VALUE, last_name, literal
from typewright.workspace.source import expression

_PLAIN = {name: name for name in ("bool", "int", "float", "complex", "str", "bytes", "None")} | {
    "NoneType": "None",
    "SupportsIndex": "int",
    "SupportsInt": "int",
    "SupportsFloat": "float",
    "SupportsComplex": "complex",
    "LiteralString": "str",
}
_COLLECTIONS = dict.fromkeys("list List Sequence tuple Tuple set Set frozenset".split(), "sequence")
_COLLECTIONS |= dict.fromkeys("dict Dict Mapping MutableMapping".split(), "mapping")
_NUMBERS = ("bool", "int", "float", "complex")  # each is accepted for those after it
_ENUM_MEMBER = re.compile(r"(?:\w+\.)*(\w+)\.([^\W\d]\w*)")


@functools.lru_cache(maxsize=4096)
def outline(annotation: str) -> frozenset[str] | None:
    """The plain types and sorts of collection in a union; None where it has anything else."""
    names, waiting = set[str](), [expression(annotation)]
    while waiting:
        match node := waiting.pop():
            case ast.BinOp(left, ast.BitOr(), right):
                waiting += [left, right]
            case ast.Constant(str(text)):
                waiting.append(expression(text))
            case ast.Constant(None):
                names.add("None")
            case ast.Subscript(_, inner) if last_name(node) in ("Optional", "Union", "Final", "ClassVar"):
                waiting += inner.elts if isinstance(inner, ast.Tuple) else [inner]
                names.update(["None"] if last_name(node) == "Optional" else [])
            case _ if name := _PLAIN.get(last_name(node)) or _COLLECTIONS.get(last_name(node)):
                names.add(name)
            case _:
                return None
    return frozenset(names)


def _plain(annotation: str) -> frozenset[str] | None:
    names = outline(annotation)
    if names is None or not names.isdisjoint(_COLLECTIONS.values()):
        return None
    numbers = [name for name in _NUMBERS if name in names]
    return names.difference(numbers[:-1])


def plain_types_differ(stub: str, runtime: str, ignored: Iterable[str] = ()) -> bool:
    ours, theirs = _plain(stub), _plain(runtime)
    return bool(ours and theirs and (ours ^ theirs).difference(ignored))


def cannot_fit(value: str, target: str) -> bool:
    """Whether no value of the first type is one of the second."""
    given, wanted = outline(value), outline(target)
    if not given or not wanted or given == {"None"}:
        return False
    promoted = {wider for name in given.intersection(_NUMBERS) for wider in _NUMBERS[_NUMBERS.index(name) :]}
    return wanted.isdisjoint(given | promoted)


def bare_name(annotation: str) -> str:
    """The annotation without its modules and namespaces, which stubs and binders spell differently."""
    return re.sub(r"\w+(?:\.|::)|\s", "", annotation)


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
