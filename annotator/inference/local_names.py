"""The type of a local name at one place, from the assignments and tests that lead there."""

from __future__ import annotations

import ast
import functools
import itertools
from collections.abc import Iterable
from typing import TypeGuard

from typewright import types
from typewright.annotator.inference import containers, flow
from typewright.annotator.inference.context import Context
from typewright.annotator.inference.narrowing import narrowed, tested_classes
from typewright.annotator.inference.operations import Infer, Operations
from typewright.annotator.inference.slots import SlotTypes, as_read_back
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import ancestors, parent
from typewright.index.endings import LOOPS, falls_through
from typewright.index.symbols import Function, Kind, Parameter, Scope, Variable
from typewright.types import NEVER, Named, Type
from typewright.types.system import TypeSystem

_INLINE_SCOPES = (*flow.COMPREHENSIONS, ast.Lambda)


class Locals:
    """``NEVER`` stands for a name that is not bound yet, and None for one whose type is unknown.

    Until it is read, a container that starts empty is a ``list[Never]``, and so takes another path's items.
    """

    def __init__(self, system: TypeSystem, slots: SlotTypes, operations: Operations, infer: Infer) -> None:
        self._system, self._slots, self._operations, self._infer = system, slots, operations, infer
        self.context = Context(system)
        self._remembered = slots.dependencies.remembered
        self._place = functools.cache(_place)
        self._passed_tests = functools.cache(lambda statement: tuple(flow.passed_tests(statement)))

    def at(self, scope: Scope, node: ast.Name) -> Type | None:
        statement, inner, tests = self._place(scope, node)
        if inner is not None or statement is None:
            found = self.assigned(scope, inner) if inner else None
        else:
            found = self._remembered(self._before, scope, node.id, statement)
        for test, outcome in tests:
            found = narrowed(self._system, scope, node.id, found, test, outcome)
        return None if found == NEVER else _plain(found)

    def of_parameter(self, parameter: Parameter) -> Type | None:
        """The parameter as the body sees it on entry."""
        function = parameter.function
        if parameter is function.receiver:
            return types.TYPE.of(types.SELF) if function.takes_class else types.SELF
        declared = self._slots.value_of(Slot(function, parameter.name))
        if declared is None and function.module.is_context:
            return self._remembered(self._supplied, parameter)
        if parameter.kind is Kind.VAR_POSITIONAL:
            return types.TUPLE.of(declared, types.ELLIPSIS) if declared else types.TUPLE
        return types.DICT.of(types.STR, types.ANY) if parameter.kind is Kind.VAR_KEYWORD else declared

    def _supplied(self, parameter: Parameter) -> Type | None:
        values = self.context.values(parameter)
        return self._operations.join(self._infer(*each) for each in values) if values else None

    def assigned(self, scope: Scope, target: ast.AST) -> Type | None:
        """The type that an assignment, a loop or a ``with`` gives one of its targets."""
        holder = parent(target)
        if isinstance(scope, Function) and isinstance(target, ast.Name):
            settled = self._slots.of_variable(target)
            if settled and types.ANY not in types.members(settled):
                return settled
        match holder:
            case ast.Assign(value=value) | ast.NamedExpr(value=value):
                return self._infer(scope, value)
            case ast.AnnAssign(annotation=annotation, value=value):
                declared = self._system.annotations.read(scope, annotation)
                # We write `Any` for unknown values, and a second run must see what the first one saw.
                if declared and (types.is_qualifier(declared) or types.ANY in types.members(declared)):
                    return self._infer(scope, value) if value else None
                return declared and as_read_back(declared)
            case ast.AugAssign(ast.Name(name) as own, op, value):
                held = _plain(self._remembered(self._before, scope, name, holder))
                before = containers.as_operand(scope, own, held)
                more = containers.as_operand(scope, value, self._infer(scope, value))
                return self._operations.operation(scope, before, op, more)
            case ast.AugAssign(ast.Attribute() as attribute, op, value):
                before = self._infer(scope, attribute)
                return self._operations.operation(scope, before, op, self._infer(scope, value))
            case ast.Try() if isinstance(target, ast.ExceptHandler) and target.type:
                caught = tested_classes(self._system, scope, target.type)
                return types.union(caught) if caught else None
            case ast.For(iter=source) | ast.comprehension(iter=source):
                return self._operations.element(scope, self._infer(scope, source))
            case ast.withitem(manager):
                return self._operations.method_result(scope, self._infer(scope, manager), "__enter__")
            case ast.Tuple(targets) | ast.List(targets) if isinstance(target, ast.expr):
                if not any(isinstance(each, ast.Starred) for each in targets):
                    return self._unpacked(scope, self.assigned(scope, holder), targets.index(target))
        return None

    def _unpacked(self, scope: Scope, whole: Type | None, place: int) -> Type | None:
        def of_one(one: Type) -> Type | None:
            if isinstance(one, Named) and types.is_a(one, types.TUPLE) and types.ELLIPSIS not in one.args:
                return next((arg for arg in one.args[place : place + 1] if arg != types.ANY), None)
            return self._operations.element(scope, one)

        return self._operations.each(whole, of_one)

    def _before(self, scope: Scope, name: str, statement: ast.stmt) -> Type | None:
        block = flow.block_of(statement)
        return self._after(scope, name, block, block.index(statement) if statement in block else 0)

    def _after(self, scope: Scope, name: str, block: list[ast.stmt], count: int) -> Type | None:
        """The type once the first ``count`` statements of the block have run."""
        stores = scope.body.stores.get(name, ())
        tests: list[tuple[ast.expr, bool]] = []
        for at in range(count - 1, -1, -1):
            statement = block[at]
            if inside := [store for store in stores if flow.holds(statement, store) and _is_lasting(store)]:
                found = self._rebound(scope, name, statement, inside)
                break
            if isinstance(statement, ast.Assert):
                tests.append((statement.test, True))
            elif isinstance(statement, ast.If):
                tests += self._passed_tests(statement)
        else:
            found = self._on_entry(scope, name, block)
        for test, outcome in reversed(tests):
            found = narrowed(self._system, scope, name, found, test, outcome)
        return found

    def _rebound(self, scope: Scope, name: str, statement: ast.stmt, stores: list[ast.AST]) -> Type | None:
        if isinstance(statement, ast.If):
            blocks = [block for block in (statement.body, statement.orelse) if falls_through(block)]
            if not statement.orelse:
                before = self._remembered(self._before, scope, name, statement)
                skipped = narrowed(self._system, scope, name, before, statement.test, False)
                return self._join([skipped], (self._after(scope, name, b, len(b)) for b in blocks if b))
        elif isinstance(statement, ast.With | ast.AsyncWith):
            blocks = [statement.body]
        elif isinstance(statement, ast.Try) and _any_in(statement.finalbody, stores):
            blocks = [statement.finalbody]
        elif isinstance(statement, ast.Try):
            blocks = [statement.orelse or statement.body, *(handler.body for handler in statement.handlers)]
            blocks = [block for block in blocks if falls_through(block)]
        elif isinstance(statement, (*LOOPS, ast.Match)):
            before = self._remembered(self._before, scope, name, statement)
            return self._join([before], (self.assigned(scope, store) for store in stores))
        else:
            return self._filled(scope, name, stores[-1])
        return self._join(self._after(scope, name, block, len(block)) for block in blocks)

    def _on_entry(self, scope: Scope, name: str, block: list[ast.stmt]) -> Type | None:
        holder = parent(block[0])
        if holder is scope.node or holder is None:
            parameter = scope.parameters.get(name) if isinstance(scope, Function) else None
            is_plain = all(isinstance(each, Variable) for each in scope.bindings.get(name, ()))
            return self.of_parameter(parameter) if parameter else NEVER if is_plain else None
        statement = flow.statement_of(holder)
        if statement is None:
            return None
        stores = [store for store in scope.body.stores.get(name, ()) if flow.holds(statement, store)]
        in_header = [store for store in stores if store is holder or flow.statement_of(store) is holder]
        if in_header := list(filter(_is_lasting, in_header)):
            return self.assigned(scope, in_header[0])
        if isinstance(holder, ast.Try) and block is holder.orelse:
            return self._after(scope, name, holder.body, len(holder.body))
        found = self._remembered(self._before, scope, name, statement)
        if isinstance(statement, ast.Try) and block is not statement.body:
            # An exception may have come after any of the earlier assignments.
            end = (block[0] if holder is statement else statement.handlers[0]).lineno
            earlier = [
                store for store in stores if _is_lasting(store) and getattr(store, "lineno", end) < end
            ]
            return self._join([found], (self.assigned(scope, store) for store in earlier))
        if isinstance(holder, LOOPS) and found in (NEVER, types.NONE) and stores:
            found = self._join([found, None])  # or what an earlier turn of the loop made it
        if isinstance(holder, ast.If | ast.While):
            return narrowed(self._system, scope, name, found, holder.test, block is holder.body)
        return found

    def _filled(self, scope: Scope, name: str, target: ast.AST) -> Type | None:
        made = self.assigned(scope, target)
        is_empty = containers.is_empty(getattr(parent(target), "value", None))
        if made is not None and types.is_a(made, *containers.MAPPINGS, *containers.COLLECTIONS):
            made = self._remembered(self._contents, scope, name, made, is_empty) or made
        return made.of(NEVER) if is_empty and isinstance(made, Named) and not made.args else made

    def _contents(self, scope: Scope, name: str, made: Type, was_empty: bool) -> Type:
        uses = ((scope, use) for use in scope.body.loads.get(name, ()))
        return containers.filled(self._operations, self._infer, made, uses, was_empty=was_empty)

    def _join(self, *found: Iterable[Type | None]) -> Type | None:
        sides = containers.alternatives([(None, each) for each in itertools.chain(*found)])
        filled = {m.of() for each in sides if each for m in types.members(each) if _has_items(m)}
        members = (m for each in sides for m in (types.members(each) if each else [None]))
        return self._operations.join(
            m for m in members if m is None or _has_items(m) or _plain(m) not in filled
        )


