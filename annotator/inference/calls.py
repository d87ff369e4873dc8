"""Which function a call reaches once its receiver's type is known, and what the call gives."""

from __future__ import annotations

import ast
import io
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property
from logging import Logger
from pathlib import Path

from typewright import types
from typewright.annotator.inference import flow
from typewright.annotator.inference.context import Context
from typewright.annotator.inference.operations import Infer, Operations
from typewright.annotator.inference.signatures import Given
from typewright.annotator.inference.slots import SlotTypes
from typewright.annotator.model.plan import RETURN, Confidence, Slot
from typewright.index.calls import Callee, accepts, bind, resolve_call
from typewright.index.symbols import Class, External, Function, Module, Scope, Variable, last_name
from typewright.types import ANY, SELF, Named, Type, TypeVariable
from typewright.types.generics import Solution
from typewright.types.reading import external_type
from typewright.types.system import TypeSystem

_COPIES = frozenset({"copy.copy", "copy.deepcopy", "dataclasses.replace"})
_SUMS: dict[Type | None, Type] = {types.BOOL: types.INT, types.INT: types.INT, types.FLOAT: types.FLOAT}
_SCALARS = (types.BOOL, types.INT, types.FLOAT, types.STR, types.BYTES)
_COLLECTORS = {
    **{f"builtins.{name}": types.builtin(name) for name in ("list", "set", "frozenset", "tuple")},
    "collections.deque": Named("collections", "deque"),
    "builtins.sorted": types.LIST,
    "builtins.iter": types.ITERATOR,
    "builtins.reversed": types.ITERATOR,
}
_MAPPING_COPIERS = {each.full_name: each for each in (types.DICT, Named("collections", "OrderedDict"))}
_PREDICATES = dict.fromkeys("startswith endswith isdigit isalpha isalnum isspace isatty".split(), types.BOOL)
# What values of everyday standard types have, so that a use of it points to none of the project's classes.
STANDARD_ATTRIBUTES = frozenset(
    name
    for cls in (
        str,
        bytes,
        int,
        list,
        dict,
        set,
        io.TextIOWrapper,
        re.Pattern,
        re.Match,
        Path,
        datetime,
        Logger,
    )
    for name in dir(cls)
) | {"__call__", "type", "value", "send", "run", "wait", "put", "acquire", "release"}


