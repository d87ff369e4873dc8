"""Errors that come from a variable's type, and the annotation on the variable that cures them.

mypy takes ``size = 0`` for an ``int``, and refuses a later ``size = "auto"``. The cure is
``size: int | str``. If its uses then fail, since mypy cannot tell which of the two it holds, it gets ``Any``.
"""

from __future__ import annotations

import ast
import enum
from collections.abc import Sequence
from typing import NamedTuple

from typewright import types
from typewright.annotator.model.plan import CONTRADICTED, Bare, Decision, VariableSlot
from typewright.annotator.solve.variables import readable
from typewright.annotator.verify.blame.plan_view import PlanView
from typewright.annotator.verify.blame.remedies import plain
from typewright.annotator.verify.blame.sources import (
    attribute_declaration,
    declaration_of,
    operands_of,
    origin,
)
from typewright.annotator.verify.blame.typetext import is_unplaced
from typewright.annotator.verify.blame.unreachable import tests_before
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.sites import Site
from typewright.checkers.mypy.messages import Kind, has_unread_type
from typewright.index.symbols import Class, Function, last_name
from typewright.types import ANY, NONE, Named, Type
from typewright.types.printing import describe
from typewright.types.widening import widen

EVIDENCE = "variables"
# One or two uses that overlook a `None` may be bugs, and are worth a report. More show that the code counts
# on the attribute being set by then, which typeshed spells `X | Any`.
_USES_THAT_SHOW_INTENT = 3
_MOST_MEMBERS = 3  # nobody reads a longer union on a variable
_ADDERS = ("add", "append", "appendleft", "extend", "insert", "setdefault", "update")
_DEEPEST = 8  # assignments and lookups to follow; it also ends `a = b; b = a`
_ITEM_CODES = ("arg-type", "index", "list-item", "dict-item")


class Fault(enum.Enum):
    TOO_NARROW = enum.auto()
    ITEMS_TOO_NARROW = enum.auto()
    FAILED_USE = enum.auto()
    UNUSABLE = enum.auto()


class Objection(NamedTuple):
    """``value`` is what the variable or its items must admit, and ``held`` what mypy took them to be."""

    variable: VariableSlot
    fault: Fault
    error: Error
    value: Type = ANY
    held: Type | None = None


def objection_at(view: PlanView, site: Site) -> Objection | None:
    error, said = site.error, site.error.parsed
    own = view.variable_at(error)
    is_invalid = said.kind is Kind.INVALID_ANNOTATION or error.code == "no-redef"
    if own and (is_invalid or (said.kind is Kind.VARIABLE_AS_TYPE and view.must_pass())):
        return Objection(own, Fault.UNUSABLE, error)
    if has_unread_type(error.message) or said.kind is Kind.VARIABLE_AS_TYPE:
        return None
    if said.kind in (Kind.OVERRIDE_VARIABLE, Kind.OVERRIDE_SIGNATURE):
        return _overridden(view, site, own)
    if said.kind is Kind.UNREACHABLE:
        return _tested(view, site)
    if said.kind in (Kind.NEEDS_ANNOTATION, Kind.UNDETERMINED):
        nodes = _targets(site) if said.kind is Kind.NEEDS_ANNOTATION else [site.node]
        found = (declaration_of(view, site.scope, node) for node in nodes)
        # In `self.x = x = []` one message stands for both, and then for the one that is left.
        named = [each for each in found if each and each.name == said.name]
        variable = min(named, key=lambda each: each in view.variables, default=None)
        return variable and Objection(
            variable, Fault.TOO_NARROW, error, types.NEVER, _filled_type(view, variable)
        )
    if said.kind is Kind.ASSIGNMENT and (variable := own or _assigned(view, site)):
        value, held = view.read(said.got, site), view.read(said.wanted, site)
        return Objection(variable, Fault.TOO_NARROW, error, value or ANY, held or ANY)
    if variable := _container(view, site):
        return Objection(variable, Fault.ITEMS_TOO_NARROW, error, held=view.read(said.wanted, site))
    if variable := _mixed_display(view, site):
        return Objection(variable, Fault.ITEMS_TOO_NARROW, error, held=types.OBJECT)
    return _used(view, site)


