"""Holds a proposal against the code: it must admit what arrives, and meet what the body needs."""

from __future__ import annotations

import ast
import re

from typewright import types
from typewright.annotator.documented.aliases import generically_aliased
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference import flow
from typewright.annotator.inference.parameters.checks import tests_of_slot, unchecked_reads
from typewright.annotator.inference.parameters.needs import attributes_of, can_be_none, supports
from typewright.annotator.model.evidence import EvidenceKind
from typewright.annotator.model.plan import Decision, Slot
from typewright.annotator.solve.admitting import admitting_arrivals
from typewright.annotator.solve.details import detailed
from typewright.annotator.solve.samples import without_accidents
from typewright.index.bodies import parent
from typewright.index.symbols import Function, Kind, Parameter, Variable, last_name
from typewright.types import NONE, Type, union

# An inferred type that had to grow past this many members is no use to a reader.
_MAX_MEMBERS = 3
_SENTINEL = re.compile(r"_*(?:missing|unset|not_?set|not_?given|no_?value|sentinel|undefined)", re.IGNORECASE)


def reconciled(knowledge: Knowledge, slot: Slot, decision: Decision, kind: EvidenceKind) -> Decision | None:
    """The proposal, widened to admit all that arrives; None where it cannot be, or fails the body's needs."""
    parameter = slot.parameter
    if parameter is None:
        members = types.members(decision.type)
        # A descriptor gives one member on the class and another on an instance, and no user narrows that.
        is_unusable = slot.function.name == "__get__" and len(set(members) - {NONE}) > 1
        is_unusable = is_unusable or any(_is_attribute_bag(knowledge, member) for member in members)
        return None if is_unusable and kind is not EvidenceKind.STATED else _result(knowledge, slot, decision)
    if parameter.default is not None and _is_sentinel(knowledge, parameter, decision.type):
        return None
    is_stated = kind is EvidenceKind.STATED
    if kind in (EvidenceKind.NEEDS, EvidenceKind.GUESS) and not supports(knowledge, slot, decision.type):
        return None
    if decision.evidence == "docstring" and _only_means_omitted(knowledge, slot, decision.type):
        decision = decision._replace(type=types.without_none(decision.type))
    wider = admitting_arrivals(knowledge, slot, decision, kind)
    if wider is None:
        return None
    found, most = wider.type, max(_MAX_MEMBERS, len(types.members(decision.type)))
    if not is_stated and len(types.members(types.without_none(found))) > most:
        return None
    if not is_stated and _is_only_a_shortcut(knowledge, slot, found):
        return None
    if not is_stated and _goes_by_position(parameter, found):
        return None
    found = detailed(knowledge, slot, found, is_stated)
    if decision.evidence in ("callers", "traces") and knowledge.visibility.is_public(slot.function):
        found = without_accidents(knowledge, slot, found)
    found = generically_aliased(knowledge, slot.function, found)
    return None if found == NONE else wider._replace(type=found)


def _result(knowledge: Knowledge, slot: Slot, decision: Decision) -> Decision | None:
    function = slot.function
    found = _as_self(knowledge, function, decision.type)
    is_never_true = all(getattr(each.value, "value", True) is False for each in function.body.returns)
    if function.name in ("__exit__", "__aexit__") and found == types.BOOL and is_never_true:
        return decision._replace(type=types.literal(False))  # `bool` would say that it may swallow the error
    return admitting_arrivals(knowledge, slot, decision._replace(type=found), EvidenceKind.STATED)


def _is_attribute_bag(knowledge: Knowledge, type_: Type) -> bool:
    """Whether all its attributes are made up at run time, so that a checker would reject every use of it."""
    cls = knowledge.annotations.class_of(type_)
    init = cls and knowledge.index.member(cls, "__init__")
    if cls is None or cls.module.is_dependency or not isinstance(init, Function):
        return False
    is_filled = "setattr" in init.body.loads or any(each.attr == "__dict__" for each in init.body.attributes)
    names = knowledge.cached(attributes_of, cls)
    is_blank = "__getattr__" not in names and all(name.startswith("_") for name in names)
    return is_filled and is_blank and not knowledge.index.hierarchy.has_unknown_base(cls)


def _only_means_omitted(knowledge: Knowledge, slot: Slot, documented: Type) -> bool:
    """``Optional[int]`` beside a default of 2, where the body could not take ``None``."""
    default = slot.parameter and slot.parameter.default
    if NONE not in types.members(documented) or default is None or getattr(default, "value", 0) is None:
        return False
    entry = knowledge.documentation.of(slot)
    return (
        entry is not None
        and "None" not in f"{entry.phrase} {entry.text}"
        and not can_be_none(knowledge, slot)
    )


def _is_only_a_shortcut(knowledge: Knowledge, slot: Slot, type_: Type) -> bool:
    """Whether the body tests for all of the type, and does something else with other values."""
    tested = [each for each in knowledge.cached(tests_of_slot, slot).handled if each != NONE]
    if not tested or not knowledge.is_assignable(types.without_none(type_), union(tested)):
        return False
    return any(not _is_in_raise(read) for read in unchecked_reads(knowledge, slot))


def _goes_by_position(parameter: Parameter, type_: Type) -> bool:
    """Whether a ``*args`` of several types is taken apart, so that each part would be all of them."""
    if parameter.kind is not Kind.VAR_POSITIONAL or len(types.members(types.without_none(type_))) < 2:
        return False
    for read in parameter.function.body.loads.get(parameter.name, ()):
        match parent(read):
            case ast.Subscript(_, ast.Constant() | ast.Slice()) | ast.Assign([ast.Tuple() | ast.List()]):
                return True
    return False


def _is_in_raise(read: ast.expr) -> bool:
    return isinstance(flow.statement_of(read), ast.Raise) or isinstance(parent(read), ast.Compare)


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


def _is_sentinel(knowledge: Knowledge, parameter: Parameter, proposal: Type) -> bool:
    """Whether the default is an object that only means "not given", which no honest annotation covers."""
    symbol = parameter.default and knowledge.index.resolve(parameter.function.parent, parameter.default)
    value = symbol.value if isinstance(symbol, Variable) and not symbol.annotation else parameter.default
    if not isinstance(value, ast.Call) or proposal == types.OBJECT:
        return False
    is_named_so = isinstance(symbol, Variable) and _SENTINEL.fullmatch(symbol.name)
    return last_name(value) == "object" or bool(is_named_so and knowledge.default_type(parameter) is None)
