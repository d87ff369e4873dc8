"""Declares the protocols and records that the plan's types name."""

from __future__ import annotations

from collections.abc import Iterator

from typewright import types
from typewright.annotator.inference.inference import Inference
from typewright.annotator.model.plan import Declaration, NewTypedDict, NewTypeVariable, Plan
from typewright.types import Named, Type


def declare_what_is_used(inference: Inference, plan: Plan) -> None:
    """A proposal that another source replaced leaves nothing behind."""
    proposed = dict(inference.new_names.declarations)
    pending = [each.type for table in (plan.decisions, plan.variables) for each in table.values()]
    pending += (t for group in plan.declarations.values() for each in group for t in _types_in(each))
    for type_ in dict.fromkeys(pending) if proposed else ():
        _declare(inference, plan, type_, proposed)


def _declare(inference: Inference, plan: Plan, type_: Type, left: dict[tuple[str, str], Declaration]) -> None:
    for part in (each for each in types.parts(type_) if isinstance(each, Named)):
        declaration = left.pop((part.module, part.name), None)
        if declaration and (home := inference.index.module(part.module)):
            for inner in _types_in(declaration):
                _declare(inference, plan, inner, left)
            plan.declarations[home] = [*plan.declarations.get(home, ()), declaration]


def _types_in(declaration: Declaration) -> Iterator[Type]:
    if isinstance(declaration, NewTypeVariable):
        return filter(None, [declaration.bound])
    return (key.type for key in (declaration.keys if isinstance(declaration, NewTypedDict) else ()))
