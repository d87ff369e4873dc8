"""What a name can stand for: modules, classes, functions, variables and imports."""

from __future__ import annotations

import ast
import enum
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from typewright.index.bodies import Body, read_body
from typewright.index.platforms import Platform
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import Source

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
_TYPE_COMMENT = re.compile(r"#\s*type:(?!\s*ignore\b)")


@dataclass(eq=False, repr=False)
class Scope:
    """A module, class or function. ``bindings`` lists what each name is bound to, in source order."""

    name: str
    qualname: str
    parent: Scope | None
    node: ast.Module | ast.ClassDef | FunctionNode
    bindings: dict[str, list[Binding]] = field(default_factory=dict, kw_only=True)

    @cached_property
    def module(self) -> Module:
        if isinstance(self, Module):
            return self
        assert self.parent is not None
        return self.parent.module

    @property
    def full_name(self) -> str:
        return f"{self.module.name}.{self.qualname}" if self.qualname else self.name

    @cached_property
    def body(self) -> Body:
        return read_body(self.node)

    @cached_property
    def docstring(self) -> str:
        return ast.get_docstring(self.node, clean=False) or ""

    @property
    def is_local(self) -> bool:
        """Whether it is defined inside a function, where no other module can name it."""
        return any(isinstance(scope, Function) for scope in self.enclosing())

    def enclosing(self) -> Iterator[Scope]:
        scope = self.parent
        while scope is not None:
            yield scope
            scope = scope.parent

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.full_name}>"


class Role(enum.Enum):
    """Whose a module is. ``CONTEXT`` is the project's tests and examples."""

    PROJECT = enum.auto()
    CONTEXT = enum.auto()
    INSTALLED = enum.auto()
    STDLIB = enum.auto()


@dataclass(eq=False, repr=False)
class Module(Scope):
    """``functions``, ``classes`` and ``imports`` hold nested ones too. ``exports`` is ``__all__``."""

    node: ast.Module
    source: Source
    location: ModuleLocation
    role: Role = Role.PROJECT
    functions: list[Function] = field(default_factory=list)
    classes: list[Class] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    star_imports: list[str] = field(default_factory=list)
    exports: list[str] | None = None
    has_computed_exports: bool = False
    platform: Platform | None = None
    stub: Module | None = None
    is_dependent: bool = False  # context that is no test or example, but a user's real code

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def is_stub(self) -> bool:
        return self.path.suffix == ".pyi"

    @cached_property
    def is_stdlib(self) -> bool:
        return self.role is Role.STDLIB

    @cached_property
    def is_dependency(self) -> bool:
        """Whether it is not the project's: installed, or of the standard library."""
        return self.role in (Role.INSTALLED, Role.STDLIB)

    @property
    def is_context(self) -> bool:
        return self.role is Role.CONTEXT

    def scopes(self) -> list[Scope]:
        return [self, *self.classes, *self.functions]

    def definitions(self) -> list[Class | Function]:
        return [*self.classes, *self.functions]


@dataclass(eq=False, repr=False)
class Class(Scope):
    parent: Scope
    node: ast.ClassDef

    @cached_property
    def methods(self) -> list[Function]:
        return [found for bound in self.bindings.values() for found in bound if isinstance(found, Function)]


class Kind(enum.Enum):
    POSITIONAL_ONLY = enum.auto()
    ORDINARY = enum.auto()
    VAR_POSITIONAL = enum.auto()
    KEYWORD_ONLY = enum.auto()
    VAR_KEYWORD = enum.auto()

    @property
    def takes_keyword(self) -> bool:
        return self is Kind.ORDINARY or self is Kind.KEYWORD_ONLY


_STARS = {Kind.VAR_POSITIONAL: "*", Kind.VAR_KEYWORD: "**"}
_POSITIONAL = (Kind.ORDINARY, Kind.POSITIONAL_ONLY)


@dataclass(eq=False, repr=False, slots=True)
class Parameter:
    name: str
    kind: Kind
    node: ast.arg
    default: ast.expr | None
    function: Function
    is_variadic: bool = field(init=False)
    is_positional: bool = field(init=False)

    def __post_init__(self) -> None:
        self.is_variadic, self.is_positional = self.kind in _STARS, self.kind in _POSITIONAL

    @property
    def starred_name(self) -> str:
        return _STARS.get(self.kind, "") + self.name


