"""Whether a block of statements can run to its end."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from typewright.index.symbols import dotted_name, last_name

LOOPS = (ast.For, ast.AsyncFor, ast.While)
_EXITS = frozenset({"sys.exit", "os._exit", "os.abort", "exit"})


def falls_through(block: Sequence[ast.stmt], is_exit: Callable[[ast.Call], bool] | None = None) -> bool:
    """Whether control can run off the end of the block. ``is_exit`` is asked about calls that end a block."""
    for statement in block:
        if type(statement) is not ast.Assign and not _completes(statement, is_exit):
            return False
    last = block[-1].value if block and isinstance(block[-1], ast.Expr) else None
    return not (is_exit and isinstance(last, ast.Call) and is_exit(last))


def _completes(statement: ast.stmt, is_exit: Callable[[ast.Call], bool] | None) -> bool:
    match statement:
        case ast.Return() | ast.Raise() | ast.Continue() | ast.Break():
            return False
        case ast.Expr(ast.Call(called)):
            return dotted_name(called) not in _EXITS and last_name(called) != "assert_never"
        case ast.If(_, body, orelse):
            return falls_through(orelse, is_exit) or falls_through(body, is_exit)
        case ast.Assert(ast.Constant(value)):
            return bool(value)
        case ast.With() | ast.AsyncWith():
            swallows = any(last_name(item.context_expr) == "suppress" for item in statement.items)
            return swallows or falls_through(statement.body, is_exit)
        case ast.Try() | ast.TryStar():
            blocks = [[*statement.body, *statement.orelse], *(handler.body for handler in statement.handlers)]
            return any(falls_through(b, is_exit) for b in blocks) and falls_through(statement.finalbody)
        case ast.While() | ast.For() | ast.AsyncFor():
            endless = isinstance(statement, ast.While) and getattr(statement.test, "value", 0) == 1
            return (not endless and falls_through(statement.orelse, is_exit)) or _breaks(statement.body)
        case ast.Match(_, [*_, ast.match_case(ast.MatchAs(None), None)] as cases):
            return any(falls_through(case.body, is_exit) for case in cases)
    return True


def _breaks(block: Sequence[ast.AST]) -> bool:
    return any(
        isinstance(node, ast.Break)
        or _breaks(node.orelse if isinstance(node, LOOPS) else [*ast.iter_child_nodes(node)])
        for node in block
        if not isinstance(node, ast.expr)
    )
