"""``--revise``: a slot whose annotation may change is an open slot with a previous type.

The previous type is first widened by what refutes it. The solver's answer then fills in its ``Any``, and
changes nothing else of it. Where verification refuses the outcome, the previous type stays.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.evidence import EvidenceKind
from typewright.annotator.model.plan import (
    Bare,
    Confidence,
    Conversion,
    Decision,
    Plan,
    Slot,
    VariableSlot,
)
from typewright.annotator.solve.any_slots import replacement
from typewright.annotator.solve.correcting import corrected
from typewright.annotator.solve.refuted import is_refuted, unrefuted
from typewright.annotator.solve.selection import Selection
from typewright.annotator.traces.observations import Observations
from typewright.index.bodies import ancestors
from typewright.index.symbols import Function, Kind, Module, Scope, last_name
from typewright.index.type_comments import TypeComments
from typewright.types import ANY, Type
from typewright.types.filling import has_any

# A type value leaves these out, so writing it again would lose them.
_NOT_IN_TYPES = re.compile(r"\b(Annotated|ClassVar|Final|InitVar|LiteralString|TypeAlias)\b")


class Revision:
    """The existing annotations and type comments that one planner may change."""

    def __init__(self, knowledge: Knowledge, observations: Observations | None, selection: Selection) -> None:
        self._knowledge, self._observations, self._selection = knowledge, observations, selection
        self._previous: dict[Slot, Type] = {}
        self._widened: dict[Slot, Decision] = {}
        self.conversions: list[Conversion] = []

    def convert_signature(self, function: Function, refused: Iterable[Conversion]) -> Conversion | None:
        """Plan annotations for its type comments, if all of them can be written."""
        knowledge = self._knowledge
        comments, nodes, faults = knowledge.cached(_comments, function.module).of_function(
            function.node, is_method=function.receiver is not None
        )
        slots = {Slot(function, name): node for name, node in nodes.items()}
        read = {slot: found for slot, node in slots.items() if (found := self._read(function, node))}
        lines = [*function.header_lines]
        text = function.module.source.lines
        if any(
            each.line > function.node.lineno and "type: ignore" in text[each.line - 1] and "->" in each.text
            for each in comments
        ):
            return None  # it would have no line to apply to
        if faults or function.is_annotated or not read or len(read) < len(slots):
            return None
        if not all(self._selection.has_line(function.module, line) for line in lines):
            return None
        conversion = Conversion(function.module, tuple(comments), function.node, tuple(read.items()))
        if conversion in refused or not all(knowledge.can_spell(function, each) for each in read.values()):
            return None
        self.conversions.append(conversion)
        knowledge.slots.previous.update(read)
        return conversion

    def convert_variables(
        self, module: Module, allows: Callable[[VariableSlot, Type], bool], refused: Iterable[Conversion]
    ) -> None:
        comments = self._knowledge.cached(_comments, module)
        for scope in module.scopes() if comments.by_line else ():
            stored = (*(n for group in scope.body.stores.values() for n in group), *scope.body.attributes)
            statements = (outer for node in stored for outer in ancestors(node))
            for statement in dict.fromkeys(each for each in statements if isinstance(each, ast.Assign)):
                nodes = comments.of_assignment(statement)
                slots = {VariableSlot(scope, statement, target): node for target, node in nodes.items()}
                read = {
                    v: t for v, node in slots.items() if (t := self._read_variable(v, node)) and allows(v, t)
                }
                last = statement.end_lineno or 0
                if read and len(read) == len(slots) and self._selection.has_line(module, last):
                    conversion = Conversion(module, (comments.by_line[last],), statement, tuple(read.items()))
                    if conversion not in refused:
                        self.conversions.append(conversion)
                        plain = (self._knowledge.annotations.read(scope, node) for node in nodes.values())
                        self._knowledge.slots.adopt_variables(zip(nodes, filter(None, plain), strict=True))

    def _read_variable(self, variable: VariableSlot, node: ast.expr) -> Type | None:
        if isinstance(node, ast.Subscript) and last_name(node) == "ClassVar":
            inner = self._read_variable(variable, node.slice)
            return inner and types.special("ClassVar", inner)
        found = self._read(variable.scope, node, in_body=True)
        # Checkers let `x = None  # type: int` pass, but not `x: int = None`.
        is_unset = isinstance(variable.value, ast.Constant) and variable.value.value is None
        return None if found and is_unset and not types.admits_none(found) else found

    def _read(self, scope: Scope, node: ast.expr, *, in_body: bool = False) -> Type | None:
        annotations = self._knowledge.annotations
        if _NOT_IN_TYPES.search(ast.unparse(node)):
            return None
        if isinstance(scope, Function) and not in_body:
            return annotations.read_in_signature(scope, node)
        return annotations.read(scope, node)

    def open(self, slots: Iterable[Slot]) -> None:
        """Take on those that have an ``Any`` or are refuted. Call it once, after the conversions."""
        knowledge = self._knowledge
        for slot in slots:
            node = slot.annotation
            previous = self._read(slot.function, node) if node else knowledge.slots.previous.get(slot)
            if previous is None or _holds_comment(slot):
                continue
            widened = self._unrefuted(slot, Decision(previous, "", "", Confidence.HIGH))
            is_keywords = slot.parameter is not None and slot.parameter.kind is Kind.VAR_KEYWORD
            if widened.type != previous:
                self._widened[slot] = widened
            elif not has_any(knowledge, previous) or (is_keywords and previous != ANY):
                continue
            self._previous[slot] = previous
        for slot, previous in self._previous.items():
            knowledge.slots.previous[slot] = previous
            # What replaces a whole signature, as a type variable does, would not keep the rest of a type.
            (knowledge.slots.open if previous == ANY else knowledge.slots.assumed)[slot] = None
        knowledge.slots.dependencies.clear()

    def widen(self, corrections: Corrections) -> list[object]:
        """Let the solver go by the widened types that stand. Gives the answers that may now differ."""
        stale: list[object] = []
        for slot in self._widened:
            standing = self._standing(slot, corrections)
            stale += self._knowledge.slots.restate(slot, standing.type if standing else self._previous[slot])
        return stale

    def corrected(
        self, slot: Slot, answer: Decision, kind: EvidenceKind, corrections: Corrections
    ) -> Decision | Bare | None:
        """In place of the solver's own rule. A new annotation too must fit the trace, as in a second run."""
        knowledge = self._knowledge
        verdict = corrected(knowledge, slot, answer, corrections)
        if isinstance(verdict, Bare):
            return verdict
        if slot in self._previous:
            base = self._standing(slot, corrections)
            start = base.type if base else self._previous[slot]
            found = replacement(knowledge, slot, start, verdict.type, kind)
            verdict = verdict._replace(type=found)
            is_contradicted = slot not in self._widened and slot in corrections.bounds
            if found == start or is_contradicted or is_refuted(knowledge, self._observations, slot, found):
                return None if start == ANY else (base or verdict._replace(type=start))
            verdict = verdict._replace(reason=f"{base.reason}; {verdict.reason}") if base else verdict
        else:
            verdict = self._unrefuted(slot, verdict)
        return corrections.withdrawal(slot, verdict) or verdict

    def add_to(self, plan: Plan, solved: dict[Slot, Decision], corrections: Corrections) -> None:
        """Leave in the plan only what changes."""
        plan.previous, plan.conversions = self._previous, self.conversions
        for slot, previous in self._previous.items():
            decision = plan.decisions.pop(slot, None) or solved.get(slot) or self._standing(slot, corrections)
            if decision and decision.type != previous:
                plan.decisions[slot] = decision
                plan.tentative.update(() if self._is_fact(slot, decision) else [slot])

    def _is_fact(self, slot: Slot, decision: Decision) -> bool:
        """A default, a result and ``None`` are. Another argument may work in a test only by chance."""
        adds_none = decision.type == types.union([self._previous[slot], types.NONE])
        return slot in self._widened and (adds_none or not slot.parameter or decision.evidence == "defaults")

    def _standing(self, slot: Slot, corrections: Corrections) -> Decision | None:
        widened = self._widened.get(slot)
        if widened is None or corrections.withdrawal(slot, widened):
            return None
        # Of mypy's bounds only one keeps what the annotation said: a result that asks no check for `None`.
        is_lenient = all(each.value == ANY for each in corrections.bounds.get(slot, ()))
        verdict = corrected(self._knowledge, slot, widened, corrections) if is_lenient else None
        return verdict if isinstance(verdict, Decision) else None

    def _unrefuted(self, slot: Slot, decision: Decision) -> Decision:
        return unrefuted(self._knowledge, self._observations, slot, decision)


def _holds_comment(slot: Slot) -> bool:
    """Whether a comment may stand inside its annotation's brackets, and would be lost with them."""
    lines, span = slot.function.module.source.lines, slot.lines
    is_closed_below = (
        lines[span[-1] - 1].partition("#")[0].rstrip()[-1:] not in (",", ":") and slot.annotation
    )
    inside = span if is_closed_below and not slot.parameter else span[:-1]
    return any("#" in lines[line - 1] for line in inside)


def _comments(knowledge: Knowledge, module: Module) -> TypeComments:
    return TypeComments(module.source)
