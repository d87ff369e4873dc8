"""Forward data flow: what installed code does with a function or a class that the project hands it.

From the parameter ``func`` of ``App.route``, the value goes to ``self.routes.append(func)``, from there to
each use of ``.routes`` in the package, into ``signature(route)``, and is read at ``parameter.annotation``. A
container counts as its items, an attribute is known by its name, and order of execution is ignored.
"""

from __future__ import annotations

import ast
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from typewright.annotator.safety import syntax
from typewright.annotator.safety.access import EVERY_MEMBER, Access
from typewright.annotator.safety.installed.packages import Packages
from typewright.annotator.safety.installed.values import Lambda, Partial, Value, Values
from typewright.annotator.safety.patterns import UNKNOWN, patterns_of
from typewright.annotator.safety.reflection import is_read_whole, mentions_annotations, read_of
from typewright.decorators.table import Reads, is_standard, known
from typewright.index.bodies import parent
from typewright.index.calls import Callee, bind, constructor, receiver_class
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Parameter, Scope, Variable, last_name
from typewright.index.targets import Instance

# The readers of FastAPI, clize, LangChain and others are found within a fifth of this many steps.
_MAX_STEPS = 5000


class State(NamedTuple):
    """``access.path`` leads from the project's value to this one. ``is_stored``: any caller may get it."""

    access: Access = Access()
    is_stored: bool = False


@dataclass
class Verdict:
    """``reads`` has a place for each thing that is read; ``doubt`` says why more may be.

    ``is_lost``: the value went somewhere that could not be followed.
    """

    reads: dict[Access, str] = field(default_factory=dict)
    doubt: str | None = None
    is_lost: bool = False


