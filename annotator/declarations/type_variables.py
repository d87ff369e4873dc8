"""Chooses type variables for new annotations: a module's own where it has suitable ones, else new ones."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from typewright.annotator.inference.new_names import NewNames
from typewright.annotator.model.plan import NewTypeVariable, Plan
from typewright.index.symbols import Class, Function, Module, Variable, last_name
from typewright.types import CALLABLE, Type, TypeVariable, is_a, parts
from typewright.types.printing import describe

# A variable named for results reads best as a wrapper's result, so it is preferred.
_RESULT_NAME = re.compile(r"_*(R|Ret|Result|Return|Out)(?![a-z]).*|_*(Ret|Result|Return|Out).*")


class TypeVariables:
    def __init__(self, names: NewNames) -> None:
        self._names = names
        self._new: dict[TypeVariable, NewTypeVariable] = {}

    def pick(self, function: Function, *wanted: NewTypeVariable) -> list[TypeVariable]:
        """A different variable for each one wanted, none of them in use by the function or its scopes."""
        module, taken = function.module, set(_names_in_use(function))
        picked = []
        for each in wanted:
            name = next((name for name in _reusable(module, each) if name not in taken), None)
            if name is None:
                name = self._names.like(module, each, each.name)
                self._new[TypeVariable(module.name, name)] = replace(each, name=name)
            taken.add(name)
            picked.append(TypeVariable(module.name, name))
        return picked

    def for_class(self, module: Module, wanted: NewTypeVariable) -> TypeVariable:
        """Never one of the module's own, which would not default to ``Any``."""
        variable = TypeVariable(module.name, self._names.like(module, wanted, wanted.name))
        self.adopt(variable, replace(wanted, name=variable.name))
        return variable

    def adopt(self, variable: TypeVariable, declaration: NewTypeVariable) -> None:
        """Have a class's variable declared in that way."""
        self._new[variable] = replace(declaration, is_for_class=True)

    def declare_in(self, plan: Plan, module: Module, type_: Type) -> None:
        """Have the plan declare the new variables that the type uses."""
        for part in parts(type_):
            new = self._new.get(part._replace(part="")) if isinstance(part, TypeVariable) else None
            if new and new not in plan.declarations.setdefault(module, []):
                plan.declarations[module].append(new)


def _reusable(module: Module, wanted: NewTypeVariable) -> list[str]:
    names = [
        name
        for name, (binding, *others) in module.bindings.items()
        if not others and isinstance(binding, Variable) and _declares(binding.value, wanted)
    ]
    return sorted(names, key=lambda name: not _RESULT_NAME.fullmatch(name))


def _declares(value: ast.expr | None, wanted: NewTypeVariable) -> bool:
    if not isinstance(value, ast.Call) or len(value.args) != 1:
        return False
    if last_name(value) != ("ParamSpec" if wanted.is_param_spec else "TypeVar"):
        return False
    options = [re.sub(r"\w+\.(?=\w)|['\"]", "", ast.unparse(keyword)) for keyword in value.keywords]
    if wanted.bound is None:
        return not options
    if not is_a(wanted.bound, CALLABLE):
        return options == [f"bound={describe(wanted.bound)}"]
    return options in (["bound=Callable"], ["bound=Callable[..., Any]"], ["bound=Callable[..., object]"])


def _names_in_use(function: Function) -> Iterator[str]:
    """The names in the bases of enclosing classes, and in the signatures of it and of enclosing functions."""
    for scope in (function, *function.enclosing()):
        nodes: list[ast.expr | None] = [*scope.node.bases] if isinstance(scope, Class) else []
        if isinstance(scope, Function):
            nodes = [scope.node.returns, *(p.node.annotation for p in scope.parameters.values())]
        for node in filter(None, nodes):
            yield from re.findall(r"\w+", ast.unparse(node))
