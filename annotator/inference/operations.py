"""What using a value of a known type gives: iterating it, calling a method, applying an operator."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence

from typewright import types
from typewright.annotator.inference.signatures import Signatures
from typewright.annotator.inference.slots import SlotTypes
from typewright.decorators.applied import Decorators
from typewright.index.symbols import Scope
from typewright.types import ANY, BOOL, ELLIPSIS, FLOAT, INT, NONE, STR, TUPLE, Named, Type, widened
from typewright.types.system import TypeSystem

Infer = Callable[[Scope, ast.expr], Type | None]
OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitOr: "or",
    ast.BitAnd: "and",
    ast.BitXor: "xor",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
_NUMBERS = (BOOL, INT, FLOAT)
_MAX_ITEM_TYPES = 2


class Operations:
    def __init__(self, system: TypeSystem, slots: SlotTypes, decorators: Decorators) -> None:
        self._system = system
        self.signatures = Signatures(system, slots, decorators)

    def container(self, kind: Named, *columns: Sequence[Type | None]) -> Type:
        """The container of such items. Items that are unknown or very mixed are ``Any``."""
        joined = (self.join(column) if column else None for column in columns)
        args = [
            each if each and each != NONE and len(types.members(each)) <= _MAX_ITEM_TYPES else ANY
            for each in joined
        ]
        return kind if set(args) == {ANY} else kind.of(*args, *[ELLIPSIS] * (kind == TUPLE))

    def join(self, found: Iterable[Type | None]) -> Type | None:
        """One unknown spoils it."""
        found = types.until_unknown(found)
        return None if None in found else self._system.join(filter(None, found))

    def element(self, scope: Scope, whole: Type | None) -> Type | None:
        """What iterating gives."""

        def of_one(member: Type) -> Type | None:
            found = self._system.generics.arguments_as(widened(member), types.ITERABLE)
            if not found and (iterator := self.signatures.of_method(scope, member, "__iter__", ())):
                found = self._system.generics.arguments_as(iterator, types.ITERABLE)
            return found[0] if found and found[0] != ANY else None

        return self.each(whole, of_one)

    def method_result(
        self, scope: Scope, receiver: Type | None, name: str, *arguments: Type | None
    ) -> Type | None:
        return self.each(receiver, lambda one: self.signatures.of_method(scope, one, name, arguments))

    def operation(self, scope: Scope, left: Type | None, op: ast.operator, right: Type | None) -> Type | None:
        left, right = (side and widened(types.without_none(side)) for side in (left, right))
        if left in _NUMBERS and right in _NUMBERS:
            if left == right == BOOL and isinstance(op, ast.BitAnd | ast.BitOr | ast.BitXor):
                return BOOL
            return FLOAT if FLOAT in (left, right) or isinstance(op, ast.Div) else INT
        if STR in (left, right) and isinstance(op, ast.Add | ast.Mult) and {left, right} <= {STR, INT, None}:
            return STR
        if left == STR and isinstance(op, ast.Mod):
            return STR
        if types.is_a(left, types.LIST, TUPLE) and isinstance(op, ast.Add) and isinstance(left, Named):
            filled = [side for side in (left, right) if side not in (types.LIST, TUPLE)]
            return self.container(left.of(), [self.element(scope, side) for side in filled])
        if left in _NUMBERS:
            return self.method_result(scope, right, f"__r{OPERATORS[type(op)]}__", left)
        return self.method_result(scope, left, f"__{OPERATORS[type(op)]}__", right)

    def each(self, whole: Type | None, of_one: Callable[[Type], Type | None]) -> Type | None:
        """The results for a union's members, joined. Code that uses a value has ruled ``None`` out."""
        if whole is None or whole == NONE:
            return None
        return self.join(of_one(member) for member in types.alternatives(whole) if member != NONE)
