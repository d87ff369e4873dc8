"""Holds a proposal against the code: the default, the body's tests and the callers must all fit it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright import types
from typewright.annotator.documented.aliases import generically_aliased
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.uses import has_text_keys, tests_of_slot
from typewright.annotator.model.plan import Decision, Slot
from typewright.index.calls import bind
from typewright.index.symbols import Function, Parameter, Variable, last_name
from typewright.types import NONE, Type, union
from typewright.types.assignability import Assignable
from typewright.types.printing import describe
from typewright.types.widening import widened_for

_PLAIN = (types.INT, types.FLOAT, types.STR, types.BYTES, types.LIST, types.TUPLE, types.DICT, types.BOOL)


def reconciled(knowledge: Knowledge, slot: Slot, decision: Decision) -> Decision | None:
    """The proposal, widened to take what the code passes; None where it cannot be."""
    parameter = slot.parameter
    if parameter is None:
        return decision._replace(type=_as_self(knowledge, slot.function, decision.type))
    found, reason = decision.type, decision.reason
    if parameter.default is not None and _is_sentinel(knowledge, parameter, found):
        return None
    has_choices = any(getattr(member, "kind", None) == types.STR for member in types.members(found))
    for value, why in _values(knowledge, slot, parameter, has_choices and decision.evidence != "guards"):
        fit = knowledge.assignable(value, found)
        if fit is Assignable.NO or (value == NONE and not types.admits_none(found)):
            found = widened_for(knowledge, found, value)
            reason += f"; {describe(value)} {why}"
    if not {types.DICT, types.MAPPING}.isdisjoint(types.members(found)) and knowledge.cached(
        has_text_keys, slot
    ):
        keyed = {each: each.of(types.STR, types.ANY) for each in (types.DICT, types.MAPPING)}
        found = union(keyed.get(m, m) if isinstance(m, types.Named) else m for m in types.members(found))
    found = generically_aliased(knowledge, slot.function, found)
    return None if found == NONE else Decision(found, decision.evidence, reason)


def _as_self(knowledge: Knowledge, method: Function, result: Type) -> Type:
    """A mixin that serves one class, and returns that class, returns ``Self``."""
    cls = knowledge.annotations.class_of(result)
    if cls is None or method.owner is None or method.receiver is None or cls is method.owner:
        return result
    hierarchy = knowledge.index.hierarchy
    heirs = hierarchy.subclasses(method.owner)
    line = hierarchy.mro(cls)
    is_mixin = cls in heirs and any(len(hierarchy.bases(each)) > 1 for each in line)
    return types.SELF if is_mixin and all(h in line or cls in hierarchy.mro(h) for h in heirs) else result


def passed_constants(knowledge: Knowledge, function: Function) -> dict[str, list[Type]]:
    """The types of the constants that the project's calls pass, by parameter."""
    found: dict[str, list[Type]] = {}
    for site in knowledge.references.static_calls(function):
        for parameter, value in bind(site.callee, site.call):
            if isinstance(value, ast.Constant) and (type_ := knowledge.infer_exactly(site.scope, value)):
                found.setdefault(parameter.name, []).append(type_)
    return found


def _values(
    knowledge: Knowledge, slot: Slot, parameter: Parameter, has_choices: bool
) -> Iterator[tuple[Type, str]]:
    if default := knowledge.default_type(parameter):
        yield default, "is the default"
    if parameter.is_variadic:
        return
    for value in dict.fromkeys(knowledge.cached(passed_constants, slot.function).get(slot.name, ())):
        yield value, "is passed by a caller"
    for value in knowledge.cached(tests_of_slot, slot).handled:
        if value in _PLAIN:
            yield value, "is tested for"
    for value in knowledge.cached(tests_of_slot, slot).compared if has_choices else ():
        yield value, "is tested for"


def _is_sentinel(knowledge: Knowledge, parameter: Parameter, proposal: Type) -> bool:
    """Whether the default is a bare ``object()``, which no honest annotation covers."""
    symbol = parameter.default and knowledge.index.resolve(parameter.function.parent, parameter.default)
    value = symbol.value if isinstance(symbol, Variable) and not symbol.annotation else parameter.default
    return isinstance(value, ast.Call) and last_name(value) == "object" and proposal != types.OBJECT
