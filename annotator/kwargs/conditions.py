"""Tests on the keywords, and what each outcome says about the keys that the caller gave."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace

from typewright.annotator.kwargs import operations
from typewright.annotator.kwargs.constants import KeyList
from typewright.annotator.kwargs.keysets import EVERY_KEY, NO_KEY, only
from typewright.annotator.kwargs.model import Entry, Form, Path, UseKind, View, joined
from typewright.annotator.kwargs.tracker import Tracker

Outcomes = tuple[Path, Path]
"""The paths on which a test is true, and false."""

# `len(keywords) <operator> <number>`, and whether it is true of a dict that has keys.
_LENGTH_TESTS: dict[tuple[type[ast.cmpop], object], bool] = {
    (ast.Gt, 0): True,
    (ast.NotEq, 0): True,
    (ast.GtE, 1): True,
    (ast.Eq, 0): False,
    (ast.Lt, 1): False,
}


class Conditions(ABC):
    """``unknown_key_tests`` counts the tests that ask whether there are keys other than the known ones."""

    tracker: Tracker
    unknown_key_tests = 0

    @abstractmethod
    def value(self, node: ast.expr) -> View | None:
        """Evaluate an expression. The result is the keywords, if that is what it yields."""

    @abstractmethod
    def consume(self, node: ast.AST) -> None:
        """Evaluate an expression whose result goes where we do not follow it."""

    @abstractmethod
    def selected(self, node: ast.GeneratorExp | ast.ListComp, wanted: bool) -> View | None:
        """The keys for which a comprehension's element can be true (``wanted``), or false."""

    def test(self, node: ast.expr) -> Outcomes:
        tracker = self.tracker
        if isinstance(node, ast.Constant):
            return (tracker.path, tracker.path.ended) if node.value else (tracker.path.ended, tracker.path)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return _flipped(self.test(node.operand))
        if not tracker.involves(node):
            return tracker.path, tracker.path
        match node:
            case ast.BoolOp(operator, operands):
                return self._short_circuit(operands, isinstance(operator, ast.Or))
            case ast.Compare(left, [comparison], [right]):
                return self._compare(node, left, comparison, right)
            case ast.Call(ast.Name("len" | "bool"), [operand]):
                return self._has_keys(self.value(operand))
            case ast.Call(ast.Name("any" | "all" as name), [ast.GeneratorExp() | ast.ListComp() as each]):
                return _flipped(self._has_keys(self.selected(each, name == "any")), name == "all")
            case ast.Call(ast.Attribute(keys, "issubset"), [known]) | ast.Call(
                ast.Attribute(known, "issuperset"), [keys]
            ) if key_list := tracker.key_list(known):
                return self._is_within(keys, key_list, node)
        return self._has_keys(self.value(node))

    def all_of(self, tests: list[ast.expr]) -> Outcomes:
        return self._short_circuit(tests, is_or=False)

    def _short_circuit(self, operands: list[ast.expr], is_or: bool) -> Outcomes:
        early = []
        for operand in operands:
            if self.tracker.path.alive:
                self.tracker.path, stopped = _flipped(self.test(operand), is_or)
                early.append(stopped)
        return _flipped((self.tracker.path, joined(early or [self.tracker.path.ended])), is_or)

    def _has_keys(self, view: View | None) -> Outcomes:
        start = self.tracker.path
        if view:
            self.unknown_key_tests += 1
            self.tracker.forbid(view, EVERY_KEY)
            self.tracker.change(view, lambda held: replace(held, may=NO_KEY))
        return start, self.tracker.path

    def _is_within(self, keys: ast.expr, key_list: KeyList, node: ast.expr) -> Outcomes:
        view = self.value(keys)
        return _flipped(
            self._has_keys(view and operations.narrowed(self.tracker, view, key_list, node, keep=False))
        )

    def _compare(self, node: ast.Compare, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Outcomes:
        tracker = self.tracker
        negated = isinstance(operator, ast.NotIn | ast.NotEq)
        match left, operator, right:
            case _, ast.Is() | ast.IsNot(), ast.Constant(None):
                is_given = self.value(left)
                certain = is_given is not None and bool(is_given.must)
                outcomes = tracker.path.ended if certain else tracker.path, tracker.path
                return _flipped(outcomes, isinstance(operator, ast.IsNot))
            case ast.Call(ast.Name("len"), [counted]), _, ast.Constant(number) if (
                means := _LENGTH_TESTS.get((type(operator), number))
            ) is not None:
                return _flipped(self._has_keys(self.value(counted)), not means)
            case _, ast.Eq() | ast.NotEq(), ast.Dict([]):
                return _flipped(self._has_keys(self.value(left)), not negated)
            case _, ast.LtE(), _ if key_list := tracker.key_list(right):
                return self._is_within(left, key_list, node)
        for subject, choices in self.comparands(node):
            if entry := tracker.entry(subject):
                return _flipped(self.is_among(entry, choices), negated)
        if isinstance(operator, ast.In | ast.NotIn):
            if view := self.value(right):
                return _flipped(self._contains(view, left, node), negated)
        else:
            self.consume(right)
        self.consume(left)
        return tracker.path, tracker.path

    def comparands(self, node: ast.AST) -> Iterator[tuple[ast.Name, KeyList]]:
        """A variable that the node compares with known strings, and those strings."""
        match node:
            case ast.Compare(ast.Name() as subject, [ast.In() | ast.NotIn()], [known]):
                if key_list := self.tracker.key_list(known):
                    yield subject, key_list
            case ast.Compare(one, [ast.Eq() | ast.NotEq()], [other]):
                for side, known in ((one, other), (other, one)):
                    if isinstance(side, ast.Name) and isinstance(text := self.tracker.constant(known), str):
                        yield side, KeyList((text,), frozenset({text}))

    def is_among(self, entry: Entry, choices: KeyList) -> Outcomes:
        self.unknown_key_tests += 1
        path = self.tracker.path
        can_be, can_differ = entry.keys & only(choices.keys), entry.keys - only(choices.sure)
        return path if can_be else path.ended, path if can_differ else path.ended

    def _contains(self, view: View, subject: ast.expr, node: ast.expr) -> Outcomes:
        tracker = self.tracker
        entry = tracker.entry(subject)
        if entry is None or view.form is Form.ITEMS:
            self.consume(subject)
            tracker.keys_escape(view.may, node, operations.BY_VARIABLE)
        if entry is None or entry.key is None:
            return tracker.path, tracker.path
        tracker.note(view, entry.key, UseKind.TESTED, node)
        start = tracker.path
        tracker.need(view, [entry.key])
        present, tracker.path = tracker.path, start
        tracker.forbid(view, entry.keys)
        tracker.change(view, lambda held: replace(held, may=held.may - entry.keys))
        return present, tracker.path


def _flipped(outcomes: Outcomes, flip: bool = True) -> Outcomes:
    return (outcomes[1], outcomes[0]) if flip else outcomes
