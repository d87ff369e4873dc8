"""Loops and comprehensions, over the keywords or over a list of keys.

A loop over the keywords is read once for each key that it names, and once for all other keys together.
That shows which keys it uses, which it drops and which it rejects, however the tests are written.
"""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from typewright.annotator.kwargs import operations
from typewright.annotator.kwargs.conditions import Conditions
from typewright.annotator.kwargs.keysets import NO_KEY, KeySet, only
from typewright.annotator.kwargs.model import Entry, Form, Path, UseKind, View, joined

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
# Nested loops over lists multiply. Past this many iterations a function's keys count as computed.
_MAX_ITERATIONS = 5000


class Loops(Conditions):
    _iterations = 0

    @contextlib.contextmanager
    def nested_scope(self, own_names: Iterable[str]) -> Iterator[None]:
        """Around code that has variables of its own, and may not run at all."""
        tracker, start, names = self.tracker, self.tracker.path, list(own_names)
        for name in names:
            tracker.bind(name, None)
        yield
        for name in names:
            tracker.bind(name, start.names.get(name))
        tracker.path = joined([start, tracker.path])

    def for_each_key(
        self, view: View, variables: list[str], code: Sequence[ast.AST], run: Callable[[KeySet], bool]
    ) -> None:
        """``run`` evaluates the code, and tells whether that could end in any way but by raising."""
        tracker = self.tracker
        named = dict(sorted(self._named_keys(variables[0], code), key=lambda pair: pair[1].lineno))
        for key in [*named, None]:
            keys = view.may & (~only(named) if key is None else only([key]))
            if not keys:
                continue
            start, escapes = tracker.path, len(tracker.escapes)
            for name, is_value in zip(variables, (False, True), strict=False):
                tracker.bind(name, Entry(keys, is_value))
            survives = run(keys)
            for name in variables:
                tracker.bind(name, None)
            tracker.path, goes_on = (
                _after_iteration(start, tracker.path, keys & view.must),
                tracker.path.alive,
            )
            if not survives:
                del tracker.escapes[escapes:]  # it only went into the error
            elif key is not None:
                tracker.note(view, key, UseKind.LISTED, named[key])
            if not goes_on:
                tracker.forbid(view, keys)

    def _named_keys(self, variable: str, code: Sequence[ast.AST]) -> Iterator[tuple[str, ast.expr]]:
        for node in (node for part in code for node in ast.walk(part)):
            if isinstance(node, ast.Match) and getattr(node.subject, "id", "") == variable:
                yield from ((key, node.subject) for case in node.cases for key in matched(case.pattern) or ())
            for subject, key_list in self.comparands(node):
                yield from ((key, subject) for key in key_list.keys if subject.id == variable)

    def for_each_constant(self, source: ast.expr, target: ast.expr, run: Callable[[], object]) -> bool:
        """Go through a loop over known strings, one by one. False if it is no such loop."""
        tracker = self.tracker
        match source, target:
            case ast.Call(ast.Attribute(table, "items"), []), ast.Tuple([ast.Name(name), _]):
                key_list = tracker.key_list(table)
            case _, ast.Name(name):
                key_list = tracker.key_list(source)
            case _:
                return False
        if key_list is None or self._iterations + len(key_list.keys) > _MAX_ITERATIONS:
            return False
        self._iterations += len(key_list.keys)
        for key in key_list.keys:
            start = tracker.path
            tracker.bind(name, Entry(only([key])))
            if tracker.path.alive:
                run()
            tracker.bind(name, None)
            if key not in key_list.sure:
                tracker.path = joined([start, tracker.path])
        return True

    def comprehension(self, node: Comprehension) -> View | None:
        tracker, (first, *others) = self.tracker, node.generators
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        view = self.value(first.iter)
        variables = loop_variables(view, first.target) if view else []
        if view and variables and not others and (form := _form_kept(node, variables, first.iter)):
            escapes = len(tracker.escapes)
            kept = self._filtered(view, variables, first.ifs, [])
            if form is not Form.KEYS:
                del tracker.escapes[escapes:]  # what becomes of the copy decides whether its keys matter
            return kept.copied(node, form)
        if view and variables:
            self._filtered(view, variables, first.ifs, [*others, *parts])
        elif view or not self.for_each_constant(
            first.iter, first.target, lambda: self._element(first.ifs, [*others, *parts])
        ):
            tracker.dict_escapes(view, first.iter, operations.ITERATES)
            with self.nested_scope(name.id for name in ast.walk(first.target) if isinstance(name, ast.Name)):
                self._element(first.ifs, [*others, *parts])
        return None

    def selected(self, node: ast.GeneratorExp | ast.ListComp, wanted: bool) -> View | None:
        first, *others = node.generators
        view = None if others else self.value(first.iter)
        if view is None or not (variables := loop_variables(view, first.target)):
            self.consume(node)
            return None
        test = node.elt if wanted else ast.UnaryOp(ast.Not(), node.elt)
        return self._filtered(view, variables, [*first.ifs, test], []).copied(node)

    def _filtered(
        self, view: View, variables: list[str], tests: list[ast.expr], parts: list[ast.AST]
    ) -> View:
        """The keys that pass the tests."""
        may = must = NO_KEY

        def run(keys: KeySet) -> bool:
            nonlocal may, must
            can_pass, can_fail = self._element(tests, parts)
            may |= keys if can_pass else NO_KEY
            must |= NO_KEY if can_fail else keys
            return True

        with self.nested_scope(variables):
            self.for_each_key(view, variables, [*tests, *parts], run)
        return replace(view, may=may, must=must & view.must)

    def _element(self, tests: list[ast.expr], parts: Sequence[ast.AST]) -> tuple[bool, bool]:
        """Evaluate one iteration of a comprehension. The result is whether its tests can pass, and fail."""
        tracker = self.tracker
        tracker.path, skipped = self.all_of(tests)
        can_pass = tracker.path.alive
        for part in parts if can_pass else ():
            self.consume(part)
        tracker.path = joined([tracker.path, skipped])
        return can_pass, skipped.alive


