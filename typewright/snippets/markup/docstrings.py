"""Every docstring of a Python file: of definitions, of attributes, and those attached at run time."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Sequence

from typewright.snippets.code.blocks import Subject, Unit
from typewright.snippets.code.lines import Line
from typewright.snippets.markup.literals import Literal, string_lines, string_parts
from typewright.snippets.markup.rst import markup_blocks
from typewright.workspace.source import Source

_MAY_HOLD_CODE = re.compile(
    r">>>|```|~~~|In \[\d|\.\.\s*(?:code|sourcecode|doctest|test|ipython|plot|jupyter|literalinclude)|::\s*$",
    re.MULTILINE,
)
_ATTACHES_DOCSTRING = re.compile(
    r"(?:^|_)(?:add|set|attach|append|extend|update|with|replace)_?(?:\w+_)?(?:new)?doc(?:s|str|strings?)?(?:_|$)"
    r"|^_*doc(?:str|string)?$",
    re.IGNORECASE,
)
_DOCSTRING_KEYWORDS = frozenset({"doc", "__doc__", "docstr", "docstring"})
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_Found = tuple[Subject, ast.expr]


def may_hold_examples(source: Source) -> bool:
    return bool(_MAY_HOLD_CODE.search(source.text))


def docstring_units(
    source: Source, tree: ast.Module, is_wanted: Callable[[str], bool] | None = None
) -> list[Unit]:
    if not may_hold_examples(source):
        return []
    constants = {
        target.id: statement.value
        for statement in tree.body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        if isinstance(target, ast.Name)
    }
    units: list[Unit] = []
    read: set[ast.expr] = set()

    def matters(node: ast.stmt | ast.expr) -> bool:
        first, last = _span(node)
        return is_wanted is None or is_wanted("".join(source.lines[first - 1 : last]))

    for subject, expression in _docstrings(tree, matters):
        parts = string_parts(expression, constants)
        texts = [part.node for part in parts if _may_hold_code(source, part)]
        # One constant may serve as several docstrings.
        if any(map(matters, texts)) and not read.issuperset(texts):
            read.update(texts)
            if blocks := markup_blocks(_aligned(string_lines(source, parts)), is_docstring=True):
                spans = tuple(dict.fromkeys((*subject.spans, *map(_span, texts))))
                whole = Subject(subject.name, texts[0].lineno, spans, subject.is_attached)
                units.append(Unit(whole, tuple(blocks)))
    return sorted(units, key=lambda unit: unit.subject.line)


def _may_hold_code(source: Source, part: Literal) -> bool:
    first, last = _span(part.node)
    if isinstance(part.node, ast.Constant):
        return isinstance(part.node.value, str) and bool(_MAY_HOLD_CODE.search(part.node.value))
    return part.is_text and any(map(_MAY_HOLD_CODE.search, source.lines[first - 1 : last]))


def _aligned(lines: list[Line]) -> list[Line]:
    """A docstring's first line follows the quotes, and so lacks the indentation of the others."""
    if not lines or lines[0].is_blank or lines[0].margin:
        return lines
    indent = min((line.indent for line in lines[1:] if line.text), default=0)
    return [lines[0].replace(0, 0, " " * indent), *lines[1:]]


def _docstrings(tree: ast.Module, matters: Callable[[ast.stmt], bool]) -> Iterator[_Found]:
    pending: list[tuple[ast.AST, str]] = [(tree, "")]
    while pending:
        node, scope = pending.pop()
        if isinstance(node, _Definition):
            scope = f"{scope}.{node.name}".lstrip(".")
            for decorator in node.decorator_list:
                yield from _given_to_call(decorator, Subject(scope, 0, _definition_spans(node)))
            if not isinstance(node, ast.ClassDef) and not matters(node):
                continue
        if isinstance(node, _Definition | ast.Module) and node.body and (text := _bare_string(node.body[0])):
            yield Subject(scope, 0, () if isinstance(node, ast.Module) else _definition_spans(node)), text
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            body = getattr(node, field, ())
            yield from _in_statements(body, scope)
            pending += ((child, scope) for child in body if {"body", "cases"} & set(child._fields))


def _in_statements(body: Sequence[ast.AST], scope: str) -> Iterator[_Found]:
    for index, statement in enumerate(body):
        if not isinstance(statement, ast.stmt):
            continue
        spans = (_span(statement),)
        target = _target(statement)
        value = getattr(statement, "value", None)
        if target is None:
            if isinstance(statement, ast.Expr):
                yield from _given_to_call(statement.value, Subject("", 0, spans, is_attached=True))
            continue
        owner, _, attribute = target.rpartition(".")
        if attribute == "__doc__" and value:
            yield Subject(owner or scope, 0, spans, is_attached=bool(owner)), value
            continue
        subject = Subject(f"{scope}.{attribute}".lstrip("."), 0, spans)
        if value:
            yield from _given_to_call(value, subject)
        if index + 1 < len(body) and (text := _bare_string(body[index + 1])):
            yield subject, text


def _target(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign([target, *_]) | ast.AnnAssign(target) | ast.AugAssign(target):
            return _dotted(target)
    # `type X = ...`, which Python 3.11 has no node for
    return _dotted(getattr(statement, "name", None)) if type(statement).__name__ == "TypeAlias" else None


def _given_to_call(call: ast.expr, subject: Subject) -> Iterator[_Found]:
    if not isinstance(call, ast.Call):
        return
    callee = _dotted(call.func).rpartition(".")[2]
    match call.args:
        case [_, ast.Constant("__doc__"), text] if callee == "setattr":
            texts, naming = [text], call.args[:1]
        case [_, _, _, text] if callee == "property":
            texts, naming = [text], []
        case _ if _ATTACHES_DOCSTRING.search(callee):
            texts, naming = [*call.args, *(keyword.value for keyword in call.keywords)], call.args[:2]
        case _:
            texts, naming = [item.value for item in call.keywords if item.arg in _DOCSTRING_KEYWORDS], []
    if not subject.name:
        names = [
            _dotted(node) for index, node in enumerate(naming) if not index or isinstance(node, ast.Constant)
        ]
        subject = Subject(".".join(filter(None, names)) or callee, 0, subject.spans, is_attached=True)
    for text in texts:
        yield from ((subject, item) for item in (text.elts if isinstance(text, ast.Tuple) else [text]))


def _dotted(node: ast.AST | None) -> str:
    """The dotted name that a node is or spells, or as much of its end as is one."""
    names = []
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    if isinstance(node, ast.Name):
        names.append(node.id)
    elif (
        isinstance(node, ast.Constant) and isinstance(node.value, str) and re.fullmatch(r"[\w.]+", node.value)
    ):
        names.append(node.value)
    return ".".join(reversed(names))


def _bare_string(statement: ast.AST) -> ast.expr | None:
    if isinstance(statement, ast.Expr) and any(part.is_text for part in string_parts(statement.value, {})):
        return statement.value
    return None


def _span(node: ast.stmt | ast.expr) -> tuple[int, int]:
    return node.lineno, node.end_lineno or node.lineno


def _definition_spans(node: _Definition) -> tuple[tuple[int, int], ...]:
    first = min(part.lineno for part in (node, *node.decorator_list))
    if not isinstance(node, ast.ClassDef):
        return ((first, _span(node)[1]),)
    # A class's examples call its constructor; its other methods have docstrings of their own.
    constructors = [
        _span(member)
        for member in node.body
        if isinstance(member, ast.AnnAssign) or getattr(member, "name", "") in ("__init__", "__new__")
    ]
    return ((first, node.body[0].lineno), *constructors)
