"""What an attribute's values are for: a placeholder until it is set, or a choice that subclasses make."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from typewright.index.bodies import parent
from typewright.index.calls import receiver_class, resolve_call
from typewright.index.index import Index
from typewright.index.mentions import Mention
from typewright.index.symbols import Class, Function, Variable, dotted_name, last_name


def is_placeholder(index: Index, owner: Class, target: ast.expr, reads: Sequence[Mention]) -> bool:
    """Whether users never see the value: a sentinel, or a ``None`` that is replaced before they get there."""
    statement, name = parent(target), last_name(target)
    if not isinstance(statement, ast.Assign):
        return False
    if not isinstance(statement.value, ast.Constant):
        return _is_sentinel(index, owner, statement.value, reads)
    stores = index.stores(owner).get(name, ())
    resets = [each for each in stores if each.method.name != "__init__" and _is_none(each.value)]
    if statement.value.value is not None or resets or any(_is_tested(read) for _, read in reads):
        return False
    return _constructor_sets(index, owner, name) or _factory_sets(index, owner, name)


def _is_none(value: ast.expr | None) -> bool:
    return isinstance(value, ast.Constant) and value.value is None


def _is_tested(read: ast.expr) -> bool:
    match parent(read):
        case ast.Compare(_, _, [other]):
            return _is_none(other)
        case ast.If() | ast.While() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
            return True
        case ast.IfExp(test):
            return test is read
    return False


def _is_sentinel(index: Index, owner: Class, value: ast.expr, reads: Sequence[Mention]) -> bool:
    name = last_name(value) if isinstance(value, ast.Name | ast.Attribute) else ""
    symbol = name and (index.member(owner, name) or index.resolve(owner, value))
    if not isinstance(symbol, Variable) or not isinstance(symbol.value, ast.Call) or symbol.value.args:
        return False
    tests = (test for _, read in reads if isinstance(test := parent(read), ast.Compare))
    return any(
        isinstance(t.ops[0], ast.Is | ast.IsNot) and last_name(t.comparators[0]) == name for t in tests
    )


def _constructor_sets(index: Index, owner: Class, name: str) -> bool:
    """Whether ``__init__`` always goes on to call a method or a setter that always sets it."""
    methods = [each for each in owner.bindings.get("__init__", ()) if isinstance(each, Function)]
    for method in methods:  # grows as it goes
        calls = (each.value for each in method.node.body if isinstance(each, ast.Expr))
        for call in (each for each in calls if isinstance(each, ast.Call)):
            callee = resolve_call(index, method, call)
            is_own = receiver_class(index, method, getattr(call.func, "value", call)) is owner
            if callee and is_own and callee.function not in methods:
                methods.append(callee.function)
        assigned = (t for each in method.node.body if isinstance(each, ast.Assign) for t in each.targets)
        for target in assigned:
            if isinstance(target, ast.Attribute) and receiver_class(index, method, target.value) is owner:
                bound = (each for each in owner.bindings.get(target.attr, ()) if isinstance(each, Function))
                methods += [
                    each for each in bound if "setter" in each.decorator_names and each not in methods
                ]
    holders = (each for each in methods[1:] if each.receiver)
    return any(_always_sets(each.node.body, f"{next(iter(each.parameters))}.{name}") for each in holders)


def _factory_sets(index: Index, owner: Class, name: str) -> bool:
    """Whether the project makes an instance in a variable, sets the attribute, and never leaves it unset."""
    filled = []
    for scope, mention in index.mentions.of(owner.name):
        call = parent(mention)
        if isinstance(call, ast.Call) and call.func is mention and index.resolve(scope, mention) is owner:
            match parent(call):
                case ast.Assign([ast.Name(instance)]) as made if parent(made) is scope.node:
                    filled.append(_always_sets(scope.node.body, f"{instance}.{name}"))
                case _:
                    filled.append(False)
    return bool(filled) and all(filled)


def _always_sets(block: Sequence[ast.stmt], attribute: str) -> bool:
    """Or raises, and then there is no instance."""
    for statement in block:
        match statement:
            case ast.Raise():
                return True
            case ast.Try(body, handlers, orelse):
                paths = [[*body, *orelse], *(each.body for each in handlers)]
                if all(_always_sets(each, attribute) for each in paths):
                    return True
            case ast.Assign(targets, value) if attribute in map(dotted_name, targets):
                if not _is_none(value):
                    return True
            case ast.If(_, body, orelse) if _always_sets(body, attribute) and _always_sets(orelse, attribute):
                return True
    return False


def chosen_by_subclasses(index: Index, cls: Class, name: str) -> Class | None:
    """The first class to have the attribute, if its subclasses put instances of several classes there."""
    hierarchy = index.hierarchy
    root = [each for each in hierarchy.mro(cls) if name in each.bindings and not each.module.is_dependency][
        -1:
    ]
    family = (each for top in root for each in (top, *hierarchy.subclasses(top)))
    values = (getattr(bound, "value", None) for each in family for bound in each.bindings.get(name, ()))
    made = {last_name(value) for value in values if isinstance(value, ast.Call)}
    return root[0] if len(made) > 1 and not name.startswith("_") else None
