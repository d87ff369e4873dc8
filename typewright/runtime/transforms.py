"""``dataclass_transform`` (PEP 681), as source and stubs write it and as the runtime records it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Symbol, last_name
from typewright.runtime.signatures import Transform

# pyright still reads the second spelling, which libraries defined for themselves before the PEP.
SPELLINGS = ("dataclass_transform", "__dataclass_transform__")
DEFAULTS = {"eq_default": True, "order_default": False, "kw_only_default": False, "frozen_default": False}


def transform_call(symbol: Symbol | None) -> ast.Call | None:
    """The decorator on a class or a function. It may be on any one of a function's overloads."""
    if not isinstance(symbol, Class | Function):
        return None
    namesakes = [symbol, *symbol.overloads] if isinstance(symbol, Function) else [symbol]
    decorators = (node for each in namesakes for node in each.node.decorator_list)
    return next((n for n in decorators if isinstance(n, ast.Call) and last_name(n) in SPELLINGS), None)


def written_transform(symbol: Symbol | None) -> Transform | None:
    call = transform_call(symbol)
    if call is None:
        return None
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    changed = frozenset(
        name for name, default in DEFAULTS.items() if getattr(given.get(name), "value", default) != default
    )
    return Transform(changed, tuple(map(ast.unparse, field_specifiers(symbol))))


def field_specifiers(symbol: Symbol | None) -> list[ast.expr]:
    keywords = call.keywords if (call := transform_call(symbol)) else []
    return [node for k in keywords if k.arg == "field_specifiers" for node in getattr(k.value, "elts", ())]


def transformer(index: Index, cls: Class) -> Class | Function | None:
    """The decorator, base or metaclass that makes type checkers treat the class as a dataclass."""
    return next((each for each in _makers(index, cls) if transform_call(each)), None)


def _makers(index: Index, cls: Class) -> Iterator[Class | Function]:
    for node in cls.node.decorator_list:
        decorator = index.resolve(cls.parent, node.func if isinstance(node, ast.Call) else node)
        if isinstance(decorator, Function):
            yield decorator
    lineage = index.hierarchy.mro(cls)
    yield from lineage[1:]
    for each in lineage:
        for keyword in each.node.keywords:
            metaclass = index.resolve(each.parent, keyword.value) if keyword.arg == "metaclass" else None
            if isinstance(metaclass, Class):
                yield from index.hierarchy.mro(metaclass)
