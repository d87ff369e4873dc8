"""What each function does with the keywords that reach it, worked out once and kept."""

from __future__ import annotations

import ast
from dataclasses import replace

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.kwargs.constants import Constants
from typewright.annotator.kwargs.declared import TypedDicts, keywords_of
from typewright.annotator.kwargs.handover import Handover, Question
from typewright.annotator.kwargs.keysets import EVERY_KEY, KeySet, only
from typewright.annotator.kwargs.model import How, Leak, Path, Summary, Use, View, either, joined
from typewright.annotator.kwargs.statements import Statements
from typewright.annotator.kwargs.targets import Targets
from typewright.annotator.kwargs.trail import Trail
from typewright.index.symbols import Function, Kind, Parameter

# A name that no program can use, under which we keep sight of the caller's own dict.
_ORIGINAL = ""
_LONGEST_CHAIN = 30
_READS_ALL_VARIABLES = frozenset({"locals", "vars"})
_RUNS_TEXT = frozenset({"eval", "exec"})


class Flow:
    def __init__(self, knowledge: Knowledge, typed_dicts: TypedDicts) -> None:
        self._knowledge = knowledge
        self._typed_dicts = typed_dicts
        self.targets = Targets(knowledge)
        self._answers: dict[Question, Summary] = {}
        self._bodies: dict[Function, Summary] = {}
        # Answers that lean on a question still being worked out hold only until that one is answered.
        self._open_questions: dict[Question, list[Question]] = {}
        self._leans_on: dict[Question, set[Question]] = {}

    def of_body(self, function: Function) -> Summary:
        """What the function does with its own ``**kwargs``, whatever its annotation says."""
        if function not in self._bodies:
            keywords = keywords_of(function)
            assert keywords is not None
            try:
                summary = self._worked_out(Question(keywords))
            except RecursionError:
                self._open_questions.clear()
                summary = _unknown(keywords, "is nested too deeply to be followed")
            if summary.returned and summary.returned_at:
                leak = Leak(summary.returned.may, function, summary.returned_at, "returns it")
                summary = replace(summary, leaks=(*summary.leaks, leak))
            self._bodies[function] = summary
        return self._bodies[function]

    def _ask(self, question: Question) -> Summary:
        asking = list(self._open_questions)
        if question in self._open_questions:
            self._leans_on[asking[-1]].add(question)
            return Summary()
        if len(asking) >= _LONGEST_CHAIN:
            return _unknown(question.parameter, "is too many calls away to be followed")
        if question not in self._answers:
            self._answers[question] = self._as_declared(question.parameter, self._worked_out(question))
        for earlier in self._leans_on[question] & self._open_questions.keys():
            self._open_questions[earlier].append(question)
            self._leans_on[asking[-1]].add(earlier)
        return self._answers[question]

    def _worked_out(self, question: Question) -> Summary:
        self._open_questions[question], self._leans_on[question] = [], set()
        summary = self._read(question)
        for provisional in self._open_questions.pop(question):
            self._answers.pop(provisional, None)
        return summary

    def _read(self, question: Question) -> Summary:
        parameter, function = question.parameter, question.parameter.function
        if function.module.is_stub:
            return _unknown(parameter, "takes any keyword")
        is_own = parameter.kind is Kind.VAR_KEYWORD
        keys = ~named_parameters(function) if is_own else EVERY_KEY
        view = View(frozenset({parameter.node}), question.form, keys, keys)
        trail = Trail(function, Constants(self._knowledge.index, function, question.arguments))
        trail.bind(parameter.name, view)
        trail.bind(_ORIGINAL, view)
        if call := _reads_all_variables(function):
            trail.lose(view, call, f"reaches it through `{ast.unparse(call.func)}()`")
        walk = Statements(Handover(trail, self.targets, self._ask, question.receiver))
        walk.run()
        documented = self._knowledge.documentation.keywords(function) if is_own else {}
        uses = [Use(key, How.DOCUMENTED, function, parameter.node) for key in documented if key in keys]
        leaks = trail.leaks
        if not walk.exits or _awaits_overrides(function):
            leaks.append(Leak(keys, function, parameter.node, "leaves it to other implementations"))
        elif is_own and not (uses or trail.uses or trail.is_mentioned):
            leaks.append(Leak(keys, function, parameter.node, "takes any keyword and ignores it"))
        end = joined([path for path, _, _ in walk.exits] or [Path({})])
        return Summary(
            tuple(dict.fromkeys([*trail.uses, *uses])),
            tuple(leak for leak in leaks if leak.keys.endless),
            end.allowed,
            end.needed,
            end.view(_ORIGINAL),
            either(returned for _, returned, _ in walk.exits),
            next((statement for _, returned, statement in walk.exits if returned), None),
            frozenset(trail.reached),
        )

    def _as_declared(self, parameter: Parameter, summary: Summary) -> Summary:
        """Callers are held to an existing ``Unpack``, even where the body would take more."""
        is_own = parameter.kind is Kind.VAR_KEYWORD
        declared = self._typed_dicts.unpacked_by(parameter.function) if is_own else None
        if declared is None:
            return summary
        is_all_we_know = summary.opening is not None
        uses = [
            Use(name, How.DECLARED, field.scope, field.node, type=field.key.type, matters=is_all_we_know)
            for name, field in declared.fields.items()
        ]
        required = {name for name, field in declared.fields.items() if field.key.required}
        return replace(summary, uses=(*uses, *summary.uses), leaks=(), needed=summary.needed | required)


def named_parameters(function: Function) -> KeySet:
    """The keywords that never reach the function's ``**kwargs``."""
    return only(p.name for p in function.parameters.values() if p.kind in (Kind.ORDINARY, Kind.KEYWORD_ONLY))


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
    return Summary(leaks=(Leak(EVERY_KEY, parameter.function, parameter.node, why),), left=left)
