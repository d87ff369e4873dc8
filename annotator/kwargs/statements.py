"""Follows the keywords through a function's statements, along every path."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field, replace

from typewright.annotator.kwargs import operations
from typewright.annotator.kwargs.calls import Calls
from typewright.annotator.kwargs.constants import KeyList
from typewright.annotator.kwargs.expressions import Expressions
from typewright.annotator.kwargs.loops import loop_variables, matched
from typewright.annotator.kwargs.model import Entry, Path, UseKind, View, joined
from typewright.index.symbols import Function, last_name

_WARNINGS = frozenset({"warn", "warning", "warn_explicit", "warning_once"})


@dataclass
class _Loop:
    breaks: list[Path] = field(default_factory=list)
    continues: list[Path] = field(default_factory=list)


class Statements(Expressions):
    """``exits`` has the path to each ``return``, and the keywords if they are what it returns."""

    def __init__(self, calls: Calls) -> None:
        super().__init__(calls)
        self.exits: list[tuple[Path, View | None, ast.Return | None]] = []
        self._loops = [_Loop()]
        self._closures: list[Function] = []

    def run(self) -> None:
        tracker, function = self.tracker, self.tracker.scope
        self._block(function.node.body)
        if tracker.path.alive:
            self.exits.append((tracker.path, None, None))
        exits, closures, all_states = self.exits, dict.fromkeys(self._closures), dict(tracker.all_states)
        for closure in closures:
            self._run_closure(closure, all_states)
        self.exits, tracker.scope = exits, function

    def _run_closure(self, closure: Function, all_states: dict[str, View]) -> None:
        """It may be called at any time or never, and so sees every state that a variable was ever in."""
        tracker = self.tracker
        tracker.scope, tracker.path, tracker.all_states, self.exits, self._closures = (
            closure,
            Path({}),
            {},
            [],
            [],
        )
        own = {*closure.parameters, *closure.body.stores} - closure.body.shared
        for name, view in all_states.items():
            tracker.bind(name, None if name in own else view)
        self.run()
        for _, returned, statement in self.exits:
            tracker.dict_escapes(returned, statement or closure.node, "returns it")

    def _block(self, block: list[ast.stmt]) -> None:
        for statement in block:
            if not self.tracker.path.alive:
                return
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        tracker = self.tracker
        match node:
            case ast.Expr(value):
                self.value(value)
            case ast.Assign(targets, value):
                self._assign(targets, value)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign([target], value)
            case ast.AugAssign(target, operator, value):
                self._augment(target, operator, value)
            case ast.Return(value):
                returned = self.value(value) if value else None
                self.exits.append((tracker.path, returned, node))
                tracker.path = tracker.path.ended
            case ast.If(test, body, orelse):
                self._branch(test, body, orelse)
            case ast.Assert(test, message):
                self._branch(test, [], [ast.Raise(message)])
            case ast.For() | ast.AsyncFor() | ast.While():
                self._loop(node)
            case ast.Try() | ast.TryStar():
                self._try(node)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                self._with(items, body)
            case ast.Match():
                self._match(node)
            case ast.Delete(targets):
                for deleted in targets:
                    self._delete(deleted)
            case ast.Break() | ast.Continue():
                loop = self._loops[-1]
                (loop.breaks if isinstance(node, ast.Break) else loop.continues).append(tracker.path)
                tracker.path = tracker.path.ended
            case ast.Raise():
                for part in ast.iter_child_nodes(node):
                    self.consume(part)
                tracker.path = tracker.path.ended
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._define(node)

    def _assign(self, targets: list[ast.expr], value: ast.expr) -> None:
        view = self.value(value)
        for target in targets:
            self._store(target, view, value)

    def _store(self, target: ast.expr, view: View | None = None, value: ast.expr | None = None) -> None:
        tracker = self.tracker
        if isinstance(target, ast.Name) and target.id not in tracker.scope.body.shared:
            tracker.bind(target.id, view)
            return
        tracker.dict_escapes(view, target, "stores it")
        match target:
            case ast.Tuple(elements) | ast.List(elements):
                for element in elements:
                    self._store(element)
            case ast.Starred(inner):
                self._store(inner)
            case ast.Subscript(holder, key):
                entry = tracker.entry(key)
                if not (held := self.value(holder)) or entry is None:
                    self.consume(key)
                if held:
                    operations.assign(tracker, held, entry, target, value)
            case ast.Attribute(holder):
                self.consume(holder)

    def _augment(self, target: ast.expr, operator: ast.operator, value: ast.expr) -> None:
        view = self.tracker.path.view(target.id) if isinstance(target, ast.Name) else None
        if view and isinstance(operator, ast.BitOr):
            self.update(view, [self.layer(value)], value)
        elif view and isinstance(operator, ast.Sub) and (known := self.tracker.key_list(value)):
            self._store(target, operations.narrowed(self.tracker, view, known, value, keep=False))
        else:
            self.tracker.dict_escapes(view, target, "combines it with something else")
            self.consume(target)
            self.consume(value)

    def _delete(self, target: ast.expr) -> None:
        if not isinstance(target, ast.Subscript):
            self._store(target)
            return
        view, entry = self.indexed(target.value, target.slice)
        if view and entry:
            if entry.key is not None:
                self.tracker.note(view, entry.key, UseKind.TESTED, target)
                self.tracker.need(view, [entry.key])
            operations.remove(self.tracker, view, entry.keys)

    def _branch(self, test: ast.expr, body: list[ast.stmt], orelse: list[ast.stmt]) -> None:
        tracker, start = self.tracker, self.tracker.path
        unknown_key_tests, uses = self.unknown_key_tests, len(tracker.uses)
        outcomes = self.test(test)
        is_check = self.unknown_key_tests > unknown_key_tests
        ends = []
        for tracker.path, block in zip(outcomes, (body, orelse), strict=True):
            given, escapes = tracker.path.needed - start.needed, len(tracker.escapes)
            self._block(block)
            if is_check and _raises_or_warns(block):
                del tracker.escapes[escapes:]
            if len(given) == 1 and _only_raises(block) and not isinstance(test, ast.BoolOp):
                tracker.uses[uses:] = [use for use in tracker.uses[uses:] if use.key not in given]
            ends.append(tracker.path)
        tracker.path = joined(ends)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        tracker = self.tracker
        self._loops.append(loop := _Loop())
        if isinstance(node, ast.While):
            self._repeat(node)
        elif (view := self.value(node.iter)) and (variables := loop_variables(view, node.target)):
            escapes = len(tracker.escapes)
            self.for_each_key(view, variables, node.body, lambda _: self._iteration(node.body))
            if _raises_or_warns(node.body):
                del tracker.escapes[escapes:]
            self._check_leftovers(node, view, variables)
        elif view or not (
            tracker.involves(node)
            and self.for_each_constant(node.iter, node.target, lambda: self._iteration(node.body))
        ):
            tracker.dict_escapes(view, node.iter, operations.ITERATES)
            self._store(node.target)
            self._repeat(node)
        self._loops.pop()
        self._block(node.orelse)
        tracker.path = joined([*loop.breaks, tracker.path])

    def _check_leftovers(self, node: ast.For | ast.AsyncFor, view: View, variables: list[str]) -> None:
        """A loop's variables outlive it, and code after it may use them."""
        body, end = self.tracker.scope.body, node.end_lineno or node.lineno
        for name in variables:
            later = [load for load in body.loads.get(name, ()) if load.lineno > end]
            if later and not any(getattr(store, "lineno", 0) > end for store in body.stores[name]):
                self.tracker.keys_escape(view.may, later[0], operations.ITERATES)

    def _iteration(self, body: list[ast.stmt]) -> bool:
        """Go through a loop's body once, and tell whether it can do anything but raise."""
        loop = self._loops[-1]
        ways_out = len(self.exits) + len(loop.breaks)
        self._block(body)
        self.tracker.path = joined([*loop.continues, self.tracker.path])
        loop.continues.clear()
        return self.tracker.path.alive or len(self.exits) + len(loop.breaks) > ways_out

    def _repeat(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        tracker = self.tracker
        for _ in range(2):  # the second pass sees what the first one left
            start = done = tracker.path
            if isinstance(node, ast.While):
                tracker.path, done = self.test(node.test)
            self._iteration(node.body)
            tracker.path = joined([start, tracker.path])
            if tracker.path.names == start.names:
                break
        tracker.path = replace(tracker.path, alive=done.alive)

    def _try(self, node: ast.Try | ast.TryStar) -> None:
        tracker, start = self.tracker, self.tracker.path
        self._block(node.body)
        interrupted = joined([start, replace(tracker.path, alive=True)])
        self._block(node.orelse)
        ends = [tracker.path]
        for handler in node.handlers:
            tracker.path = interrupted
            self._block(handler.body)
            ends.append(tracker.path)
        if node.finalbody:
            tracker.path = interrupted
            self._block(node.finalbody)
        tracker.path = joined(ends)
        self._block(node.finalbody)

    def _with(self, items: list[ast.withitem], body: list[ast.stmt]) -> None:
        for item in items:
            self.consume(item.context_expr)
            if item.optional_vars:
                self._store(item.optional_vars)
        start = self.tracker.path
        self._block(body)
        if any(last_name(item.context_expr) == "suppress" for item in items):
            self.tracker.path = joined([start, self.tracker.path])

    def _match(self, node: ast.Match) -> None:
        tracker = self.tracker
        entry = tracker.entry(node.subject) if tracker.involves(node.subject) else None
        ends, rest = [], tracker.path
        for case in node.cases:
            tracker.path, texts = rest, matched(case.pattern)
            if entry and texts:
                tracker.path, rest = self.is_among(entry, KeyList(tuple(texts), frozenset(texts)))
            elif isinstance(case.pattern, ast.MatchAs) and not (case.pattern.pattern or case.pattern.name):
                rest = rest.ended
            elif rest.alive:
                self.consume(node.subject)
            if case.guard and tracker.path.alive:
                tracker.path, refused = self.test(case.guard)
                rest = joined([rest, refused])
            self._block(case.body)
            ends.append(tracker.path)
        tracker.path = joined([*ends, rest])

    def _define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> None:
        tracker = self.tracker
        for part in ast.iter_child_nodes(node):
            if not isinstance(part, ast.stmt):
                self.consume(part)
        mentioned = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        for name in sorted(mentioned & tracker.path.names.keys()):
            held = tracker.path.names[name]
            keys = held.may if isinstance(held, View) else held.keys
            if isinstance(node, ast.ClassDef) or isinstance(held, Entry):
                tracker.keys_escape(keys, node, f"uses it in `{node.name}`")
            if isinstance(held, View):
                tracker.change(held, View.uncertain)
        bound = tracker.scope.bindings.get(node.name, ())
        self._closures += [found for found in bound if isinstance(found, Function) and found.node is node]


def _only_raises(block: list[ast.stmt]) -> bool:
    """Whether the block does nothing but raise."""
    return (
        bool(block)
        and isinstance(block[-1], ast.Raise)
        and all(isinstance(s, ast.Assign) for s in block[:-1])
    )


def _raises_or_warns(block: list[ast.stmt]) -> bool:
    """Whether the block ends in an error, or does nothing but give a warning."""
    if block and isinstance(block[-1], ast.Raise):
        return True
    acts = [statement for statement in block if not _is_bookkeeping(statement)]
    return bool(acts) and all(map(_is_warning, acts))


def _is_bookkeeping(statement: ast.stmt) -> bool:
    """An import, a jump, or the wording of a message."""
    if isinstance(statement, ast.Assign):
        return all(isinstance(target, ast.Name) for target in statement.targets)
    return isinstance(statement, ast.Continue | ast.Import | ast.ImportFrom)


def _is_warning(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(called, _, keywords)):
            return last_name(called) in _WARNINGS and all(k.arg not in (None, "extra") for k in keywords)
    return False
