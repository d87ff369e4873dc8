"""Whether a type has what a function's body asks of a parameter."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.uses import untouched_reads
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import parent
from typewright.index.symbols import Class
from typewright.types import Type

_COMMON = frozenset([*dir(str), *dir(list), *dir(dict), *dir(set), "__call__", "name", "type", "value"])


def needs(inference: Inference, slot: Slot) -> frozenset[str]:
    """The attributes that the body uses, with special methods for loops, calls and subscripts."""
    found = set()
    for read in inference.cached(untouched_reads, slot):
        match parent(read):
            case ast.Attribute(attr=name, ctx=ast.Load()):
                found.add(name)
            case ast.For(iter=source) | ast.comprehension(iter=source) if source is read:
                found.add("__iter__")
            case ast.Subscript(value) if value is read:
                found.add("__getitem__")
            case ast.Call(called) if called is read:
                found.add("__call__")
            case ast.Call(ast.Name("len")):
                found.add("__len__")
            case ast.Call(ast.Name("hasattr")):
                return frozenset()
    return frozenset(found)


def supports(inference: Inference, slot: Slot, type_: Type) -> bool:
    """False where no member of the type can be used as the body uses the parameter."""
    if is_converted_to(inference, slot, type_):
        return False
    wanted = inference.cached(needs, slot)
    if not wanted:
        return True
    members = [member for member in types.alternatives(type_) if member != types.NONE]
    classes = [inference.class_of(slot.function, member) for member in members]
    return any(cls is None or all(has(inference, cls, name) for name in wanted) for cls in classes)


def is_converted_to(inference: Inference, slot: Slot, type_: Type) -> bool:
    """Whether the body makes the project's class from the parameter, which so takes more than that class."""
    cls = inference.annotations.class_of(type_)
    if cls is None or cls.module.is_stdlib:
        return False
    calls = ((read, parent(read)) for read in inference.cached(untouched_reads, slot))
    return any(
        isinstance(call, ast.Call)
        and call.args == [read]
        and inference.index.resolve(slot.function, call.func) is cls
        for read, call in calls
    )


def has(inference: Inference, cls: Class, name: str) -> bool:
    hierarchy = inference.index.hierarchy
    if hasattr(object, name) or (hierarchy.has_unknown_base(cls) and not cls.module.is_stdlib):
        return True
    return any(
        name in owner.bindings or "__getattr__" in owner.bindings or name in inference.index.stores(owner)
        for owner in hierarchy.mro(cls)
    )


def is_used_as(inference: Inference, slot: Slot, cls: Class) -> bool:
    """Whether the body reads attributes that are no builtin's, and the class plainly has them all."""
    wanted = inference.cached(needs, slot)
    return bool(wanted - _COMMON) and wanted <= inference.cached(attributes_of, cls)


def attributes_of(inference: Inference, cls: Class) -> frozenset[str]:
    owners = inference.index.hierarchy.mro(cls)
    return frozenset().union(*(o.bindings for o in owners), *map(inference.index.stores, owners))
