"""A parameter that is stored in an annotated attribute has its type; a setter's has its property's."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.inference.parameters.generalising import general_form
from typewright.annotator.inference.parameters.needs import is_converted_to
from typewright.annotator.inference.parameters.reads import stored_attribute, untouched_reads
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.bodies import parent
from typewright.index.symbols import Function
from typewright.types import Type

_STORING = (ast.Assign, ast.AnnAssign, ast.IfExp, ast.BoolOp)


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function = slot.function
    if slot.name == RETURN or (slot.parameter and slot.parameter.is_variadic):
        return None
    is_stored = any(isinstance(parent(read), _STORING) for read in function.body.loads.get(slot.name, ()))
    for read in knowledge.cached(untouched_reads, slot) if is_stored else ():
        if found := stored_as(knowledge, function, read):
            return Proposal(found, f"line {read.lineno} stores it in a variable of that type")
    getter = function.owner and function.is_accessor and knowledge.index.member(function.owner, function.name)
    if isinstance(getter, Function) and (found := knowledge.type_of(Slot(getter, RETURN))):
        return (
            None if is_converted_to(knowledge, slot, found) else Proposal(found, "its property has that type")
        )
    return None


def like_other_values(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """The standard type of the other values that its attribute gets."""
    function = slot.function
    is_plain = slot.name not in VAGUE_NAMES and slot.parameter and not slot.parameter.is_variadic
    names = (stored_attribute(function, read) for read in knowledge.cached(untouched_reads, slot))
    for name in filter(None, names) if function.owner and is_plain else ():
        stored = knowledge.members.attribute(function, types.SELF, name)
        found = stored and types.known_part(types.without_none(types.widened(stored)))
        if isinstance(found, types.Named) and found.module == "builtins":
            found = general_form(knowledge, slot, found) if found.name == "frozenset" else found
            return Proposal(found, f"`{name}` is given other values of that type")
    return None


def like_its_namesake(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """A method's ``previous_state`` is of the class that ``self.state`` is."""
    name = slot.name.rpartition("_")[2]
    if (
        slot.function.receiver is None
        or name in VAGUE_NAMES
        or not slot.parameter
        or slot.parameter.is_variadic
    ):
        return None
    if any(stored_attribute(slot.function, read) for read in knowledge.cached(untouched_reads, slot)):
        return None  # it has an attribute of its own
    stored = knowledge.members.attribute(slot.function, types.SELF, name)
    found = stored and types.known_part(types.without_none(stored))
    cls = knowledge.annotations.class_of(found)
    is_own = (
        found and cls and not cls.module.is_stdlib and cls.name.lower().endswith(name) and name != slot.name
    )
    return Proposal(found, f"`self.{name}` is one") if found and is_own else None


def stored_as(knowledge: Knowledge, function: Function, read: ast.expr) -> Type | None:
    """The declared type of the variable or attribute that the value is assigned to, if it is."""
    holder, is_fallback = parent(read), False
    if isinstance(holder, ast.IfExp | ast.BoolOp) and read is not getattr(holder, "test", None):
        holder, is_fallback = parent(holder), True
    found = None
    match holder:
        case ast.AnnAssign(annotation=annotation):
            found = knowledge.annotations.read(function, annotation)
        case ast.Assign([ast.Attribute(ast.Name(name), attribute)]):
            if function.owner and function.receiver and name == function.receiver.name:
                declared = knowledge.members.declared(function.owner, attribute)
                found = declared and knowledge.seen_from(function, types.SELF, *declared)
                # A second run finds declared what verification has settled.
                stores = knowledge.index.stores(function.owner).get(attribute, ())
                settled = (knowledge.slots.of_variable(store.target) for store in stores)
                found = found or next(filter(None, settled), None)
    found = None if found and types.is_qualifier(found) else types.whole(found)
    found = found and knowledge.rebind_to_scope(function, found, function)
    return found and (types.without_none(found) if is_fallback else found)
