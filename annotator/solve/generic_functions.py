"""Type variables for a function whose result is an argument, an item of one, or a fallback.

``def first(things, default=None)``, which returns an item of ``things`` or else ``default``, becomes
``(Iterable[_T], _S | None) -> _T | _S | None``. That holds only if the body asks nothing of those values.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright import types
from typewright.annotator.declarations.type_variables import TypeVariables
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence import docstring, settings, stubs
from typewright.annotator.evidence.wording import by_name
from typewright.annotator.inference.parameters.checks import tests_of_slot
from typewright.annotator.inference.parameters.needs import is_truth_test, needs
from typewright.annotator.inference.parameters.reads import SHOWING
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import RETURN, Decision, NewTypeVariable, Plan, Slot
from typewright.annotator.traces.observations import Observations
from typewright.index.bodies import parent
from typewright.index.symbols import Class, Function, Parameter, Scope, dotted_name, last_name
from typewright.types import NONE, Named, Type

EVIDENCE = "generics"
_VARIABLES = (NewTypeVariable("_T"), NewTypeVariable("_S"))
_TAKE_ANYTHING = SHOWING | {"id", "type", "bool"}
_AWAITABLE = types.abstract("Awaitable")
_FALLBACK_NAMES = ("default", "fallback")


class GenericFunctions:
    def __init__(
        self, knowledge: Knowledge, variables: TypeVariables, observations: Observations | None
    ) -> None:
        self._knowledge, self._variables = knowledge, variables
        self._observations = observations
        returns = (slot for slot in knowledge.slots.open if slot.name == RETURN)
        found = (self._signature(f) or self._factory(f) or self._traced(f) for f, _ in returns)
        self._signatures = list(filter(None, found))

    def add_to(self, plan: Plan, corrections: Corrections) -> None:
        """A signature stands or falls whole; its slots are then left to the other evidence."""
        for signature in self._signatures:
            is_free = not any(slot in plan.decisions or slot in plan.bare for slot in signature)
            if is_free and not any(corrections.withdrawal(slot, each) for slot, each in signature.items()):
                plan.decisions.update(signature)
                for slot, decision in signature.items():
                    self._variables.declare_in(plan, slot.function.module, decision.type)

    def _signature(self, function: Function) -> dict[Slot, Decision] | None:
        sources: dict[Parameter, Named | None] = {}
        others: list[Type] = []
        for value in _results(function):
            if source := _source(function, value):
                if sources.setdefault(*source) != source[1]:
                    return None
            elif known := self._plain_type(function, value):
                others.append(known)
            else:
                return None
        if not 0 < len(sources) <= len(_VARIABLES) or not self._may_be_generic(function, sources, others):
            return None
        if not all(_asks_nothing(parameter, container) for parameter, container in sources.items()):
            return None
        variables = self._variables.pick(function, *_VARIABLES[: len(sources)])
        found: dict[str, Type] = {}
        for (parameter, container), variable in zip(sources.items(), variables, strict=True):
            held = container.of(variable) if container else variable
            found[parameter.name] = types.union([held, NONE]) if parameter.default else held
            others += [NONE] if parameter.default and not container else []
        others += [NONE] if self._knowledge.exits.runs_off_its_end(function) else []
        found[RETURN] = types.union([*variables, *others])
        reason = f"the result comes from {' or '.join(f'`{each.name}`' for each in sources)}"
        return {Slot(function, name): Decision(type_, EVIDENCE, reason) for name, type_ in found.items()}

    def _factory(self, function: Function) -> dict[Slot, Decision] | None:
        """``(type[_T]) -> _T`` where every result is an instance of the class that is given."""
        made = {_class_called(function, value) for value in _results(function)}
        parameter = made.pop() if len(made) == 1 else None
        if (
            parameter is None
            or not self._is_plain(function)
            or self._knowledge.exits.runs_off_its_end(function)
        ):
            return None
        slot = Slot(function, parameter.name)
        stated = self._knowledge.documentation.plain_type(slot) or by_name(slot.name)
        if slot not in self._knowledge.slots.open or not types.is_a(stated, types.TYPE):
            return None
        bound = next(iter(types.arguments(stated)), None)
        if bound is None and not all(isinstance(each, ast.Call) for each in _results(function)):
            return None  # the body may need more of the instance than any object has
        stem = getattr(bound, "name", "").rpartition(".")[2].strip("_")
        [variable] = self._variables.pick(function, NewTypeVariable(f"_{stem}T", bound=bound))
        reason = f"the result is an instance of `{slot.name}`"
        found: dict[Slot, Type] = {slot: types.TYPE.of(variable), Slot(function, RETURN): variable}
        return {each: Decision(type_, EVIDENCE, reason) for each, type_ in found.items()}

    def _traced(self, function: Function) -> dict[Slot, Decision] | None:
        """For a body that we cannot follow, such as a copy made through ``pickle``."""
        parameter = self._observations.echoed(function) if self._observations else None
        if parameter is None or not self._may_be_generic(function, {parameter: None}, []):
            return None
        slot = Slot(function, parameter.name)
        if self._knowledge.cached(needs, slot) or self._knowledge.cached(tests_of_slot, slot).handled:
            return None
        [variable] = self._variables.pick(function, _VARIABLES[0])
        decision = Decision(variable, EVIDENCE, f"in a trace the result always had the type of `{slot.name}`")
        return {slot: decision, Slot(function, RETURN): decision}

    def _plain_type(self, function: Function, value: ast.expr | None) -> Type | None:
        """That of a constant or a built-in class's instance, which no planned annotation can change."""
        made = self._knowledge.index.resolve(function, value.func) if isinstance(value, ast.Call) else None
        if isinstance(value, ast.Constant) or (isinstance(made, Class) and made.module.name == "builtins"):
            return self._knowledge.infer(function, value) if value else None
        return NONE if value is None else None

    def _is_plain(self, function: Function) -> bool:
        """Whether nothing else has to agree with its signature."""
        hierarchy = self._knowledge.index.hierarchy
        has_closure = any(isinstance(each, Scope) for bound in function.bindings.values() for each in bound)
        if has_closure or function.body.yields or function.is_local or function.name.startswith("__"):
            return False
        has_variants = len(function.parent.bindings.get(function.name, ())) > 1
        if has_variants or function.decorator_names - {"classmethod", "staticmethod"}:
            return False
        return not (hierarchy.overrides(function) or hierarchy.overridden(function))

    def _may_be_generic(
        self, function: Function, sources: dict[Parameter, Named | None], others: list[Type]
    ) -> bool:
        knowledge = self._knowledge
        if not self._is_plain(function):
            return False
        # A method that hands its argument back is a hook for subclasses.
        # Beside other results, a whole argument is one that needed no converting.
        is_whole = not any(sources.values()) and not any(each.name in _FALLBACK_NAMES for each in sources)
        if is_whole and (function.receiver or others):
            return False
        slots = [Slot(function, each.name) for each in sources]
        return all(
            slot in knowledge.slots.open
            and not any(source.propose(knowledge, slot) for source in (settings, stubs, docstring))
            for slot in slots
        )


