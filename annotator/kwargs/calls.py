"""Calls that receive the keywords: spread with ``**``, or as one argument of a helper."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from typewright.annotator.kwargs.callees import Callees, Receiver, Target
from typewright.annotator.kwargs.constants import Arguments, Constant, KeyList
from typewright.annotator.kwargs.declared import keywords_of
from typewright.annotator.kwargs.keysets import EVERY_KEY, only
from typewright.annotator.kwargs.model import Form, Summary, View, either, joined
from typewright.annotator.kwargs.tracker import Tracker
from typewright.index.calls import Callee, bind, has_starred_arguments
from typewright.index.symbols import Parameter, dotted_name, last_name


@dataclass(frozen=True, slots=True)
class Query:
    """What does a function do with the keywords, when they arrive in this parameter?"""

    parameter: Parameter
    receiver: Receiver | None = None
    form: Form = Form.DICT
    arguments: Arguments = ()


@dataclass(frozen=True)
class Calls:
    tracker: Tracker
    callees: Callees
    ask: Callable[[Query], Summary]
    receiver: Receiver | None

    def call(self, call: ast.Call, views: Mapping[ast.expr, View]) -> View | None:
        """``views`` are the arguments that hold the keywords. The result is what comes back of them."""
        tracker = self.tracker
        is_partial = last_name(call.func) == "partial" and bool(call.args) and call.args[0] not in views
        made = (
            ast.copy_location(ast.Call(call.args[0], call.args[1:], call.keywords), call)
            if is_partial
            else call
        )
        routes = self.callees.routes(tracker.scope, made, self.receiver)
        if routes is None:
            for argument, view in views.items():
                self._escape(made, argument, view)
            return None
        start, ends, results = tracker.path, [], []
        for route in routes:
            tracker.path = start
            for target in route:
                results += [self._give(target, made, argument, view) for argument, view in views.items()]
            ends.append(tracker.path)
        if is_partial:  # the call is still to come, with more arguments
            tracker.path = replace(joined(ends), needed=start.needed)
            tracker.dict_escapes(either(results), call, "hands it to a function that returns it")
            return None
        tracker.path = joined(ends)
        return either(results)

    def _escape(self, call: ast.Call, argument: ast.expr, view: View) -> None:
        name = f"`{dotted_name(call.func) or last_name(call.func) or '...'}`"
        if _is_spread(call, argument):
            self.tracker.keys_escape(view.may, call, f"passes it to {name}, whose keywords are not known")
        else:
            self.tracker.dict_escapes(view, call, f"hands it to {name}")

    def _give(self, target: Target, call: ast.Call, argument: ast.expr, view: View) -> View | None:
        if _is_spread(call, argument):
            return self._spread(target, call, view)
        callee = target.callee
        parameter = (
            next((p for p, given in bind(callee, call) if given is argument), None) if callee else None
        )
        if callee is None or parameter is None or parameter.is_variadic or callee.function.module.is_stub:
            self._escape(call, argument, view)
            return None
        summary = self.ask(Query(parameter, target.receiver, view.form, self._constants(callee, call)))
        self.tracker.apply_summary(view, summary, call)
        if left := summary.left:
            self.tracker.change(view, lambda held: replace(held.then(left), form=held.form))
        if summary.returned is None:
            return None
        result = view.then(summary.returned)
        return result if left and left.origins == summary.returned.origins else result.copied(call)

    def _spread(self, target: Target, call: ast.Call, view: View) -> View | None:
        tracker = self.tracker
        placed = [parameter for parameter, _ in bind(target, call) if parameter.kind.takes_keyword]
        supplied = only([*(p.name for p in placed), *(k.arg for k in call.keywords if k.arg)])
        tracker.forbid(view, supplied)
        view = view.without(supplied).filling(supplied)
        if sum(keyword.arg is None for keyword in call.keywords) > 1:
            view = view.filling(EVERY_KEY)
        receiver = target.callee and target.callee.function.receiver
        named = [each for each in target.parameters if each.kind.takes_keyword and each is not receiver]
        has_star = any(isinstance(argument, ast.Starred) for argument in call.args)
        tracker.accept(view, map(self.callees.use_of, named))
        tracker.need(
            view, (p.name for p in named if p.default is None and not (p.is_positional and has_star))
        )
        view = view.without(only(each.name for each in named))
        keywords = keywords_of(target.callee.function) if target.callee else None
        if keywords is None:
            tracker.forbid(view, EVERY_KEY)
            return None
        tracker.reached.add(keywords.function)
        summary = self.ask(Query(keywords, target.receiver))
        tracker.apply_summary(view, summary, call)
        return summary.returned and view.then(summary.returned).copied(call)

    def _constants(self, callee: Callee, call: ast.Call) -> Arguments:
        """The keys and lists of keys that a helper is given beside the dict."""
        given = {parameter.name: self.tracker.constant(value) for parameter, value in bind(callee, call)}
        found: dict[str, Constant] = {name: value for name, value in given.items() if value is not None}
        for parameter in () if has_starred_arguments(call) else callee.parameters:
            match parameter.default:
                case ast.Constant(None) | ast.Tuple([]) | ast.List([]) if parameter.name not in given:
                    found[parameter.name] = KeyList((), frozenset())
        return tuple(
            (name, value) for name, value in found.items() if not callee.function.parameters[name].is_variadic
        )


def _is_spread(call: ast.Call, argument: ast.expr) -> bool:
    return any(keyword.arg is None and keyword.value is argument for keyword in call.keywords)
