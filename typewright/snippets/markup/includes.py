"""The lines by which MkDocs' extensions show another file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from typewright.snippets.code.blocks import Block, Include
from typewright.snippets.code.lexing import LineEnd, scan_line
from typewright.snippets.code.lines import Line
from typewright.workspace.files import PYTHON_SUFFIXES

_TEXT_SUFFIXES = (".md", ".markdown", ".mdx", ".txt")
# pymdownx.snippets. A semicolon escapes its syntax, which the page then shows.
_SCISSORS = re.compile(r"-+8<-+")
_ONE_SNIPPET = re.compile(r"""-+8<-+\s+(["'])(.+)\1""")
_NAMES_NO_SNIPPET = re.compile(r";+-+8<-+.*|-+8<-+\s+\[.*\]")
_SNIPPET = re.compile(r"(?P<path>.+?)(?::(?P<section>[A-Za-z][\w-]*)|:(?P<lines>[-\d:,]*))?")
_BRACES = (
    re.compile(r"\{!(?P<path>[^!]+)!lines=(?P<lines>[\d -]+)\}"),  # markdown-include
    re.compile(
        r"\{![>+-]{0,2}(?P<path>[^![|]+)(?:\[ln:(?P<lines>[\d.,-]+)\]\s*)?(?:\|[\w -]+)?!\}"
    ),  # mdx_include
    re.compile(r"\{\*\s*(?P<path>\S+)(?:.*?\bln\[(?P<lines>[\d:,]+)\])?.*\*\}"),  # markdown-include-variants
)
# include-markdown, and Jinja's tag under the macros plugin
_QUOTED = r"""(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)')"""
_TAG = re.compile(rf"\{{%[-+]?\s*include(?:-markdown)?\s+{_QUOTED}(.*)%\}}")
_ARGUMENT = re.compile(rf"(?<![\w-])([\w-]+)={_QUOTED}")
_ESCAPES = {"n": "\n", "t": "\t"}


def mkdocs_includes(lines: Sequence[Line], *, in_python: bool) -> dict[int, Block | None]:
    """By index, the lines that are an extension's syntax, each with the file that it names, if any."""
    found: dict[int, Block | None] = {}
    if not any(line.text.lstrip().startswith(("-", "{", ";")) for line in lines):
        return found
    is_in_list = False  # between two lines of scissors, each line names a file
    state = LineEnd()
    for index, line in enumerate(lines):
        text, include = line.text.strip(), None
        if index in found:
            continue
        if state.quote:  # what a string includes is not code
            state = scan_line(line.text, state)
            continue
        if _SCISSORS.fullmatch(text):
            is_in_list = not is_in_list
        elif is_in_list:
            include = None if _ONE_SNIPPET.fullmatch(text) else _snippet(text)
        elif one := _ONE_SNIPPET.fullmatch(text):
            include = _snippet(one[2].strip())
        elif braces := next(filter(None, (form.fullmatch(text) for form in _BRACES)), None):
            include = Include(braces["path"].strip(), "braces", {"lines": braces["lines"] or ""})
        elif text.startswith("{%") and (tag := _TAG.fullmatch(" ".join(parts := _tag_lines(lines, index)))):
            found.update(dict.fromkeys(range(index, index + len(parts))))
            options = {each[1]: unescaped(each[2] or each[3]) for each in _ARGUMENT.finditer(tag[3])}
            include = Include(unescaped(tag[1] or tag[2]), "tag", options)
        elif not _NAMES_NO_SNIPPET.fullmatch(text):
            state = scan_line(line.text, state) if in_python else state
            continue
        found[index] = _block(line, include, in_python) if include else None
    return found


def _snippet(text: str) -> Include | None:
    found = None if text.startswith(";") else _SNIPPET.fullmatch(text)
    options = {name: found[name] or "" for name in ("section", "lines")} if found else {}
    return found and Include(found["path"].strip(), "snippet", options)


def _tag_lines(lines: Sequence[Line], start: int) -> list[str]:
    parts = [lines[start].text.strip()]
    for index in range(start + 1, len(lines)):
        if "%}" in parts[-1] or "{%" in lines[index].text:
            break
        parts.append(lines[index].text.strip())
    return parts


def unescaped(text: str | None) -> str:
    return re.sub(r"""\\([nt"'\\])""", lambda found: _ESCAPES.get(found[1], found[1]), text or "")


def _block(line: Line, include: Include, in_python: bool) -> Block | None:
    is_code = in_python or include.path.endswith(PYTHON_SUFFIXES)
    if not is_code and not include.path.endswith(_TEXT_SUFFIXES):  # an image or a template has no examples
        return None
    return Block((line,), include=replace(include, is_code=is_code))
