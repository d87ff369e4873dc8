"""Breaks a line that is too long where black and ruff would."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import libcst

from typewright.annotator.render.fragments import code
from typewright.annotator.render.style import Style


@dataclass(frozen=True, slots=True)
class _Brackets:
    """``items`` are what stands between the commas, each a label such as ``key=`` and a value."""

    opener: str
    items: tuple[tuple[str, _Shape], ...]
    closer: str
    wants_comma: bool


_UnionShape = tuple["_Shape", ...]
_Shape = str | _Brackets | _UnionShape


def wrap(style: Style, indent: str, before: str, expression: str, after: str = "") -> list[str]:
    """The lines of ``before + expression + after``. A union that is broken gets parentheses."""
    line = f"{indent}{before}{expression}{after}"
    if style.fits(line):
        return [line]
    shape = _shape_of(expression)
    if isinstance(shape, tuple):
        shape = _Brackets("(", (("", shape),), ")", wants_comma=False)
        return _opened(style, indent, before, shape, after)
    return _lines(style, indent, before, shape, after)


def wrap_or_parenthesize(
    style: Style, indent: str, before: str, expression: str, after: str = ""
) -> list[str]:
    """As ``wrap``; but what has no brackets to break goes in parentheses, if that makes it fit."""
    lines = wrap(style, indent, before, expression, after)
    alone = f"{indent}{style.indent}{expression}"
    if len(lines) == 1 and not style.fits(lines[0]) and style.fits(alone):
        return [f"{indent}{before}(", alone, f"{indent}){after}"]
    return lines


def wrap_parameter(
    style: Style, indent: str, name: str, annotation: str, default: str, after: str
) -> list[str]:
    """``name: annotation = default``. The annotation is broken only if breaking the default is not enough."""
    shape = _shape_of(default)
    first_piece = shape.opener if isinstance(shape, _Brackets) else default + after
    *above, last = wrap(style, indent, f"{name}: ", annotation, f" = {first_piece}")
    before = last.removeprefix(indent).removesuffix(first_piece)
    return [*above, *_lines(style, indent, before, shape if isinstance(shape, _Brackets) else default, after)]


@functools.lru_cache(maxsize=1024)
def _shape_of(expression: str) -> _Shape:
    try:
        return _shape(libcst.parse_expression(expression))
    except libcst.ParserSyntaxError:  # such as `*Ts`, which is no expression on its own
        return expression


def _shape(node: libcst.BaseExpression) -> _Shape:
    def brackets(opener: str, items: list[tuple[str, libcst.BaseExpression]], closer: str) -> _Shape:
        shapes = tuple((label, _shape(value)) for label, value in items)
        is_index = isinstance(node, libcst.Subscript) and len(items) == 1
        return _Brackets(opener, shapes, closer, not is_index) if items else code(node)

    match node:
        case libcst.BinaryOperation(left, libcst.BitOr(), right, lpar=[]):
            first = _shape(left)
            return (*(first if isinstance(first, tuple) else [first]), _shape(right))
        case libcst.BinaryOperation(operator=libcst.BitOr(), lpar=[_]):
            return _Brackets("(", (("", _shape(node.with_changes(lpar=[], rpar=[]))),), ")", False)
        case libcst.Subscript(value, elements, lpar=[]):
            indexes = [
                e.slice.value for e in elements if isinstance(e.slice, libcst.Index) and not e.slice.star
            ]
            if len(indexes) == len(elements):
                return brackets(f"{code(value)}[", [("", index) for index in indexes], "]")
        case libcst.Call(function, arguments, lpar=[]):
            labelled = [(f"{a.keyword.value}=" if a.keyword else a.star, a.value) for a in arguments]
            if not any(isinstance(value, libcst.GeneratorExp) for _, value in labelled):
                return brackets(f"{code(function)}(", list(labelled), ")")
        case libcst.Dict(elements, lpar=[]):
            keys = [f"{code(e.key)}: " if isinstance(e, libcst.DictElement) else "**" for e in elements]
            return brackets("{", [(key, e.value) for key, e in zip(keys, elements, strict=True)], "}")
        case (
            libcst.List(elements, lpar=[]) | libcst.Set(elements, lpar=[]) | libcst.Tuple(elements, lpar=[_])
        ):
            text = code(node)
            items = [("*" * isinstance(e, libcst.StarredElement), e.value) for e in elements]
            return brackets(text[0], items, text[-1])
    return code(node)


def _flat(shape: _Shape) -> str:
    if isinstance(shape, _Brackets):
        return f"{shape.opener}{_flat_items(shape)}{shape.closer}"
    return shape if isinstance(shape, str) else " | ".join(map(_flat, shape))


def _flat_items(shape: _Brackets) -> str:
    is_lone_tuple = shape.opener == "(" and shape.wants_comma and len(shape.items) == 1
    return ", ".join(label + _flat(value) for label, value in shape.items) + "," * is_lone_tuple


def _lines(style: Style, indent: str, before: str, shape: _Shape, after: str) -> list[str]:
    line = f"{indent}{before}{_flat(shape)}{after}"
    if isinstance(shape, str) or style.fits(line):
        return [line]
    if isinstance(shape, _Brackets):
        return _opened(style, indent, before, shape, after)
    return [
        line
        for at, member in enumerate(shape)
        for line in _lines(style, indent, "| " if at else before, member, after * (at == len(shape) - 1))
    ]


def _opened(style: Style, indent: str, before: str, shape: _Brackets, after: str) -> list[str]:
    deeper = indent + style.indent
    inner = [deeper + _flat_items(shape)]
    # The items of a list, tuple, set or dict never share a line.
    is_display = len(shape.opener) == 1 and shape.wants_comma
    if is_display or not style.fits(inner[0]):
        comma = "," * shape.wants_comma
        inner = [line for label, value in shape.items for line in _lines(style, deeper, label, value, comma)]
    return [f"{indent}{before}{shape.opener}", *inner, f"{indent}{shape.closer}{after}"]
