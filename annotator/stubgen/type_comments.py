"""Type comments (PEP 484) turned into annotations, on the copy of the source that stubs are made from."""

from __future__ import annotations

import ast
import builtins
import typing

from typewright.index.symbols import FunctionNode, last_name
from typewright.index.type_comments import TypeComments
from typewright.report.errors import TypewrightError
from typewright.workspace.source import Source, decode_source


def with_annotations(source: Source) -> tuple[Source, list[TypewrightError]]:
    """The source as it is if it has no type comment; and the signature comments that could not be used."""
    tree = source.parse()
    comments = TypeComments(source)
    if not comments.by_line:
        return source, []
    try:
        converter = _Converter(source, comments)
        converter.visit(tree)
        if not converter.written:
            return source, converter.unusable
        tree.body += _missing_imports(tree, converter.written)
        data = f"{ast.unparse(ast.fix_missing_locations(tree))}\n".encode()
    except RecursionError:
        raise TypewrightError("is nested too deeply to be read", source.path, code="too-large") from None
    return decode_source(source.path, data), converter.unusable


class _Converter(ast.NodeTransformer):
    def __init__(self, source: Source, comments: TypeComments) -> None:
        self._path, self._comments = source.path, comments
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
        comments, types, faults = self._comments.of_function(node, is_method=is_method)
        for line in (each.line for each in comments if each.line in faults and "->" in each.text):
            cause = f"the type comment of `{node.name}` was not used: {faults[line]}"
            self.unusable.append(TypewrightError(cause, self._path, line, code="syntax"))
        for each in ast.iter_child_nodes(node.args):
            if isinstance(each, ast.arg) and each.arg in types:
                each.annotation = each.annotation or self._quoted(types[each.arg])
        if "return" in types:
            node.returns = node.returns or self._quoted(types["return"])

    def _assignment(self, node: ast.Assign) -> list[ast.stmt]:
        types = {} if self._annotations_make_fields() else self._comments.of_assignment(node)
        value = node.value if node.targets == list(types) and len(types) == 1 else None
        declarations: list[ast.stmt] = [
            ast.AnnAssign(target, self._quoted(type_), value, isinstance(target, ast.Name))
            for target, type_ in types.items()
        ]
        return declarations if value else [*declarations, node]

    def _annotations_make_fields(self) -> bool:
        if not isinstance(self._scope, ast.ClassDef):
            return False
        makers = map(last_name, (*self._scope.decorator_list, *self._scope.bases))
        return not {"dataclass", "NamedTuple"}.isdisjoint(makers)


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
