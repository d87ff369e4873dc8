"""Declares in a module the type variables that its signatures took from its stub."""

from __future__ import annotations

import ast

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.model.plan import NewTypeVariable, Plan
from typewright.index.symbols import Module, Variable, last_name
from typewright.types import ANY, TypeVariable, parts


def declare_stub_variables(knowledge: Knowledge, plan: Plan) -> None:
    for slot, decision in plan.decisions.items():
        module = slot.function.module
        stub = knowledge.stubs.get(module.name) or module.stub
        for part in parts(decision.type) if stub else ():
            if stub and isinstance(part, TypeVariable) and part.module == module.name:
                declared = plan.declarations.get(module, [])
                is_known = part.name in module.bindings or any(each.name == part.name for each in declared)
                if not is_known and (new := stub_declaration(knowledge, stub, part.name)):
                    plan.declarations[module] = [*declared, new]


def stub_declaration(knowledge: Knowledge, stub: Module, name: str) -> NewTypeVariable | None:
    match stub.bindings.get(name):
        case [Variable(value=ast.Call(maker, [_, *choices], options))] if last_name(maker) != "TypeVarTuple":
            bound = next((each.value for each in options if each.arg == "bound"), None)
            return NewTypeVariable(
                name,
                is_param_spec=last_name(maker) == "ParamSpec",
                bound=knowledge.annotations.read(stub, bound) if bound else None,
                is_covariant=any(each.arg == "covariant" for each in options),
                constraints=tuple(knowledge.annotations.read(stub, each) or ANY for each in choices),
            )
    return None
