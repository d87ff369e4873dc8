"""The comments that hide an example's errors, and the places where new ones can go."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from typewright.snippets.code.blocks import Block
from typewright.snippets.code.lexing import scan
from typewright.snippets.code.lines import Line, Position

IGNORE = re.compile(r"#\s*(type|pyright|pyrefly|ty):\s*ignore(?![\w-])(?:\s*\[([^\]#]*)\])?")
_TAGGED = ("pyrefly", "ty")
TYPE_COMMENT = re.compile(r"#\s*type:(?!\s*ignore)\s*([^#]+)")
# mypy lets the code on the right stand for its narrower one.
_WIDER_CODES = {
    "import-not-found": "import",
    "import-untyped": "import",
    "method-assign": "assignment",
    "overload-cannot-match": "misc",
    "overload-overlap": "misc",
    "prop-decorator": "misc",
    "typeddict-unknown-key": "typeddict-item",
}
Kind = Literal["type", "pyright", "pyrefly", "ty", "rest", "skip"]
CHECKER_KINDS: dict[str, Kind] = {"pyright": "pyright", "pyrefly": "pyrefly", "ty": "ty"}
"""The comments, such as ``# ty: ignore``, that only one checker obeys."""


def is_pyright_rule(code: str) -> bool:
    return code.startswith("report") or code == "pyright"


def tagged(checker: str, code: str) -> str:
    """The code as a marker names it. pyrefly's and ty's look like mypy's, so they take a prefix there."""
    return f"{checker}:{code}" if checker in _TAGGED else code


def untagged(code: str) -> str:
    return code.rpartition(":")[2]


def checker_of(code: str) -> str:
    """Whose code it is. basedpyright's count as pyright's."""
    return "pyright" if is_pyright_rule(code) else code.rpartition(":")[0] or "mypy"


@dataclass(frozen=True)
class Marker:
    """A comment at ``at`` that covers the real lines ``first`` to ``last``. No ``codes`` means all."""

    at: Position
    first: int
    last: int
    kind: Kind
    codes: tuple[str, ...] = ()

    def reaches(self, first: int, last: int) -> bool:
        """Whether it applies to an error on those lines: on any of them, but pyrefly's on the first."""
        ahead = first if self.kind in ("rest", "skip", "pyrefly") else last
        return self.first <= ahead and first <= self.last

    def codes_hiding(self, code: str) -> tuple[str, ...]:
        """Which of its codes hide an error of that code; ``""`` stands for a marker that names none."""
        if self.kind in CHECKER_KINDS and self.kind != checker_of(code) and code != "syntax":
            return ()
        if not self.codes:
            return ("",)
        named = tuple(own for own in self.codes if own in (code, untagged(code), _WIDER_CODES.get(code)))
        if named or checker_of(code) == "mypy" or self.kind in _TAGGED:
            return named
        # As pyright itself does, the others take a marker with mypy's codes to cover the whole line.
        return tuple(own for own in self.codes if checker_of(own) == "mypy")


@dataclass(frozen=True)
class CommentPlace:
    """The end of ``line``, which can hold the marker for the real lines from ``first`` on."""

    first: int
    line: Line
    code_length: int


def comment_places(block: Block) -> Iterator[CommentPlace]:
    """Lines that end inside a string or with a backslash share the place of the line that ends them."""
    first = None
    for line, end in zip(block.lines, scan(block.lines), strict=True):
        first = first or line.first
        if end.takes_comment:
            yield CommentPlace(first, line, len(end.code))
            first = None


def block_markers(block: Block) -> Iterator[Marker]:
    last = block.lines[-1].last
    if block.skipped_at is not None:
        yield Marker(block.skipped_at, block.lines[0].first, last, "skip")
    if not any("ignore" in line.text for line in block.lines):
        return
    for place in comment_places(block):
        line = place.line
        for found in IGNORE.finditer(line.text, place.code_length):
            at = line.position(found.start())
            codes = tuple((found.group(2) or "").replace(",", " ").split())
            is_alone = place.code_length <= line.margin and place.first == line.first
            if kind := CHECKER_KINDS.get(found.group(1)):
                below = _covered_below(kind, block.lines, line) if is_alone else None
                yield Marker(at, *(below or (place.first, line.last)), kind, codes)
            elif is_alone and found.start() == line.margin:
                yield Marker(at, line.first, last, "rest", codes)
            else:
                yield Marker(at, place.first, line.last, "type", codes)


def _covered_below(kind: Kind, lines: Sequence[Line], comment: Line) -> tuple[int, int] | None:
    """On a line of its own, pyrefly's comment covers the next line of code, and ty's the next statement."""
    first, is_inside = None, False
    for line, end in zip(lines, scan(lines), strict=True) if kind in _TAGGED else ():
        if line.first <= comment.first:
            is_inside = end.is_open
        elif line.is_blank and kind == "pyrefly":
            return None
        elif line.is_code:
            first = first or line.first
            if kind == "pyrefly" or is_inside or not end.is_open:
                return first, line.last
    return None
