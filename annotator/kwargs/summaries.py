"""A summary of what each function does with the keywords that reach it, computed once.

    def get(url, **kw):
        timeout = kw.pop("timeout", None)
        return send(url, **kw)      # def send(url, *, verify): ...

``statements.py`` interprets the body with ``kw`` as a set of possible keys, and asks here about each callee
that has a ``**kwargs`` of its own. The summary of ``get`` uses ``timeout`` and ``verify``, needs
``verify`` and allows no other key. Storing ``kw`` would be an escape, which leaves it open.
"""

from __future__ import annotations

import ast
from dataclasses import replace

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.kwargs.callees import Callees
from typewright.annotator.kwargs.calls import Calls, Query
from typewright.annotator.kwargs.constants import Constants
from typewright.annotator.kwargs.declared import TypedDicts, keywords_of
from typewright.annotator.kwargs.keysets import EVERY_KEY, KeySet, only
from typewright.annotator.kwargs.model import Escape, Path, Summary, Use, UseKind, View, either, joined
from typewright.annotator.kwargs.statements import Statements
from typewright.annotator.kwargs.tracker import Tracker
from typewright.index.symbols import Function, Kind, Parameter

# A name that no program can use, under which we track the caller's own dict.
_ORIGINAL = ""
# Each call that is followed takes some twenty of Python's own thousand stack frames.
_LONGEST_CHAIN = 30
_READS_ALL_VARIABLES = frozenset({"locals", "vars"})
_RUNS_TEXT = frozenset({"eval", "exec"})


class _ChainTooLong(Exception):
    """Abandons every query in progress, so that no answer is kept which holds only for one caller."""


