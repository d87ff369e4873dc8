"""The signature model, filled from a stub or from source, as one interpreter would see it."""

from __future__ import annotations

import ast
import importlib.util
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from typewright.report.errors import TypewrightError
from typewright.runtime.signatures import (
    UNKNOWN_VALUE,
    Binding,
    Definition,
    Interface,
    Parameter,
    ParameterKind,
    Signature,
    dotted_name,
    last_name,
    literal,
)
from typewright.workspace.source import Source

Function = ast.FunctionDef | ast.AsyncFunctionDef
PROPERTIES = frozenset({"property", "cached_property", "abstractproperty"})
TYPE_VARIABLES = frozenset({"TypeVar", "ParamSpec", "TypeVarTuple"})
_BINDINGS: dict[str, Binding] = {"staticmethod": "static", "classmethod": "class"}
_KEEP_PARAMETERS = frozenset(
    {"abstractmethod", "asynccontextmanager", "cache", "contextmanager", "deprecated", "final", "lru_cache"}
    | {"no_type_check", "overload", "override", "type_check_only", "dataclass_transform", *_BINDINGS}
)
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


@dataclass(frozen=True)
class Platform:
    """The interpreter for which ``sys.version_info`` and ``sys.platform`` tests are decided."""

    version: tuple[int, ...]
    name: str

    def decide(self, test: ast.expr) -> bool | None:
        """What a type checker makes of the condition; None where it cannot tell."""
        match test:
            case ast.Name() | ast.Attribute() if last_name(test) == "TYPE_CHECKING":
                return True
            case ast.UnaryOp(ast.Not(), operand):
                return None if (inner := self.decide(operand)) is None else not inner
            case ast.BoolOp(op, values):
                answers, settles = {self.decide(value) for value in values}, isinstance(op, ast.Or)
                return settles if settles in answers else None if None in answers else not settles
            case ast.Call(ast.Attribute(owner, "startswith"), [ast.Constant(str(start))]):
                return self.name.startswith(start) if dotted_name(owner) == "sys.platform" else None
            case ast.Compare(left, [op], [right]) if type(op) in _COMPARISONS:
                ours, theirs = self._fact(ast.unparse(left)), literal(ast.unparse(right))
                try:
                    return _COMPARISONS[type(op)](ours, theirs[0]) if ours is not None and theirs else None
                except TypeError:
                    return None
        return None

    def _fact(self, text: str) -> object:
        major = self.version[0]
        facts = {"": self.version, "[:2]": self.version[:2], "[0]": major, ".major": major}
        return self.name if text == "sys.platform" else facts.get(text.removeprefix("sys.version_info"))


def read_interface(source: Source, name: str, platform: Platform) -> Interface:
    """The names of the module ``name``, whose file this is."""
    package = name if source.path.stem == "__init__" else name.rpartition(".")[0]
    reader = _Reader(source, platform, package)
    body = source.parse().body
    try:
        members = reader.scope(body, in_class=False)
    except RecursionError:
        raise TypewrightError("is nested too deeply to be read", source.path, code="too-large") from None
    statements = [node for node, _ in reader.live(body)]
    stars = (n for n in statements if isinstance(n, ast.ImportFrom) and n.names[0].name == "*")
    return Interface(
        name=name,
        members=members,
        exported=static_all(statements),
        stars=tuple(imported_module(node, package) for node in stars),
    )


def imported_module(node: ast.ImportFrom, package: str) -> str:
    relative = "." * node.level + (node.module or "")
    try:
        return importlib.util.resolve_name(relative, package)
    except ImportError:
        return relative


def static_all(statements: list[ast.stmt]) -> tuple[str, ...] | None:
    """``__all__``, where the statements spell it out in full."""
    names: list[str] | None = None
    for node in statements:
        match node:
            case ast.Assign([ast.Name("__all__")], value) | ast.AnnAssign(
                ast.Name("__all__"), _, ast.expr() as value
            ):
                names, action = [], "extend"
            case ast.AugAssign(ast.Name("__all__"), _, value):
                action = "extend"
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__"), action), [value])):
                value = value if action == "extend" else ast.List([value])
            case _:
                continue
        items = value.elts if isinstance(value, ast.List | ast.Tuple) else [ast.Constant(None)]
        texts = [
            item.value for item in items if isinstance(item, ast.Constant) and isinstance(item.value, str)
        ]
        if names is None or len(texts) < len(items):
            return None
        names = [name for name in names if name not in texts] if action == "remove" else names + texts
    return None if names is None else tuple(names)


