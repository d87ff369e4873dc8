"""Keys and lists of keys that the source spells out, in place or behind a name."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from typewright.index.bodies import ancestors, parent
from typewright.index.calls import receiver_class
from typewright.index.index import Index
from typewright.index.symbols import Function, Module, Parameter, Scope, Variable, last_name

_COPIERS = frozenset(
    {"set", "frozenset", "list", "tuple", "sorted", "dict", "OrderedDict", "copy", "deepcopy"}
)
_REPEATS = (ast.For, ast.AsyncFor, ast.While, ast.Lambda, ast.GeneratorExp)
_CHANGERS = "add append clear discard extend insert pop remove setdefault update".split()
_CHANGE = rf"\s*(?:\.(?:{'|'.join(_CHANGERS)})\(|\[[^\n]*?\]\s*=(?!=)|[-+|&]=)"


@dataclass(frozen=True, slots=True)
class KeyList:
    """A collection of strings. It may hold each of ``keys``, and is certain to hold those in ``sure``."""

    keys: tuple[str, ...]
    sure: frozenset[str]
    values: tuple[tuple[str, ast.expr], ...] = ()


Constant = str | KeyList
Arguments = tuple[tuple[str, Constant], ...]
_EMPTY = KeyList((), frozenset())


class Constants:
    """Evaluates expressions of one function. ``arguments`` are the constants that its caller passed."""

    def __init__(self, index: Index, function: Function, arguments: Arguments = ()) -> None:
        self._index = index
        self._function = function
        self._arguments: Mapping[str, Constant] = dict(arguments)
        self._pending: set[tuple[Scope, str]] = set()

    def value(self, scope: Scope, node: ast.expr) -> Constant | None:
        match node:
            case ast.Constant(str(text)):
                return text
            case ast.Name() | ast.Attribute():
                return self._named(scope, node)
            case ast.List(elements) | ast.Tuple(elements) | ast.Set(elements):
                return _all_of(self._element(scope, element) for element in elements)
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                return _all_of(self._pair(scope, k, v) if k else self.key_list(scope, v) for k, v in pairs)
            case ast.BinOp(left, ast.Add() | ast.BitOr(), right):
                return _all_of([self.key_list(scope, left), self.key_list(scope, right)])
            case ast.IfExp(_, one, other) | ast.BoolOp(ast.Or(), [one, other]):
                return _one_of([self.value(scope, one), self.value(scope, other)])
            case ast.Call(ast.Attribute(ast.Constant(str(text)), "split"), []):
                return _exactly(text.split())
            case ast.Call(ast.Attribute(holder, "keys" | "copy"), []):
                return self.key_list(scope, holder)
            case ast.Call(called, given, keywords) if last_name(called) in _COPIERS:
                named = [self._pair(scope, ast.Constant(k.arg), k.value) for k in keywords]
                return _all_of([*(self.key_list(scope, each) for each in given), *named])
        return None

    def key_list(self, scope: Scope, node: ast.expr) -> KeyList | None:
        found = self.value(scope, node)
        return found if isinstance(found, KeyList) else None

    def _element(self, scope: Scope, node: ast.expr) -> KeyList | None:
        if isinstance(node, ast.Starred):
            return self.key_list(scope, node.value)
        text = self.value(scope, node)
        return _exactly([text]) if isinstance(text, str) else None

    def _pair(self, scope: Scope, key: ast.expr, value: ast.expr) -> KeyList | None:
        text = self.value(scope, key)
        return KeyList((text,), frozenset({text}), ((text, value),)) if isinstance(text, str) else None

    def _named(self, scope: Scope, node: ast.Name | ast.Attribute) -> Constant | None:
        if isinstance(node, ast.Attribute) and (owner := receiver_class(self._index, scope, node.value)):
            family = [owner, *self._index.hierarchy.subclasses(owner)]
            if any(re.search(rf"\.{node.attr}\s*=(?!=)", m.source.text) for m in {c.module for c in family}):
                return None
            symbols = list(dict.fromkeys(self._index.member(cls, node.attr) for cls in family))
        else:
            symbols = [self._index.resolve(scope, node)]
        return _one_of(
            self._bound(s, scope, node) if isinstance(s, Variable | Parameter) else None for s in symbols
        )

    def _bound(self, symbol: Variable | Parameter, reader: Scope, use: ast.expr) -> Constant | None:
        """Any of the values that the name is ever given."""
        scope = symbol.scope if isinstance(symbol, Variable) else symbol.function
        if (scope, symbol.name) in self._pending:
            return _EMPTY  # as in `known = known or ()`, which adds nothing
        bound = scope.bindings.get(symbol.name, [])
        # A later change is of no account where this use runs once, and keeps no other name for the object.
        runs_once = reader is scope and not any(isinstance(node, _REPEATS) for node in ancestors(use))
        until = use.lineno if runs_once and not self._pending else sys.maxsize
        if scope.module.is_stub or _is_changed(scope, symbol.name, len(bound), until):
            return None
        self._pending.add((scope, symbol.name))
        options = [self.value(scope, b.value) if isinstance(b, Variable) and b.value else None for b in bound]
        self._pending.remove((scope, symbol.name))
        if isinstance(symbol, Parameter):
            options.append(self._arguments.get(symbol.name) if scope is self._function else None)
        return _one_of(options)


def _is_changed(scope: Scope, name: str, assignments: int, last_line: int) -> bool:
    if not isinstance(scope, Function):
        rebound = rf"|\bglobal\b[^\n]*\b{name}\b" if isinstance(scope, Module) else ""
        return re.search(rf"\b{name}{_CHANGE}{rebound}", scope.module.source.text) is not None
    for holder in (parent(load) for load in scope.body.loads.get(name, ()) if load.lineno <= last_line):
        match holder:
            case ast.Attribute(attr=method) if method in _CHANGERS:
                return True
            case ast.Subscript(ast.Name(changed), _, ast.Store() | ast.Del()) if changed == name:
                return True
    return len(scope.body.stores.get(name, ())) != assignments


def _exactly(keys: Iterable[str]) -> KeyList:
    listed = tuple(dict.fromkeys(keys))
    return KeyList(listed, frozenset(listed))


def _all_of(parts: Iterable[KeyList | None]) -> KeyList | None:
    found = []
    for part in parts:
        if part is None:
            return None
        found.append(part)
    return KeyList(
        tuple(dict.fromkeys(key for part in found for key in part.keys)),
        frozenset(key for part in found for key in part.sure),
        tuple(pair for part in found for pair in part.values),
    )


def _one_of(choices: Iterable[Constant | None]) -> Constant | None:
    options = list(dict.fromkeys(choices))
    if len(options) < 2:
        return options[0] if options else None
    key_lists = [option if isinstance(option, KeyList) else None for option in options]
    merged = _all_of(key_lists)
    if merged is None:
        return None
    sure = frozenset.intersection(*(key_list.sure for key_list in key_lists if key_list))
    return KeyList(merged.keys, sure, merged.values)
