"""What a call gives: the callee's return type, with its overload chosen and its variables solved."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from typewright import types
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.calls import Callee, bind
from typewright.index.symbols import Class, External, Function, Parameter, Scope, last_name
from typewright.types import ANY, SELF, Named, Type, TypeVariable
from typewright.types.assignability import Fit
from typewright.types.generics import Solution, erased, substituted
from typewright.types.reading import external_type

if TYPE_CHECKING:
    from typewright.annotator.inference.knowledge import Knowledge

Given = Sequence[tuple[Parameter, Type | None]]
_COPIES = frozenset({"copy.copy", "copy.deepcopy", "dataclasses.replace"})
_SUMS: dict[Type | None, Type] = {types.BOOL: types.INT, types.INT: types.INT, types.FLOAT: types.FLOAT}
_COLLECTORS = {
    **{f"builtins.{name}": types.builtin(name) for name in ("list", "set", "frozenset", "tuple")},
    "builtins.sorted": types.LIST,
    "builtins.iter": types.ITERATOR,
    "builtins.reversed": types.ITERATOR,
}


class Results:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    def of_call(self, scope: Scope, call: ast.Call) -> Type | None:
        knowledge = self._knowledge
        symbol = knowledge.index.resolve(scope, call.func)
        name = getattr(symbol, "full_name", "")
        if call.args and (found := self._special(scope, name, call.args)) != ANY:
            return found
        if isinstance(symbol, Class):
            return None if name == "builtins.super" else knowledge.annotations.of_symbol(symbol)
        if isinstance(symbol, External):
            word = last_name(call)
            return external_type(name) if word[:1].isupper() and not word.isupper() else None
        if isinstance(named := knowledge.annotations.of_symbol(symbol), Named):
            return named
        callee = knowledge.callee(scope, call)
        if callee is None or callee.creates:
            return self._of_value(knowledge.expressions.infer(scope, call.func))
        if not callee.function.overloads and knowledge.type_of(Slot(callee.function, RETURN)) is None:
            return None
        options = list(self._options(scope, call, callee))
        return self._chosen(scope, self._receiver(scope, call, callee), options)

    def _options(self, scope: Scope, call: ast.Call, callee: Callee) -> Iterator[tuple[Function, Given]]:
        """The signatures that the call may use, each with the types of the arguments where they matter."""
        overloads = callee.function.overloads
        if not self._needs_arguments(callee.function):
            yield callee.function, ()
            return
        for function in overloads or [callee.function]:
            option = Callee(function, callee.bound)
            if not overloads or _takes(option, call):
                pairs = bind(option, call)
                yield function, [(p, self._knowledge.infer_exactly(scope, value)) for p, value in pairs]

    def of_method(
        self, scope: Scope, receiver: Type, name: str, arguments: Sequence[Type | None]
    ) -> Type | None:
        cls = self._knowledge.members.class_of(scope, receiver)
        method = cls and self._knowledge.index.member(cls, name)
        if not isinstance(method, Function):
            return None
        options = [(f, list(zip(f.arguments, arguments, strict=False))) for f in method.overloads or [method]]
        return self._chosen(scope, receiver, options)

    def _special(self, scope: Scope, name: str, args: list[ast.expr]) -> Type | None:
        """The calls that signatures describe poorly. ``Any`` for every other."""
        expressions = self._knowledge.expressions
        if name in ("typing.cast", "typing_extensions.cast"):
            return self._knowledge.annotations.read(scope, args[0])
        if name in _COPIES:
            return expressions.infer(scope, args[0])
        if name == "builtins.type" or name == "builtins.object.__new__":
            found = expressions.infer(scope, args[0])
            if name == "builtins.type":
                return types.TYPE.of(found) if found and len(args) == 1 else types.TYPE
            return self._of_value(found)
        if name not in (*_COLLECTORS, "builtins.enumerate", "builtins.zip", "builtins.sum", "builtins.next"):
            return ANY
        items = [expressions.element(scope, expressions.infer(scope, arg)) for arg in args]
        if name in _COLLECTORS:
            return expressions.container(_COLLECTORS[name], items[:1])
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
        declared = self._knowledge.type_of(Slot(function, RETURN))
        return bool(function.overloads) or (
            declared is not None and any(isinstance(part, TypeVariable) for part in types.parts(declared))
        )

    def _receiver(self, scope: Scope, call: ast.Call, callee: Callee) -> Type | None:
        if callee.function.owner is None or not isinstance(call.func, ast.Attribute):
            return None
        if isinstance(call.func.value, ast.Call) and last_name(call.func.value) == "super":
            return SELF
        found = self._knowledge.expressions.infer(scope, call.func.value)
        if isinstance(found, Named) and types.is_a(found, types.TYPE) and found.args:
            return found.args[0]
        return found and types.alternatives(types.without_none(found))[0]

    def _chosen(
        self, scope: Scope, receiver: Type | None, options: Sequence[tuple[Function, Given]]
    ) -> Type | None:
        """The first overload that fits for sure, unless an earlier one that may fit gives something else."""
        results = []
        for function, given in options:
            fit = self._fit(scope, function, given) if len(options) > 1 else Fit.YES
            if fit is not Fit.NO:
                results.append(self._returned(scope, receiver, function, given))
            if fit is Fit.YES:
                break
        return results[0] if len(set(results)) == 1 else None

    def _fit(self, scope: Scope, function: Function, given: Given) -> Fit:
        worst = Fit.YES
        for parameter, actual in given:
            formal = self._knowledge.type_of(Slot(function, parameter.name))
            formal = formal and erased(formal)
            if formal is not None:
                worst = min(worst, self._knowledge.fit(actual, formal) if actual else Fit.MAYBE)
        return worst

    def _returned(self, scope: Scope, receiver: Type | None, function: Function, given: Given) -> Type | None:
        knowledge = self._knowledge
        found = knowledge.type_of(Slot(function, RETURN))
        if found is None or not knowledge.is_called_as_written(function):
            return None
        if _kinds_in(found) > 1 and len(function.arguments) > 1 and not function.module.is_stub:
            return None  # which of them comes back depends on the arguments, as with overloads
        if function.owner is not None:
            receiver = receiver or knowledge.annotations.of_symbol(function.owner) or ANY
            found = knowledge.members.seen_from(scope, receiver, function.owner, found)
        solution: Solution = {}
        for parameter, actual in given:
            if formal := knowledge.type_of(Slot(function, parameter.name)):
                knowledge.generics.solve(formal, widened(actual or ANY), solution)
        solution = {name: knowledge.fitting.join([value]) for name, value in solution.items()}
        found = erased(substituted(found, solution), knowledge.variables_in(scope))
        if isinstance(found, Named) and found.name in ("TypeGuard", "TypeIs"):
            return types.BOOL
        if found and knowledge.decorators.is_context_manager(function):
            item = knowledge.expressions.element(scope, found)
            return Named("contextlib", "AbstractContextManager", (item,) if item else ())
        is_coroutine = function.is_async and not function.body.yields
        return types.abstract("Coroutine", ANY, ANY, found) if found and is_coroutine else found


def _kinds_in(type_: Type) -> int:
    return len(set(types.members(widened(type_))) - {types.NONE})


def widened(type_: Type) -> Type:
    """``str`` for ``Literal['a']``."""
    return types.union(getattr(member, "kind", member) for member in types.members(type_))


def _takes(callee: Callee, call: ast.Call) -> bool:
    """Whether the call has the arguments that the signature needs, and no others."""
    filled = [parameter for parameter, _ in bind(callee, call)]
    if any(isinstance(arg, ast.Starred) for arg in call.args) or any(not k.arg for k in call.keywords):
        return True
    needed = (p for p in callee.parameters if p.default is None and not p.is_variadic)
    return len(filled) == len(call.args) + len(call.keywords) and all(p in filled for p in needed)
