"""The union of several types, put simply."""

from __future__ import annotations

from collections.abc import Iterable

from typewright import types
from typewright.index.index import Index
from typewright.index.symbols import Class
from typewright.types import Literal, Named, Type, TypeVariable, union
from typewright.types.assignability import Fit, Subtyping
from typewright.types.class_members import is_protocol
from typewright.types.reading import Annotations

_COLLECTIONS = ("Collection", "Container", "Iterable", "Sequence")


class Joining:
    def __init__(
        self, index: Index, annotations: Annotations, strict: Subtyping, covariant: Subtyping
    ) -> None:
        self._index = index
        self._annotations = annotations
        self._strict, self._covariant = strict, covariant

    def join(self, types_: Iterable[Type], *, strict: bool = False) -> Type:
        """The union, without the members that another member covers.

        ``list[float]`` covers ``list[int]``, as it does for the displays that most inferred types come from.
        With ``strict`` it does not, and each of the types is assignable to the result.
        """
        whole = union(types_)
        if isinstance(whole, Named):
            return whole
        members, subtyping = types.members(whole), self._strict if strict else self._covariant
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
            if not types.is_a(member, types.CALLABLE):  # `Layer | Callable` tells a reader more
                others = [other for other in others if not types.is_a(other, types.CALLABLE)]
            if self._extends_one_of(member, others) or (
                others and not is_flag and subtyping.fit(member, union(others)) is Fit.ALWAYS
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
        return None if cls is None or cls.module.is_stdlib or is_protocol(cls) else cls