def _text(node: ast.expr | None) -> str:
    return "" if node is None else ast.unparse(node)


@dataclass(frozen=True)
class _Reader:
    source: Source
    platform: Platform
    package: str

    def live(self, body: list[ast.stmt], is_sure: bool = True) -> Iterator[tuple[ast.stmt, bool]]:
        """A scope's statements, each with whether it applies for certain."""
        for node in body:
            if isinstance(node, ast.If):
                answer = self.platform.decide(node.test)
                branches = node.body + node.orelse if answer is None else node.body if answer else node.orelse
                yield from self.live(branches, is_sure and answer is not None)
            elif isinstance(node, ast.Try | ast.With):
                yield from self.live(node.body + getattr(node, "orelse", []), is_sure=False)
            else:
                yield node, is_sure

    def scope(self, body: list[ast.stmt], in_class: bool) -> dict[str, Definition]:
        members: dict[str, Definition] = {}
        for node, is_sure in self.live(body):
            column = self.source.character_offset(node.lineno, node.col_offset) + 1
            for found in self.definitions(node, in_class):
                signatures = tuple(replace(s, line=node.lineno, column=column) for s in found.signatures)
                traits = found.traits if is_sure else found.traits | {"conditional"}
                placed = replace(found, line=node.lineno, column=column, signatures=signatures, traits=traits)
                members[found.name] = _merged(members.get(found.name), placed)
        return members

    def definitions(self, node: ast.stmt, in_class: bool) -> Iterator[Definition]:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield _function(node, in_class)
            case ast.ClassDef():
                yield _class(node, self.scope(node.body, in_class=True))
            case ast.Import(names):
                for alias in names:
                    name = alias.asname or alias.name.partition(".")[0]
                    yield _import(name, alias.name if alias.asname else name, alias)
            case ast.ImportFrom(_, names) if names[0].name != "*":
                module = imported_module(node, self.package)
                yield from (_import(a.asname or a.name, f"{module}.{a.name}", a) for a in names)
            case ast.AnnAssign(ast.Name(name), annotation, value):
                yield _variable(name, annotation, value)
            case ast.Assign(targets, value):
                for target in targets:
                    if isinstance(target, ast.Name):
                        yield _variable(target.id, None, value)
                    elif isinstance(target, ast.Tuple | ast.List):
                        yield from (
                            _variable(e.id, None, None) for e in target.elts if isinstance(e, ast.Name)
                        )
            case _ if type(node).__name__ == "TypeAlias":  # the `type` statement of Python 3.12
                yield Definition(name=vars(node)["name"].id, kind="alias", traits=frozenset({"type-only"}))


def _merged(earlier: Definition | None, later: Definition) -> Definition:
    if earlier is None:
        return later
    if "accessor" in later.traits:
        return replace(earlier, is_writable=earlier.is_writable or later.is_writable)
    if "overload" in earlier.traits and later.kind == "function":
        more = later.signatures if "overload" in later.traits else ()
        return replace(earlier, signatures=earlier.signatures + more)
    return later


def _import(name: str, target: str, alias: ast.alias) -> Definition:
    return Definition(
        name=name, kind="import", target=target, traits=_traits(exported=alias.asname == alias.name)
    )


def _traits(**flags: bool) -> frozenset[str]:
    return frozenset(name.replace("_", "-") for name, is_set in flags.items() if is_set)


def _variable(name: str, annotation: ast.expr | None, value: ast.expr | None) -> Definition:
    is_call = isinstance(value, ast.Call)
    is_type = isinstance(value, ast.Subscript | ast.BinOp) or (is_call and last_name(value) in TYPE_VARIABLES)
    if last_name(annotation) == "TypeAlias" or (annotation is None and is_type):
        return Definition(name=name, kind="alias", target=dotted_name(value), traits=_traits(type_only=True))
    if annotation is None and not is_call and dotted_name(value):
        return Definition(name=name, kind="alias", target=dotted_name(value))
    traits = _traits(shape=is_call and last_name(value) in ("TypedDict", "NewType"))
    return Definition(
        name=name, kind="variable", annotation=_text(annotation), value=_text(value), traits=traits
    )