def cure(view: PlanView, objections: Sequence[Objection], *, last: bool) -> Decision | Bare | None:
    """The verdict on their variable; None to leave it. With ``last`` it gets ``Any``, so that rounds end."""
    variable, error = objections[0].variable, objections[0].error
    planned = view.variables.get(variable)
    by_fault = {fault: [each for each in objections if each.fault is fault] for fault in Fault}
    reason = f"mypy would say at {error.place}: {error.message}"
    unusable = [each.error for each in by_fault[Fault.UNUSABLE]]
    if any(each.parsed.kind is Kind.OVERRIDE_VARIABLE or each.code == "no-redef" for each in unusable):
        return Bare(CONTRADICTED, reason)
    if narrow := by_fault[Fault.TOO_NARROW]:
        held = [planned.type] if planned else [each.held or ANY for each in narrow]
        found = _joined(view, variable, [*held, *(each.value for each in narrow)])
        found = readable(view.knowledge, variable, found)
    elif items := by_fault[Fault.ITEMS_TOO_NARROW]:
        found = _with_any_items(planned.type if planned else _first_type(view, variable), items)
    elif unusable:
        found = ANY
    elif _outweigh(variable, objections):
        is_about_none = all("None" in each.error.message for each in objections)
        rest = types.without_none(planned.type if planned else objections[0].held or ANY)
        found = (
            _joined(view, variable, [rest, ANY])
            if is_about_none and not isinstance(variable.owner, Function)
            else ANY
        )
    else:
        return None
    if planned and planned.type == ANY:
        return Bare(CONTRADICTED, reason) if unusable else None
    if last or (planned and found == planned.type):
        found = ANY
    if planned is None:
        return Decision(found, EVIDENCE, f"without it {reason}")
    return planned._replace(type=found, reason=f"{describe(planned.type)} was widened: {reason}")


def _outweigh(variable: VariableSlot, uses: Sequence[Objection]) -> bool:
    """Whether failing uses cost more than the type is worth. A local's type is worth nothing to callers."""
    is_tested = any(each.error.script for each in uses)
    if isinstance(variable.owner, Function) or uses[0].held == NONE or is_tested:
        return True
    return len({(each.error.path, each.error.line) for each in uses}) >= _USES_THAT_SHOW_INTENT


def _targets(site: Site) -> list[ast.expr]:
    statement = site.statement
    whole = [*getattr(statement, "targets", ()), *filter(None, [getattr(statement, "target", None)])]
    whole += [item.optional_vars for item in getattr(statement, "items", ()) if item.optional_vars]
    return [each for target in whole for each in getattr(target, "elts", [target])]


def _assigned(view: PlanView, site: Site) -> VariableSlot | None:
    targets = _targets(site)
    values = getattr(getattr(site.statement, "value", None), "elts", ())
    if site.node in targets:
        targets = [each for each in targets if each is site.node]
    elif len(values) == len(targets) > 1 and site.node in values:
        targets = [targets[values.index(site.node)]]
    found = [variable for each in targets if (variable := declaration_of(view, site.scope, each))]
    if len(found) > 1:  # mypy does not say which, so take one that may have had that type
        held = view.read(site.error.parsed.wanted, site)
        types_ = {each: view.decision(each) or Decision(_first_type(view, each), "", "") for each in found}
        found = [each for each in found if types_[each].type == held]
    return found[0] if found else None


def _container(view: PlanView, site: Site) -> VariableSlot | None:
    """The variable whose items are at fault: in ``x.append(v)``, ``x[k] = v`` or ``x = [v]``."""
    if site.error.code not in _ITEM_CODES and site.error.parsed.kind is not Kind.ITEM_ASSIGNMENT:
        return None
    holder, kind = site.holder(site.node), site.error.parsed.kind
    match holder, site.statement:
        case _, (ast.Assign([ast.Subscript(node)]) | ast.AugAssign(ast.Subscript(node))) if (
            kind is Kind.ITEM_ASSIGNMENT
        ):
            pass
        case ast.Subscript(node, _, ast.Store()), _ if kind is Kind.INDEX:
            pass
        case ast.Call(ast.Attribute(node, method)), _ if kind is Kind.ARGUMENT and method in _ADDERS:
            pass
        case _, (ast.Assign([node], value) | ast.AugAssign(node, _, value)) if (
            value is holder and site.error.code.endswith("-item")
        ):
            pass
        case _:
            return None
    variable = declaration_of(view, site.scope, node)
    planned = variable and view.decision(variable)
    type_ = planned.type if planned else variable and _first_type(view, variable)
    is_mutable = type_ and any(
        types.is_a(each, types.LIST, types.SET, types.DICT) or getattr(each, "module", "") == "collections"
        for each in types.members(type_)
    )
    return variable if is_mutable else None


def _mixed_display(view: PlanView, site: Site) -> VariableSlot | None:
    """The variable behind an ``object``, which is what mypy makes of the items of ``{"a": 1, "b": ""}``."""
    for node in operands_of(site) if site.error.parsed.got == '"object"' else ():
        scope = site.scope
        for _ in range(_DEEPEST):
            while isinstance(node, ast.Subscript) or (
                isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
            ):
                node = (
                    node.value if isinstance(node, ast.Subscript) else getattr(node.func, "value", node.func)
                )
            variable = declaration_of(view, scope, node)
            value = variable.value if variable else None
            if variable is None or value is None:
                break
            if isinstance(value, ast.Dict | ast.List):
                return variable
            scope, node = variable.scope, value
    return None


