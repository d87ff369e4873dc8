"""A new ``TypedDict`` for a result that always has the same keys, and values of unlike types."""

from __future__ import annotations

import ast
import re

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.returns import merged
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Key, NewTypedDict, Slot
from typewright.index.bodies import parent
from typewright.index.symbols import Function
from typewright.types import ANY, Named, Type

# Callers hand these on as a plain `dict`, which a `TypedDict` is not.
_SERIALISING = re.compile(r"(?i)dict|json|state|config|params|kwargs|options|context|headers|__")


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function = slot.function
    displays = [each.value for each in function.body.returns if isinstance(each.value, ast.Dict)]
    if not displays or len(displays) < len(function.body.returns) or not _is_eligible(knowledge, function):
        return None
    if slot in knowledge.slots.assumed:  # its module gets no declaration
        return None
    rows = [dict(zip(map(_key, each.keys), each.values, strict=True)) for each in displays]
    if any(row.keys() != rows[0].keys() for row in rows) or not all(rows[0]):
        return None
    keys = tuple(Key(key, _value(knowledge, function, [row[key] for row in rows]), True) for key in rows[0])
    if len({key.type for key in keys} - {ANY}) < 2:
        return None
    stem = function.name.removeprefix("get_")
    name = knowledge.new_names.of(function.module, function, stem, *["Result"] * (stem == function.name))
    knowledge.new_names.declarations[function.module.name, name] = NewTypedDict(name, keys)
    return Proposal(Named(function.module.name, name), "it always returns these keys")


def _key(node: ast.expr | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _is_eligible(knowledge: Knowledge, function: Function) -> bool:
    """An override would add keys, and so may a caller that does more than look one up."""
    hierarchy = knowledge.index.hierarchy
    if hierarchy.overrides(function) or hierarchy.overridden(function) or _SERIALISING.search(function.name):
        return False
    if function.body.yields or knowledge.exits.runs_off_its_end(function):
        return False
    for site in knowledge.calls_to(function):
        match parent(site.call):
            case ast.Assign([ast.Name(name)]):
                uses = map(parent, site.scope.body.loads.get(name, ()))
                if any(
                    isinstance(each, ast.Subscript) and not isinstance(each.ctx, ast.Load) for each in uses
                ):
                    return False
    return knowledge.visibility.is_public(function)


def _value(knowledge: Knowledge, function: Function, nodes: list[ast.expr]) -> Type:
    found = merged(knowledge, function, [knowledge.infer(function, node) for node in nodes])
    if (
        found is None
        or found == types.NONE
        or any(isinstance(p, types.TypeVariable) for p in types.parts(found))
    ):
        return ANY
    return found if knowledge.can_spell(function, found) else ANY
