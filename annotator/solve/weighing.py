"""Asks each source of evidence about each open slot, until nothing more can be learnt."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.sources import FOR_PARAMETERS, FOR_RESULTS, GUESSES, SOURCES
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Bare, Corrections, Decision, Slot
from typewright.annotator.solve.reconciling import reconciled
from typewright.report import progress

_NO_ANNOTATION = (types.ANY, types.ELLIPSIS)
_INFERRED = "returns"
_UNFILLED = frozenset({types.ANY, types.LIST, types.TUPLE, types.SET, types.DICT, types.ITERATOR})


class Weighing:
    """It can be settled again after corrections, and then reconsiders only what they touch.

    ``kept`` are decisions to build on, as a second run would on finding them written.
    """

    def __init__(
        self, knowledge: Knowledge, evidence: Collection[str], kept: Mapping[Slot, Decision]
    ) -> None:
        knowledge.slots.forget_plan()
        self._knowledge = knowledge
        self.decisions: dict[Slot, Decision] = {}
        self._given: Mapping[Slot, Decision] = {}
        self._slots: set[Slot] = set()
        self._waiting: dict[str, dict[Slot, None]] = {name: {} for name in SOURCES if name in evidence}
        self._postponed: dict[Slot, None] = {}
        self._refusals: dict[Slot, dict[str, Bare]] = {}
        for slot, decision in kept.items():
            if decision.evidence in SOURCES:
                self._decide(slot, decision)

    def refused(self) -> dict[Slot, Bare]:
        """The slots that stay bare because a correction refused their best proposal."""
        undecided = (slot for slot in self._refusals if slot in self._slots and slot not in self.decisions)
        return {slot: next(iter(why.values())) for slot in undecided if (why := self._refusals[slot])}

    def settle(
        self, slots: Collection[Slot], given: Mapping[Slot, Decision], corrections: Corrections
    ) -> None:
        """Decide ``slots``, taking the ``given`` decisions about others as they are."""
        self._obey(given, corrections)
        earlier, self._slots = self._slots, set(slots)
        for slot in self.decisions.keys() - self._slots:
            self._drop(slot)
        self._reopen(slot for slot in slots if slot not in earlier and slot not in self.decisions)
        for slot, decision in given.items():
            if decision != self._given.get(slot):
                self._requeue(self._knowledge.slots.learn(slot, decision.type))
        self._given = given
        while any(self._waiting.values()):
            while name := next((name for name, waiting in self._waiting.items() if waiting), None):
                progress.stage("Weighing evidence", len(self.decisions), len(slots))
                self._step(name, corrections)
            if self._postponed:
                self._waiting[_INFERRED], self._postponed = self._postponed, {}
                self._step(_INFERRED, corrections, is_last_call=True)
            self._reopen(self._knowledge.documentation.adopt(self._knowledge.slots.planned))

    def _obey(self, given: Mapping[Slot, Decision], corrections: Corrections) -> None:
        """Take back what has been corrected, and whatever was inferred from it."""
        lost = [slot for slot, decision in self._given.items() if given.get(slot) != decision]
        verdicts = {
            slot: verdict
            for slot in corrections.slots()
            if (old := self.decisions.get(slot)) and (verdict := corrections.applied(slot, old)) != old
        }
        unfounded = self._inferred_from([*lost, *verdicts])
        for slot in lost:
            self._requeue(self._knowledge.slots.unlearn(slot))
        for slot in (*verdicts, *unfounded):
            self._drop(slot)
            if isinstance(wider := verdicts.get(slot), Decision):
                self._decide(slot, wider)
            else:
                self._reopen([slot])

    def _inferred_from(self, origins: list[Slot]) -> list[Slot]:
        found, seen = list(origins), set(origins)
        for origin in found:  # grows as it goes
            for evidence, slot in _questions(self._knowledge.slots.dependencies.resting_on(origin)):
                if slot not in seen and slot in self.decisions and self.decisions[slot].evidence == evidence:
                    seen.add(slot)
                    found.append(slot)
        return found[len(origins) :]

    def _step(self, name: str, corrections: Corrections, *, is_last_call: bool = False) -> None:
        """Answers within a step cannot see one another, so the order of files does not matter."""
        order = list(self._waiting)
        stronger, weaker = order[: order.index(name)], order[order.index(name) + 1 :]
        for slot, answer in list(self._answers(name)):
            if answer and name == _INFERRED and not is_last_call and _has_gaps(answer.type):
                self._postponed[slot] = None  # weaker evidence about the parameters may yet fill them
                continue
            verdict = answer and corrections.applied(slot, answer)
            refused = self._refusals.get(slot, {})
            if isinstance(verdict, Bare):
                self._refusals[slot] = {**refused, name: verdict}
            elif refused.pop(name, None):
                for other in weaker:
                    self._waiting[other][slot] = None
            # A second run would make the refused proposal first again, so nothing weaker may follow it.
            if isinstance(verdict, Decision) and refused.keys().isdisjoint(stronger):
                self._decide(slot, verdict)

    def _answers(self, name: str) -> Iterator[tuple[Slot, Decision | None]]:
        """What the source now says about the slots that wait for it, where that is any news."""
        asked, self._waiting[name] = self._waiting[name], {}
        knowledge, source, ask = self._knowledge, SOURCES[name], self._knowledge.slots.dependencies.ask
        for slot in asked:
            if slot not in self.decisions and slot in self._slots:
                try:
                    proposal = ask((name, slot), source, knowledge, slot)
                    answer = ask((name, slot), self._accepted, name, slot, proposal) if proposal else None
                except RecursionError:
                    knowledge.too_deep.add(slot.function)
                    answer = None
                if answer or slot in self._refusals:
                    yield slot, answer

    def _accepted(self, name: str, slot: Slot, proposal: Proposal) -> Decision | None:
        knowledge = self._knowledge
        is_blind = name in GUESSES and slot.name != RETURN and knowledge.documentation.unresolved(slot)
        is_borrowed = proposal.type == types.NEVER and name != _INFERRED  # only a body can show that
        if is_blind or is_borrowed or proposal.type in _NO_ANNOTATION:
            return None
        proposed = Decision(proposal.type, name, proposal.reason)
        decision = proposed if proposal.is_final else reconciled(knowledge, slot, proposed)
        return decision if decision and knowledge.can_spell(slot.function, decision.type) else None

    def _decide(self, slot: Slot, decision: Decision) -> None:
        self.decisions[slot] = decision
        self._requeue(self._knowledge.slots.learn(slot, decision.type))

    def _drop(self, slot: Slot) -> None:
        del self.decisions[slot]
        self._requeue(self._knowledge.slots.unlearn(slot))

    def _reopen(self, slots: Iterable[Slot]) -> None:
        results: dict[Slot, None] = {}
        parameters: dict[Slot, None] = {}
        for slot in slots:
            (results if slot.name == RETURN else parameters)[slot] = None
            self._refusals.pop(slot, None)
        for name, waiting in self._waiting.items():
            waiting.update({} if name in FOR_RESULTS else parameters)
            waiting.update({} if name in FOR_PARAMETERS else results)

    def _requeue(self, stale: Iterable[Hashable]) -> None:
        for evidence, slot in _questions(stale):
            self._waiting[evidence][slot] = None


def _has_gaps(type_: types.Type) -> bool:
    return not _UNFILLED.isdisjoint(types.parts(type_))


def _questions(stale: Iterable[Hashable]) -> list[tuple[str, Slot]]:
    """The keys that ``_step`` asked under, among those of everything that was remembered."""
    return [key for key in stale if type(key) is tuple and type(key[0]) is str]
