"""Follows a name through the other names that imports and assignments give it, in tests and examples too."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.index.bodies import parent
from typewright.index.index import Index
from typewright.index.mentions import Mention
from typewright.index.symbols import Module, Scope, last_name


def uses_of(index: Index, name: str) -> Iterator[Mention]:
    """The mentions of the name and of its aliases, whatever they refer to."""
    names = [name]
    for each in names:  # grows as it goes
        aliases = {binding.name for binding in index.renamed_imports.get(each, ())}
        for scope, node in (*index.mentions.of(each), *index.context_mentions.of(each)):
            yield scope, node
            if isinstance(scope, Module) and isinstance(it := parent(node), ast.Assign) and it.value is node:
                aliases.update(filter(None, map(last_name, it.targets)))
        names += sorted(aliases.difference(names))


def calls_of(index: Index, name: str) -> Iterator[tuple[Scope, ast.Call]]:
    for scope, node in uses_of(index, name):
        if isinstance(call := parent(node), ast.Call) and call.func is node:
            yield scope, call
