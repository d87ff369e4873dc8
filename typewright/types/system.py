"""The operations on one project's types that need no function's body."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

from typewright import types
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Scope
from typewright.types import SELF, Type, TypeVariable
from typewright.types.assignability import Assignable, Fit, Subtyping
from typewright.types.class_members import Members
from typewright.types.generics import Generics, erased, substituted
from typewright.types.joining import Joining
from typewright.types.reading import Annotations

_ASSIGNABLE = {
    Fit.NEVER: Assignable.NO,
    Fit.SOMETIMES: Assignable.MAYBE,
    Fit.THROUGH_ANY: Assignable.MAYBE,
    Fit.ALWAYS: Assignable.YES,
}


class TypeSystem:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.annotations = Annotations(index)
        self.generics = Generics(index, self.annotations)
        members = Members(index, self.annotations, self.generics)
        strict = Subtyping(index, self.annotations, self.generics, members)
        covariant = Subtyping(index, self.annotations, self.generics, members, is_covariant=True)
        self._fit, self._covariant_fit = strict.fit, covariant.fit
        self.join = Joining(index, self.annotations, strict, covariant).join

    def assignable(self, value: Type, target: Type) -> Assignable:
        """YES where every value of the type fits, NO where none can, else MAYBE."""
        return _ASSIGNABLE[self._fit(value, target)]

    def is_assignable(self, value: Type, target: Type) -> bool:
        return self._fit(value, target) is Fit.ALWAYS

    def is_compatible(self, value: Type, target: Type) -> bool:
        """Whether mypy accepts it. Unlike ``is_assignable``, this lets an ``Any`` in the value pass."""
        return self._fit(value, target) >= Fit.THROUGH_ANY

    def fits_covariantly(self, value: Type, target: Type) -> bool:
        """As ``is_assignable``, for a new container or a traced value: ``[1]`` is a ``list[float]`` too."""
        return self._covariant_fit(value, target) is Fit.ALWAYS

    def is_disjoint(self, value: Type, target: Type) -> bool:
        """Whether no value of the type can go where the target is wanted."""
        return self._fit(value, target) is Fit.NEVER

    def common_base(self, found: Sequence[Type]) -> Type | None:
        """The nearest class that they all extend; of standard classes, only an exception or a
        stream counts."""
        if found and all(types.is_a(each, types.TYPE) and types.arguments(each) for each in found):
            inner = self.common_base([m for each in found for m in types.members(types.arguments(each)[0])])
            return inner and types.TYPE.of(inner)
        classes = [self.annotations.class_of(each) for each in found]
        lines = [self.index.hierarchy.mro(cls) for cls in classes if cls]
        if not lines or None in classes:
            return None
        shared = set(lines[0]).intersection(*lines[1:])
        bases = [
            cls
            for cls in lines[0]
            if cls in shared and (cls in classes or not re.match(r"_|.*Mixin$", cls.name))
        ]
        # `HeadersFrame(Padding, Frame)` is a frame, and only has padding.
        named = (
            cls for cls in bases if cls in classes or lines[0][0].name.endswith(cls.name.removeprefix("Base"))
        )
        nearest = next(iter(bases), None)
        is_mixin = nearest and not self.index.hierarchy.bases(nearest) and len(bases) > 1
        base = next(named, nearest) if is_mixin else nearest
        if base is None or (base.module.is_stdlib and not base.name.endswith(("Error", "Exception", "IO"))):
            return None
        return self.annotations.of_symbol(base)

    def class_of(self, scope: Scope, receiver: Type) -> Class | None:
        if receiver == SELF:
            return next((level for level in scope.enclosing() if isinstance(level, Class)), None)
        return self.annotations.class_of(getattr(receiver, "kind", receiver))

    def concrete(self, scope: Scope, type_: Type) -> Type:
        """The type with the scope's own class in place of ``Self``."""
        if SELF not in types.parts(type_):
            return type_
        owner = next((level for level in (scope, *scope.enclosing()) if isinstance(level, Class)), None)
        return substituted(type_, {SELF: (owner and self.generics.instance(owner)) or types.ANY})

    def seen_from(self, scope: Scope, receiver: Type, owner: Class, declared: Type) -> Type:
        """A type that ``owner`` declares, with the receiver's arguments for its variables and ``Self``."""
        solution = self.generics.solution_in(
            self.concrete(scope, SELF) if receiver == SELF else receiver, owner
        )
        return substituted(declared, {**solution, SELF: receiver})

    def variables_in(self, scope: Scope) -> frozenset[Type]:
        """The type variables that have a meaning in the scope: those of the nearest class around it."""
        classes = (level for level in (scope, *scope.enclosing()) if isinstance(level, Class))
        return frozenset(
            variable for cls in itertools.islice(classes, 1) for variable in self.generics.variables(cls)
        )

    def rebind_to_scope(self, function: Function, type_: Type, origin: Scope) -> Type | None:
        """A type from another scope, without the ``Self`` and type variables that mean nothing here."""
        if not any(isinstance(part, TypeVariable) or part == SELF for part in types.parts(type_)):
            return None if type_ == types.ANY else type_
        is_same_class = origin.parent is function.parent and function.receiver is not None
        return erased(type_ if is_same_class else self.concrete(origin, type_), self.variables_in(function))
