"""Types for the project's pass-through decorators, without which callers would see ``Any``.

``def timed(func)``, whose wrapper forwards ``*args, **kwargs`` and returns the result, becomes
``(Callable[_P, _R]) -> Callable[_P, _R]``. One that returns ``func`` itself becomes ``(_F) -> _F``, and one
whose wrapper supplies the first argument takes ``Callable[Concatenate[Any, _P], _R]``.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeGuard

from typewright.annotator.declarations.type_variables import TypeVariables
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.model.plan import (
    RETURN,
    Bare,
    Case,
    Decision,
    NewTypeVariable,
    Overloads,
    Plan,
    Slot,
    slots_of,
)
from typewright.annotator.solve import decorator_forms as forms
from typewright.decorators.applied import Decorators
from typewright.decorators.effects import Effect
from typewright.decorators.wrappers import Passing
from typewright.index.bodies import parent
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Kind, Parameter, dotted_name
from typewright.types import (
    ANY,
    CALLABLE,
    ELLIPSIS,
    NONE,
    TYPE,
    Parameters,
    Type,
    TypeVariable,
    abstract,
    special,
    union,
)

EVIDENCE = "decorators"
_FUNCTION_NAME = re.compile(r"(\w+_)?(func|fn|function|callback|callable)|method")
# These are often files or objects, so the docstring has to agree.
_LIKELY_FUNCTION_NAME = re.compile(r"f|cb|(\w+_)?(handler|hook|listener|receiver|view)")
_SAYS_FUNCTION = re.compile(r"(?i)\b(function|callable|callback)\b")
_SAYS_DECORATOR = re.compile(r"(?i)\bdecorat(or|e|es|ed)\b")
_CLASS_NAME = re.compile(r"(\w+_)?(cls|class_?)|klass|clazz")

_FITS_ALL = Bare("wrapper", "it must fit every function that is decorated")

_P = NewTypeVariable("_P", is_param_spec=True)
_R, _S, _T = NewTypeVariable("_R"), NewTypeVariable("_S"), NewTypeVariable("_T")
_F = NewTypeVariable("_F", bound=CALLABLE.of(ELLIPSIS, ANY))


@dataclass(frozen=True, slots=True)
class _DecoratorType:
    """A decorator's type: what it takes and gives, and what its wrappers return, if that is known."""

    takes: Type
    gives: Type
    spec: TypeVariable | None = None
    result: Type | None = None

    @property
    def as_callable(self) -> Type:
        return CALLABLE.of(Parameters((self.takes,)), self.gives)


def plan_decorators(
    knowledge: Knowledge,
    variables: TypeVariables,
    is_open: Callable[[Slot], bool],
    can_overload: Callable[[Function], bool],
) -> Plan:
    """A decorator's parameter and return are typed together or not at all."""
    index = knowledge.index
    planner = _Planner(index, knowledge.decorators, variables, is_open)
    bare = [f for module in index.modules for f in module.functions if is_open(Slot(f, RETURN))]
    for outer in dict.fromkeys(scope for function in bare for scope in function.enclosing()):
        if isinstance(outer, Function) and outer.node.returns:
            planner.keep_wrappers_bare(outer)
    for function in filter(knowledge.cached(_candidates, variables).__contains__, bare):
        if not (can_overload(function) and planner.add_with_optional_brackets(function)):
            planner.add(function)
    for function in (f for module in index.modules for f in module.functions if f.is_local):
        planner.keep_stand_in_open(function)
    return planner.finished()


def _candidates(knowledge: Knowledge, variables: TypeVariables) -> set[Function]:
    planner = _Planner(knowledge.index, knowledge.decorators, variables, lambda slot: False)
    return set(filter(planner.may_decorate, (s.function for s in knowledge.slots.open if s.name == RETURN)))


