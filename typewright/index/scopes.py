"""Reads a module's statements into scopes and the names that they bind."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator

from typewright.index.platforms import Platform
from typewright.index.symbols import (
    Binding,
    Class,
    Function,
    Import,
    Module,
    Role,
    Scope,
    Variable,
    last_name,
)
from typewright.report.errors import TypewrightError
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import Source

_BINDING_NOTHING = frozenset({ast.Expr, ast.Return, ast.AugAssign, ast.Assert, ast.Raise})
_OURS = Platform(tuple(sys.version_info[:3]))


def read_module(
    source: Source, location: ModuleLocation, role: Role = Role.PROJECT, platform: Platform | None = None
) -> Module:
    """With a platform, only its branches are read. Others' stubs are read for our own Python version."""
    module = Module(location.name, "", None, source.parse(), source, location, role)
    module.platform = platform or (_OURS if module.is_dependency and module.is_stub else None)
    try:
        _read_block(module, module.node.body, for_checking=False)
    except RecursionError:
        raise TypewrightError("is nested too deeply to be read", source.path, code="too-large") from None
    return module


def is_checking_guard(node: ast.AST) -> bool:
    """Whether this is an ``if TYPE_CHECKING:``, or the ``if MYPY:`` of older code."""
    return isinstance(node, ast.If) and last_name(node.test) in ("TYPE_CHECKING", "MYPY")


def absolute_origin(module: Module, statement: ast.ImportFrom) -> str:
    """The module that a ``from`` import reads."""
    if not statement.level:
        return statement.module or ""
    parts = module.name.split(".")
    kept = max(len(parts) - statement.level + module.location.is_package, 0)
    return ".".join([*parts[:kept], *filter(None, [statement.module])])


def _read_block(scope: Scope, block: list[ast.stmt], for_checking: bool) -> None:
    for statement in block:
        kind = type(statement)
        if kind in _BINDING_NOTHING:
            if scope.parent is None:
                _read_exports(scope.module, statement)
            continue
        for binding in () if kind is ast.If else _bindings(scope, statement, for_checking):
            scope.bindings.setdefault(binding.name, []).append(binding)
            if isinstance(binding, Import):
                scope.module.imports.append(binding)
        for inner, guarded in () if kind is ast.Assign else _inner_blocks(statement, scope.module):
            _read_block(scope, inner, for_checking or guarded)


def _inner_blocks(statement: ast.stmt, module: Module) -> list[tuple[list[ast.stmt], bool]]:
    """Fallbacks come first, so that the last binding of a name is the one that usually holds."""
    match statement:
        case ast.If(test, body, orelse):
            if module.platform and (holds := module.platform.decide(test)) is not None:
                return [(body if holds else orelse, holds and is_checking_guard(statement))]
            return [(orelse, False), (body, is_checking_guard(statement))]
        case ast.Try() | ast.TryStar():
            blocks = [*(h.body for h in statement.handlers), statement.body, statement.orelse]
            return [(block, False) for block in [*blocks, statement.finalbody]]
        case ast.For() | ast.AsyncFor() | ast.While():
            return [(statement.body, False), (statement.orelse, False)]
        case ast.With() | ast.AsyncWith():
            return [(statement.body, False)]
        case ast.Match():
            return [(case.body, False) for case in statement.cases]
    return []


def _bindings(scope: Scope, statement: ast.stmt, for_checking: bool) -> Iterator[Binding]:
    match statement:
        case ast.Assign(targets, value):
            for target in targets:
                yield from _variables(scope, statement, target, value)
            if scope.parent is None:
                _read_exports(scope.module, statement)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield _definition(scope, statement)
        case ast.AnnAssign(ast.Name(name), annotation, value):
            yield Variable(name, scope, statement, value, annotation)
            if scope.parent is None:
                _read_exports(scope.module, statement)
        case ast.For() | ast.AsyncFor():
            yield from _variables(scope, statement, statement.target, None)
        case ast.With() | ast.AsyncWith():
            for target in filter(None, (item.optional_vars for item in statement.items)):
                yield from _variables(scope, statement, target, None)
        case ast.Import(names):
            for alias in names:
                origin = alias.name if alias.asname else alias.name.partition(".")[0]
                yield Import(alias.asname or origin, scope, statement, origin, None, for_checking)
        case ast.ImportFrom():
            origin = absolute_origin(scope.module, statement)
            for alias in statement.names:
                if alias.name == "*":
                    scope.module.star_imports.append(origin)
                else:
                    yield Import(
                        alias.asname or alias.name, scope, statement, origin, alias.name, for_checking
                    )
        case _ if is_type_statement(statement):
            name, value = vars(statement)["name"], vars(statement)["value"]
            yield Variable(name.id, scope, statement, value)


def is_type_statement(statement: ast.stmt) -> bool:
    """``type X = ...``, whose node only Python 3.12 and later have."""
    return type(statement).__name__ == "TypeAlias"


def _definition(
    scope: Scope, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
) -> Class | Function:
    qualname = f"{scope.qualname}.{node.name}" if scope.qualname else node.name
    defined: Class | Function
    if isinstance(node, ast.ClassDef):
        scope.module.classes.append(defined := Class(node.name, qualname, scope, node))
    else:
        scope.module.functions.append(defined := Function(node.name, qualname, scope, node))
    _read_block(defined, node.body, for_checking=False)
    return defined


def _variables(
    scope: Scope, statement: ast.stmt, target: ast.expr, value: ast.expr | None
) -> Iterator[Variable]:
    if isinstance(target, ast.Name):
        yield Variable(target.id, scope, statement, value)
    elif isinstance(target, ast.Starred):
        yield from _variables(scope, statement, target.value, None)
    elif isinstance(target, ast.Tuple | ast.List):
        for element in target.elts:
            yield from _variables(scope, statement, element, None)


def _read_exports(module: Module, statement: ast.stmt) -> None:
    match statement:
        case ast.Assign([ast.Name("__all__")], value) | ast.AnnAssign(
            ast.Name("__all__"), _, ast.expr() as value
        ):
            earlier = []
        case ast.AugAssign(ast.Name("__all__"), ast.Add(), value) | ast.Expr(
            ast.Call(ast.Attribute(ast.Name("__all__"), "append" | "extend"), [value])
        ):
            earlier = module.exports or []
        case _:
            return
    parts = value.elts if isinstance(value, ast.List | ast.Tuple) else [value]
    module.has_computed_exports |= not all(isinstance(part, ast.Constant) for part in parts)
    constants = (node.value for node in ast.walk(value) if isinstance(node, ast.Constant))
    module.exports = [*earlier, *(name for name in constants if isinstance(name, str))]
