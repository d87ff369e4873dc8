"""Declares the attributes that a class reads, and leaves to its users' subclasses to supply.

A mixin's ``return self.id`` is an error to a checker, and so is each user's ``user.id = 3``. The declaration
``self.id: Any`` goes in the method: in the class's body, an ORM or a model would take it for a field.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence

from typewright.annotator.inference import flow
from typewright.annotator.inference.inference import Inference
from typewright.annotator.model.plan import Decision, VariableSlot
from typewright.index.bodies import ancestors, parent
from typewright.index.calls import receiver_class
from typewright.index.symbols import Class, Function, last_name
from typewright.types import ANY

EXPECTED = Decision(ANY, "variables", "the class reads it, and leaves it to subclasses to set")


def expected_attributes(inference: Inference, cls: Class, typed: Sequence[Function]) -> list[VariableSlot]:
    """Only with a sign that the attribute is meant, since a declaration would hide a misspelt name."""
    reads: dict[str, list[VariableSlot]] = {}
    for method in (each for each in typed if not each.takes_class):
        for node in method.body.attributes:
            if node.attr.startswith("_") or receiver_class(inference.index, method, node.value) is not cls:
                continue
            statement = flow.statement_of(node)
            if isinstance(statement, ast.Return | ast.Expr | ast.Assign) and isinstance(node.ctx, ast.Load):
                reads.setdefault(node.attr, []).append(VariableSlot(method, statement, node))
    found = []
    for name, slots in reads.items():
        if name in cls.bindings or name in inference.index.stores(cls):
            continue
        is_meant = any(_may_be_missing(each.target) for each in slots) or _tests_set(inference, cls, name)
        if is_meant and not _is_supplied(inference, cls, name):
            found.append(slots[0])
    return found


def _may_be_missing(read: ast.AST) -> bool:
    """Whether a ``try`` around it catches ``AttributeError``."""
    for inner in (read, *ancestors(read)):
        outer = parent(inner)
        if isinstance(outer, ast.Try) and inner in outer.body:
            caught = (getattr(each.type, "elts", [each.type]) for each in outer.handlers if each.type)
            if any(last_name(one) == "AttributeError" for listed in caught for one in listed):
                return True
    return False


def _tests_set(inference: Inference, cls: Class, name: str) -> bool:
    index = inference.index
    doubles = (each for module in index.context for each in module.classes)
    return any(name in index.stores(each) and cls in index.hierarchy.mro(each) for each in doubles)


def _is_supplied(inference: Inference, cls: Class, name: str) -> bool:
    """By the project's own classes, whose type for it ``Any`` would hide."""
    index = inference.index
    family = [cls, *(each for each in index.hierarchy.subclasses(cls) if not each.module.is_context)]
    return any(map(index.hierarchy.has_unknown_base, family)) or any(
        name in owner.bindings or "__getattr__" in owner.bindings or name in index.stores(owner)
        for each in family
        for owner in index.hierarchy.mro(each)
    )
