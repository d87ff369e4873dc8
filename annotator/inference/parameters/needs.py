"""Whether a type has what a function's body asks of a parameter."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.inference import flow
from typewright.annotator.inference.calls import STANDARD_ATTRIBUTES
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.parameters.checks import tests_of_slot
from typewright.annotator.inference.parameters.reads import all_reads, reads_of, untouched_reads
from typewright.annotator.model.plan import NewProtocol, Slot
from typewright.index.bodies import ancestors, parent
from typewright.index.calls import bind, resolve_call
from typewright.index.symbols import Class, dotted_name, last_name
from typewright.types import Type

_FORGIVING = frozenset({"AttributeError", "TypeError", "Exception"})
_DEEPEST_CALL = 2


def needs(inference: Inference, slot: Slot) -> frozenset[str]:
    """The attributes that the value must have, with special methods for loops, calls and subscripts."""
    if slot.parameter and slot.parameter.is_variadic:
        return frozenset()  # its reads are those of the tuple
    reads = (read for _, read in inference.cached(all_reads, slot))
    return frozenset(name for read in reads if (name := needed_by(read)) and not is_only_tried(read))


def needed_by(read: ast.expr) -> str:
    match parent(read):
        case ast.Attribute(attr=name, ctx=ast.Load()):
            return name
        case ast.For(iter=source) | ast.comprehension(iter=source) if source is read:
            return "__iter__"
        case ast.Subscript(value) if value is read:
            return "__getitem__"
        case ast.Call(called) if called is read:
            return "__call__"
        case ast.Call(ast.Name("len")):
            return "__len__"
        case ast.Call(ast.Name("next"), [source, *_]) if source is read:
            return "__next__"
    return ""


def is_only_tried(read: ast.expr) -> bool:
    """Whether the code tries the use, and copes with a value that lacks it."""
    for outer in ancestors(read):
        if isinstance(outer, ast.Try) and flow.holds(outer.body[0], read):
            caught = (
                n for each in outer.handlers if each.type for n in getattr(each.type, "elts", [each.type])
            )
            if not _FORGIVING.isdisjoint(map(last_name, caught)):
                return True
    return False


def supports(inference: Inference, slot: Slot, type_: Type) -> bool:
    """False where no member of the type can be used as the body uses the parameter."""
    if is_converted_to(inference, slot, type_):
        return False
    wanted = inference.cached(needs, slot)
    if not wanted:
        return True
    members = [member for member in types.alternatives(type_) if member != types.NONE]
    return any(has_all(inference, slot, member, wanted) for member in members)


def has_all(inference: Inference, slot: Slot, type_: Type, wanted: frozenset[str]) -> bool:
    if types.is_a(type_, types.CALLABLE):
        return all(name.startswith("__") for name in wanted - {"__iter__", "__getitem__", "__len__"}) and (
            "__call__" in wanted or wanted.isdisjoint(("__iter__", "__getitem__", "__len__"))
        )
    planned = isinstance(type_, types.Named) and inference.new_names.declarations.get(type_[:2])
    if isinstance(planned, NewProtocol):
        members = {each.name for each in planned.attributes} | {each.name for each in planned.methods}
        return wanted <= members | OF_EVERY_OBJECT
    cls = None if types.is_a(type_, types.TYPE) else inference.class_of(slot.function, type_)
    return cls is None or all(has(inference, cls, name) for name in wanted)


def can_be_none(inference: Inference, slot: Slot, depth: int = _DEEPEST_CALL) -> bool:
    """False where the function uses the value on every call, in a way that ``None`` does not allow."""
    if types.NONE in inference.cached(tests_of_slot, slot).handled:
        return True
    for read in inference.cached(untouched_reads, slot):
        statement = flow.statement_of(read)
        if is_truth_test(read):
            return True
        if not statement or parent(statement) is not slot.function.node or any(flow.conditions(read)):
            continue
        if needed_by(read) or _is_operand(read):
            return False
        receiver = depth and receiver_of(inference, slot, read)
        if receiver and not can_be_none(inference, receiver, depth - 1):
            return False
    return True


def receiver_of(inference: Inference, slot: Slot, read: ast.expr) -> Slot | None:
    """The project's parameter that gets the value as a positional argument."""
    call = parent(read)
    callee = resolve_call(inference.index, slot.function, call) if isinstance(call, ast.Call) else None
    if callee is None or callee.function.module.is_dependency or not isinstance(call, ast.Call):
        return None
    taker = next((each for each, value in bind(callee, call) if value is read and not each.is_variadic), None)
    return Slot(callee.function, taker.name) if taker and slot.name not in slot.function.body.stores else None


