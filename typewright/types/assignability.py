"""Whether a value of one type can go where another is wanted, and the union of several put simply."""

from __future__ import annotations

import enum
from collections.abc import Iterable

from typewright import types
from typewright.index.index import Index
from typewright.index.symbols import Class, last_name
from typewright.types import ANY, ELLIPSIS, NONE, OBJECT, Literal, Named, Type, TypeVariable, union
from typewright.types.generics import Generics
from typewright.types.reading import Annotations

_COLLECTIONS = ("Collection", "Container", "Iterable", "Sequence")
_NUMBERS = (types.BOOL, types.INT, types.FLOAT, types.COMPLEX)
_DEEPEST_ARGUMENT = 6


class Assignable(enum.IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


class Assignability:
    def __init__(self, index: Index, annotations: Annotations, generics: Generics) -> None:
        self._index = index
        self._annotations = annotations
        self._generics = generics
        self._known: dict[tuple[Type, Type], Assignable] = {}

    def assignable(self, value: Type, target: Type, depth: int = 0) -> Assignable:
        """YES where every value of the type fits, NO where none can."""
        if value == target:
            return Assignable.YES
        if depth > _DEEPEST_ARGUMENT:
            return Assignable.MAYBE
        if (value, target) not in self._known:
            wanted = dict.fromkeys(types.alternatives(target))
            found = {
                Assignable.YES if v in wanted else max(self._one(v, t, depth) for t in wanted)
                for v in types.alternatives(value)
            }
            self._known[value, target] = found.pop() if len(found) == 1 else Assignable.MAYBE
        return self._known[value, target]

    def join(self, found: Iterable[Type]) -> Type:
        """The union, without the members that another member covers."""
        whole = union(found)
        if isinstance(whole, Named):
            return whole
        members = types.members(whole)
        # An empty list beside `list[int]` is that same list.
        filled = {
            member.of() for member in types.alternatives(whole) if isinstance(member, Named) and member.args
        }
        kept = dict.fromkeys(member for member in members if member not in filled)
        # A literal covers nothing, and a plain class only its subclasses: so not every pair is compared.
        by_class: dict[Class | None, list[Type]] = {None: []}
        for member in kept:
            if not isinstance(member, TypeVariable | Literal):
                by_class.setdefault(self._plain_class(member), []).append(member)
        for member in list(reversed(kept)):
            classes = filter(None, map(self._annotations.class_of, types.alternatives(member)))
            ancestors = [ancestor for cls in classes for ancestor in self._index.hierarchy.mro(cls)]
            candidates = (other for key in (None, *ancestors) for other in by_class.get(key, ()))
            others = [other for other in candidates if other != member and other in kept]
            is_flag = member == types.BOOL and not any(isinstance(other, types.Alias) for other in others)
            if member in (types.STR, types.BYTES):  # nobody thinks of text as a `Sequence[str]`
                others = [other for other in others if getattr(other, "name", "") not in _COLLECTIONS]
            if self._extends_one_of(member, others) or (
                others and not is_flag and self.assignable(member, union(others)) is Assignable.YES
            ):
                del kept[member]
        return union(kept)

    def _extends_one_of(self, member: Type, others: list[Type]) -> bool:
        """Whether it is a subclass of another member, and has no type arguments to tell them apart."""
        cls = None if types.arguments(member) else self._annotations.class_of(member)
        ancestors = self._index.hierarchy.mro(cls)[1:] if cls else []
        return any(
            self._annotations.class_of(other) in ancestors for other in others if types.arguments(other)
        )

    def _plain_class(self, type_: Type) -> Class | None:
        """None for protocols, and for the standard library, whose numbers and ``object`` accept more."""
        cls = self._annotations.class_of(type_) if isinstance(type_, Named) else None
        return None if cls is None or cls.module.is_stdlib or _is_protocol(cls) else cls

    def _one(self, value: Type, target: Type, depth: int) -> Assignable:
        if value == target or target in (ANY, OBJECT) or value == types.NEVER:
            return Assignable.YES
        if isinstance(target, Literal):
            return Assignable.MAYBE if value in (target.kind, ANY, OBJECT) else Assignable.NO
        value = value.kind if isinstance(value, Literal) else value
        if not isinstance(value, Named) or not isinstance(target, Named):
            return Assignable.MAYBE
        if value in (ANY, OBJECT) or types.SELF in (value, target):
            return (
                Assignable.NO
                if NONE in (value, target) and types.SELF in (value, target)
                else Assignable.MAYBE
            )
        if NONE in (value, target):
            return Assignable.YES if target == types.abstract("Hashable") else Assignable.NO
        if value in _NUMBERS and target in _NUMBERS:
            return Assignable.YES if _NUMBERS.index(value) <= _NUMBERS.index(target) else Assignable.NO
        if types.is_a(value, target):
            return self._arguments(value, target, depth)
        return self._classes(value, target, depth)

    def _classes(self, value: Named, target: Named, depth: int) -> Assignable:
        given, wanted = self._annotations.class_of(value), self._annotations.class_of(target)
        hierarchy = self._index.hierarchy
        if types.is_a(target, types.CALLABLE):
            is_callable = given is None or self._index.member(given, "__call__") is not None
            return Assignable.MAYBE if is_callable else Assignable.NO
        if given is None or wanted is None:
            # A third party's class is not a built-in one, but a name from its `typing` module may be a union.
            is_class = wanted is None and target.module.rpartition(".")[2].strip("_") != "typing"
            return Assignable.NO if is_class and value.module == "builtins" else Assignable.MAYBE
        if wanted in hierarchy.mro(given):
            return self._arguments(value, target, depth)
        if _is_protocol(wanted):
            names = {method.name for cls in hierarchy.mro(wanted) for method in cls.methods}
            if all(self._index.member(given, name) or hasattr(object, name) for name in names):
                return Assignable.MAYBE if target.args else Assignable.YES
        is_open = given in hierarchy.mro(wanted) or hierarchy.has_unknown_base(given) or _is_protocol(given)
        is_dictionary = types.is_a(value, types.DICT) and hierarchy.has_unknown_base(wanted)
        return Assignable.MAYBE if is_open or is_dictionary else Assignable.NO

    def _arguments(self, value: Named, target: Named, depth: int) -> Assignable:
        given, wanted = self._generics.arguments_as(value, target), target.args
        if not wanted:
            return Assignable.YES
        if not given or types.is_a(target, types.CALLABLE):
            return Assignable.MAYBE
        if types.is_a(target, types.TUPLE):
            if ELLIPSIS in wanted:
                given = tuple(arg for arg in given if arg != ELLIPSIS)
                wanted = wanted[:1] * len(given)
            elif ELLIPSIS in given:
                return Assignable.MAYBE
            elif len(given) != len(wanted):
                return Assignable.NO
        return min(
            (self.assignable(g, w, depth + 1) for g, w in zip(given, wanted, strict=False)),
            default=Assignable.YES,
        )


def _is_protocol(cls: Class) -> bool:
    return any(last_name(base) == "Protocol" for base in cls.node.bases)
