"""What extraction finds: blocks of code, and the docstring or document that holds them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from typewright.snippets.code.lines import Line, Position


@dataclass(frozen=True)
class Block:
    """Code without its prompts and its printed output.

    Attributes:
        lines: The code.
        printing: Indexes of the lines that are followed by output.
        raising: Indexes of the lines whose statement is shown to raise.
        skipped_at: Where the comment stands that skips this block.
        is_setup: It runs before the document's other blocks, wherever it stands.
    """

    lines: tuple[Line, ...]
    printing: frozenset[int] = frozenset()
    raising: frozenset[int] = frozenset()
    skipped_at: Position | None = None
    is_setup: bool = False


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


@dataclass(frozen=True)
class Unit:
    """The blocks of one docstring or document. They share their names."""

    subject: Subject
    blocks: tuple[Block, ...]


def dedented(lines: Sequence[Line]) -> tuple[Line, ...]:
    """The lines, moved left until the first statement has no indentation."""
    width = next((line.indent for line in lines if line.is_code), 0)
    return tuple(line.dedent(width) for line in lines)
