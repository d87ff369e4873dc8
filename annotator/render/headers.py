"""Adds annotations to a ``def`` header. One that outgrows its lines is laid out again."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence

import libcst

from typewright.annotator.model.plan import RETURN
from typewright.annotator.render.fragments import Fragment, annotation, code, spaced
from typewright.annotator.render.header_layout import laid_out
from typewright.annotator.render.splices import Splice, indentation
from typewright.annotator.render.style import Style
from typewright.index.symbols import Function
from typewright.workspace.source import Source

_BODY = " ...\n"


def annotated_header(
    source: Source, function: Function, annotations: tuple[tuple[str, str], ...], style: Style
) -> Splice:
    """``annotations`` has each slot's name and text. ``source`` has the header where it was."""
    inside: list[ast.arg | ast.expr] = [*getattr(function.node, "type_params", ())]
    inside += [each.default or each.node for each in function.parameters.values()]
    inside += filter(None, [function.node.returns])
    old = Fragment(source, function.node, end_of_colon(function.module.source, function.node, inside))
    node = _annotated(old.parsed(libcst.FunctionDef, _BODY), dict(annotations))
    header = code(node).removesuffix(_BODY)
    splice = old.replaced(header)
    grown = (line for line in splice.lines if line not in old.lines)
    # No formatter leaves a body on the header's line, other than `...`.
    has_body = old.after.partition("#")[0].strip() not in ("", "...")
    if has_body or all(map(style.fits_without_pragma, grown)) or style.is_unformatted(old.start, old.stop):
        return splice
    wrapped = laid_out(node, header, old.after, indentation(old.before), style)
    return old.as_lines(wrapped) if wrapped else splice


def end_of_colon(source: Source, node: ast.stmt, inside: Sequence[ast.arg | ast.expr]) -> tuple[int, int]:
    """``inside`` has the header's expressions. Past the last, a ``#`` can only start a comment."""
    line, column = max(map(source.end_of, inside), default=(node.lineno, 0))
    while (found := source.lines[line - 1][column:].partition("#")[0].find(":")) < 0:
        line, column = line + 1, 0
    return line, column + found + 1


def _annotated(node: libcst.FunctionDef, annotations: Mapping[str, str]) -> libcst.FunctionDef:
    def parameter(each: object) -> object:
        if not isinstance(each, libcst.Param) or each.name.value not in annotations:
            return each
        return each.with_changes(
            annotation=annotation(annotations[each.name.value]), equal=spaced(each.equal)
        )

    given = node.params
    parameters = given.with_changes(
        posonly_params=[*map(parameter, given.posonly_params)],
        params=[*map(parameter, given.params)],
        star_arg=parameter(given.star_arg),
        kwonly_params=[*map(parameter, given.kwonly_params)],
        star_kwarg=parameter(given.star_kwarg),
    )
    returns = annotation(annotations[RETURN]) if RETURN in annotations else node.returns
    return node.with_changes(params=parameters, returns=returns)
