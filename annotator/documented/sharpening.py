"""Makes a documented type as exact as its maintainers would: choices, item types and their own aliases."""

from __future__ import annotations

import ast
import re

from typewright import types
from typewright.annotator.documented.aliases import aliased
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.parameters.checks import Tests
from typewright.docstrings import prose
from typewright.index.bodies import parent
from typewright.index.symbols import Function
from typewright.types import STR, Literal, Named, Type, union

_BARE = (types.LIST, types.TUPLE, types.SEQUENCE, types.ITERABLE, types.SET)
_NORMALISING = ("casefold", "lower", "strip", "upper")
_ITEMS = re.compile(
    r"\b(?:list|tuple|sequence|iterable|set)s? of (?:\w+ ){0,2}?([A-Z]\w+|int\w*|str\w*|float\w*)"
)
_INTEGERS = re.compile(r"\b(?:element|item)s?\b[^.]*\b(?:ints?|integers?)\b")
_HOLDERS = {
    types.INT: re.compile(r"(?:\w+_)?(?:shape|axes|strides|lengths|sizes|indices)|permutation"),
    STR: re.compile(r"\w+_names"),
}


def sharpened(
    knowledge: Knowledge,
    function: Function,
    name: str,
    type_: Type,
    text: str,
    default: ast.expr | None,
    tests: Tests,
) -> Type:
    members = types.members(type_)
    if _is_normalised(function, name):
        members = tuple(STR if getattr(member, "kind", None) == STR else member for member in members)
    elif STR in members and (choices := _choices(text, default, tests)):
        members = tuple(union(choices) if member == STR else member for member in members)
    found = union(members)
    if any(member in _BARE for member in members):
        found = _holding(found, _item(knowledge, function, text, default))
    by_name = next((item for item, pattern in _HOLDERS.items() if pattern.fullmatch(name)), None)
    found = _holding(aliased(knowledge, function, name, found), by_name)
    return _holding_integers(knowledge, found) if by_name == types.INT or _INTEGERS.search(text) else found


def _is_normalised(function: Function, name: str) -> bool:
    """After ``side.lower()``, other spellings work than those that the docstring lists."""
    methods = (parent(read) for read in function.body.loads.get(name, ()))
    return any(isinstance(each, ast.Attribute) and each.attr in _NORMALISING for each in methods)


def _holding_integers(knowledge: Knowledge, type_: Type) -> Type:
    """In ``list|Tensor`` the list is taken to hold tensors, but that of a ``shape`` holds integers too."""
    alone = set(types.members(type_))

    def one(member: Type) -> Type:
        if not isinstance(member, Named) or member.of() not in _BARE or not member.args:
            return member
        item, *rest = member.args
        is_implied = item in alone and knowledge.is_disjoint(types.INT, item) and item != STR
        return member.of(union([types.INT, item]), *rest) if is_implied else member

    return union(map(one, types.members(type_)))


def _holding(type_: Type, item: Type | None) -> Type:
    """The type, with that item in each collection that names none."""
    if item is None:
        return type_
    return union(
        m.of(item, *[types.ELLIPSIS] * (m == types.TUPLE)) if isinstance(m, Named) and m in _BARE else m
        for m in types.members(type_)
    )


def _choices(text: str, default: ast.expr | None, tests: Tests) -> list[Type]:
    demanded: list[Type] = [each for each in tests.demanded if isinstance(each, Literal)]
    value = getattr(default, "value", None)
    return demanded or [
        types.literal(each) for each in prose.choices(text, value if isinstance(value, str) else None)
    ]


def _item(knowledge: Knowledge, function: Function, text: str, default: ast.expr | None) -> Type | None:
    given = default and knowledge.infer(function.parent, default)
    if (
        given
        and knowledge.is_disjoint(given, STR)
        and (item := knowledge.operations.element(function, given))
    ):
        return item
    named = _ITEMS.search(text)
    found = named and knowledge.documentation.vocabulary.meaning(function.module, named[1])
    return found if found and found != types.ANY else None
