"""Running a command with the tracer in every Python that it starts, and collecting their journals."""

from __future__ import annotations

import contextlib
import functools
import marshal
import os
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import typewright.runtime
from typewright.annotator.traces.fingerprints import key_of
from typewright.annotator.traces.model import ATTRIBUTE, Sighting, Trace
from typewright.annotator.traces.storage import as_shape
from typewright.index.symbols import Function, FunctionNode
from typewright.report.errors import TypewrightError

_TRACER = Path(typewright.runtime.__file__).with_name("tracer_script.py")
# Python imports this as it starts. Unlike a wrapper around the command it reaches child processes, and leaves
# `sys.argv`, `__main__` and tracebacks as they are. A child may be any Python, so the syntax is the oldest.
_SITECUSTOMIZE = """\
import os, sys

folder = os.path.dirname(__file__)
if sys.version_info >= (3, 8):
    import _typewright_tracer

    del sys.modules["_typewright_tracer"]  # out of the reach of tools that patch every module
    _typewright_tracer.start(folder)
sys.path[:] = [entry for entry in sys.path if entry != folder]
own = sys.modules.pop("sitecustomize")
import sitecustomize  # the one that this hides; if there is none, Python expects this very ImportError
"""
_SECONDS_TO_STOP = 5


@dataclass
class Recording:
    """``copies`` are the files of the project's packages that were imported from somewhere else."""

    exit_code: int
    is_interrupted: bool
    trace: Trace = field(default_factory=Trace)
    processes: int = 0
    has_calls: bool = False
    copies: set[str] = field(default_factory=set)


def record(python: Path, arguments: Sequence[str], plan: Any, functions: Sequence[Function]) -> Recording:
    with tempfile.TemporaryDirectory(prefix="typewright-trace-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        shutil.copy(_TRACER, folder / "_typewright_tracer.py")
        (folder / "sitecustomize.py").write_text(_SITECUSTOMIZE)
        (folder / "plan").write_bytes(marshal.dumps(plan, 2))
        path = os.pathsep.join(filter(None, [scratch, os.environ.get("PYTHONPATH")]))
        variables = os.environ | {"PYTHONPATH": path}
        variables.pop("PYTEST_CURRENT_TEST", None)  # a test that runs us is none of the command's
        try:
            process = subprocess.Popen([python, *arguments], env=variables)
        except OSError as error:
            raise TypewrightError(f"cannot be run: {error.strerror}", python) from None
        with _passing_on_termination(process):
            is_interrupted = _was_interrupted(process)
        recording = Recording(process.wait(), is_interrupted)
        _collect(folder, functions, recording)
    return recording


@contextlib.contextmanager
def _passing_on_termination(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """A CI job that times out sends this signal, and what was seen until then is still wanted."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _was_interrupted(process: subprocess.Popen[bytes]) -> bool:
    try:
        process.wait()
    except KeyboardInterrupt:
        # A terminal's Ctrl-C has reached the command too, so it first gets time to end in its own way.
        for stop in (process.terminate, process.kill):
            with contextlib.suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                process.wait(_SECONDS_TO_STOP)
            stop()
        return True
    return False


def _collect(folder: Path, functions: Sequence[Function], recording: Recording) -> None:
    key = functools.cache(key_of)
    for entry in (entry for journal in folder.glob("journal-*") for entry in _entries(journal)):
        match entry:
            case ("started",):
                recording.processes += 1
            case ("called",):
                recording.has_calls = True
            case ("elsewhere", path):
                recording.copies.add(path)
            case ("class", name, bases):
                recording.trace.add_class(name, tuple(bases))
            case (kind, number, witness, is_raising, *seen):
                function = functions[number]
                places = _call(function.node, *seen) if kind == "call" else [(ATTRIBUTE + seen[0], seen[1])]
                values = tuple((place, as_shape(shape)) for place, shape in places)
                recording.trace.add(key(function), Sighting(values, is_raising), witness)


def _entries(journal: Path) -> Iterator[tuple[Any, ...]]:
    # The last entry of a process that was killed may be cut short.
    with journal.open("rb") as file, contextlib.suppress(EOFError):
        while True:
            yield marshal.load(file)


def _call(
    node: FunctionNode, arguments: Sequence[object] | None, how: str, result: object
) -> list[tuple[str, object]]:
    given = node.args
    in_code_order = filter(
        None, [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
    )
    return [*zip((each.arg for each in in_code_order), arguments or (), strict=False), (how, result)]
