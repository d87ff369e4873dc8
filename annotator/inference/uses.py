"""What a function's body does with a value: tests it, stores it, passes it on."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from typewright import types
from typewright.annotator.inference import flow
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.narrowing import tested_classes
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import ancestors, parent
from typewright.index.endings import LOOPS
from typewright.index.symbols import Function, Variable, dotted_name
from typewright.types import NONE, Type

_NAMED_THINGS = re.compile(r"(?:^|_)(?:kwargs|configs?|options|settings|attrs)$")


@dataclass
class Tests:
    """``demanded`` is all that an ``assert`` or a raising guard lets through; ``handled`` picks a branch.

    ``compared`` has the strings that it is compared with, where no guard lists them all.
    """

    demanded: list[Type] = field(default_factory=list)
    handled: list[Type] = field(default_factory=list)
    compared: list[Type] = field(default_factory=list)
    line: int = 0


def reads_of(inference: Inference, slot: Slot) -> list[ast.expr]:
    """The places that read a parameter while it still holds the caller's value."""
    body = slot.function.body
    if slot.name not in body.stores:
        return list(body.loads.get(slot.name, ()))
    statements = (flow.statement_of(store) for store in body.stores[slot.name])
    rebound = min(
        (s.end_lineno or 0 for s in statements if s and parent(s) is slot.function.node), default=1 << 30
    )
    return [load for load in body.loads.get(slot.name, ()) if load.lineno <= rebound]


def untouched_reads(inference: Inference, slot: Slot) -> list[ast.expr]:
    """The reads that no assignment and no ``isinstance`` test can have come before."""
    reads = inference.cached(reads_of, slot)
    tested = min((read.lineno for read in reads if _is_class_test(read)), default=1 << 30)
    early = (read for read in reads if read.lineno <= tested and not _is_class_test(read))
    return [read for read in early if is_before_rebinding(slot.function, read, but_defaults=True)]


def is_before_rebinding(function: Function, read: ast.expr, *, but_defaults: bool = False) -> bool:
    """Whether no assignment to the parameter can have run before this read of it."""
    name = dotted_name(read)
    for store in function.body.stores.get(name, ()):
        statement = flow.statement_of(store)
        if but_defaults and statement and _fills_default(statement, name):
            continue
        done = statement if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign) else store
        end = getattr(done, "end_lineno", 0), getattr(done, "end_col_offset", 0)
        around = set(ancestors(read))
        repeats = any(
            isinstance(n, ast.comprehension) or (isinstance(n, LOOPS) and n in around)
            for n in ancestors(store)
        )
        is_nested = read not in function.body.loads.get(name, ())  # such a function may run at any time
        if end <= (read.lineno, read.col_offset) or repeats or is_nested:
            return False
    return True


def _fills_default(statement: ast.stmt, name: str) -> bool:
    """``x = x or default``, or any assignment under ``if x is None``."""
    match getattr(statement, "value", None), parent(statement):
        case (ast.BoolOp(ast.Or(), [ast.Name(given), _]), _) | (
            _,
            ast.If(ast.Compare(ast.Name(given), [ast.Is()], [ast.Constant(None)])),
        ):
            return given == name
    return False


def _is_class_test(read: ast.expr) -> bool:
    call = parent(read)
    return isinstance(call, ast.Call) and getattr(call.func, "id", "") in ("isinstance", "callable", "type")


def has_text_keys(inference: Inference, slot: Slot) -> bool:
    """Whether it holds named things: by its name, by being spread, or by lookups with constant strings."""
    if _NAMED_THINGS.search(slot.name):
        return True
    keys: list[ast.expr] = []
    for read in inference.cached(reads_of, slot):
        holder = parent(read)
        match holder, parent(holder) if holder else None:
            case ast.keyword(arg=None), _:
                return True
            case (ast.Subscript(value, key), _) | (ast.Compare(key, [ast.In() | ast.NotIn()], [value]), _):
                keys += [key] if value is read else []
            case ast.Attribute(attr="get" | "pop" | "setdefault"), ast.Call(args=[key, *_]):
                keys.append(key)
    constants = [key.value for key in keys if isinstance(key, ast.Constant)]
    return bool(constants) and all(isinstance(each, str) for each in constants)


def with_copies(function: Function, reads: Sequence[ast.expr]) -> list[ast.expr]:
    """The reads, and those of the local names that they are assigned to."""
    found = list(reads)
    for read in reads:
        match parent(read):
            case ast.Assign([ast.Name(name)]):
                lines = (getattr(store, "lineno", 0) for store in function.body.stores[name])
                end = min((line for line in lines if line > read.lineno), default=1 << 30)
                found += (n for n in function.body.loads.get(name, ()) if read.lineno < n.lineno <= end)
    return found


def tests_of_slot(inference: Inference, slot: Slot) -> Tests:
    stores = (flow.statement_of(store) for store in slot.function.body.stores.get(slot.name, ()))
    rebound = min((s.lineno for s in stores if s and not _fills_default(s, slot.name)), default=1 << 30)
    return tests_of(inference, slot.function, inference.cached(reads_of, slot), rebound)


def tests_of(
    inference: Inference, function: Function, reads: Sequence[ast.expr], rebound: int = 1 << 30
) -> Tests:
    """From the line ``rebound`` on, the value may be another one, so nothing is demanded of the caller's."""
    found, seen = Tests(), set()
    for read in reads:
        holder, is_class_test = parent(read), _is_class_test(read)
        if not (isinstance(holder, ast.Compare) or (is_class_test and isinstance(holder, ast.Call))):
            continue
        subject = dotted_name(read) or ast.dump(read)
        allowed = _allowed(inference, function, subject, holder, True)
        either = allowed or _allowed(inference, function, subject, holder, False) or ()
        if is_class_test or NONE in either:
            found.handled += allowed or [NONE] * isinstance(holder, ast.Compare)
        found.compared += (
            each for each in either if isinstance(each, types.Literal) and read.lineno < rebound
        )
        statement = flow.statement_of(read)
        if statement is None or statement in seen or read.lineno >= rebound:
            continue
        seen.add(statement)
        demanded = _demanded(inference, function, subject, statement)
        is_sharper = not found.demanded or any(isinstance(each, types.Literal) for each in demanded or ())
        if demanded and is_sharper and _is_unconditional(statement, subject):
            found.demanded, found.line = demanded, statement.lineno
    if any(isinstance(each, types.Literal) for each in found.demanded):
        found.compared.clear()
    return found


def _is_unconditional(statement: ast.stmt, subject: str) -> bool:
    """Whether it runs on every call, or on every one that gives a value."""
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
        case ast.Compare(given, [op], [other]) if is_subject(given):
            if (
                isinstance(op, ast.In | ast.Eq | ast.Is)
                if outcome
                else isinstance(op, ast.NotIn | ast.NotEq | ast.IsNot)
            ):
                values = (
                    _listed(inference, function, other) if isinstance(op, ast.In | ast.NotIn) else [other]
                )
                found = list(_constants(values))
                return found if found and len(found) == len(values) else None
    return None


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
