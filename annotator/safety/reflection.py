"""The places where code looks at annotations by itself, without a reader such as ``get_type_hints``."""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Iterator

from typewright.annotator.safety.access import Access
from typewright.annotator.safety.syntax import SIGNATURE_MAKERS
from typewright.index.bodies import ancestors, parent
from typewright.index.symbols import Module, Scope, last_name

_OF_OBJECT, _OF_SIGNATURE = Access(of_fields=True, of_class=True), Access(is_signature=True)
_HOLDERS = ("__annotations__", "__annotate__", "__annotate_func__")
_ATTRIBUTES = {
    **dict.fromkeys(_HOLDERS, _OF_OBJECT),
    **dict.fromkeys(("annotation", "annotations", "return_annotation"), _OF_SIGNATURE),
}
_NAMESPACE_READER = "get_annotate_from_class_namespace"
_WORDS = ("__annotat", "annotation", "signature", "from_callable", "getfullargspec")
_READS = re.compile(
    r"__annotations__|__annotate_|annotationlib|get_type_hints|get_annotations|\.(?:return_)?annotation\b"
)
_RUNS_TEXT = re.compile(r"(?<![\w.])(?:exec|eval|compile)\(|\bexec_\(")
# `getfullargspec` gives a tuple with the annotations last.
_SPEC_LENGTH = 7


def mentions_annotations(module: Module) -> bool:
    return _READS.search(module.source.text) is not None


def reflections(module: Module) -> Iterator[tuple[Scope, ast.expr, Access]]:
    """Each expression whose annotations are read."""
    if not any(word in module.source.text for word in _WORDS):
        return
    for scope in module.scopes():
        body = scope.body
        for node in (*body.attributes, *body.calls, *itertools.chain(*body.loads.values())):
            # A subscript is in none of those lists, so it is reached from inside.
            for value in (
                node,
                *itertools.takewhile(lambda up: isinstance(up, ast.Subscript), ancestors(node)),
            ):
                if isinstance(value, ast.expr) and (access := read_of(value)):
                    yield scope, value, access
        for call in scope.body.calls:
            if last_name(call.func) in SIGNATURE_MAKERS and is_read_whole(scope, call):
                yield scope, call, _OF_SIGNATURE


def read_of(node: ast.expr) -> Access | None:
    """What the expression around this one reads of it: ``x.annotation``, ``x["__annotations__"]``..."""
    outer = parent(node)
    match outer:
        case ast.Attribute(_, "get") if isinstance(call := parent(outer), ast.Call) and call.args:
            is_read = _text(call.args[0]) in _HOLDERS and not _is_copied(call)
            return _OF_OBJECT if is_read else None
        case ast.Attribute(_, name, ast.Load()):
            pass
        case ast.Call(ast.Name("getattr" | "hasattr"), [holder, key, *_]) if holder is node:
            name = _text(key)
        case ast.Subscript(holder, key, ast.Load()) if holder is node and _text(key) in _HOLDERS:
            name = _text(key)
        case ast.Call(called, [holder]) if holder is node and last_name(called) == _NAMESPACE_READER:
            name = "__annotate__"
        case _:
            return None
    return _ATTRIBUTES[name] if name in _ATTRIBUTES and not _is_copied(outer) else None


def is_read_whole(scope: Scope, call: ast.Call) -> bool:
    """Whether the signature that the call makes is evaluated, compiled, compared or unpacked."""
    if any(k.arg == "eval_str" and getattr(k.value, "value", True) for k in call.keywords):
        return True
    match parent(call):
        case ast.Assign([ast.Name(name)]):
            return any(_depends_on_annotations(scope, use) for use in scope.body.loads.get(name, ()))
        case ast.Assign([ast.Tuple([*_, ast.Name(name)] as names)]) if len(names) == _SPEC_LENGTH:
            return name in scope.body.loads
    return _depends_on_annotations(scope, call)


def _depends_on_annotations(scope: Scope, signature: ast.expr) -> bool:
    """Its text counts only in a module that runs text. Elsewhere it is for display, as in ``help``."""
    outer = parent(signature)
    if isinstance(outer, ast.Tuple):
        outer = parent(outer)
    match outer:
        case ast.Call(called):
            is_shown = last_name(called) in ("str", "repr", "format", "print", "formatargspec")
        case ast.Compare(_, [ast.Eq() | ast.NotEq()]):
            return True
        case ast.FormattedValue() | ast.BinOp(_, ast.Mod()):
            is_shown = True
        case _:
            is_shown = False
    return is_shown and _RUNS_TEXT.search(scope.module.source.text) is not None


def _text(node: ast.expr) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _is_copied(node: ast.AST) -> bool:
    """Whether the annotations only move to another function or signature, as ``functools.wraps`` does."""
    outer = parent(node)
    if isinstance(outer, ast.keyword):
        call = parent(outer)
        return isinstance(call, ast.Call) and last_name(call) in ("Parameter", "Signature", "replace")
    statement = next((found for found in ancestors(node) if isinstance(found, ast.stmt)), None)
    return isinstance(statement, ast.Assign) and all(
        isinstance(target, ast.Attribute) and target.attr in _HOLDERS for target in statement.targets
    )
