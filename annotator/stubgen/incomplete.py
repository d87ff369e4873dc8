"""Why each ``Incomplete`` was written. A mark in the text holds the cause until the stub is finished."""

from __future__ import annotations

import enum
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator

from typewright.report.text import counted

# No other text of a stub can hold this character: literals and docstrings are written with escapes.
_MARK = re.compile("\0(\\w+):([^\0]*)\0")
_MOST_PROPOSED = 10


class Cause(enum.Enum):
    """A name is its key in the JSON report."""

    native_type = "for a native type whose Python name is unknown"
    any_object = "where the running code declares only `object` or an array of any kind"
    attribute = "for an attribute whose type could not be inferred"
    variable = "for a variable whose value does not tell its whole type"
    decorator = "for a function whose decorator changes its parameters"
    expression = "for an annotation, base or class that a stub cannot name"
    copied = "copied from the source"


def mark(cause: Cause, native_type: str = "") -> str:
    return f"\0{cause.name}:{native_type.replace(chr(0), '')}\0"


def unmarked(text: str) -> str:
    return _MARK.sub("", text) if "\0" in text else text


class Gaps:
    """The ``Incomplete`` of a run's stubs."""

    def __init__(self) -> None:
        self.causes: Counter[Cause] = Counter()
        self.native_types: Counter[str] = Counter()

    def count(self, marked: str) -> None:
        for cause, native_type in _MARK.findall(marked):
            self.causes[Cause[cause]] += 1
            if native_type:
                self.native_types[native_type] += 1

    def summary(self) -> dict[str, object]:
        return {
            "incomplete": self.causes.total(),
            "incomplete_causes": {cause.name: count for cause, count in self.causes.most_common()},
            "native_types": dict(self.native_types.most_common()),
        }

    def lines(self, guess: Callable[[str], str | None]) -> Iterator[str]:
        """``guess`` gives the Python class that a native type probably stands for."""
        if self.causes:
            yield f"They hold {self.causes.total():,} `Incomplete`, which type checkers take as `Any`:"
        yield from (f"  {count:,} {cause.value}" for cause, count in self.causes.most_common())
        if self.native_types:
            yield "To name the native types, correct this table and add it to pyproject.toml:"
            yield "  [tool.typewright.native-types]"
        for name, count in self.native_types.most_common(_MOST_PROPOSED):
            key = json.dumps(name, ensure_ascii=False)
            yield f'  {key} = "{guess(name) or "typing.Any"}"  # {counted(count, "use")}'
        if (rest := len(self.native_types) - _MOST_PROPOSED) > 0:
            yield f"  # and {rest:,} more, which --format json lists"
