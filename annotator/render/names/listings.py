"""Finds the modules whose names some code lists, as with ``dir()``. They must gain no name at run time."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.index.bodies import parent
from typewright.index.index import Index
from typewright.index.symbols import Module, Scope, dotted_name, last_name

_LISTERS = ("dir", "vars", "locals", "globals", "getmembers", "getmembers_static")
_KEY_METHODS = frozenset({"get", "pop", "setdefault", "update"})
_ATTRIBUTE_FUNCTIONS = frozenset({"getattr", "setattr", "hasattr", "delattr"})


def listed_modules(index: Index) -> frozenset[Module]:
    found = (
        _listed(index, scope, node)
        for mentions in (index.mentions, index.context_mentions)
        for word in (*_LISTERS, "__dict__", "modules")
        for scope, node in mentions.of(word)
    )
    return frozenset(module for modules in found for module in modules)


def _listed(index: Index, scope: Scope, node: ast.expr) -> Iterator[Module]:
    word, outer = last_name(node), parent(node)
    match outer:
        case ast.Subscript(_, ast.Name("__name__"), ast.Load()) if dotted_name(node).endswith("sys.modules"):
            if _may_be_listed(outer):
                yield scope.module
        case _ if word == "__dict__" and isinstance(node, ast.Attribute) and not _is_used_by_key(node):
            yield from _module(index, scope, node.value)
        case ast.Call(function, arguments) if function is node and word in _LISTERS:
            if _is_used_by_key(outer):
                return
            if arguments:
                yield from _module(index, scope, arguments[0])
            elif isinstance(node, ast.Name) and (word == "globals" or scope is scope.module):
                yield scope.module


def _module(index: Index, scope: Scope, node: ast.expr) -> Iterator[Module]:
    if isinstance(found := index.resolve(scope, node), Module):
        yield found


def _is_used_by_key(namespace: ast.expr) -> bool:
    match parent(namespace):
        case ast.Subscript() | ast.Compare(ops=[ast.In() | ast.NotIn()]):
            return True
        case ast.Attribute(attr=method):
            return method in _KEY_METHODS
    return False


def _may_be_listed(module: ast.expr) -> bool:
    """Whether anything but one attribute at a time is asked of the module object."""
    match parent(module):
        case ast.Call(function):
            return last_name(function) not in _ATTRIBUTE_FUNCTIONS
        case ast.Attribute(attr=name) as attribute:
            return name == "__dict__" and not _is_used_by_key(attribute)
    return True
