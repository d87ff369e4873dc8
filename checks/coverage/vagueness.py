"""Whether an annotation says only ``Any``, under whatever name."""

from __future__ import annotations

import ast

from typewright.index.index import Index
from typewright.index.symbols import Scope, Variable, last_name
from typewright.workspace.source import quoted_expression

_ANY = frozenset({"typing.Any", "typing_extensions.Any", "_typeshed.Incomplete"})


def says_any(index: Index, scope: Scope, annotation: ast.expr) -> bool:
    """``Any | None`` lets everything through as well; ``list[Any]`` does not."""
    pending = [(scope, annotation)]
    aliases: set[Variable] = set()
    while pending:
        scope, node = pending.pop()
        inner: list[ast.expr] = []
        match node:
            case ast.Name() | ast.Attribute():
                symbol = index.resolve(scope, node)
                if getattr(symbol, "full_name", "") in _ANY:
                    return True
                if isinstance(symbol, Variable) and symbol.value and symbol not in aliases:
                    aliases.add(symbol)
                    scope, inner = symbol.scope, [symbol.value]
            case ast.Constant(str(text)):
                inner = [parsed] if (parsed := quoted_expression(text)) else []
            case ast.BinOp(left, ast.BitOr(), right):
                inner = [left, right]
            case ast.Subscript(head, argument) if last_name(head) in ("Optional", "Union", "Annotated"):
                members = argument.elts if isinstance(argument, ast.Tuple) else [argument]
                inner = members[:1] if last_name(head) == "Annotated" else members
        pending += [(scope, part) for part in inner]
    return False
