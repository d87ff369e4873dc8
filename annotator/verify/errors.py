"""mypy's errors placed in the original text, where those of different renderings can be compared."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from typewright.annotator.model.plan import Slot
from typewright.annotator.render.renderer import Rendered
from typewright.checkers.diagnostics import Diagnostic, without_line_numbers
from typewright.checkers.mypy.messages import Kind, Message, parse_message
from typewright.index.symbols import Module
from typewright.report.finding import display_path


@dataclass(frozen=True, slots=True, eq=False)
class Error:
    """``start`` and ``end`` are a line and a character offset in ``module``'s own text.

    Attributes:
        said: The error as mypy gave it, about the rendered text.
        module: None for a file that cannot be read.
        rewritten: The rendered text, if the error's line is one that rendering added or rewrote.
        into: How far into the rendering of its original line it lies, in lines.
        script: The key of the test or example that it is in; empty in the project's own code.
        shown_at: The real place, for an error in a docstring's example.
    """

    said: Diagnostic
    module: Module | None
    start: tuple[int, int]
    end: tuple[int, int]
    rewritten: Rendered | None = None
    into: int = 0
    script: str = ""
    shown_at: tuple[Path, int] | None = None

    @property
    def is_in_new_text(self) -> bool:
        return self.rewritten is not None

    @property
    def slot(self) -> Slot | None:
        """The slot whose new annotation, or whose parameter, it is on."""
        return self.rewritten.slot_at(self.said.line, self.said.column) if self.rewritten else None

    @property
    def code(self) -> str:
        return self.said.code

    @property
    def message(self) -> str:
        return self.said.message

    @property
    def parsed(self) -> Message:
        return parse_message(self.code, self.message)

    @property
    def is_wrong_return(self) -> bool:
        checker, _, rule = self.code.rpartition(":")
        return "return" in rule.lower() if checker else self.parsed.kind is Kind.RETURN_VALUE

    @property
    def path(self) -> Path:
        return self.said.path

    @property
    def line(self) -> int:
        return self.start[0]

    def order(self) -> tuple[object, ...]:
        """It shows in a widened type, and must not depend on the order in which mypy read the files."""
        path, line = self.shown_at or (self.path, self.line)
        return bool(self.script), str(path), line, self.start, self.code, self.message

    def line_in(self, rendered: Rendered | None) -> int:
        """Its line in a later rendering, in which its own piece of code is the same."""
        return rendered.new_line(self.line) + self.into if rendered else self.line

    @property
    def place(self) -> str:
        path, line = self.shown_at or (self.path, self.line)
        return f"{display_path(path)}:{line}"


def placed(said: Diagnostic, module: Module | None, rendered: Rendered | None = None) -> Error:
    start, end = (said.line, said.column - 1), (said.end_line, said.end_column - 1)
    if module is None or rendered is None:
        return Error(said, module, start, end)

    def texts(line: int) -> tuple[str, str]:
        return _line(rendered.source.lines, line), _line(module.source.lines, rendered.original_line(line))

    def moved(line: int, offset: int) -> tuple[int, int]:
        new, old = texts(line)
        # What follows a header on its line, as in `def f(): return 1`, keeps its distance from the end.
        if new != old and old.endswith(new[offset:]):
            offset += len(old) - len(new)
        return rendered.original_line(line), offset

    new, old = texts(said.line)
    into = said.line - rendered.new_line(rendered.original_line(said.line))
    return Error(said, module, moved(*start), moved(*end), rendered if new != old else None, into)


def _line(lines: Sequence[str], number: int) -> str:
    return lines[number - 1].rstrip("\r\n") if 0 < number <= len(lines) else ""


def exactly(error: Error) -> Hashable:
    return error.path, error.line, error.code, without_line_numbers(error.message)


def _in_other_words(error: Error) -> Hashable:
    return error.path, error.start, error.code


def unseen(after: Iterable[Error], before: Iterable[Error]) -> list[Error]:
    """The errors that were not there in the same words."""
    known = set(map(exactly, before))
    return [error for error in after if exactly(error) not in known]


def new_errors(after: Sequence[Error], before: Sequence[Error]) -> list[Error]:
    """The errors that were not there. One that now names more precise types is still the old error."""
    spare, left = Counter(map(_in_other_words, unseen(before, after))), []
    for error in unseen(after, before):
        spare[_in_other_words(error)] -= 1
        if spare[_in_other_words(error)] < 0:
            left.append(error)
    return left
