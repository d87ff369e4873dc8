"""Which function a call reaches once its receiver's type is known, and what the call gives."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright import types
from typewright.annotator.inference.operations import Infer, Operations
from typewright.annotator.inference.signatures import Given
from typewright.annotator.inference.slots import SlotTypes
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.calls import Callee, accepts, bind, resolve_call
from typewright.index.symbols import Class, External, Function, Scope, last_name
from typewright.types import ANY, SELF, Named, Type, TypeVariable
from typewright.types.reading import external_type
from typewright.types.system import TypeSystem

_COPIES = frozenset({"copy.copy", "copy.deepcopy", "dataclasses.replace"})
_SUMS: dict[Type | None, Type] = {types.BOOL: types.INT, types.INT: types.INT, types.FLOAT: types.FLOAT}
_COLLECTORS = {
    **{f"builtins.{name}": types.builtin(name) for name in ("list", "set", "frozenset", "tuple")},
    "builtins.sorted": types.LIST,
    "builtins.iter": types.ITERATOR,
    "builtins.reversed": types.ITERATOR,
}


class Calls:
    def __init__(self, system: TypeSystem, slots: SlotTypes, operations: Operations, infer: Infer) -> None:
        self._system, self._slots, self._operations, self._infer = system, slots, operations, infer

    def callee(self, scope: Scope, call: ast.Call) -> Callee | None:
        """The function that a call reaches, by its names or by the type of its receiver."""
        return resolve_call(self._system.index, scope, call, self._class_of)

    def _class_of(self, scope: Scope, node: ast.expr) -> Class | None:
        receiver = self._concrete(scope, node)
        options = types.alternatives(types.without_none(receiver)) if receiver else ()
        classes = {self._system.class_of(scope, option) for option in options}
        return classes.pop() if len(classes) == 1 else None

    def result(self, scope: Scope, call: ast.Call) -> Type | None:
        symbol = self._system.index.resolve(scope, call.func)
        name = getattr(symbol, "full_name", "")
        if call.args and (found := self._special(scope, name, call.args)) != ANY:
            return found
        if isinstance(symbol, Class):
            return None if name == "builtins.super" else self._system.annotations.of_symbol(symbol)
        if isinstance(symbol, External):
            word = last_name(call)
            return external_type(name) if word[:1].isupper() and not word.isupper() else None
        if isinstance(named := self._system.annotations.of_symbol(symbol), Named):
            return named
        callee = self.callee(scope, call)
        if callee is None or callee.creates:
            return self._of_value(self._infer(scope, call.func))
        if not callee.function.overloads and self._slots.type_of(Slot(callee.function, RETURN)) is None:
            return None
        options = list(self._options(scope, call, callee))
        return self._operations.signatures.chosen(scope, self._receiver(scope, call, callee), options)

    def _options(self, scope: Scope, call: ast.Call, callee: Callee) -> Iterator[tuple[Function, Given]]:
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
                    [(p, types.literal_of(value) or self._concrete(scope, value)) for p, value in pairs],
                )

    def _special(self, scope: Scope, name: str, args: list[ast.expr]) -> Type | None:
        """The calls that signatures describe poorly. ``Any`` for every other."""
        if name in ("typing.cast", "typing_extensions.cast"):
            return self._system.annotations.read(scope, args[0])
        if name in _COPIES:
            return self._infer(scope, args[0])
        if name == "builtins.type" or name == "builtins.object.__new__":
            found = self._infer(scope, args[0])
            if name == "builtins.type":
                return types.TYPE.of(found) if found and len(args) == 1 else types.TYPE
            return self._of_value(found)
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
        return types.ITERATOR.of(types.TUPLE.of(*(item or ANY for item in row)))

    @staticmethod
    def _of_value(called: Type | None) -> Type | None:
        """The result of calling a class object or a ``Callable``."""
        options = types.alternatives(types.without_none(called)) if called else ()
        match options:
            case [Named(args=[*_, result]) as only] if types.is_a(only, types.TYPE, types.CALLABLE):
                return None if result == ANY else result
        return None

    def _needs_arguments(self, function: Function) -> bool:
        declared = self._slots.type_of(Slot(function, RETURN))
        return bool(function.overloads) or (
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
        return found and types.alternatives(types.without_none(found))[0]

    def _concrete(self, scope: Scope, node: ast.expr) -> Type | None:
        found = self._infer(scope, node)
        return found and self._system.concrete(scope, found)
