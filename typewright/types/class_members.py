"""The declared types of an object's methods, properties and attributes. What has no annotation is ``Any``."""

from __future__ import annotations

import ast
from functools import cache
from typing import NamedTuple

from typewright import types
from typewright.index.fields import generated_constructor
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Scope, Variable, last_name
from typewright.types import ANY, SELF, Named, Type, TypeVariable
from typewright.types.callables import Signature, TypedParameter, callable_signature, signature_of
from typewright.types.generics import Generics, substituted
from typewright.types.reading import Annotations

_KEEPING_SIGNATURE = frozenset(
    "abstractmethod classmethod deprecated final overload override staticmethod type_check_only".split()
)
_NOT_PROTOCOL_MEMBERS = frozenset(
    "__abstractmethods__ __annotations__ __class_getitem__ __dict__ __doc__ __init__ __module__ __new__ "
    "__slots__ __subclasshook__ __weakref__".split()
)


class Attribute(NamedTuple):
    """A variable or a property."""

    type: Type
    is_settable: bool


class Method(NamedTuple):
    """One signature for each overload, without the receiver, beside the type that its ``self`` declares."""

    overloads: tuple[tuple[Type, Signature], ...]


Member = Attribute | Method


class Members:
    def __init__(self, index: Index, annotations: Annotations, generics: Generics) -> None:
        self._index = index
        self._annotations = annotations
        self._generics = generics
        self._declared = cache(self._find_declared)
        self.protocol_names = cache(self._protocol_names)

    def of(self, instance: Named, name: str, self_type: Type | None = None) -> Member | None:
        """The member, with the instance's arguments for its class's variables and ``Any`` for a method's."""
        cls = self._annotations.class_of(instance)
        if cls is None or (declared := self._declared(cls, name)) is None:
            return None
        owner, member = declared
        solution = {**self._generics.solution_in(instance, owner), SELF: self_type or instance}

        def solve(part: Type) -> Type:
            return solution.get(part, ANY if isinstance(part, TypeVariable) else part)

        def solved(type_: Type) -> Type:
            return types.transformed(type_, solve)

        if isinstance(member, Attribute):
            return Attribute(solved(member.type), member.is_settable)
        return Method(tuple((solved(receiver), each.mapped(solved)) for receiver, each in member.overloads))

    def has(self, cls: Class, name: str) -> bool:
        return self._declared(cls, name) is not None

    def constructors(self, instance: Type) -> list[Signature]:
        """The signatures of a call of the instance's class."""
        if (
            isinstance(instance, TypeVariable)
            and (bound := self._generics.declaration(instance).bound) != types.OBJECT
        ):
            return [each._replace(result=instance) for each in self.constructors(bound)]
        cls, hierarchy = self._annotations.class_of(instance), self._index.hierarchy
        unknown = [Signature((), instance, is_open=True)]
        if cls is None or instance == ANY or not isinstance(instance, Named):
            return unknown
        if generated := generated_constructor(self._index, cls):
            fields = [
                TypedParameter(f.name, f.kind, self._attribute_type(instance, f.name), f.default is not None)
                for f in generated.parameters
            ]
            return [signature_of(fields, instance)]
        for ancestor in hierarchy.known_mro(cls):
            if name := next((name for name in ("__init__", "__new__") if name in ancestor.bindings), None):
                method = self.of(instance, name)
                overloads = method.overloads if isinstance(method, Method) else ()
                return [each._replace(result=instance) for _, each in overloads] or unknown
            if ancestor.node.decorator_list and not ancestor.module.is_stub:
                return unknown  # the decorator may add one
        return unknown if hierarchy.has_unknown_base(cls) else [Signature((), instance)]

    def tuple_shape(self, instance: Named) -> Named | None:
        """``tuple[int, str]`` for a named tuple with such fields, or for a subclass of that tuple type."""
        cls = self._annotations.class_of(instance)
        for ancestor in self._index.hierarchy.mro(cls) if cls else ():
            for base in self._generics.bases(ancestor):
                if types.is_a(base, types.TUPLE) and base.args:
                    solution = self._generics.solution_in(instance, ancestor)
                    return base.of(*(substituted(arg, solution) for arg in base.args))
                if base.name == "NamedTuple":
                    bindings = (bound[0] for bound in ancestor.bindings.values())
                    fields = (
                        each.name for each in bindings if isinstance(each, Variable) and each.annotation
                    )
                    return types.TUPLE.of(*(self._attribute_type(instance, name) for name in fields))
        return None

    def _attribute_type(self, instance: Named, name: str) -> Type:
        member = self.of(instance, name)
        return member.type if isinstance(member, Attribute) else ANY

    def _protocol_names(self, protocol: Class) -> list[str]:
        declaring = filter(is_protocol, self._index.hierarchy.mro(protocol))
        names = dict.fromkeys(name for cls in declaring for name in cls.bindings)
        return [name for name in names if name not in _NOT_PROTOCOL_MEMBERS]

    def _find_declared(self, cls: Class, name: str) -> tuple[Class, Member] | None:
        """The member as it is written, and the class that has it."""
        is_inherited = name != "__hash__" or not is_protocol(cls)  # a list is `Sized`, but has no hash
        root = self._annotations.class_of(types.OBJECT) if is_inherited else None
        for owner in filter(None, [*self._index.hierarchy.mro(cls), root]):
            symbol = self._index.member(owner, name) if name in owner.bindings else None
            if isinstance(symbol, Function) and symbol.owner is owner:
                return owner, self._function(symbol)
            if isinstance(symbol, Variable) and symbol.annotation:
                is_final = last_name(symbol.annotation) == "Final"
                declared = self._read(owner, symbol.annotation)
                return owner, Attribute(declared, not is_final and not _is_frozen(owner))
            stores = () if owner.module.is_stub else self._index.stores(owner).get(name, ())
            if typed := next((store for store in stores if store.annotation), None):
                return owner, Attribute(self._read(typed.scope, typed.annotation), True)
            if stores or name in owner.bindings:
                value = symbol.value if isinstance(symbol, Variable) else None
                is_disabled = (
                    name.startswith("__") and isinstance(value, ast.Constant) and value.value is None
                )
                return owner, Attribute(types.NONE if is_disabled else ANY, True)  # `__hash__ = None`
        return None

    def _function(self, function: Function) -> Member:
        if function.is_property:
            namesakes = function.parent.bindings.get(function.name, ())
            has_setter = any(isinstance(f, Function) and "setter" in f.decorator_names for f in namesakes)
            is_cached = "cached_property" in function.decorator_names
            return Attribute(self._signature(function)[1].result, has_setter or is_cached)
        return Method(tuple(map(self._signature, function.overloads or [function])))

    def _signature(self, function: Function) -> tuple[Type, Signature]:
        if not function.is_property and not function.decorator_names <= _KEEPING_SIGNATURE:
            return ANY, callable_signature(types.CALLABLE)
        parameters = [
            TypedParameter(p.name, p.kind, self._read(function, p.node.annotation), p.default is not None)
            for p in function.arguments
        ]
        result = self._read(function, function.node.returns)
        if function.is_async and not function.body.yields:
            result = types.abstract("Coroutine", ANY, ANY, result)
        signature = signature_of(parameters, result)
        if function.receiver is None or function.takes_class:
            return ANY, signature
        receiver = self._read(function, function.receiver.node.annotation)
        if isinstance(receiver, TypeVariable):  # `def copy(self: T) -> T`
            return ANY, signature.mapped(lambda type_: substituted(type_, {receiver: SELF}))
        return receiver, signature

    def _read(self, scope: Scope, annotation: ast.expr | None) -> Type:
        if annotation is None:
            return ANY
        if isinstance(scope, Function):
            declared = self._annotations.read_in_signature(scope, annotation)
        else:
            declared = self._annotations.read(scope, annotation)
        is_unknown = declared is None or types.is_qualifier(declared) or types.is_a(declared, types.UNPACK)
        return declared if declared and not is_unknown else ANY


def is_protocol(cls: Class) -> bool:
    return any(last_name(base) == "Protocol" for base in cls.node.bases)


def _is_frozen(cls: Class) -> bool:
    """Whether it is a named tuple or a frozen dataclass."""
    options = (k for call in cls.node.decorator_list if isinstance(call, ast.Call) for k in call.keywords)
    return any(last_name(base) == "NamedTuple" for base in cls.node.bases) or any(
        option.arg == "frozen" and getattr(option.value, "value", None) is True for option in options
    )
