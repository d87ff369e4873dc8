"""The type of an attribute or of a module's variable: declared, a property's, or all that is stored in it.

With ``self.host = None`` in ``__init__``, ``self.host = name`` in a subclass and ``mailer.host = "a"`` in a
test, the type is ``str | None`` once ``name`` is a ``str``, and until then ``str | Any | None``.
"""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Iterator, Sequence

from typewright import types
from typewright.annotator.inference import containers, flow
from typewright.annotator.inference.attribute_roles import chosen_by_subclasses, is_placeholder
from typewright.annotator.inference.context import expects_exception
from typewright.annotator.inference.local_names import Locals
from typewright.annotator.inference.operations import Infer, Operations
from typewright.annotator.inference.slots import SlotTypes, as_read_back
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.bodies import parent
from typewright.index.calls import receiver_class
from typewright.index.mentions import Mention
from typewright.index.symbols import Class, Function, Module, Scope, Variable, dotted_name, last_name
from typewright.types import ANY, NONE, Named, Type
from typewright.types.generics import erased
from typewright.types.system import TypeSystem
from typewright.types.widening import unrelated_kinds

# A variable that takes more kinds of value than this is meant to take anything.
_MAX_MEMBERS = 3
_FALSE = types.literal(False)


class Members:
    """``observed`` gives the values that a trace saw in a class's attribute."""

    def __init__(
        self, system: TypeSystem, slots: SlotTypes, operations: Operations, local_names: Locals, infer: Infer
    ) -> None:
        self._system, self._slots, self._operations = system, slots, operations
        self._locals, self._infer = local_names, infer
        self._remembered = slots.dependencies.remembered
        self.observed: Callable[[Class, str], Sequence[Type]] = lambda cls, name: ()
        self.declared = functools.cache(self._declared)
        self.owner = functools.cache(self._owner)
        self.reads = functools.cache(_reads)
        self.is_placeholder = functools.cache(self._is_placeholder)
        self._outside_stores = functools.cache(self._find_outside_stores)

    def attribute(self, scope: Scope, receiver: Type, name: str) -> Type | None:
        if name == "__class__":
            return types.TYPE.of(receiver)
        if isinstance(receiver, Named) and types.is_a(receiver, types.TYPE) and receiver.args:
            if name in ("__name__", "__qualname__", "__module__"):
                return types.STR
            receiver = receiver.args[0]
        cls = self._system.class_of(scope, receiver)
        found = cls and self._of_class(cls, name)
        return self._system.seen_from(scope, receiver, *found) if found else None

    def stored(self, owner: Class | Module, name: str) -> Type | None:
        """All that the variable is given, with ``Any`` for the values that are not known."""
        return self._remembered(self._stored, owner, name)

    def stores_on_instances(self, cls: Class, name: str) -> list[Mention]:
        """Each ``x.name = ...`` outside the class's methods, where ``x`` is known to be an instance."""
        by_class = self._remembered(self._by_receiver, name) if self._outside_stores(name) else None
        mro = self._system.index.hierarchy.mro
        return [store for each, stores in (by_class or {}).items() if cls in mro(each) for store in stores]

    def _declared(self, cls: Class, name: str) -> tuple[Class, Type] | None:
        """An attribute's own annotation, and the class that has it."""
        for owner in self._system.index.hierarchy.mro(cls):
            if name not in owner.bindings and name not in self._system.index.stores(owner):
                continue
            written: list[tuple[Scope, ast.expr | None]] = [
                *(
                    (owner, each.annotation)
                    for each in owner.bindings.get(name, ())
                    if isinstance(each, Variable)
                ),
                *(
                    (store.scope, store.annotation)
                    for store in self._system.index.stores(owner).get(name, ())
                ),
            ]
            for scope, annotation in written:
                if annotation:
                    read = self._system.annotations.read
                    found = read(scope, annotation) or read(owner.parent, annotation)
                    return (owner, as_read_back(found)) if found and not types.is_qualifier(found) else None
        return None

    def _owner(self, cls: Class, name: str) -> Class | None:
        """The class whose first value a checker goes by: the nearest with one in its body, else the
        furthest."""
        found = None
        for ancestor in self._system.index.hierarchy.mro(cls):
            if name in ancestor.bindings:
                return chosen_by_subclasses(self._system.index, ancestor, name) or ancestor
            found = ancestor if name in self._system.index.stores(ancestor) else found
        return found

    def _is_placeholder(self, owner: Class | Module, target: ast.expr) -> bool:
        if not isinstance(owner, Class) or owner.module.is_dependency:
            return False
        return is_placeholder(self._system.index, owner, target, self.uses(owner, last_name(target)))

    def _of_class(self, cls: Class, name: str) -> tuple[Class, Type] | None:
        member = self._system.index.member(cls, name)
        if isinstance(member, Function) and member.owner:
            found = self._slots.type_of(Slot(member, RETURN)) if member.is_property else types.CALLABLE
            return (member.owner, found) if found else None
        declared, owner = self.declared(cls, name), self.owner(cls, name)
        # We write `Any` for unknown values, and a second run must see in it what the first one saw.
        if declared and (ANY not in types.members(declared[1]) or declared[0].module.is_dependency):
            return declared
        if owner is None:
            return None
        if any(base.full_name == "enum.Enum" for base in self._system.index.hierarchy.mro(owner)[1:]):
            instance = self._system.generics.instance(owner)
            return (owner, instance) if instance and name in owner.bindings and name[0] != "_" else None
        if isinstance(member, Class):
            named = self._system.annotations.of_symbol(member)
            found = named and types.TYPE.of(named)
            if not any(name in each.bindings for each in self._system.index.hierarchy.subclasses(owner)):
                return (owner, found) if found else None
        found = self.stored(owner, name)
        return (owner, found) if found else None

    def _stored(self, owner: Class | Module, name: str) -> Type | None:
        values: list[Type | None] = []
        by_tests: list[Type] = []
        are_empty, is_always_set = True, False
        for scope, target in self._targets(owner, name):
            if (settled := self._slots.of_variable(target)) and ANY not in types.members(settled):
                return settled
            if self.is_placeholder(owner, target):
                is_always_set = True
                continue
            value, holder = self._value(scope, target), parent(target)
            if isinstance(holder, ast.AugAssign) and (value is None or types.is_partial(value)):
                continue  # `+=` seldom changes a type
            if self._is_descriptor(scope, value):
                return None
            if scope.module.is_context and not owner.module.is_context:
                by_tests += types.members(self._locals.context.without_doubles(value)) if value else ()
                continue
            is_bare = value in (*containers.MAPPINGS, *containers.COLLECTIONS)
            are_empty &= not is_bare or containers.is_empty(getattr(holder, "value", None))
            is_made = isinstance(getattr(holder, "value", None), ast.Call)
            values += self._traced(owner, name) if value is None and is_made else [value]
            self._slots.dependencies.assume(self._joined(values))
        found = self._joined([*values, *self._beyond(values, by_tests)])
        if found is None or (is_always_set and (found := types.without_none(found)) == ANY):
            return None
        uses = self.uses(owner, name)
        found = types.union(
            containers.filled(self._operations, self._concrete, member, uses, was_empty=are_empty)
            for member in types.members(found)
        )
        if isinstance(owner, Class):
            own = self._system.concrete(owner, types.SELF)
            found = self._system.concrete(owner, found) if own in types.parts(found) else found
            if unrelated_kinds(self._system, found) > 1 and chosen_by_subclasses(
                self._system.index, owner, name
            ):
                return None  # users' subclasses have classes of their own
        keep = self._system.variables_in(owner)
        return types.union(erased(member, keep) or ANY for member in types.members(found))

    def _beyond(self, own: list[Type | None], by_tests: list[Type]) -> list[Type | None]:
        """What tests add: the class of an attribute that only users set, or a sign that it takes more."""
        classes = [each.of() if isinstance(each, Named) else each for each in by_tests]
        known = types.known_part(types.union(each or ANY for each in own))
        if set(own) <= {NONE}:
            return [*classes]
        is_covered = known is None or all(not self._system.is_disjoint(each, known) for each in classes)
        return [] if is_covered else [None]

    def _traced(self, owner: Class | Module, name: str) -> list[Type | None]:
        """For a value that a call makes. Its items, like a parameter's value, are up to the user."""
        seen = self.observed(owner, name) if isinstance(owner, Class) else ()
        return [each.of() if isinstance(each, Named) else each for each in seen if each != NONE] or [None]

    def _joined(self, values: list[Type | None]) -> Type | None:
        found = self._operations.join(ANY if each == types.OBJECT else each for each in values)
        if found is None or found in (NONE, types.NEVER):
            return None if found != NONE else types.union([ANY, NONE])  # someone else sets it
        others = [member for member in types.members(found) if member not in (NONE, ANY, _FALSE)]
        if not others or others == [types.BOOL]:
            return types.union(types.BOOL if each == _FALSE else each for each in types.members(found))
        merged = self._system.common_base(others) if len(others) > 1 else None
        if merged is None:
            return found if len(others) <= _MAX_MEMBERS else None
        return types.union(merged if member in others else member for member in types.members(found))

    def _value(self, scope: Scope, target: ast.expr) -> Type | None:
        """``False`` stays a literal: beside another type it means "not yet"."""
        holder = parent(target)
        if isinstance(holder, ast.Assign) and getattr(holder.value, "value", None) is False:
            return _FALSE
        found = self._locals.assigned(scope, target)
        if found and isinstance(holder, ast.Assign) and flow.is_defaulted_next(holder, dotted_name(target)):
            found = types.without_none(found)
        items = set(types.arguments(found)) if types.is_a(found, types.TUPLE) else set()
        if isinstance(scope, Class) and len(items) == 1 and ANY not in items and last_name(target)[0] != "_":
            return types.TUPLE.of(*items, types.ELLIPSIS)  # a subclass may list more or fewer
        if not receiver_class(self._system.index, scope, getattr(target, "value", target)):
            return found and self._system.concrete(scope, found)
        return self._for_every_instance(scope, getattr(holder, "value", target), found)

    def _concrete(self, scope: Scope, node: ast.expr) -> Type | None:
        return self._for_every_instance(scope, node, self._infer(scope, node))

    def _for_every_instance(self, scope: Scope, node: ast.expr, found: Type | None) -> Type | None:
        """A new instance of the receiver's own class stays ``Self``; ``self`` may be stored in any object."""
        is_new = found == types.SELF and not receiver_class(self._system.index, scope, node)
        return found if is_new else found and self._system.concrete(scope, found)

    def _is_descriptor(self, scope: Scope, value: Type | None) -> bool:
        cls = self._system.annotations.class_of(value) if isinstance(scope, Class) else None
        return cls is not None and any(
            self._system.index.member(cls, each) for each in ("__get__", "__set__")
        )

    def _targets(self, owner: Class | Module, name: str) -> Iterator[Mention]:
        """Where the variable is assigned, first values first."""
        if isinstance(owner, Module):
            for scope in (owner, *(each for each in owner.functions if name in each.body.shared)):
                yield from (
                    (scope, each) for each in scope.body.stores.get(name, ()) if isinstance(each, ast.expr)
                )
            return
        family = [owner, *self._system.index.hierarchy.subclasses(owner)]
        for cls in family:
            if not all(isinstance(binding, Variable) for binding in cls.bindings.get(name, ())):
                yield cls, ast.Name(name)  # a method or a property, which is no known value
            elif name in cls.bindings:
                yield from (
                    (cls, each) for each in cls.body.stores.get(name, ()) if isinstance(each, ast.expr)
                )
        stores = [store for cls in family for store in self._system.index.stores(cls).get(name, ())]
        for store in sorted(stores, key=lambda each: each.method.name != "__init__"):
            yield store.scope, store.target
        if not owner.module.is_dependency:
            yield from self.stores_on_instances(owner, name)

    def uses(self, owner: Class | Module, name: str) -> list[Mention]:
        if isinstance(owner, Module):
            scopes = (each for each in owner.scopes() if each is owner or name not in each.bindings)
            return [(scope, load) for scope in scopes for load in scope.body.loads.get(name, ())]
        family = [owner, *self._system.index.hierarchy.subclasses(owner)]
        return [read for cls in family for read in self.reads(cls).get(name, ())]

    def _find_outside_stores(self, name: str) -> list[Mention]:
        index = self._system.index
        return [
            (scope, node)
            for scope, node in (*index.mentions.of(name), *index.context_mentions.of(name))
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            if not receiver_class(index, scope, node.value)
            if not (scope.module.is_context and expects_exception(node))
        ]

    def _by_receiver(self, name: str) -> dict[Class, list[Mention]]:
        found: dict[Class, list[Mention]] = {}
        for scope, node in self._outside_stores(name):
            assert isinstance(node, ast.Attribute)
            for member in types.alternatives(self._infer(scope, node.value) or ANY):
                if isinstance(member, Named) and types.is_a(member, types.TYPE) and member.args:
                    member = member.args[0]
                if cls := self._system.class_of(scope, member):
                    found.setdefault(cls, []).append((scope, node))
        return found


def _reads(cls: Class) -> dict[str, list[Mention]]:
    """Each ``self.name`` that the class's own methods read."""
    found: dict[str, list[Mention]] = {}
    for method in () if cls.module.is_stub else cls.methods:
        for use in method.body.loads.get(method.receiver.name, ()) if method.receiver else ():
            if isinstance(read := parent(use), ast.Attribute) and isinstance(read.ctx, ast.Load):
                found.setdefault(read.attr, []).append((method, read))
    return found
