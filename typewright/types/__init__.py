"""Types as immutable values, built from qualified symbols. Rendering decides how they are spelt.

The common ones are tuples and sets, since a run compares and hashes millions of them.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple


class Named(NamedTuple):
    """A class or a special form, with its arguments: ``list[int]``, ``Self``, ``Unpack[Options]``."""

    module: str
    name: str
    args: tuple[Type, ...] = ()

    @property
    def full_name(self) -> str:
        return f"{self.module}.{self.name}"

    def of(self, *args: Type) -> Named:
        return Named(self.module, self.name, args)


@dataclass(frozen=True, slots=True)
class Alias:
    """A project's own name for a type. It is written by name and reasoned about by its ``meaning``."""

    module: str
    name: str
    meaning: Type = field(compare=False, repr=False)
    args: tuple[Type, ...] = ()


class TypeVariable(NamedTuple):
    """A ``TypeVar`` or ``ParamSpec``. ``part`` is ``args`` or ``kwargs`` for ``P.args`` and ``P.kwargs``."""

    module: str
    name: str
    part: str = ""


class Literal(NamedTuple):
    """One value. ``kind`` keeps ``Literal[1]`` and ``Literal[True]`` apart; make one with ``literal``."""

    value: str | bytes | int | bool
    kind: Named


class Union(frozenset[object]):
    """Two or more members, none of them a union. Order is kept for writing, and ignored in comparing."""

    __slots__ = ("members",)

    def __init__(self, members: tuple[Type, ...]) -> None:
        self.members = members

    def __repr__(self) -> str:
        return f"Union({self.members!r})"


@dataclass(frozen=True, slots=True)
class Parameters:
    """The bracketed first argument of a ``Callable``."""

    args: tuple[Type, ...]


Type = Named | Alias | TypeVariable | Literal | Union | Parameters


def builtin(name: str, *args: Type) -> Named:
    return Named("builtins", name, args)


def abstract(name: str, *args: Type) -> Named:
    return Named("collections.abc", name, args)


def special(name: str, *args: Type) -> Named:
    """A name from ``typing``; rendering takes it from ``typing_extensions`` where the target needs that."""
    return Named("typing", name, args)


NONE, ELLIPSIS, OBJECT = builtin("None"), builtin("..."), builtin("object")
BOOL, INT, FLOAT, COMPLEX = builtin("bool"), builtin("int"), builtin("float"), builtin("complex")
STR, BYTES = builtin("str"), builtin("bytes")
LIST, TUPLE, DICT, SET, TYPE = (
    builtin("list"),
    builtin("tuple"),
    builtin("dict"),
    builtin("set"),
    builtin("type"),
)
SEQUENCE, ITERABLE, ITERATOR = abstract("Sequence"), abstract("Iterable"), abstract("Iterator")
PATH_LIKE = Named("os", "PathLike")
MAPPING, CALLABLE = abstract("Mapping"), abstract("Callable")
ANY, SELF, UNPACK, NEVER = special("Any"), special("Self"), special("Unpack"), special("NoReturn")


def literal(value: str | bytes | int | bool) -> Literal:
    return Literal(value, builtin(type(value).__name__))


def union(types: Iterable[Type]) -> Type:
    """The union, flat and without repeats, with ``None`` last. Of nothing at all it is ``NEVER``."""
    given = list(types)
    if len(given) == 1:
        return given[0]
    found = dict.fromkeys([member for each in given for member in members(each)])
    found.pop(NEVER, None)
    if len(found) < 2:
        return next(iter(found), NEVER)
    if NONE in found:
        found[NONE] = found.pop(NONE)
    return Union(tuple(found))


def members(type_: Type) -> tuple[Type, ...]:
    """A union's members as written: an alias counts as one."""
    return type_.members if isinstance(type_, Union) else (type_,)


def alternatives(type_: Type) -> tuple[Type, ...]:
    """A union's members, with aliases looked through."""
    if isinstance(type_, Alias):
        return alternatives(type_.meaning)
    if isinstance(type_, Union):
        if Alias not in map(type, type_.members):
            return type_.members
        return tuple(dict.fromkeys(inner for member in type_.members for inner in alternatives(member)))
    return (type_,)


def is_a(type_: Type | None, *heads: Named) -> bool:
    """Whether the type is one of these classes, whatever its arguments."""
    if isinstance(type_, Named):
        for head in heads:  # asked too often for `any` and its generator
            if type_.name == head.name and type_.module == head.module:
                return True
    return False


def arguments(type_: Type | None) -> tuple[Type, ...]:
    """A class's type arguments; none for any other type."""
    return type_.args if isinstance(type_, Named) else ()


def is_qualifier(type_: Type) -> bool:
    """Whether it is a bare ``Final`` or the like, which leaves the type to the value."""
    return type_ in (special("Final"), special("ClassVar"), special("TypeAlias"))


def is_partial(type_: Type) -> bool:
    """Whether it is a union of known members and ``Any``, which stands for the values that are not known."""
    return isinstance(type_, Union) and ANY in type_


def known_part(type_: Type) -> Type | None:
    if not is_partial(type_):
        return None if type_ == ANY else type_
    return union(member for member in members(type_) if member != ANY)


def whole(type_: Type | None) -> Type | None:
    """None for a type that is only partly known."""
    return None if type_ is None or is_partial(type_) else type_


def admits_none(type_: Type) -> bool:
    return any(member in (NONE, ANY, OBJECT) for member in alternatives(type_))


def without_none(type_: Type) -> Type:
    """The type less ``None``. An alias that has ``None`` inside is opened."""
    if NONE not in alternatives(type_):
        return type_
    opened = (alternatives(m) if NONE in alternatives(m) else (m,) for m in members(type_))
    return union(member for group in opened for member in group if member != NONE)


def parts(type_: Type) -> Iterator[Type]:
    """The type and everything written inside it."""
    yield type_
    for inner in type_.members if isinstance(type_, Union) else getattr(type_, "args", ()):
        yield from parts(inner)


def transformed(type_: Type, change: Callable[[Type], Type]) -> Type:
    """The type with ``change`` applied to each part, innermost first."""
    if isinstance(type_, Union):
        return change(union(transformed(member, change) for member in type_.members))
    if isinstance(type_, Named) and type_.args:
        type_ = type_.of(*(transformed(arg, change) for arg in type_.args))
    elif isinstance(type_, Alias | Parameters) and type_.args:
        type_ = replace(type_, args=tuple(transformed(arg, change) for arg in type_.args))
    if isinstance(type_, Alias) and type_.args:
        type_ = replace(type_, meaning=transformed(type_.meaning, change))
    return change(type_)


def widened(type_: Type) -> Type:
    """``str`` for ``Literal['a']``."""
    return union(getattr(member, "kind", member) for member in members(type_))


def literal_of(node: ast.expr) -> Literal | None:
    """The ``Literal`` of a constant expression."""
    match node:
        case ast.Constant(str() | int() | bytes() as value):
            return literal(value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return literal(-number)
    return None
