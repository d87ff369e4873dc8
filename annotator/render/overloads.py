"""Writes ``@overload`` signatures above a function.

They have ``...`` for every default and no decorator but ``classmethod`` or ``staticmethod``, so defining them
runs none of the program's code, and the function then takes their name.

A case that the default does not meet has to be given. If optional parameters come before it, as in
``unique(x, axis=0, counts=False)``, that takes a signature with ``*, counts`` and one that requires ``axis``.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterator, Mapping

import libcst

from typewright.annotator.model.plan import RETURN, Case, Overloads
from typewright.annotator.render.fragments import Fragment
from typewright.annotator.render.header_layout import laid_out
from typewright.annotator.render.splices import Splice, indentation
from typewright.annotator.render.style import Style
from typewright.index.symbols import Function, Kind, Parameter, first_line
from typewright.types import Type

_REPEATED_DECORATORS = ("classmethod", "staticmethod")
# Past this many optional parameters, nobody passes the next one by position.
_MOST_SKIPPED = 2


def has_room_for_overloads(function: Function) -> bool:
    line = function.module.source.lines[first_line(function.node) - 1].lstrip()
    return line.startswith("@" if function.node.decorator_list else ("def", "async"))


def overload_signatures(
    overloads: Overloads, new: Mapping[str, str], decorator: str, spell: Callable[[Type], str], style: Style
) -> Splice:
    """``new`` has the text of the annotations that the function is getting, by slot."""
    flag = overloads.parameter
    function, start = flag.function, first_line(flag.function.node) - 1
    nodes = {name: each.node.annotation for name, each in function.parameters.items()}
    whole = {name: _text(function, node) for name, node in nodes.items() if node} | dict(new)
    headers = []
    for case in overloads.cases:
        annotations = {**whole, flag.name: spell(case.argument)}
        if case.receiver and function.receiver:
            annotations[function.receiver.name] = spell(case.receiver)
        headers += [
            _header(function, each, spell(case.result)) for each in _variants(flag, case, annotations)
        ]
    if not overloads.is_exhaustive:
        headers.append(_header(function, _entries(function, whole), whole[RETURN]))
    indent = indentation(function.module.source.lines[start])
    repeated = [name for name in _REPEATED_DECORATORS if name in function.decorator_names]
    above = [f"{indent}@{name}" for name in (decorator, *repeated)]
    lines = [line for header in headers for line in (*above, *signature_lines(header, indent, style))]
    return Splice(start, start, lines, is_prefix=True)


def _variants(flag: Parameter, case: Case, annotations: Mapping[str, str]) -> Iterator[list[str]]:
    function = flag.function
    if case.is_default or flag.default is None:
        yield _entries(function, annotations)
        return
    parameters = list(function.parameters.values())
    skipped = [each for each in parameters[: parameters.index(flag)] if each.default and flag.is_positional]
    by_keyword = flag.kind is Kind.ORDINARY and not function.node.args.vararg
    if skipped and by_keyword:
        yield _entries(function, annotations, required=[flag], keywords_from=flag)
    if len(skipped) <= _MOST_SKIPPED or not by_keyword:
        yield _entries(function, annotations, required=[*skipped, flag])


def _entries(
    function: Function,
    annotations: Mapping[str, str],
    required: Collection[Parameter] = (),
    keywords_from: Parameter | None = None,
) -> list[str]:
    given, entries = function.node.args, []
    for each in function.parameters.values():
        starts_keywords = each is keywords_from or each.kind is Kind.KEYWORD_ONLY
        if starts_keywords and not given.vararg and "*" not in entries:
            entries.append("*")
        annotation = annotations.get(each.name)
        entry = f"{each.starred_name}: {annotation}" if annotation else each.starred_name
        is_optional = each.default is not None and each not in required
        entries.append(f"{entry}{' = ' if annotation else '='}..." if is_optional else entry)
        if given.posonlyargs and each.node is given.posonlyargs[-1]:
            entries.append("/")
    return entries


def _header(function: Function, entries: list[str], returns: str) -> str:
    declared = ", ".join(map(ast.unparse, getattr(function.node, "type_params", ())))
    name = f"{function.name}[{declared}]" if declared else function.name
    return f"{'async def' if function.is_async else 'def'} {name}({', '.join(entries)}) -> {returns}:"


def signature_lines(header: str, indent: str, style: Style) -> list[str]:
    """A ``def`` with ``...`` for its body."""
    line = f"{indent}{header} ..."
    if style.fits(line):
        return [line]
    node = libcst.ensure_type(libcst.parse_statement(f"{header} ...\n"), libcst.FunctionDef)
    return laid_out(node, header, " ...", indent, style) or [line]


def _text(function: Function, node: ast.expr) -> str:
    return (
        Fragment(function.module.source, node).text if node.lineno == node.end_lineno else ast.unparse(node)
    )
