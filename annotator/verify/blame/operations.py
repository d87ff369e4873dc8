"""Uses of a parameter that no member of its type supports."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.model.plan import Slot
from typewright.annotator.verify.blame.origins import is_reliable, parameter_behind
from typewright.annotator.verify.blame.plan_view import Contradiction, PlanView
from typewright.annotator.verify.sites import Site
from typewright.checkers.mypy.messages import Message
from typewright.index.symbols import Class
from typewright.types import Named, Type

_CONTAINERS = (types.LIST, types.TUPLE, types.DICT, types.SET, types.STR)


def attribute(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    node = site.node
    if site.error.code == "union-attr" and said.got == '"None"':
        return None  # each other member that lacks it has an error of its own
    if isinstance(node, ast.Attribute) and node.attr == said.name:
        return _lacking(view, site, node.value, node.attr) if isinstance(node.ctx, ast.Load) else None
    return _lacking(view, site, node, said.name)


def subscripted(view: PlanView, site: Site, _: Message) -> Contradiction | None:
    return (
        _lacking(view, site, site.node.value, "__getitem__") if isinstance(site.node, ast.Subscript) else None
    )


def called(view: PlanView, site: Site, _: Message) -> Contradiction | None:
    return _lacking(view, site, site.node.func, "__call__") if isinstance(site.node, ast.Call) else None


def iterated(view: PlanView, site: Site, _: Message) -> Contradiction | None:
    node = site.node.value if isinstance(site.node, ast.Assign | ast.Starred) else site.node
    return _lacking(view, site, node, "__iter__")


def searched(view: PlanView, site: Site, _: Message) -> Contradiction | None:
    node = site.node.comparators[-1] if isinstance(site.node, ast.Compare) else site.node
    return _lacking(view, site, node, "__iter__")


def operands(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    """Only between plain builtin values: classes take part in operators in too many ways."""
    for node in reversed(site.chain[-2:]):
        match node:
            case ast.BinOp(left, _, right) | ast.Compare(left, [_], [right]):
                if all(is_reliable(view, site.scope, side) for side in (left, right)):
                    return _refused(view, site, [left, right], [said.got, said.wanted])
    return None


def overloaded(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    """A call with one argument, which fits none of the callee's signatures."""
    match site.node:
        case ast.Call(_, [given], []) | ast.Subscript(_, given):
            return _refused(view, site, [given], [said.got])
    return None


def _refused(view: PlanView, site: Site, nodes: list[ast.expr], shown: list[str]) -> Contradiction | None:
    seen = [view.read(text, site) for text in shown]
    if not all(isinstance(type_, Named) and type_.module == "builtins" for type_ in seen):
        return None
    slots = []
    for node, type_ in zip(nodes, seen, strict=True):
        slot = parameter_behind(view, site.scope, node)
        if slot and slot in view.open:
            if types.without_none(view.open[slot].type) != type_:
                return None
            slots.append(slot)
    blamed = view.weakest(slots)
    return blamed and _unsupported(site, blamed)


def _lacking(view: PlanView, site: Site, node: ast.AST, name: str) -> Contradiction | None:
    slot = view.weakest([parameter_behind(view, site.scope, node)])
    if slot is None:
        return None
    members = types.alternatives(view.open[slot].type)
    return None if any(_may_have(view, member, name) for member in members) else _unsupported(site, slot)


def _unsupported(site: Site, slot: Slot) -> Contradiction:
    return Contradiction(slot, f"at {site.error.place}: {site.error.message}")


def _may_have(view: PlanView, member: Type, name: str) -> bool:
    """Whether some object of the type, one of a subclass included, may have the attribute."""
    if member == types.NONE:
        return False
    knowledge = view.knowledge
    cls = knowledge.annotations.class_of(member.kind if isinstance(member, types.Literal) else member)
    if cls is None or member in (types.OBJECT, types.ANY) or types.is_a(member, types.TYPE):
        return True
    family: list[Class | None] = [cls, *knowledge.index.hierarchy.subclasses(cls)]
    if isinstance(member, Named) and member.module == "collections.abc":
        family += map(knowledge.annotations.class_of, _CONTAINERS)
    if any(each and knowledge.index.member(each, name) for each in family):
        return True
    # Attributes of a project's class are set in methods, by other code, and by patching the class.
    return not cls.module.is_dependency and view.may_be_attached(name)
