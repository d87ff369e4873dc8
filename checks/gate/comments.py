"""The comments that hide a checker's errors: on one line, or in the whole file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from typewright.snippets.code.lexing import scan
from typewright.snippets.code.lines import file_lines
from typewright.snippets.code.markers import IGNORE
from typewright.workspace.source import Source

# These hold for the whole file, wherever they stand on a line of their own.
_DIRECTIVE = re.compile(
    r"#\s*(?:(mypy|pyrefly):.*\b(?:ignore[-_]errors(?!\s*=\s*[Ff])|disable[-_]error[-_]code)"
    r"|(pyright):.*\breport\w+\s*=\s*(?:false|none))"
)
_CODE_LIST = re.compile(r"\[[^\]]*\w|disable[-_]error|report\w+\s*=")


class Ignore(NamedTuple):
    """``tool`` is the word before the colon, such as ``type`` or ``mypy``."""

    line: int
    tool: str
    text: str
    is_file_wide: bool

    def hides_everywhere(self, checker: str, code: str) -> bool:
        if not self.is_file_wide or self.tool not in ("type", checker.removeprefix("based")):
            return False
        is_for_all = self.tool == "type" or not _CODE_LIST.search(self.text)
        return is_for_all or code in re.findall(r"[\w-]+", self.text)


def ignore_comments(source: Source) -> Iterator[Ignore]:
    if not re.search(r"#\s*(?:type|mypy|pyright|pyrefly|ty):", source.text):
        return
    lines = file_lines(source.lines)
    is_at_top = True
    for line, end in zip(lines, scan(lines), strict=True):
        comment, has_code = line.text[len(end.code) :], bool(end.code.strip())
        is_at_top &= not has_code
        if found := IGNORE.search(comment):
            yield Ignore(line.first, found[1], found[0], is_at_top and found[1] != "pyright")
        elif not has_code and (found := _DIRECTIVE.match(comment)):
            yield Ignore(line.first, found[1] or found[2], comment.strip(), True)