@dataclass(eq=False, repr=False)
class Function(Scope):
    parent: Scope
    node: FunctionNode

    @cached_property
    def owner(self) -> Class | None:
        return self.parent if isinstance(self.parent, Class) else None

    @property
    def is_annotated(self) -> bool:
        """Whether it has any annotation at all."""
        given = self.node.args
        every = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
        return self.node.returns is not None or any(each.annotation for each in every if each)

    @cached_property
    def has_docstring(self) -> bool:
        return ast.get_docstring(self.node, clean=False) is not None

    @property
    def has_type_comment(self) -> bool:
        """Whether a comment gives its signature. Checkers refuse a function that has two."""
        stop = max(first_line(self.node.body[0]) - 1, self.node.lineno)
        return any(map(_TYPE_COMMENT.search, self.module.source.lines[self.node.lineno - 1 : stop]))

    @cached_property
    def header_lines(self) -> range:
        """From its first decorator to the line before its body, or to its end if they share a line."""
        first = self.node.body[0]
        stop = first_line(first) if self.module.source.starts_line(first) else (self.node.end_lineno or 0) + 1
        return range(first_line(self.node), stop)

    @cached_property
    def code_lines(self) -> range:
        """The lines of the body after the docstring; none where they share a line with what comes before."""
        rest = self.node.body[self.has_docstring :]
        is_apart = rest and all(map(self.module.source.starts_line, (self.node.body[0], rest[0])))
        return range(first_line(rest[0]), (self.node.end_lineno or 0) + 1) if is_apart else range(0)

    @cached_property
    def decorator_names(self) -> frozenset[str]:
        """The last word of each decorator, such as ``setter`` for ``@size.setter``."""
        return frozenset(map(last_name, self.node.decorator_list))

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """Every parameter in order, ``self`` included."""
        given = self.node.args
        positional = [*given.posonlyargs, *given.args]
        defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults]
        kinds = [Kind.POSITIONAL_ONLY] * len(given.posonlyargs) + [Kind.ORDINARY] * len(given.args)
        rows: list[tuple[ast.arg | None, Kind, ast.expr | None]] = [
            *zip(positional, kinds, defaults, strict=True),
            (given.vararg, Kind.VAR_POSITIONAL, None),
            *((a, Kind.KEYWORD_ONLY, d) for a, d in zip(given.kwonlyargs, given.kw_defaults, strict=True)),
            (given.kwarg, Kind.VAR_KEYWORD, None),
        ]
        return {arg.arg: Parameter(arg.arg, kind, arg, default, self) for arg, kind, default in rows if arg}

    @cached_property
    def receiver(self) -> Parameter | None:
        """A method's ``self`` or ``cls``."""
        first = next(iter(self.parameters.values()), None)
        if self.owner is None or first is None or "staticmethod" in self.decorator_names:
            return None
        return first if first.is_positional else None

    @cached_property
    def arguments(self) -> list[Parameter]:
        """The parameters that a caller supplies: all but the receiver."""
        return [parameter for parameter in self.parameters.values() if parameter is not self.receiver]

    @property
    def takes_class(self) -> bool:
        implicit = self.name in ("__new__", "__init_subclass__", "__class_getitem__")
        return self.receiver is not None and (implicit or "classmethod" in self.decorator_names)

    @cached_property
    def is_property(self) -> bool:
        """Whether it is a property's getter."""
        return any(name.lower().endswith("property") for name in self.decorator_names)

    @cached_property
    def is_accessor(self) -> bool:
        """Whether it is a property's setter or deleter."""
        return not self.decorator_names.isdisjoint(("setter", "deleter"))

    @property
    def is_async(self) -> bool:
        return isinstance(self.node, ast.AsyncFunctionDef)

    @cached_property
    def overloads(self) -> list[Function]:
        """The ``@overload`` signatures that share its name, itself included if it is one."""
        namesakes = self.parent.bindings.get(self.name, ())
        return [f for f in namesakes if isinstance(f, Function) and "overload" in f.decorator_names]


@dataclass(eq=False, slots=True)
class Variable:
    """One assignment. ``value`` is None where the name gets no whole expression, as in a ``for``."""

    name: str
    scope: Scope
    statement: ast.stmt
    value: ast.expr | None = None
    annotation: ast.expr | None = None

    @property
    def full_name(self) -> str:
        return f"{self.scope.full_name}.{self.name}"


@dataclass(eq=False, slots=True)
class Import:
    """``name`` stands for ``attribute`` of the module ``origin``, or for that module itself."""

    name: str
    scope: Scope
    statement: ast.Import | ast.ImportFrom
    origin: str
    attribute: str | None
    for_checking_only: bool


@dataclass(frozen=True, slots=True)
class External:
    """Something whose source we do not read: a third party's name, or a native module's."""

    full_name: str


Binding = Class | Function | Variable | Import
Symbol = Module | Class | Function | Variable | Parameter | External


def first_line(statement: ast.stmt) -> int:
    """Its first decorator's, if it has any."""
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def last_name(node: ast.expr) -> str:
    """``c`` for ``a.b.c``, ``a.b.c(...)`` and ``a.b.c[...]``; empty for other expressions."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def dotted_name(node: ast.expr) -> str:
    """``a.b.c`` as text; empty for other expressions."""
    if isinstance(node, ast.Attribute):
        return f"{head}.{node.attr}" if (head := dotted_name(node.value)) else ""
    return node.id if isinstance(node, ast.Name) else ""