class Calls:
    def __init__(
        self, system: TypeSystem, slots: SlotTypes, operations: Operations, context: Context, infer: Infer
    ) -> None:
        self._system, self._slots, self._operations = system, slots, operations
        self._context, self._infer = context, infer

    def callee(self, scope: Scope, call: ast.Call) -> Callee | None:
        """The function that a call reaches, by its names or by the type of its receiver."""
        return resolve_call(self._system.index, scope, call, self._class_of)

    def likely_callee(self, scope: Scope, call: ast.Call) -> Callee | None:
        """As ``callee``; failing that, the project's only method of that name, if the receiver may
        be anything."""
        if (found := self.callee(scope, call)) or not isinstance(call.func, ast.Attribute):
            return found
        method = self._only_methods.get(call.func.attr)
        if method is None or not accepts(Callee(method, bound=True), call):
            return None
        holder = call.func.value
        if isinstance(self._system.index.resolve(scope, holder), Module | Class):
            return None
        if self._is_foreign(scope, holder):
            return None
        if last_name(holder) in ("self", "cls", "super"):
            return None
        receiver = self._concrete(scope, holder)
        if receiver and types.known_part(types.without_none(receiver)):
            return None
        self._slots.dependencies.doubt(Confidence.MEDIUM)
        return Callee(method, bound=True)

    def _is_foreign(self, scope: Scope, node: ast.expr, hops: int = 2) -> bool:
        """Whether it comes from a package that we cannot read, as ``numpy.zeros(3)[0]`` may."""
        while isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
            if isinstance(self._system.index.resolve(scope, node), External):
                return True
            node = node.func if isinstance(node, ast.Call) else node.value
        symbol = self._system.index.resolve(scope, node)
        if isinstance(symbol, Variable) and symbol.value and hops:
            return self._is_foreign(symbol.scope, symbol.value, hops - 1)
        return isinstance(symbol, External)

    @cached_property
    def _only_methods(self) -> dict[str, Function | None]:
        """By name, the method that all others of the name override."""
        index = self._system.index
        found: dict[str, Function | None] = {}
        for cls in (cls for module in index.modules if not module.is_stub for cls in module.classes):
            for method in cls.methods:
                if method.name not in STANDARD_ATTRIBUTES and not index.hierarchy.overridden(method):
                    is_plain = method.receiver and not method.is_property and not method.is_accessor
                    found[method.name] = method if is_plain and method.name not in found else None
        return found

    def _class_of(self, scope: Scope, node: ast.expr) -> Class | None:
        receiver = self._concrete(scope, node)
        known = receiver and types.known_part(types.without_none(receiver))
        options = types.alternatives(types.widened(known)) if known else ()
        one = options[0] if len(options) == 1 else self._system.common_base(options)
        if isinstance(one, Named) and types.is_a(one, types.TYPE) and one.args:
            return None  # its methods are not bound
        return self._system.class_of(scope, one) if one else None

    def result(self, scope: Scope, call: ast.Call) -> Type | None:
        symbol = self._system.index.resolve(scope, call.func)
        name = getattr(symbol, "full_name", "")
        if call.args and (found := self._special(scope, name, call.args)) != ANY:
            return found
        if isinstance(symbol, Class):
            made = None if name == "builtins.super" else self._system.annotations.of_symbol(symbol)
            return made and self._context.without_doubles(self._with_arguments(scope, call, symbol, made))
        if isinstance(symbol, External):
            word = last_name(call)
            made = external_type(name) if word[:1].isupper() and not word.isupper() else None
            return made and self._context.without_doubles(made)
        if isinstance(named := self._system.annotations.of_symbol(symbol), Named):
            return self._context.without_doubles(named)
        callee = self.likely_callee(scope, call)
        if callee is None or callee.creates:
            return self._of_unresolved(scope, call)
        if not callee.function.overloads and self._slots.type_of(Slot(callee.function, RETURN)) is None:
            return self._base_case(callee.function) if callee.function is scope else None
        options = list(self._options(scope, call, callee))
        receiver = self._receiver(scope, call, callee)
        found = self._operations.signatures.chosen(scope, receiver and types.known_part(receiver), options)
        is_certain = not (receiver and types.is_partial(receiver)) or not callee.function.module.is_dependency
        owner = callee.function.owner
        is_replaced = owner and callee.function.name in self._system.index.stores(owner)  # `self.size = size`
        return found if is_certain and not is_replaced else self._operations.join([found, None])

    def _base_case(self, function: Function) -> Type | None:
        """What a recursion starts from. Once a result is planned, its calls are asked about again."""
        if function.is_async or function.body.yields or not self._slots.is_solved(Slot(function, RETURN)):
            return None
        values = (each for out in function.body.returns if out.value for each in flow.branches(out.value))
        later = {function.name, *function.body.stores}  # a local may hold a result of the recursion
        starts = [each for each in values if later.isdisjoint(map(last_name, _expressions(each)))]
        found = self._operations.join(self._infer(function, each) for each in starts) if starts else None
        return found if found in _SCALARS else None  # a container may be nested deeper at each step

    def _with_arguments(self, scope: Scope, call: ast.Call, cls: Class, made: Type) -> Type:
        """``Box[str]`` for ``Box("a")``, where the class is the project's."""
        variables = [] if cls.module.is_dependency else self._system.generics.variables(cls)
        callee = self.callee(scope, call) if variables else None
        if callee is None or callee.function.owner is not cls or not isinstance(made, Named):
            return made
        solution: Solution = {}
        for parameter, value in bind(callee, call):
            formal = self._slots.type_of(Slot(callee.function, parameter.name))
            if formal and (actual := types.whole(self._concrete(scope, value))):
                self._system.generics.solve(formal, actual, solution)
        return made.of(*(solution.get(each, ANY) for each in variables)) if solution else made

    def result_with(self, scope: Scope, call: ast.Call, argument: ast.expr, type_: Type) -> Type | None:
        """As ``result``, if one argument had that type."""
        callee = self.callee(scope, call)
        if callee is None or callee.creates or not self._needs_arguments(callee.function):
            return self.result(scope, call)
        options = list(self._options(scope, call, callee, {argument: type_}))
        return self._operations.signatures.chosen(scope, self._receiver(scope, call, callee), options)

    def _of_unresolved(self, scope: Scope, call: ast.Call) -> Type | None:
        if found := self._of_value(scope, self._infer(scope, call.func)):
            return found
        if not isinstance(call.func, ast.Attribute):
            return None
        name, receiver = call.func.attr, self._infer(scope, call.func.value)
        if types.is_a(receiver, types.TYPE):
            return self._of_value(scope, receiver) if name == "__new__" else None
        found = self._operations.method_result(
            scope, receiver, name, *(self._infer(scope, a) for a in call.args)
        )
        return (
            types.whole(found)
            or (None if self._operations.may_hold_arrays(scope) else _PREDICATES.get(name))
            or found
        )

    def _options(
        self, scope: Scope, call: ast.Call, callee: Callee, assumed: Mapping[ast.expr, Type] = {}
    ) -> Iterator[tuple[Function, Given]]:
        """The signatures that the call may use, each with the types of the arguments where they matter."""
        overloads = callee.function.overloads
        if not self._needs_arguments(callee.function):
            yield callee.function, ()
            return
        for function in overloads or [callee.function]:
            option = Callee(function, callee.bound)
            if not overloads or accepts(option, call):
                pairs = bind(option, call)
                yield (
                    function,
                    [
                        (
                            p,
                            assumed.get(value)
                            or types.literal_of(value)
                            or types.whole(self._concrete(scope, value)),
                        )
                        for p, value in pairs
                    ],
                )

    def _special(self, scope: Scope, name: str, args: list[ast.expr]) -> Type | None:
        """The calls that signatures describe poorly. ``Any`` for every other."""
        if any(isinstance(each, ast.Starred) for each in args):
            return types.ITERATOR.of(types.TUPLE) if name == "builtins.zip" else ANY
        if name in ("typing.cast", "typing_extensions.cast"):
            return self._system.annotations.read(scope, args[0])
        if name in _COPIES:
            return self._infer(scope, args[0])
        if name in _MAPPING_COPIERS:
            copied = types.whole(self._infer(scope, args[0]))
            arguments = self._system.generics.arguments_as(copied, types.MAPPING) if copied else ()
            return _MAPPING_COPIERS[name].of(*arguments)
        if name == "builtins.type" or name == "builtins.object.__new__":
            found = types.whole(self._infer(scope, args[0]))
            if name == "builtins.type":
                return types.TYPE.of(found) if found and len(args) == 1 else types.TYPE
            return self._of_value(scope, found)
        if name not in (*_COLLECTORS, "builtins.enumerate", "builtins.zip", "builtins.sum", "builtins.next"):
            return ANY
        items = [self._operations.element(scope, self._infer(scope, arg)) for arg in args]
        if name in _COLLECTORS:
            return self._operations.container(_COLLECTORS[name], items[:1])
        if name == "builtins.sum":
            return _SUMS.get(items[0])
        if name == "builtins.next":
            return items[0] if len(args) == 1 else ANY
        row = [types.INT, items[0]] if name == "builtins.enumerate" else items
        return types.ITERATOR.of(types.TUPLE.of(*(types.whole(item) or ANY for item in row)))

    def _of_value(self, scope: Scope, called: Type | None) -> Type | None:
        """The result of calling a class object, a ``Callable`` or an instance."""

        def of_one(one: Type) -> Type | None:
            if isinstance(one, Named) and types.is_a(one, types.TYPE, types.CALLABLE):
                return one.args[-1] if one.args else None
            return self._operations.signatures.of_method(scope, one, "__call__", ())

        return self._operations.each(called, of_one)

    def _needs_arguments(self, function: Function) -> bool:
        declared = self._slots.type_of(Slot(function, RETURN))
        return bool(function.overloads or self._slots.overloads(function)) or (
            declared is not None and any(isinstance(part, TypeVariable) for part in types.parts(declared))
        )

    def _receiver(self, scope: Scope, call: ast.Call, callee: Callee) -> Type | None:
        if callee.function.owner is None or not isinstance(call.func, ast.Attribute):
            return None
        if isinstance(call.func.value, ast.Call) and last_name(call.func.value) == "super":
            return SELF
        found = self._infer(scope, call.func.value)
        if isinstance(found, Named) and types.is_a(found, types.TYPE) and found.args:
            return found.args[0]
        found = found and types.without_none(found)
        known = found and types.known_part(found)
        first = known and types.alternatives(known)[0]
        return first and (first if known is found else types.union([first, ANY]))

    def _concrete(self, scope: Scope, node: ast.expr) -> Type | None:
        found = self._infer(scope, node)
        return found and self._system.concrete(scope, found)


def _expressions(node: ast.expr) -> Iterator[ast.expr]:
    return (each for each in ast.walk(node) if isinstance(each, ast.expr))
