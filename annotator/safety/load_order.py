"""Which modules have been loaded when a module's imports run, so that importing them there changes nothing.

Importing ``pkg.b`` first runs ``pkg/__init__.py``. If that imports ``pkg.a`` and then ``pkg.b``, ``pkg.a`` is
loaded for ``pkg.b``, and ``pkg.b`` is not for ``pkg.a``. A module that can lead to the importer may be only
half run, and never counts.
"""

from __future__ import annotations

import ast
import builtins
import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from typewright.annotator.safety.patterns import UNKNOWN, matches, patterns_of
from typewright.decorators.table import is_standard
from typewright.index.index import Index
from typewright.index.scopes import absolute_origin, is_checking_guard
from typewright.index.symbols import Class, Function, Import, Module, Scope, Variable, dotted_name, last_name

_ANY_MODULE = "*"
_IMPORTERS = frozenset({"import_module", "__import__", "load_module", "exec_module", "load_source"})
_REPLACES_ITSELF = re.compile(r"modules\[__name__\]\s*=(?!=)")


class _Load(NamedTuple):
    """``line`` is that of the top-level statement which leads to it."""

    line: int
    module: str
    is_certain: bool


@dataclass
class _Progress:
    started: set[str] = field(default_factory=set)
    finished: list[str] = field(default_factory=list)


