"""What extraction finds: blocks of code, and the docstring or document that holds them."""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from typewright.snippets.code.lines import Line, Position

IncludeSyntax = Literal["literalinclude", "include", "snippet", "braces", "tag"]


class Reason(enum.StrEnum):
    """Why a block is not checked. The names, in lower case, are keys of the JSON summary."""

    OTHER_LANGUAGE = "in another language"
    NOT_PYTHON = "unlabelled and not Python"
    UNRELATED = "unlabelled and without the project's names"
    COMMENTED_OUT = "commented out"
    SKIPPED = "skipped by a marker"
    UNPARSABLE = "unparsable"
    NEWER_SYNTAX = "in syntax that is too new"
    INCLUDE_MISSING = "included from a missing file or section"
    INCLUDE_OUTSIDE = "included from outside the project"
    INCLUDE_EXCLUDED = "included from an excluded file"


@dataclass(frozen=True)
class Include:
    """A file that the markup shows in place of a block.

    Attributes:
        path: As written.
        syntax: Whose rules apply: Sphinx's ``literalinclude``, docutils' and MyST's ``include``, or an
            MkDocs extension's: ``snippet`` is ``--8<--``, ``braces`` is ``{! !}`` or ``{* *}``, and ``tag``
            is ``{% %}``.
        options: Which part is shown, in the words of that syntax.
        is_code: It is shown as Python. Otherwise it is a part of the document.
    """

    path: str
    syntax: IncludeSyntax = "literalinclude"
    options: Mapping[str, str] = field(default_factory=dict)
    is_code: bool = True


@dataclass(frozen=True)
class Block:
    """Code without its prompts and its printed output.

    Attributes:
        lines: The code; never empty.
        printing: Indexes of the lines that are followed by output.
        raising: Indexes of the lines whose statement is shown to raise.
        skipped_at: Where the comment stands that skips this block.
        is_setup: It runs before the document's other blocks, wherever it stands.
        has_prompts: It is a session, so each statement ran on its own.
        is_unlabelled: Nothing says that it is Python, but it parses.
        is_fragment: It is not meant to run as it stands, even in a docstring.
        is_context: It only defines names for the other blocks.
        takes_markers: Its lines can grow, as those in a grid table cannot.
        passed_over: Why it is not checked.
        include: The file that it stands for.
    """

    lines: tuple[Line, ...]
    printing: frozenset[int] = frozenset()
    raising: frozenset[int] = frozenset()
    skipped_at: Position | None = None
    is_setup: bool = False
    has_prompts: bool = False
    is_unlabelled: bool = False
    is_fragment: bool = False
    is_context: bool = False
    takes_markers: bool = True
    passed_over: Reason | None = None
    include: Include | None = None

    @property
    def is_checked(self) -> bool:
        return not (self.passed_over or self.include or self.is_context)

    @property
    def line(self) -> int:
        return next((line for line in self.lines if not line.is_blank), self.lines[0]).first


@dataclass(frozen=True)
class Subject:
    """What a docstring or a document is about.

    Attributes:
        name: The dotted name within the module; empty for the module itself and for a document.
        line: Where the text starts.
        spans: The first and last lines of the text, and of the definition that it describes.
        is_attached: The text is attached at run time, so ``name`` is as written there, and may be
            defined in any module.
    """

    name: str
    line: int
    spans: tuple[tuple[int, int], ...]
    is_attached: bool = False

    @classmethod
    def from_json(cls, value: Any) -> Subject:
        name, line, spans, is_attached = value
        return cls(name, line, tuple(map(tuple, spans)), is_attached)


@dataclass(frozen=True)
class Unit:
    """The blocks of one docstring or document. They share their names."""

    subject: Subject
    blocks: tuple[Block, ...]


def dedented(lines: Sequence[Line]) -> tuple[Line, ...]:
    """The lines, moved left until the first statement has no indentation."""
    width = next((line.indent for line in lines if line.is_code), 0)
    return tuple(line.dedent(width) for line in lines)
