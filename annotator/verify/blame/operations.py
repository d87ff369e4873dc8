"""Uses of a parameter that no member of its type supports."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.model.plan import Slot
from typewright.annotator.verify.blame.origins import is_reliable, parameter_behind
from typewright.annotator.verify.blame.plan_view import Contradiction, PlanView
from typewright.annotator.verify.blame.sources import operands_of
from typewright.annotator.verify.sites import Site
from typewright.checkers.mypy.messages import Kind, Message
from typewright.index.symbols import Class
from typewright.types import Named, Type

SPECIAL_METHODS = {
    Kind.NOT_INDEXABLE: "__getitem__",
    Kind.NOT_CALLABLE: "__call__",
    Kind.NOT_CONTAINER: "__iter__",
    Kind.NOT_ITERABLE: "__iter__",
}
_CONTAINERS = (types.LIST, types.TUPLE, types.DICT, types.SET, types.STR)


def attribute(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    node = site.node
    if site.error.code == "union-attr" and said.got == '"None"':
        return None  # each other member that lacks it has an error of its own
    if isinstance(node, ast.Attribute) and node.attr == said.name:
        return _lacking(view, site, node.value, node.attr) if isinstance(node.ctx, ast.Load) else None
    return _lacking(view, site, node, said.name)


def special(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    """A subscript, a call, a loop or an ``in``."""
    return _lacking(view, site, operands_of(site)[0], SPECIAL_METHODS[said.kind])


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
