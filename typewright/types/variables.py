"""What a type variable's declaration says: its variance, bound, constraints and default."""

from __future__ import annotations

import ast
import enum
from collections.abc import Sequence
from typing import NamedTuple

from typewright import types
from typewright.index.index import Index
from typewright.index.symbols import Scope, Variable
from typewright.types import ANY, Type, TypeVariable
from typewright.types.reading import Annotations


class Variance(enum.Enum):
    """The value is the keyword of ``TypeVar`` that asks for it."""

    INVARIANT = ""
    COVARIANT = "covariant"
    CONTRAVARIANT = "contravariant"
    INFERRED = "infer_variance"


class Declaration(NamedTuple):
    """The ``bound`` of a constrained variable is the union of its constraints."""

    variance: Variance = Variance.INVARIANT
    bound: Type = types.OBJECT
    default: Type = ANY


def read_declaration(index: Index, annotations: Annotations, variable: TypeVariable) -> Declaration:
    """A variable that cannot be found is invariant and unbounded."""

    def read(scope: Scope, nodes: Sequence[ast.expr | None], otherwise: Type) -> Type:
        written = [annotations.read(scope, node) or otherwise for node in nodes if node]
        return types.union(written) if written else otherwise

    symbol = index.module(variable.module) or index.find(variable.module)
    if isinstance(symbol, Scope):
        for parameter in getattr(symbol.node, "type_params", ()):  # `class C[T: int]`
            if parameter.name == variable.name:
                bound, default = getattr(parameter, "bound", None), getattr(parameter, "default_value", None)
                bounds = [*bound.elts] if isinstance(bound, ast.Tuple) else [bound]
                return Declaration(
                    Variance.INFERRED, read(symbol, bounds, types.OBJECT), read(symbol, [default], ANY)
                )
    for name in variable.name.split("."):
        symbol = symbol and index.member(symbol, name)
    if not isinstance(symbol, Variable) or not isinstance(symbol.value, ast.Call):
        return Declaration()
    options = {keyword.arg: keyword.value for keyword in symbol.value.keywords}
    asked = (each for each in Variance if getattr(options.get(each.value), "value", None) is True)
    bound = read(symbol.scope, [*symbol.value.args[1:], options.get("bound")], types.OBJECT)
    return Declaration(
        next(asked, Variance.INVARIANT),
        types.OBJECT if bound == types.NONE else bound,
        read(symbol.scope, [options.get("default")], ANY),
    )
