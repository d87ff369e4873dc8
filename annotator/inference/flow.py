"""Control flow: which statements and tests come before a node."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from typewright.index.bodies import ancestors, parent
from typewright.index.endings import falls_through
from typewright.index.symbols import Function, Scope, dotted_name, last_name

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp)
_BRANCHES = (ast.If, ast.IfExp, ast.While)


def always_raises(block: Sequence[ast.stmt]) -> bool:
    return bool(block) and isinstance(block[-1], ast.Raise)


def is_placeholder(function: Function) -> bool:
    """Whether the body only stands in for one: a docstring, ``pass``, ``...`` or ``NotImplementedError``."""
    for statement in function.node.body:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(ast.Name("NotImplemented")):
                continue
            case ast.Raise(ast.expr() as error) if last_name(error).startswith("NotImplemented"):
                return True
        return "abstractmethod" in function.decorator_names and not function.body.returns
    return True


def branches(value: ast.expr) -> list[ast.expr]:
    """``a`` and ``b`` for ``a if test else b``."""
    return [*branches(value.body), *branches(value.orelse)] if isinstance(value, ast.IfExp) else [value]


def statement_of(node: ast.AST) -> ast.stmt | None:
    if isinstance(node, ast.stmt):
        return node
    for outer in ancestors(node):
        if isinstance(outer, ast.stmt):
            return outer
    return None


def block_of(statement: ast.stmt) -> list[ast.stmt]:
    """The list of statements that this one is in."""
    blocks = (getattr(parent(statement), name, ()) for name in ("body", "orelse", "finalbody"))
    for block in blocks:
        if block and block[0].lineno <= statement.lineno <= block[-1].lineno:
            return list(block) if isinstance(block, tuple) else block
    return [statement]


def holds(outer: ast.stmt | ast.expr, inner: ast.AST) -> bool:
    """Whether a node lies within another, going by their positions."""
    at = getattr(inner, "lineno", 0), getattr(inner, "col_offset", 0)
    return (outer.lineno, outer.col_offset) <= at < (outer.end_lineno or 0, outer.end_col_offset or 0)


def conditions(node: ast.AST) -> Iterator[tuple[ast.expr, bool]]:
    """The tests around a node, innermost first, each with the outcome that leads to it."""
    for outer in ancestors(node):
        if isinstance(outer, _BRANCHES) and node is not outer.test:
            taken = node is outer.body or (isinstance(outer.body, list) and node in outer.body)
            yield outer.test, taken
        elif isinstance(outer, ast.BoolOp) and isinstance(node, ast.expr):
            earlier = outer.values[: outer.values.index(node)]
            yield from ((test, isinstance(outer.op, ast.And)) for test in earlier)
        elif isinstance(outer, COMPREHENSIONS):
            tests = [] if isinstance(node, ast.comprehension) else outer.generators
            yield from ((test, True) for generator in tests for test in generator.ifs)
        node = outer


def passed_tests(statement: ast.If) -> Iterator[tuple[ast.expr, bool]]:
    """The outcomes that are certain after an ``if`` whose other branches all leave."""
    if not falls_through(statement.body):
        yield statement.test, False
        if len(statement.orelse) == 1 and isinstance(following := statement.orelse[0], ast.If):
            yield from passed_tests(following)
    elif not falls_through(statement.orelse):
        yield statement.test, True


def settled_tests(node: ast.AST, store: ast.AST | None) -> Iterator[tuple[ast.expr, bool]]:
    """The earlier tests that cannot have come out otherwise, since an attribute was last assigned.

    ``if self.a is None: self.a = make()`` counts as one that failed.
    """
    statement = statement_of(node)
    block = block_of(statement) if statement else []
    setting = statement_of(store) if store else None
    for earlier in block[: block.index(statement)] if statement in block else ():
        if setting and earlier.lineno <= setting.lineno:
            if isinstance(earlier, ast.If) and setting in earlier.body:
                yield earlier.test, False
        elif isinstance(earlier, ast.Assert):
            yield earlier.test, True
        elif isinstance(earlier, ast.If):
            yield from passed_tests(earlier)


def known_outcomes(node: ast.AST) -> Iterator[tuple[ast.expr, bool]]:
    """The tests around a node, and the earlier ones that left no other way to it, with their outcomes."""
    yield from conditions(node)
    for outer in (node, *ancestors(node)):
        if isinstance(outer, ast.stmt):
            yield from settled_tests(outer, None)


def last_store(scope: Scope, read: ast.expr, name: str) -> ast.expr | None:
    """The nearest assignment to the name, which may be dotted, that ends above the read."""
    last = name.rpartition(".")[2]
    stores: list[ast.expr] = [
        *(each for each in scope.body.stores.get(name, ()) if isinstance(each, ast.Name)),
        *(e for e in scope.body.attributes if e.attr == last and isinstance(e.ctx, ast.Store)),
    ]
    earlier = (s for s in reversed(stores) if ((statement_of(s) or s).end_lineno or 0) < read.lineno)
    return next((store for store in earlier if dotted_name(store) == name), None)


def always_precedes(statement: ast.stmt, node: ast.AST) -> bool:
    """Whether a node further down lies in the statement's own block."""
    block = block_of(statement)
    return any(outer in block for outer in ancestors(node))


def tests_for_absence(test: ast.expr) -> str:
    """``x`` for ``x is None`` and ``not x``."""
    match test:
        case ast.Compare(subject, [ast.Is() | ast.Eq()], [ast.Constant(None)]) | ast.UnaryOp(
            ast.Not(), subject
        ):
            return dotted_name(subject)
    return ""


def is_defaulted_next(statement: ast.stmt, name: str) -> bool:
    """Whether the next statement is ``if name is None: name = ...``."""
    block = block_of(statement)
    match block[block.index(statement) + 1 :][:1]:
        case [ast.If(test, [*_, ast.Assign([target])], [])]:
            return tests_for_absence(test) == dotted_name(target) == name
    return False
