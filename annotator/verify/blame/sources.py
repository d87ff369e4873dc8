"""The annotations that give an expression its type.

In ``self.limit + 1``, with ``self.limit = limit`` in the constructor, the origin of the left operand is the
attribute if the plan annotates it, and else the constructor's parameter.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright import types
from typewright.annotator.model.plan import RETURN, Slot, VariableSlot, slots_of
from typewright.annotator.verify.blame.origins import callee_at, parameter_taking
from typewright.annotator.verify.blame.plan_view import PlanView
from typewright.annotator.verify.sites import Site
from typewright.checkers.mypy.messages import Kind
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Parameter, Scope, Variable

Source = Slot | VariableSlot
_DEEPEST = 8  # expressions and assignments to follow; it also ends `a = b; b = a`


def operands_of(site: Site) -> list[ast.AST]:
    """The expressions whose types mypy objects to."""
    said, node = site.error.parsed, site.node
    match said.kind, node:
        case Kind.NO_ATTRIBUTE, ast.Attribute(value, said.name):
            return [value]
        case (Kind.NOT_INDEXABLE, ast.Subscript(value)) | (Kind.NOT_CALLABLE, ast.Call(value)):
            return [value]
        case Kind.NOT_CONTAINER, ast.Compare():
            return [node.comparators[-1]]
        case Kind.NO_OVERLOAD, ast.Call():
            return [*node.args]
        case _, (ast.Return(value) | ast.Assign(_, value) | ast.Starred(value) | ast.Yield(value)) if value:
            return [value]
    for outer in reversed(site.chain[-2:]) if site.error.code == "operator" else ():
        match outer:
            case (
                ast.BinOp(left, _, right) | ast.Compare(left, _, [right, *_]) | ast.AugAssign(left, _, right)
            ):
                return [left, right]
            case ast.UnaryOp(_, operand):
                return [operand]
    return [node]


def receiving_parameter(view: PlanView, site: Site) -> Slot | None:
    """The parameter that refuses an argument."""
    if site.error.code not in ("arg-type", "list-item"):
        return None
    for place in range(len(site.chain) - 2, 0, -1):
        call, given = site.chain[place : place + 2]
        if isinstance(call, ast.Call):
            callee = callee_at(view, site, call)
            value = given.value if isinstance(given, ast.keyword) else given
            found = callee and parameter_taking(callee, call, value)
            return Slot(found.function, found.name) if found else None
    return None


def causes_of(view: PlanView, site: Site) -> list[Source]:
    """The planned annotations whose very types the error is about."""
    found = [receiving_parameter(view, site), *(origin(view, site.scope, each) for each in operands_of(site))]
    match site.error.parsed.kind, site.statement:
        case Kind.ASSIGNMENT, (ast.Assign([ast.Name() as target]) | ast.AugAssign(ast.Name() as target)):
            found.append(origin(view, site.scope, target))
        case ((Kind.RETURN_VALUE | Kind.MISSING_RETURN), _) if function := site.header or site.function:
            found.append(Slot(function, RETURN))
    return [each for each in found if each and view.decision(each)]


def origin(view: PlanView, scope: Scope, node: ast.AST, depth: int = 0) -> Source | None:
    """The slot whose type the expression has, through variables that the plan leaves bare."""
    knowledge = view.knowledge
    match node:
        case ast.Await(inner):
            return origin(view, scope, inner, depth)
        case ast.Call():
            callee = knowledge.callee(scope, node)
            return Slot(callee.function, RETURN) if callee and not callee.creates else None
        case ast.Name(name) if isinstance(found := knowledge.index.lookup(scope, name), Parameter):
            return Slot(found.function, found.name)
        case ast.Attribute(receiver, name) if cls := _class_of(view, scope, receiver):
            if isinstance(getter := knowledge.index.member(cls, name), Function):
                return Slot(getter, RETURN) if getter.is_property else None
    variable = declaration_of(view, scope, node)
    if variable is None or variable in view.plan.variables or depth > _DEEPEST:
        return variable
    value = variable.value
    return origin(view, variable.scope, value, depth + 1) if value else variable


def sources(view: PlanView, scope: Scope, node: ast.AST, depth: int = 0) -> Iterator[Source]:
    """Every slot that the expression's type may depend on, the nearest first."""
    if depth > _DEEPEST:
        return
    if found := origin(view, scope, node):
        yield found
    if isinstance(node, ast.Attribute) and (variable := declaration_of(view, scope, node)):
        # mypy infers an attribute only in a method that has an annotation.
        yield from slots_of(variable.scope) if isinstance(variable.scope, Function) else ()
    symbol = view.knowledge.index.lookup(scope, node.id) if isinstance(node, ast.Name) else None
    if isinstance(symbol, Variable):
        first = symbol.scope.bindings[symbol.name][0]
        statement = getattr(first, "statement", None)
        given = [getattr(statement, name, None) for name in ("value", "iter")]
        scope, inner = symbol.scope, [*filter(None, given), *getattr(statement, "items", ())]
    else:
        inner = [node.func] if isinstance(node, ast.Call) and found else list(ast.iter_child_nodes(node))
    for each in inner:
        if not isinstance(each, ast.stmt):
            yield from sources(view, scope, each, depth + 1)


def declaration_of(view: PlanView, scope: Scope, node: ast.AST) -> VariableSlot | None:
    """The assignment from which mypy takes the type of a variable or an attribute that is bare."""
    index = view.knowledge.index
    if isinstance(node, ast.Attribute) and not isinstance(index.resolve(scope, node.value), Module):
        cls = _class_of(view, scope, node.value)
        return attribute_declaration(index, cls, node.attr) if cls else None
    found = index.resolve(scope, node) if isinstance(node, ast.expr) else None
    return _first_binding(found.scope, found.name) if isinstance(found, Variable) else None


def attribute_declaration(index: Index, cls: Class, name: str) -> VariableSlot | None:
    """A class's body declares an attribute anew; its methods do so only where no base has it."""
    line = index.hierarchy.mro(cls)
    if owner := next((each for each in line if name in each.bindings), None):
        return _first_binding(owner, name)
    stores = [
        found for each in line if not each.module.is_dependency if (found := index.stores(each).get(name))
    ]
    if not stores or any(store.annotation for group in stores for store in group):
        return None
    first = min(stores[-1], key=lambda store: store.statement.lineno)
    if isinstance(first.statement, ast.Assign):
        return VariableSlot(first.scope, first.statement, first.target)
    return None


def _first_binding(scope: Scope, name: str) -> VariableSlot | None:
    bound = [each for each in scope.bindings[name] if isinstance(each, Variable) and not each.annotation]
    if len(bound) < len(scope.bindings[name]):
        return None
    statement = min((each.statement for each in bound), key=lambda each: each.lineno)
    if not isinstance(statement, ast.Assign):
        return None
    targets = (node for target in statement.targets for node in getattr(target, "elts", [target]))
    named = (node for node in targets if isinstance(node, ast.Name) and node.id == name)
    return next((VariableSlot(scope, statement, node) for node in named), None)


def _class_of(view: PlanView, scope: Scope, receiver: ast.expr) -> Class | None:
    if isinstance(named := view.knowledge.index.resolve(scope, receiver), Class):
        return named
    found = view.knowledge.infer(scope, receiver)
    found = found and types.without_none(found)
    if isinstance(found, types.Named) and types.is_a(found, types.TYPE) and found.args:
        found = found.args[0]
    return view.knowledge.annotations.class_of(found)
