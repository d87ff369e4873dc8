"""What a function's tests on a value say about it: ``isinstance``, ``is None``, ``in ("a", "b")``."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from typewright import types
from typewright.annotator.inference import flow
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.narrowing import narrowed, tested_classes
from typewright.annotator.inference.parameters.reads import (
    fills_default,
    is_before_rebinding,
    is_class_test,
    reads_of,
)
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import ancestors, parent
from typewright.index.symbols import Function, Scope, Variable, dotted_name, last_name
from typewright.types import NONE, Type

# What `hasattr` is asking, for the attributes that mark a standard kind of value.
_HAVING: dict[str, Type] = {
    **dict.fromkeys(("read", "readline", "write"), types.special("IO")),
    **dict.fromkeys(("items", "keys"), types.MAPPING),
    "indices": types.builtin("slice"),
    "__iter__": types.ITERABLE,
    "__call__": types.CALLABLE,
    "__fspath__": types.PATH_LIKE.of(types.STR),
}


@dataclass
class Tests:
    """``demanded`` is all that an ``assert`` or a raising guard lets through; ``handled`` picks a branch.

    ``compared`` has the strings that it is compared with, where no guard lists them all.
    """

    demanded: list[Type] = field(default_factory=list)
    handled: list[Type] = field(default_factory=list)
    compared: list[Type] = field(default_factory=list)
    line: int = 0
    asks_for_class: bool = False


def tests_of_slot(inference: Inference, slot: Slot) -> Tests:
    stores = (flow.statement_of(store) for store in slot.function.body.stores.get(slot.name, ()))
    rebound = min((s.lineno for s in stores if s and not fills_default(s, slot.name)), default=1 << 30)
    return tests_of(inference, slot.function, inference.cached(reads_of, slot), rebound)


def unchecked_reads(inference: Inference, slot: Slot) -> list[ast.expr]:
    """The reads that see the caller's value where no ``isinstance`` test has picked it out."""
    function = slot.function
    reads = (read for read in inference.cached(reads_of, slot) if not is_class_test(read))
    return [r for r in reads if is_before_rebinding(function, r) and not narrowed_at(inference, function, r)]


def narrowed_at(inference: Inference, scope: Scope, read: ast.expr) -> Type | None:
    """The classes that a value has passed a test for when it gets to the read; ``Any`` for other tests."""
    for test, outcome in flow.known_outcomes(read):
        found = narrowed(inference, scope, dotted_name(read), types.OBJECT, test, outcome)
        if found not in (types.OBJECT, NONE):
            return found or types.ANY
    return None


def tests_of(
    inference: Inference,
    function: Function,
    reads: Sequence[ast.expr],
    rebound: int = 1 << 30,
    start: int = 0,
) -> Tests:
    """From the line ``rebound`` on, the value may be another one, so nothing is demanded of the caller's.

    The paths that return before the line ``start`` do not count.
    """
    found, seen = Tests(), set()
    for read in reads:
        holder, by_class = parent(read), is_class_test(read)
        if not (isinstance(holder, ast.Compare) or (by_class and isinstance(holder, ast.Call))):
            continue
        found.asks_for_class |= by_class
        if by_class and isinstance(outer := parent(holder), ast.Compare) and last_name(holder) == "type":
            holder = outer
        subject = dotted_name(read) or ast.dump(read)
        allowed = _allowed(inference, function, subject, holder, True)
        either = allowed or _allowed(inference, function, subject, holder, False) or ()
        if (by_class or NONE in either) and not _is_refused(holder):
            found.handled += either if by_class else allowed or [NONE]
        found.compared += (
            each for each in either if isinstance(each, types.Literal) and read.lineno < rebound
        )
        statement = flow.statement_of(read)
        if statement is None or statement in seen or read.lineno >= rebound:
            continue
        seen.add(statement)
        demanded = _demanded(inference, function, subject, statement)
        is_sharper = not found.demanded or any(isinstance(each, types.Literal) for each in demanded or ())
        if demanded and is_sharper and _is_unconditional(function, statement, subject, start):
            found.demanded, found.line = demanded, statement.lineno
    if any(isinstance(each, types.Literal) for each in found.demanded):
        found.compared.clear()
    return found


