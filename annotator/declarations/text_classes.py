"""A type parameter for a class whose constructor decides whether its methods give ``str`` or ``bytes``.

``Tap(encoding=None)``, whose ``take()`` decodes only if there is an encoding, gets overloads of ``__init__``
that make a ``Tap[bytes]`` or a ``Tap[str]``, and overloads of ``take`` for each of those. A checker cannot
prove a body that returns the variable itself, so the implementation keeps its union.
"""

from __future__ import annotations

import ast
from collections.abc import Callable

from typewright import types
from typewright.annotator.declarations.type_variables import TypeVariables
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.assuming import OTHER, Assumption
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import RETURN, Case, GenericClass, NewTypeVariable, Overloads, Plan, Slot
from typewright.index.symbols import Class, Function, Parameter
from typewright.types import BYTES, NONE, STR, Named, Type

_EITHER = types.union([STR, BYTES])
_VARIABLE = NewTypeVariable("_TextT", bound=_EITHER, is_for_class=True)


def add_text_classes(
    knowledge: Knowledge,
    plan: Plan,
    corrections: Corrections,
    variables: TypeVariables,
    can_write: Callable[[Function], bool],
) -> None:
    """``can_write`` says whether the function can get overloads, and its class type parameters."""
    methods: dict[Class, list[Function]] = {}
    for slot, decision in plan.decisions.items():
        owner, is_either = slot.function.owner, slot.name == RETURN and decision.type == _EITHER
        if (
            is_either
            and owner
            and slot.function not in plan.overloads
            and _is_plain(knowledge, slot.function)
        ):
            methods.setdefault(owner, []).append(slot.function)
    for cls, candidates in methods.items():
        init, named = knowledge.index.member(cls, "__init__"), knowledge.annotations.of_symbol(cls)
        if not isinstance(init, Function) or not isinstance(named, Named) or init.owner is not cls:
            continue
        if knowledge.generics.variables(cls) or Slot(init, RETURN) not in plan.decisions:
            continue
        options = (_overloads(knowledge, named, each, candidates) for each in init.arguments)
        overloads = next(filter(None, options), [])
        is_writable = all(can_write(each.parameter.function) for each in overloads)
        if overloads and is_writable and corrections.overloads.isdisjoint(overloads):
            variable = variables.for_class(cls.module, _VARIABLE)
            variables.declare_in(plan, cls.module, variable)
            plan.generic_classes[cls] = GenericClass(cls, (variable,), ((),) * len(cls.node.bases))
            plan.overloads.update((each.parameter.function, each) for each in overloads)


def _is_plain(knowledge: Knowledge, method: Function) -> bool:
    hierarchy = knowledge.index.hierarchy
    is_alone = not hierarchy.overrides(method) and not hierarchy.overridden(method)
    return is_alone and method.receiver is not None and not method.node.decorator_list


def _overloads(knowledge: Knowledge, cls: Named, flag: Parameter, methods: list[Function]) -> list[Overloads]:
    """Those of ``__init__`` and of each method, if the attribute that keeps the flag decides the results."""
    init, declared = flag.function, knowledge.type_of(Slot(flag.function, flag.name))
    assert init.owner is not None
    kept = [
        name
        for name, stores in knowledge.index.stores(init.owner).items()
        if len(stores) == 1 and stores[0].method is init and getattr(stores[0].value, "id", "") == flag.name
    ]
    if declared is None or not kept or flag.name in init.body.stores:
        return []
    default = flag.default.value if isinstance(flag.default, ast.Constant) else OTHER
    values: dict[Type, object] = {}
    if declared == types.BOOL:
        values = {types.literal(False): False, types.literal(True): True}
    elif NONE in types.members(declared):
        values = {NONE: None, types.without_none(declared): OTHER}
    found = {m: [_result(knowledge, m, kept[0], value) for value in values.values()] for m in methods}
    decided = {
        method: tuple(filter(None, each)) for method, each in found.items() if set(each) == {STR, BYTES}
    }
    if len(set(decided.values())) != 1:
        return []
    results = next(iter(decided.values()))
    made = [
        Case(given, NONE, value is default and flag.default is not None, receiver=cls.of(result))
        for (given, value), result in zip(values.items(), results, strict=True)
    ]
    taken = tuple(Case(cls.of(result), result, False) for result in results)
    receivers = (method.receiver for method in decided if method.receiver)
    return [
        Overloads(
            flag, tuple(sorted(made, key=lambda case: not case.is_default)), (), declared != types.BOOL
        ),
        *(Overloads(receiver, taken, (), is_exhaustive=True) for receiver in receivers),
    ]


def _result(knowledge: Knowledge, method: Function, attribute: str, value: object) -> Type | None:
    assert method.receiver is not None
    subject = f"{method.receiver.name}.{attribute}"
    # Whatever else is given for an option that defaults to `None` is meant to switch it on.
    assumption = Assumption(method, subject, True if value is OTHER else value, [None], lambda classes: None)
    found = {knowledge.infer(method, node) if node else None for node in assumption.results()[0]}
    return found.pop() if len(found) == 1 else None