def loop_variables(view: View, target: ast.expr) -> list[str]:
    """The name of the key and, in a loop over items, of the value. Empty for any other kind of target."""
    match target:
        case ast.Name(key) if view.form is not Form.ITEMS:
            return [key]
        case ast.Tuple([ast.Name(key), ast.Name(value)]) if view.form is Form.ITEMS:
            return [key, value]
    return []


def matched(pattern: ast.pattern) -> list[str] | None:
    """The strings that a pattern matches, if it is made of nothing else."""
    match pattern:
        case ast.MatchValue(ast.Constant(str(text))):
            return [text]
        case ast.MatchOr(options) if all(found := [matched(option) for option in options]):
            return [text for texts in found for text in texts or ()]
    return None


def _form_kept(node: Comprehension, variables: list[str], source: ast.expr) -> Form | None:
    """What the comprehension makes, where it leaves keys and values as they are."""
    match node:
        case ast.DictComp(ast.Name(key), ast.Name(value)):
            return Form.DICT if [key, value] == variables else None
        case ast.DictComp(ast.Name(key), ast.Subscript(ast.Name(holder), ast.Name(index))):
            is_source = any(getattr(part, "id", "") == holder for part in ast.walk(source))
            return Form.DICT if is_source and key == index == variables[0] else None
        case ast.DictComp():
            return None
    match node.elt:
        case ast.Name(key) if key == variables[0]:
            return Form.KEYS
        case ast.Tuple([ast.Name(key), ast.Name(value)]) if [key, value] == variables:
            return Form.ITEMS
    return None


def _after_iteration(start: Path, end: Path, keys: KeySet) -> Path:
    """The iteration only happens if the caller gave one of the keys, so it is certain only for them."""
    both = joined([start, end])
    names = dict(both.names)
    for name in names if end.alive else ():
        if (merged := both.view(name)) and (last := end.view(name)) and start.view(name):
            names[name] = merged.without(keys - last.may)
    return replace(start, names=names)
