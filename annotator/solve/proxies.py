"""Gives ``Any`` to a module's variable that holds a proxy which mypy cannot see through.

mypy honours ``__getattr__`` only as a ``def``. Where a class assigns it, as in ``__getattr__ = forward``,
every attribute that users read on an instance is an error.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.annotator.model.plan import Decision, VariableSlot
from typewright.index.bodies import parent
from typewright.index.index import Index
from typewright.index.symbols import Class, Module, Variable
from typewright.types import ANY

PROXY = Decision(ANY, "variables", "it is a proxy, on which mypy would find no attribute")


def proxy_variables(index: Index, module: Module) -> Iterator[VariableSlot]:
    for name, (binding, *others) in module.bindings.items():
        if others or not isinstance(binding, Variable) or not isinstance(binding.value, ast.Call):
            continue
        target = module.body.stores.get(name, [None])[0]
        if isinstance(target, ast.Name) and isinstance(statement := parent(target), ast.Assign):
            cls = index.resolve(module, binding.value.func)
            if isinstance(cls, Class) and _hides_forwarding(index, cls):
                yield VariableSlot(module, statement, target)


def _hides_forwarding(index: Index, cls: Class) -> bool:
    bound = [each for owner in index.hierarchy.mro(cls) for each in owner.bindings.get("__getattr__", ())]
    return bool(bound) and all(isinstance(each, Variable) for each in bound)
