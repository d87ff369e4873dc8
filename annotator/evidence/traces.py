"""A slot has the types that a trace saw there. Tests show only part of the truth; the code adds to it."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.evidence.returns import merged, returned
from typewright.annotator.evidence.wording import by_name
from typewright.annotator.inference.parameters.arrivals import Origin, arrivals, family
from typewright.annotator.inference.parameters.generalising import generalised
from typewright.annotator.inference.parameters.needs import is_truth_test, needs
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.bodies import parent
from typewright.index.symbols import Function
from typewright.types import ANY, CALLABLE, NONE, Type

# How many calls deep a callback's result is followed.
_MAX_DEPTH = 3


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    # What one override takes or gives, the method that it overrides should too.
    relatives = knowledge.cached(family, slot) if slot.parameter else _with_overrides(knowledge, slot)
    seen = list(dict.fromkeys(each for relative in relatives for each in knowledge.observed(relative)))
    if set(seen) <= {NONE, ANY} or (ANY in seen and not slot.parameter):
        return None
    found = _parameter(knowledge, slot, seen) if slot.parameter else _result(knowledge, slot, seen)
    return Proposal(found, "a trace saw that") if found else None


def _with_overrides(knowledge: Knowledge, slot: Slot) -> list[Slot]:
    return [slot, *(Slot(other, slot.name) for other in knowledge.index.hierarchy.overrides(slot.function))]


def _parameter(knowledge: Knowledge, slot: Slot, seen: list[Type]) -> Type | None:
    if _is_any_arguments(slot):
        return None
    plain = (
        each.type for each in arrivals(knowledge, slot) if each.origin in (Origin.DEFAULT, Origin.TESTED)
    )
    values, wanted = [*seen, *plain], knowledge.cached(needs, slot)
    if CALLABLE in values and wanted <= {"__call__"}:
        values = [each for each in values if not types.is_a(each, types.TYPE)]
    found = generalised(knowledge, slot, values)
    # Where the body asks nothing of a vaguely named value, and tests pass unrelated ones, anything will do.
    is_mixed = ANY in seen or (found is not None and len(types.members(found)) > 1)
    takes_anything = slot.name in VAGUE_NAMES and not wanted and is_mixed
    return None if takes_anything else found


def _result(knowledge: Knowledge, slot: Slot, seen: list[Type]) -> Type | None:
    """With what is known of the paths that no test took."""
    function = slot.function
    if _is_up_to_the_caller(knowledge, function):
        return None
    paths = [] if function.body.yields else filter(None, returned(knowledge, function))
    known = [member for path in paths for member in types.members(path) if member != ANY]
    return merged(
        knowledge, function, [*(each for each in known if knowledge.can_spell(function, each)), *seen]
    )


def _is_any_arguments(slot: Slot) -> bool:
    """A ``*args`` that is only handed on, or put into a message, takes whatever its next caller has."""
    if not (slot.parameter and slot.parameter.is_variadic and slot.name.endswith("args")):
        return False
    return all(
        isinstance(parent(read), ast.Starred | ast.BinOp) or is_truth_test(read)
        for read in slot.function.body.loads.get(slot.name, ())
    )


def _is_up_to_the_caller(knowledge: Knowledge, function: Function, depth: int = _MAX_DEPTH) -> bool:
    """Whether it returns what a callback gives, or an attribute that is asked for by name."""
    if function.name in ("__getattr__", "__getattribute__"):
        return True
    for call in (each.value for each in function.body.returns if isinstance(each.value, ast.Call)):
        if isinstance(call.func, ast.Name) and _is_callback(knowledge, function, call.func.id):
            return True
        if depth and (callee := knowledge.likely_callee(function, call)):
            is_bare = not knowledge.type_of(Slot(callee.function, RETURN))
            if is_bare and _is_up_to_the_caller(knowledge, callee.function, depth - 1):
                return True
    return False


def _is_callback(knowledge: Knowledge, function: Function, name: str) -> bool:
    """Whether it is a parameter or a local variable, and holds no class, whose instance would be known."""
    if parameter := function.parameters.get(name):
        seen = knowledge.observed(Slot(function, name))
        return parameter is not function.receiver and not any(types.is_a(each, types.TYPE) for each in seen)
    return name in function.body.stores and by_name(name) != types.TYPE and name != "cls"