class Flow:
    """``members`` names the methods that matter of a class or an instance; a function has none."""

    def __init__(self, index: Index, packages: Packages, values: Values, members: Collection[str]) -> None:
        self._index, self._packages, self._values, self._members = index, packages, values, members
        self._pending: deque[tuple[Scope, ast.expr, State]] = deque()
        self._seen: set[object] = set()
        self._callers: dict[Function, list[tuple[Scope, ast.expr]]] = {}
        self._returned: dict[Function, set[State]] = {}
        self._verdict = Verdict()

    def finished(self) -> Verdict:
        verdict = self._verdict
        modules: dict[Module, None] = {}
        for _ in range(_MAX_STEPS):
            if not self._pending or (verdict.reads and not self._members):
                break
            scope, node, state = self._pending.popleft()
            modules[scope.module] = None
            self._step(scope, node, state)
        else:
            verdict.is_lost = True
        reader = next(filter(mentions_annotations, modules), None) if verdict.is_lost else None
        if reader and not verdict.doubt:
            verdict.doubt = f"{reader.name} reads annotations, and we cannot follow what it is given"
        return verdict

    def enter(self, parameter: Parameter, state: State) -> None:
        self._variable(parameter.function, parameter.name, state)

    def give(
        self, called: Value, scope: Scope, call: ast.Call, argument: ast.expr | None, state: State
    ) -> None:
        """Without ``argument``, the value may arrive at any parameter."""
        match called:
            case Partial(value):
                self.give(value, scope, call, None, state)
            case Lambda(home, node):
                for each in (*node.args.args, *filter(None, [node.args.vararg])):
                    self._variable(home, each.arg, state)
            case Instance(cls):
                method = self._index.member(cls, "__call__")
                callee = Callee(method, True) if isinstance(method, Function) else None
                self.give(callee, scope, call, argument, state)
            case Class():
                self._construct(called, scope, call, argument, state)
            case Callee(function) if function.module.is_stdlib:
                self._without_source(function.full_name, scope, call, state)
            case Callee(function) if not self._is_known_reader(function, scope, call, state):
                if (scope, call) not in self._callers.setdefault(function, []):
                    self._callers[function].append((scope, call))
                    self._add([(scope, call)], *self._returned.get(function, ()))
                bound = [each for each, value in bind(called, call) if value is argument]
                is_placed = bound or (argument and not _is_unplaced(call, argument))
                for parameter in bound if is_placed else called.parameters:
                    self.enter(parameter, state)
            case str():
                self._without_source(called, scope, call, state)
            case None:
                self._verdict.is_lost |= not state.access.path

    def _add(self, uses: Iterable[tuple[Scope, ast.expr]], *states: State) -> None:
        for scope, node in uses:
            # The project's own code is judged by the backward flow.
            if scope.module.is_dependency:
                self._pending += ((scope, node, state) for state in states if self._is_new(node, state))

    def _is_new(self, *key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _read(self, scope: Scope, node: ast.expr, access: Access, of_fields: bool = False) -> None:
        self._verdict.reads.setdefault(
            Access(access.path, of_fields, True), f"{scope.module.name}, line {node.lineno}"
        )

    def _step(self, scope: Scope, node: ast.expr, state: State) -> None:
        outer, access = parent(node), state.access
        if (read := read_of(node)) and read.is_signature == access.is_signature:
            # In `vars(cls)["__annotations__"]` the members of a class stand for the class.
            is_lookup = isinstance(outer, ast.Subscript) or getattr(outer, "attr", "") == "get"
            if is_lookup and access.path[-1:] == (EVERY_MEMBER,):
                access = access._replace(path=access.path[:-1])
            self._read(scope, node, access, read.of_fields)
            return
        match outer:
            case ast.Attribute(_, name, ast.Load()):
                self._attribute(scope, outer, name, state)
            case ast.Call(called) if called is node:
                if self._members and not access.path:  # an instance has the methods of its class
                    self._add([(scope, outer)], state)
            case ast.Call():
                self._argument(scope, outer, node, state)
            case ast.keyword() | ast.Starred() if isinstance(call := parent(outer), ast.Call):
                self._argument(scope, call, node if isinstance(outer, ast.keyword) else outer, state)
            case ast.Assign(targets):
                for target in targets:
                    self._store(scope, target, state)
            case ast.AnnAssign(target) | ast.AugAssign(target) | ast.NamedExpr(target):
                self._store(scope, target, state)
            case ast.For(target) | ast.AsyncFor(target) | ast.comprehension(target) if outer.iter is node:
                self._store(scope, target, state)
            case ast.Subscript(container, key, ast.Store()) if key is node:
                self._store(scope, container, state, is_item=True)
            case ast.Return() | ast.Yield() | ast.YieldFrom() if isinstance(scope, Function):
                self._return(scope, state)
        if isinstance(outer, ast.expr) and node in syntax.parts(outer):
            self._add([(scope, outer)], state)

    def _attribute(self, scope: Scope, node: ast.expr, name: str, state: State) -> None:
        access, call = state.access, parent(node)
        if name in syntax.GETTERS and isinstance(call, ast.Call) and call.func is node:
            self._add([(scope, call)], state)
        elif access.is_signature:
            if name in ("bind", "bind_partial", "replace") and isinstance(call, ast.Call):
                self._add([(scope, call)], state)
            elif name in ("parameters", "signature"):
                self._add([(scope, node)], state)
        elif name in syntax.SAME_OBJECT or (name == "__call__" and not self._members):
            self._add([(scope, node)], state)
        elif (
            self._members
            and not access.is_full
            and (name in self._members or "*" in name or name == "__dict__")
        ):
            path = (*access.path, EVERY_MEMBER if name == "__dict__" else name)
            # Only the members of members of a module are functions.
            is_reached = not access.path or access.path == (EVERY_MEMBER,) == path[1:]
            # A proxy that stores a base's `self` passes on any attribute, and does not look for methods.
            if is_reached and ("*" not in path[-1] or access.of_class or not state.is_stored):
                self._add([(scope, node)], state._replace(access=access._replace(path=path)))

    def _argument(self, scope: Scope, call: ast.Call, argument: ast.expr, state: State) -> None:
        name, is_first = last_name(call.func), call.args[:1] == [argument]
        called = self._values.of(scope, call.func)
        if name in syntax.MEMBER_GETTERS and is_first and len(call.args) > 1:
            for member in patterns_of(scope, call.args[1]):
                self._attribute(scope, call, member.replace(UNKNOWN, "*"), state)
        elif name in syntax.MEMBER_LISTERS and is_first:
            self._attribute(scope, call, "__dict__", state)
        elif name in ("setattr", "__setattr__") and argument is call.args[-1] and len(call.args) > 1:
            for attribute in patterns_of(scope, call.args[-2]):
                self._field(scope, attribute, None, state)
        elif name in syntax.ADDERS and isinstance(call.func, ast.Attribute):
            self._store(scope, call.func.value, state, is_item=True)
            for method in filter(None, called):
                self.give(method, scope, call, argument, state)
        elif name in syntax.GETTERS and isinstance(call.func, ast.Attribute) and is_first:
            return  # as a key
        else:
            for value in called or [None]:
                self.give(value, scope, call, argument, state)

    def _without_source(self, name: str, scope: Scope, call: ast.Call, state: State) -> None:
        word, entry = name.rpartition(".")[2], known(name)
        if entry and entry.reads:
            self._read_by(entry.reads, name, scope, call, state)
        elif not is_standard(name):
            # What is not installed does not run, so of the rest only native code is left.
            extension = None if entry else self._packages.native_file(name)
            if extension and self._packages.may_read(extension):
                self._verdict.doubt = f"the native code of {name} may read annotations"
        elif word in syntax.SIGNATURE_MAKERS:
            if is_read_whole(scope, call):
                self._read(scope, call, state.access)
            self._add([(scope, call)], state._replace(access=state.access._replace(is_signature=True)))
        elif word == "wraps" and isinstance(wrapper := parent(call), ast.FunctionDef | ast.AsyncFunctionDef):
            self._store(scope, ast.Name(wrapper.name), state)
        elif word in ("wraps", "update_wrapper"):
            applied = parent(call) if word == "wraps" else call
            if isinstance(applied, ast.Call) and applied.args:
                self._store(scope, applied.args[0], state)
                self._add([(scope, applied)], state)
        elif word in syntax.APPLIERS and call.args and self._is_new(call, state, word):
            for value in self._values.of(scope, call.args[0]):
                if value is not None:
                    self.give(value, scope, call, None, state)
            self._add([(scope, call)], state)
        elif not syntax.is_inspector(word):
            self._add([(scope, call)], state)

    def _is_known_reader(self, function: Function, scope: Scope, call: ast.Call, state: State) -> bool:
        """The table is a shortcut between packages. Within one, the source says more."""
        entry = known(function.full_name)
        if entry is None or entry.reads is None or _package(function) == _package(scope):
            return False
        self._read_by(entry.reads, function.full_name, scope, call, state)
        return True

    def _read_by(self, reads: Reads, name: str, scope: Scope, call: ast.Call, state: State) -> None:
        self._read(scope, call, state.access, of_fields=reads is Reads.FIELDS or is_standard(name))
        if reads in (Reads.METHODS, Reads.CALLEES):
            self._read(scope, call, state.access._replace(path=(*state.access.path, EVERY_MEMBER)))

    def _construct(
        self, cls: Class, scope: Scope, call: ast.Call, argument: ast.expr | None, state: State
    ) -> None:
        if creator := constructor(self._index, cls):
            self.give(creator, scope, call, argument, state)
            initialiser = self._index.member(cls, "__init__")
            if isinstance(initialiser, Function) and initialiser is not creator.function:
                self.give(Callee(initialiser, True), scope, call, argument, state)
        if creator and any(not each.is_variadic for each in creator.parameters):
            return
        keyword = next((each.arg for each in call.keywords if each.value is argument), None)
        bindings = (
            b for owner in self._index.hierarchy.mro(cls) for bound in owner.bindings.values() for b in bound
        )
        fields = [each.name for each in bindings if isinstance(each, Variable) and each.annotation]
        for name in [keyword] if keyword else fields:
            self._field(cls, name, cls, state)
        self._add([(scope, call)], state)  # it may be a tuple or a container

    def _store(self, scope: Scope, target: ast.expr, state: State, is_item: bool = False) -> None:
        """``is_item``: the value goes into the target, which other names may share."""
        if not self._is_new("store", target, state):
            return
        match target:
            case ast.Name(name):
                home = syntax.home_of(scope, name)
                self._variable(home, name, state)
                owner = receiver_class(self._index, scope, target)
                for method in owner.methods if owner else ():
                    if method.receiver:
                        self.enter(method.receiver, state._replace(is_stored=True))
                for use in home.body.stores.get(name, ()) if is_item else ():
                    for shared in syntax.values_stored(use):
                        self._store(home, shared, state, is_item)
            case ast.Attribute(holder, name):
                self._field(scope, name, receiver_class(self._index, scope, holder), state)
            case ast.Subscript(container) | ast.Call(ast.Attribute(container, "get" | "setdefault")):
                self._store(scope, container, state, is_item=True)
            case ast.Tuple() | ast.List() | ast.Starred() if not is_item:
                for part in syntax.parts(target):
                    self._store(scope, part, state)

    def _variable(self, home: Scope, name: str, state: State) -> None:
        if not self._is_new(home, name, state):
            return
        if isinstance(home, Function):
            inner = _nested(home)
            self._add(
                (
                    (s, use)
                    for s in inner
                    for use in s.body.loads.get(name, ())
                    if syntax.home_of(s, name) is home
                ),
                state,
            )
        else:
            self._add(self._uses(home, name), state._replace(is_stored=True))

    def _field(self, scope: Scope, name: str, owner: Class | None, state: State) -> None:
        if UNKNOWN in name:
            self._verdict.is_lost |= not state.access.path
        elif self._is_new("field", owner or scope.module, name, state):
            uses = ((s, use) for s, use in self._uses(owner or scope, name) if isinstance(use, ast.Attribute))
            related = (each for each in uses if self._may_be_of(each[0], each[1].value, owner))
            self._add(related, state._replace(is_stored=True))

    def _return(self, function: Function, state: State) -> None:
        self._returned.setdefault(function, set()).add(state)
        self._add(self._callers.get(function, ()), state)
        if (state.is_stored or function not in self._callers) and self._is_new("return", function, state):
            for scope, use in self._uses(function.parent, function.name):
                call = parent(use)
                if isinstance(use, ast.Attribute) and not self._may_be_of(scope, use.value, function.owner):
                    continue
                if function.is_property:
                    self._add([(scope, use)], state)
                elif isinstance(call, ast.Call) and call.func is use and not function.name.startswith("__"):
                    self._add([(scope, call)], state)

    def _may_be_of(self, scope: Scope, holder: ast.expr, owner: Class | None) -> bool:
        """False for the ``self`` of an unrelated class."""
        other, mro = receiver_class(self._index, scope, holder), self._index.hierarchy.mro
        return not owner or not other or owner in mro(other) or other in mro(owner)

    def _uses(self, home: Scope, name: str) -> Iterator[tuple[Scope, ast.expr]]:
        """Where the package reads the name. For a common name, only near ``home``."""
        modules: list[Module] = [home.module]
        if isinstance(home, Class):
            modules += (cls.module for cls in self._index.hierarchy.mro(home) if not cls.module.is_stdlib)
        if not isinstance(home, Function) or name not in home.bindings:
            found = self._packages.modules_with(
                _package(home), name if isinstance(home, Module) else f".{name}"
            )
            if found is None and isinstance(home, Class):
                found = self._packages.modules_with(_package(home), home.name)
            modules += found or ()
        for module in dict.fromkeys(modules):
            for scope in module.scopes() if name in module.source.text else ():
                for load in scope.body.loads.get(name, ()):
                    is_shadowed = syntax.home_of(scope, name) not in (home, module)
                    yield from () if is_shadowed else [(scope, load)]
                attributes = (each for each in scope.body.attributes if each.attr == name)
                yield from ((scope, each) for each in attributes if isinstance(each.ctx, ast.Load))


def _package(scope: Scope) -> str:
    return scope.module.name.partition(".")[0]


def _nested(scope: Scope) -> list[Scope]:
    found = [scope]
    for each in found:  # grows as it goes
        found += [inner for bound in each.bindings.values() for inner in bound if isinstance(inner, Scope)]
    return found


def _is_unplaced(call: ast.Call, argument: ast.expr) -> bool:
    """Whether stars hide which parameter gets the argument."""
    if argument in call.args:
        return any(isinstance(each, ast.Starred) for each in call.args)
    return any(keyword.value is argument and keyword.arg is None for keyword in call.keywords)
