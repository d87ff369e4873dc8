"""The type of an expression, or None where it is not known. ``self`` has the type ``Self`` here."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from typewright import types
from typewright.annotator.inference import containers, flow
from typewright.annotator.inference.calls import Calls
from typewright.annotator.inference.local_names import Locals
from typewright.annotator.inference.members import Members
from typewright.annotator.inference.narrowing import narrowed
from typewright.annotator.inference.operations import OPERATORS, Operations
from typewright.annotator.inference.slots import SlotTypes, as_read_back
from typewright.decorators.wrappers import gets_attributes
from typewright.index.bodies import parent
from typewright.index.symbols import (
    Class,
    Function,
    Module,
    Parameter,
    Scope,
    Symbol,
    Variable,
    dotted_name,
)
from typewright.types import ANY, BOOL, ELLIPSIS, NONE, STR, TUPLE, Named, Type, widened
from typewright.types.generics import erased
from typewright.types.size import bounded
from typewright.types.system import TypeSystem

_ITEMS_SAMPLED = 50


class Expressions:
    def __init__(self, system: TypeSystem, slots: SlotTypes, operations: Operations) -> None:
        self._system, self._slots, self._operations = system, slots, operations
        self.locals = Locals(system, slots, operations, self.infer)
        self.members = Members(system, slots, operations, self.locals, self.infer)
        self.calls = Calls(system, slots, operations, self.locals.context, self.infer)

    def infer(self, scope: Scope, node: ast.expr) -> Type | None:
        found = self._infer(scope, node)
        return None if found is None or found == ANY else bounded(found)

    def _infer(self, scope: Scope, node: ast.expr) -> Type | None:
        match node:
            case ast.Name(name):
                if isinstance(scope, Function) and name not in scope.body.shared:
                    is_local = name in scope.parameters or name in scope.body.stores
                    if is_local:
                        return self.locals.at(scope, node)
                found = self._of_symbol(self._system.index.lookup(scope, name))
                return self._at_this_point(scope, node, name, found)
            case ast.Constant(value):
                return (
                    NONE if value is None else None if value is ... else types.builtin(type(value).__name__)
                )
            case ast.Call():
                return self._slots.dependencies.remembered(self.calls.result, scope, node)
            case ast.Attribute():
                return self._attribute(scope, node)
            case ast.Subscript():
                return self._operations.each(
                    self.infer(scope, node.value), lambda whole: self._item(scope, whole, node.slice)
                )
            case ast.JoinedStr():
                return STR
            case ast.BinOp(left, op, right):
                one, other = (containers.as_operand(scope, n, self.infer(scope, n)) for n in (left, right))
                return self._operations.operation(scope, one, op, other)
            case ast.Compare():
                return self._comparison(scope, node)
            case ast.UnaryOp(op, operand):
                return BOOL if isinstance(op, ast.Not) else self.infer(scope, operand)
            case ast.BoolOp(op, values):
                *first, last = (self.infer(scope, value) for value in values)
                if isinstance(op, ast.Or):
                    first = [each and types.without_none(each) for each in first]
                return self._operations.join([*first, last])
            case ast.IfExp(_, body, orelse):
                sides = [(branch, self.infer(scope, branch)) for branch in (body, orelse)]
                return self._operations.join(containers.alternatives(sides))
            case ast.NamedExpr(value=value):
                return self.infer(scope, value)
            case ast.Await(value):
                awaited = self.infer(scope, value)
                is_awaitable = types.is_a(awaited, types.abstract("Coroutine"), types.abstract("Awaitable"))
                return (
                    awaited.args[-1] if is_awaitable and isinstance(awaited, Named) and awaited.args else None
                )
            case ast.Lambda():
                return types.CALLABLE
            case ast.Slice():
                return types.builtin("slice")
        return self._display(scope, node)

    def _display(self, scope: Scope, node: ast.expr) -> Type | None:
        match node:
            case ast.Tuple(items) if items and not any(isinstance(item, ast.Starred) for item in items):
                found = [self.infer(scope, item) for item in items[:_ITEMS_SAMPLED]]
                if len(items) > 6:
                    return self._operations.container(TUPLE, found)
                return TUPLE.of(*(types.whole(each) or ANY for each in found))
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return self._operations.container(
                    types.builtin(type(node).__name__.lower()), self._items(scope, items)
                )
            case ast.Dict(keys, values):
                known = [self.infer(scope, key) if key else None for key in keys[:_ITEMS_SAMPLED]]
                return self._operations.container(types.DICT, known, self._items(scope, values))
            case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item):
                kinds: dict[type, Named] = {ast.ListComp: types.LIST, ast.SetComp: types.SET}
                lazy = types.abstract("AsyncIterator") if _awaits(node) else types.ITERATOR
                return self._operations.container(kinds.get(type(node), lazy), [self.infer(scope, item)])
            case ast.DictComp(key, value):
                return self._operations.container(
                    types.DICT, [self.infer(scope, key)], [self.infer(scope, value)]
                )
        return None

    def _items(self, scope: Scope, nodes: list[ast.expr]) -> list[Type | None]:
        return [
            self._operations.element(scope, self.infer(scope, node.value))
            if isinstance(node, ast.Starred)
            else self.infer(scope, node)
            for node in nodes[:_ITEMS_SAMPLED]
        ]

    def _comparison(self, scope: Scope, node: ast.Compare) -> Type | None:
        """Arrays and query builders compare to more of themselves, so ``bool`` needs plain operands."""
        name = OPERATORS.get(type(node.ops[0]))
        if name is None or len(node.ops) > 1:
            return BOOL
        sides = [types.whole(self.infer(scope, side)) for side in (node.left, node.comparators[0])]
        if not self._operations.may_hold_arrays(scope):
            own = sides[0] and self._operations.method_result(scope, sides[0], f"__{name}__", sides[1])
            return types.whole(own) or BOOL
        plain = [
            side is not None and all(map(self._compares_plainly, types.alternatives(side))) for side in sides
        ]
        if all(plain) or (any(plain) and name in ("eq", "ne") and None in sides and _is_text(sides)):
            return BOOL
        return None if plain[0] else self._operations.method_result(scope, sides[0], f"__{name}__", sides[1])

    def _compares_plainly(self, type_: Type) -> bool:
        cls = self._system.annotations.class_of(widened(type_))
        if cls is None:
            return type_ == NONE
        method = self._system.index.member(cls, "__eq__")
        is_default = method is None and not self._system.index.hierarchy.has_unknown_base(cls)
        return (
            cls.module.is_stdlib or is_default or (isinstance(method, Function) and method.module.is_stdlib)
        )

    def _attribute(self, scope: Scope, node: ast.Attribute) -> Type | None:
        if isinstance(self._system.index.resolve(scope, node.value), Module):
            return self._of_symbol(self._system.index.resolve(scope, node))
        found = self._operations.each(
            self.infer(scope, node.value), lambda one: self.members.attribute(scope, one, node.attr)
        )
        return self._at_this_point(scope, node, dotted_name(node), found)

    def _at_this_point(self, scope: Scope, node: ast.expr, name: str, declared: Type | None) -> Type | None:
        """What the last assignment to an attribute or a global, and the tests since then, leave of
        its type."""
        if not name or not isinstance(declared, types.Union):
            return declared
        found: Type | None = declared
        tests = list(flow.conditions(node))
        store = flow.last_store(scope, node, name)
        if store and isinstance(setting := parent(store), ast.Assign) and flow.always_precedes(setting, node):
            value = self.infer(scope, setting.value)
            if value is None or types.is_partial(declared):
                found = value
            else:
                found = declared if types.admits_none(value) else types.without_none(declared)
        if store:
            tests = [(test, outcome) for test, outcome in tests if test.lineno > store.lineno]
        for test, outcome in (*tests, *flow.settled_tests(node, store)) if found else ():
            found = narrowed(self._system, scope, name, found, test, outcome)
        return None if found == types.NEVER else found

    def _item(self, scope: Scope, whole: Type, key: ast.expr) -> Type | None:
        if isinstance(whole, Named) and types.is_a(whole, TUPLE, types.LIST, types.SEQUENCE, STR):
            is_fixed = types.is_a(whole, TUPLE) and ELLIPSIS not in whole.args
            if isinstance(key, ast.Slice):
                return (
                    self._operations.container(TUPLE, [self._operations.element(scope, whole)])
                    if is_fixed
                    else whole
                )
            place = getattr(types.literal_of(key), "value", None)
            if is_fixed and isinstance(place, int) and -len(whole.args) <= place < len(whole.args):
                return whole.args[place] if whole.args[place] != ANY else None
            return self._operations.element(scope, whole)
        return self._operations.signatures.of_method(scope, whole, "__getitem__", [self.infer(scope, key)])

    def _of_symbol(self, symbol: Symbol | None) -> Type | None:
        if isinstance(symbol, Parameter):
            is_rebound = symbol.name in symbol.function.body.stores
            return None if is_rebound else self.locals.of_parameter(symbol)
        if isinstance(symbol, Class):
            named = self._system.annotations.of_symbol(symbol)
            return named and erased(types.TYPE.of(self.locals.context.without_doubles(named)))
        if isinstance(symbol, Variable):
            return self._slots.dependencies.remembered(self._of_variable, symbol)
        is_function = isinstance(symbol, Function) and self._operations.signatures.is_called_as_written(
            symbol
        )
        return (
            types.CALLABLE
            if is_function
            and isinstance(symbol, Function)
            and not (symbol.is_local and gets_attributes(symbol))
            else None
        )

    def _of_variable(self, variable: Variable) -> Type | None:
        scope = variable.scope
        declared = self._system.annotations.read(scope, variable.annotation) if variable.annotation else None
        is_ours = not scope.module.is_dependency
        if declared and not types.is_qualifier(declared) and not (is_ours and ANY in types.members(declared)):
            return as_read_back(declared)
        is_plain = all(isinstance(each, Variable) for each in scope.bindings.get(variable.name, ()))
        if isinstance(scope, Module) and is_ours and is_plain:
            return self.members.stored(scope, variable.name)
        if scope.body and len(scope.bindings.get(variable.name, ())) > 1:
            return None
        found = self.infer(scope, variable.value) if variable.value else None
        return None if found == NONE else found  # a `None` here is waiting for a later value


def _is_text(sides: Sequence[Type | None]) -> bool:
    return any(side is not None and widened(side) == STR for side in sides)


def _awaits(comprehension: ast.AST) -> bool:
    return any(isinstance(n, ast.Await) or getattr(n, "is_async", 0) for n in ast.walk(comprehension))
