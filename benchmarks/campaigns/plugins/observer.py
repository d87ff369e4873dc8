"""A pytest plugin that notes what a library's functions really take and give while its tests pass.

Only calls that returned count, in tests that passed. Instances of mocks and of classes defined in
the tests are left out: they stand in for a real type. Standard library only; Python 3.11 or 3.12.
It shares no code with typewright's tracer, whose results it judges.
"""

from __future__ import annotations

import collections.abc
import dis
import inspect
import io
import json
import os
import re
import sys
from collections import defaultdict
from collections.abc import Generator
from types import CodeType, FrameType
from typing import Any

import pytest

PACKAGE = os.environ["OBSERVE_PACKAGE"]
ROOT = os.path.dirname(PACKAGE)
ABSTRACT = [*(getattr(collections.abc, name) for name in collections.abc.__all__), os.PathLike]
RETURNS = {dis.opmap[name] for name in ("RETURN_VALUE", "RETURN_CONST") if name in dis.opmap}
SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
STAND_IN = re.compile(r"(^|\.)(tests?|test_\w+|\w+_tests?|conftest|mock)($|\.)")

Value = tuple[type, str]
kept: dict[tuple[CodeType, str], set[Value]] = defaultdict(set)
pending: set[tuple[CodeType, str, Value]] = set()
entered: dict[FrameType, list[tuple[str, Value]]] = {}


def sketch(value: object) -> Value:
    is_short = type(value) is bool or (type(value) is str and len(value) < 16)
    return type(value), repr(value) if is_short else ""


def watch(frame: FrameType, event: str, result: object) -> None:
    code = frame.f_code
    if not code.co_filename.startswith(PACKAGE) or code.co_flags & SUSPENDS or "<" in code.co_qualname:
        return
    if event == "call":
        names, values = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], frame.f_locals
        entered[frame] = [(name, sketch(values[name])) for name in names if name in values]
    elif event == "return":
        arguments = entered.pop(frame, [])
        if code.co_code[frame.f_lasti] in RETURNS:
            pending.update((code, name, value) for name, value in [*arguments, ("return", sketch(result))])


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call() -> Generator[None, Any, None]:
    pending.clear()
    sys.setprofile(watch)
    outcome = yield
    sys.setprofile(None)
    if outcome.excinfo is None:
        for code, name, value in pending:
            kept[code, name].add(value)


def names(kind: type) -> list[str]:
    """Every name under which an annotation may admit the class, its own first."""
    found = [base.__name__ for base in kind.__mro__] + [a.__name__ for a in ABSTRACT if issubclass(kind, a)]
    if issubclass(kind, io.IOBase) or hasattr(kind, "flush"):
        found += ["IO", "TextIO", "BinaryIO"]
    if issubclass(kind, int | float):
        found += ["float", "complex"]
    return found


def pytest_sessionfinish() -> None:
    slots: dict[str, list[object]] = defaultdict(list)
    for (code, name), values in kept.items():
        key = f"{os.path.relpath(code.co_filename, ROOT)}::{code.co_qualname}::{name}"
        real = [(kind, shown) for kind, shown in values if not STAND_IN.search(str(kind.__module__))]
        slots[key] += [[names(kind), shown] for kind, shown in sorted(real, key=repr)]
    with open(os.environ["OBSERVE_OUTPUT"], "w", encoding="utf-8") as output:
        json.dump(slots, output)
