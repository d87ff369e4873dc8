"""The code blocks of Markdown and MDX, with MyST's directives and MkDocs' containers and includes."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from typewright.snippets.code.blocks import Block, Reason
from typewright.snippets.code.lines import Line
from typewright.snippets.markup.block_list import BlockList
from typewright.snippets.markup.directives import CODE_DIRECTIVES, language_blocks, passed_over
from typewright.snippets.markup.includes import mkdocs_includes
from typewright.snippets.markup.rst import markup_blocks

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

_CONTAINER = re.compile(r"""^(\s*)(?:!!!|\?\?\?\+?|===[!+]*)\s+["\w].*""")
_MKDOCSTRINGS = re.compile(r"^(\s*):::(?=\s+[\w.]+\s*$)")
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}\s*(.*)")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_COMMENT = re.compile(r"[\s>]*(<!--|\{/\*)")
_VERBATIM_HTML = re.compile(r"\s*<(?:!--|pre\b|script\b|style\b|textarea\b)", re.IGNORECASE)
_NOT_PROSE = ("fence", "colon_fence", "code_block", "html_block")


def markdown_blocks(lines: Sequence[Line], *, is_mdx: bool = False) -> list[Block]:
    found = BlockList()
    _read(lines, found, is_mdx)
    return found.blocks


@functools.cache
def _parser(is_mdx: bool) -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.colon_fence import colon_fence_plugin
    from mdit_py_plugins.deflist import deflist_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).use(colon_fence_plugin).use(deflist_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    interrupts = ["paragraph", "reference", "blockquote"]
    parser.block.ruler.at("html_block", _html_before_fence, {"alt": interrupts})
    if is_mdx:
        parser.block.ruler.before("fence", "mdx_comment", _mdx_comment, {"alt": interrupts})
    return parser.disable(["inline", "code"] if is_mdx else ["inline"])


def _text(state: StateBlock, row: int) -> str:
    return state.src[state.bMarks[row] + state.tShift[row] : state.eMarks[row]]


def _html_before_fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """CommonMark's HTML runs on to a blank line, but MkDocs and MDX see a fence or a comment inside it."""
    from markdown_it.rules_block import fence, html_block

    if not html_block(state, start, end, silent):
        return False
    if not silent and not _VERBATIM_HTML.match(_text(state, start)):
        rows = (
            row
            for row in range(start + 1, state.line)
            if _text(state, row).startswith(("```", "~~~", "<!--"))
        )
        if (row := next(rows, None)) is not None:
            state.tokens[-1].map, state.line = [start, row], row
            outer, state.blkIndent = state.blkIndent, state.sCount[row]  # it may be indented with the tags
            _ = fence(state, row, end, False) or html_block(state, row, end, False)
            state.blkIndent = outer
    return True


def _mdx_comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not _text(state, start).startswith("{/*"):
        return False
    if not silent:
        state.line = next((row + 1 for row in range(start, end) if "*/" in _text(state, row)), end)
        state.push("html_block", "", 0).map = [start, state.line]
    return True


def _read(lines: Sequence[Line], found: BlockList, is_mdx: bool) -> None:
    # An admonition or a tab indents its content as a list item does, so the parser is shown one.
    # mkdocstrings' `::: name` is never closed, so it must not open a colon fence.
    texts = (_MKDOCSTRINGS.sub(r"\1...", _CONTAINER.sub(r"\1-   item", line.text)) for line in lines)
    prose_start, after_html = 0, False
    for token in _parser(is_mdx).parse("".join(f"{text}\n" for text in texts)):
        if token.map is None or token.type not in (*_NOT_PROSE, "inline"):
            continue
        start, end = token.map
        if token.type != "inline" or "typewright:" in token.content:
            _read_prose(lines[prose_start:start], found)
            prose_start = end
            own = lines[start:end]
            if token.type == "code_block" and after_html and any(_FENCE.match(line.text) for line in own):
                _read(own, found, is_mdx=True)  # indented with the tags around it
            else:
                _read_token(token, own, found, is_mdx)
        after_html = token.type == "html_block" or (after_html and token.type != "inline")
    _read_prose(lines[prose_start:], found)


def _read_prose(lines: Sequence[Line], found: BlockList) -> None:
    done = 0
    includes = mkdocs_includes(lines, in_python=False)
    # Adjacent lines, such as those of a list of snippets, are one block to a skip comment.
    for _, run in itertools.groupby(enumerate(includes), key=lambda pair: pair[1] - pair[0]):
        rows = [row for _, row in run]
        found.add_prose(lines[done : rows[0]])
        found.add(filter(None, map(includes.get, rows)))
        done = rows[-1] + 1
    found.add_prose(lines[done:])


def _read_token(token: Token, lines: Sequence[Line], found: BlockList, is_mdx: bool) -> None:
    shown = token.content.split("\n")[:-1]
    if token.type == "code_block":
        found.add(language_blocks("", list(map(_inside, lines, shown))))
    elif token.type in ("fence", "colon_fence"):
        _read_fence(token, lines[0], list(map(_inside, lines[1:], shown)), found, is_mdx)
    else:
        for line in lines:
            found.note_skip(line)
        if comment := _COMMENT.match(lines[0].text):
            found.add_commented(markdown_blocks([lines[0].cut(comment.end()), *lines[1:]], is_mdx=True))
        elif lines[0].text.lstrip().lower().startswith("<pre"):
            found.add(passed_over(lines, Reason.OTHER_LANGUAGE))
        elif includes := list(filter(None, mkdocs_includes(lines, in_python=False).values())):
            found.add(includes)


def _inside(line: Line, content: str) -> Line:
    """The real line without the indentation and the ``>`` of the lists and quotes around its fence."""
    code = content.lstrip(" \t")
    if not line.text.endswith(code):  # the parser was shown something else
        return line
    return line.replace(0, len(line.text) - len(code), content[: len(content) - len(code)])


def _read_fence(token: Token, head: Line, body: Sequence[Line], found: BlockList, is_mdx: bool) -> None:
    directive = _DIRECTIVE.match(token.info.strip())
    name = directive[1] if directive else ""
    if name == "python" or (not name and token.type == "fence"):
        found.add(language_blocks(token.info, body))
    elif directive and name in CODE_DIRECTIVES:
        found.add_directive(name, directive[2], head, body, is_myst=True)
    elif name == "eval-rst":
        found.add(markup_blocks(body))
    else:
        _read(body, found, is_mdx)
