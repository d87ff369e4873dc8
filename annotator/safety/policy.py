"""What the settings and the built-in table say of a name, before any source is read."""

from __future__ import annotations

import ast
import functools

from typewright.decorators.effects import written_name
from typewright.decorators.table import KNOWN, Reads, is_listed, is_standard, known
from typewright.index.calls import Callee, dispatch, resolve_call
from typewright.index.index import Index
from typewright.index.symbols import External, Scope
from typewright.index.targets import Target, target_of
from typewright.workspace.settings import Settings

# How many folders above a file to look for `examples`; further up lies whatever holds the project.
_EXAMPLE_DEPTH = 4


class Policy:
    def __init__(self, index: Index, settings: Settings) -> None:
        self._index = index
        self._readers, self._harmless = settings.annotation_readers, settings.harmless_decorators
        self.reads, self.needs_source = functools.cache(self._reads), functools.cache(self._needs_source)

    def _reads(self, name: str) -> Reads | None:
        if is_listed(name, self._readers):
            return Reads.METHODS
        entry, package = known(name), name.partition(".")[0]
        # In the source of a library that is listed whole, we can see which functions really read.
        is_visible = package in self._index.packages and entry is KNOWN.get(package)
        # `get_type_hints(f).pop` is a dictionary's method, but `singledispatch(f).register` does read.
        is_of_result = is_standard(name) and name not in KNOWN and not name.endswith(".register")
        return entry.reads if entry and not (is_visible or is_of_result or self.is_freed(name)) else None

    def is_freed(self, name: str) -> bool:
        return is_listed(name, self._harmless)

    def _needs_source(self, name: str) -> bool:
        """Whether it is a third party's, of which nothing is known."""
        is_own = name.partition(".")[0] in self._index.packages and self._index.module(name.partition(".")[0])
        return not (known(name) or is_standard(name) or is_own or self.is_freed(name))

    @functools.cached_property
    def imported(self) -> list[str]:
        """The third parties that the project and its examples import."""
        modules = (each for each in (*self._index.modules, *self._index.context) if not is_test(each))
        packages = {each.origin.partition(".")[0] for module in modules for each in module.imports}
        return sorted(name for name in packages - self._index.packages if name and not is_standard(name))

    @functools.cached_property
    def third_parties(self) -> list[str]:
        """Those that are not known to be harmless."""
        return [name for name in self.imported if self.needs_source(name) or self.reads(name)]

    def frees(self, scope: Scope, node: ast.expr) -> bool:
        """Whether ``harmless-decorators`` has the expression, as written or by its full name."""
        return self._lists(scope, node, self._harmless)

    def names_as_reader(self, scope: Scope, node: ast.expr) -> bool:
        return self._lists(scope, node, self._readers)

    def _lists(self, scope: Scope, node: ast.expr, patterns: tuple[str, ...]) -> bool:
        if not patterns:
            return False
        while isinstance(node, ast.Call):
            node = node.func
        target = target_of(self._index, scope, node)
        named = target.function if isinstance(target, Callee) else target
        full_name = named if isinstance(named, str) else getattr(named, "full_name", "")
        names = (written_name(node), self._index.qualified(scope, node), full_name)
        return any(is_listed(name, patterns) for name in names)


def is_test(scope: Scope) -> bool:
    """Tests and examples are both context, but only examples show how the project is meant to be used."""
    module = scope.module
    is_example = not {"example", "examples"}.isdisjoint(module.path.parent.parts[-_EXAMPLE_DEPTH:])
    return module.is_context and not is_example and not module.is_dependent


def outside_names(index: Index, scope: Scope, node: ast.expr, target: Target | None) -> list[str]:
    """The names outside the project that the expression may stand for, given its ``target_of``."""
    if isinstance(target, str) and target.startswith("builtins.super."):
        call = ast.Call(node, [], [])
        start = dispatch(index, scope, call)
        owners = index.hierarchy.mro(start.cls) if start and not resolve_call(index, scope, call) else []
        bases = (base for owner in owners for base in index.hierarchy.bases(owner))
        return [
            f"{base.full_name}.{target.rpartition('.')[2]}" for base in bases if isinstance(base, External)
        ]
    if target is None and isinstance(node, ast.Name) and index.lookup(scope, node.id) is None:
        origins = (origin for origin in scope.module.star_imports if index.module(origin) is None)
        return [f"{origin}.{node.id}" for origin in origins if node.id not in scope.body.stores]
    return [target] if isinstance(target, str) else []


def is_called(index: Index, scope: Scope, node: ast.expr, name: str) -> bool | None:
    """Whether the expression is a call of the outside name, or that name itself; None if it is neither."""
    head = node.func if isinstance(node, ast.Call) else node
    symbol = index.resolve(scope, head)
    is_method = symbol is None and isinstance(head, ast.Attribute) and name.endswith(f".{head.attr}")
    return head is not node if is_method or symbol == External(name) else None
