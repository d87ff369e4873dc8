"""Type comments (PEP 484) turned into annotations, on the copy of the source that stubs are made from.

``ast.parse(type_comments=True)`` rejects a whole file for one stray ``# type:`` remark, so the comments are
matched to their statements by line.
"""

from __future__ import annotations

import ast
import builtins
import io
import re
import tokenize
import typing
from collections.abc import Iterator

from typewright.index.symbols import FunctionNode, first_line, last_name
from typewright.report.errors import TypewrightError
from typewright.report.text import counted
from typewright.workspace.source import Source, decode_source, expression

_COMMENT = re.compile(r"#\s*type:(?!\s*ignore\b)\s*(.*)")


def with_annotations(source: Source) -> tuple[Source, list[TypewrightError]]:
    """The source as it is if it has no type comment; and the signature comments that could not be used."""
    tree = source.parse()
    if not _COMMENT.search(source.text):
        return source, []
    try:
        converter = _Converter(source)
        converter.visit(tree)
        if not converter.written:
            return source, converter.unusable
        tree.body += _missing_imports(tree, converter.written)
        data = f"{ast.unparse(ast.fix_missing_locations(tree))}\n".encode()
    except RecursionError:
        raise TypewrightError("is nested too deeply to be read", source.path, code="too-large") from None
    return decode_source(source.path, data), converter.unusable


class _Converter(ast.NodeTransformer):
    def __init__(self, source: Source) -> None:
        tokens = tokenize.generate_tokens(io.StringIO(source.text, newline=None).readline)
        matches = ((t.start[0], _COMMENT.match(t.string)) for t in tokens if t.type == tokenize.COMMENT)
        self._comments = {line: match[1] for line, match in matches if match}
        self._path = source.path
        self._scope: ast.AST | None = None
        self.written: list[ast.expr] = []
        self.unusable: list[TypewrightError] = []

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        if isinstance(node, ast.expr):
            return node
        if isinstance(node, ast.Assign):
            return self._assignment(node)
        outer = self._scope
        if isinstance(node, FunctionNode):
            self._function(node, is_method=isinstance(outer, ast.ClassDef))
        if isinstance(node, FunctionNode | ast.ClassDef):
            self._scope = node
        self.generic_visit(node)
        self._scope = outer
        return node

    def _quoted(self, node: ast.expr) -> ast.expr:
        """A comment may name what is defined later, or is imported only for type checkers."""
        self.written.append(node)
        return node if isinstance(node, ast.Constant) else ast.Constant(ast.unparse(node))

    def _function(self, node: FunctionNode, *, is_method: bool) -> None:
        given = node.args
        every = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
        parameters = [each for each in every if each]
        for line in range(node.lineno, first_line(node.body[0])):
            if (comment := self._comments.get(line)) is None:
                continue
            if "->" in comment.partition("#")[0]:
                if problem := self._signature(node, parameters, comment, is_method=is_method):
                    cause = f"the type comment of `{node.name}` was not used: {problem}"
                    self.unusable.append(TypewrightError(cause, self._path, line, code="syntax"))
            elif (before := [p for p in parameters if p.lineno <= line]) and (type_ := expression(comment)):
                before[-1].annotation = before[-1].annotation or self._quoted(type_)

    def _signature(
        self, node: FunctionNode, parameters: list[ast.arg], comment: str, *, is_method: bool
    ) -> str | None:
        """Annotate the function, or say why not."""
        try:
            signature = ast.parse(comment, mode="func_type")
        except (SyntaxError, ValueError):
            return "it is not valid syntax"
        listed = signature.argtypes
        if list(map(ast.unparse, listed)) == ["..."]:
            listed, parameters = [], []
        elif is_method and len(listed) == len(parameters) - 1:
            parameters = parameters[1:]
        if len(listed) != len(parameters):
            return f"it has {counted(len(listed), 'type')} for {counted(len(parameters), 'parameter')}"
        for parameter, type_ in zip(parameters, listed, strict=True):
            parameter.annotation = parameter.annotation or self._quoted(type_)
        node.returns = node.returns or self._quoted(signature.returns)
        return None

    def _assignment(self, node: ast.Assign) -> list[ast.stmt]:
        type_ = expression(self._comments.get(node.end_lineno or 0, ""))
        if type_ is None or self._annotations_make_fields():
            return [node]
        match node.targets:
            case [ast.Name() | ast.Attribute() as target]:
                return [ast.AnnAssign(target, self._quoted(type_), node.value, isinstance(target, ast.Name))]
        declarations = [
            ast.AnnAssign(target, self._quoted(part), None, isinstance(target, ast.Name))
            for whole in node.targets
            for target, part in _paired(whole, type_)
        ]
        return [*declarations, node]

    def _annotations_make_fields(self) -> bool:
        if not isinstance(self._scope, ast.ClassDef):
            return False
        makers = map(last_name, (*self._scope.decorator_list, *self._scope.bases))
        return not {"dataclass", "NamedTuple"}.isdisjoint(makers)


def _paired(target: ast.expr, type_: ast.expr) -> Iterator[tuple[ast.Name | ast.Attribute, ast.expr]]:
    if isinstance(target, ast.Name | ast.Attribute):
        yield target, type_
    elif isinstance(target, ast.Tuple | ast.List):
        is_generic = isinstance(type_, ast.Subscript) and last_name(type_).lower() == "tuple"
        parts = getattr(type_.slice if isinstance(type_, ast.Subscript) and is_generic else type_, "elts", ())
        if len(parts) == len(target.elts) and "..." not in map(ast.unparse, parts):
            for inner, part in zip(target.elts, parts, strict=True):
                yield from _paired(inner, part)


def _missing_imports(tree: ast.Module, written: list[ast.expr]) -> list[ast.stmt]:
    """Nothing runs a comment, so one often uses ``List`` or ``Optional`` without importing it."""
    used = {node.id for each in written for node in ast.walk(each) if isinstance(node, ast.Name)}
    missing = used.intersection(typing.__all__).difference(vars(builtins))
    for node in ast.walk(tree):
        match node:
            case ast.alias("*"):
                return []
            case ast.alias(name, alias):
                missing.discard(alias or name)
            case ast.ClassDef(name) | ast.Name(name, ast.Store()):
                missing.discard(name)
    return [ast.ImportFrom("typing", [ast.alias(name) for name in sorted(missing)], 0)] if missing else []