class LoadOrder:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._own = {module.name: module for module in index.mentions.modules}
        # Scripts in different folders can share a name.
        self._ambiguous = {
            module.name for module in index.mentions.modules if self._own[module.name] is not module
        }
        self._loads = functools.cache(lambda name: list(self._loads_of(name)))
        self.binds = functools.cache(self._binds)
        # Modules are rendered one after another.
        self._start = functools.lru_cache(maxsize=8)(self._state_at_start)

    def changes_nothing(self, importer: Module, name: str, after: int, end: int) -> bool:
        """Whether an import of ``name`` after that line leaves the same modules loaded, in the same order.

        ``end`` is the last line of the imports that it stands among.
        """
        if not self.is_apart(importer, name):
            return False
        started, wanted = self._start(importer.name)[0], list(_with_parents(name, importer.name))
        loads = [each for each in self._loads(importer.name) if each.is_certain and each.line <= end]
        before = [each.module for each in loads if each.line <= after]
        rest = [each.module for each in loads[len(before) :]]
        if _may_be_script(importer) and name not in (*before, *rest):
            return False  # its package is not loaded first, and may not be found
        if started.issuperset(wanted):
            return True
        return self._order(started, [*before, *rest]) == self._order(started, [*before, *wanted, *rest])

    def is_apart(self, importer: Module, name: str) -> bool:
        """Whether the module cannot be half run while the importer runs."""
        if not self._ambiguous.isdisjoint([importer.name, name]):
            return False
        _, finished, leading_here = self._start(importer.name)
        return name in finished or leading_here.isdisjoint([name, *_with_parents(name, importer.name)])

    def is_genuine(
        self, module: Module, name: str, seen: frozenset[tuple[Module, str]] = frozenset()
    ) -> bool:
        """Whether the name is at run time what checkers take it for, and no fallback like ``object``."""
        if module.is_dependency or (module, name) in seen:
            return module.is_dependency
        seen |= {(module, name)}
        match module.bindings.get(name):
            case None:
                return hasattr(builtins, name) and not module.star_imports
            case [only] if _statement(only) not in module.node.body:
                return False
            case [Import(origin=origin, attribute=attribute)]:
                source = self._index.module(origin)
                return (
                    not source
                    or source.is_dependency
                    or bool(attribute and self.is_genuine(source, attribute, seen))
                )
            case [Class(node=ast.ClassDef(bases=made_of, decorator_list=[]))]:
                pass
            case [Variable(value=ast.Call(maker))]:
                made_of = [maker]
            case _:
                return False
        heads = (dotted_name(each.value if isinstance(each, ast.Subscript) else each) for each in made_of)
        return all(self.is_genuine(module, head.partition(".")[0], seen) for head in heads)

    def _binds(self, module: Module, name: str) -> bool:
        """Whether the module has the name once it has run, on any platform."""
        seen = set()
        while module not in seen and not _REPLACES_ITSELF.search(module.source.text):
            seen.add(module)
            if name in module.bindings:
                statements = [_statement(each) for each in module.bindings[name] if not _is_declared(each)]
                if not _always_binds(module.node.body, statements) or _is_deleted(module, name):
                    return False
                last = module.bindings[name][-1]
                if not (module.is_stub and isinstance(last, Import) and last.attribute == name):
                    return True
                origins = [last.origin]  # a stub may offer what exists only on some platforms
            else:
                stars = (each for each in module.node.body if isinstance(each, ast.ImportFrom))
                origins = [absolute_origin(module, each) for each in stars if each.names[0].name == "*"]
            sources = (self._index.module(origin) for origin in origins)
            offering = (each for each in sources if each and self._index.star_exports(each, name))
            module = next((each for each in offering if self._index.member(each, name)), module)
        return False

    def _order(self, started: frozenset[str], names: Iterable[str]) -> list[str]:
        progress = _Progress(set(started))
        for name in names:
            self._run(name, progress, frozenset())
        return progress.finished

    def _state_at_start(self, name: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
        """The modules that have started when this one does, have finished, and can lead to it."""
        leading_here = [name, *self._importers.get(_ANY_MODULE, ())]
        seen = set(leading_here)
        for each in leading_here:  # grows as it goes
            fresh = [other for other in self._importers.get(each, ()) if other not in seen]
            seen.update(fresh)
            leading_here += fresh
        progress, stops = _Progress(), frozenset({*seen, _ANY_MODULE})
        top, *inner = _with_parents(name, "")
        is_on = self._run(top, progress, stops, goal=name)
        # Only the top package is always entered first, whichever module a program imports.
        settled = frozenset(progress.finished)
        for package in inner:
            is_on = is_on and self._run(package, progress, stops, goal=name)
        return frozenset({*progress.started, top, *inner}), settled, frozenset(seen)

    def _run(self, name: str, progress: _Progress, stops: frozenset[str], goal: str = "") -> bool:
        """False on reaching the goal, or an import of one of ``stops`` that may or may not run."""
        if name in progress.started:
            return True
        progress.started.add(name)
        if name == goal:
            return False
        for load in self._loads(name):
            if load.is_certain:
                if not self._run(load.module, progress, stops, goal):
                    return False
            elif load.module in stops and load.module not in progress.started:
                return False
        progress.finished.append(name)
        return True

    @functools.cached_property
    def _importers(self) -> dict[str, list[str]]:
        importers: dict[str, list[str]] = {}
        for name in self._own:
            for target in {each.module for each in self._loads(name)}:
                importers.setdefault(target, []).append(name)
        return importers

    def _loads_of(self, name: str) -> Iterator[_Load]:
        """In order, without the standard library and the packages that the module is in."""
        if (module := self._own.get(name)) is None:
            return
        for statement in module.node.body:
            is_lazy = "__lazy_modules__" in module.bindings or getattr(statement, "is_lazy", False)
            for node in _imports_in(statement):
                for target, is_certain in self._targets(module, node):
                    if target.partition(".")[0] in self._index.packages or not is_standard(target):
                        for each in _with_parents(target, name):
                            yield _Load(
                                statement.lineno, each, is_certain and node is statement and not is_lazy
                            )
        for scope in _run_on_import(module):
            for call in (each for each in scope.body.calls if last_name(each) in _IMPORTERS):
                yield from (_Load(0, each, is_certain=False) for each in self._named_by(scope, call))
            statements = scope.node.body if isinstance(scope, Function) else ()
            for node in (node for statement in statements for node in _imports_in(statement)):
                for target, _ in self._targets(module, node):
                    yield from (_Load(0, each, False) for each in _with_parents(target, name))

    def _named_by(self, scope: Scope, call: ast.Call) -> Iterator[str]:
        """The project's modules that a call such as ``import_module(name)`` may load."""
        has_name = bool(call.args) and last_name(call) in ("import_module", "__import__")
        for pattern in patterns_of(scope, call.args[0]) if has_name else [UNKNOWN]:
            wanted = UNKNOWN + pattern.lstrip(".") if pattern.startswith(".") else pattern
            if wanted == UNKNOWN:
                yield _ANY_MODULE
            else:
                names = (name for name in self._own if matches(wanted, name))
                yield from (each for name in names for each in _with_parents(name, scope.module.name))

    def _targets(self, module: Module, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, bool]]:
        if isinstance(node, ast.Import):
            yield from ((alias.name, True) for alias in node.names)
            return
        yield (origin := absolute_origin(module, node)), True
        source = self._own.get(origin)
        for alias in node.names if source else ():
            assert source is not None
            is_star = alias.name == "*"
            for name in source.exports or () if is_star else [alias.name]:
                bound = source.bindings.get(name, ())
                if self._index.module(f"{origin}.{name}"):
                    is_submodule = all(getattr(each, "origin", "") == origin for each in bound)
                    yield f"{origin}.{name}", is_submodule and not is_star
                elif not bound and "__getattr__" in source.bindings:
                    yield _ANY_MODULE, False


