"""A limit on the size of a type. Each ``b = (a, a)`` doubles one, and thirty such lines would never end."""

from __future__ import annotations

from typewright import types
from typewright.types import Literal, Named, Parameters, Type, Union

MAX_PARTS = 100
MAX_DEPTH = 8


def bounded(type_: Type) -> Type:
    """The type without the type arguments that lie too deep: ``list[list]`` for ``list[list[int]]``.

    The outermost arguments always stay, since the source spells each of them out.
    """
    if isinstance(type_, Named) and not type_.args:
        return type_
    level, count = _arguments([type_]), 0
    for depth in range(1, MAX_DEPTH + 1):
        count += len(level)
        level = _arguments(level)
        if not level:
            return type_
        if count + len(level) > MAX_PARTS:
            return _truncated(type_, depth)
    return _truncated(type_, MAX_DEPTH)


def _arguments(level: list[Type]) -> list[Type]:
    """The next level down. Literals are not counted, and an alias is written by its name alone."""
    inner = (
        argument
        for type_ in level
        for member in types.members(type_)
        for each in types.arguments(member)
        for argument in (each.args if isinstance(each, Parameters) else types.members(each))
    )
    return [each for each in inner if not isinstance(each, Literal)]


def _truncated(type_: Type, depth: int) -> Type:
    if isinstance(type_, Union):
        return types.union(_truncated(member, depth) for member in type_.members)
    if isinstance(type_, Parameters):
        return Parameters(tuple(_truncated(each, depth) for each in type_.args))
    if isinstance(type_, Named):
        return type_.of(*(_truncated(each, depth - 1) for each in type_.args)) if depth else type_.of()
    return type_
