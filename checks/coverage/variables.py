"""Counting the variables of modules and classes, and the attributes that methods assign. Locals are not."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from typewright.index.attributes import Store
from typewright.index.index import Index
from typewright.index.symbols import Class, Module, Variable, last_name

_CONTAINERS = frozenset({"list", "dict", "set", "deque", "OrderedDict", "Counter"})


class VariableCoverage(NamedTuple):
    """``bare`` is for a first value that does not tell a checker the type: None, or an empty container."""

    owner: Module | Class
    name: str
    line: int
    state: Literal["annotated", "inferred", "bare"]

    @property
    def qualname(self) -> str:
        return ".".join(filter(None, [self.owner.qualname, self.name]))


def variables_of(index: Index, module: Module) -> Iterator[VariableCoverage]:
    """Each name counts once, in the first of a class's bases that has it."""
    owners: list[Module | Class] = [module, *module.classes]
    for owner in owners:
        bases = index.hierarchy.mro(owner)[1:] if isinstance(owner, Class) else ()
        inherited = {name for base in bases for name in (*base.bindings, *index.stores(base))}
        for name, assignments in _assignments(index, owner).items():
            if name not in inherited and not (name.startswith("__") and name.endswith("__")):
                first = min(assignments, key=lambda each: each.statement.lineno)
                is_annotated = any(_is_annotated(module, each) for each in assignments)
                state: Literal["inferred", "bare"] = "bare" if _says_nothing(first.value) else "inferred"
                yield VariableCoverage(
                    owner, name, first.statement.lineno, "annotated" if is_annotated else state
                )


def variable_counts(variables: Iterable[VariableCoverage]) -> dict[str, int]:
    states = [each.state for each in variables]
    return {"total": len(states), **{each: states.count(each) for each in ("annotated", "inferred", "bare")}}


def _assignments(index: Index, owner: Module | Class) -> dict[str, Sequence[Variable | Store]]:
    stores = index.stores(owner) if isinstance(owner, Class) else {}
    found: dict[str, Sequence[Variable | Store]] = {}
    for name in dict.fromkeys([*owner.bindings, *stores]):
        bound = owner.bindings.get(name, ())
        variables = [each for each in bound if isinstance(each, Variable)]
        if len(variables) == len(bound):  # no import, property or other definition
            found[name] = [*variables, *stores.get(name, ())]
    return found


def _is_annotated(module: Module, assignment: Variable | Store) -> bool:
    line, column = module.source.end_of(assignment.statement)
    comment = module.source.lines[line - 1][column:].strip("# \t")
    return assignment.annotation is not None or (comment.startswith("type:") and "ignore" not in comment[:13])


def _says_nothing(value: ast.expr | None) -> bool:
    match value:
        case ast.Constant(None) | ast.List([]) | ast.Tuple([]) | ast.Dict([]):
            return True
        case ast.Call(function, [], []):
            return not isinstance(function, ast.Subscript) and last_name(function) in _CONTAINERS
    return False