def _overridden(view: PlanView, site: Site, own: VariableSlot | None) -> Objection | None:
    """A base's variable has to admit what its subclasses put in its place. A base that is not ours wins."""
    said, index = site.error.parsed, view.knowledge.index
    name = said.name or (site.header.name if site.header else next(map(last_name, _targets(site)), ""))
    around = [site.scope, *site.scope.enclosing()]
    classes = [each for each in site.scope.module.classes if each.node is site.statement] or around
    cls = next((each for each in classes if isinstance(each, Class)), None)
    bases = index.hierarchy.mro(cls)[1:] if cls else []
    base = next((each for each in bases if each.name == said.owner.rpartition(".")[2]), None)
    variable = base and attribute_declaration(index, base, name)
    if variable and view.may_annotate(variable):
        value, held = (view.read(text, site) for text in (said.got, said.wanted))
        return Objection(
            variable, Fault.TOO_NARROW, site.error, value or ANY, held or _first_type(view, variable)
        )
    return own and Objection(own, Fault.UNUSABLE, site.error)


def _tested(view: PlanView, site: Site) -> Objection | None:
    """A test for a value that the variable's type leaves out."""
    for subject, value in tests_before(view, site):
        if variable := declaration_of(view, site.scope, subject):
            planned = view.decision(variable)
            held = planned.type if planned else _first_type(view, variable)
            if held == NONE or (planned and (value is None or view.cannot_fit(value, held))):
                return Objection(variable, Fault.TOO_NARROW, site.error, ANY, held)
    return None


def _used(view: PlanView, site: Site) -> Objection | None:
    error = site.error
    for node in operands_of(site) if site.header is None else ():
        if isinstance(found := origin(view, site.scope, node), VariableSlot) and found in view.variables:
            return Objection(found, Fault.FAILED_USE, error)
        variable = declaration_of(view, site.scope, node)
        if (
            variable
            and variable not in view.draft.variables
            and '"None"' in error.parsed.got + error.parsed.wanted
        ):
            held = _first_type(view, variable)
            if (held == NONE and error.code != "union-attr") or (
                isinstance(variable.owner, Class) and NONE in types.members(held)
            ):
                return Objection(variable, Fault.FAILED_USE, error, held=held)
    return None


def _first_type(view: PlanView, variable: VariableSlot) -> Type:
    value, knowledge = variable.value, view.knowledge
    found = knowledge.infer(variable.scope, value) if value else None
    if found is None and isinstance(value, ast.Call):
        is_class = isinstance(knowledge.index.resolve(variable.scope, value.func), Class)
        found = knowledge.annotations.read(variable.scope, value.func) if is_class else None
    return found or ANY


def _filled_type(view: PlanView, variable: VariableSlot) -> Type:
    """A local's type with what the function puts in it, or in place of its ``None``."""
    first, scope = _first_type(view, variable), variable.scope
    reads = scope.body.loads.get(variable.name, ()) if variable.owner is scope else ()
    found = view.knowledge.infer(scope, reads[-1]) if reads and isinstance(scope, Function) else None
    if found and first == NONE:
        return types.union([found, NONE])
    return found if found and isinstance(first, Named) and types.is_a(found, first) else first


def _with_any_items(type_: Type, objections: Sequence[Objection]) -> Type:
    def loosened(member: Type) -> Type:
        if not isinstance(member, Named):
            return member
        held = {each.held for each in objections} & set(member.args)
        if not held and member.args and any(each.held == types.OBJECT for each in objections):
            return member.of(*member.args[:-1], ANY)
        return member.of(*(ANY if arg in held else arg for arg in member.args)) if held else member.of()

    return types.union(map(loosened, types.members(type_)))


def _joined(view: PlanView, variable: VariableSlot, found: Sequence[Type]) -> Type:
    """A short type that admits them all, with ``Any`` for those that cannot be named."""
    members = [plain(member, keep_literals=False) for member in types.members(types.union(found))]
    named = [each for each in members if each != ANY and _can_name(view, variable, each)]
    widest = widen(view.knowledge, types.NEVER, types.union(each for each in named if each != NONE))
    kinds = types.members(widest)
    if len(kinds) > _MOST_MEMBERS or types.OBJECT in kinds or set(members) == {NONE}:
        return ANY
    rest = [*[ANY] * (len(named) < len(members)), *[NONE] * (NONE in members)]
    return types.union([*kinds, *rest])


def _can_name(view: PlanView, variable: VariableSlot, type_: Type) -> bool:
    parts = list(types.parts(type_))
    if any(map(is_unplaced, parts)) or (types.SELF in parts and not isinstance(variable.scope, Function)):
        return False
    return view.can_annotate(variable, type_)
