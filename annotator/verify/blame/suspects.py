"""Which annotations to give up for an error that must go, although it proves none of them wrong."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from typewright.annotator.model.plan import RETURN, Slot, slots_of
from typewright.annotator.verify.blame.plan_view import PlanView
from typewright.annotator.verify.blame.sources import (
    Source,
    causes_of,
    operands_of,
    origin,
    receiving_parameter,
    sources,
)
from typewright.annotator.verify.drafts import called_as
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.sites import Site, site_of
from typewright.checkers.mypy.messages import Kind
from typewright.index.attributes import stores_in
from typewright.index.symbols import Class, Function

Suspect = Source | Class  # a class that the plan makes generic


class Suspects:
    def __init__(self, view: PlanView) -> None:
        self._view = view

    def of(self, error: Error, *, was_unread: bool) -> list[Suspect]:
        """The nearest that are left; if the error outlives them, the next round gets the next nearest.

        ``was_unread``: the fault was there all along, in a function that mypy passed over as untyped.
        """
        for group in self._by_distance(error, was_unread):
            planned = (each for each in dict.fromkeys(group) if each)
            if found := [each for each in planned if isinstance(each, Class) or self._view.decision(each)]:
                return found
        return []

    def _by_distance(self, error: Error, was_unread: bool) -> Iterator[Iterable[Suspect | None]]:
        site = site_of(error)
        if site is not None:
            scopes = (site.header, site.scope, *site.scope.enclosing())
            around = [scope for scope in scopes if isinstance(scope, Function)]
            if was_unread:
                yield from map(slots_of, around)
            yield [self._view.variable_at(error)]
            yield [error.slot] if error.code != "no-untyped-def" else []
            yield (each for each in causes_of(self._view, site) if self._view.is_guess(each))
            yield [receiving_parameter(self._view, site)]
            if error.is_wrong_return or error.parsed.kind is Kind.MISSING_RETURN:
                yield (Slot(function, RETURN) for function in around[:1])
            if site.header is None and not error.is_in_new_text:
                yield self._operands(site)
                yield (each for node in operands_of(site) for each in sources(self._view, site.scope, node))
            yield from map(slots_of, around[:1])
            if site.header:
                yield _slots(self._view.knowledge.index.hierarchy.overridden(site.header))
            if error.is_in_new_text and site.header is None:
                yield (slot for slot in self._view.open if slot.function.module is error.module)
            yield from self._mentioned_in(site, site.statement)
            yield from map(slots_of, around[1:])
            yield from self._mentioned_in(site, site.scope.node)
            yield from self._mentioned_in(site, site.scope.module.node)
        yield self._view.plan.generic_classes
        yield self._view.variables
        yield self._view.open

    def _operands(self, site: Site) -> Iterator[Source | None]:
        whole = site.statement if site.error.code in ("assignment", "operator") else site.node
        is_compound = isinstance(whole, ast.stmt) and hasattr(whole, "body")
        return (
            origin(self._view, site.scope, node) for node in ast.walk(site.node if is_compound else whole)
        )

    def _mentioned_in(self, site: Site, node: ast.AST) -> Iterator[Iterable[Suspect]]:
        lines = site.scope.module.source.lines
        text = "".join(lines[getattr(node, "lineno", 1) - 1 : getattr(node, "end_lineno", len(lines))])
        said = set(re.findall(r"\w+", text))
        yield _slots(function for function, words in self._words.items() if not said.isdisjoint(words))
        yield (cls for cls in self._view.plan.generic_classes if cls.name in said)

    @cached_property
    def _words(self) -> dict[Function, set[str]]:
        """The names by which code uses each function."""
        index, found = self._view.knowledge.index, {}
        for function in dict.fromkeys(slot.function for slot in self._view.open):
            name = called_as(function)
            aliases = (each.name for each in index.renamed_imports.get(name, ()))
            if not function.is_local:
                found[function] = {name, *aliases, *(store.target.attr for store in stores_in(function))}
        return found


def _slots(functions: Iterable[Function]) -> Iterator[Slot]:
    return (slot for function in functions for slot in slots_of(function))
