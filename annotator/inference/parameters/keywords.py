"""The arguments that reach a function's parameters through another function's ``**kwargs``.

With ``def get(url, **kw): return request("GET", url, **kw)``, the call ``get(url, timeout=3)`` passes
``3`` to the ``timeout`` of ``request``.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.references import CallSite
from typewright.index.bodies import parent
from typewright.index.mentions import Mention
from typewright.index.symbols import Function, Kind, Parameter


def forwarded_arguments(inference: Inference, function: Function) -> dict[str, list[Mention]]:
    """By parameter, through any number of wrappers."""
    found: dict[str, list[Mention]] = {}
    pending = [(function, {each.name for each in function.arguments if each.kind.takes_keyword})]
    seen = {function}
    for callee, keys in pending:  # grows as it goes
        for site in inference.calls_to(callee) if keys else ():
            given = {keyword.arg: keyword.value for keyword in site.call.keywords if keyword.arg}
            if callee is not function:
                for key in given.keys() & keys:
                    found.setdefault(key, []).append((site.scope, given[key]))
            for kwargs in _spread_kwargs(inference, site):
                if (wrapper := kwargs.function) not in seen:
                    seen.add(wrapper)
                    pending.append((wrapper, keys - {*given, *wrapper.parameters, *_keys_taken(kwargs)}))
    return found


def _spread_kwargs(inference: Inference, site: CallSite) -> Iterator[Parameter]:
    for keyword in site.call.keywords:
        symbol = None if keyword.arg else inference.index.resolve(site.scope, keyword.value)
        is_kwargs = isinstance(symbol, Parameter) and symbol.kind is Kind.VAR_KEYWORD
        if is_kwargs and isinstance(symbol, Parameter) and symbol.name not in symbol.function.body.stores:
            yield symbol


def _keys_taken(kwargs: Parameter) -> Iterator[object]:
    """Those that the wrapper removes or replaces, so that the caller's value may not get through."""
    for use in kwargs.function.body.loads.get(kwargs.name, ()):
        holder = parent(use)
        match holder, holder and parent(holder):
            case ast.Subscript(_, ast.Constant(key), ast.Store() | ast.Del()), _:
                yield key
            case ast.Attribute(attr="pop"), ast.Call(args=[ast.Constant(key), *_]):
                yield key
            case ast.Attribute(attr="update"), ast.Call(keywords=keywords):
                yield from (keyword.arg for keyword in keywords)
