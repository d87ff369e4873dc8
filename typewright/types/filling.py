"""Fills in the ``Any`` of a type from another type, and changes nothing else of it."""

from __future__ import annotations

from typewright import types
from typewright.types import ANY, ELLIPSIS, NONE, Named, Type, union
from typewright.types.system import TypeSystem


def has_any(system: TypeSystem, type_: Type) -> bool:
    """A bare ``list`` has one. An alias has none: what it means is decided where it is declared."""
    return any(
        part == ANY or (isinstance(part, Named) and not part.args and _implied(system, part))
        for part in types.parts(type_)
    )


def filled(system: TypeSystem, type_: Type, known: Type) -> Type:
    """``Iterable[Any] | None`` and ``Sequence[str]`` give ``Iterable[str] | None``."""
    if types.without_none(type_) == ANY:
        # `object` says no more than `Any`, and would refuse the overrides that take less.
        is_telling = types.without_none(known) not in (types.OBJECT, types.NEVER) or known == NONE
        return union([known, *{NONE}.intersection(types.members(type_))]) if is_telling else type_
    return union(_filled_member(system, member, known) for member in types.members(type_))


def _filled_member(system: TypeSystem, member: Type, known: Type) -> Type:
    if not isinstance(member, Named) or not (own := member.args or _implied(system, member)):
        return member
    others = [each for each in types.alternatives(known) if not system.is_disjoint(each, member.of())]
    given = system.generics.arguments_as(others[0], member) if len(others) == 1 else ()
    if not member.args and types.is_a(member, types.TUPLE, types.CALLABLE):
        return member.of(*given)
    if len(given) != len(own) or (
        types.is_a(member, types.TUPLE) and (ELLIPSIS in own) != (ELLIPSIS in given)
    ):
        return member
    args = tuple(filled(system, mine, theirs) for mine, theirs in zip(own, given, strict=True))
    return member if args == own else member.of(*args)


def _implied(system: TypeSystem, bare: Named) -> tuple[Type, ...]:
    if types.is_a(bare, types.CALLABLE, types.TYPE):
        return (ANY,)
    cls = system.annotations.class_of(bare)
    variables = system.generics.variables(cls) if cls else []
    defaults = {system.generics.declaration(each).default for each in variables}
    return (ANY,) * len(variables) if ANY in defaults else ()
