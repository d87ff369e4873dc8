"""The trace file: sorted JSON with one sighting to a line, so that it compares well under version control."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from typewright.annotator.traces.model import LONG_TUPLE, FunctionKey, Shape, Sighting, Trace
from typewright.report.errors import TypewrightError
from typewright.workspace.source import read_document
from typewright.workspace.workspace import StrPath, as_list

_FORMAT, _VERSION = "typewright-trace", 1
_LARGEST_FILE = 512 << 20
_ARGUMENTS = {"dict": 2, **dict.fromkeys(("list", "set", "frozenset", "type", LONG_TUPLE), 1)}
_AGAIN = "record it again with `typewright trace`"


def as_bytes(trace: Trace) -> bytes:
    def block(lines: Iterable[str]) -> str:
        return "\n" + ",\n".join(lines) + "\n"

    def function(key: FunctionKey) -> str:
        head = json.dumps({"module": key.module, "name": key.qualname, "hash": key.hash}).removesuffix("}")
        rows = sorted(f"  {json.dumps(_row(*each))}" for each in trace.functions[key].items())
        return f'{head}, "seen": [{block(rows)}]}}'

    classes = (f"  {json.dumps(name)}: {json.dumps(bases)}" for name, bases in sorted(trace.bases.items()))
    return (
        f'{{"format": "{_FORMAT}", "version": {_VERSION},\n'
        f'"classes": {{{block(classes)}}},\n'
        f'"functions": [{block(map(function, sorted(trace.functions)))}]}}\n'
    ).encode()


def _row(sighting: Sighting, witness: str) -> dict[str, object]:
    row: dict[str, object] = {
        "types": {place: _plain(shape) for place, shape in sighting.values},
        "by": witness,
    }
    if sighting.is_expected_to_fail:
        row["expected_to_fail"] = True
    return row


def _plain(shape: Shape) -> object:
    args = [sorted(map(_plain, arg), key=json.dumps) for arg in shape.args]
    return [shape.name, *args] if args else shape.name


def read_traces(files: StrPath | Iterable[StrPath]) -> Trace | None:
    """The traces merged into one; None if there are no files."""
    paths = [Path(os.path.abspath(file)) for file in as_list(files)]
    merged = Trace()
    for path in paths:
        text = read_document(path, _LARGEST_FILE).text
        try:
            _merge(json.loads(text), merged, path)
        except json.JSONDecodeError as error:
            cause = f"is not a whole trace ({error.msg}); {_AGAIN}"
            raise TypewrightError(cause, path, error.lineno, code="bad-trace") from None
        except (ValueError, RecursionError) as error:
            raise TypewrightError(f"is damaged ({error}); {_AGAIN}", path, code="bad-trace") from None
    return merged if paths else None


def _merge(document: object, trace: Trace, path: Path) -> None:
    match document:
        case {"format": str(name), "version": int(version)} if name == _FORMAT and version > _VERSION:
            cause = f"has format {version}, and this typewright reads up to {_VERSION}; upgrade typewright"
            raise TypewrightError(cause, path, code="bad-trace")
        case {"format": str(name), "version": 1, "classes": dict(classes), "functions": list(functions)} if (
            name == _FORMAT
        ):
            for cls, bases in classes.items():
                if not isinstance(bases, list) or not all(isinstance(base, str) for base in bases):
                    raise ValueError(f"the bases of {cls} are not a list of names")
                trace.add_class(cls, tuple(bases))
            for function in functions:
                _merge_function(function, trace)
        case _:
            raise TypewrightError("is not a trace that `typewright trace` wrote", path, code="bad-trace")


def _merge_function(function: object, trace: Trace) -> None:
    match function:
        case {"module": str(module), "name": str(name), "hash": str(hash_), "seen": list(rows)}:
            key = FunctionKey(module, name, hash_)
        case _:
            raise ValueError("a function lacks its module, name, hash or calls")
    for row in rows:
        match row:
            case {"types": dict(values), "by": str(witness)}:
                shapes = tuple((place, as_shape(each)) for place, each in values.items())
                trace.add(key, Sighting(shapes, bool(row.get("expected_to_fail"))), witness)
            case _:
                raise ValueError(f"a call of {name} lacks its types or its test")


def as_shape(plain: Any) -> Shape:
    """From the file's lists, or from the tracer's tuples and sets."""
    match plain:
        case str():
            return Shape(plain)
        case [str(name), *args] if all(isinstance(arg, list | frozenset) for arg in args):
            if len(args) == _ARGUMENTS.get(name) or name == "tuple":
                return Shape(name, tuple(frozenset(map(as_shape, arg)) for arg in args))
    raise ValueError(f"{json.dumps(plain)[:60]} is not a type")
