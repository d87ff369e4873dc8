"""Where a value got its type, and whether mypy's word on it can be taken."""

from __future__ import annotations

import ast

from typewright.annotator.model.plan import RETURN, Slot
from typewright.annotator.verify.blame.inquiry import Inquiry
from typewright.index.bodies import ancestors, parent
from typewright.index.endings import LOOPS
from typewright.index.symbols import Function, Parameter, Scope, Variable

_DEEPEST = 6


def parameter_behind(inquiry: Inquiry, scope: Scope, node: ast.AST) -> Slot | None:
    """The parameter whose argument this expression still is."""
    if not isinstance(node, ast.Name):
        return None
    found = inquiry.knowledge.index.lookup(scope, node.id)
    if isinstance(found, Parameter) and not found.is_variadic and _is_untouched(found.function, node):
        return Slot(found.function, found.name)
    return None


def slot_behind(inquiry: Inquiry, scope: Scope, node: ast.AST, depth: int = 0) -> Slot | None:
    """The parameter or the return that an expression has its type from."""
    if isinstance(node, ast.Call):
        callee = inquiry.knowledge.callee(scope, node)
        return Slot(callee.function, RETURN) if callee and not callee.creates else None
    if isinstance(node, ast.Name) and depth < _DEEPEST:
        found = inquiry.knowledge.index.lookup(scope, node.id)
        if isinstance(found, Variable) and found.value:
            return slot_behind(inquiry, found.scope, found.value, depth + 1)
    return parameter_behind(inquiry, scope, node)


def is_reliable(inquiry: Inquiry, scope: Scope, node: ast.AST, depth: int = 0) -> bool:
    """mypy keeps the first type of a name or an attribute, whatever is assigned to it later."""
    match node:
        case _ if depth > _DEEPEST:
            return False
        case ast.Name(name):
            found = inquiry.knowledge.index.lookup(scope, name)
            if isinstance(found, Parameter):
                return _is_untouched(found.function, node)
            if not isinstance(found, Variable) or found.annotation:
                return True
            stores = found.scope.body.stores.get(found.name, ())
            source = found.value or getattr(found.statement, "iter", getattr(found.statement, "value", None))
            if len(stores) > 1 or _is_placeholder(source):
                return False
            return source is None or is_reliable(inquiry, found.scope, source, depth + 1)
        case ast.Attribute(_, name):
            return _is_set_once(scope, name)
        case ast.Subscript(inner) | ast.UnaryOp(_, inner) | ast.Starred(inner):
            return is_reliable(inquiry, scope, inner, depth)
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            return all(is_reliable(inquiry, scope, side, depth) for side in (left, right))
        case ast.BoolOp(_, items) | ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return all(is_reliable(inquiry, scope, item, depth) for item in items)
    return True


def _is_placeholder(value: ast.AST | None) -> bool:
    """``None``, or a list of them, waiting to be filled in."""
    match value:
        case ast.Constant(None) | ast.List([ast.Constant(None), *_]):
            return True
        case ast.BinOp(left, ast.Mult()) | ast.ListComp(left):
            return _is_placeholder(left)
    return False


def _is_set_once(scope: Scope, attribute: str) -> bool:
    stores = [
        node
        for function in scope.module.functions
        for node in function.body.attributes
        if node.attr == attribute and isinstance(node.ctx, ast.Store)
    ]
    return len(stores) < 2 and not any(_is_placeholder(getattr(parent(n), "value", None)) for n in stores)


def _is_untouched(function: Function, use: ast.Name) -> bool:
    """Whether no assignment to the parameter can have come before this use."""
    stores = function.body.stores.get(use.id, ())
    if stores and use not in function.body.loads.get(use.id, ()):
        return False  # in a nested function, which may run at any time
    loops = {node for node in ancestors(use) if isinstance(node, LOOPS)}
    for store in stores:
        holder = next((n for n in (store, *ancestors(store)) if isinstance(n, ast.stmt)), store)
        is_simple = isinstance(holder, ast.Assign | ast.AugAssign | ast.AnnAssign)
        done = holder if is_simple else store
        finished = getattr(done, "end_lineno", 0), getattr(done, "end_col_offset", 0)
        in_comprehension = any(isinstance(node, ast.comprehension) for node in ancestors(store))
        if finished <= (use.lineno, use.col_offset) or in_comprehension or loops & set(ancestors(store)):
            return False
    return True
