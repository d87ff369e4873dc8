"""A type parameter for a class whose constructor decides whether it gives ``str`` or ``bytes``.

``Tap(encoding=None)``, whose ``take()`` decodes only if there is an encoding, gets overloads of ``__init__``
that make a ``Tap[bytes]`` or a ``Tap[str]``, and overloads of ``take`` for each of those. A checker cannot
prove a body that returns the variable itself, so the implementation keeps its union.

Where the constructor sets up the one or the other, as in ``self.newline = b"\\n"``, no method tests the
argument. The class's text is then ``_TextT | Any``, which takes any value in the body and is exact for users.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from typewright import types
from typewright.annotator.declarations.type_variables import TypeVariables
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.returns import returned
from typewright.annotator.inference.assuming import OTHER, Assumption
from typewright.annotator.inference.new_names import EITHER_TEXT, TEXT_VARIABLE
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import (
    RETURN,
    Case,
    Decision,
    GenericClass,
    NewTypeVariable,
    Overloads,
    Plan,
    Slot,
)
from typewright.index.bodies import parent
from typewright.index.calls import bind, resolve_call
from typewright.index.symbols import Class, Function, Parameter, dotted_name
from typewright.types import ANY, BYTES, NONE, STR, Named, Type

_VARIABLE = NewTypeVariable(TEXT_VARIABLE, bound=EITHER_TEXT, is_for_class=True)
_KINDS: dict[Type | None, Type] = {
    form: kind
    for kind, stream in ((STR, "StringIO"), (BYTES, "BytesIO"))
    for each in (kind, Named("io", stream))
    for form in (each, types.TYPE.of(each))
}


class _Choice(NamedTuple):
    """``kinds`` has the text for each of the flag's values, and ``methods`` those that test the flag."""

    flag: Parameter
    kinds: dict[object, Type]
    methods: Sequence[Function] = ()
    is_set_up: bool = False


def add_text_classes(
    knowledge: Knowledge,
    plan: Plan,
    corrections: Corrections,
    variables: TypeVariables,
    can_write: Callable[[Function], bool],
) -> None:
    """``can_write`` says whether the function can get overloads, and its class type parameters."""
    hierarchy, choices = knowledge.index.hierarchy, dict[Class, _Choice]()
    inits = (s.function for s in plan.decisions if s.name == RETURN and s.function.name == "__init__")
    owners = {init.owner: init for init in inits if init.owner and init not in plan.overloads}
    for cls in sorted(owners, key=lambda cls: len(hierarchy.mro(cls))):
        init, named = owners[cls], knowledge.annotations.of_symbol(cls)
        flags = [each for each in init.arguments if _values(knowledge, each)]
        if not flags or knowledge.generics.variables(cls) or not isinstance(named, Named):
            continue
        bases = [knowledge.index.resolve(cls.parent, node) for node in cls.node.bases]
        inherited = [choices.get(each) if isinstance(each, Class) else None for each in bases]
        above = next(filter(None, inherited), None)
        options = (_passed_on(knowledge, f, above) if above else _choice(knowledge, plan, f) for f in flags)
        choice = next(filter(None, options), None)
        overloads = _overloads(knowledge, named, choice) if choice else []
        if not choice or (cls.module.name, cls.qualname) in corrections.declarations:
            continue
        if all(
            can_write(each.parameter.function) and each not in corrections.overloads for each in overloads
        ):
            choices[cls], variable = choice, variables.for_class(cls.module, _VARIABLE)
            variables.declare_in(plan, cls.module, variable)
            arguments = tuple((variable,) * bool(each) for each in inherited)
            plan.generic_classes[cls] = GenericClass(cls, (variable,), arguments)
            plan.overloads.update((each.parameter.function, each) for each in overloads)
            if choice.is_set_up:
                _use_variable(knowledge, plan, corrections, cls, variable)


def _values(knowledge: Knowledge, flag: Parameter) -> dict[object, Type]:
    """The two values that a flag or an option can have, with their types."""
    declared = knowledge.type_of(Slot(flag.function, flag.name))
    if declared is None or flag.is_variadic or flag.name in flag.function.body.stores:
        return {}
    if declared == types.BOOL:
        return {each: types.literal(each) for each in (False, True)}
    return {None: NONE, OTHER: types.without_none(declared)} if NONE in types.members(declared) else {}


