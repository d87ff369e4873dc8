"""How one file is written: its quotes, its indentation, and what fits on a line."""

from __future__ import annotations

import ast
import re
import unicodedata
from functools import cached_property

from typewright.annotator.render.configuration import Configuration
from typewright.annotator.render.splices import indentation
from typewright.index.symbols import FunctionNode, Module

KEEP = re.compile(r"#\s*typewright:\s*keep\b")
_TAB_WIDTH = 4
_COMMENT_OR_STRING = re.compile(
    r"""\#[^\r\n]* | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\" | \'\'\'(?:[^'\\]++|\\.|'(?!''))*+\'\'\'
    | "(?:[^"\\\r\n]++|\\.)*+" | '(?:[^'\\\r\n]++|\\.)*+'""",
    re.VERBOSE | re.DOTALL,
)
_PRAGMA = re.compile(
    r"#\s*(?:noqa|nosec|(?:type|pyright|pyrefly|pylint|flake8|ruff|isort|ty):)", re.IGNORECASE
)
_FORMATTER_SWITCH = re.compile(r"\s*#\s*(?:fmt|yapf):\s*(off|on|disable|enable)\b")
_FORMATTER_SKIP = re.compile(r"#\s*(?:fmt:\s*skip|yapf:\s*disable)")


class Style:
    def __init__(self, module: Module, configuration: Configuration) -> None:
        self._module = module
        self.configuration = configuration

    @cached_property
    def quote(self) -> str:
        found = _COMMENT_OR_STRING.findall(self._module.source.text)
        # A string with a quote inside had no choice.
        chosen = [text[0] for text in found if text.count("'") + text.count('"') == 2]
        lead = chosen.count("'") - chosen.count('"')
        return self.configuration.quote if lead == 0 else "'" if lead > 0 else '"'

    @cached_property
    def indent(self) -> str:
        """One level."""
        lines = self._module.source.lines
        for node in self._module.node.body:
            if isinstance(node, FunctionNode | ast.ClassDef) and node.body[0].lineno > node.lineno:
                return indentation(lines[node.body[0].lineno - 1]) or "    "
        return "    "

    @cached_property
    def _formatter_switches(self) -> dict[int, str]:
        lines = enumerate(self._module.source.lines)
        return {at: found[1] for at, line in lines if (found := _FORMATTER_SWITCH.match(line))}

    def is_unformatted(self, start: int, stop: int) -> bool:
        """Whether a comment tells formatters to leave these lines, counted from 0, as they are."""
        switches = [switch for at, switch in self._formatter_switches.items() if at < start]
        is_off = bool(switches) and switches[-1] in ("off", "disable")
        is_off = is_off or any(map(KEEP.search, self._module.source.lines[start:stop]))
        return is_off or _FORMATTER_SKIP.search(self._module.source.lines[stop - 1]) is not None

    def fits_without_pragma(self, line: str) -> bool:
        code, _, comment = line.partition("  #")
        return self.fits(code if is_pragma(f"#{comment}") else line)

    def fits(self, line: str) -> bool:
        line = line.rstrip("\r\n").expandtabs(_TAB_WIDTH)
        width = len(line) if line.isascii() else sum(map(_character_width, line))
        return width <= self.configuration.line_length

    def string(self, value: str | bytes, quote: str = "") -> str:
        """A literal for the value, escaped where the file's encoding lacks a character."""
        quote, other = ("'", '"') if (quote or self.quote) == "'" else ('"', "'")
        is_bytes = isinstance(value, bytes)
        text = value.decode("latin-1") if isinstance(value, bytes) else value
        if text.count(quote) > text.count(other):
            quote = other
        escaped = ("\\" + c if c == quote else (ascii if is_bytes else repr)(c)[1:-1] for c in text)
        encoding = self._module.source.encoding
        body = "".join(escaped).encode(encoding, "backslashreplace").decode(encoding)
        return f"{'b' * is_bytes}{quote}{body}{quote}"


def is_pragma(comment: str) -> bool:
    """Whether a tool reads the comment. It belongs to its line, and formatters do not count its width."""
    return _PRAGMA.match(comment) is not None


def _character_width(character: str) -> int:
    return 0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")