class _Planner:
    def __init__(
        self, index: Index, decorators: Decorators, variables: TypeVariables, is_open: Callable[[Slot], bool]
    ) -> None:
        self._index, self._effects, self._is_open = index, decorators.effects, is_open
        self._variables = variables
        self._plan = Plan()
        self._decorated: dict[Parameter, list[Function | Class]] = {}
        self._sources: set[Function] = set()
        for definition in (d for module in (*index.modules, *index.context) for d in module.definitions()):
            for applied in decorators.applied_to(definition):
                self._sources.update(applied.effect.signature_sources)
                for parameter in applied.effect.parameters:
                    self._decorated.setdefault(parameter, []).append(definition)

    def finished(self) -> Plan:
        for slot, decision in self._plan.decisions.items():
            self._variables.declare_in(self._plan, slot.function.module, decision.type)
        for function, overloads in self._plan.overloads.items():
            self._variables.declare_in(self._plan, function.module, overloads.cases[0].result)
        return self._plan

    def may_decorate(self, function: Function) -> bool:
        """A quick test, which spares us reading most bodies."""
        if function.overloads or function.is_async:
            return False
        if function in self._sources or any(self._receives_function(p) for p in function.arguments[:1]):
            return True
        return any(isinstance(found, Function) for group in function.bindings.values() for found in group)

    def add(self, function: Function) -> None:
        first = next(iter(function.arguments), None)
        if not function.body.yields and not (first and first.is_positional and self._add_decorator(first)):
            self._add_factory(function)

    def add_with_optional_brackets(self, function: Function) -> bool:
        """``@logged`` and ``@logged(label="a")`` get an overload each."""
        first = next(iter(function.arguments), None)
        is_open = first and first.is_positional and self._is_open(Slot(function, first.name))
        effect = self._effects.of_optional(first) if first and is_open else None
        if (
            not (first and effect)
            or effect.decorator_parameters
            or not (shape := self._type_of(function, effect))
        ):
            return False
        reason = "it decorates with or without options"
        self._decide(Slot(function, first.name), union([shape.takes, NONE]), reason)
        self._decide(Slot(function, RETURN), CALLABLE.of(ELLIPSIS, ANY), reason)
        cases = (Case(shape.takes, shape.gives, False), Case(NONE, shape.as_callable, True))
        self._plan.overloads[function] = Overloads(first, cases, (), is_exhaustive=True)
        self._keep_inner_bare(function, effect)
        return True

    def keep_wrappers_bare(self, typed: Function) -> None:
        """What stayed bare when a decorator got its types must stay so in the next run."""
        parameter = next(iter(typed.arguments), None)
        effect = self._effects.of_parameter(parameter) if parameter else None
        if parameter and (optional := self._effects.of_optional(parameter)):
            self._keep_inner_bare(typed, optional)
        elif effect and effect.passing is Passing.EVERYTHING and not effect.decorator_parameters:
            for wrapper in (each for each in effect.wrappers if each.parent is typed):
                self._keep_bare(wrapper)
        elif (effect := self._effects.of_factory(typed)).decorator_parameters:
            self._keep_inner_bare(typed, effect)

    def keep_stand_in_open(self, local: Function) -> None:
        """What passes through a wrapper in this project says nothing of the functions that users give it."""
        if forms.stands_in(local):
            slots = [Slot(local, each.name) for each in local.arguments if each.kind is Kind.VAR_POSITIONAL]
            slots += [Slot(local, RETURN)] if forms.hands_on_result(local) else []
            for slot in slots:
                if self._is_open(slot) and slot not in self._plan.decisions:
                    self._plan.bare[slot] = _FITS_ALL

    def _receives_function(self, parameter: Parameter) -> bool:
        if parameter in self._decorated or _FUNCTION_NAME.fullmatch(parameter.name):
            return True
        function = parameter.function
        is_likely = _LIKELY_FUNCTION_NAME.fullmatch(parameter.name) and _SAYS_FUNCTION.search(
            function.docstring
        )
        if not (is_likely or _SAYS_DECORATOR.search(function.docstring)):
            return False
        uses = map(parent, function.body.loads.get(parameter.name, ()))
        return all(use.attr.startswith("__") for use in uses if _is_attribute_read(use))

    def _add_decorator(self, parameter: Parameter) -> bool:
        function, effect = parameter.function, self._effects.of_parameter(parameter)
        if effect.decorator_parameters or not (effect.wrappers or self._receives_function(parameter)):
            return False
        if forms.reads_back(self._index, parameter):
            effect = Effect(parameters=(parameter,))
        if (shape := self._type_of(function, effect)) is None:
            return any(map(forms.stands_in, effect.wrappers))  # then it is no factory either
        if self._is_open(Slot(function, parameter.name)):
            reason = "it gives the function back" if effect.is_identity else "it passes all arguments through"
            self._decide(Slot(function, parameter.name), shape.takes, reason)
            self._decide(Slot(function, RETURN), shape.gives, reason)
            for wrapper in effect.wrappers:
                if wrapper.parent is function:
                    self._add_wrapper(wrapper, shape)
        return True

    def _add_factory(self, function: Function) -> None:
        effect = self._effects.of_factory(function)
        is_used = function in self._sources or any(map(self._receives_function, effect.parameters))
        is_used |= any(_CLASS_NAME.fullmatch(each.name) for each in effect.parameters)
        if not (is_used or effect.wrappers):
            return
        if effect.decorator_parameters:
            self._add_higher_order(function, effect)
        elif (shape := self._type_of(function, effect)) and all(map(self._can_be_typed, effect.parameters)):
            reason = "it makes a decorator that keeps the parameters"
            self._decide(Slot(function, RETURN), shape.as_callable, reason)

    def _can_be_typed(self, parameter: Parameter) -> bool:
        """An inner decorator with annotations of its own may not fit ours."""
        return parameter.node.annotation is None and parameter.function.node.returns is None

    def _add_higher_order(self, function: Function, effect: Effect) -> None:
        """A function that takes a decorator, and returns one with the same effect."""
        decorator, *others = effect.decorator_parameters
        slot = Slot(function, decorator.name)
        is_transparent = (
            effect.passing is Passing.EVERYTHING and effect.keeps_result and effect.is_plain_function
        )
        if not is_transparent or others or decorator.function is not function:
            return
        inside = (each for each in function.module.functions if function in each.enclosing())
        calls = (call for each in inside for call in each.body.calls if dotted_name(call.func) == slot.name)
        takes_a_function = all(len(call.args) == 1 for call in calls)
        # A plain decorator has the same form if its wrapper takes one argument.
        takes_a_function &= any(map(self._receives_function, effect.parameters))
        if takes_a_function and self._is_open(slot) and decorator.default is None:
            spec, before, after = self._variables.pick(function, _P, _R, _S)
            shape = _DecoratorType(CALLABLE.of(spec, before), CALLABLE.of(spec, after))
            for each in (slot, Slot(function, RETURN)):
                self._decide(each, shape.as_callable, "it returns a decorator like the one that it takes")
            self._keep_inner_bare(function, effect)

    def _keep_inner_bare(self, outer: Function, effect: Effect) -> None:
        for inner in (*(parameter.function for parameter in effect.parameters), *effect.wrappers):
            if outer in inner.enclosing():
                self._keep_bare(inner)

    def _type_of(self, function: Function, effect: Effect) -> _DecoratorType | None:
        if not effect.is_plain_function or effect.is_context_manager:
            return None
        supplied = forms.supplied_arguments(effect)
        if effect.passing > Passing.EVERYTHING and not supplied:
            return None
        if effect.is_identity:
            decorated = [found for p in effect.parameters for found in self._decorated.get(p, ())]
            is_named = any(_CLASS_NAME.fullmatch(parameter.name) for parameter in effect.parameters)
            is_for_classes = bool(decorated or is_named) and all(isinstance(it, Class) for it in decorated)
            (variable,) = self._variables.pick(function, _T if is_for_classes else _F)
            same = TYPE.of(variable) if is_for_classes else variable
            return _DecoratorType(same, same)
        spec, result = self._variables.pick(function, _P, _R)
        taken = special("Concatenate", *[ANY] * supplied, spec) if supplied else spec
        are_async = {wrapper.is_async for wrapper in effect.wrappers}
        if effect.keeps_result and are_async == {True}:
            gives = CALLABLE.of(spec, abstract("Coroutine", ANY, ANY, result))
            return _DecoratorType(CALLABLE.of(taken, abstract("Awaitable", result)), gives, spec, result)
        if effect.keeps_result:
            known = (spec, result) if are_async == {False} else ()
            return _DecoratorType(CALLABLE.of(taken, result), CALLABLE.of(spec, result), *known)
        if are_async == {False} and all(map(_returns_nothing, effect.wrappers)) and _only_wraps(effect):
            return _DecoratorType(CALLABLE.of(taken, ANY), CALLABLE.of(spec, NONE), spec, NONE)
        return _DecoratorType(CALLABLE.of(taken, ANY), CALLABLE.of(spec, ANY), spec)

    def _add_wrapper(self, wrapper: Function, shape: _DecoratorType) -> None:
        slots = list(slots_of(wrapper))
        is_starred = all(parameter.is_variadic for parameter in wrapper.arguments)
        if shape.spec is None or not is_starred or not all(map(self._is_open, slots)):
            self._keep_bare(wrapper)
            return
        reason = "it stands in for the decorated function"
        for parameter in wrapper.arguments:
            part = "args" if parameter.kind is Kind.VAR_POSITIONAL else "kwargs"
            spec = TypeVariable(shape.spec.module, shape.spec.name, part)
            self._decide(Slot(wrapper, parameter.name), spec, reason)
        if shape.result is not None:
            self._decide(Slot(wrapper, RETURN), shape.result, reason)

    def _decide(self, slot: Slot, type_: Type, reason: str) -> None:
        if slot not in self._plan.bare:
            self._plan.decisions[slot] = Decision(type_, EVIDENCE, reason)

    def _keep_bare(self, function: Function) -> None:
        """Without annotations, a function fits any ``Callable``."""
        self._plan.bare.update(dict.fromkeys(filter(self._is_open, slots_of(function)), _FITS_ALL))


def _is_attribute_read(node: ast.AST | None) -> TypeGuard[ast.Attribute]:
    return isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)


def _returns_nothing(function: Function) -> bool:
    return not function.body.yields and not any(statement.value for statement in function.body.returns)


def _only_wraps(effect: Effect) -> bool:
    """Whether the decorator returns its one wrapper, and never the function itself."""
    wrapper, *others = effect.wrappers
    returned = (statement.value for statement in wrapper.parent.body.returns)
    return not others and all(value and dotted_name(value) == wrapper.name for value in returned)
