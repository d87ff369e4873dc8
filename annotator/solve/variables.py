"""Annotates the attributes and module variables whose first value would mislead a checker.

Once ``__init__`` has a signature, ``self.host = None`` means "always ``None``": it rejects every caller who
sets the attribute, and makes the code after ``if self.host:`` unreachable.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from typewright import types
from typewright.annotator.inference import containers
from typewright.annotator.inference.attribute_roles import chosen_by_subclasses
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.simplifying import simplified
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import Decision, Plan, Slot, VariableSlot
from typewright.annotator.solve.expected_attributes import EXPECTED, expected_attributes
from typewright.index.bodies import ancestors, parent
from typewright.index.symbols import Class, Function, Module, Scope, Variable
from typewright.types import ANY, NONE, Type


def plan_variables(
    inference: Inference, plan: Plan, corrections: Corrections, allows: Callable[[VariableSlot, Type], bool]
) -> dict[VariableSlot, Decision]:
    """Only in the modules that the plan changes: the others are checked no more than they were."""
    typed = {slot.function for slot in plan.decisions}
    found: dict[VariableSlot, Decision] = {}
    for module in dict.fromkeys(slot.function.module for slot in plan.decisions):
        for variable in inference.cached(_declaring, module):
            scope = variable.scope
            is_checked = not isinstance(scope, Function) or scope in typed or scope.is_annotated
            if is_checked and (decision := inference.remembered(_verdict, variable)):
                found[variable] = decision
        for cls in module.classes:
            methods = tuple(each for each in cls.methods if each in typed)
            found.update(dict.fromkeys(inference.cached(expected_attributes, cls, methods), EXPECTED))
    verdicts = (found | corrections.variables).items()
    decided = (
        (v, _keeping_parameter(inference, v, each)) for v, each in verdicts if isinstance(each, Decision)
    )
    return {variable: each for variable, each in decided if allows(variable, each.type)}


def _keeping_parameter(inference: Inference, variable: VariableSlot, decision: Decision) -> Decision:
    """``self.x: Any = x`` would hide the type that ``x`` has."""
    scope, value = variable.scope, variable.value
    is_stored = isinstance(scope, Function) and isinstance(value, ast.Name) and value.id in scope.parameters
    if decision.type != ANY or not is_stored or value is None or variable.owner is scope:
        return decision
    given = inference.infer(scope, value)
    return decision._replace(type=types.union([types.without_none(given), ANY])) if given else decision


def readable(inference: Inference, variable: VariableSlot, type_: Type) -> Type:
    """Whoever reads a public attribute would have to narrow a union. ``X | Any`` takes the same values."""
    members = [member for member in types.members(type_) if member not in (NONE, ANY)]
    homes = {(each.module, each.name) for each in members if isinstance(each, types.Named)}
    is_mixed = len(homes) > 1 and any(home.partition(".")[0] in inference.index.packages for home, _ in homes)
    if not is_mixed or not isinstance(variable.owner, Class) or variable.name.startswith("_"):
        return type_
    return types.union([members[0], ANY, *[NONE] * types.admits_none(type_)])


def _declaring(inference: Inference, module: Module) -> list[VariableSlot]:
    return list(_first_assignments(inference, module))


def _first_assignments(inference: Inference, module: Module) -> Iterator[VariableSlot]:
    for scope in (module, *module.classes):
        for name, bindings in scope.bindings.items():
            is_plain = all(isinstance(each, Variable) and not each.annotation for each in bindings)
            if is_plain and not name.startswith("__") and _declares(inference, scope, name):
                yield from _slot(scope, scope.body.stores.get(name, [None])[0])
    for cls in module.classes:
        for name, stores in inference.index.stores(cls).items():
            if name not in cls.bindings and _declares(inference, cls, name):
                first = min(stores, key=lambda store: (store.target.lineno, store.target.col_offset))
                yield from _slot(first.scope, first.target) if first.scope is first.method else ()


def _declares(inference: Inference, scope: Scope, name: str) -> bool:
    """Whether no base class has the attribute already, and nothing annotates it."""
    if not isinstance(scope, Class):
        return True
    bases = inference.index.hierarchy.bases(scope)
    inherited = (inference.members.owner(base, name) for base in bases if isinstance(base, Class))
    if name in scope.bindings and chosen_by_subclasses(inference.index, scope, name):
        return True  # each value in a class's body is the type for the classes below
    return not any(inherited) and not inference.members.declared(scope, name)


def _slot(scope: Scope, target: ast.AST | None) -> Iterator[VariableSlot]:
    if isinstance(target, ast.Name | ast.Attribute):
        statement = next((outer for outer in ancestors(target) if isinstance(outer, ast.stmt)), None)
        if isinstance(statement, ast.Assign) and parent(target) is statement:
            yield VariableSlot(scope, statement, target)


def _verdict(inference: Inference, variable: VariableSlot) -> Decision | None:
    try:
        return _decision(inference, variable)
    except RecursionError:
        return Decision(ANY, "variables", "its values are nested too deeply to be followed")


def _decision(inference: Inference, variable: VariableSlot) -> Decision | None:
    owner, value = variable.owner, variable.value
    assert value and isinstance(owner, Class | Module)
    named = inference.index.resolve(variable.scope, value)
    first = inference.infer(variable.scope, value)
    if first is None and isinstance(named, Variable) and named.value:
        first = inference.infer(named.scope, named.value)  # a sentinel, which inference does not let travel
    if first is None:
        return None
    if isinstance(value, ast.Call) and _is_filled_by_name(inference, variable, first):
        return Decision(ANY, "variables", "its attributes are set by name while the program runs")
    root = isinstance(owner, Class) and chosen_by_subclasses(inference.index, owner, variable.name)
    stored = inference.members.stored(root or owner, variable.name)
    if inference.members.is_placeholder(owner, variable.target):
        stored = stored and types.union([stored, ANY])  # as typeshed spells what needs no check
        first = NONE
    is_empty = containers.is_empty(value)
    if first == NONE and isinstance(owner, Module) and stored == types.union([ANY, NONE]):
        is_set = any(variable.name in function.body.shared for function in owner.functions)
        if not is_set and len(owner.bindings[variable.name]) == 1:
            return None  # a constant
    if first in (NONE, types.OBJECT):
        if first == types.OBJECT and variable.scope is owner and not isinstance(named, Variable):
            return None  # the sentinel itself, or a form such as `Union[...]`, which typeshed calls an object
        reason = "it starts as a placeholder"
    elif is_empty:
        reason = "it starts empty"
    elif types.whole(stored) and stored and NONE in types.members(first) and not types.admits_none(stored):
        reason = "its `None` is replaced at once"
    elif root and variable.scope is owner and first != stored:
        reason, stored = "subclasses choose its value", stored and types.without_none(stored)
    elif variable.scope is owner and _is_meant_to_grow(first, stored):
        reason = "others may put more in its place, or into it"
    elif stored and _is_narrower(inference, first, stored):
        reason = "later values are not of its first value's type"
    elif wider := _like_its_parameter(inference, variable, first):
        reason, stored = "a method's parameter of its name takes more", wider
    else:
        return None
    found = readable(inference, variable, _written(inference, variable.scope, stored))
    return Decision(found, "variables", reason)


def _is_filled_by_name(inference: Inference, variable: VariableSlot, first: Type) -> bool:
    """Whether ``setattr`` makes up the attributes of an object that has no public data of its own."""
    cls, owner = inference.annotations.class_of(first), variable.owner
    if cls is None or cls.module.is_dependency or not isinstance(owner, Class | Module):
        return False
    for _, read in inference.members.uses(owner, variable.name):
        match parent(read):
            case ast.Call(ast.Name("setattr"), [holder, name, _]) if not isinstance(name, ast.Constant):
                if holder is read:
                    return True
    return False


def _like_its_parameter(inference: Inference, variable: VariableSlot, first: Type) -> Type | None:
    """A public setting that starts as a constant takes what the call that overrides it does."""
    owner, name = variable.owner, variable.name
    if not isinstance(owner, Class) or not isinstance(variable.value, ast.Constant) or name.startswith("_"):
        return None
    taken = (inference.type_of(Slot(each, name)) for each in owner.methods if name in each.parameters)
    unions = (types.without_none(each) for each in taken if each)
    return next((each for each in unions if each != first and first in types.members(each)), None)


def _is_meant_to_grow(first: Type, stored: Type | None) -> bool:
    """A checker takes ``("GET",)`` for a tuple of one, and a table of functions for just their signature."""
    if types.is_a(first, types.TUPLE) and types.is_a(stored, types.TUPLE):
        return types.ELLIPSIS in types.arguments(stored) and types.ELLIPSIS not in types.arguments(first)
    return types.is_a(first, types.DICT, types.LIST) and types.arguments(first)[-1:] == (types.CALLABLE,)


def _is_narrower(inference: Inference, first: Type, stored: Type) -> bool:
    """Going by classes alone, since a checker's type arguments may be more exact than ours."""

    def outline(type_: Type) -> Type:
        return types.union(m.of() if isinstance(m, types.Named) else m for m in types.members(type_))

    known = types.known_part(stored)
    return known is not None and not inference.fits_covariantly(outline(known), outline(first))


def _written(inference: Inference, scope: Scope, stored: Type | None) -> Type:
    """``None`` beside nothing but unknown values would only make every use an error."""
    found = stored and simplified(inference, scope, stored)
    return found if found and types.known_part(types.without_none(found)) else ANY
