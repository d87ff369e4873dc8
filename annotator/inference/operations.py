"""What using a value of a known type gives: iterating it, calling a method, applying an operator."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from typewright import types
from typewright.annotator.inference.arrays import modules_with_arrays
from typewright.annotator.inference.signatures import Signatures
from typewright.annotator.inference.slots import SlotTypes
from typewright.decorators.applied import Decorators
from typewright.index.symbols import Module, Scope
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
BITWISE = (ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor)
_NUMBERS = (BOOL, INT, FLOAT)
_MAX_ITEM_TYPES = 2


class Operations:
    def __init__(self, system: TypeSystem, slots: SlotTypes, decorators: Decorators) -> None:
        self._system = system
        self.signatures = Signatures(system, slots, decorators)

    def container(self, kind: Named, *columns: Sequence[Type | None]) -> Type:
        """The container of such items. Items that are unknown or very mixed are ``Any``."""
        args = [self._item(column) for column in columns]
        return kind if set(args) == {ANY} else kind.of(*args, *[ELLIPSIS] * (kind == TUPLE))

    def _item(self, column: Sequence[Type | None]) -> Type:
        found = types.whole(self.join(column)) if column else None
        if found is None or found in (NONE, types.NEVER):
            return ANY
        members = types.members(found)
        base = self._system.common_base(members) if len(members) > 1 else None
        return base or (found if len(members) <= _MAX_ITEM_TYPES else ANY)

    def join(self, found: Iterable[Type | None]) -> Type | None:
        """The union. It has ``Any`` for the unknown ones, and is None if nothing else is left."""
        joined = types.union([each or ANY for each in found])
        known = types.known_part(joined)
        if known is None:
            return None
        return (
            self._system.join([known]) if known is joined else types.union([self._system.join([known]), ANY])
        )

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
        known = [side and types.known_part(side) for side in (left, right)]
        if known != [left, right]:
            return self._of_unknown(scope, types.whole(left), op, types.whole(right)) or self.join(
                [self.operation(scope, known[0], op, known[1]), None]
            )
        if found := self._of_unknown(scope, left, op, right):
            return found
        if left in _NUMBERS and right in _NUMBERS:
            if left == right == BOOL and isinstance(op, ast.BitAnd | ast.BitOr | ast.BitXor):
                return BOOL
            return FLOAT if FLOAT in (left, right) or isinstance(op, ast.Div) else INT
        if (left in _NUMBERS and right is None) or (right in _NUMBERS and left is None):
            return types.union([FLOAT if FLOAT in (left, right) or isinstance(op, ast.Div) else INT, ANY])
        if types.is_a(left, types.LIST, TUPLE) and isinstance(op, ast.Add) and isinstance(left, Named):
            filled = [side for side in (left, right) if side not in (types.LIST, TUPLE)]
            return self.container(left.of(), [self.element(scope, side) for side in filled])
        if left in _NUMBERS:
            return self.method_result(scope, right, f"__r{OPERATORS[type(op)]}__", left)
        return self.method_result(scope, left, f"__{OPERATORS[type(op)]}__", right)

    def _of_unknown(
        self, scope: Scope, left: Type | None, op: ast.operator, right: Type | None
    ) -> Type | None:
        """The results that one operand decides, whatever the other is."""
        for text in (STR, types.BYTES):
            is_joined = isinstance(op, ast.Add | ast.Mult) and {left, right} <= {text, INT, None}
            if (is_joined and text in (left, right)) or (left == text and isinstance(op, ast.Mod)):
                return text
        is_bitwise = isinstance(op, BITWISE) and {left, right} == {INT, None}
        return INT if is_bitwise and not self.may_hold_arrays(scope) else None

    def may_hold_arrays(self, scope: Scope) -> bool:
        """Whether an unknown value there may be one for which operators give more of the same."""
        return scope.module in self._modules_with_arrays

    @cached_property
    def _modules_with_arrays(self) -> set[Module]:
        return modules_with_arrays(self._system.index)

    def each(self, whole: Type | None, of_one: Callable[[Type], Type | None]) -> Type | None:
        """The results for a union's members, joined. Code that uses a value has ruled ``None`` out."""
        if whole is None or whole == NONE:
            return None
        members = (member for member in types.alternatives(whole) if member != NONE)
        return self.join(None if member == ANY else of_one(member) for member in members)
