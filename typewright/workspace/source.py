"""A file's bytes, its text and its syntax tree, read so that writing them back loses nothing."""

from __future__ import annotations

import ast
import codecs
import io
import re
import stat
import tokenize
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from typewright.report.errors import TypewrightError

MAX_FILE_BYTES = 10 * 1024 * 1024
# Python's own line ends: ``str.splitlines`` also breaks at form feeds and others that the parser does not.
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_OTHER_BREAKS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def split_lines(text: str) -> list[str]:
    """The lines as Python counts them, each with its line end."""
    has_others = any(map(text.__contains__, _OTHER_BREAKS))
    return _LINE.findall(text) if has_others else text.splitlines(keepends=True)


@dataclass(frozen=True)
class Source:
    """A file's content. ``text`` keeps the file's own line ends, and has no byte order mark."""

    path: Path
    data: bytes
    text: str
    encoding: str

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        """Those in strings and comments too."""
        return frozenset(re.findall(r"\w+", " ".join(set(self.text.split()))))

    @cached_property
    def newline(self) -> str:
        found = re.search(r"\r\n|\r|\n", self.text)
        return found.group() if found else "\n"

    def character_offset(self, line: int, byte_offset: int) -> int:
        """Turn one of ``ast``'s UTF-8 offsets into an index into the line, which counts from 1."""
        text = self.lines[line - 1] if 0 < line <= len(self.lines) else ""
        return byte_offset if text.isascii() else len(text.encode()[:byte_offset].decode(errors="ignore"))

    def end_of(self, node: ast.stmt | ast.expr | ast.arg) -> tuple[int, int]:
        """The node's last line, and the offset in characters that follows it there."""
        line = node.end_lineno or node.lineno
        return line, self.character_offset(line, node.end_col_offset or 0)

    def starts_line(self, statement: ast.stmt) -> bool:
        """Whether the statement is indented, with nothing else before it on its line."""
        return self.lines[statement.lineno - 1][: statement.col_offset].isspace()

    def encode(self, text: str) -> bytes:
        """New text for this file, in the file's encoding."""
        try:
            if self.text.encode(self.encoding) == self.data:
                return text.encode(self.encoding)
            cause = f"its bytes would change if saved again as {self.encoding}"
        except UnicodeError as error:
            cause = f"the new text does not fit its encoding: {error}"
        raise TypewrightError(f"left alone: {cause}", self.path, code="cannot-write")

    def parse(self) -> ast.Module:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # the file's invalid escapes are not ours to report
                return ast.parse(self.text, self.path.name)
        except SyntaxError as error:
            cause = f"cannot be parsed: {error.msg}"
            raise TypewrightError(cause, self.path, error.lineno or 1, error.offset or 1, "syntax") from None
        except ValueError as error:
            raise TypewrightError(f"cannot be parsed: {error}", self.path, code="syntax") from None
        except (RecursionError, MemoryError):
            raise TypewrightError("is nested too deeply to be read", self.path, code="too-large") from None


def read_source(path: Path) -> Source:
    """Read a Python file in the encoding that it declares."""
    return decode_source(path, read_bytes(path))


def decode_source(path: Path, data: bytes) -> Source:
    if data.startswith(tuple(mark for mark, _ in _WIDE_MARKS)):
        raise TypewrightError("is UTF-16 or UTF-32, which Python cannot import", path, code="unreadable")
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    except (SyntaxError, UnicodeError) as error:
        raise TypewrightError(f"cannot be decoded: {error}", path, code="unreadable") from None
    return _decoded(path, data, encoding)


def read_document(path: Path, limit: int = MAX_FILE_BYTES) -> Source:
    """Read a file that people edit: UTF-8, or whatever its byte order mark says."""
    data = read_bytes(path, limit)
    marks = (*_WIDE_MARKS, (codecs.BOM_UTF8, "utf-8-sig"))
    return _decoded(path, data, next((name for mark, name in marks if data.startswith(mark)), "utf-8"))


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise TypewrightError("is not a regular file", path, code="unreadable")
        if status.st_size > limit:
            raise TypewrightError(f"is larger than the limit of {limit >> 20} MiB", path, code="too-large")
        return path.read_bytes()
    except OSError as error:
        raise TypewrightError(f"cannot be read: {error.strerror}", path, code="unreadable") from None


def _decoded(path: Path, data: bytes, encoding: str) -> Source:
    try:
        return Source(path, data, data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = f"is not valid {encoding.removesuffix('-sig')} ({error.reason}); save it as UTF-8"
        raise TypewrightError(cause, path, line, code="unreadable") from None
    except (LookupError, UnicodeError) as error:
        raise TypewrightError(f"cannot be decoded: {error}", path, code="unreadable") from None


def expression(text: str) -> ast.expr | None:
    """The text as an expression, or None where it is not Python."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def quoted_expression(text: str) -> ast.expr | None:
    """As ``expression``, but in brackets: a quoted annotation may span lines."""
    return expression(f"({text})")
