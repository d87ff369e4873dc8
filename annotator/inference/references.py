"""Where the project, its tests and its examples call or mention a name."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from typewright.annotator.inference.context import expects_exception
from typewright.index.bodies import parent
from typewright.index.calls import Callee, resolve_call
from typewright.index.index import Index
from typewright.index.mentions import Mention
from typewright.index.symbols import Function, Scope


@dataclass(frozen=True, slots=True)
class CallSite:
    scope: Scope
    call: ast.Call
    callee: Callee


@dataclass
class Uses:
    """``unresolved`` are method calls whose receiver needs a type; ``escapes``, uses that are no call."""

    calls: dict[Function, list[CallSite]] = field(default_factory=dict)
    unresolved: list[tuple[Scope, ast.Call]] = field(default_factory=list)
    escapes: list[tuple[Scope, ast.expr]] = field(default_factory=list)


class References:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._uses: dict[str, Uses] = {}

    def uses(self, name: str) -> Uses:
        if name not in self._uses:
            found = self._uses[name] = Uses()
            for scope, node in self._mentions(name):
                call = parent(node)
                if not isinstance(call, ast.Call) or call.func is not node:
                    found.escapes += [] if scope.module.is_context else [(scope, node)]
                elif callee := resolve_call(self._index, scope, call):
                    found.calls.setdefault(callee.function, []).append(CallSite(scope, call, callee))
                elif isinstance(node, ast.Attribute):
                    found.unresolved.append((scope, call))
        return self._uses[name]

    def static_calls(self, function: Function) -> list[CallSite]:
        """The calls that reach the function by names alone."""
        if function.owner is None or function.name not in ("__init__", "__new__"):
            return self.uses(function.name).calls.get(function, [])
        classes = [function.owner, *self._index.hierarchy.subclasses(function.owner)]
        in_tests = self._index.context_hierarchy.subclasses(function.owner)
        through_cls = (
            CallSite(method, call, callee)
            for method in function.owner.methods
            for call in method.body.calls
            if getattr(call.func, "id", "") == "cls"
            if (callee := resolve_call(self._index, method, call)) and callee.function is function
        )
        names = dict.fromkeys([function.name, *(cls.name for cls in (*classes, *in_tests))])
        return [*through_cls, *(site for name in names for site in self.uses(name).calls.get(function, ()))]

    def _mentions(self, name: str) -> Iterator[Mention]:
        """Under the names that modules import it as, too. A local variable of the name is no mention."""
        in_context = (
            each for each in self._index.context_mentions.of(name) if not expects_exception(each[1])
        )
        for scope, node in (*self._index.mentions.of(name), *in_context):
            if isinstance(node, ast.Attribute) or not _is_local(scope, name):
                yield scope, node
        aliases = dict.fromkeys((b.scope.module, b.name) for b in self._index.renamed_imports.get(name, ()))
        for module, alias in aliases:
            for scope in module.scopes():
                if not _is_local(scope, alias):
                    yield from ((scope, node) for node in scope.body.loads.get(alias, ()))


def _is_local(scope: Scope, name: str) -> bool:
    is_parameter = isinstance(scope, Function) and name in scope.parameters
    return is_parameter or (scope.parent is not None and name in scope.body.stores)