def _is_refused(test: ast.expr) -> bool:
    """Whether the value that the test looks for is an error: ``if x is None: raise``, ``assert x is
    not None``."""
    is_negated = isinstance(getattr(test, "ops", [None])[0], ast.IsNot | ast.NotEq)
    while isinstance(outer := parent(test), ast.UnaryOp | ast.BoolOp):
        if isinstance(outer, ast.BoolOp) and isinstance(outer.op, ast.And) != is_negated:
            return False
        test, is_negated = outer, is_negated != isinstance(outer, ast.UnaryOp)
    if isinstance(outer, ast.If):
        block = outer.orelse if is_negated else outer.body
        returns = (isinstance(node, ast.Return) for statement in block for node in ast.walk(statement))
        return flow.always_raises(block) and not any(returns)
    return isinstance(outer, ast.Assert) and is_negated


def _is_unconditional(function: Function, statement: ast.stmt, subject: str, start: int) -> bool:
    """Whether it runs on every call, or on every one that gives a value."""
    for earlier in (each for each in function.body.returns if start <= each.lineno < statement.lineno):
        if not any(flow.tests_for_absence(test) == subject and met for test, met in flow.conditions(earlier)):
            return False
    for outer in ancestors(statement):
        match outer:
            case ast.If(ast.Compare(left, [ast.IsNot()], [ast.Constant(None)]) | (ast.Name() as left), body):
                if dotted_name(left) == subject and any(flow.holds(each, statement) for each in body):
                    continue
        return False
    return True


def _demanded(
    inference: Inference, function: Function, subject: str, statement: ast.stmt
) -> list[Type] | None:
    if isinstance(statement, ast.Assert):
        return _allowed(inference, function, subject, statement.test, True)
    found: list[Type] = []
    while isinstance(statement, ast.If):
        raises = flow.always_raises(statement.body)
        allowed = _allowed(inference, function, subject, statement.test, not raises)
        if allowed is None:
            return None
        found += allowed
        if raises or flow.always_raises(statement.orelse):
            return found
        if len(statement.orelse) != 1:
            return None
        statement = statement.orelse[0]
    return None


def _allowed(
    inference: Inference, function: Function, subject: str, test: ast.expr, outcome: bool
) -> list[Type] | None:
    """All that the subject can be when the test has that outcome; None where the test does not limit it."""

    def is_subject(node: ast.expr) -> bool:
        return (dotted_name(node) or ast.dump(node)) == subject

    match test:
        case ast.UnaryOp(ast.Not(), inner):
            return _allowed(inference, function, subject, inner, not outcome)
        case ast.BoolOp(op, values):
            groups = [_allowed(inference, function, subject, value, outcome) for value in values]
            if isinstance(op, ast.And) == outcome:
                return next(filter(None, groups), None)
            return None if None in groups else [each for group in groups for each in group or ()]
        case ast.Call(ast.Name("isinstance"), [given, classes]) if outcome and is_subject(given):
            return tested_classes(inference, function, classes)
        case ast.Call(ast.Name("callable"), [given]) if outcome and is_subject(given):
            return [types.CALLABLE]
        case ast.Call(ast.Name("hasattr"), [given, ast.Constant(str(name))]) if outcome and is_subject(given):
            return [_HAVING[name]] if name in _HAVING else None
        case ast.Compare(ast.Call(ast.Name("type"), [given]), [op], [classes]) if is_subject(given):
            return tested_classes(inference, function, classes) if _is_match(op, outcome) else None
        case ast.Compare(given, [op], [other]) if is_subject(given) and _is_match(op, outcome):
            values = _listed(inference, function, other) if isinstance(op, ast.In | ast.NotIn) else [other]
            found = list(_constants(values))
            return found if found and len(found) == len(values) else None
    return None


def _is_match(op: ast.cmpop, outcome: bool) -> bool:
    """Whether that outcome of the comparison says that the left side is the right one, or among it."""
    return isinstance(op, ast.In | ast.Eq | ast.Is if outcome else ast.NotIn | ast.NotEq | ast.IsNot)


def _listed(inference: Inference, function: Function, node: ast.expr) -> list[ast.expr]:
    """The items of a literal collection, or of a name that is only ever bound to one."""
    symbol = inference.index.resolve(function, node)
    if isinstance(symbol, Variable) and symbol.value and len(symbol.scope.bindings[symbol.name]) == 1:
        is_table = isinstance(symbol.value, ast.Dict) and symbol.scope is not function  # others may add to it
        node = node if is_table else symbol.value
    if isinstance(node, ast.Dict):
        return [key or node for key in node.keys]
    return node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else []


def _constants(nodes: Sequence[ast.expr]) -> Iterator[Type]:
    for node in nodes:
        match node:
            case ast.Constant(None):
                yield NONE
            case ast.Constant(bool()):
                yield types.BOOL
            case ast.Constant(str(value)):
                yield types.literal(value)
            case ast.Constant(int()) | ast.UnaryOp(ast.USub(), ast.Constant(int())):
                yield types.INT
