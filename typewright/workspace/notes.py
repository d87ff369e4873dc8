"""What was worked out from files' bytes alone, kept so that the next run need not do it again."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from typewright.report.errors import TypewrightError
from typewright.workspace.cache import Cache, digest, own_version
from typewright.workspace.source import Source

_Note = TypeVar("_Note")
_STORED_AS = "notes"


class Notes:
    """Without a cache, nothing is kept. A note must come back from JSON as it went in."""

    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache
        self._files: dict[str, dict[str, Any]] = {}
        self._current: dict[Path, dict[str, Any]] = {}
        self._has_news = False
        match cache and cache.load(_STORED_AS):
            case [version, dict(files)] if version == own_version():
                self._files = files

    @property
    def are_kept(self) -> bool:
        return self._cache is not None

    def about(self, source: Source, topic: str, work: Callable[[], _Note]) -> _Note:
        if not self.are_kept:
            return work()
        notes = self._on(source)
        if topic not in notes:
            notes[topic], self._has_news = work(), True
        note: _Note = notes[topic]
        return note

    def about_all(
        self, sources: Iterable[Source], topic: str, given: str, work: Callable[[], _Note]
    ) -> _Note:
        """A note that holds while none of the files changes, nor what else is ``given``."""
        if not self.are_kept:
            return work()
        content = digest(given, *(f"{source.path} {self._on(source)['content']}" for source in sources))
        if self._files.get(topic, {}).get("content") != content:
            self._files[topic], self._has_news = {"content": content, "note": work()}, True
        note: _Note = self._files[topic]["note"]
        return note

    def save(self) -> None:
        if self._cache and self._has_news:
            with contextlib.suppress(TypewrightError):  # the next run is only slower
                self._cache.store(_STORED_AS, [own_version(), self._files])

    def _on(self, source: Source) -> dict[str, Any]:
        if source.path not in self._current:
            name, content = str(source.path), digest(source.data)
            if self._files.get(name, {}).get("content") != content:
                self._files[name] = {"content": content}
            self._current[source.path] = self._files[name]
        return self._current[source.path]
