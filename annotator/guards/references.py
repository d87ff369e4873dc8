"""Finds where a name is used, reading the bodies of only those modules whose text has it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.project.bodies import parent
from typewright.project.index import Index
from typewright.project.symbols import Import, Module, Scope, last_name

Use = tuple[Scope, ast.expr]


class References:
    def __init__(self, index: Index) -> None:
        self.modules = [module for module in index.modules if not module.is_stub]
        self._uses: dict[str, list[Use]] = {}

    def mentioning(self, word: str) -> list[Module]:
        return [module for module in self.modules if word in module.source.text]

    def uses(self, name: str) -> list[Use]:
        """Each ``name`` that is read and each ``x.name``, whatever they refer to, and its aliases' too."""
        if name not in self._uses:
            self._uses[name] = []
            found, aliases = [], set[str]()
            for module in self.mentioning(name):
                for scope in scopes_with(module, name):
                    nodes: list[ast.expr] = [*scope.body.loads.get(name, ())]
                    nodes += [node for node in scope.body.attributes if node.attr == name]
                    found += [(scope, node) for node in nodes]
                    aliases.update(_aliases(scope, name, nodes))
            self._uses[name] = found + [use for alias in sorted(aliases) for use in self.uses(alias)]
        return self._uses[name]

    def calls(self, name: str) -> Iterator[tuple[Scope, ast.Call]]:
        for scope, node in self.uses(name):
            if isinstance(call := parent(node), ast.Call) and call.func is node:
                yield scope, call


def scopes_with(module: Module, word: str) -> list[Scope]:
    """The module, and those of its classes and functions whose lines have the word."""
    lines = [number for number, line in enumerate(module.source.lines, 1) if word in line]
    return [
        scope
        for scope in module.scopes()
        if isinstance(node := scope.node, ast.Module)
        or any(node.lineno <= line <= (node.end_lineno or line) for line in lines)
    ]


def _aliases(scope: Scope, name: str, nodes: list[ast.expr]) -> Iterator[str]:
    for bindings in scope.bindings.values():
        yield from (b.name for b in bindings if isinstance(b, Import) and b.attribute == name != b.name)
    for node in nodes if isinstance(scope, Module) else ():
        if isinstance(statement := parent(node), ast.Assign) and statement.value is node:
            yield from filter(None, map(last_name, statement.targets))
