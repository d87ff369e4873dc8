"""Calls that receive the keywords: spread with ``**``, or as one argument of a helper."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from typewright.annotator.kwargs.constants import Arguments, Constant, Listing
from typewright.annotator.kwargs.declared import keywords_of
from typewright.annotator.kwargs.keysets import EVERY_KEY, only
from typewright.annotator.kwargs.model import Form, Summary, View, either, joined
from typewright.annotator.kwargs.targets import Receiver, Target, Targets
from typewright.annotator.kwargs.trail import Trail
from typewright.index.calls import Callee, bind
from typewright.index.symbols import Parameter, dotted_name, last_name


@dataclass(frozen=True, slots=True)
class Question:
    """What does a function do with the keywords, when they arrive in this parameter?"""

    parameter: Parameter
    receiver: Receiver | None = None
    form: Form = Form.DICT
    arguments: Arguments = ()


@dataclass(frozen=True)
class Handover:
    trail: Trail
    targets: Targets
    ask: Callable[[Question], Summary]
    receiver: Receiver | None

    def call(self, call: ast.Call, views: Mapping[ast.expr, View]) -> View | None:
        """``views`` are the arguments that hold the keywords. The result is what comes back of them."""
        trail = self.trail
        is_partial = last_name(call.func) == "partial" and bool(call.args) and call.args[0] not in views
        made = (
            ast.copy_location(ast.Call(call.args[0], call.args[1:], call.keywords), call)
            if is_partial
            else call
        )
        routes = self.targets.routes(trail.scope, made, self.receiver)
        if routes is None:
            for argument, view in views.items():
                self._lose(made, argument, view)
            return None
        start, ends, results = trail.path, [], []
        for route in routes:
            trail.path = start
            for target in route:
                results += [self._give(target, made, argument, view) for argument, view in views.items()]
            ends.append(trail.path)
        if is_partial:  # the call is still to come, with more arguments
            trail.path = replace(joined(ends), needed=start.needed)
            trail.lose(either(results), call, "hands it to a function that returns it")
            return None
        trail.path = joined(ends)
        return either(results)

    def _lose(self, call: ast.Call, argument: ast.expr, view: View) -> None:
        name = f"`{dotted_name(call.func) or last_name(call.func) or '...'}`"
        if _is_spread(call, argument):
            self.trail.leak(view.may, call, f"passes it to {name}, whose keywords are not known")
        else:
            self.trail.lose(view, call, f"hands it to {name}")

    def _give(self, target: Target, call: ast.Call, argument: ast.expr, view: View) -> View | None:
        if _is_spread(call, argument):
            return self._spread(target, call, view)
        callee = target.callee
        taker = next((p for p, given in bind(callee, call) if given is argument), None) if callee else None
        if callee is None or taker is None or taker.is_variadic or callee.function.module.is_stub:
            self._lose(call, argument, view)
            return None
        summary = self.ask(Question(taker, target.receiver, view.form, self._constants(callee, call)))
        self.trail.undergo(view, summary, call)
        if left := summary.left:
            self.trail.change(view, lambda held: replace(held.then(left), form=held.form))
        if summary.returned is None:
            return None
        result = view.then(summary.returned)
        return result if left and left.origins == summary.returned.origins else result.copied(call)

    def _spread(self, target: Target, call: ast.Call, view: View) -> View | None:
        trail = self.trail
        starred = [isinstance(argument, ast.Starred) for argument in call.args]
        placed = [each for each in target.parameters if each.positional][: starred.count(False)]
        supplied = only([*(p.use.key for p in placed if p.use), *(k.arg for k in call.keywords if k.arg)])
        trail.forbid(view, supplied)
        view = view.without(supplied).filling(supplied)
        if sum(keyword.arg is None for keyword in call.keywords) > 1:
            view = view.filling(EVERY_KEY)
        named = [(each.use, each) for each in target.parameters if each.use]
        trail.accept(view, (use for use, _ in named))
        trail.need(view, (use.key for use, p in named if p.required and not (p.positional and any(starred))))
        view = view.without(only(use.key for use, _ in named))
        keywords = keywords_of(target.callee.function) if target.callee else None
        if keywords is None:
            trail.forbid(view, EVERY_KEY)
            return None
        trail.reached.add(keywords.function)
        summary = self.ask(Question(keywords, target.receiver))
        trail.undergo(view, summary, call)
        return summary.returned and view.then(summary.returned).copied(call)

    def _constants(self, callee: Callee, call: ast.Call) -> Arguments:
        """The keys and lists of keys that a helper is given beside the dict."""
        given = {parameter.name: self.trail.constant(value) for parameter, value in bind(callee, call)}
        found: dict[str, Constant] = {name: value for name, value in given.items() if value is not None}
        is_plain = all(k.arg for k in call.keywords) and not any(
            isinstance(a, ast.Starred) for a in call.args
        )
        for parameter in callee.parameters if is_plain else ():
            match parameter.default:
                case ast.Constant(None) | ast.Tuple([]) | ast.List([]) if parameter.name not in given:
                    found[parameter.name] = Listing((), frozenset())
        return tuple(
            (name, value) for name, value in found.items() if not callee.function.parameters[name].is_variadic
        )


def _is_spread(call: ast.Call, argument: ast.expr) -> bool:
    return any(keyword.arg is None and keyword.value is argument for keyword in call.keywords)
