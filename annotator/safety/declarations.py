"""Readers that a definition declares: its decorators, its bases and its metaclass."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from typewright.annotator.safety.installed.flow import Verdict
from typewright.annotator.safety.installed.judge import Judge
from typewright.annotator.safety.origins import Origins
from typewright.annotator.safety.policy import Policy, is_called, is_test, outside_names
from typewright.annotator.safety.protections import Protection, Protections, accesses, suspicion
from typewright.annotator.safety.syntax import metaclass_candidates
from typewright.decorators.applied import Decorator
from typewright.decorators.effects import Effect, Effects, written_name
from typewright.decorators.table import Reads, known, reads_fields_only
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, last_name
from typewright.index.targets import target_of

# Bases of the standard library for which an annotation declares a field, or a member is no variable.
_FIELD_BASES = frozenset({"NamedTuple", "TypedDict", "Protocol"})


class Declarations:
    def __init__(
        self, index: Index, policy: Policy, origins: Origins, judge: Judge, found: Protections
    ) -> None:
        self._index, self._policy, self._origins, self._judge = index, policy, origins, judge
        self._found = found

    def add_decorator(self, definition: Function | Class, decorator: Decorator) -> None:
        subject, effect = f"`@{decorator.name}`", decorator.effect
        if self._policy.names_as_reader(definition.parent, decorator.node):
            self._found.add(
                [definition], Protection(decorator.name, f"{subject} reads annotations"), Reads.METHODS
            )
        for name in effect.external_receivers:
            if reads := self._policy.reads(name):
                self._found.add([definition], Protection(name, f"{subject} reads annotations"), reads)
            elif self._policy.needs_source(name) and not is_test(definition):
                called = is_called(self._index, definition.parent, decorator.node, name)
                verdict = self._judge.of_argument(name, called, 0, isinstance(definition, Function))
                self._apply(verdict, [definition], name, subject)
        for name in effect.unknown:
            if not self._policy.is_freed(name) and not definition.module.is_context:
                self._found.add([definition], suspicion(name, subject), Reads.METHODS)

    def add_bases(self, cls: Class) -> None:
        family = [cls, *self._index.hierarchy.subclasses(cls)]
        metaclasses = list(metaclass_candidates(cls))
        for node in dict.fromkeys([*_bases(cls), *metaclasses]):
            written, target = written_name(node), target_of(self._index, cls.parent, node)
            certain = Protection(written, f"`{written}` reads the annotations of its subclasses")
            if self._policy.names_as_reader(cls.parent, node):
                self._found.add(family, certain, Reads.METHODS)
            elif self._policy.frees(cls.parent, node):
                continue
            elif names := outside_names(self._index, cls.parent, node, target):
                for name in names:
                    self._add_base(family, name, certain, node in metaclasses)
            elif not isinstance(target, Class):
                self._found.add(family, suspicion(written, f"the base `{written}`"), Reads.FIELDS)

    def _add_base(self, family: list[Class], name: str, certain: Protection, is_metaclass: bool) -> None:
        reads, certain = self._policy.reads(name), certain._replace(reader=name)
        if reads_fields_only(name):
            self._found.add(family, certain, Reads.FIELDS)
        elif reads in (Reads.CALLEES, Reads.METHODS):
            self._found.add(family, certain, reads)
        # The table says what a name does to its arguments, not to its subclasses.
        elif (self._policy.needs_source(name) or (reads and known(name))) and not is_test(family[0]):
            self._apply(self._judge.of_base(name, is_metaclass), family, name, f"the base `{name}`")

    def _apply(
        self, verdict: Verdict, roots: list[Class] | list[Function | Class], name: str, subject: str
    ) -> None:
        for access, where in accesses(verdict):
            origins = (found for root in roots for found in self._origins.of_definition(root, access))
            protection = Protection(name, f"{subject} reads annotations ({where})")
            self._found.add((each.definition for each in origins), protection)
        if verdict.doubt:
            self._found.add(roots, suspicion(name, subject, verdict.doubt), Reads.METHODS)
        elif verdict.is_lost:
            self._found.add(roots, suspicion(name, subject), Reads.FIELDS)


def resolved_by_name(decorator: Decorator, effects: Effects, policy: Policy, judge: Judge) -> Decorator:
    """``@registry.add``, of an unknown object, is the project's decorator if nobody else has that method."""
    effect = replace(decorator.effect, unknown=())
    for written in decorator.effect.unknown:
        name = written.rpartition(".")[2]
        own = effects.of_methods_named(name)
        if own is None or any(judge.may_define(package, name) for package in policy.third_parties):
            own = Effect(unknown=(written,))
        effect += own
    return replace(decorator, effect=effect)


def special_base(index: Index, cls: Class) -> str | None:
    """The standard base, if any, whose subclasses must gain no variable annotation."""
    for ancestor in index.hierarchy.mro(cls):
        if ancestor.full_name == "enum.Enum":
            return "Enum"
        if not ancestor.module.is_dependency:
            for node in _bases(ancestor):
                name = index.qualified(ancestor.parent, node).rpartition(".")[2] or last_name(node)
                # A class that implements a protocol is an ordinary class.
                if name in _FIELD_BASES and (name != "Protocol" or ancestor is cls):
                    return name
    return None


def _bases(cls: Class) -> Iterator[ast.expr]:
    for node in cls.node.bases:
        if isinstance(node, ast.Call) and last_name(node) == "with_metaclass":
            yield from node.args[1:]
        else:
            yield node.value if isinstance(node, ast.Subscript) else node
