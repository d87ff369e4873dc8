"""What a decorator does to a function, worked out from the project's source and the table.

``@retry(3)`` calls the factory ``retry``, which returns ``decorate(func)``, which returns ``wrapper``. The
effect has ``func`` in ``parameters`` and ``wrapper`` in ``wrappers``; ``passing`` is how that calls ``func``.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

from typewright.decorators import table
from typewright.decorators.wrappers import Passing, gets_attributes, passing, returns_result
from typewright.index.calls import Callee, bind, constructor, has_starred_arguments
from typewright.index.endings import falls_through
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Parameter, Scope, Variable, dotted_name, last_name
from typewright.index.targets import Instance, Target, target_of

_ACCESSORS = frozenset({"setter", "getter", "deleter"})


@dataclass(frozen=True, slots=True)
class Effect:
    """What becomes of a function. The defaults describe a decorator that gives it back as it is.

    Attributes:
        is_plain_function: The result is a function and no more, which a ``Callable`` describes in full.
        is_untyped: Checkers lose sight of the function, whatever the project annotates.
        wrappers: The project's functions that replace it.
        parameters: The project's parameters that receive it.
        external_receivers: The qualified names outside the project that receive it.
        unknown: Whatever else receives it, as written.
        decorator_parameters: Parameters that hold a decorator, which is applied to it.
        signature_sources: The functions whose return annotations decide what its callers see.
    """

    is_identity: bool = True
    passing: Passing = Passing.EVERYTHING
    keeps_result: bool = True
    is_context_manager: bool = False
    is_plain_function: bool = True
    is_untyped: bool = False
    wrappers: tuple[Function, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    external_receivers: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    decorator_parameters: tuple[Parameter, ...] = ()
    signature_sources: tuple[Function, ...] = ()

    def __add__(self, other: Effect) -> Effect:
        """Both in turn, or either one: what holds is what holds of each."""
        return Effect(
            self.is_identity and other.is_identity,
            max(self.passing, other.passing),
            self.keeps_result and other.keeps_result,
            self.is_context_manager or other.is_context_manager,
            self.is_plain_function and other.is_plain_function,
            self.is_untyped or other.is_untyped,
            *(tuple(dict.fromkeys(getattr(self, name) + getattr(other, name))) for name in _LISTS),
        )


_LISTS = [field.name for field in fields(Effect) if field.default == ()]
UNCHANGED = Effect()
OPAQUE = Effect(is_identity=False, passing=Passing.OTHER, keeps_result=False, is_plain_function=False)


def combined(effects: Iterable[Effect]) -> Effect:
    return sum(effects, UNCHANGED)


class Effects:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._of_node: dict[ast.expr, Effect] = {}
        self._of_parameter: dict[Parameter, Effect] = {}
        self._of_factory: dict[Function, Effect] = {}
        self._of_name: dict[tuple[Function, str, Parameter], Effect | None] = {}

    def of(self, scope: Scope, node: ast.expr) -> Effect:
        """The effect of using the expression as a decorator."""
        if node not in self._of_node:
            self._of_node[node] = OPAQUE
            self._of_node[node] = self._evaluate(scope, node)
        return self._of_node[node]

    def of_parameter(self, parameter: Parameter) -> Effect:
        """The effect of handing a function to this parameter, and using what comes back."""
        if parameter not in self._of_parameter:
            self._of_parameter[parameter] = UNCHANGED
            function = parameter.function
            results = [self._derived(function, value, parameter) for value in _returned(function)]
            if parameter.default and any(results):  # it also serves as its own factory
                results = [replace(found, is_plain_function=False) for found in results if found]
            effect = combined(found or OPAQUE for found in results or [None])
            effect += OPAQUE if falls_through(function.node.body) else UNCHANGED
            effect += Effect(parameters=(parameter,), external_receivers=tuple(self._passed_to(parameter)))
            self._of_parameter[parameter] = replace(effect, is_untyped=False, signature_sources=(function,))
        return self._of_parameter[parameter]

    def of_optional(self, parameter: Parameter) -> Effect | None:
        """The effect of a decorator that is its own factory when it is called without the function."""
        function = parameter.function
        if not _is_none(parameter.default) or falls_through(function.node.body):
            return None
        results = {value: self._derived(function, value, parameter) for value in _returned(function)}
        factories = [value for value, effect in results.items() if effect is None]
        if len(factories) != 1 or len(results) < 2 or not self.of(function, factories[0]).parameters:
            return None
        return combined(filter(None, results.values())) + Effect(parameters=(parameter,))

    def of_factory(self, function: Function) -> Effect:
        """The effect of the decorator that a function returns."""
        if function not in self._of_factory:
            self._of_factory[function] = UNCHANGED
            values = _returned(function)
            first = next(iter(function.arguments), None)
            if first and first.default and len(values) > 1:  # it also serves as the decorator itself
                values = [value for value in values if not self._derived(function, value, first)]
            effect = combined(self.of(function, value) for value in values) if values else OPAQUE
            if len(values) < len(function.body.returns) or falls_through(function.node.body):
                effect = replace(effect, is_plain_function=False)
            self._of_factory[function] = replace(effect, is_untyped=False, signature_sources=(function,))
        return self._of_factory[function]

    def of_methods_named(self, name: str) -> Effect | None:
        """The effect of any method of that name that is a decorator, or makes one; None if there is none."""
        found = []
        for method in self._methods.get(name, ()):
            first = method.arguments[:1]
            found += [made for made in [self.of_factory(method)] if made.parameters and not made.unknown]
            found += [
                e for e in map(self.of_parameter, first) if (e.is_identity or e.wrappers) and not e.unknown
            ]
        return combined(found) if found else None

    @cached_property
    def _methods(self) -> dict[str, list[Function]]:
        found: dict[str, list[Function]] = {}
        for method in (each for module in self._index.modules for each in module.functions if each.owner):
            found.setdefault(method.name, []).append(method)
        return found

    def _evaluate(self, scope: Scope, node: ast.expr) -> Effect:
        match node:
            case ast.Attribute(attr=name) if name in _ACCESSORS:
                return Effect(is_plain_function=False)
            case ast.Call():
                return self._of_call(scope, node)
            case ast.IfExp(_, first, second):
                return self.of(scope, first) + self.of(scope, second)
            case ast.Lambda(ast.arguments(args=[only]), body):
                return UNCHANGED if dotted_name(body) == only.arg else self._of_lambda(scope, body, only.arg)
            case ast.BoolOp(_, values):
                return combined(self.of(scope, value) for value in values)
            case ast.Constant() | ast.JoinedStr() | ast.Tuple() | ast.List() | ast.Dict() | ast.Set():
                return OPAQUE  # on a path that the use as a decorator does not take
        symbol = self._index.resolve(scope, node)
        if isinstance(symbol, Variable) and symbol.value and not symbol.scope.module.is_dependency:
            effect = self.of(symbol.scope, symbol.value)
            return replace(effect, is_untyped=False, signature_sources=()) if symbol.annotation else effect
        if isinstance(symbol, Parameter) and symbol is not symbol.function.receiver:
            return Effect(is_identity=False, decorator_parameters=(symbol,))
        return self._of_target(target_of(self._index, scope, node), node)

    def _of_target(self, target: Target | None, node: ast.expr, position: int = 0) -> Effect:
        if call := self._call_method(target):
            target = call.full_name if call.module.is_dependency else Callee(call, bound=True)
        if isinstance(target, str):
            return self._of_external(target)
        if isinstance(target, Class):
            return self._of_class(target)
        if not isinstance(target, Callee) or len(target.parameters) <= position:
            return replace(OPAQUE, unknown=(written_name(node),))
        own = self._applied_to(target.function)
        if not table.CALLER_DECORATORS.isdisjoint(own.external_receivers):
            return self._of_caller(target.function)
        effect = self.of_parameter(target.parameters[position])
        return effect + Effect(signature_sources=own.signature_sources)

    def _of_lambda(self, scope: Scope, body: ast.expr, name: str) -> Effect:
        """Only who receives the function is worked out, as in ``lambda f: self.add(name, f)``."""
        effect = OPAQUE
        for call in (node for node in ast.walk(body) if isinstance(node, ast.Call)):
            if name in map(dotted_name, (*call.args, *(keyword.value for keyword in call.keywords))):
                target = target_of(self._index, scope, call.func)
                if isinstance(target, Callee):
                    effect += Effect(
                        parameters=tuple(p for p, v in bind(target, call) if dotted_name(v) == name)
                    )
                else:
                    effect += replace(self.of(scope, call.func), signature_sources=())
        return effect

    def _call_method(self, target: Target | None) -> Function | None:
        found = self._index.member(target.cls, "__call__") if isinstance(target, Instance) else None
        return found if isinstance(found, Function) else None

    def _applied_to(self, function: Function) -> Effect:
        return combined(self.of(function.parent, node) for node in function.node.decorator_list)

    def _of_call(self, scope: Scope, call: ast.Call) -> Effect:
        """The effect of the decorator that a call makes."""
        maker = target_of(self._index, scope, call.func)
        if maker == "functools.partial" and call.args:
            target = target_of(self._index, scope, call.args[0])
            return self._of_target(target, call.args[0], len(call.args) - 1) + Effect(is_plain_function=False)
        if maker in table.CALLER_DECORATORS and call.args:
            caller = self._index.resolve(scope, call.args[0])
            return self._of_caller(caller) if isinstance(caller, Function) else self.of(scope, call.func)
        if method := self._call_method(maker):
            maker = Callee(method, bound=True)
        if not isinstance(maker, Callee):
            return self._of_target(Instance(maker) if isinstance(maker, Class) else maker, call)
        function, own = maker.function, self._applied_to(maker.function)
        if own.is_context_manager:  # such a manager is a decorator too
            return Effect(is_identity=False, signature_sources=(*own.signature_sources, function))
        if not table.CALLER_DECORATORS.isdisjoint(own.external_receivers):
            return self._of_caller(function)
        return self._with_arguments(self.of_factory(function), scope, maker, call)

    def _with_arguments(self, effect: Effect, scope: Scope, callee: Callee, call: ast.Call) -> Effect:
        """The effect, once the call has said which decorators its parameters hold."""
        wanted = effect.decorator_parameters
        given = {p: value for p, value in bind(callee, call) if p in wanted}
        # In `register(name, cls=None)`, a `cls` that is left out is no decorator that it returns.
        left_out = [p for p in callee.parameters if _is_none(p.default) and not has_starred_arguments(call)]
        rest = replace(effect, decorator_parameters=tuple(p for p in wanted if p not in (*given, *left_out)))
        return rest + combined(self.of(scope, value) for value in given.values())

    def _of_external(self, name: str) -> Effect:
        known = table.known(name) or table.HARMLESS
        return Effect(
            is_identity=False,
            passing=Passing.EVERYTHING if known.keeps_parameters else Passing.OTHER,
            keeps_result=known.keeps_result,
            is_context_manager=known.is_context_manager,
            is_plain_function=not known.adds_attributes,
            is_untyped=known.is_untyped,
            external_receivers=(name,),
        )

    def _of_class(self, cls: Class) -> Effect:
        """The function is replaced by an instance."""
        creator = constructor(self._index, cls)
        first = tuple(creator.parameters[:1]) if creator and not creator.function.module.is_dependency else ()
        members = (self._index.member(cls, name) for name in ("__get__", "__call__"))
        sources = tuple(m for m in members if isinstance(m, Function) and not m.module.is_dependency)[:1]
        bases = (b for owner in self._index.hierarchy.mro(cls) for b in self._index.hierarchy.bases(owner))
        external = tuple(getattr(b, "full_name", "") for b in bases if b and not isinstance(b, Class))
        effect = Effect(False, is_plain_function=False) if cls.name.lower().endswith("property") else OPAQUE
        return replace(effect, parameters=first, signature_sources=sources, external_receivers=external)

    def _of_caller(self, caller: Function) -> Effect:
        """A function of the form ``caller(func, *args, **kwargs)``."""
        if not caller.arguments:
            return OPAQUE
        first, *rest = caller.arguments
        effect = self._wrapping(caller, [p for p in rest if p.is_variadic], first) or OPAQUE
        return replace(effect, wrappers=()) + Effect(is_untyped=True, parameters=(first,))

    def _derived(self, scope: Scope, node: ast.expr, parameter: Parameter) -> Effect | None:
        """What the expression makes of the function in ``parameter``; None if it does not use it."""
        if isinstance(node, ast.IfExp):
            sides = [self._derived(scope, side, parameter) for side in (node.body, node.orelse)]
            return combined(side or OPAQUE for side in sides) if any(sides) else None
        if isinstance(node, ast.Name):
            return self._derived_name(scope, node.id, parameter)
        return self._derived_call(scope, node, parameter) if isinstance(node, ast.Call) else None

    def _derived_name(self, scope: Scope, name: str, parameter: Parameter) -> Effect | None:
        levels = (level for level in (scope, *scope.enclosing()) if isinstance(level, Function))
        home = next((level for level in levels if name in level.parameters or name in level.bindings), None)
        if home is None:
            return None
        key = home, name, parameter
        if key in self._of_name:
            return self._of_name[key]
        # In `x = f(x)`, the inner `x` is what the bindings before it have made of the name.
        found = self._of_name[key] = UNCHANGED if home.parameters.get(name) is parameter else None
        for binding in home.bindings.get(name, ()):
            effect = None
            if isinstance(binding, Variable) and binding.value:
                effect = self._derived(home, binding.value, parameter)
            elif isinstance(binding, Function):
                effect = self._wrapping(binding, binding.arguments, parameter)
                effect = effect and effect + self._applied_to(binding)
            found = self._of_name[key] = found + effect if found and effect else found or effect
        return found

    def _derived_call(self, scope: Scope, call: ast.Call, parameter: Parameter) -> Effect | None:
        target = target_of(self._index, scope, call.func)
        if target == "typing.cast" and call.args:
            return self._derived(scope, call.args[-1], parameter)
        for position, argument in enumerate(call.args):
            inner = self._derived(scope, argument, parameter)
            if inner is None:
                continue
            if target in table.CALLER_APPLIERS and len(call.args) > 1:
                caller = self._index.resolve(scope, call.args[1])
                return inner + (self._of_caller(caller) if isinstance(caller, Function) else OPAQUE)
            if isinstance(target, Callee):
                outer = self._of_target(target, call.func, position)
                return inner + self._with_arguments(outer, scope, target, call)
            if position or (target is None and isinstance(call.func, ast.Attribute)):
                return inner + OPAQUE
            return inner + self.of(scope, call.func)
        return None

    def _wrapping(self, wrapper: Function, own: Sequence[Parameter], wrapped: Parameter) -> Effect | None:
        reached = {call: self._derived(wrapper, call.func, wrapped) for call in wrapper.body.calls}
        calls = [call for call, effect in reached.items() if effect]
        if not calls:
            return None
        return combined(filter(None, reached.values())) + Effect(
            is_identity=False,
            passing=max(passing(wrapper, own, call) for call in calls),
            keeps_result=returns_result(wrapper, calls),
            is_plain_function=not gets_attributes(wrapper),
            wrappers=(wrapper,),
        )

    def _passed_to(self, parameter: Parameter) -> Iterator[str]:
        """The external callables that get the function as an argument, as a registry does."""
        for call in parameter.function.body.calls:
            given = [*call.args, *(keyword.value for keyword in call.keywords)]
            is_passed = parameter.name in map(dotted_name, given)
            if is_passed and isinstance(target := target_of(self._index, parameter.function, call.func), str):
                yield target


def _is_none(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _returned(function: Function) -> list[ast.expr]:
    return [statement.value or ast.Constant(None) for statement in function.body.returns]


def written_name(node: ast.expr) -> str:
    """A decorator as its user wrote it, without arguments."""
    while isinstance(node, ast.Call):
        node = node.func
    return dotted_name(node) or last_name(node) or ast.unparse(node)
