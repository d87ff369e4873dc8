"""The lines by which MkDocs' extensions show another file."""

from __future__ import annotations

import re
from collections.abc import Sequence

from typewright.snippets.code.blocks import Block, Include
from typewright.snippets.code.lines import Line
from typewright.workspace.files import PYTHON_SUFFIXES

_TEXT_SUFFIXES = (".md", ".markdown", ".mdx", ".txt")
_SCISSORS = re.compile(r"-+8<-+")
_SNIPPET = r"(?P<path>.+?)(?::(?P<lines>\d*(?::\d*)?(?:,\d*(?::\d*)?)*)|:(?P<section>[\w-]+))?"
_FORMS = tuple(
    map(
        re.compile,
        (
            rf"""-+8<-+\s+(?P<quote>["']){_SNIPPET}(?P=quote)""",  # pymdownx.snippets
            r"\{!(?P<path>[^!]+)!lines=(?P<lines>[\d -]+)\}",  # markdown-include
            # mdx_include
            r"\{![>+-]?\s*(?P<path>[^![|]+?)\s*(?:\[ln:(?P<lines>[\d,-]+)\]\s*)?(?:\|[\w -]+)?!\}",
            r"\{\*\s*(?P<path>\S+)(?:.*?\bln\[(?P<lines>[\d:,]+)\])?.*\*\}",  # markdown-include-variants
            r"""\{%-?\s*include(?:-markdown)?\s+["'](?P<path>.+?)["'].*%\}""",  # include-markdown, macros
        ),
    )
)


def mkdocs_includes(lines: Sequence[Line], *, in_python: bool) -> dict[int, Block | None]:
    """By index, the lines that are an extension's syntax, each with the file that it names, if any."""
    found: dict[int, Block | None] = {}
    is_in_list = False  # between two lines of scissors, each line names a file
    for index, line in enumerate(lines):
        text = line.text.strip()
        if not is_in_list and not text.startswith(("-", "{")):
            continue
        if _SCISSORS.fullmatch(text):
            is_in_list, found[index] = not is_in_list, None
        elif is_in_list:
            found[index] = _block(line, re.fullmatch(_SNIPPET, text), in_python)
        elif match := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None):
            found[index] = _block(line, match, in_python)
    return found


def _block(line: Line, match: re.Match[str] | None, in_python: bool) -> Block | None:
    if match is None or match["path"].startswith(";"):  # which turns a snippet off
        return None
    path, parts, options = match["path"].strip(), match.groupdict(), {}
    if ranges := parts.get("lines"):
        is_open = ranges.isdigit() and "section" in parts  # `file.py:3` runs to the end
        options["lines"] = ",".join(ranges.replace(":", "-").split()) + ("-" if is_open else "")
    if section := parts.get("section"):
        options = {"start-after": f"[start:{section}]", "end-before": f"[end:{section}]"}
    is_code = in_python or path.endswith(PYTHON_SUFFIXES)
    if not is_code and not path.endswith(_TEXT_SUFFIXES):  # an image or a template has no examples
        return None
    return Block((line,), include=Include(path, options, is_code, is_from_mkdocs=True))