def _is_operand(read: ast.expr) -> bool:
    match parent(read):
        case ast.BinOp(left, op):
            return left is read or not isinstance(op, ast.Mod)
        case ast.Call(ast.Name("int" | "float" | "range" | "list" | "tuple")):
            return True
    return False


def is_truth_test(read: ast.expr) -> bool:
    match outer := parent(read):
        case ast.If(test) | ast.IfExp(test) | ast.While(test) | ast.Assert(test):
            return test is read
        case ast.UnaryOp(ast.Not()) | ast.Call(ast.Name("bool")):
            return True
        case ast.BoolOp(_, values):
            return read is not values[-1] or is_truth_test(outer)
        case ast.comprehension(ifs=tests):
            return read in tests
    return False


def is_converted_to(inference: Inference, slot: Slot, type_: Type) -> bool:
    """Whether the body makes the project's class from the parameter, which so takes more than that class."""
    cls = inference.annotations.class_of(type_)
    if cls is None or cls.module.is_dependency:
        return False
    calls = ((read, parent(read)) for read in inference.cached(untouched_reads, slot))
    return any(
        isinstance(call, ast.Call)
        and call.args == [read]
        and inference.index.resolve(slot.function, call.func) is cls
        for read, call in calls
    )


def converters(inference: Inference, slot: Slot) -> list[Slot]:
    """The parameter of ``Address`` in ``x = Address(x)``, or where the value has no use but that."""
    function, found = slot.function, []
    reads = [read for read in inference.cached(reads_of, slot) if not is_truth_test(read)]
    for read in reads:
        call = parent(read)
        if not isinstance(call, ast.Call) or call.args[:1] != [read]:
            continue
        is_rebound = slot.name in map(dotted_name, getattr(parent(call), "targets", ()))
        callee = resolve_call(inference.index, function, call) if is_rebound or len(reads) == 1 else None
        if callee and callee.creates and callee.parameters and not callee.function.module.is_dependency:
            found.append(Slot(callee.function, callee.parameters[0].name))
    return [each for each in found if each != slot and inference.cached(tests_of_slot, each).asks_for_class]


def has(inference: Inference, cls: Class, name: str) -> bool:
    if hasattr(object, name) or (
        inference.index.hierarchy.has_unknown_base(cls) and not cls.module.is_stdlib
    ):
        return True
    return not inference.cached(attributes_of, cls).isdisjoint((name, "__getattr__"))


def is_used_as(inference: Inference, slot: Slot, cls: Class) -> bool:
    """Whether the body reads attributes that are no standard type's, and the class plainly has them all."""
    wanted = inference.cached(needs, slot)
    return bool(wanted - STANDARD_ATTRIBUTES) and wanted - OF_EVERY_OBJECT <= inference.cached(
        attributes_of, cls
    )


OF_EVERY_OBJECT = frozenset([*dir(object), "__dict__", "__module__"])


def attributes_of(inference: Inference, cls: Class) -> frozenset[str]:
    owners = inference.index.hierarchy.mro(cls)
    return frozenset().union(*(o.bindings for o in owners), *map(inference.index.stores, owners))
