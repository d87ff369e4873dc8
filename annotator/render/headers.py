"""Adds annotations to a ``def`` header. libcst reads and rewrites the header's own lines, and no others."""

from __future__ import annotations

import ast
import functools
from collections.abc import Mapping

import libcst

from typewright.annotator.model.plan import RETURN
from typewright.annotator.render.header_layout import laid_out
from typewright.annotator.render.splices import Splice, indentation, line_end
from typewright.annotator.render.style import Style
from typewright.annotator.render.wrapping import code
from typewright.index.symbols import Function
from typewright.report.errors import TypewrightError

_BODY = " ...\n"


def annotated_header(function: Function, annotations: Mapping[str, str], style: Style) -> Splice:
    """``annotations`` has the text for each slot, by its name. A header that outgrows its lines is wrapped."""
    source, start = function.module.source, function.node.lineno - 1
    stop, column = _colon(function)
    old = source.lines[start:stop]
    *above, last = (line.rstrip("\r\n") for line in old)
    text, tail = "\n".join([*above, last[: column + 1]]), last[column + 1 :]
    margin, header = text[: function.node.col_offset], text[function.node.col_offset :]
    try:
        node = _annotated(
            libcst.ensure_type(libcst.parse_statement(header + _BODY), libcst.FunctionDef), annotations
        )
    except libcst.ParserSyntaxError as error:
        cause = f"left as it was: libcst cannot read the header of `{function.qualname}`"
        raise TypewrightError(cause, source.path, code="cannot-write") from error
    header = code(node).removesuffix(_BODY)
    lines = [new + line_end(was) for new, was in zip((margin + header + tail).split("\n"), old, strict=True)]
    fits = all(style.fits_without_pragma(new) for new, was in zip(lines, old, strict=True) if new != was)
    if fits or style.is_unformatted(start, stop):
        return Splice(start, stop, lines)
    wrapped = laid_out(node, header, tail, indentation(margin), style)
    return Splice(start, stop, [line + line_end(old[0]) for line in wrapped] if wrapped else lines)


def _colon(function: Function) -> tuple[int, int]:
    """The line and column of the header's colon. Past its last expression, a ``#`` can only start a comment."""
    node, source = function.node, function.module.source
    inside: list[ast.arg | ast.expr] = [*getattr(node, "type_params", ())]
    inside += [each.default or each.node for each in function.parameters.values()]
    inside += filter(None, [node.returns])
    line, column = source.end_of(inside[-1]) if inside else (node.lineno, 0)
    while (found := source.lines[line - 1][column:].partition("#")[0].find(":")) < 0:
        line, column = line + 1, 0
    return line, column + found


def _annotated(node: libcst.FunctionDef, annotations: Mapping[str, str]) -> libcst.FunctionDef:
    def parameter(each: object) -> object:
        if not isinstance(each, libcst.Param) or each.name.value not in annotations:
            return each
        # The default spacing is PEP 8's, but a line break or a comment beside the `=` has to stay.
        is_plain = isinstance(each.equal, libcst.AssignEqual) and "\n" not in code(each.equal)
        equal = libcst.MaybeSentinel.DEFAULT if is_plain else each.equal
        return each.with_changes(annotation=_annotation(annotations[each.name.value]), equal=equal)

    given = node.params
    parameters = given.with_changes(
        posonly_params=[*map(parameter, given.posonly_params)],
        params=[*map(parameter, given.params)],
        star_arg=parameter(given.star_arg),
        kwonly_params=[*map(parameter, given.kwonly_params)],
        star_kwarg=parameter(given.star_kwarg),
    )
    returns = _annotation(annotations[RETURN]) if RETURN in annotations else node.returns
    return node.with_changes(params=parameters, returns=returns)


@functools.lru_cache(maxsize=1024)
def _annotation(text: str) -> libcst.Annotation:
    return libcst.Annotation(libcst.parse_expression(text))
