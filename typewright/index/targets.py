"""What value an expression has, found by following assignments and ``return`` where names alone do not say.

After ``app = make_app()``, where that returns ``App()``, ``app.route`` is the callee ``App.route``.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass

from typewright.index.calls import Callee, receiver_class
from typewright.index.index import Index
from typewright.index.symbols import Class, External, Function, Parameter, Scope, Symbol, Variable

# Assignments can form cycles, and real chains are far shorter than this.
_MAX_STEPS = 12


@dataclass(frozen=True, slots=True)
class Instance:
    cls: Class


# A string names something outside the project. What that makes goes under the same name, so that
# `app.get` is `fastapi.FastAPI.get` after `app = FastAPI()`.
Target = Callee | Class | Instance | str


def target_of(index: Index, scope: Scope, node: ast.expr, steps: int = _MAX_STEPS) -> Target | None:
    if steps == 0:
        return None
    if isinstance(node, ast.Call):
        maker = target_of(index, scope, node.func, steps - 1)
        if isinstance(maker, Callee):
            returned = [r.value for r in maker.function.body.returns if r.value]
            made = target_of(index, maker.function, returned[-1], steps - 1) if returned else None
            return made if isinstance(made, Instance | str) else None
        return Instance(maker) if isinstance(maker, Class) else maker if isinstance(maker, str) else None
    if owner := receiver_class(index, scope, node):
        return Instance(owner)
    if symbol := index.resolve(scope, node):
        return _of_symbol(index, symbol, False, steps)
    if isinstance(node, ast.Attribute):
        return _member(index, target_of(index, scope, node.value, steps - 1), node.attr, steps)
    return None


def own_attributes(index: Index, cls: Class, name: str) -> list[tuple[Function, ast.Attribute]]:
    """Each ``self.name`` in the methods of a class and of its bases in the project."""
    return [
        (method, node)
        for owner in index.hierarchy.mro(cls)
        if not owner.module.is_dependency
        if name in owner.module.source.text
        for method in owner.methods
        for node in method.body.attributes
        if node.attr == name and receiver_class(index, method, node.value)
    ]


def _of_symbol(index: Index, symbol: Symbol, through_instance: bool, steps: int) -> Target | None:
    match symbol:
        case External() | Scope() if isinstance(symbol, External) or symbol.module.is_dependency:
            return symbol.full_name
        case Function():
            return Callee(symbol, through_instance or symbol.takes_class)
        case Class():
            return symbol
        case Variable() if symbol.scope.module.is_dependency:
            return symbol.full_name
        case Variable(value=ast.expr() as value):
            return target_of(index, symbol.scope, value, steps - 1)
        case Parameter(node=ast.arg(annotation=ast.expr() as annotation)):
            declared = target_of(index, symbol.function.parent, annotation, steps - 1)
            if isinstance(declared, str) and not index.module(declared.rpartition(".")[0]):
                return declared
            return Instance(declared) if isinstance(declared, Class) else None
    return None


def _member(index: Index, holder: Target | None, name: str, steps: int) -> Target | None:
    if isinstance(holder, Callee):  # `@group.command`, where a decorator made `group`
        function = holder.function
        outermost = function.node.decorator_list[:1]
        holder = target_of(index, function.parent, outermost[0], steps - 1) if outermost else None
        holder = Instance(holder) if isinstance(holder, Class) else holder
    if isinstance(holder, str):
        return f"{holder}.{name}"
    if not isinstance(holder, Instance | Class):
        return None
    cls = holder.cls if isinstance(holder, Instance) else holder
    if symbol := index.member(cls, name):
        return _of_symbol(index, symbol, isinstance(holder, Instance), steps)
    for owner in index.hierarchy.mro(cls):
        for store in index.stores(owner).get(name, ()):
            if store.value:
                return target_of(index, store.scope, store.value, steps - 1)
    bases = (base for owner in index.hierarchy.mro(cls) for base in index.hierarchy.bases(owner))
    return next((f"{base.full_name}.{name}" for base in bases if isinstance(base, External)), None)
