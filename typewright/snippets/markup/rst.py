"""The code blocks of reStructuredText, and of docstrings, which mix it with Markdown's fences.

docutils is not used: its tree has no columns, and it drops the content of each directive that only Sphinx
or an extension knows. Indentation alone gives the extent of a block, so the lines are scanned instead.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from typewright.snippets.code.blocks import Block, Reason
from typewright.snippets.code.lines import Line
from typewright.snippets.markup import grid_tables
from typewright.snippets.markup.block_list import SKIP_COMMENT, BlockList
from typewright.snippets.markup.directives import (
    CODE_DIRECTIVES,
    PYTHON,
    language_blocks,
    passed_over,
    shows_markup,
    split_options,
    unlabelled_code,
)
from typewright.snippets.markup.includes import mkdocs_includes
from typewright.snippets.markup.prompts import is_prompt

# What may stand before a block on its line: list bullets, and a field's name.
_BULLETS = r"\s*(?:(?:[-*+]|\(?(?:\d+|[a-z#])[.)])\s+)*"
_MARGIN = re.compile(_BULLETS)
# After two spaces, the directive is in the last column of a simple table.
_DIRECTIVE = re.compile(rf"({_BULLETS}(?::[\w ]+:\s+|\w[\w ]*  )?)\.\.\s*([\w.:+-]+?)\s*::\s*(.*)")
_COMMENT = re.compile(r"\s*\.\.(?:\s*$|\s+[^\s_[|])")
_LITERAL_START = re.compile(r"(?!\s*(?:>>>|\.\.\.)).*::\s*$")
_SECTION_TITLE = re.compile(r"\s*(?:\w+|(?:\w+ )?(?:examples?|usage)(?: \w+)?) ?::\s*", re.IGNORECASE)
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,}(?=\s*[\w{]))(.*)")
_MAY_START_BLOCK = re.compile(r"\.\.|::|```|~~~|\+-|typewright:")


def markup_blocks(lines: Sequence[Line], *, is_docstring: bool = False) -> list[Block]:
    return _Reader(lines, is_docstring).read()


class _Reader:
    def __init__(self, lines: Sequence[Line], is_docstring: bool) -> None:
        self._lines, self._is_docstring = lines, is_docstring
        self._found = BlockList()
        self._done = 0
        self._highlight = ""

    def read(self) -> list[Block]:
        for index, line in enumerate(self._lines):
            if index >= self._done and _MAY_START_BLOCK.search(line.text):
                self._read_at(index, line)
        self._found.add_prose(self._lines[self._done :])
        return self._found.blocks

    def _take(self, start: int, end: int) -> Sequence[Line]:
        """The lines of a construct after its first. What lies before it is prose."""
        self._found.add_prose(self._lines[self._done : start])
        self._done = end
        return self._lines[start + 1 : end]

    def _read_at(self, index: int, line: Line) -> None:
        lines, found = self._lines, self._found
        if directive := _DIRECTIVE.match(line.text):
            end = _end_of_body(lines, index + 1, len(directive[1].expandtabs()))
            self._directive(directive[2].lower(), directive[3].strip(), index, end)
        elif fence := _FENCE.match(line.text):
            end = index if _is_underline(lines, index) else _closing_fence(lines, index + 1, fence[1])
            body = self._take(index, end + 1)[: end - index - 1]
            if body:
                found.add(language_blocks(fence[2], body))
        elif SKIP_COMMENT.match(line.text, line.margin):
            self._take(index, index + 1)
            found.note_skip(line)
        elif _COMMENT.match(line.text) and self._starts_comment(index):
            body = self._take(index, _end_of_body(lines, index + 1, line.indent))
            found.add_commented(markup_blocks([line.replace(line.margin, line.margin + 2, "  "), *body]))
        elif grid_tables.BORDER.match(line.text):
            self._table(index, grid_tables.table_end(lines, index))
        elif _LITERAL_START.match(line.text) and (margin := _MARGIN.match(line.text)):
            self._literal(index, _end_of_body(lines, index + 1, len(margin[0].expandtabs())))

    def _starts_comment(self, index: int) -> bool:
        """Not in a session's output, nor where ``..`` only ends a list and a quotation follows."""
        lines = self._lines
        is_empty = lines[index].text.strip() == ".." and all(each.is_blank for each in lines[index + 1 :][:1])
        return not is_empty and (index == self._done or lines[index - 1].is_blank)

    def _directive(self, name: str, argument: str, start: int, end: int) -> None:
        if name == "highlight":
            self._highlight = argument.lower()
        elif name == "parsed-literal":
            self._literal(start, end)
        elif name in CODE_DIRECTIVES:
            if name in ("code-block", "code", "sourcecode"):
                argument = argument or self._highlight
            body = self._take(start, end)
            self._found.add_directive(name, argument, self._lines[start], body)
        elif code := unlabelled_code(split_options(self._lines[start + 1 : end])[1]):  # an extension's own
            self._take(start, end)
            self._found.add(code)

    def _literal(self, start: int, end: int) -> None:
        body = self._lines[start + 1 : end]
        if all(line.is_blank for line in body) or self._is_read_as_prose(self._lines[start], body):
            return
        self._take(start, end)
        if any(mkdocs_includes(body, in_python=True).values()):  # only shown, as Sphinx does not know them
            self._found.add(passed_over(body, Reason.NOT_PYTHON))
        elif self._highlight in PYTHON:  # but authors still write a shell command this way
            self._found.add(replace(block, is_unlabelled=False) for block in language_blocks("", body))
        elif self._highlight in ("", "default"):
            self._found.add(language_blocks("", body))
        else:
            self._found.add(passed_over(body, Reason.OTHER_LANGUAGE))

    def _is_read_as_prose(self, head: Line, body: Sequence[Line]) -> bool:
        """doctest runs all prompts of a docstring, and authors put ``Examples::`` above real directives."""
        has_prompts = any(map(is_prompt, body))
        if not shows_markup(body):
            return has_prompts
        return self._is_docstring and (has_prompts or bool(_SECTION_TITLE.fullmatch(head.text)))

    def _table(self, start: int, end: int) -> None:
        cells = grid_tables.cells(self._lines[start:end])
        if blocks := [replace(block, takes_markers=False) for cell in cells for block in markup_blocks(cell)]:
            self._take(start, end)
            self._found.add(blocks)


def _end_of_body(lines: Sequence[Line], start: int, indent: int) -> int:
    outside = (at for at in range(start, len(lines)) if not lines[at].is_blank and lines[at].indent <= indent)
    return next(outside, len(lines))


def _is_underline(lines: Sequence[Line], index: int) -> bool:
    """reStructuredText may underline a title with backticks."""
    mark, title = lines[index].text.strip(), lines[index - 1].text.strip() if index else ""
    return not mark.strip("`") and len(mark) > 3 and 0 < len(title) <= len(mark)


def _closing_fence(lines: Sequence[Line], start: int, fence: str) -> int:
    for index in range(start, len(lines)):
        text = lines[index].text.strip()
        if text.startswith(fence) and not text.strip(fence[0]):
            return index
    return len(lines)