class Summaries:
    def __init__(self, knowledge: Knowledge, typed_dicts: TypedDicts) -> None:
        self._knowledge = knowledge
        self._typed_dicts = typed_dicts
        self.callees = Callees(knowledge)
        self._answers: dict[Query, Summary] = {}
        self._bodies: dict[Function, Summary] = {}
        # Answers that depend on a query still in progress hold only until that one is answered.
        self._in_progress: dict[Query, list[Query]] = {}
        self._depends_on: dict[Query, set[Query]] = {}
        # The longest chain of calls below each query: a kept answer counts as deep as a fresh one.
        self._chains: dict[Query, frozenset[Query]] = {}

    def of_body(self, function: Function) -> Summary:
        """What the function does with its own ``**kwargs``, whatever its annotation says."""
        if function not in self._bodies:
            keywords = keywords_of(function)
            assert keywords is not None
            try:
                summary = self._computed(Query(keywords))
            except _ChainTooLong:
                summary = _unknown(keywords, "passes it to code that is too many calls away to be followed")
            except RecursionError:
                summary = _unknown(keywords, "is nested too deeply to be followed")
            for abandoned in reversed(list(self._in_progress)):
                self._finish(abandoned)
            if summary.returned and summary.returned_at:
                escape = Escape(summary.returned.may, function, summary.returned_at, "returns it")
                summary = replace(summary, escapes=(*summary.escapes, escape))
            self._bodies[function] = summary
        return self._bodies[function]

    def _ask(self, query: Query) -> Summary:
        asking = list(self._in_progress)
        if query in self._in_progress:
            self._depends_on[asking[-1]].add(query)
            return Summary()
        if query not in self._answers:
            if len(asking) >= _LONGEST_CHAIN:
                raise _ChainTooLong
            self._answers[query] = self._as_declared(query.parameter, self._computed(query))
        chain = self._chains[query] | {query}
        if len(chain.union(asking)) > _LONGEST_CHAIN:
            raise _ChainTooLong
        self._chains[asking[-1]] = max(self._chains[asking[-1]], chain, key=len)
        for earlier in self._depends_on[query] & self._in_progress.keys():
            self._in_progress[earlier].append(query)
            self._depends_on[asking[-1]].add(earlier)
        return self._answers[query]

    def _computed(self, query: Query) -> Summary:
        self._in_progress[query], self._depends_on[query], self._chains[query] = [], set(), frozenset()
        summary = self._read(query)
        self._finish(query)
        return summary

    def _finish(self, query: Query) -> None:
        for provisional in self._in_progress.pop(query):
            self._answers.pop(provisional, None)

    def _read(self, query: Query) -> Summary:
        parameter, function = query.parameter, query.parameter.function
        if function.module.is_stub:
            return _unknown(parameter, "takes any keyword")
        is_own = parameter.kind is Kind.VAR_KEYWORD
        keys = ~named_parameters(function) if is_own else EVERY_KEY
        view = View(frozenset({parameter.node}), query.form, keys, keys)
        tracker = Tracker(function, Constants(self._knowledge.index, function, query.arguments))
        tracker.bind(parameter.name, view)
        tracker.bind(_ORIGINAL, view)
        if call := _reads_all_variables(function):
            tracker.dict_escapes(view, call, f"reaches it through `{ast.unparse(call.func)}()`")
        walk = Statements(Calls(tracker, self.callees, self._ask, query.receiver))
        walk.run()
        documented = self._knowledge.documentation.keywords(function) if is_own else {}
        uses = [Use(key, UseKind.DOCUMENTED, function, parameter.node) for key in documented if key in keys]
        escapes = tracker.escapes
        if not walk.exits or _awaits_overrides(function):
            escapes.append(Escape(keys, function, parameter.node, "leaves it to other implementations"))
        elif is_own and not (uses or tracker.uses or tracker.is_mentioned):
            escapes.append(Escape(keys, function, parameter.node, "takes any keyword and ignores it"))
        end = joined([path for path, _, _ in walk.exits] or [Path({})])
        return Summary(
            tuple(dict.fromkeys([*tracker.uses, *uses])),
            tuple(escape for escape in escapes if escape.keys.is_infinite),
            end.allowed,
            end.needed,
            end.view(_ORIGINAL),
            either(returned for _, returned, _ in walk.exits),
            next((statement for _, returned, statement in walk.exits if returned), None),
            frozenset(tracker.reached),
        )

    def _as_declared(self, parameter: Parameter, summary: Summary) -> Summary:
        """Callers are held to an existing ``Unpack``, even where the body would take more."""
        is_own = parameter.kind is Kind.VAR_KEYWORD
        declared = self._typed_dicts.unpacked_by(parameter.function) if is_own else None
        if declared is None:
            return summary
        is_all_we_know = summary.open_escape is not None
        uses = [
            Use(name, UseKind.DECLARED, field.scope, field.node, type=field.key.type, matters=is_all_we_know)
            for name, field in declared.fields.items()
        ]
        required = {name for name, field in declared.fields.items() if field.key.required}
        return replace(summary, uses=(*uses, *summary.uses), escapes=(), needed=summary.needed | required)


def named_parameters(function: Function) -> KeySet:
    """The keywords that never reach the function's ``**kwargs``."""
    return only(p.name for p in function.parameters.values() if p.kind.takes_keyword)


def _awaits_overrides(function: Function) -> bool:
    """Whether it is a method with nothing but a docstring, ``pass`` or ``...``, or is marked abstract."""
    body = function.node.body
    idle = (
        isinstance(s, ast.Pass) or (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))
        for s in body
    )
    return function.owner is not None and ("abstractmethod" in function.decorator_names or all(idle))


def _reads_all_variables(function: Function) -> ast.Call | None:
    for call in function.body.calls:
        match call:
            case ast.Call(ast.Name(name), []) if name in _READS_ALL_VARIABLES:
                return call
            case ast.Call(ast.Name(name), [_]) if name in _RUNS_TEXT:
                return call
    return None


def _unknown(parameter: Parameter, why: str) -> Summary:
    left = View(frozenset({parameter.node})).uncertain()
    return Summary(escapes=(Escape(EVERY_KEY, parameter.function, parameter.node, why),), left=left)
