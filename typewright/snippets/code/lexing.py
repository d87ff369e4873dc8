"""Strings, brackets and comments, a line at a time. Unlike ``tokenize``, it reads broken code too."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from typewright.snippets.code.lines import Line

_TOKEN = re.compile(r"""\"\"\"|'''|["'#()\[\]{}]""")
_STRING_END = {quote: re.compile(rf"(?:\\.|[^\\])*?{quote}") for quote in ('"""', "'''", '"', "'")}


class LineEnd(NamedTuple):
    """The state at the end of a line. ``code`` is the line without its comment."""

    code: str = ""
    depth: int = 0
    quote: str = ""

    @property
    def takes_comment(self) -> bool:
        return not self.quote and not self.code.endswith("\\")

    @property
    def is_open(self) -> bool:
        """Whether the statement must go on in the next line."""
        return bool(self.depth) or not self.takes_comment


def scan_line(text: str, before: LineEnd) -> LineEnd:
    depth, quote, index = before.depth, before.quote, 0
    while True:
        if quote:
            closed = _STRING_END[quote].match(text, index)
            if closed is None:
                return LineEnd(text, depth, quote if len(quote) == 3 or text.endswith("\\") else "")
            quote, index = "", closed.end()
        token = _TOKEN.search(text, index)
        if token is None or token.group() == "#":
            return LineEnd(text[: token.start()] if token else text, depth)
        index = token.end()
        if token.group() in "([{":
            depth += 1
        elif token.group() in ")]}":
            depth = max(depth - 1, 0)
        else:
            quote = token.group()


def scan(lines: Iterable[Line]) -> Iterator[LineEnd]:
    state = LineEnd()
    for line in lines:
        state = scan_line(line.text, state)
        yield state
