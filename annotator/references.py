"""Where the project calls or mentions a name. Only the modules whose text has the name are read."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from typewright.project.bodies import parent
from typewright.project.calls import Callee, resolve_call
from typewright.project.index import Index
from typewright.project.symbols import Function, Import, Module, Scope

# Past this many names, reading every module once is cheaper than searching all the text again.
_MOST_SEARCHES = 150


@dataclass(frozen=True, slots=True)
class CallSite:
    scope: Scope
    call: ast.Call
    callee: Callee


@dataclass
class Uses:
    """``unplaced`` are method calls whose receiver needs a type; ``escapes``, uses that are no call."""

    calls: dict[Function, list[CallSite]] = field(default_factory=dict)
    unplaced: list[tuple[Scope, ast.Call]] = field(default_factory=list)
    escapes: list[tuple[Scope, ast.expr]] = field(default_factory=list)


class References:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._unread = [module for module in index.modules if not module.is_stub]
        self._nodes: dict[str, list[tuple[Scope, ast.expr]]] = {}
        self._uses: dict[str, Uses] = {}

    def uses(self, name: str) -> Uses:
        if name not in self._uses:
            self._read_modules_with(name)
            found = self._uses[name] = Uses()
            for scope, node in self._nodes.get(name, ()):
                call = parent(node)
                if not isinstance(call, ast.Call) or call.func is not node:
                    found.escapes.append((scope, node))
                elif callee := resolve_call(self._index, scope, call):
                    found.calls.setdefault(callee.function, []).append(CallSite(scope, call, callee))
                elif isinstance(node, ast.Attribute):
                    found.unplaced.append((scope, call))
        return self._uses[name]

    def static_calls(self, function: Function) -> list[CallSite]:
        """The calls that reach the function by names alone."""
        sites = self.uses(function.name).calls.get(function, [])
        if function.owner is None or function.name not in ("__init__", "__new__"):
            return sites
        classes = [function.owner, *self._index.hierarchy.subclasses(function.owner)]
        names = dict.fromkeys(cls.name for cls in classes)
        own = (
            CallSite(method, call, callee)
            for method in function.owner.methods
            for call in (method.body.calls if method.takes_class else ())
            if getattr(call.func, "id", "") == "cls" and (callee := resolve_call(self._index, method, call))
        )
        return [
            *sites,
            *(site for site in own if site.callee.function is function),
            *(site for name in names for site in self.uses(name).calls.get(function, ())),
        ]

    def _read_modules_with(self, name: str) -> None:
        is_all = len(self._uses) > _MOST_SEARCHES
        unread, self._unread = self._unread, []
        for module in unread:
            if is_all or name in module.source.text:
                self._read(module)
            else:
                self._unread.append(module)

    def _read(self, module: Module) -> None:
        renamed = {
            name: binding.attribute
            for name, bindings in module.bindings.items()
            if isinstance(binding := bindings[-1], Import) and binding.attribute
        }
        nodes = self._nodes
        for scope in module.scopes():
            for attribute in scope.body.attributes:
                nodes.setdefault(attribute.attr, []).append((scope, attribute))
            own = scope.parameters if isinstance(scope, Function) else ()
            for name, loads in scope.body.loads.items():
                if name not in own and (scope is module or name not in scope.body.stores):
                    nodes.setdefault(renamed.get(name, name), []).extend([(scope, load) for load in loads])