def _has_items(member: Type) -> TypeGuard[Named]:
    return isinstance(member, Named) and member.args not in ((), (NEVER,))


def _plain(found: Type | None) -> Type | None:
    """``list`` for ``list[Never]``."""
    members = types.members(found) if found else ()
    empty = [each for each in members if isinstance(each, Named) and each.args == (NEVER,)]
    return (
        types.union(m.of() if m in empty and isinstance(m, Named) else m for m in members) if empty else found
    )


def _place(
    scope: Scope, node: ast.Name
) -> tuple[ast.stmt | None, ast.AST | None, tuple[tuple[ast.expr, bool], ...]]:
    """What no type can change: a name's statement, what binds it within that, and the tests there."""
    statement = flow.statement_of(node)
    stores = scope.body.stores.get(node.id, ())
    inner = _bound_in_expression(node, stores) if stores else None
    tests = itertools.takewhile(
        lambda each: statement and flow.holds(statement, each[0]), flow.conditions(node)
    )
    return statement, inner, tuple(tests)


def _any_in(block: list[ast.stmt], nodes: list[ast.AST]) -> bool:
    return any(flow.holds(statement, node) for statement in block for node in nodes)


def _is_lasting(store: ast.AST) -> bool:
    """Whether the binding outlives its expression, as a comprehension's or a lambda's does not."""
    return not isinstance(store, ast.arg) and not any(
        isinstance(outer, ast.comprehension) for outer in ancestors(store)
    )


def _bound_in_expression(node: ast.Name, stores: list[ast.AST] | tuple[()]) -> ast.AST | None:
    """The comprehension's target or the lambda's parameter that the name refers to, if any."""
    for outer in ancestors(node):
        if isinstance(outer, ast.stmt):
            break
        if isinstance(outer, _INLINE_SCOPES):
            is_source = not isinstance(outer, ast.Lambda) and flow.holds(outer.generators[0].iter, node)
            for store in () if is_source else stores:
                if flow.holds(outer, store):
                    return store
    return None
