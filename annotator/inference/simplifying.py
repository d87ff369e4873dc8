"""An inferred type as a person would write it: no library helper classes, and not too deep."""

from __future__ import annotations

from typewright import types
from typewright.annotator.inference.inference import Inference
from typewright.index.symbols import Scope
from typewright.types import ANY, ELLIPSIS, Named, Type, union

_MAX_PARTS = 12
_LAZY = frozenset("map filter zip enumerate reversed".split())
_VIEWS = {"dict_keys": "KeysView", "dict_values": "ValuesView", "dict_items": "ItemsView"}
_CALLABLES = frozenset({"functools.partial", "operator.attrgetter", "operator.itemgetter"})


def simplified(inference: Inference, scope: Scope, type_: Type) -> Type | None:
    """None where even its outline is more than anyone would write."""

    def plain(part: Type) -> Type:
        if not isinstance(part, Named):
            return part
        if part.module == "itertools" or (part.module == "builtins" and part.name in _LAZY):
            return types.ITERATOR.of(*inference.generics.arguments_as(part, types.ITERATOR))
        if view := _VIEWS.get(part.name.removeprefix("o").removeprefix("_o")):
            return types.abstract(view, *inference.generics.arguments_as(part, types.abstract(view)))
        return types.CALLABLE if part.full_name in _CALLABLES else part

    found = types.transformed(type_, plain)
    own = inference.concrete(scope, types.SELF)
    if {types.SELF, own} <= set(types.members(found)):
        found = union(own if member == types.SELF else member for member in types.members(found))
    for depth in (2, 1, 0):
        if sum(1 for _ in types.parts(found)) <= _MAX_PARTS or _is_choice(found):
            return found
        found = _cut(found, depth)
    return found if len(types.members(found)) <= _MAX_PARTS else None


def _is_choice(type_: Type) -> bool:
    return any(isinstance(member, types.Literal) for member in types.members(type_))


def _cut(type_: Type, depth: int) -> Type:
    """The type without the arguments that lie deeper than that."""
    if isinstance(type_, types.Union):
        return union(_cut(member, depth) for member in type_.members)
    if not isinstance(type_, Named) or set(type_.args) <= {ANY, ELLIPSIS}:
        return type_
    return type_.of(*(_cut(arg, depth - 1) for arg in type_.args)) if depth else type_.of()
