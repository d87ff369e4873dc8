"""Python signatures that together accept exactly the calls that a binding's signature does.

A binding allows what a ``def`` cannot say. ``f(a=1, b)`` takes ``f(b=2)``, so it becomes the overloads
``f(a, b)`` and ``f(a=1, *, b)``. ``f(a, lambda=0, b=1)`` becomes ``f(a, lambda_=0, /, b=1)`` and
``f(a, *, b=1)``: nobody can write ``lambda=``, and ``lambda_=`` would raise.
"""

from __future__ import annotations

import keyword
from collections.abc import Iterator, Sequence
from dataclasses import replace

from typewright.runtime.signatures import Parameter, Signature


def call_forms(signature: Signature) -> Iterator[Signature]:
    """One form for each place from which all further arguments may go by keyword."""
    given = signature.parameters
    places = [at for at, each in enumerate(given) if each.by_position and _needs_own_form(each, given[:at])]
    for at in (len(signature.positional), *reversed(places)):
        head = replace(signature, parameters=given[:at]).with_python_defaults().parameters
        tail = _by_keyword(given[at:], keeps_star=at == len(signature.positional))
        if tail is not None:
            yield replace(signature, parameters=(*_by_position(head), *tail))


def _needs_own_form(parameter: Parameter, earlier: Sequence[Parameter]) -> bool:
    if keyword.iskeyword(parameter.name):
        return bool(parameter.default) and any(map(_can_be_named, earlier))
    return not parameter.default and parameter.by_keyword and bool(earlier and earlier[-1].default)


def _can_be_named(parameter: Parameter) -> bool:
    return parameter.by_keyword and not keyword.iskeyword(parameter.name)


def _by_position(head: Sequence[Parameter]) -> Iterator[Parameter]:
    """Whatever comes before a positional-only parameter is one too."""
    last = max((at for at, each in enumerate(head) if not _can_be_named(each)), default=-1)
    taken = {each.name for each in head}
    for at, each in enumerate(head):
        name = each.name
        while keyword.iskeyword(name) or (name != each.name and name in taken):
            name += "_"
        yield replace(each, name=name, kind="positional-only") if at <= last else each


def _by_keyword(tail: Sequence[Parameter], *, keeps_star: bool) -> list[Parameter] | None:
    """None where one of them is required and must go by position."""
    found = [each for each in tail if each.kind == "*args" and keeps_star]
    found += [replace(each, kind="keyword-only") for each in tail if _can_be_named(each)]
    required = [each for each in tail if not (each.stars or each.default or _can_be_named(each))]
    if any(each.by_position for each in required):
        return None
    rest = [each for each in tail if each.kind == "**kwargs"]
    # A required keyword such as `from` can be given only with `**`.
    return found + (rest or [Parameter("kwargs", "**kwargs", each.annotation) for each in required[:1]])
