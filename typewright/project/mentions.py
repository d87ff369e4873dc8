"""Finds where a name is used, reading only the scopes whose text has it."""

from __future__ import annotations

import ast
import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence

from typewright.project.symbols import Module, Scope

Mention = tuple[Scope, ast.expr]
# Past this many names, reading every module once is cheaper than searching all the text again.
_MOST_SEARCHES = 150


class Mentions:
    """``modules`` has those with code that runs: no stubs."""

    def __init__(self, modules: Sequence[Module]) -> None:
        self.modules = [module for module in modules if not module.is_stub]
        self._found: dict[str, list[Mention]] = {}
        self._is_complete = False

    def of(self, name: str) -> Sequence[Mention]:
        """Each ``name`` that is read and each ``x.name``, whatever they refer to."""
        if name not in self._found and not self._is_complete:
            if len(self._found) < _MOST_SEARCHES:
                self._found[name] = [(s, node) for s in self.scopes_with(name) for node in _nodes(s, name)]
            else:
                self._read_everything()
        return self._found.get(name, ())

    def scopes_with(self, word: str) -> Iterator[Scope]:
        """The scopes in whose lines the word may be."""
        for module in self.modules:
            if word in module.source.text:
                lines = [number for number, line in enumerate(module.source.lines, 1) if word in line]
                yield module
                for scope in module.definitions():
                    at = bisect.bisect_left(lines, scope.node.lineno)
                    if at < len(lines) and lines[at] <= (scope.node.end_lineno or 0):
                        yield scope

    def _read_everything(self) -> None:
        found: defaultdict[str, list[Mention]] = defaultdict(list)
        for scope in (scope for module in self.modules for scope in module.scopes()):
            for name, loads in scope.body.loads.items():
                found[name] += [(scope, load) for load in loads]
            for attribute in scope.body.attributes:
                found[attribute.attr].append((scope, attribute))
        self._found, self._is_complete = found, True


def _nodes(scope: Scope, name: str) -> list[ast.expr]:
    return [*scope.body.loads.get(name, ()), *(node for node in scope.body.attributes if node.attr == name)]
