"""Making a block into code that a checker accepts: one syntax error would stop it for every file."""

from __future__ import annotations

import ast
import contextlib
import keyword
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from typewright.snippets.code.blocks import Block
from typewright.snippets.code.fragments import without_function_statements
from typewright.snippets.code.lexing import scan
from typewright.snippets.code.lines import ANYTHING, HOLE, Line, Position, character_index
from typewright.snippets.code.markers import IGNORE, TYPE_COMMENT

_UNWRITABLE = re.compile("[\0\r\f\ud800-\udfff]")
_FUTURE_IMPORT = re.compile(r"from\s+__future__\s+import\b")
_IPYTHON_COMMAND = re.compile(r"(\s*)(?:%%?[a-z]|![^=]|\?+[\w.*]+\s*$|[\w.*]+\?+\s*$)")
_IPYTHON_VALUE = re.compile(r"\s*[\w, ]+=\s*(?=%[a-z]|![^=])")
_IPYTHON_TIME = re.compile(r"\s*(%time\s+)(?=\w)")
_ELLIPSIS_ITEM = re.compile(r"(?:^|(?<=[(,{]))\s*\.\.\.\s*(?:,|$|(?=[)}\]]))")
_GENERIC = r"\s*(?:class|def|async def|type)\s+\w+\s*\["
# Signs of syntax that an older Python cannot parse, the newest first.
_NEWER_SYNTAX = (
    ((3, 14), "a template string", re.compile(r"""[^"']*?(?<![\w.])(?:r?t|tr)["']""", re.IGNORECASE)),
    ((3, 13), "a type parameter's default", re.compile(rf"{_GENERIC}(?:[^][=]|\[[^][]*\])*=")),
    ((3, 12), "type parameters", re.compile(_GENERIC)),
    ((3, 12), "a `type` statement", re.compile(r"\s*type\s+\w+\s*=")),
    (
        (3, 12),
        "an f-string's own quotes inside it",
        re.compile(r""".*?\bf(["'])(?:(?!\1).)*\{[^{}"']*\1.*\}"""),
    ),
)
_CLAUSE = re.compile(r"(?:else|elif|except|finally)\b")
_BOUND = re.compile(
    r"\b(?:def|class|as|type)\s+(\w+)|\b(?:import|for)\s+\(?([\w\s,]+)"
    r"|^\s*\(?([\w, ]+)\)?(?::[^=\n]+)?=(?!=)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Broken:
    """A statement that does not parse. ``last`` is its last real line."""

    at: Position
    last: int
    message: str


@dataclass(frozen=True)
class ParsedBlock:
    """Code that compiles, line for line with the block."""

    lines: tuple[Line, ...]
    broken: Broken | None = None
    too_new: tuple[Broken, ...] = ()


def parse(lines: Sequence[Line]) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(_text(lines))


def _text(lines: Sequence[Line]) -> str:
    return "".join(f"{line.text}\n" for line in lines)


def _compile(code: str | ast.Module) -> None:
    with warnings.catch_warnings(action="ignore"):
        compile(code, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)


def syntax_error(lines: Sequence[Line]) -> tuple[int, int, str] | None:
    """The index of the line, the index in it and the message. Compiling finds more than parsing does."""
    with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        _compile(_text(lines))
        return None  # the usual outcome, which needs no tree
    tree = None
    try:
        tree = parse(lines)
        _compile(tree)
    except SyntaxError as error:
        row = min(max(error.lineno or 1, 1), len(lines)) - 1
        offset = max((error.offset or 1) - 1, 0)
        index = offset if tree is None else character_index(lines[row].text, offset)
        # The numbers in Python's message count the block's lines, not the file's.
        message = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
        return row, min(index, max(len(lines[row].text) - 1, 0)), message
    except (ValueError, RecursionError, MemoryError):
        return 0, 0, "too deeply nested, or not text"
    return None


def parse_block(block: Block) -> ParsedBlock:
    lines = _plain(block.lines)
    for row in _bodies_of_comments(block.lines) if any(":" in line.text for line in lines) else ():
        lines[row] = Line(f"{lines[row].text} ...", lines[row].anchors)
    if syntax_error(lines) is None and not any(HOLE in line.text for line in lines):
        return ParsedBlock(tuple(lines))
    kept: list[Line] = []
    broken, too_new = None, []
    for statement in _statements(lines):
        is_template = any(HOLE in line.text for line in statement)
        error = syntax_error(statement)
        if error and (repaired := _repaired(statement, is_in_function=not block.has_prompts)):
            statement, error = repaired, None
        if error and not is_template and (cause := _newer_syntax(statement)):
            first = next(row for row, line in enumerate(statement) if line.is_code)
            too_new.append(_broken(statement, first, 0, cause))
        elif error and not is_template and broken is None:
            broken = _broken(statement, *error)
        if error or is_template:
            # A failed import makes its names Any, as values and as types.
            names = ", ".join(dict.fromkeys(_names_bound(statement)))
            stand_in = Line(f"from _tw_unparsed import {names}" if names else "")
            statement = [stand_in, *[Line("")] * (len(statement) - 1)]
        kept += statement
    return ParsedBlock(tuple(kept), broken, tuple(too_new))


def _newer_syntax(statement: Sequence[Line]) -> str:
    """Why our own Python cannot parse the statement, if a later one may."""
    for (major, minor), feature, sign in _NEWER_SYNTAX:
        if sys.version_info < (major, minor) and any(sign.match(line.text) for line in statement):
            return f"typewright must run on Python {major}.{minor} or later to read {feature}"
    return ""


def _repaired(statement: list[Line], *, is_in_function: bool) -> list[Line] | None:
    """The statement as it compiles, if it fails only for what a fragment leaves out."""
    fillers = (
        f"**{ANYTHING},",
        f"*{ANYTHING},",
        "",
    )  # for a call or a dict, a list, and after a missing comma
    for lines in (statement, *(_completed(_without_placeholders(statement, each)) for each in fillers)):
        with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            lines = without_function_statements(parse(lines), lines) if is_in_function else lines
            if syntax_error(lines) is None:
                return lines
    return None


def _broken(statement: Sequence[Line], row: int, index: int, message: str) -> Broken:
    if not statement[row].anchors:
        return Broken(Position(1, 1), 1, message)
    while row and statement[row].is_blank:  # Python puts a missing body on the line after
        row -= 1
        index = statement[row].margin
    index = max(index, statement[row].margin)  # a tab's spaces have no place in the file
    return Broken(statement[row].position(index), statement[-1].last, message)


def _plain(lines: Sequence[Line]) -> list[Line]:
    """Without what only a prompt allows, and without comments, which could give orders to the checker."""
    plain = []
    continued = dropping = False
    for line, end in zip(lines, scan(lines), strict=True):
        text = end.code
        if not continued:
            dropping = bool(_FUTURE_IMPORT.match(text)) and ";" not in text
        if dropping:
            text = ""
        elif not continued and (timed := _IPYTHON_TIME.match(text)):  # which runs the statement as it is
            line = Line(text, line.anchors).replace(*timed.span(1), "")
            text = line.text
        elif not continued and (command := _IPYTHON_COMMAND.match(text)):
            text, dropping = f"{command[1]}pass", True
        elif not continued and (assigned := _IPYTHON_VALUE.match(text)):
            text, dropping = assigned[0] + ANYTHING, True
        elif not continued and not end.is_open and "type:" in line.text:
            text += _type_comment(line.text, len(text))
        elif text.startswith("# mypy:"):  # inside a string, where mypy reads it all the same
            text = text.replace("#", " ", 1)
        plain.append(Line(_UNWRITABLE.sub(" ", text), line.anchors))
        continued = end.is_open
    return plain


def _bodies_of_comments(lines: Sequence[Line]) -> Iterator[int]:
    """The last row of each header whose body is only a comment, which stands for the reader's own code."""
    header: tuple[int, int] | None = None
    indent, commented, continued = 0, False, False
    for row, (line, end) in enumerate(zip(lines, scan(lines), strict=True)):
        if continued or line.is_code:
            indent = indent if continued else line.indent
            if header and commented and indent <= header[1]:
                yield header[0]
            is_header = not end.is_open and end.code.rstrip().endswith(":")
            header, commented = (row, indent) if is_header else None, False
        commented |= end.code != line.text and not IGNORE.match(line.text, len(end.code))
        continued = end.is_open
    if header and commented:
        yield header[0]


def _type_comment(text: str, code_length: int) -> str:
    """The comment that gives an assignment's type. Elsewhere such a comment is a syntax error to mypy."""
    comment = TYPE_COMMENT.match(text, code_length)
    if comment is None or not re.match(r"\s*[\w.]+\s*=[^;]+$", text[:code_length]):
        return ""
    return "" if syntax_error([Line(f"_ = ({comment.group(1)}), {comment.group(1)}")]) else comment.group()


def _statements(lines: Sequence[Line]) -> Iterator[list[Line]]:
    statement: list[Line] = []
    continued = decorated = False
    for line, end in zip(lines, scan(lines), strict=True):
        if not continued and not line.is_blank and not line.margin:
            if statement and not decorated and not _CLAUSE.match(line.text):
                yield statement
                statement = []
            decorated = line.text.startswith("@")
        statement.append(line)
        continued = end.is_open
    yield statement


def _without_placeholders(statement: Sequence[Line], filler: str) -> list[Line]:
    """``f(a=1, ...)``, ``{"a": 1, ...}`` and ``def f(...)`` mean "and so on", but are not Python."""
    shortened = []
    for line, end in zip(statement, scan(statement), strict=True):
        found = [
            item for item in _ELLIPSIS_ITEM.finditer(line.text) if end.depth or item.group() != line.text
        ]
        is_header = re.match(r"\s*(?:async\s+)?def\b", line.text)
        text = f"*{ANYTHING}s, **{ANYTHING}" if is_header else filler
        shortened.append(line.edited((*item.span(), text) for item in found))
    return shortened


def _completed(statement: list[Line]) -> list[Line]:
    """A ``def`` or a decorator that stands alone shows a signature or a call, and leaves out the rest."""
    code = [(row, end) for row, end in enumerate(scan(statement)) if end.code.strip()]
    ends = [row for row, end in code if not end.is_open]
    if len(ends) != 1:
        return statement
    first, last, lines = code[0][0], ends[0], list(statement)
    if lines[first].text.startswith("@"):
        lines[first] = lines[first].cut(1)
    elif re.match(r"(?:async\s+)?def\b", lines[first].text):
        lines[last] = Line(f"{lines[last].text.rstrip().removesuffix(':')}: ...", lines[last].anchors)
    return lines


def _names_bound(statement: Sequence[Line]) -> list[str]:
    """A generous guess, so that a broken statement does not make later blocks fail too."""
    text = "\n".join(line.text for line in statement)
    names = re.findall(r"\w+", " ".join(group for found in _BOUND.findall(text) for group in found))
    return [
        name for name in names if name.isidentifier() and not keyword.iskeyword(name) and name != "__debug__"
    ]
