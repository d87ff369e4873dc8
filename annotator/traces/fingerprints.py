"""A function's hash, which outlives ``annotate``, a formatter and a new docstring, but not a rewrite."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.annotator.traces.model import FunctionKey
from typewright.index.symbols import Function, last_name
from typewright.workspace.cache import digest

_NOT_HASHED = frozenset({"annotation", "returns", "type_comment", "type_params", "kind", "ctx"})


def key_of(function: Function) -> FunctionKey:
    return FunctionKey(function.module.name, function.qualname, digest(" ".join(_words(function.node))))


def _words(root: ast.AST) -> Iterator[str]:
    """Not ``ast.dump``, whose text differs between Python versions."""
    pending: list[object] = [root]
    while pending:  # no recursion: a long chain of operators is deeper than the stack
        match node := pending.pop():
            case ast.AnnAssign(target, _, ast.expr() as value):
                pending.append(ast.Assign([target], value))
            case ast.JoinedStr(values):  # versions split its text in different places
                yield ascii("".join(str(each.value) for each in values if isinstance(each, ast.Constant)))
                pending.append([each for each in values if not isinstance(each, ast.Constant)])
            case ast.Constant(constant):
                yield hex(constant) if isinstance(constant, int) else ascii(constant)
            case ast.AST():
                yield type(node).__name__
                fields = (getattr(node, name, None) for name in sorted(set(node._fields) - _NOT_HASHED))
                pending += [each for each in fields if each is not None and each != []]
            case list():
                kept = [each for each in node if not _does_nothing(each)]
                yield str(len(kept))
                pending += kept
            case _:
                yield ascii(node)


def _does_nothing(node: object) -> bool:
    """A docstring, a bare ``x: int``, or an ``@overload`` signature."""
    match node:
        case ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
            return True
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return "overload" in map(last_name, node.decorator_list)
    return False
