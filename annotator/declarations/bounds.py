"""The bound of a class's type parameter: what the class asks of the values that it holds.

A heap compares its items with each other, and a pool calls ``close()`` on them. Both still hand back
just what they were given.
"""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.declarations.storage import Column, is_switched, is_used
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence import protocols
from typewright.annotator.inference.operations import OPERATORS
from typewright.annotator.inference.parameters.needs import is_only_tried
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.bodies import parent
from typewright.index.mentions import Mention
from typewright.index.symbols import Class
from typewright.types import ANY, Named, Type

_LT, _GT, _LE, _GE = (Named("_typeshed", f"SupportsDunder{each}", (ANY,)) for each in "LT GT LE GE".split())
_BY_OPERATOR: dict[str, Type] = {"lt": _LT, "gt": _GT, "le": _LE, "ge": _GE}
_SORTABLE = types.Alias("_typeshed", "SupportsRichComparison", types.union([_LT, _GT]))
# Code that uses only what one of these has was written for that type.
_BUILTINS = (str, bytes, int, float, list, dict, set)


def bound_of(knowledge: Knowledge, cls: Class, column: Column) -> Type | None:
    """``object`` if the class asks nothing of the values, and None if no bound can say what it asks."""
    values = column.values
    nodes = {node for _, node in values}
    members: dict[str, list[Mention]] = {}
    operators: set[str] = set()
    for scope, node in values:
        match outer := parent(node):
            case ast.Attribute(attr=name, ctx=ast.Load()) if not (
                is_only_tried(node) or is_switched(scope, node)
            ):
                members.setdefault(name, []).append((scope, outer))
            case ast.Compare(left, [op], [right]) if {left, right} <= nodes and column.is_upkeep(scope, node):
                operators |= {OPERATORS.get(type(op), "")} & _BY_OPERATOR.keys()
            case _ if is_used(node):
                return None
    if not members:
        return _ordering(operators) if operators else _SORTABLE if column.is_sorted else types.OBJECT
    if operators or column.is_sorted or any(members.keys() <= {*dir(each)} for each in _BUILTINS):
        return None
    if not protocols.is_wanted(knowledge, frozenset(members)):
        return None
    return protocols.for_members(knowledge, Slot(cls.methods[0], RETURN), members, "item")


def _ordering(operators: set[str]) -> Type:
    """Python turns ``a > b`` into ``b < a`` where it must, so one method serves for both."""
    if len({name[1] for name in operators}) > 1:
        return Named("_typeshed", "SupportsAllComparisons")
    return next(protocol for name, protocol in _BY_OPERATOR.items() if name in operators)


def bounded_name(name: str, bound: Type) -> str:
    """``_OrderedT`` or ``_SupportsCloseT``, which a module can have beside a plain ``_ItemT``."""
    if bound == types.OBJECT or not isinstance(bound, Named | types.Alias):
        return name
    stem = "Ordered" if bound.module == "_typeshed" else bound.name.rpartition(".")[2].lstrip("_")
    return f"_{stem[:1].upper()}{stem[1:]}T"
