"""Takes a ``def`` header apart: its head, what stands between the commas, its result and its comments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from typewright.annotator.render.wrapping import code

if TYPE_CHECKING:
    import libcst

# Simple: on one line, two brackets deep at most, with no `:` or `=`, and no quote or escape in a string.
_TEXT = r"""'[^'"\\\n]*'|"[^'"\\\n]*\""""
_WORDS = rf"(?:[\w.|*+/ -]++|{_TEXT})"
_FLAT = rf"[\[({{](?:{_WORDS}|,)*+[\])}}]"
_SIMPLE = rf"(?:{_WORDS}|[\[({{](?:{_WORDS}|,|{_FLAT})*+[\])}}])++"
_HEADER = re.compile(rf"((?:async )?def \w+\()(.*)\)(?: -> ({_SIMPLE}))?:", re.DOTALL)
_ENTRY = re.compile(rf"\s*+(\*{{0,2}}\w+|[*/])(?:: ({_SIMPLE}))?(?:=({_SIMPLE}))?\s*+(,\s*+|\Z)")


@dataclass(frozen=True, slots=True)
class Entry:
    """What stands between two commas, the comment that ends its line, and the comment lines below it."""

    name: str
    annotation: str = ""
    default: str = ""
    comment: str = ""
    below: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        equals = " = " if self.annotation else "="
        return (
            self.name
            + f": {self.annotation}" * bool(self.annotation)
            + (equals + self.default) * bool(self.default)
        )


@dataclass(frozen=True, slots=True)
class Parts:
    """``head`` ends with the opening bracket. ``comment`` and ``below`` follow it, as they do an entry."""

    head: str
    entries: list[Entry]
    has_last_comma: bool
    returns: str
    comment: str = ""
    below: tuple[str, ...] = ()


def parts_of(header: str) -> Parts | None:
    """``header`` runs from ``def`` or ``async`` to its colon, and its lines end in a line feed."""
    return simple_parts(header) or parsed_parts(header)


def simple_parts(header: str) -> Parts | None:
    """Most headers hold only names, constants and brackets, and libcst takes far longer over them."""
    whole = None if "lambda" in header else _HEADER.fullmatch(header)
    if whole is None:
        return None
    entries, at, comma = [], whole.start(2), ""
    while at < whole.end(2):
        if (found := _ENTRY.match(header, at, whole.end(2))) is None:
            return None
        name, annotation, default, comma = (piece.strip() for piece in found.groups(""))
        entries.append(Entry(name, annotation, default))
        at = found.end()
    return Parts(whole[1], entries, bool(comma), (whole[3] or "").strip())


def parsed_parts(header: str) -> Parts | None:
    import libcst

    try:
        node = libcst.parse_statement(f"{header} ...\n")
    except libcst.ParserSyntaxError:
        return None
    assert isinstance(node, libcst.FunctionDef)
    type_parameters = code(node.type_parameters) if node.type_parameters else ""
    return Parts(
        f"{'async ' * bool(node.asynchronous)}def {node.name.value}{type_parameters}(",
        list(_entries(node.params)),
        any(isinstance(last.comma, libcst.Comma) for last in _nodes(node.params)[-1:]),
        code(node.returns.annotation) if node.returns else "",
        *_comments(node.whitespace_before_params),
    )


def _nodes(given: libcst.Parameters) -> list[libcst.Param | libcst.ParamSlash | libcst.ParamStar]:
    import libcst

    every = [*given.posonly_params, given.posonly_ind, *given.params, given.star_arg, *given.kwonly_params]
    kinds = (libcst.Param, libcst.ParamSlash, libcst.ParamStar)
    return [node for node in [*every, given.star_kwarg] if isinstance(node, kinds)]


def _entries(given: libcst.Parameters) -> Iterator[Entry]:
    import libcst

    for node in _nodes(given):
        space = node.comma.whitespace_after if isinstance(node.comma, libcst.Comma) else None
        if not isinstance(node, libcst.Param):
            yield Entry("*" if isinstance(node, libcst.ParamStar) else "/", "", "", *_comments(space))
            continue
        yield Entry(
            f"{node.star if isinstance(node.star, str) else ''}{node.name.value}",
            code(node.annotation.annotation) if node.annotation else "",
            code(node.default) if node.default else "",
            *_comments(space, node.whitespace_after_param),
        )


def _comments(*spaces: libcst.BaseParenthesizableWhitespace | None) -> tuple[str, tuple[str, ...]]:
    """The comment that ends the line, with the gap before it, and those on lines of their own."""
    import libcst

    for space in spaces:
        if isinstance(space, libcst.ParenthesizedWhitespace):
            last = space.first_line.comment
            below = tuple(line.comment.value for line in space.empty_lines if line.comment)
            return f"  {last.value}" if last else "", below
    return "", ()
