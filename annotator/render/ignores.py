"""Adds ``# type: ignore[code]`` comments. No line moves."""

from __future__ import annotations

import io
import re
import tokenize
from collections.abc import Mapping

from typewright.annotator.render.splices import line_end
from typewright.workspace.source import split_lines

_PYRIGHT_IGNORE = re.compile(r"#\s*pyright:\s*ignore\[")
_IGNORE = re.compile(r"#\s*type:\s*ignore\b(?:\s*\[([^\]]*)\])?")
TYPE_COMMENT = re.compile(r"#\s*type:(?!\s*ignore\b).*?(?=\s*#|\s*$)")


def with_ignores(text: str, ignores: Mapping[int, frozenset[str]]) -> tuple[str, frozenset[int]]:
    """The new text, and the lines that can take no comment: they end in a string or with a backslash."""
    lines = split_lines(text)
    ends = _code_ends(lines, max(ignores))
    for number in ignores.keys() & ends.keys():
        line, at = lines[number - 1], ends[number]
        comment = _comment(line[at:].strip(), ignores[number])
        lines[number - 1] = f"{line[:at]}  {comment}{line_end(line)}"
    return "".join(lines), frozenset(ignores.keys() - ends.keys())


def _code_ends(lines: list[str], last: int) -> dict[int, int]:
    """Where the code stops on each line that has some and may end in a comment."""
    ends: dict[int, int] = {}
    row = column = strings_open = 0
    plain = "".join(line.rstrip("\r\n") + "\n" for line in lines)
    for token in tokenize.generate_tokens(io.StringIO(plain).readline):
        kind = tokenize.tok_name[token.type]
        strings_open += kind.endswith("STRING_START") - kind.endswith("STRING_END")
        if kind in ("NL", "NEWLINE"):
            if token.start[0] == row and not strings_open:
                ends[row] = column
            if token.start[0] >= last:
                break
        elif kind not in ("COMMENT", "INDENT", "DEDENT"):
            row, column = token.end
    return ends


def _comment(old: str, codes: frozenset[str]) -> str:
    # pyright has a comment of its own, which mypy does not report as unused.
    if rules := {code for code in codes if code.startswith("pyright:")}:
        old = _comment(old, codes - rules) if codes - rules else old
        names = ", ".join(sorted(rule.removeprefix("pyright:") for rule in rules))
        if found := _PYRIGHT_IGNORE.search(old):
            return f"{old[: found.end()]}{names}, {old[found.end() :]}"
        return f"{old}  # pyright: ignore[{names}]".lstrip()
    if found := _IGNORE.match(old):
        if found[1] is None:
            return old
        listed = [code.strip() for code in found[1].split(",") if code.strip()]
        return (
            f"# type: ignore[{', '.join([*listed, *sorted(codes.difference(listed))])}]{old[found.end() :]}"
        )
    ignore = f"# type: ignore[{', '.join(sorted(codes))}]" if codes else "# type: ignore"
    # Checkers read the marker only at the start of a comment, or straight after a type comment.
    at = found.end() if (found := TYPE_COMMENT.match(old)) else 0
    return "  ".join(filter(None, [old[:at], ignore, old[at:].strip()]))
