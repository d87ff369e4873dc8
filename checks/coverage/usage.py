"""How many places call each function, in the project and in its tests and examples."""

from __future__ import annotations

import ast
import io
from collections import Counter
from collections.abc import Iterator

from typewright.index.calls import resolve_call
from typewright.index.index import Index
from typewright.index.symbols import Function, Scope

# On a value of unknown class, these are more likely the standard library's than the project's.
_COMMON_METHODS = frozenset(name for cls in (str, bytes, list, dict, set, io.StringIO) for name in dir(cls))


def count_calls(index: Index) -> Counter[str]:
    """By full name, which a stub shares with its module. Reading a property, or decorating, is a call.

    A method that is called on a value of unknown class counts where no other class has one of its name.
    """
    methods: dict[str, dict[str, Function]] = {}
    for module in index.modules:
        for function in module.functions:
            if function.owner and function.name not in _COMMON_METHODS:
                methods.setdefault(function.name, {})[function.full_name] = function
    unique = {name: next(iter(each.values())) for name, each in methods.items() if len(each) == 1}
    calls: Counter[str] = Counter()
    for module in (*index.modules, *index.context):
        for scope in module.scopes():
            calls.update(each.full_name for each in _callees(index, scope, unique) if each is not scope)
    return calls


def _callees(index: Index, scope: Scope, unique: dict[str, Function]) -> Iterator[Function]:
    for call in scope.body.calls:
        if callee := resolve_call(index, scope, call):
            yield callee.function
        elif isinstance(call.func, ast.Attribute):
            method = unique.get(call.func.attr)
            if method and not method.is_property and index.resolve(scope, call.func) is None:
                yield method
    for attribute in scope.body.attributes:
        if (method := unique.get(attribute.attr)) and method.is_property:
            yield method
    if scope.parent and not isinstance(scope.node, ast.Module):
        for decorator in scope.node.decorator_list:
            if isinstance(symbol := index.resolve(scope.parent, decorator), Function):
                yield symbol
