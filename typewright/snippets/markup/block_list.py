"""Collecting a text's blocks in order, with what the markup around them says about each."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from typewright.snippets.code.blocks import Block, Reason
from typewright.snippets.code.lines import Line, Position
from typewright.snippets.markup.directives import directive_blocks
from typewright.snippets.markup.prompts import sessions, shows_exception

SKIP_COMMENT = re.compile(r"(?:<!--+|\.\.|%|\{/\*)\s*typewright:\s*skip\b")


class BlockList:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._skip: Position | None = None

    def note_skip(self, line: Line) -> None:
        """If the line is the comment that skips the next block, remember it."""
        if found := SKIP_COMMENT.match(line.text, len(line.text) - len(line.text.lstrip(" \t>"))):
            self._skip = line.position(found.start())

    def add(self, blocks: Iterable[Block]) -> None:
        """Add the code of one fence or directive. It uses up a skip comment, whatever its language."""
        self.blocks += (replace(block, skipped_at=block.skipped_at or self._skip) for block in blocks)
        self._skip = None

    def add_directive(
        self, name: str, argument: str, head: Line, body: Sequence[Line], *, is_myst: bool = False
    ) -> None:
        if name == "testoutput" and self.blocks and any(map(shows_exception, body)):
            code = self.blocks[-1]
            last = [index for index, line in enumerate(code.lines) if line.is_code][-1:]
            self.blocks[-1] = replace(code, raising=code.raising.union(last))
        self.add(directive_blocks(name, argument, head, body, is_myst=is_myst))

    def add_prose(self, lines: Sequence[Line]) -> None:
        for block in sessions(lines):
            self.add([block])

    def add_commented(self, blocks: Iterable[Block]) -> None:
        """doctest runs the prompts in a comment, which is how authors hide a setup. So their names count."""
        self.blocks += (
            replace(block, passed_over=Reason.COMMENTED_OUT, is_context=block.has_prompts, include=None)
            for block in blocks
        )
