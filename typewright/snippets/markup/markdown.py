"""The code blocks of Markdown, with MyST's directives and MkDocs' indented containers."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from typewright.snippets.code.blocks import Block
from typewright.snippets.code.lines import Line
from typewright.snippets.markup.rst import CODE_DIRECTIVES, BlockList, language_blocks, markup_blocks

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_CONTAINER = re.compile(r"""^(\s*)(?:!!!|\?\?\?\+?|===[!+]*)\s+["\w].*""")
_DIRECTIVE = re.compile(r"\{([\w-]+)\}\s*(\S*)")
_DEEPEST_DIRECTIVE = 20


@functools.cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": 100}).disable("inline")


def markdown_blocks(lines: Sequence[Line]) -> list[Block]:
    found = BlockList()
    _read(lines, found, depth=0)
    return found.blocks


def _read(lines: Sequence[Line], found: BlockList, depth: int) -> None:
    # An admonition or a tab indents its content as a list item does, so the parser is shown one.
    text = "".join(_CONTAINER.sub(r"\1-   item", line.text) + "\n" for line in lines)
    prose_start = 0
    for token in _parser().parse(text):
        if token.map is None or token.type not in ("fence", "html_block", "inline"):
            continue
        start, end = token.map
        if token.type == "inline" and "typewright:" not in token.content:
            continue
        found.add_prose(lines[prose_start:start])
        prose_start = end
        if token.type == "fence":
            shown = token.content.split("\n")[:-1]
            body = [_inside(*pair) for pair in zip(lines[start + 1 : end], shown, strict=False)]
            _read_fence(token.info.strip(), body, found, depth)
        else:
            for line in lines[start:end]:
                found.note_skip(line)
    found.add_prose(lines[prose_start:])


def _inside(line: Line, content: str) -> Line:
    """The real line without the indentation and the ``>`` of the lists and quotes around its fence."""
    code = content.lstrip(" \t")
    return line.replace(0, max(len(line.text) - len(code), 0), content[: len(content) - len(code)])


def _read_fence(info: str, body: Sequence[Line], found: BlockList, depth: int) -> None:
    directive = _DIRECTIVE.match(info)
    if directive is None or directive.group(1) == "python":
        found.add_marked(language_blocks(info, body))
    elif directive.group(1) in CODE_DIRECTIVES:
        found.add_directive(directive.group(1), directive.group(2), body)
    elif directive.group(1) == "eval-rst":
        found.add_marked(markup_blocks(body))
    elif depth < _DEEPEST_DIRECTIVE:
        _read(body, found, depth + 1)
