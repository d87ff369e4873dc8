"""Readers that get a function as an argument: known ones, third parties, and methods of unknown objects."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property

from typewright.annotator.safety import syntax
from typewright.annotator.safety.access import Access
from typewright.annotator.safety.definitions import Step
from typewright.annotator.safety.installed.flow import Verdict
from typewright.annotator.safety.installed.judge import Judge, Place
from typewright.annotator.safety.origins import Origins
from typewright.annotator.safety.policy import Policy, is_called, is_test, outside_names
from typewright.annotator.safety.protections import (
    Protection,
    Protections,
    accesses,
    place,
    suspicion,
)
from typewright.decorators.effects import written_name
from typewright.decorators.table import READS_DECORATED_ONLY, Reads, is_listed, is_standard
from typewright.index.calls import Callee
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Parameter, Scope, Variable, last_name
from typewright.index.targets import target_of

# Methods of the standard library that take functions or classes, and those of containers and texts.
_STANDARD_METHODS = frozenset(
    """addCleanup add_argument add_done_callback add_option add_reader add_signal_handler add_writer
    apply_async assertIs assertIsInstance assertEqual assertRaises assertRaisesRegex call_at call_later
    call_soon call_soon_threadsafe callback create_connection create_server create_task critical debug
    enter enter_context error exception imap imap_unordered info log map
    map_async push run_in_executor run_until_complete send set set_defaults set_exception set_result
    starmap sub submit subn throw warn warning write""".split()
).union(syntax.ADDERS, syntax.GETTERS, *map(dir, (str, list, dict, set)))
# How far to look for a function behind an argument, where the callee is not yet known to read.
_NEAR = 2
_ITSELF = Access(is_strict=True)
_ITSELF_OR_CLASS = Access(of_fields=True, of_class=True, is_strict=True)


class Calls:
    def __init__(
        self, index: Index, policy: Policy, origins: Origins, judge: Judge, found: Protections
    ) -> None:
        self._index, self._policy, self._origins, self._judge = index, policy, origins, judge
        self._found = found

    def add_all(self, scope: Scope) -> None:
        for call in scope.body.calls:
            self._add(scope, call)
            if call.args and last_name(call.func) in syntax.APPLIERS:
                self._add_applied(scope, call)

    def _add(self, scope: Scope, call: ast.Call) -> None:
        target = target_of(self._index, scope, call.func)
        if isinstance(target, Callee | Class):
            names = [(target.function if isinstance(target, Callee) else target).full_name]
        elif not (names := outside_names(self._index, scope, call.func, target)) and target is None:
            self._add_unknown(scope, call)
        for name in names:
            if name in READS_DECORATED_ONLY and is_called(self._index, scope, call.func, name) is False:
                continue
            if reads := self._policy.reads(name):
                if not self._policy.frees(scope, call.func):
                    self._add_known(scope, call, name, reads)
            elif not isinstance(target, Callee | Class) and self._policy.needs_source(name):
                self._add_third_party(scope, call, name)

    def _add_applied(self, scope: Scope, call: ast.Call) -> None:
        """``map(get_type_hints, handlers)``."""
        for name in outside_names(
            self._index, scope, call.args[0], target_of(self._index, scope, call.args[0])
        ):
            if reads := self._policy.reads(name):
                self._add_known(
                    scope, ast.copy_location(ast.Call(call.args[0], call.args[1:], []), call), name, reads
                )

    def _add_known(self, scope: Scope, call: ast.Call, name: str, reads: Reads) -> None:
        # For `get_type_hints`, the name to free is that of the function which calls it.
        reader = scope.full_name if is_standard(name) else name
        protection = Protection(
            reader, f"`{written_name(call)}` reads its annotations ({place(scope, call)})"
        )
        if reads is Reads.PACKAGE:
            if not is_test(scope) or _texts(call):
                self._found.add(self._covered_by_hook(scope, call), protection, Reads.METHODS)
        elif reads is Reads.CALLER:
            self._found.add([scope] if isinstance(scope, Function) else [], protection, Reads.CALLEES)
        else:
            is_getter = name.endswith(("get_type_hints", "get_annotations"))  # the rest are namespaces
            access = Access(
                of_fields=is_standard(name) or reads is Reads.FIELDS, of_class=reads is Reads.FIELDS
            )
            for argument in syntax.arguments_of(call)[: 1 if is_getter else None]:
                self._found.add_input(Step(scope, argument, access), protection, reads)
                if reads is Reads.CALLEES:  # it takes instances too
                    self._found.add_input(Step(scope, argument, Access(of_class=True)), protection, reads)

    def _add_third_party(self, scope: Scope, call: ast.Call, name: str) -> None:
        for at, argument in _placed(call):
            for is_function in self._kinds(scope, argument, _NEAR):
                if not self._policy.frees(scope, call.func):
                    called = is_called(self._index, scope, call.func, name)
                    verdict = self._judge.of_argument(name, called, at, is_function)
                    self._apply(verdict, scope, call, argument, name)

    def _add_unknown(self, scope: Scope, call: ast.Call) -> None:
        """``app.add_route(handler)`` or ``app.route("/")(handler)``, where ``app`` may be anything."""
        called = call.func.func if isinstance(call.func, ast.Call) else call.func
        if not isinstance(called, ast.Attribute) or called.attr.startswith("__") or is_test(scope):
            return
        holder = self._index.resolve(scope, called.value)
        if isinstance(holder, Module):  # one of the project's, which gets the name at run time
            return
        is_factory = called is not call.func and isinstance(holder, Parameter)
        if called.attr in _STANDARD_METHODS and not is_factory:
            return
        is_own = called.attr in self._own_names and not (is_factory and called.attr in syntax.GETTERS)
        for at, argument in _placed(call):
            # With a method that the project has too, only a definition that is named outright counts.
            if is_own and not (self._policy.third_parties and self._is_named(scope, argument)):
                continue
            for is_function in self._kinds(scope, argument, 1):
                judged = (
                    self._judge.of_method(each, called.attr, at, is_function)
                    for each in self._policy.third_parties
                )
                verdicts = [verdict for verdict in judged if verdict]
                if not is_own and (is_factory or not (verdicts or self._is_harmless_method(called.attr))):
                    verdicts.append(Verdict(doubt="we cannot tell whose method it is"))
                for verdict in () if self._policy.frees(scope, called) else verdicts:
                    self._apply(verdict, scope, call, argument, written_name(called), hops=1)

    def _is_harmless_method(self, name: str) -> bool:
        harmless = (each for each in self._policy.imported if each not in self._policy.third_parties)
        return any(self._judge.defines(package, name) for package in harmless)

    def _is_table(self, scope: Scope, argument: ast.expr) -> bool:
        symbol = self._index.resolve(scope, argument)
        return isinstance(symbol.value if isinstance(symbol, Variable) else argument, ast.Dict | ast.DictComp)

    def _is_named(self, scope: Scope, argument: ast.expr) -> bool:
        named = argument.func if isinstance(argument, ast.Call) else argument
        if last_name(named) not in self._definition_names:
            return False
        target = target_of(self._index, scope, named)
        is_function = isinstance(target, Callee) and not target.function.is_property
        return isinstance(target, Class) or (is_function and named is argument)

    def _kinds(self, scope: Scope, argument: ast.expr, hops: int) -> list[bool]:
        """True if the argument may be a project's function; False if a class, an instance or a module."""
        origins = self._origins.of(scope, argument, _ITSELF_OR_CLASS, hops)
        return sorted({isinstance(each, Function) for each, _ in origins if not each.module.is_context})

    def _apply(
        self,
        verdict: Verdict,
        scope: Scope,
        call: ast.Call,
        argument: ast.expr,
        name: str,
        hops: int = _NEAR,
    ) -> None:
        subject = f"`{written_name(call)}` ({place(scope, call)})"
        for access, where in accesses(verdict):
            protection = Protection(name, f"{subject} hands it to code that reads annotations ({where})")
            self._found.add_input(Step(scope, argument, access), protection)
        if verdict.doubt and not is_test(scope):
            origins = self._origins.of(scope, argument, _ITSELF, hops)
            given = [each for each, is_guess in origins if not is_guess]
            if self._is_table(scope, argument):  # a table of classes is a namespace, as a shell takes it
                given = [
                    f for f in given if isinstance(f, Function) and f.name not in ("__init__", "__new__")
                ]
            self._found.add(given, suspicion(name, subject, verdict.doubt))

    def _covered_by_hook(self, scope: Scope, call: ast.Call) -> Iterator[Scope]:
        """What an import hook covers: the packages that it names, or else the one that installs it."""
        packages = [text for text in _texts(call) if self._index.module(text)]
        for module in self._index.mentions.modules:
            if is_listed(module.name, packages or [scope.module.name.partition(".")[0]]):
                yield from module.scopes()

    @cached_property
    def _definition_names(self) -> set[str]:
        return {each.name for module in self._index.modules for each in module.definitions()}

    @cached_property
    def _own_names(self) -> set[str]:
        """Whatever the project's own objects may have as an attribute."""
        names: set[str] = set()
        for module in (*self._index.modules, *self._index.context):
            names.update(module.bindings)
            for cls in module.classes:
                names.update(cls.bindings, self._index.stores(cls))
        return names


def _texts(call: ast.Call) -> list[str]:
    return [n.value for n in ast.walk(call) if isinstance(n, ast.Constant) and isinstance(n.value, str)]


def _placed(call: ast.Call) -> Iterator[tuple[Place, ast.expr]]:
    """The arguments that are not constants, with their places."""
    has_stars = any(isinstance(each, ast.Starred) for each in call.args)
    positional = ((None if has_stars else at, each) for at, each in enumerate(call.args))
    for at, argument in (*positional, *((keyword.arg, keyword.value) for keyword in call.keywords)):
        if not isinstance(argument, ast.Constant | ast.JoinedStr | ast.Compare | ast.UnaryOp):
            yield at, argument
