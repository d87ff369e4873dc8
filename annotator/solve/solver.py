"""Gives each open slot the answer of its strongest source, and revises it until nothing changes.

In ``def read(path, encoding=None): return _open(path, encoding)``, ``None`` flows through the bare
``encoding`` into ``_open``. If ``_open`` then gets ``str | None``, ``read`` takes ``str`` from it, and that
in turn reopens whatever read ``encoding``. A guess that was made meanwhile gives way to a stronger source,
or falls once a value arrives that it does not admit.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.sources import RANKED, SOURCES, Source
from typewright.annotator.inference.parameters.arrivals import Origin, arrivals
from typewright.annotator.model.evidence import EvidenceKind, Proposal
from typewright.annotator.model.plan import RETURN, Bare, Confidence, Corrections, Decision, Slot
from typewright.annotator.solve.reconciling import reconciled
from typewright.report import progress

_NO_ANNOTATION = (types.ANY, types.ELLIPSIS)
# Answers that depend on one another can take turns for ever, so a slot keeps the one that it has by then.
_MAX_REVISIONS = 5
# More kinds of value than this say that a parameter takes anything.
_MAX_FLOWING = 4
# Values flow through the parameters that stated types leave bare, before weaker sources are asked.
_FLOW = next(rank for rank, source in enumerate(RANKED) if source.name == "returns") + 0.5
# Weaker sources wait until the stronger have settled, since a guess spreads.
_STAGES = (next(rank for rank, source in enumerate(RANKED) if source.name == "forwarding"), len(RANKED))
_KEPT = -1


class Solver:
    """It can be settled again after corrections, and then reconsiders only what they touch.

    ``kept`` are decisions to build on, as a second run would on finding them written.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        evidence: Collection[str],
        kept: Mapping[Slot, Decision],
        least: Confidence = Confidence.LOW,
    ) -> None:
        knowledge.slots.forget_plan()
        self._knowledge, self._least = knowledge, least
        self.decisions: dict[Slot, Decision] = {}
        self.doubted: dict[Slot, Decision] = {}
        self._ranks: dict[Slot, int] = {}
        self._guesses: dict[Slot, Proposal] = {}
        self._revisions: Counter[tuple[Slot, bool]] = Counter()
        self._given: Mapping[Slot, Decision] = {}
        self._slots: set[Slot] = set()
        self._sources = {rank: source for rank, source in enumerate(RANKED) if source.name in evidence}
        self._waiting: dict[float, dict[Slot, None]] = {rank: {} for rank in sorted([*self._sources, _FLOW])}
        self._refusals: dict[Slot, dict[int, Bare]] = {}
        for slot, decision in kept.items():
            if decision.evidence in SOURCES:
                self._decide(slot, decision, _KEPT)

    def refused(self) -> dict[Slot, Bare]:
        """The slots that stay bare because a correction refused their best proposal."""
        undecided = (slot for slot in self._refusals if slot in self._slots and slot not in self.decisions)
        return {slot: why[min(why)] for slot in undecided if (why := self._refusals[slot])}

    def settle(
        self, slots: Collection[Slot], given: Mapping[Slot, Decision], corrections: Corrections
    ) -> None:
        """Decide ``slots``, taking the ``given`` decisions about others as they are."""
        self._revisions.clear()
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
            for weakest in _STAGES:
                while self._sweep(weakest, corrections):
                    progress.stage("Weighing evidence", len(self.decisions), len(slots))
            self._reopen(self._knowledge.documentation.adopt(self._knowledge.slots.planned))

    def _sweep(self, weakest: float, corrections: Corrections) -> bool:
        """Stated types and results go on until they settle; the costlier sources are asked once each."""
        is_due = any(asked for rank, asked in self._waiting.items() if rank <= weakest)
        while (rank := next((r for r, asked in self._waiting.items() if asked), _FLOW)) < _FLOW:
            self._step(rank, corrections)
        for rank in [rank for rank in self._waiting if _FLOW <= rank <= weakest]:
            self._step(rank, corrections)
        return is_due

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
            rank = self._drop(slot)
            if isinstance(wider := verdicts.get(slot), Decision):
                self._decide(slot, wider, rank)
            else:
                self._reopen([slot])

    def _inferred_from(self, origins: list[Slot]) -> list[Slot]:
        """Revising would not do: once the origin is gone, they may still bear one another out."""
        found, seen = list(origins), set(origins)
        for origin in found:  # grows as it goes
            for rank, slot in _questions(self._knowledge.slots.dependencies.resting_on(origin)):
                if slot not in seen and self._ranks.get(slot) == rank:
                    seen.add(slot)
                    found.append(slot)
        return found[len(origins) :]

    def _let_flow(self, asked: Iterable[Slot]) -> None:
        slots = self._knowledge.slots
        bare = (slot for slot in asked if slot in self._slots and slot not in self.decisions)
        for slot, found in [(s, slots.dependencies.ask((_FLOW, s), self._arriving, s)[0]) for s in bare]:
            if found != slots.arrived.get(slot) and self._revisions[slot, True] < _MAX_REVISIONS:
                self._revisions[slot, True] += 1
                self._requeue(slots.note_arrivals(slot, found))

    def _arriving(self, slot: Slot) -> types.Type | None:
        given = arrivals(self._knowledge, slot)
        given = [each for each in given if each.origin is not Origin.TESTED or each.type == types.NONE]
        found = self._knowledge.join(each.type for each in given)
        found = found if len(types.members(found)) <= _MAX_FLOWING else types.widened(found)
        is_telling = found not in (types.NEVER, types.ANY) and len(types.members(found)) <= _MAX_FLOWING
        return found if is_telling else None

    def _step(self, rank: float, corrections: Corrections) -> None:
        """Answers within a step cannot see one another, so the order of files does not matter."""
        asked, self._waiting[rank] = self._waiting[rank], {}
        if rank == _FLOW:
            self._let_flow(asked)
        else:
            self._decide_all(int(rank), asked, corrections)

    def _decide_all(self, rank: int, asked: Iterable[Slot], corrections: Corrections) -> None:
        open_ = (slot for slot in asked if slot in self._slots and self._may_decide(rank, slot))
        for slot, answer in [(slot, self._answer(rank, slot)) for slot in open_]:
            verdict = answer and corrections.applied(slot, answer)
            old = self.decisions.get(slot)
            # A refusal always takes effect, so a slot that it keeps emptying must in the end stay empty.
            most = _MAX_REVISIONS if old else 2 * _MAX_REVISIONS
            if not isinstance(verdict, Bare) and self._revisions[slot, False] >= most:
                continue
            refused = self._refusals.get(slot, {})
            if isinstance(verdict, Bare):
                refused = self._refusals[slot] = {**refused, rank: verdict}
            elif refused.pop(rank, None):
                self._ask_weaker(slot, rank)
            # A second run would make the refused proposal first again, so nothing weaker may follow it.
            if isinstance(verdict, Decision) and min(refused, default=rank) >= rank:
                if old is None or old.type != verdict.type:
                    self._revise(slot, verdict, rank)
            elif old and self._ranks[slot] == rank:
                self._revise(slot, None, rank)

    def _may_decide(self, rank: int, slot: Slot) -> bool:
        """A stated type gives way to no other source: one that answers later goes by what we planned."""
        held = self._ranks.get(slot, rank)
        return held == rank or (held > rank and RANKED[held].kind is not EvidenceKind.STATED)

    def _answer(self, rank: int, slot: Slot) -> Decision | None:
        knowledge, source, ask = self._knowledge, self._sources[rank], self._knowledge.slots.dependencies.ask
        proposal: Proposal | None
        try:
            if source.kind is EvidenceKind.GUESS and self._ranks.get(slot) == rank and slot in self._guesses:
                # It has voted for itself since, so only the values that arrive can unseat it.
                proposal, basis = self._guesses[slot], Confidence.HIGH
            else:
                proposal, basis = ask((rank, slot), source.propose, knowledge, slot)
            answer = ask((rank, slot), self._accepted, source, slot, proposal)[0] if proposal else None
            if answer is None or proposal is None:
                return None
            confidence = min(proposal.confidence or source.confidence, basis)
            # A decision that is only made again keeps the confidence that it has.
            is_repeat = slot in self.decisions and self.decisions[slot].type == answer.type
            is_open = confidence < (min(self._least, source.most) if is_repeat else source.most)
            if is_open and ask(None, self._is_confirmed, source, slot, answer.type)[0]:
                confidence = Confidence(confidence + 1)
        except RecursionError:
            knowledge.too_deep.add(slot.function)
            return None
        answer = answer._replace(confidence=confidence)
        if source.kind is EvidenceKind.GUESS:
            self._guesses[slot] = proposal
        if confidence < self._least:
            self.doubted.setdefault(slot, answer)
            return None
        return answer

    def _accepted(self, source: Source, slot: Slot, proposal: Proposal) -> Decision | None:
        knowledge = self._knowledge
        # A docstring that names a type which we cannot read says that these would be wrong.
        is_blind = source.kind is not EvidenceKind.STATED and source.name not in (
            "returns",
            "callers",
            "traces",
        )
        if is_blind and slot.name != RETURN and knowledge.documentation.unresolved(slot):
            return None
        is_inferred = source.kind is not EvidenceKind.STATED and source.name != "traces"
        if is_inferred and slot.name != RETURN and knowledge.documentation.says_more(slot):
            return None
        if proposal.type in _NO_ANNOTATION or (proposal.type == types.NEVER and source.name != "returns"):
            return None
        proposed = Decision(proposal.type, source.name, proposal.reason)
        decision = proposed if proposal.is_final else reconciled(knowledge, slot, proposed, source.kind)
        return decision if decision and knowledge.can_spell(slot.function, decision.type) else None

    def _is_confirmed(self, source: Source, slot: Slot, type_: types.Type) -> bool:
        """Whether an independent source comes to the same type."""
        others = (s for s in self._sources.values() if s.is_independent and s.name != source.name)
        proposals = (other.propose(self._knowledge, slot) for other in others if _speaks_of(other, slot))
        return any(each and each.type == types.without_none(type_) for each in proposals)

    def _revise(self, slot: Slot, decision: Decision | None, rank: int) -> None:
        if slot in self.decisions:
            self._revisions[slot, False] += 1
            self._drop(slot)
        if decision:
            self._decide(slot, decision, rank)
        else:
            self._waiting[_FLOW].update({} if slot.name == RETURN else {slot: None})
            self._ask_weaker(slot, rank)

    def _decide(self, slot: Slot, decision: Decision, rank: int) -> None:
        self.decisions[slot], self._ranks[slot] = decision, rank
        confidence = Confidence.HIGH if rank == _KEPT else decision.confidence
        self._requeue(self._knowledge.slots.learn(slot, decision.type, confidence))

    def _drop(self, slot: Slot) -> int:
        del self.decisions[slot]
        self._requeue(self._knowledge.slots.unlearn(slot))
        return self._ranks.pop(slot)

    def _ask_weaker(self, slot: Slot, than: int) -> None:
        for rank, source in self._sources.items():
            if rank > than and _speaks_of(source, slot):
                self._waiting[rank][slot] = None

    def _reopen(self, slots: Iterable[Slot]) -> None:
        results: dict[Slot, None] = {}
        parameters: dict[Slot, None] = {}
        for slot in slots:
            (results if slot.name == RETURN else parameters)[slot] = None
            self._refusals.pop(slot, None)
        self._waiting[_FLOW].update(parameters)
        for rank, source in self._sources.items():
            self._waiting[rank].update({} if source.slots == "results" else parameters)
            self._waiting[rank].update({} if source.slots == "parameters" else results)

    def _requeue(self, stale: Iterable[Hashable]) -> None:
        for rank, slot in _questions(stale):
            self._waiting[rank][slot] = None


def _speaks_of(source: Source, slot: Slot) -> bool:
    return source.slots != ("parameters" if slot.name == RETURN else "results")


def _questions(stale: Iterable[Hashable]) -> list[tuple[float, Slot]]:
    """The keys that the solver asked under, among those of everything that was remembered."""
    return [key for key in stale if type(key) is tuple and type(key[0]) in (int, float)]
