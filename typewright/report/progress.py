"""How long jobs say where they are. Nothing is shown unless a front end listens."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

_Item = TypeVar("_Item")
Listener = Callable[[str, int, int | None], None]
"""Called with a stage's name, the items done, and their total where it is known."""

_listeners: list[Listener] = []


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def stage(name: str, done: int = 0, total: int | None = None) -> None:
    for listener in _listeners:
        listener(name, done, total)


def tracked(name: str, items: Collection[_Item]) -> Iterator[_Item]:
    """The items, with a step of the named stage for each."""
    for done, item in enumerate(items):
        stage(name, done, len(items))
        yield item
