"""The record of one walk through a function: where the keywords are, and what has happened to them."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import replace

from typewright.annotator.kwargs.constants import Constant, Constants, KeyList
from typewright.annotator.kwargs.keysets import KeySet, only
from typewright.annotator.kwargs.model import Entry, Escape, Located, Path, Summary, Use, UseKind, View
from typewright.index.bodies import ancestors
from typewright.index.symbols import Function


class Tracker:
    """``scope`` is the function being read, or one nested in it; ``path`` is the current point."""

    def __init__(self, scope: Function, constants: Constants) -> None:
        self.scope = scope
        self.path = Path({})
        self.uses: list[Use] = []
        self.escapes: list[Escape] = []
        self.reached: set[Function] = set()
        self.all_states: dict[str, View] = {}
        self._constants = constants
        self._watched: set[tuple[Function, str]] = set()
        self._involved: set[ast.AST] = set()

    def involves(self, node: ast.AST) -> bool:
        """Whether the node mentions a name that we follow. Everything else is passed over unread."""
        return node in self._involved

    @property
    def is_mentioned(self) -> bool:
        return bool(self._involved)

    def bind(self, name: str, value: View | Entry | None) -> None:
        if value is None and name not in self.path.names:
            return
        names = {other: held for other, held in self.path.names.items() if other != name}
        if value is not None:
            names[name] = value
            self._watch(name)
        if isinstance(value, View):
            self.all_states[name] = self.all_states.get(name, value).either(value)
        self.path = replace(self.path, names=names)

    def _watch(self, name: str) -> None:
        if (self.scope, name) not in self._watched:
            self._watched.add((self.scope, name))
            for load in self.scope.body.loads.get(name, ()):
                self._involved.update([load, *ancestors(load)])

    def change(self, view: View, how: Callable[[View], View]) -> None:
        """Change an object in place, under each name that it may have."""
        names = dict(self.path.names)
        for name, held in names.items():
            if isinstance(held, View) and held.origins & view.origins:
                names[name] = how(held) if held.origins == view.origins else held.either(how(held))
        self.path = replace(self.path, names=names)

    def constant(self, node: ast.expr) -> Constant | None:
        held = self.path.names.get(node.id) if isinstance(node, ast.Name) else None
        if held is not None:
            return held.key if isinstance(held, Entry) and not held.is_value else None
        return self._constants.value(self.scope, node)

    def key_list(self, node: ast.expr) -> KeyList | None:
        found = self.constant(node)
        return found if isinstance(found, KeyList) else None

    def entry(self, node: ast.expr) -> Entry | None:
        """The key that the expression is: a known string, or the variable of a loop over the keys."""
        held = self.path.names.get(node.id) if isinstance(node, ast.Name) else None
        if isinstance(held, Entry):
            return None if held.is_value else held
        text = self.constant(node)
        return Entry(only([text])) if isinstance(text, str) else None

    def note(
        self, view: View, key: str, kind: UseKind, node: Located, default: ast.expr | None = None
    ) -> None:
        self.accept(view, [Use(key, kind, self.scope, node, default, matters=kind is not UseKind.ASSIGNED)])

    def accept(self, view: View, uses: Iterable[Use]) -> None:
        for use in uses:
            if use.key in view.may and use.key in self.path.allowed:
                self.uses.append(replace(use, matters=False) if use.key in view.overwritten else use)

    def keys_escape(self, keys: KeySet, node: Located, what: str) -> None:
        self.escapes.append(Escape(keys & self.path.allowed, self.scope, node, what))

    def dict_escapes(self, view: View | None, node: Located, what: str) -> None:
        """The object itself goes where we cannot follow."""
        if view:
            self.keys_escape(view.may, node, what)
            self.change(view, View.uncertain)

    def need(self, view: View, keys: Iterable[str]) -> None:
        """From here on, the keys are known to be in the dict."""
        given = {key for key in keys if key in view.must and key not in view.filled}
        self.path = replace(self.path, needed=self.path.needed | given)

    def forbid(self, view: View, keys: KeySet) -> None:
        """From here on, the keys are known not to be in the dict."""
        self.path = replace(self.path, allowed=self.path.allowed - (keys & view.must))

    def apply_summary(self, view: View, summary: Summary, call: ast.Call) -> None:
        """The dict goes through a function that does what the summary says."""
        self.accept(view, (use for use in summary.uses if use.key in summary.allowed))
        for escape in summary.escapes:
            keys = escape.keys & summary.allowed & view.may & self.path.allowed
            if keys.is_infinite:
                self.escapes.append(replace(escape, keys=keys, via=call))
                break
        self.forbid(view, ~summary.allowed)
        self.need(view, summary.needed)
        self.reached |= summary.reached
