"""The type of an attribute: declared, a property's, or whatever the class's methods assign to it."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from typewright import types
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.bodies import parent
from typewright.index.symbols import Class, Function, Scope, Variable
from typewright.types import NONE, SELF, Named, Type
from typewright.types.generics import erased, substituted

if TYPE_CHECKING:
    from typewright.annotator.inference.knowledge import Knowledge

Assignments = dict[str, list[tuple[Function, ast.Attribute]]]


class Members:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._assignments: dict[Class, Assignments] = {}

    def concrete(self, scope: Scope, type_: Type) -> Type:
        """The type with the scope's own class in place of ``Self``."""
        if SELF not in types.parts(type_):
            return type_
        owner = next((level for level in (scope, *scope.enclosing()) if isinstance(level, Class)), None)
        instance = owner and self._knowledge.generics.instance(owner)
        return substituted(type_, {SELF: instance or types.ANY})

    def class_of(self, scope: Scope, receiver: Type) -> Class | None:
        if receiver == SELF:
            return next((level for level in scope.enclosing() if isinstance(level, Class)), None)
        return self._knowledge.annotations.class_of(getattr(receiver, "kind", receiver))

    def seen_from(self, scope: Scope, receiver: Type, owner: Class, declared: Type) -> Type:
        """A type that ``owner`` declares, with the receiver's arguments for its variables and ``Self``."""
        solution = self._knowledge.generics.solution_in(self.concrete(scope, receiver), owner)
        return substituted(declared, {**solution, SELF: receiver})

    def attribute(self, scope: Scope, receiver: Type, name: str) -> Type | None:
        if name == "__class__":
            return types.TYPE.of(receiver)
        if isinstance(receiver, Named) and types.is_a(receiver, types.TYPE) and receiver.args:
            if name in ("__name__", "__qualname__", "__module__"):
                return types.STR
            receiver = receiver.args[0]
        cls = self.class_of(scope, receiver)
        found = cls and self._knowledge.dependencies.remembered(self._of_class, cls, name)
        return None if not found else self.seen_from(scope, receiver, *found)

    def declared(self, cls: Class, name: str) -> tuple[Class, Type] | None:
        """An attribute's own annotation, and the class that has it."""
        read = self._knowledge.annotations.read
        for owner in self._knowledge.index.hierarchy.mro(cls):
            for binding in owner.bindings.get(name, ()):
                if isinstance(binding, Variable) and binding.annotation:
                    found = read(owner, binding.annotation) or read(owner.parent, binding.annotation)
                    return (owner, found) if found and not types.is_qualifier(found) else None
            for method, target in self.assignments(owner).get(name, ()):
                if isinstance(statement := parent(target), ast.AnnAssign):
                    found = read(method, statement.annotation)
                    return (owner, found) if found and not types.is_qualifier(found) else None
        return None

    def assignments(self, cls: Class) -> Assignments:
        """Each ``self.name = ...`` in the class's own methods."""
        if cls not in self._assignments:
            found = self._assignments[cls] = {}
            for method in () if cls.module.is_stub else cls.methods:
                for use in method.body.loads.get(method.receiver.name, ()) if method.receiver else ():
                    if isinstance(target := parent(use), ast.Attribute) and isinstance(target.ctx, ast.Store):
                        found.setdefault(target.attr, []).append((method, target))
        return self._assignments[cls]

    def _of_class(self, cls: Class, name: str) -> tuple[Class, Type] | None:
        knowledge = self._knowledge
        member = knowledge.index.member(cls, name)
        if isinstance(member, Function) and member.owner:
            found = knowledge.type_of(Slot(member, RETURN)) if member.is_property else types.CALLABLE
            return (member.owner, found) if found else None
        if declared := self.declared(cls, name):
            return declared
        for owner in knowledge.index.hierarchy.mro(cls):
            if name in owner.bindings or name in self.assignments(owner):
                found = self._assigned(owner, name)
                return (owner, found) if found else None
        return None

    def _assigned(self, cls: Class, name: str) -> Type | None:
        """As for a checker, the constructor's value decides; ``None`` there waits for a later one."""
        knowledge = self._knowledge
        if any(base.full_name == "enum.Enum" for base in knowledge.index.hierarchy.mro(cls)[1:]):
            return knowledge.generics.instance(cls) if name in cls.bindings and name[0] != "_" else None
        values = [getattr(binding, "value", None) for binding in cls.bindings.get(name, ())]
        first = [value and knowledge.expressions.infer(cls, value) for value in values]
        later: list[Type | None] = []
        for method, target in self.assignments(cls).get(name, ()):
            if not isinstance(parent(target), ast.AugAssign):
                found = knowledge.locals.assigned(method, target)
                (first if method.name == "__init__" else later).append(found and self.concrete(method, found))
        is_settled = bool(set(first) - {NONE})
        counted = [*first, *(filter(None, later) if is_settled else later)]
        if None in counted or set(counted) <= {NONE}:
            return None
        joined = knowledge.fitting.join(filter(None, counted))
        return erased(joined, frozenset(knowledge.generics.variables(cls)))
