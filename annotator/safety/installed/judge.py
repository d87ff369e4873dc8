"""Whether a third party reads the annotations of what it gets as an argument, or of its subclasses."""

from __future__ import annotations

import ast
import functools
from collections.abc import Collection, Iterator
from pathlib import Path

from typewright.annotator.safety import syntax
from typewright.annotator.safety.access import EVERY_MEMBER, Access
from typewright.annotator.safety.installed.flow import Flow, State, Verdict
from typewright.annotator.safety.installed.packages import Packages
from typewright.annotator.safety.installed.values import Value, Values
from typewright.decorators.table import is_standard, known, reads_fields_only
from typewright.index.index import Index
from typewright.index.symbols import Class, External, Function, Module

# Where an argument goes: a position, a keyword, or None if stars hide it.
Place = int | str | None


class Judge:
    """Each answer is worked out on first use. None of the third party's code is run."""

    def __init__(self, index: Index, python: Path) -> None:
        self._index = index.with_sources
        self._packages = Packages(self._index, python)
        self._values = Values(self._index, self._packages)
        self.of_argument = functools.cache(self._of_argument)
        self.of_method = functools.cache(self._of_method)
        self.of_base = functools.cache(self._of_base)

    def may_define(self, package: str, method: str) -> bool:
        is_missing_reader = known(package) is not None and self._index.module(package) is None
        return is_missing_reader or self.defines(package, method)

    def defines(self, package: str, method: str) -> bool:
        return bool(self._values.methods_named(package, method))

    def _of_argument(self, name: str, is_called: bool | None, place: Place, is_function: bool) -> Verdict:
        """For a function, or else for a class, an instance or a module. ``is_called``: ``name(...)(it)``."""
        values = self._values.named(name, is_called)
        if doubt := self._unreadable(values):
            return Verdict(doubt=doubt, is_lost=True)
        return self._given(values, place, is_function)

    def _of_method(self, package: str, name: str, place: Place, is_function: bool) -> Verdict | None:
        """For the methods of that name, in whichever class; None if the package has none."""
        values = self._values.methods_named(package, name)
        return self._given(values, place, is_function) if values else None

    def _of_base(self, name: str, is_metaclass: bool) -> Verdict:
        """For a class that has it as a base, or as its metaclass."""
        values = self._values.named(name)
        if doubt := self._unreadable(values):
            return Verdict(doubt=doubt, is_lost=True)
        classes = [value for value in values if isinstance(value, Class)]
        owners = [owner for cls in classes for owner in self._index.hierarchy.mro(cls)]
        metaclasses = (
            owners if is_metaclass else [meta for owner in owners for meta in self._metaclasses(owner)]
        )
        flow = Flow(self._index, self._packages, self._values, self._methods)
        for owner in dict.fromkeys([*owners, *metaclasses]):
            if not owner.module.is_stdlib and not reads_fields_only(owner.full_name):
                for method in owner.methods:
                    _enter(flow, method, owner in metaclasses)
        verdict = flow.finished()
        # A base's methods hand `self` to all sorts of code, so losing it is no sign of a reader.
        verdict.doubt = None
        for owner in (*owners, *metaclasses):
            bases = (b for b in self._index.hierarchy.bases(owner) if isinstance(b, External))
            verdict.doubt = verdict.doubt or next(
                filter(None, (self._native(b.full_name) for b in bases)), None
            )
            if reads_fields_only(owner.full_name):
                verdict.reads.setdefault(Access(of_fields=True, of_class=True), owner.full_name)
        has_hook = any(not cls.module.is_stdlib for cls in metaclasses) or any(
            "__init_subclass__" in cls.bindings for cls in owners if not cls.module.is_stdlib
        )
        verdict.is_lost = (verdict.is_lost and has_hook) or not classes
        return verdict

    def _given(self, values: list[Value], place: Place, is_function: bool) -> Verdict:
        flow = Flow(self._index, self._packages, self._values, () if is_function else self._methods)
        argument = ast.Constant(None)
        call = ast.Call(ast.Name(""), [], [], lineno=1)
        if isinstance(place, int):
            call.args = [*(ast.Constant(None) for _ in range(place)), argument]
        elif place:
            call.keywords = [ast.keyword(place, argument)]
        for value in values:
            flow.give(
                value,
                self._index.modules[0],
                call,
                None if place is None else argument,
                State(Access(of_class=True)),
            )
        return flow.finished()

    def _unreadable(self, values: list[Value]) -> str | None:
        for name in (value for value in values if isinstance(value, str)):
            if is_standard(name) or known(name):
                continue
            if self._packages.native_file(name):
                return self._native(name)
            if all(isinstance(value, str) for value in values):
                package = name.partition(".")[0]
                is_installed = isinstance(self._index.module(package), Module)
                return (
                    f"we cannot find the source of {name}" if is_installed else f"{package} is not installed"
                )
        return None if any(values) else "we cannot find its source"

    def _native(self, name: str) -> str | None:
        extension = None if is_standard(name) or known(name) else self._packages.native_file(name)
        may_read = extension is not None and self._packages.may_read(extension)
        return f"the native code of {name} may read annotations" if may_read else None

    def _metaclasses(self, cls: Class) -> Iterator[Class]:
        for node in syntax.metaclass_candidates(cls):
            if isinstance(found := self._index.resolve(cls.parent, node), Class):
                yield from self._index.hierarchy.mro(found)

    @functools.cached_property
    def _methods(self) -> Collection[str]:
        functions = (function for module in self._index.modules for function in module.functions)
        return {"__init__", *(function.name for function in functions if not function.is_property)}


def _enter(flow: Flow, method: Function, is_of_metaclass: bool) -> None:
    if method.receiver:
        flow.enter(method.receiver, State(Access(of_class=is_of_metaclass or method.takes_class)))
    if is_of_metaclass and method.name in ("__new__", "__init__"):
        # After the name and the bases comes the namespace.
        for parameter in method.arguments[2:3] or method.arguments[-1:]:
            flow.enter(parameter, State(Access((EVERY_MEMBER,), of_class=True)))
