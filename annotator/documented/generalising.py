"""A module's own type variable, for a function that is documented to return whichever kind it is given."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.symbols import Function, Module, Variable, last_name
from typewright.types import Type, TypeVariable


def variable_for(knowledge: Knowledge, slot: Slot, documented: Type) -> Type | None:
    """The variable whose constraints, or whose bound, are the union that is documented on both sides."""
    variables = knowledge.cached(_by_range, slot.function.module)
    found = variables.get(_names(documented)) if variables else None
    if found is None or found in knowledge.variables_in(slot.function):
        return None
    alike = _slots_documented_as(knowledge, slot.function, documented)
    return found if len(alike) == 2 and alike[-1].name == RETURN else None


def _names(type_: Type) -> frozenset[str]:
    """Docstrings name classes loosely: without their modules or arguments, and NumPy's by either name."""
    names = (getattr(member, "name", "").rpartition(".")[2] for member in types.alternatives(type_))
    return frozenset("ndarray" if name == "NDArray" else name for name in names)


def _slots_documented_as(knowledge: Knowledge, function: Function, documented: Type) -> list[Slot]:
    slots = (Slot(function, name) for name in (*function.parameters, RETURN))
    return [slot for slot in slots if (it := knowledge.documentation.plain_type(slot)) and it == documented]


def _by_range(knowledge: Knowledge, module: Module) -> dict[frozenset[str], TypeVariable]:
    found: dict[frozenset[str], TypeVariable] = {}
    for *_, binding in module.bindings.values():
        if isinstance(binding, Variable) and isinstance(call := binding.value, ast.Call):
            limits = [*call.args[1:], *(each.value for each in call.keywords if each.arg == "bound")]
            read = [
                knowledge.annotations.read(module, node) for node in limits if last_name(call) == "TypeVar"
            ]
            whole = types.union(filter(None, read))
            if all(read) and isinstance(whole, types.Union):
                found.setdefault(_names(whole), TypeVariable(module.name, binding.name))
    return found
