"""``return``, ``yield`` and ``nonlocal`` in a fragment that is cut from a function.

They are rewritten in place, since wrapping the block in a function would hide its names from later blocks.
``return x`` becomes ``raise _tw_any(x)``, which ends a branch and so narrows in the same way.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.snippets.code.editing import Edits
from typewright.snippets.code.lines import ANYTHING, Line


def without_function_statements(tree: ast.Module, lines: list[Line]) -> list[Line]:
    edits = Edits(lines)
    for node, depth in _function_depths(tree, 0):
        if isinstance(node, ast.Nonlocal) and depth <= 1:
            edits.replace(edits.start(node), "nonlocal", "global")
        elif isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) and not depth:
            start = edits.start(node)
            edits.replace(start, "return", f"raise {ANYTHING}(")
            edits.replace(start, "yield", f"{ANYTHING}(")
            if isinstance(node, ast.YieldFrom):
                edits.replace(edits.search("(from)", start), "from", "")
            edits.insert(edits.end(node), ")")
    return edits.applied()


def _function_depths(node: ast.AST, depth: int) -> Iterator[tuple[ast.AST, int]]:
    """Each node, with the number of functions around it."""
    depth += isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    for child in ast.iter_child_nodes(node):
        yield child, depth
        yield from _function_depths(child, depth)
