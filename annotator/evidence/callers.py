"""A private function's parameter has the types that its callers pass, if every one of them is known."""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.simplifying import simplified
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.index.calls import bind
from typewright.index.symbols import Function
from typewright.types import Type

_MAX_MEMBERS = 2


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function, parameter = slot.function, slot.parameter
    if parameter is None or parameter.is_variadic or not knowledge.cached(_has_only_known_callers, function):
        return None
    found: list[Type] = []
    for site in knowledge.calls_to(function):
        given = dict(bind(site.callee, site.call)).get(parameter)
        if given is None:
            if parameter.default is None or any(keyword.arg is None for keyword in site.call.keywords):
                return None
        elif site.scope is not function or getattr(given, "id", "") != slot.name:
            type_ = knowledge.infer(site.scope, given)
            if type_ is None or (type_ := knowledge.rebind_to_scope(function, type_, site.scope)) is None:
                return None
            found.append(type_)
    if not set(found) - {types.NONE}:
        return None
    joined = simplified(knowledge, function, knowledge.join(found))
    if joined is None:
        return None
    if len(types.members(joined)) > _MAX_MEMBERS + types.admits_none(joined) and joined not in found:
        return None
    return Proposal(joined, "its callers pass that")


def _has_only_known_callers(knowledge: Knowledge, function: Function) -> bool:
    if knowledge.visibility.is_public(function) or (
        knowledge.index.hierarchy.overridden(function) and function.name != "__init__"
    ):
        return False
    escapes = [] if function.name == "__init__" else knowledge.references.uses(function.name).escapes
    return not any(
        function.owner or knowledge.index.resolve(scope, node) is function for scope, node in escapes
    )