def _results(function: Function) -> Iterator[ast.expr | None]:
    pending = [each.value for each in function.body.returns]
    for value in pending:  # grows as it goes
        if isinstance(value, ast.IfExp):
            pending += [value.body, value.orelse]
        else:
            yield value


def _source(function: Function, value: ast.expr | None) -> tuple[Parameter, Named | None] | None:
    """The parameter that the value is or comes out of, and the kind of container that it then is."""
    container = None
    match value:
        case ast.Name(name) if name not in function.parameters:
            value, container = _looped_over(function, name), types.ITERABLE
        case ast.Subscript(whole, index) if _is_end(index):
            value, container = whole, types.SEQUENCE
        case ast.Await(whole):
            value, container = whole, _AWAITABLE
        case ast.Call(ast.Name("next"), [ast.Call(ast.Name("iter"), [whole])]):
            value, container = whole, types.ITERABLE
    parameter = function.parameters.get(value.id) if isinstance(value, ast.Name) else None
    if parameter is None or parameter.is_variadic or parameter is function.receiver:
        return None
    is_optional = isinstance(parameter.default, ast.Constant) and parameter.default.value is None
    is_plain = parameter.name not in function.body.stores and (is_optional or parameter.default is None)
    return (parameter, container) if is_plain else None


def _class_called(function: Function, value: ast.expr | None) -> Parameter | None:
    """The parameter ``cls`` for ``cls(...)``, and for a variable that is assigned only that."""
    if isinstance(value, ast.Name) and len(stores := function.body.stores.get(value.id, [])) == 1:
        value = getattr(parent(stores[0]), "value", None)
    parameter = function.parameters.get(dotted_name(value.func)) if isinstance(value, ast.Call) else None
    is_plain = parameter and parameter is not function.receiver and parameter.default is None
    return parameter if parameter and is_plain and parameter.name not in function.body.stores else None


def _looped_over(function: Function, name: str) -> ast.expr | None:
    match [parent(store) for store in function.body.stores.get(name, ())]:
        case [ast.For(iter=source)]:
            return source
    return None


def _is_end(index: ast.expr) -> bool:
    return ast.unparse(index) in ("0", "-1")


def _asks_nothing(parameter: Parameter, container: Named | None) -> bool:
    function = parameter.function
    reads = function.body.loads.get(parameter.name, [])
    if container is None:
        return all(_takes_anything(function, read) for read in reads)
    items: list[ast.expr] = []
    for read in reads:
        match outer := parent(read):
            case ast.For(ast.Name(name), source) if source is read:
                items += function.body.loads.get(name, ())
            case ast.Subscript(_, index, ast.Load()) if container == types.SEQUENCE and _is_end(index):
                items.append(outer)
            case ast.Await() if container == _AWAITABLE:
                items.append(outer)
            case ast.Call(ast.Name("len")) if container == types.SEQUENCE:
                pass
            case ast.Call(ast.Name("iter")) if isinstance(taken := parent(outer), ast.Call):
                items.append(taken)
            case _ if not _takes_anything(function, read):
                return False
    return all(_takes_anything(function, item) for item in items)


def _takes_anything(function: Function, value: ast.expr) -> bool:
    """Whether this use of the value is one that any object allows."""
    match parent(value):
        case ast.Return() | ast.IfExp() if _is_returned(value):
            return True
        case ast.FormattedValue(format_spec=None):
            return True
        case ast.Compare(_, [ast.Is() | ast.IsNot()]):
            return True
        case ast.Call(called) if called is not value:
            is_callback = isinstance(called, ast.Name) and called.id in function.parameters
            return is_callback or last_name(called) in _TAKE_ANYTHING
    return is_truth_test(value)


def _is_returned(value: ast.AST) -> bool:
    outer = parent(value)
    return isinstance(outer, ast.Return) or (isinstance(outer, ast.IfExp) and _is_returned(outer))
