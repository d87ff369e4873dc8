"""Remembers answers together with what they read, so that new knowledge reopens only what it touches."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

_Answer = TypeVar("_Answer")


class Dependencies:
    def __init__(self) -> None:
        self._answers: dict[Hashable, Any] = {}
        self._readers: dict[Hashable, list[Hashable]] = {}
        self._reader: Hashable = None

    def read(self, key: Hashable) -> None:
        """Note that the answer being worked out would differ if ``key`` changed."""
        if self._reader is not None:
            self._readers.setdefault(key, []).append(self._reader)

    def ask(self, key: Hashable, work: Callable[..., _Answer], *arguments: Any) -> _Answer:
        """Do the work on behalf of ``key``, which ``changed`` then lists when the answer may be stale."""
        outer, self._reader = self._reader, key
        try:
            return work(*arguments)
        finally:
            self._reader = outer

    def remembered(self, work: Callable[..., _Answer | None], *arguments: Hashable) -> _Answer | None:
        """``work(*arguments)``, done once while it holds. A question that leads back to itself gets None."""
        key = (work, *arguments)
        self.read(key)
        if key not in self._answers:
            self._answers[key] = None
            self._answers[key] = self.ask(key, work, *arguments)
        answer: _Answer | None = self._answers[key]
        return answer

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
