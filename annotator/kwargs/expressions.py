"""Follows the keywords through expressions. Whatever is not understood here counts as an escape."""

from __future__ import annotations

import ast
from dataclasses import replace

from typewright.annotator.kwargs import operations
from typewright.annotator.kwargs.calls import Calls
from typewright.annotator.kwargs.constants import KeyList
from typewright.annotator.kwargs.keysets import EVERY_KEY
from typewright.annotator.kwargs.loops import Loops
from typewright.annotator.kwargs.model import Entry, Form, UseKind, View, either, joined
from typewright.index.bodies import parent
from typewright.index.symbols import Function, Variable, dotted_name, last_name

_COPIERS = frozenset({"copy", "deepcopy", "copy.copy", "copy.deepcopy"})
_DICT_MAKERS = frozenset({"dict", "OrderedDict", "collections.OrderedDict"})
_COLLECTORS = frozenset({"list", "tuple", "set", "frozenset", "sorted", "reversed"})
_FORMS = {"keys": Form.KEYS, "items": Form.ITEMS}
_ESCAPE_REASONS: dict[type[ast.AST], str] = {
    **dict.fromkeys([ast.FormattedValue, ast.BinOp], "formats or combines it as a whole"),
    **dict.fromkeys([ast.Assign, ast.AnnAssign, ast.Tuple, ast.List, ast.Dict], "stores it"),
    **dict.fromkeys([ast.Yield, ast.YieldFrom], "yields it"),
}


