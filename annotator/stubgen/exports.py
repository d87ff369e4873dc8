"""A module's ``__all__`` in each environment."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Mapping

from typewright.annotator.stubgen import text
from typewright.annotator.stubgen.branches import Cases, only_in
from typewright.annotator.stubgen.conditions import Conditions, Environment, Environments
from typewright.index.symbols import Module
from typewright.runtime.signatures import is_spellable


def listed_names(
    module: Module, at_run_time: Iterable[str] | None, conditions: Conditions
) -> dict[str, Environments] | None:
    """Where ``__all__`` lists each name. The source tells how the running list differs elsewhere."""
    everywhere, nowhere = conditions.everywhere, frozenset[Environment]()
    written: dict[str, Environments] = {}
    for statement, where in conditions.statements(module).items():
        match statement:
            case ast.Assign([ast.Name("__all__")], value) | ast.AnnAssign(
                ast.Name("__all__"), _, ast.expr() as value
            ):
                if not any(isinstance(n, ast.Name) and n.id == "__all__" for n in ast.walk(value)):
                    written = {name: earlier - where for name, earlier in written.items()}
            case ast.AugAssign(ast.Name("__all__"), ast.Add(), value) | ast.Expr(
                ast.Call(ast.Attribute(ast.Name("__all__"), "append" | "extend"), [value])
            ):
                pass
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__"), "remove"), [ast.Constant(str(name))])):
                written[name] = written.get(name, everywhere) - where
                continue
            case _:
                continue
        for node in ast.walk(value):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                written[node.value] = written.get(node.value, nowhere) | where
    if at_run_time is None:
        return None if module.exports is None else written
    elsewhere = {name: where for name, where in written.items() if where and conditions.running not in where}
    here = {
        name: everywhere if name in elsewhere else written.get(name) or everywhere for name in at_run_time
    }
    return here | {name: where for name, where in elsewhere.items() if name not in here}


def export_statements(listed: Mapping[str, Environments], everywhere: Environments) -> Iterator[Cases]:
    """The list of the names that are always there, then a ``+=`` for each other group."""
    groups: dict[Environments, list[str]] = {everywhere: []}
    for name, where in listed.items():
        if where and is_spellable(name):
            groups.setdefault(where, []).append(f'"{name}"')
    for where, names in groups.items():
        opening = "__all__ = [" if where == everywhere else "__all__ += ["
        yield only_in(where, text.bracketed(opening, names, "]"), everywhere)