def _choice(knowledge: Knowledge, plan: Plan, flag: Parameter) -> _Choice | None:
    """None unless all the methods and attributes whose text the flag decides agree."""
    init, values = flag.function, _values(knowledge, flag)
    assert init.owner is not None

    def kinds(function: Function, subject: str, statements: Sequence[ast.Return | ast.Assign]) -> list[Type]:
        found = []
        for value in values:
            # Whatever else is given for an option that defaults to `None` is meant to switch it on.
            assumed = Assumption(function, subject, value is OTHER or value, [None], lambda classes: None)
            given = {
                knowledge.infer(function, node) if node else None for node in assumed.values_of(statements)
            }
            found.append(
                types.union(_KINDS.get(each and types.widened(each), ANY) for each in given or [None])
            )
        return found if found in ([STR, BYTES], [BYTES, STR]) else []

    stores = knowledge.index.stores(init.owner)
    holders = {name: [parent(each.target) for each in stores[name] if each.scope is init] for name in stores}
    assignments = {name: [e for e in each if isinstance(e, ast.Assign)] for name, each in holders.items()}
    kept = [
        name
        for name, own in assignments.items()
        if len(own) == len(stores[name]) == 1 and dotted_name(own[0].value) == flag.name
    ]
    tested = {
        method: kinds(method, f"{method.receiver.name}.{name}", method.body.returns)
        for name in kept[:1]
        for method in init.owner.methods
        if method.receiver and _is_plain(knowledge, plan, method)
        if getattr(plan.decisions.get(Slot(method, RETURN)), "type", None) == EITHER_TEXT
    }
    subjects = [flag.name, *(f"{next(iter(init.parameters))}.{name}" for name in kept[:1])]
    varying = (
        own for own in assignments.values() if own and (own[1:] or isinstance(own[0].value, ast.IfExp))
    )
    set_up = [kinds(init, subject, own) for own in varying for subject in subjects]
    orders = {tuple(each) for each in (*tested.values(), *set_up) if each}
    if len(orders) != 1:
        return None
    methods = [method for method, each in tested.items() if each]
    return _Choice(flag, dict(zip(values, orders.pop(), strict=True)), methods, any(set_up))


def _passed_on(knowledge: Knowledge, flag: Parameter, base: _Choice) -> _Choice | None:
    """The base's choice, for a subclass whose constructor hands that flag to it."""
    init = flag.function
    for call in init.body.calls if _values(knowledge, flag).keys() == base.kinds.keys() else ():
        callee = resolve_call(knowledge.index, init, call)
        if callee and any(p is base.flag and dotted_name(v) == flag.name for p, v in bind(callee, call)):
            return base._replace(flag=flag, methods=())
    return None


def _is_plain(knowledge: Knowledge, plan: Plan, method: Function) -> bool:
    hierarchy = knowledge.index.hierarchy
    is_alone = not hierarchy.overrides(method) and not hierarchy.overridden(method)
    return is_alone and method not in plan.overloads and not method.node.decorator_list


def _overloads(knowledge: Knowledge, cls: Named, choice: _Choice) -> list[Overloads]:
    """Those of ``__init__`` and of each method that tests the flag."""
    flag, given = choice.flag, _values(knowledge, choice.flag)
    written = flag.default.value if isinstance(flag.default, ast.Constant) else OTHER
    default = written if written in given else OTHER
    made = [
        Case(given[value], NONE, value is default and flag.default is not None, receiver=cls.of(kind))
        for value, kind in choice.kinds.items()
    ]
    taken = tuple(Case(cls.of(kind), kind, False) for kind in choice.kinds.values())
    # A subclass's call, whose `self` is neither yet, needs the plain signature too.
    assert flag.function.owner is not None
    is_exhaustive = None in given and not knowledge.index.hierarchy.subclasses(flag.function.owner)
    return [
        Overloads(flag, tuple(sorted(made, key=lambda case: not case.is_default)), (), is_exhaustive),
        *(
            Overloads(each.receiver, taken, (), is_exhaustive=True)
            for each in choice.methods
            if each.receiver
        ),
    ]


def _use_variable(knowledge: Knowledge, plan: Plan, corrections: Corrections, cls: Class, text: Type) -> None:
    """For the attributes and results that may be either kind, unless they come from a parameter."""

    def decision(function: Function, values: Iterable[ast.expr | None], found: Type) -> Decision | None:
        names = {
            each.id for value in values if value for each in ast.walk(value) if isinstance(each, ast.Name)
        }
        is_either = set(types.members(found)) - {NONE, ANY} == {STR, BYTES}
        if not is_either or not names.isdisjoint(each.name for each in function.arguments):
            return None
        type_ = types.union([text, ANY, *[NONE] * (NONE in types.members(found))])
        return Decision(type_, "generic_classes", "the constructor decides between `str` and `bytes`")

    for variable, old in plan.variables.items():
        stores = knowledge.index.stores(cls).get(variable.name, ()) if variable.owner is cls else ()
        found = [decision(each.method, [each.value], old.type) for each in stores]
        if found and found[0] and all(found) and isinstance(variable.scope, Function):
            plan.variables[variable] = found[0]
    for method in (each for each in cls.methods if each.receiver and _is_plain(knowledge, plan, each)):
        slot, values = Slot(method, RETURN), (each.value for each in method.body.returns)
        whole = types.without_none(types.union(each or ANY for each in returned(knowledge, method) or [ANY]))
        old_type = getattr(plan.decisions.get(slot), "type", whole)
        new = decision(method, values, old_type) if slot in knowledge.slots.open else None
        if new and not method.body.yields and not corrections.withdrawal(slot, new):
            plan.decisions[slot] = new
            plan.bare.pop(slot, None)