class Expressions(Loops):
    def __init__(self, calls: Calls) -> None:
        self.tracker = calls.tracker
        self._calls = calls

    def consume(self, node: ast.AST) -> None:
        if not self.tracker.involves(node):
            return
        if isinstance(node, ast.expr):
            self.tracker.dict_escapes(
                self.value(node), node, _ESCAPE_REASONS.get(type(parent(node) or node), "uses it as a whole")
            )
        else:
            self._consume_parts(node)

    def _consume_parts(self, node: ast.AST) -> None:
        for part in ast.iter_child_nodes(node):
            self.consume(part)

    def value(self, node: ast.expr) -> View | None:
        tracker = self.tracker
        if not tracker.involves(node):
            return None
        match node:
            case ast.Name(name):
                return self._name(node, tracker.path.names.get(name))
            case ast.Call():
                return self._call(node)
            case ast.Subscript(holder, key):
                view, entry = self.indexed(holder, key)
                if view and entry:
                    operations.index(tracker, view, entry, node)
            case ast.Compare(_, [_]) | ast.UnaryOp(ast.Not()):
                tracker.path = joined(self.test(node))
            case ast.BoolOp(ast.Or(), [first, ast.Dict([])]):
                return self.value(first)
            case ast.BoolOp(_, [first, *others]):
                views = [self.value(first)]
                for other in others:
                    views.append(self.value_if_evaluated(other))
                return either(views)
            case ast.IfExp(test, one, other):
                views, ends = [], []
                for tracker.path, branch in zip(self.test(test), (one, other), strict=True):
                    views += [self.value(branch)] if tracker.path.alive else []
                    ends.append(tracker.path)
                tracker.path = joined(ends)
                return either(views)
            case ast.NamedExpr(ast.Name(name), inner):
                tracker.bind(name, view := self.value(inner))
                return view
            case ast.Await(inner):
                return self.value(inner)
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                return operations.merged(tracker, [self.layer(value, key) for key, value in pairs], node)
            case ast.BinOp(left, ast.BitOr(), right):
                return operations.merged(tracker, [self.layer(left), self.layer(right)], node)
            case ast.BinOp(left, ast.Sub() | ast.BitAnd() as operator, right) if known := tracker.key_list(
                right
            ):
                view = self.value(left)
                return view and operations.narrowed(
                    tracker, view, known, node, keep=isinstance(operator, ast.BitAnd)
                )
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self.comprehension(node)
            case ast.Lambda(given, body):
                for default in filter(None, [*given.defaults, *given.kw_defaults]):
                    self.consume(default)
                with self.nested_scope(arg.arg for arg in ast.walk(given) if isinstance(arg, ast.arg)):
                    self.consume(body)
            case _:
                self._consume_parts(node)
        return None

    def value_if_evaluated(self, node: ast.expr) -> View | None:
        """Evaluate an expression that may be skipped."""
        start = self.tracker.path
        view = self.value(node)
        self.tracker.path = joined([start, self.tracker.path])
        return view

    def indexed(self, holder: ast.expr, key: ast.expr) -> tuple[View | None, Entry | None]:
        """The two sides of ``holder[key]``, where the first is the keywords."""
        view = self.value(holder)
        entry = self.tracker.entry(key) if view and view.form is Form.DICT else None
        if entry is None:
            self.consume(key)
            self.tracker.dict_escapes(view, key, operations.BY_VARIABLE)
        return view, entry

    def layer(self, value: ast.expr, key: ast.expr | None = None) -> View | KeyList | None:
        """A dict that goes into a merge or, with ``key``, one item."""
        if key is None:
            view = self.value(value)
            return replace(view, form=Form.DICT) if view else self.tracker.key_list(value)
        self.consume(key)
        self.consume(value)
        text = self.tracker.constant(key)
        return KeyList((text,), frozenset({text}), ((text, value),)) if isinstance(text, str) else None

    def _layers(self, call: ast.Call) -> list[View | KeyList | None]:
        named = [(k.value, None if k.arg is None else ast.Constant(k.arg)) for k in call.keywords]
        return [self.layer(value, key) for value, key in [*((given, None) for given in call.args), *named]]

    def _name(self, node: ast.Name, held: View | Entry | None) -> View | None:
        if not isinstance(held, Entry):
            return held
        if held.key is None:
            self.tracker.keys_escape(
                held.keys, node, operations.ITERATES if held.is_value else "goes through its keys"
            )
        elif held.is_value:
            self.tracker.note(View(frozenset()), held.key, UseKind.READ, node)
        return None

    def _call(self, call: ast.Call) -> View | None:
        tracker, name = self.tracker, dotted_name(call.func)
        match call:
            case _ if name in _DICT_MAKERS:
                return operations.merged(tracker, self._layers(call), call)
            case ast.Call(_, [given], []) if name in _COPIERS or name in _COLLECTORS:
                view = self.value(given)
                as_keys = view and view.form is Form.DICT and name in _COLLECTORS
                return view and view.copied(call, Form.KEYS if as_keys else None)
            case ast.Call(_, [_, given]) if name in ("cast", "typing.cast"):
                return self.value(given)
            case ast.Call(ast.Name("isinstance"), [given, _]):
                self.value(given)
                return None
            case ast.Call(ast.Name("bool"), [_]) | ast.Call(
                ast.Name("any" | "all"), [ast.GeneratorExp() | ast.ListComp()]
            ):
                tracker.path = joined(self.test(call))
                return None
            case ast.Call(ast.Attribute(holder, method)):
                if view := self.value(holder):
                    return self._method(view, method, call)
                if (
                    method == "update"
                    and isinstance(holder, ast.Name)
                    and (made := _own_dict(tracker.scope, holder))
                ):
                    if result := operations.merged(
                        tracker, [None, tracker.key_list(made), *self._layers(call)], call
                    ):
                        tracker.bind(holder.id, result)
                    return None
            case _:
                self.consume(call.func)
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        views = {argument: view for argument in arguments if (view := self.value(argument))}
        return self._calls.call(call, views) if views else None

    def _method(self, view: View, method: str, call: ast.Call) -> View | None:
        tracker, is_dict = self.tracker, view.form is Form.DICT
        match method, call.args:
            case "get" | "pop" | "setdefault", [key, *default] if is_dict:
                for fallback in default:
                    self.consume(fallback)
                if entry := tracker.entry(key):
                    operations.call_with_key(tracker, view, method, entry, call)
                else:
                    self.consume(key)
                    tracker.dict_escapes(view, call, operations.BY_VARIABLE)
            case "copy" | "keys" | "items", []:
                return view.copied(call, _FORMS.get(method))
            case "difference" | "intersection", [other] if known := tracker.key_list(other):
                return operations.narrowed(tracker, view, known, call, keep=method == "intersection")
            case "clear", []:
                operations.remove(tracker, view, EVERY_KEY)
            case "update", _ if is_dict:
                self.update(view, self._layers(call), call)
            case _:
                for part in [*call.args, *call.keywords]:
                    self.consume(part)
                tracker.dict_escapes(
                    view, call, operations.ITERATES if method == "values" else f"calls `{method}` on it"
                )
        return None

    def update(self, view: View, layers: list[View | KeyList | None], node: ast.expr) -> None:
        for layer in layers:
            for key, value in layer.values if isinstance(layer, KeyList) else ():
                self.tracker.note(view, key, UseKind.ASSIGNED, node, value)
        result = operations.merged(self.tracker, [view, *layers], node) or view
        self.tracker.change(view, lambda held: replace(result, origins=held.origins))


def _own_dict(scope: Function, name: ast.Name) -> ast.expr | None:
    """What made the dict in a local variable, provided that nothing else can have seen it so far."""
    bound = scope.bindings.get(name.id, [])
    if len(bound) != 1 or name.id in scope.parameters or name.id in scope.body.shared:
        return None
    match bound[0]:
        case Variable(statement=ast.Assign([_], made) | ast.AnnAssign(value=ast.expr() as made)):
            is_new = isinstance(made, ast.Dict) or (
                isinstance(made, ast.Call) and last_name(made) in _DICT_MAKERS | _COPIERS
            )
            earlier = (parent(load) for load in scope.body.loads[name.id] if load.lineno < name.lineno)
            if is_new and all(map(_keeps_no_reference, earlier)):
                return made
    return None


def _keeps_no_reference(use: ast.AST | None) -> bool:
    if isinstance(use, ast.Call):
        return dotted_name(use.func) in _COLLECTORS
    return isinstance(use, ast.Subscript | ast.Attribute | ast.Compare)
