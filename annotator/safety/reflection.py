"""The places where a project's own code looks at annotations."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.annotator.safety.origins import Access, Step
from typewright.index.bodies import ancestors, parent
from typewright.index.mentions import Mentions
from typewright.index.symbols import last_name

_OF_OBJECT, _OF_SIGNATURE = Access(of_fields=True), Access(is_signature=True)
_ATTRIBUTES = {
    "__annotations__": _OF_OBJECT,
    "annotation": _OF_SIGNATURE,
    "annotations": _OF_SIGNATURE,
    "return_annotation": _OF_SIGNATURE,
}


def reflections(mentions: Mentions) -> Iterator[Step]:
    """Each expression whose annotations are read through an attribute."""
    for scope in dict.fromkeys(scope for word in _ATTRIBUTES for scope in mentions.scopes_with(word)):
        for node in scope.body.attributes:
            if node.attr in _ATTRIBUTES and isinstance(node.ctx, ast.Load) and not _is_copied(node):
                yield scope, node.value, _ATTRIBUTES[node.attr]
        for call in scope.body.calls:
            match call:
                case ast.Call(ast.Name("getattr"), [holder, ast.Constant(str(name)), *_]) | ast.Call(
                    ast.Attribute(ast.Attribute(holder, "__dict__") | holder, "get"),
                    [ast.Constant("__annotations__" as name), *_],
                ):
                    if name in _ATTRIBUTES and not _is_copied(call):
                        yield scope, holder, _ATTRIBUTES[name]


def _is_copied(node: ast.expr) -> bool:
    """Whether the annotations only move to another function or signature, as ``functools.wraps`` does."""
    outer = parent(node)
    if isinstance(outer, ast.keyword):
        call = parent(outer)
        return isinstance(call, ast.Call) and last_name(call) in ("Parameter", "Signature", "replace")
    statement = next((found for found in ancestors(node) if isinstance(found, ast.stmt)), None)
    return isinstance(statement, ast.Assign) and all(
        isinstance(target, ast.Attribute) and target.attr == "__annotations__" for target in statement.targets
    )