def _with_parents(name: str, importer: str) -> Iterator[str]:
    """What importing it runs, outermost first. The importer's own packages have started already."""
    parts = name.split(".")
    names = (".".join(parts[: at + 1]) for at in range(len(parts)))
    return (each for each in names if each and not f"{importer}.".startswith(f"{each}."))


def _is_main_test(node: ast.AST) -> bool:
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
    return False


def _may_be_script(module: Module) -> bool:
    body = module.node.body
    is_relative = any(isinstance(node, ast.ImportFrom) and node.level for node in body)
    return not is_relative and (module.name.endswith("__main__") or any(map(_is_main_test, body)))


def _imports_in(node: ast.AST) -> Iterator[ast.Import | ast.ImportFrom]:
    """Those that may run when the statement does."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    elif isinstance(node, ast.If) and (is_checking_guard(node) or _is_main_test(node)):
        yield from (each for inner in node.orelse for each in _imports_in(inner))
    elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.expr):
        yield from (each for inner in ast.iter_child_nodes(node) for each in _imports_in(inner))


def _run_on_import(module: Module) -> list[Scope]:
    """The module, its classes, and the functions of its own that these may call, going by their names."""
    scopes: list[Scope] = [module, *(cls for cls in module.classes if not cls.is_local)]
    text = module.source.text
    if all(each.scope is module for each in module.imports) and not any(word in text for word in _IMPORTERS):
        return []
    waiting: dict[str, list[Function]] = {}
    for function in module.functions:
        owner = function.owner if function.name in ("__init__", "__new__") else None
        waiting.setdefault((owner or function).name, []).append(function)
    main = [range(n.lineno, (n.end_lineno or 0) + 1) for n in module.node.body if _is_main_test(n)]
    for scope in scopes:  # grows as it goes
        inner = (each for bound in scope.bindings.values() for each in bound if isinstance(each, Scope))
        decorators = [node for each in inner for node in getattr(each.node, "decorator_list", ())]
        for node in (*scope.body.calls, *decorators):
            if not any(node.lineno in lines for lines in main):
                scopes += waiting.pop(last_name(node), ())
    return scopes


def _statement(binding: Class | Function | Variable | Import) -> ast.stmt:
    return binding.node if isinstance(binding, Scope) else binding.statement


def _is_declared(binding: Class | Function | Variable | Import) -> bool:
    """Whether it only tells checkers of the name."""
    if isinstance(binding, Class):
        return "type_check_only" in map(last_name, binding.node.decorator_list)
    return isinstance(binding, Variable) and binding.value is None


def _always_binds(block: list[ast.stmt], statements: list[ast.stmt]) -> bool:
    """Whether every way through the block runs one of the statements."""
    for node in block:
        match node:
            case ast.If(_, body, orelse):
                ways = [orelse] if is_checking_guard(node) else [body, orelse]
            case ast.Try(body, handlers, orelse):
                ways = [[*body, *orelse], *(each.body for each in handlers)]
            case _:
                ways = []
        if node in statements or (ways and all(_always_binds(way, statements) for way in ways)):
            return True
    return False


def _is_deleted(module: Module, name: str) -> bool:
    stores = module.body.stores.get(name, ())
    return any(isinstance(getattr(node, "ctx", None), ast.Del) for node in stores)
