"""How values move through syntax, for the backward and the forward data flow alike."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from typewright.index.bodies import parent
from typewright.index.symbols import Class, Function, Scope, Symbol, Variable, last_name

SIGNATURE_MAKERS = frozenset({"signature", "from_callable", "getfullargspec"})
MEMBER_LISTERS = frozenset({"vars", "getmembers", "getmembers_static"})
MEMBER_GETTERS = frozenset({"getattr", "getattr_static"})
# Attributes that lead to the same function or class, or to one with the same annotations.
SAME_OBJECT = frozenset({"__func__", "__wrapped__", "__class__", "__mro__", "__bases__", "fget", "func"})
ADDERS = frozenset({"add", "append", "appendleft", "extend", "insert", "put", "setdefault", "update"})
GETTERS = frozenset(
    {"__get__", "copy", "get", "items", "keys", "mro", "pop", "popitem", "popleft", "setdefault", "values"}
)
# These call one of their arguments with the others, or with their items.
APPLIERS = frozenset({"filter", "map", "partial", "partialmethod", "reduce", "starmap", "submit"})
# Functions of the standard library whose result is not, and does not hold, what they were given.
_INSPECTORS = frozenset(
    """all any bool callable dir float format getargspec getdoc getfile getmodule getsource getsourcefile
    getsourcelines hasattr hash id int isabstract isasyncgenfunction isbuiltin isclass iscoroutinefunction
    isfunction isgeneratorfunction isinstance ismethod ismodule isroutine issubclass join len print range repr
    str sum""".split()
)


def is_inspector(name: str) -> bool:
    return name in _INSPECTORS


def is_in_stdlib(symbol: Symbol) -> bool:
    scope = symbol.scope if isinstance(symbol, Variable) else symbol
    return isinstance(scope, Scope) and scope.module.is_stdlib


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def home_of(scope: Scope, name: str) -> Scope:
    """The scope whose variable the name is. Unlike the index, it knows loop and lambda variables."""
    for level in (scope, *scope.enclosing()):
        is_bound = name in level.bindings or name in level.body.stores
        is_parameter = isinstance(level, Function) and name in level.parameters
        is_visible = level is scope or isinstance(level, Function)
        if is_visible and (is_bound or is_parameter) and name not in level.body.shared:
            return level
    return scope.module


def parts(node: ast.AST | None) -> Sequence[ast.expr]:
    """The expressions that this one may give, or hold."""
    match node:
        case ast.Subscript(value) | ast.Starred(value) | ast.Await(value) | ast.NamedExpr(_, value):
            return [value]
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.BoolOp(_, items):
            return items
        case ast.Dict(keys, values):
            return [*filter(None, keys), *values]
        case ast.IfExp(_, first, second) | ast.BinOp(first, ast.Add() | ast.BitOr(), second):
            return [first, second]
        case ast.DictComp(key, value):
            return [key, value]
        case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item):
            return [item]
    return []


def values_stored(use: ast.AST) -> Sequence[ast.expr]:
    """What this use of a variable assigns to it, or adds to the container that it holds."""
    outer = parent(use)
    match outer:
        case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.NamedExpr(value=value):
            return [value] if use is not value else []
        case ast.AnnAssign(target, _, ast.expr() as value):
            return [value] if use is target else []
        case ast.For(target, values) | ast.AsyncFor(target, values) | ast.comprehension(target, values):
            return [values] if use is target else []
        case ast.Tuple(ctx=ast.Store()) | ast.List(ctx=ast.Store()) | ast.Starred(ctx=ast.Store()):
            return values_stored(outer)
        case ast.Subscript(container, key, context) if container is use:
            return [*values_stored(outer), key] if isinstance(context, ast.Store) else values_stored(outer)
        case ast.Attribute(attr=name) if name in ADDERS and isinstance(call := parent(outer), ast.Call):
            return [*arguments_of(call), *values_stored(call)] if call.func is outer else []
    return []


def results_of(function: Function) -> list[ast.expr]:
    """What it returns or yields."""
    body = function.body
    return [*(each.value for each in body.returns if each.value), *(y.value for y in body.yields if y.value)]


def metaclass_candidates(cls: Class) -> Iterator[ast.expr]:
    """``metaclass=Meta``, and the arguments in ``with_metaclass(Meta)`` or ``@add_metaclass(Meta)``."""
    yield from (keyword.value for keyword in cls.node.keywords if keyword.arg == "metaclass")
    for node in (*cls.node.bases, *cls.node.decorator_list):
        if isinstance(node, ast.Call) and last_name(node).endswith("_metaclass"):
            yield from node.args[:1]


def fellow_arguments(node: ast.expr) -> list[ast.expr]:
    """The other arguments of the call that this is an argument of."""
    call = parent(node)
    call = parent(call) if isinstance(call, ast.keyword) else call
    return [each for each in arguments_of(call) if each is not node] if isinstance(call, ast.Call) else []
