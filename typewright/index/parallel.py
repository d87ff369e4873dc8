"""Spreads work on modules over the cores, in forked processes that already have the index in memory."""

from __future__ import annotations

import io
import os
import pickle
import signal
from collections.abc import Callable, Sequence
from typing import TypeVar

from typewright.index.symbols import Module, Scope
from typewright.report import progress
from typewright.workspace.forking import usable_cores

_Result = TypeVar("_Result")
# Below this many characters for each process, starting it costs more than it saves.
_LEAST_SHARE = 500_000
_MOST_PROCESSES = 4


def for_each(stage: str, work: Callable[[Module], _Result], modules: Sequence[Module]) -> list[_Result]:
    """``work`` must change nothing, and its result may refer to no scope outside its module."""
    count = _processes(sum(len(module.source.text) for module in modules))
    shares = [modules[start::count] for start in range(count)]
    children: list[tuple[int, int]] = []
    try:
        children += (_start(work, share) for share in shares[1:])
        done = {module: work(module) for module in progress.tracked(stage, shares[0])}
        for (_, pipe), share in zip(children, shares[1:], strict=True):
            with open(pipe, "rb", closefd=False) as stream:
                done.update(zip(share, _received(stream.read(), work, share), strict=True))
    finally:
        for process, pipe in children:
            os.close(pipe)
            os.kill(process, signal.SIGKILL)
            os.waitpid(process, 0)
    return [done[module] for module in modules]


def _processes(characters: int) -> int:
    return max(1, min(usable_cores(), _MOST_PROCESSES, characters // _LEAST_SHARE))


def _start(work: Callable[[Module], object], share: Sequence[Module]) -> tuple[int, int]:
    reading, writing = os.pipe()
    if process := os.fork():
        os.close(writing)
        return process, reading
    try:
        os.close(reading)
        with open(writing, "wb") as stream:
            _Sender(stream).dump([work(module) for module in share])
    finally:
        os._exit(0)


def _received(data: bytes, work: Callable[[Module], _Result], share: Sequence[Module]) -> list[_Result]:
    try:
        results: list[_Result] = _Receiver(data, share).load()
    except (EOFError, pickle.UnpicklingError):  # it failed or was killed; doing it here shows why
        results = [work(module) for module in share]
    return results


class _Sender(pickle.Pickler):
    """Scopes are sent by address, which is the same on both sides of a fork."""

    def persistent_id(self, value: object) -> int | None:
        return id(value) if isinstance(value, Scope) else None


class _Receiver(pickle.Unpickler):
    def __init__(self, data: bytes, modules: Sequence[Module]) -> None:
        super().__init__(io.BytesIO(data))
        self._scopes = {id(scope): scope for module in modules for scope in module.scopes()}

    def persistent_load(self, address: int) -> Scope:
        return self._scopes[address]
