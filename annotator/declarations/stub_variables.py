"""Reads the declaration of a stub's type variable."""

from __future__ import annotations

import ast

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.model.plan import NewTypeVariable
from typewright.index.symbols import Module, Variable, last_name
from typewright.types import ANY


def stub_declaration(knowledge: Knowledge, stub: Module, name: str) -> NewTypeVariable | None:
    match stub.bindings.get(name):
        case [Variable(value=ast.Call(maker, [_, *choices], options))] if last_name(maker) != "TypeVarTuple":
            bound = next((each.value for each in options if each.arg == "bound"), None)
            return NewTypeVariable(
                name,
                is_param_spec=last_name(maker) == "ParamSpec",
                bound=knowledge.annotations.read(stub, bound) if bound else None,
                is_covariant=any(each.arg == "covariant" for each in options),
                is_contravariant=any(each.arg == "contravariant" for each in options),
                constraints=tuple(knowledge.annotations.read(stub, each) or ANY for each in choices),
            )
    return None
