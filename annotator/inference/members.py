"""The type of an attribute: declared, a property's, or whatever the class's methods assign to it."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.inference.local_names import Locals
from typewright.annotator.inference.operations import Infer
from typewright.annotator.inference.slots import SlotTypes
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.bodies import parent
from typewright.index.symbols import Class, Function, Scope, Variable
from typewright.types import NONE, Named, Type
from typewright.types.generics import erased
from typewright.types.system import TypeSystem


class Members:
    def __init__(self, system: TypeSystem, slots: SlotTypes, local_names: Locals, infer: Infer) -> None:
        self._system, self._slots, self._locals, self._infer = system, slots, local_names, infer

    def attribute(self, scope: Scope, receiver: Type, name: str) -> Type | None:
        if name == "__class__":
            return types.TYPE.of(receiver)
        if isinstance(receiver, Named) and types.is_a(receiver, types.TYPE) and receiver.args:
            if name in ("__name__", "__qualname__", "__module__"):
                return types.STR
            receiver = receiver.args[0]
        cls = self._system.class_of(scope, receiver)
        found = cls and self._slots.dependencies.remembered(self._of_class, cls, name)
        return None if not found else self._system.seen_from(scope, receiver, *found)

    def declared(self, cls: Class, name: str) -> tuple[Class, Type] | None:
        """An attribute's own annotation, and the class that has it."""
        read = self._system.annotations.read
        for owner in self._system.index.hierarchy.mro(cls):
            for binding in owner.bindings.get(name, ()):
                if isinstance(binding, Variable) and binding.annotation:
                    found = read(owner, binding.annotation) or read(owner.parent, binding.annotation)
                    return (owner, found) if found and not types.is_qualifier(found) else None
            for store in self._system.index.stores(owner).get(name, ()):
                if store.annotation:
                    found = read(store.scope, store.annotation)
                    return (owner, found) if found and not types.is_qualifier(found) else None
        return None

    def _of_class(self, cls: Class, name: str) -> tuple[Class, Type] | None:
        member = self._system.index.member(cls, name)
        if isinstance(member, Function) and member.owner:
            found = self._slots.type_of(Slot(member, RETURN)) if member.is_property else types.CALLABLE
            return (member.owner, found) if found else None
        if declared := self.declared(cls, name):
            return declared
        for owner in self._system.index.hierarchy.mro(cls):
            if name in owner.bindings or name in self._system.index.stores(owner):
                found = self._assigned(owner, name)
                return (owner, found) if found else None
        return None

    def _assigned(self, cls: Class, name: str) -> Type | None:
        """As for a checker, the constructor's value decides; ``None`` there waits for a later one."""
        if any(base.full_name == "enum.Enum" for base in self._system.index.hierarchy.mro(cls)[1:]):
            return self._system.generics.instance(cls) if name in cls.bindings and name[0] != "_" else None
        values = [getattr(binding, "value", None) for binding in cls.bindings.get(name, ())]
        first = [value and self._infer(cls, value) for value in values]
        later: list[Type | None] = []
        for _, method, target, *_ in self._system.index.stores(cls).get(name, ()):
            if not isinstance(parent(target), ast.AugAssign):
                found = self._locals.assigned(method, target)
                (first if method.name == "__init__" else later).append(
                    found and self._system.concrete(method, found)
                )
        is_settled = bool(set(first) - {NONE})
        counted = [*first, *(filter(None, later) if is_settled else later)]
        if None in counted or set(counted) <= {NONE}:
            return None
        joined = self._system.join(filter(None, counted))
        return erased(joined, frozenset(self._system.generics.variables(cls)))