def _function(node: Function, in_class: bool) -> Definition:
    decorators = {last_name(decorator) for decorator in node.decorator_list}
    traits = _traits(overload="overload" in decorators, type_only="type_check_only" in decorators)
    if decorators & {"setter", "deleter", "getter"}:
        traits = _traits(accessor=True)
        return Definition(name=node.name, kind="opaque", is_writable="setter" in decorators, traits=traits)
    if decorators & PROPERTIES:
        writable = None if "cached_property" in decorators else False
        annotation = _text(node.returns)
        return Definition(
            name=node.name, kind="property", is_writable=writable, annotation=annotation, traits=traits
        )
    if decorators - _KEEP_PARAMETERS:
        return Definition(name=node.name, kind="opaque", traits=traits)
    binding: Binding = next((_BINDINGS[name] for name in decorators if name in _BINDINGS), "instance")
    is_bound = in_class and (binding != "static" or node.name == "__new__")
    signature = Signature(tuple(_parameters(node.args)), _text(node.returns))
    is_async = isinstance(node, ast.AsyncFunctionDef)
    either_way = not is_async and last_name(node.returns) in ("Awaitable", "Coroutine", "CoroutineType")
    return Definition(
        name=node.name,
        kind="function",
        signatures=(signature.bound() if is_bound else signature,),
        binding=binding if in_class else "static",
        is_async=None if either_way else is_async,
        traits=traits,
    )


def _parameters(arguments: ast.arguments) -> Iterator[Parameter]:
    def parameter(node: ast.arg, kind: ParameterKind, default: ast.expr | None = None) -> Parameter:
        return Parameter(node.arg, kind, _text(node.annotation), _text(default))

    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults]
    for index, (node, default) in enumerate(zip(positional, defaults, strict=True)):
        # Two leading underscores are the older way to say positional-only.
        is_old_style = node.arg.startswith("__") and not node.arg.endswith("__")
        is_only = index < len(arguments.posonlyargs) or is_old_style
        found = parameter(node, "positional-only" if is_only else "positional or keyword", default)
        yield replace(found, name=node.arg[2:]) if is_old_style else found
    if arguments.vararg:
        yield parameter(arguments.vararg, "*args")
    for node, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        yield parameter(node, "keyword-only", default)
    if arguments.kwarg:
        yield parameter(arguments.kwarg, "**kwargs")


def _class(node: ast.ClassDef, members: dict[str, Definition]) -> Definition:
    decorators = {last_name(decorator): decorator for decorator in node.decorator_list}
    bases = {last_name(base) for base in node.bases}
    has_fields = "NamedTuple" in bases or bool(
        decorators.keys() & {"dataclass", "define", "frozen", "mutable"}
    )
    traits = _traits(
        type_only="type_check_only" in decorators,
        shape=bool(bases & {"Protocol", "TypedDict"}),
        keys="TypedDict" in bases,
        fields=has_fields,
        optional_keys=_options(node).get("total") == "False",
    )
    options = _options(decorators.get("dataclass"))
    is_plain = "NamedTuple" in bases or ("dataclass" in decorators and bases <= {"Generic", "ABC", "object"})
    signatures: tuple[Signature, ...] = ()
    if is_plain and options.get("init") != "False" and not members.keys() & {"__init__", "__new__"}:
        fields = sorted(_fields(members, options), key=lambda field: field.kind == "keyword-only")
        signatures = (Signature(tuple(fields)),)
    written = tuple(dotted_name(base) for base in node.bases)
    return Definition(
        name=node.name, kind="class", members=members, bases=written, signatures=signatures, traits=traits
    )


def _options(node: ast.AST | None) -> dict[str | None, str]:
    return {keyword.arg: ast.unparse(keyword.value) for keyword in getattr(node, "keywords", [])}


def _fields(members: dict[str, Definition], options: dict[str | None, str]) -> Iterator[Parameter]:
    """The parameters of the constructor that a dataclass or a named tuple gets."""
    for member in members.values():
        marker = member.annotation.partition("[")[0].rpartition(".")[2]
        if marker == "KW_ONLY":
            options = {**options, "kw_only": "True"}
        if member.kind != "variable" or marker in ("", "ClassVar", "KW_ONLY"):
            continue
        value = ast.parse(member.value or "None", mode="eval").body
        own = _options(value) if last_name(value) == "field" else {"default": member.value}
        if own.get("init") != "False":
            is_keyword = own.get("kw_only", options.get("kw_only")) == "True"
            default = own.get("default", UNKNOWN_VALUE if "default_factory" in own else "")
            yield Parameter(
                member.name, "keyword-only" if is_keyword else "positional or keyword", default=default
            )
