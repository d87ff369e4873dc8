"""Gives each open slot the answer of its strongest source, placed between the slot's bounds.

In ``def read(path, encoding=None): return _open(path, encoding)``, ``None`` flows through the bare
``encoding`` into ``_open``. If ``_open`` then gets ``str | None``, ``read`` takes ``str`` from it, and that
in turn reopens whatever read ``encoding``. A guess that was made meanwhile gives way to a stronger source,
or falls once a value arrives that it does not admit.

Solving ends because types have a bounded size, and no slot makes the same change twice.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import NamedTuple

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.sources import RANKED, Source, Stage
from typewright.annotator.inference.parameters.arrivals import Origin, arrivals
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.evidence import EvidenceKind, Proposal
from typewright.annotator.model.plan import RETURN, Bare, Confidence, Decision, Slot, VariableSlot
from typewright.annotator.solve.call_order import call_heights
from typewright.annotator.solve.correcting import corrected
from typewright.annotator.solve.parameter_types import fitted_parameter
from typewright.annotator.solve.result_types import fitted_result
from typewright.annotator.solve.revising import Revision
from typewright.annotator.solve.samples import without_habits
from typewright.index.symbols import Class, Module
from typewright.report import progress
from typewright.types import Type

# More kinds of value than this say that a parameter takes anything.
_MAX_FLOWING = 4
# In a large project thousands of answers rest on one another. Beyond these, they are only asked again.
_LEAST_DEPTH, _MOST_TAKEN_BACK = 2, 300


class _Question(NamedTuple):
    """What the source of that rank proposes for the slot. With no rank: what flows through it."""

    rank: int | None
    slot: Slot


class Solver:
    """It can be settled again after corrections, and then reconsiders only what they touch.

    Attributes:
        doubted: The best answer for each slot that has none of the least confidence.
        questions: How many it has asked.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        evidence: Collection[str],
        least: Confidence,
        revision: Revision | None = None,
    ) -> None:
        self._knowledge, self._least = knowledge, least
        self._revision = revision
        self.decisions: dict[Slot, Decision] = {}
        self.doubted: dict[Slot, Decision] = {}
        self.questions = 0
        self._sources = {rank: source for rank, source in enumerate(RANKED) if source.name in evidence}
        self._waiting: dict[int | None, dict[Slot, None]] = {rank: {} for rank in (None, *self._sources)}
        self._heights = call_heights(
            knowledge.index, {s.function for s in knowledge.slots.open | knowledge.slots.assumed}
        )
        self._slots: set[Slot] = set()
        self._given: Mapping[Slot, Decision] = {}
        self._corrections = Corrections()
        self._ranks: dict[Slot, int] = {}
        self._guesses: dict[Slot, Proposal] = {}
        self._trust: dict[_Question, Confidence] = {}
        self._best: dict[tuple[Slot, Type], Confidence] = {}
        self._refusals: dict[Slot, dict[int, Bare]] = {}
        self._changes: set[tuple[_Question, Type | None, Type | None]] = set()

    def refused(self) -> dict[Slot, Bare]:
        """The slots that stay bare because a correction refused their best proposal."""
        undecided = (slot for slot in self._refusals if slot in self._slots and slot not in self.decisions)
        return {slot: why[min(why)] for slot in undecided if (why := self._refusals[slot])}

    def settle(
        self, slots: Collection[Slot], given: Mapping[Slot, Decision], corrections: Corrections
    ) -> None:
        """Decide ``slots``, taking the ``given`` decisions about others as they are."""
        self._changes.clear()
        self._obey(given, corrections)
        earlier, self._slots = self._slots, set(slots)
        for slot in self.decisions.keys() - self._slots:
            self._drop(slot)
        self._reopen(slot for slot in slots if slot not in earlier)
        for slot, decision in given.items():
            if decision != self._given.get(slot):
                self.requeue(self._knowledge.slots.learn(slot, decision.type))
        self._given = given
        while any(self._waiting.values()):
            for last in (Stage.VALUES, Stage.USES):
                while self._sweep(last):
                    progress.stage("Weighing evidence", len(self.decisions), len(slots))
            helped = self._knowledge.documentation.adopt(self._knowledge.slots.planned)
            self._reopen(slot for slot in helped if slot in self._slots)

    def adopt(self, variables: Mapping[VariableSlot, Decision]) -> bool:
        """Go by the annotations that say something else than the variables' values. True if there is work."""
        knowledge, differing = self._knowledge, []
        for variable, (type_, *_) in variables.items():
            owner = variable.owner
            if isinstance(owner, Class | Module) and types.ANY not in types.members(type_):
                with contextlib.suppress(RecursionError):
                    if knowledge.members.stored(owner, variable.name) != type_:
                        differing.append((variable.target, type_))
        self.requeue(knowledge.slots.adopt_variables(differing))
        return any(self._waiting.values())

    def requeue(self, stale: Iterable[Hashable]) -> None:
        """Ask again the questions among the keys whose answers may have changed."""
        for key in stale:
            if isinstance(key, _Question):
                self._waiting[key.rank][key.slot] = None

    def _sweep(self, last: Stage) -> bool:
        """Stated types and results go on until they settle; the costlier sources are asked once each."""
        ranks = [rank for rank, source in self._sources.items() if source.stage <= last]
        is_due = any(self._waiting[rank] for rank in (None, *ranks))
        facts = [rank for rank in ranks if self._sources[rank].stage is Stage.FACTS]
        while due := [rank for rank in facts if self._waiting[rank]]:
            self._step(due[0])
        self._let_values_flow()
        for rank in ranks[len(facts) :]:
            self._step(rank)
        return is_due

    def _obey(self, given: Mapping[Slot, Decision], corrections: Corrections) -> None:
        """Take back what has been corrected, and whatever was inferred from it."""
        lost = [slot for slot, decision in self._given.items() if given.get(slot) != decision]
        changed = corrections.differences(self._corrections)
        self._corrections = corrections.copy()
        unfounded = self._inferred_from([*lost, *changed])
        self.requeue(self._knowledge.slots.note_corrected(changed))
        for slot in lost:
            self.requeue(self._knowledge.slots.unlearn(slot))
        for slot in (*changed, *unfounded):
            if slot in self.decisions:
                self._drop(slot)
            self._reopen([slot])

    def _inferred_from(self, origins: list[Slot]) -> list[Slot]:
        """Asking again would not do: once the origin is gone, they may still bear one another out."""
        seen, found, level = set(origins), list[Slot](), origins
        for depth in itertools.count():
            if not level or (depth >= _LEAST_DEPTH and len(found) > _MOST_TAKEN_BACK):
                break
            keys = (key for slot in level for key in self._knowledge.slots.dependencies.resting_on(slot))
            answers = (k for k in keys if isinstance(k, _Question) and k.rank == self._ranks.get(k.slot, -1))
            level = [slot for slot in dict.fromkeys(key.slot for key in answers) if slot not in seen]
            seen.update(level)
            found += level
        return found

    def _is_new_change(self, question: _Question, old: Type | None, new: Type | None) -> bool:
        """Answers that depend on one another can go round in a circle."""
        count = len(self._changes)
        self._changes.add((question, old, new))
        return len(self._changes) > count

    def _let_values_flow(self) -> None:
        """A bare parameter still passes on the values that are known to arrive at it."""
        slots, asked, self._waiting[None] = self._knowledge.slots, self._waiting[None], {}
        bare = [_Question(None, slot) for slot in asked if slot in self._slots and slot not in self.decisions]
        self.questions += len(bare)
        for question, found in [(q, slots.dependencies.ask(q, self._arriving, q.slot)[0]) for q in bare]:
            old = slots.arrived.get(question.slot)
            if found != old and self._is_new_change(question, old, found):
                self.requeue(slots.note_arrivals(question.slot, found))

    def _arriving(self, slot: Slot) -> Type | None:
        given = arrivals(self._knowledge, slot)
        given = [each for each in given if each.origin is not Origin.TESTED or each.type == types.NONE]
        found = self._knowledge.join(each.type for each in given)
        found = found if len(types.members(found)) <= _MAX_FLOWING else types.widened(found)
        if self._knowledge.visibility.is_public(slot.function):  # or the receiver would take it for all
            found = types.union(without_habits(self._knowledge, slot, each) for each in types.members(found))
        is_telling = found not in (types.NEVER, types.ANY) and len(types.members(found)) <= _MAX_FLOWING
        return found if is_telling else None

    def _step(self, rank: int) -> None:
        """Results are asked callees first, and arguments callers first.

        Answers at one height cannot see one another, so the order of files does not matter.
        """
        waiting, kind = self._waiting[rank], self._sources[rank].kind
        direction = {EvidenceKind.RETURNED: 1, EvidenceKind.NEEDS: 1, EvidenceKind.PASSED: -1}.get(kind, 0)

        def height(slot: Slot) -> int:
            return direction * self._heights[slot.function]

        for _, level in itertools.groupby(sorted(waiting, key=height), key=height):
            asked = list(level)
            for slot in asked:
                del waiting[slot]
            open_ = [slot for slot in asked if slot in self._slots and self._may_decide(rank, slot)]
            self.questions += len(open_)
            for slot, answer in [(slot, self._answer(rank, slot)) for slot in open_]:
                self._take(_Question(rank, slot), answer)

    def _may_decide(self, rank: int, slot: Slot) -> bool:
        """A stated type gives way to no other source: one that answers later goes by what we planned."""
        held = self._ranks.get(slot, rank)
        return held == rank or (held > rank and not RANKED[held].kind.is_stated)

    def _take(self, question: _Question, verdict: Decision | Bare | None) -> None:
        rank, slot = question
        assert rank is not None
        old, refusals = self.decisions.get(slot), self._refusals.get(slot, {})
        if isinstance(verdict, Bare):
            self._refusals[slot] = {**refusals, rank: verdict}
            if rank <= min(refusals, default=rank):
                self._knowledge.slots.trust[slot] = self._trust[question]
            if old and self._ranks[slot] >= rank and self._is_new_change(question, old.type, None):
                self._revise(slot, None, rank)
            return
        if refusals.pop(rank, None):
            self._ask_others(slot, rank)
        # Nothing weaker follows a refused proposal: each further try would cost a run of mypy.
        verdict = verdict if min(refusals, default=rank) >= rank else None
        before, after = old and old.type, verdict and verdict.type
        if before == after or (verdict is None and self._ranks[slot] != rank):
            return
        # An empty slot takes any answer, as it would in a second run.
        if self._is_new_change(question, before, after) or old is None:
            self._revise(slot, verdict, rank)

    def _answer(self, rank: int, slot: Slot) -> Decision | Bare | None:
        knowledge, source, ask = self._knowledge, self._sources[rank], self._knowledge.slots.dependencies.ask
        question = _Question(rank, slot)
        proposal: Proposal | None
        try:
            if source.kind is EvidenceKind.GUESS and self._ranks.get(slot) == rank and slot in self._guesses:
                # Do not ask again: this guess is now part of its own evidence.
                proposal, basis = self._guesses[slot], Confidence.HIGH
            else:
                proposal, basis = self._proposal(question, source)
            fitted = ask(question, self._fitted, slot, proposal, source.kind)[0] if proposal else None
            if fitted is None or proposal is None:
                return None
            own = proposal.confidence or source.confidence
            confidence = min(own, basis)
            # A decision that is only made again keeps the confidence that it has.
            is_repeat = slot in self.decisions and self.decisions[slot].type == fitted.type
            is_open = confidence < (min(self._least, source.most) if is_repeat else source.most)
            if is_open and ask(None, self._is_confirmed, source, slot, fitted.type)[0]:
                confidence = Confidence(confidence + 1)
        except RecursionError:
            knowledge.too_deep.add(slot.function)
            return None
        answer = Decision(fitted.type, source.name, fitted.reason, confidence)
        if source.kind is EvidenceKind.GUESS:
            self._guesses[slot] = proposal
        if confidence < self._least:
            self.doubted.setdefault(slot, answer)
            return None
        # A source that agreement cannot raise has only the confidence that it passes on.
        own = own if source.most is Confidence.HIGH else Confidence.LOW
        if slot in knowledge.slots.corrected:
            # The type may sway the neighbours that vouch for it. In a second run they would be fixed.
            own = self._best[slot, answer.type] = max(own, self._best.get((slot, answer.type), own))
            if slot in self.decisions and self.decisions[slot].type == answer.type:
                knowledge.slots.trust[slot] = own
        self._trust[question] = own
        if self._revision:
            return ask(question, self._revision.corrected, slot, answer, source.kind, self._corrections)[0]
        return ask(question, corrected, knowledge, slot, answer, self._corrections)[0]

    def _proposal(self, question: _Question, source: Source) -> tuple[Proposal | None, Confidence]:
        """A corrected slot may stay bare. A second run would then trust every annotation around it."""
        dependencies, slot = self._knowledge.slots.dependencies, question.slot
        dependencies.trusting = question if slot in self._knowledge.slots.corrected else None
        dependencies.overlooked = Confidence.HIGH
        proposal, basis = dependencies.ask(question, source.propose, self._knowledge, slot)
        return proposal, min(basis, dependencies.overlooked)

    def _fitted(self, slot: Slot, proposal: Proposal, kind: EvidenceKind) -> Proposal | None:
        knowledge, parameter = self._knowledge, slot.parameter
        if proposal.type in (types.ANY, types.ELLIPSIS):
            return None
        if proposal.type == types.NEVER and kind is not EvidenceKind.RETURNED:
            return None
        if proposal.is_final:
            fitted: Proposal | None = proposal
        elif parameter:
            fitted = fitted_parameter(knowledge, parameter, proposal, kind)
        else:
            fitted = fitted_result(knowledge, slot.function, proposal, kind)
        return fitted if fitted and knowledge.can_spell(slot.function, fitted.type) else None

    def _is_confirmed(self, source: Source, slot: Slot, type_: Type) -> bool:
        """Whether an independent source comes to the same type."""
        others = (s for s in self._sources.values() if s.is_independent and s.name != source.name)
        proposals = (other.propose(self._knowledge, slot) for other in others if other.speaks_of(slot))
        return any(each and each.type == types.without_none(type_) for each in proposals)

    def _revise(self, slot: Slot, decision: Decision | None, rank: int) -> None:
        if slot in self.decisions:
            self._drop(slot)
        if decision:
            self.decisions[slot], self._ranks[slot] = decision, rank
            self._knowledge.slots.trust[slot] = self._trust[_Question(rank, slot)]
            self.requeue(self._knowledge.slots.learn(slot, decision.type, decision.confidence))
        else:
            self._waiting[None].update({} if slot.name == RETURN else {slot: None})
            self._ask_others(slot, rank)

    def _drop(self, slot: Slot) -> None:
        del self.decisions[slot], self._ranks[slot]
        self.requeue(self._knowledge.slots.unlearn(slot))

    def _ask_others(self, slot: Slot, than: int) -> None:
        """The stronger too: the answer that has gone may have kept them out."""
        for rank, source in self._sources.items():
            if rank != than and source.speaks_of(slot):
                self._waiting[rank][slot] = None

    def _reopen(self, slots: Iterable[Slot]) -> None:
        results: dict[Slot, None] = {}
        parameters: dict[Slot, None] = {}
        for slot in slots:
            (results if slot.name == RETURN else parameters)[slot] = None
            self._refusals.pop(slot, None)
        self._waiting[None].update(parameters)
        for rank, source in self._sources.items():
            self._waiting[rank].update({} if source.slots == "results" else parameters)
            self._waiting[rank].update({} if source.slots == "parameters" else results)
