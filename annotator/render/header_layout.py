"""Lays out a ``def`` header that has outgrown its lines as black would, keeping its comments."""

from __future__ import annotations

import re

from typewright.annotator.render.header_parts import Entry, parts_of
from typewright.annotator.render.style import Style, is_pragma
from typewright.annotator.render.wrapping import wrap, wrap_or_parenthesize, wrap_parameter


def laid_out(header: str, tail: str, indent: str, style: Style) -> list[str] | None:
    """The header's new lines, or None for one that is best left in its shape.

    ``header`` ends with its colon, and ``tail`` is the rest of that line.
    """
    text = re.sub(r"\r\n?", "\n", header).lstrip()
    parts = parts_of(text)
    if parts is None:
        return None
    head, entries, returns = parts.head, parts.entries, parts.returns
    comment, below = parts.comment, parts.below
    if "\n" in head or (not entries and (comment or below)):
        return None
    marks = (text + tail).count("#")
    # A marker on a one-line header is for the `def` line, where tools report.
    if entries and "\n" not in text and is_pragma(tail.strip()):
        comment, tail = f"  {tail.strip()}", ""
    if not entries:
        lines = _closing(style, indent, head, returns, tail)
    else:
        deeper = indent + style.indent
        shared = deeper + ", ".join(entry.text for entry in entries)
        is_plain = not (comment or below or any(e.comment or e.below or "\n" in e.text for e in entries))
        if is_plain and len(entries) > 1 and style.fits(shared) and not parts.has_last_comma:
            inner = [shared]
        else:
            inner = [line for entry in entries for line in _entry_lines(style, deeper, entry)]
        above = [indent + head + comment, *(deeper + line for line in below)]
        lines = [*above, *inner, *_closing(style, indent, "", returns, tail)]
    joined = "\n".join(lines)
    # A comment in an odd place, such as before a default, has no place in the new shape.
    return joined.split("\n") if joined.count("#") == marks else None


def _closing(style: Style, indent: str, head: str, returns: str, tail: str) -> list[str]:
    if not returns or "\n" in returns:
        return [f"{indent}{head}){f' -> {returns}' * bool(returns)}:{tail}"]
    counted = "" if is_pragma(tail.strip()) else tail
    lines = wrap_or_parenthesize(style, indent, f"{head}) -> ", returns, f":{counted}")
    lines[0] += tail.removeprefix(counted)
    return lines


def _entry_lines(style: Style, indent: str, entry: Entry) -> list[str]:
    counted = "" if is_pragma(entry.comment.strip()) else entry.comment
    lines = [f"{indent}{entry.text},{counted}"]
    if entry.annotation and "\n" not in entry.text and not style.fits(lines[0]):
        if entry.default:
            lines = wrap_parameter(style, indent, entry.name, entry.annotation, entry.default, f",{counted}")
        else:
            lines = wrap(style, indent, f"{entry.name}: ", entry.annotation, f",{counted}")
    lines[-1] += entry.comment.removeprefix(counted)
    return [*lines, *(indent + line for line in entry.below)]
