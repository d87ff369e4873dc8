"""The slot that a value comes from or goes to, and whether mypy's type for the value can be trusted."""

from __future__ import annotations

import ast

from typewright.annotator.inference.parameters.reads import is_before_rebinding
from typewright.annotator.model.plan import RETURN, Slot
from typewright.annotator.verify.blame.plan_view import PlanView
from typewright.annotator.verify.sites import Site
from typewright.checkers.mypy.messages import callee_in
from typewright.index.bodies import parent
from typewright.index.calls import Callee, bind, constructor, method_of
from typewright.index.symbols import Class, Parameter, Scope, Variable

_DEEPEST = 6  # assignments to follow; it also ends `a = b; b = a`


def parameter_behind(view: PlanView, scope: Scope, node: ast.AST) -> Slot | None:
    """The parameter whose argument this expression still is."""
    if not isinstance(node, ast.Name):
        return None
    found = view.knowledge.index.lookup(scope, node.id)
    if isinstance(found, Parameter) and not found.is_variadic and is_before_rebinding(found.function, node):
        return Slot(found.function, found.name)
    return None


def slot_behind(view: PlanView, scope: Scope, node: ast.AST, depth: int = 0) -> Slot | None:
    """The parameter or the return that an expression has its type from."""
    if isinstance(node, ast.Call):
        callee = view.knowledge.callee(scope, node)
        return Slot(callee.function, RETURN) if callee and not callee.creates else None
    if isinstance(node, ast.Name) and depth < _DEEPEST:
        found = view.knowledge.index.lookup(scope, node.id)
        if isinstance(found, Variable) and found.value:
            return slot_behind(view, found.scope, found.value, depth + 1)
    return parameter_behind(view, scope, node)


def is_reliable(view: PlanView, scope: Scope, node: ast.AST, depth: int = 0) -> bool:
    """mypy keeps the first type of a name or an attribute, whatever is assigned to it later."""
    match node:
        case _ if depth > _DEEPEST:
            return False
        case ast.Name(name):
            found = view.knowledge.index.lookup(scope, name)
            if isinstance(found, Parameter):
                return is_before_rebinding(found.function, node)
            if not isinstance(found, Variable) or found.annotation:
                return True
            stores = found.scope.body.stores.get(found.name, ())
            source = found.value or getattr(found.statement, "iter", getattr(found.statement, "value", None))
            if len(stores) > 1 or _is_placeholder(source):
                return False
            return source is None or is_reliable(view, found.scope, source, depth + 1)
        case ast.Attribute(_, name):
            return _is_set_once(scope, name)
        case ast.Subscript(inner) | ast.UnaryOp(_, inner) | ast.Starred(inner):
            return is_reliable(view, scope, inner, depth)
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            return all(is_reliable(view, scope, side, depth) for side in (left, right))
        case ast.BoolOp(_, items) | ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return all(is_reliable(view, scope, item, depth) for item in items)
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


def callee_at(view: PlanView, site: Site, call: ast.Call) -> Callee | None:
    """What the call reaches, as long as that agrees with the name in mypy's message."""
    named = callee_in(site.error.message)
    found = view.knowledge.callee(site.scope, call)
    if named is None:
        return found
    name, owner = named
    if found and name in (found.function.name, found.creates and found.creates.name):
        holder = found.function.owner
        if not owner or (holder and holder.name == owner):
            return found
    index = view.knowledge.index
    if cls := class_called(view, site, owner or name):
        return method_of(index, cls, name) if owner else constructor(index, cls)
    return None


def class_called(view: PlanView, site: Site, name: str) -> Class | None:
    cls = view.knowledge.annotations.class_of(view.read(name, site))
    return cls if cls and not cls.module.is_dependency else None


def parameter_taking(callee: Callee, call: ast.Call, argument: ast.AST) -> Parameter | None:
    return next((parameter for parameter, given in bind(callee, call) if given is argument), None)
