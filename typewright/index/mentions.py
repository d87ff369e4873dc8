"""Finds where a name is used, reading only the scopes whose text has it."""

from __future__ import annotations

import ast
import bisect
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from typewright.index.bodies import ancestors, parent
from typewright.index.symbols import Function, Import, Module, Scope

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
                self.read_everything()
        return self._found.get(name, ())

    def scopes_with(self, word: str) -> Iterator[Scope]:
        """The scopes whose own code may have the word."""
        whole = re.compile(rf"\b{re.escape(word)}\b")
        for module in self.modules:
            if word in module.source.words:
                numbered = enumerate(module.source.lines, 1)
                yield from _holding(
                    module, [at for at, line in numbered if word in line and whole.search(line)]
                )

    def read_everything(self) -> None:
        """Cheaper than searching, for a run that will ask for many names."""
        found: defaultdict[str, list[Mention]] = defaultdict(list)
        for scope in (scope for module in self.modules for scope in module.scopes()):
            for name, loads in scope.body.loads.items():
                found[name] += [(scope, load) for load in loads]
            for attribute in scope.body.attributes:
                found[attribute.attr].append((scope, attribute))
        self._found, self._is_complete = found, True


def serves_only_types(module: Module, name: str) -> bool:
    """Whether the module imports the name for annotations, and neither exports it nor uses it elsewhere.

    ``annotate`` adds such imports. Evidence must pass over them, or a second run would know more.
    """
    bindings = module.bindings.get(name, ())
    imports = [each for each in bindings if isinstance(each, Import)]
    if not imports or len(imports) < len(bindings):
        return False
    if all(each.for_checking_only for each in imports):
        return True
    is_own = imports[-1].origin.partition(".")[0] == module.name.partition(".")[0]
    if name in (module.exports or ()) or (module.location.is_package and is_own):
        return False
    lines = {at: line for at, line in enumerate(module.source.lines, 1) if name in line}
    loads = (node for scope in _holding(module, list(lines)) for node in scope.body.loads.get(name, ()))
    if first := next(loads, None):
        return all(map(_is_in_annotation, itertools.chain([first], loads)))
    quoted = re.compile(rf"""(?:\w:|->) ["'][^"']*\b{name}\b""")
    return any(map(quoted.search, lines.values()))


def _is_in_annotation(node: ast.AST) -> bool:
    holders = ((each, parent(each)) for each in (node, *ancestors(node)))
    return any(each is getattr(it, "annotation", getattr(it, "returns", None)) for each, it in holders)


def _holding(module: Module, lines: list[int]) -> Iterator[Scope]:
    yield module
    for scope in module.definitions():
        code = scope.code_lines if isinstance(scope, Function) else None
        span = code or range(scope.node.lineno, (scope.node.end_lineno or 0) + 1)
        at = bisect.bisect_left(lines, span.start)
        if at < len(lines) and lines[at] in span:
            yield scope


def _nodes(scope: Scope, name: str) -> list[ast.expr]:
    return [*scope.body.loads.get(name, ()), *(node for node in scope.body.attributes if node.attr == name)]
