"""Holds a proposal for a result against the code, and against what its callers can do with it."""

from __future__ import annotations

from functools import partial

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.parameters.needs import attributes_of
from typewright.annotator.model.evidence import EvidenceKind, Proposal
from typewright.annotator.model.plan import RETURN, Slot
from typewright.annotator.solve.lower_bound import admitting_arrivals
from typewright.index.symbols import Class, Function
from typewright.types import Named, Type
from typewright.types.widening import COLLECTIONS, MAPPINGS, unrelated_kinds


def fitted_result(
    knowledge: Knowledge, function: Function, proposal: Proposal, kind: EvidenceKind
) -> Proposal | None:
    """None for a type that callers could not use."""
    found = _as_self(knowledge, function, proposal.type)
    is_never_true = all(getattr(each.value, "value", True) is False for each in function.body.returns)
    if function.name in ("__exit__", "__aexit__") and found == types.BOOL and is_never_true:
        return proposal._replace(type=types.literal(False))  # `bool` would say that it may swallow the error
    slot = Slot(function, RETURN)
    fitted = admitting_arrivals(knowledge, slot, proposal._replace(type=found), EvidenceKind.DOCUMENTED)
    if fitted is None or kind in (EvidenceKind.DECLARED, EvidenceKind.INHERITED):
        return fitted
    classes = filter(None, map(knowledge.annotations.class_of, types.members(fitted.type)))
    if not kind.is_stated and any(knowledge.cached(is_attribute_bag, cls) for cls in classes):
        return None
    if not kind.is_stated:
        fitted = fitted._replace(
            type=types.transformed(fitted.type, partial(_without_mixed_items, knowledge))
        )
    return fitted if is_usable_result(knowledge, function, fitted.type) else None


def is_usable_result(knowledge: Knowledge, function: Function, result: Type) -> bool:
    """False for a union that every user would have to narrow, unless overloads will do that for them."""
    if not isinstance(result, types.Union):
        return True
    if function.name == "__get__":  # one member is for the class, and another for an instance
        return len(set(result.members) - {types.NONE}) == 1
    if unrelated_kinds(knowledge, result) < 2:
        return True
    return not knowledge.visibility.is_public(function) or knowledge.slots.splits(function, result)


def _without_mixed_items(knowledge: Knowledge, part: Type) -> Type:
    """Each item of a ``dict[str, int | str]`` would have to be narrowed."""
    if not isinstance(part, Named) or not types.is_a(part, *COLLECTIONS, *MAPPINGS):
        return part
    args = [types.ANY if unrelated_kinds(knowledge, arg) > 1 else arg for arg in part.args]
    return part.of(*args)


def is_attribute_bag(knowledge: Knowledge, cls: Class) -> bool:
    """Whether all its attributes are made up at run time, so that a checker would reject every use of it."""
    init = knowledge.index.member(cls, "__init__")
    if cls.module.is_dependency or not isinstance(init, Function):
        return False
    is_filled = "setattr" in init.body.loads or any(each.attr == "__dict__" for each in init.body.attributes)
    names = knowledge.cached(attributes_of, cls)
    is_blank = "__getattr__" not in names and all(name.startswith("_") for name in names)
    return is_filled and is_blank and not knowledge.index.hierarchy.has_unknown_base(cls)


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
