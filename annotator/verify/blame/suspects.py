"""Which annotations to give up for an error that must go, although it proves none of them wrong."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from typewright.annotator.model.plan import Slot, slots_of
from typewright.annotator.verify.blame.origins import callee_at, parameter_taking, slot_behind
from typewright.annotator.verify.blame.plan_view import PlanView
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.sites import Site, site_of
from typewright.annotator.verify.slicing.reach import AffectedNames
from typewright.index.attributes import stores_in
from typewright.index.symbols import Function, Parameter


class Suspects:
    def __init__(self, view: PlanView) -> None:
        self._inquiry = view

    def of(self, error: Error, *, was_unread: bool) -> list[Slot]:
        """The nearest that are left; if the error outlives them, the next round gets the next nearest.

        ``was_unread``: the fault was there all along, in a function that mypy passed over as untyped.
        """
        for group in self._by_distance(error, was_unread):
            if found := [slot for slot in dict.fromkeys(group) if slot and slot in self._inquiry.open]:
                return found
        return []

    def _by_distance(self, error: Error, was_unread: bool) -> Iterator[Iterable[Slot | None]]:
        site = site_of(error)
        if site is not None:
            scopes = (site.header, site.scope, *site.scope.enclosing())
            around = [scope for scope in scopes if isinstance(scope, Function)]
            if was_unread:
                yield from map(slots_of, around)
            yield [error.slot] if error.code != "no-untyped-def" else []
            yield [self._receiver(site)]
            if site.header is None and not error.is_in_new_text:
                yield self._operands(site)
            yield from map(slots_of, around[:1])
            if site.header:
                yield _slots(self._inquiry.knowledge.index.hierarchy.overridden(site.header))
            if error.is_in_new_text and site.header is None:
                yield (slot for slot in self._inquiry.open if slot.function.module is error.module)
            yield self._mentioned_in(site, site.statement)
            yield from map(slots_of, around[1:])
            yield self._mentioned_in(site, site.scope.node)
            yield self._mentioned_in(site, site.scope.module.node)
        yield self._inquiry.open

    def _receiver(self, site: Site) -> Slot | None:
        for place in (
            range(len(site.chain) - 2, 0, -1) if site.error.code in ("arg-type", "list-item") else ()
        ):
            call, given = site.chain[place : place + 2]
            if isinstance(call, ast.Call) and (callee := callee_at(self._inquiry, site, call)):
                found = parameter_taking(
                    callee, call, given.value if isinstance(given, ast.keyword) else given
                )
                return Slot(found.function, found.name) if found else None
        return None

    def _operands(self, site: Site) -> Iterator[Slot | None]:
        whole = site.statement if site.error.code in ("assignment", "operator") else site.node
        is_compound = isinstance(whole, ast.stmt) and hasattr(whole, "body")
        for node in ast.walk(site.node if is_compound else whole):
            found = (
                self._inquiry.knowledge.index.lookup(site.scope, node.id)
                if isinstance(node, ast.Name)
                else None
            )
            if isinstance(found, Parameter):
                yield Slot(found.function, found.name)
            else:
                yield slot_behind(self._inquiry, site.scope, node)

    def _mentioned_in(self, site: Site, node: ast.AST) -> Iterator[Slot]:
        lines = site.scope.module.source.lines
        text = "".join(lines[getattr(node, "lineno", 1) - 1 : getattr(node, "end_lineno", len(lines))])
        said = set(re.findall(r"\.?\w+", text))
        return _slots(function for function, words in self._words.items() if not said.isdisjoint(words))

    @cached_property
    def _words(self) -> dict[Function, set[str]]:
        """The names by which code uses each function."""
        found = {}
        for function in dict.fromkeys(
            slot.function for slot in self._inquiry.open if not slot.function.is_local
        ):
            affected = AffectedNames(self._inquiry.knowledge.index)
            affected.add_function(function)
            found[function] = {
                *affected.names,
                *(f".{name}" for name in affected.names),
                *affected.members,
                *(f".{store.target.attr}" for store in stores_in(function)),
            }
        return found


def _slots(functions: Iterable[Function]) -> Iterator[Slot]:
    return (slot for function in functions for slot in slots_of(function))
