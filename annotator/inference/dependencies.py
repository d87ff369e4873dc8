"""Remembers answers together with what they read, so that new knowledge reopens only what it touches.

If the result of ``area()`` was inferred from ``self.width``, and that from the parameter ``width``, then
``changed([width])`` forgets both answers and lists them. An answer is as confident as the least that it read.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from typewright.annotator.model.plan import Confidence

_Answer = TypeVar("_Answer")
_HIGH = Confidence.HIGH
_ANSWERED = 1 << 20  # in place of the number of assumptions under which an open question was begun


class Dependencies:
    """``confidence`` is that of the answer being worked out, or else of the last one.

    What the ``trusting`` key reads counts as written already, and lowers ``overlooked`` instead.
    """

    def __init__(self) -> None:
        self.confidence = self.overlooked = _HIGH
        self.trusting: Hashable = None
        self._answers: dict[Hashable, tuple[Any, Confidence, int]] = {}
        self._readers: dict[Hashable, list[Hashable]] = {}
        self._reader: Hashable = None
        self._provisional: dict[Hashable, int] = {}

    def read(self, key: Hashable, confidence: Confidence = _HIGH) -> None:
        """Note that the answer being worked out would differ if ``key`` changed."""
        if self._reader is not None:
            self._readers.setdefault(key, []).append(self._reader)
            if confidence < self.confidence and self._reader is self.trusting:
                self.overlooked = min(self.overlooked, confidence)
            elif confidence < self.confidence:
                self.confidence = confidence

    def doubt(self, confidence: Confidence) -> None:
        self.confidence = min(self.confidence, confidence)

    def ask(self, key: Hashable, work: Callable[..., _Answer], *arguments: Any) -> tuple[_Answer, Confidence]:
        """Do the work on behalf of ``key``, which ``changed`` then lists when the answer may be stale."""
        outer = self._reader, self.confidence
        self._reader, self.confidence = key, _HIGH
        try:
            return work(*arguments), self.confidence
        finally:
            self._reader, self.confidence = outer

    def remembered(self, work: Callable[..., _Answer | None], *arguments: Hashable) -> _Answer | None:
        """``work(*arguments)``, done once while it holds. A question that leads back to itself gets None.

        If it leads back through an assumed answer it is asked again, so that it does not matter which of
        the two was asked first.
        """
        key = (work, *arguments)
        known = self._answers.get(key)
        if known is None or known[2] < len(self._provisional):
            self._answers[key] = None, _HIGH, len(self._provisional)
            known = self._answers[key] = (*self.ask(key, work, *arguments), _ANSWERED)
            if key in self._provisional:
                self._settle(key, work)
        self.read(key, known[1])
        answer: _Answer | None = known[0]
        return answer

    def assume(self, answer: object) -> None:
        """Let a question that leads back to the one being answered get this, as ``self.n = self.n +
        1`` does."""
        self._answers[self._reader] = answer, self.confidence, _ANSWERED
        self._provisional.setdefault(self._reader, len(self._readers.get(self._reader, ())))

    def changed(self, keys: list[Hashable]) -> list[Hashable]:
        """Forget every answer that rests on one of the keys, however indirectly, and list theirs."""
        stale = list(keys)
        for each in stale:
            self._answers.pop(each, None)
            stale += self._readers.pop(each, ())
        return stale[len(keys) :]

    def resting_on(self, key: Hashable) -> list[Hashable]:
        """The keys of the answers that read ``key``, however indirectly."""
        found, seen = [key], {key}
        for each in found:
            fresh = [reader for reader in dict.fromkeys(self._readers.get(each, ())) if reader not in seen]
            seen.update(fresh)
            found += fresh
        return found[1:]

    def clear(self) -> None:
        self._answers.clear()
        self._readers.clear()

    def _settle(self, key: Hashable, work: object) -> None:
        """Forget what read an assumed answer. Answers of the same work stay, or a cycle would never end."""
        stale = self._readers.get(key, [])[self._provisional.pop(key) :]
        for each in stale:  # grows as it goes
            if isinstance(each, tuple) and each[0] != work and self._answers.pop(each, None):
                stale += self._readers.get(each, ())
