"""The code blocks of reStructuredText, and of docstrings, which mix it with Markdown's fences."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence

from typewright.snippets.code.blocks import Block
from typewright.snippets.code.lines import Line, Position
from typewright.snippets.markup.prompts import code_block, sessions, shows_exception

SKIP_COMMENT = re.compile(r"(?:<!--+|\.\.|%)\s*typewright:\s*skip\b")
_PYTHON = frozenset({"python", "python3", "py", "py3", "pycon", "pycon3", "python-console", "python-repl"})
_IPYTHON = frozenset({"ipython", "ipython3"})
_LANGUAGE_DIRECTIVES = frozenset({"code-block", "code", "sourcecode", "code-cell"})
_PYTHON_DIRECTIVES = frozenset({"doctest", "testcode", "testsetup", "testcleanup"})
_OUTPUT_DIRECTIVES = frozenset({"testoutput", "math", "raw", "graphviz", "mermaid", "productionlist"})
CODE_DIRECTIVES = _LANGUAGE_DIRECTIVES | _PYTHON_DIRECTIVES | _OUTPUT_DIRECTIVES

_DIRECTIVE = re.compile(r"(\s*(?:(?:[-*+]|\d+\.|#\.)\s+)?)\.\.\s*([\w-]+)\s*::\s*(\S*)")
_OPTION = re.compile(r"\s*:[\w-]+:(?:\s|$)")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,}(?=\s*[\w{]))(.*)")
_LANGUAGE = re.compile(r"[\s{.]*([\w+#-]*)")


def language_blocks(info: str, body: Sequence[Line]) -> Iterator[Block]:
    """The code in a block labelled ``info``. Without a label, only prompts show that it is Python."""
    language = match.group(1).lower() if (match := _LANGUAGE.match(info)) else ""
    if language in _PYTHON | _IPYTHON | {"doctest"}:
        yield from code_block(body)
    elif language in ("", "default"):
        yield from sessions(body)


def directive_blocks(name: str, argument: str, body: Sequence[Line]) -> Iterator[Block]:
    content = _without_options(body)
    if name in _LANGUAGE_DIRECTIVES:
        yield from language_blocks(argument or ("python" if name == "code-cell" else ""), content)
    elif name in _PYTHON_DIRECTIVES:
        for block in code_block(content):
            yield dataclasses.replace(block, is_setup=name == "testsetup")


def _without_options(body: Sequence[Line]) -> Sequence[Line]:
    option_indent = None
    for index, line in enumerate(body):
        if _OPTION.match(line.text):
            option_indent = line.indent
        elif line.is_blank:
            option_indent = None
        elif option_indent is None or line.indent <= option_indent:
            return body[index:]
    return ()


class BlockList:
    """A text's blocks, in order, with what the markup around them says about each."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._skip: Position | None = None

    def note_skip(self, line: Line) -> bool:
        """Whether the line is the comment that skips the next block."""
        if found := SKIP_COMMENT.match(line.text, len(line.text) - len(line.text.lstrip(" \t>"))):
            self._skip = line.position(found.start())
        return bool(found)

    def add_marked(self, blocks: Iterable[Block]) -> None:
        """Add the code of one fence or directive. It uses up a skip comment, whatever its language."""
        self.blocks += (
            dataclasses.replace(block, skipped_at=block.skipped_at or self._skip) for block in blocks
        )
        self._skip = None

    def add_directive(self, name: str, argument: str, body: Sequence[Line]) -> None:
        if name == "testoutput" and self.blocks and any(map(shows_exception, body)):
            code = self.blocks[-1]
            last = max(index for index, line in enumerate(code.lines) if line.is_code)
            self.blocks[-1] = dataclasses.replace(code, raising=code.raising | {last})
        self.add_marked(directive_blocks(name, argument, body))

    def add_prose(self, lines: Sequence[Line]) -> None:
        for block in sessions(lines):
            self.add_marked([block])


def markup_blocks(lines: Sequence[Line]) -> list[Block]:
    found = BlockList()
    default_language = ""
    prose_start = index = 0
    while index < len(lines):
        line, end = lines[index], index + 1
        directive = _DIRECTIVE.match(line.text)
        name = directive.group(2).lower() if directive else ""
        fence = _FENCE.match(line.text)
        if name in CODE_DIRECTIVES or fence or SKIP_COMMENT.match(line.text, line.margin):
            found.add_prose(lines[prose_start:index])
            if directive:
                end = _end_of_body(lines, end, len(directive.group(1).expandtabs()))
                found.add_directive(name, directive.group(3) or default_language, lines[index + 1 : end])
            elif fence and not _is_underline(lines, index):
                end = _closing_fence(lines, end, fence.group(1)) + 1
                found.add_marked(language_blocks(fence.group(2), lines[index + 1 : end - 1]))
            else:
                found.note_skip(line)
            prose_start = end
        elif directive and name == "highlight":
            default_language = directive.group(3)
        index = end
    found.add_prose(lines[prose_start:])
    return found.blocks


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
