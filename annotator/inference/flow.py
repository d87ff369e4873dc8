"""Control flow: where a block ends, and which statements come before a node."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from typewright.project.bodies import ancestors, parent
from typewright.project.symbols import Function, dotted_name, last_name

_EXITS = frozenset({"sys.exit", "os._exit", "os.abort", "exit"})
LOOPS = (ast.For, ast.AsyncFor, ast.While)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp)
_BRANCHES = (ast.If, ast.IfExp, ast.While)


def falls_through(block: Sequence[ast.stmt]) -> bool:
    """Whether control can run off the end of the block."""
    return all(map(_completes, block))


def _completes(statement: ast.stmt) -> bool:
    match statement:
        case ast.Return() | ast.Raise() | ast.Continue() | ast.Break():
            return False
        case ast.Expr(ast.Call(called)):
            return dotted_name(called) not in _EXITS and last_name(called) != "assert_never"
        case ast.If(_, body, orelse):
            return falls_through(orelse) or falls_through(body)
        case ast.Assert(ast.Constant(value)):
            return bool(value)
        case ast.With() | ast.AsyncWith():
            swallows = any(last_name(item.context_expr) == "suppress" for item in statement.items)
            return swallows or falls_through(statement.body)
        case ast.Try() | ast.TryStar():
            blocks = [[*statement.body, *statement.orelse], *(handler.body for handler in statement.handlers)]
            return any(map(falls_through, blocks)) and falls_through(statement.finalbody)
        case ast.While() | ast.For() | ast.AsyncFor():
            endless = isinstance(statement, ast.While) and bool(
                getattr(statement.test, "value", 0) in (True,)
            )
            return (not endless and falls_through(statement.orelse)) or _breaks(statement.body)
        case ast.Match(_, [*_, ast.match_case(ast.MatchAs(None), None)] as cases):
            return any(falls_through(case.body) for case in cases)
    return True


def _breaks(block: Sequence[ast.AST]) -> bool:
    return any(
        isinstance(node, ast.Break)
        or _breaks(node.orelse if isinstance(node, LOOPS) else [*ast.iter_child_nodes(node)])
        for node in block
        if not isinstance(node, ast.expr)
    )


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


def settled_tests(node: ast.AST, name: str) -> Iterator[tuple[ast.expr, bool]]:
    """The earlier tests that cannot have come out otherwise, for the attribute with that dotted name.

    ``if self.a is None: self.a = make()`` counts as one that failed.
    """
    statement = statement_of(node)
    block = block_of(statement) if statement else []
    for earlier in block[: block.index(statement)] if statement in block else ():
        if isinstance(earlier, ast.Assert):
            yield earlier.test, True
        elif isinstance(earlier, ast.If) and (
            not falls_through(earlier.body) or _assigns(earlier.body, name)
        ):
            yield earlier.test, False


def _assigns(block: Sequence[ast.stmt], name: str) -> bool:
    return any(isinstance(each, ast.Assign) and name in map(dotted_name, each.targets) for each in block)
