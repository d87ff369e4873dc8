"""The one rule for making a type admit one more value, as a person would write the result.

==================  ===============  ===========================
Type                Value            Result
==================  ===============  ===========================
``Literal["a"]``    ``"b"``          ``Literal["a", "b"]``
``int``             ``float``        ``float``
``Circle``          ``Square``       ``Shape``
``list[int]``       ``list[str]``    ``list[Any]``
``list[int]``       ``tuple[str]``   ``Sequence[int | str]``
``int``             ``str``          ``int | str``
==================  ===============  ===========================
"""

from __future__ import annotations

from collections.abc import Callable

from typewright import types
from typewright.types import ANY, ELLIPSIS, NONE, Named, Type, union
from typewright.types.system import TypeSystem

COLLECTION = types.abstract("Collection")
MUTABLE_MAPPING = types.abstract("MutableMapping")
SEQUENCES = (types.LIST, types.TUPLE, types.SEQUENCE, types.builtin("range"))
SETS = (types.SET, types.builtin("frozenset"), types.abstract("Set"), COLLECTION)
ITERABLES = (
    types.ITERABLE,
    types.ITERATOR,
    *map(types.abstract, ("Generator", "KeysView", "ValuesView", "ItemsView")),
)
MAPPINGS = (types.DICT, types.MAPPING, MUTABLE_MAPPING, Named("collections", "OrderedDict"))
COLLECTIONS = (*SEQUENCES, *SETS, *ITERABLES)

_INVARIANT = (types.LIST, types.SET)
_TEXTS = (types.STR, types.BYTES, types.builtin("bytearray"), types.builtin("memoryview"))
_NUMBERS = (types.BOOL, types.INT, types.FLOAT, types.COMPLEX)
# Items of more types than this may be of any.
_MAX_ITEM_TYPES = 2


def widen(
    system: TypeSystem, type_: Type, value: Type, may_become: Callable[[Type], bool] = lambda base: True
) -> Type:
    """``may_become`` says whether a common base class still has what the code needs."""
    for member in types.members(value):
        if member == ANY or not admits(system, type_, member):
            type_ = _with_member(system, type_, member, may_become)
    return type_


def admits(system: TypeSystem, type_: Type, value: Type) -> bool:
    """Whether a reader would say so: nobody thinks of text or of a dictionary as an ``Iterable[str]``."""
    if types.is_a(types.widened(value), *_TEXTS, *MAPPINGS):
        type_ = union(each for each in types.alternatives(type_) if not types.is_a(each, *COLLECTIONS))
    return type_ != types.NEVER and system.is_compatible(value, type_)


def widen_argument(system: TypeSystem, type_: Type, argument: Type, value: Type) -> Type:
    """Widens one type argument wherever it stands, such as the ``int`` of ``list[int]``."""

    def inside(part: Type) -> Type:
        if not isinstance(part, Named):
            return part
        return part.of(*(widen(system, arg, value) if arg == argument else arg for arg in part.args))

    return types.transformed(type_, inside)


def unrelated_kinds(system: TypeSystem, type_: Type) -> int:
    """Into how many groups the members fall, so that those of one group are used alike.

    ``str | bytes | None`` has one such group, and ``str | list[str]`` two.
    """
    kinds: list[Type] = []
    for member in types.alternatives(types.widened(type_)):
        member = types.widened(member)
        families = (each for each in (_TEXTS, _NUMBERS, COLLECTIONS, MAPPINGS) if types.is_a(member, *each))
        kind = next(families, (member.of() if isinstance(member, Named) else member,))[0]
        kind = types.STR if types.is_a(kind, types.PATH_LIKE) else kind
        if member not in (NONE, ANY) and not any(kind == k or system.common_base([kind, k]) for k in kinds):
            kinds.append(kind)
    return len(kinds)


def _with_member(system: TypeSystem, type_: Type, value: Type, may_become: Callable[[Type], bool]) -> Type:
    members = types.members(type_)
    if getattr(value, "kind", NONE) not in {getattr(m, "kind", None) for m in types.alternatives(type_)}:
        value = types.widened(value)
    if not isinstance(value, Named) or value in (NONE, ANY):
        return union([type_, value])
    merged = []
    for member in members:
        if member not in (NONE, ANY) and (both := _merged(system, member, value, may_become)):
            merged.append(member)
            value = both
    return union([*(value if member in merged else member for member in members), value])


def _merged(system: TypeSystem, one: Type, other: Type, may_become: Callable[[Type], bool]) -> Type | None:
    """One type for both, if they are of a kind."""
    if not isinstance(other, Named) or (
        types.is_a(one, *_TEXTS, *MAPPINGS) and types.is_a(other, *COLLECTIONS)
    ):
        return None
    if not isinstance(one, Named):
        return other if system.is_assignable(one, other) else None
    if types.is_a(one, *COLLECTIONS) and types.is_a(other, *COLLECTIONS):
        return _collection(system, one, other)
    if types.is_a(one, *MAPPINGS) and types.is_a(other, *MAPPINGS):
        return _mapping(system, one, other)
    if system.is_assignable(one, other):
        return other
    base = system.common_base([one, other])
    if types.is_a(one, other) and not types.is_a(one, types.TYPE):
        is_alike = len(one.args) == len(other.args) and not types.is_a(one, types.CALLABLE)
        args = [a if a == b else ANY for a, b in zip(one.args, other.args, strict=False)]
        return one.of(*args) if is_alike and set(args) != {ANY} else one.of()
    return base if base and may_become(base) else None


def _collection(system: TypeSystem, one: Named, other: Named) -> Type:
    are_records = one.of() == other.of() == types.TUPLE and ELLIPSIS not in (*one.args, *other.args)
    if are_records and one.args and len(one.args) == len(other.args):
        return one.of(*(_item(system, a, b) for a, b in zip(one.args, other.args, strict=True)))
    if types.is_a(one, other):
        kind = one.of()
    else:
        families = ((SEQUENCES, types.SEQUENCE), ((*SEQUENCES, *SETS), COLLECTION))
        shared = (kind for heads, kind in families if types.is_a(one, *heads) and types.is_a(other, *heads))
        kind = next(shared, types.ITERABLE)
    known = [item for each in (one, other) for item in system.generics.arguments_as(each, types.ITERABLE)]
    known = list(dict.fromkeys(known if one.args else [ANY])) if other.args else known[:1]
    if not known or kind.name == "range" or (len(known) > 1 and kind in _INVARIANT):
        return kind
    item = _item(system, known[0], known[-1])
    return kind if item == ANY else kind.of(item, *[ELLIPSIS] * (kind == types.TUPLE))


def _mapping(system: TypeSystem, one: Named, other: Named) -> Type:
    wider = (kind for kind in (types.MAPPING, MUTABLE_MAPPING) if kind in (one.of(), other.of()))
    kind = one.of() if types.is_a(one, other) else next(wider, types.DICT)
    if len(one.args) != 2 or len(other.args) != 2:
        return kind.of(*one.args)
    (key, value), (other_key, other_value) = one.args, other.args
    key = key if other_key in (key, ANY) else ANY
    if other_value not in (value, ANY):
        value = _item(system, value, other_value) if kind == types.MAPPING else ANY
    return kind if key == value == ANY else kind.of(key, value)


def _item(system: TypeSystem, one: Type, other: Type) -> Type:
    item = ANY if ANY in (one, other) else widen(system, one, other)
    return item if len(types.members(types.widened(types.without_none(item)))) <= _MAX_ITEM_TYPES else ANY
