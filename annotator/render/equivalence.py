"""The last check before a write: without our additions, the new text is the same program.

It shares nothing with the code that writes them, so that one mistake cannot pass both.
"""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Callable, Iterator
from typing import Any

from typewright.index.scopes import is_checking_guard
from typewright.index.symbols import Module
from typewright.report.errors import TypewrightError
from typewright.workspace.source import Source

_Test = Callable[[ast.stmt], bool]
_ANNOTATION_FIELDS = frozenset({"annotation", "returns"})
_FOR_TYPES = ("typing", "typing_extensions", "collections.abc")
_BINDING_DECORATORS = {"classmethod", "staticmethod"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_TYPE_SYNTAX = (
    ast.Name,
    ast.Attribute,
    ast.Constant,
    ast.Subscript,
    ast.Tuple,
    ast.List,
    ast.Dict,
    ast.BinOp,
    ast.BitOr,
    ast.UnaryOp,
    ast.USub,
    ast.Load,
)


def require_equivalent(
    original: Module,
    new: Source,
    extended: frozenset[str] = frozenset(),
    replaced: frozenset[ast.expr] = frozenset(),
    dropped: frozenset[str] = frozenset(),
) -> None:
    """``extended`` names the TypedDicts that may have more keys.

    ``replaced`` has the annotations that may differ, and ``dropped`` the imported names that may be gone.
    """
    names = {name.rpartition(".")[2] for name in extended}

    try:
        is_same = _Comparison(original, new, names, replaced, dropped).is_same_module(
            original.node, new.parse()
        )
    except TypewrightError:
        is_same = False
    except RecursionError:
        raise TypewrightError(
            "left as it was: nested too deeply to check", new.path, code="too-large"
        ) from None
    if not is_same:
        cause = "left as it was: the annotated text is not the same program, which is a bug in typewright"
        raise TypewrightError(cause, new.path, code="not-equivalent")


class _Comparison:
    def __init__(
        self,
        old: Module,
        new: Source,
        extended: set[str],
        replaced: frozenset[ast.expr],
        dropped: frozenset[str],
    ) -> None:
        self._replaced, self._dropped = replaced, dropped
        self._never_run = {
            each for node in old.node.body if _is_never_run(node) for each in getattr(node, "body", ())
        }
        self._old, self._new, self._extended = old.source.lines, new.lines, extended
        self._taken, self._text = {*old.bindings, *dir(builtins)}, new.text
        self._stand_ins: dict[str, dict[str, ast.expr]] = {}

    def is_same_module(self, old: ast.Module, new: ast.Module) -> bool:
        if ast.get_docstring(old, clean=False) != ast.get_docstring(new, clean=False):
            return False
        # `ast` accepts a misplaced `__future__` import, which the compiler then refuses.
        if _is_future_late(new) and not _is_future_late(old):
            return False
        if self._dropped and any(isinstance(n, ast.Name) and n.id in self._dropped for n in ast.walk(new)):
            return False
        self._stand_ins = dict(_stand_ins(new))
        return self._is_extension(old.body, new.body, self._is_top_level_addition)

    def _is_top_level_addition(self, node: ast.stmt) -> bool:
        match node:
            case ast.ImportFrom(module="__future__" | "typing", level=0) | ast.Import([ast.alias("typing")]):
                return True
            case ast.Assign([ast.Name("TYPE_CHECKING")], ast.Constant(False)):
                return True
            case ast.If() if is_checking_guard(node):
                return all(map(_is_declaration, node.body)) and all(map(_stands_in_for_guard, node.orelse))
            case ast.Import([alias]) | ast.ImportFrom(names=[alias]):
                name = alias.asname or alias.name
                is_used = len(re.findall(rf"{re.escape(name)}(?<!\w{re.escape(name)})\b", self._text)) > 1
                return name.isidentifier() and name not in self._taken and is_used
            case ast.Assign([ast.Name(name)], value):
                return name not in self._taken and (_is_inert(value) or _makes_a_type(value))
            case ast.ClassDef(name, bases, options, body, []):
                is_plain = all(map(_is_inert, [*bases, *(each.value for each in options)]))
                return name not in self._taken and is_plain and all(map(_is_member, body))
        return False

    def _is_extension(self, old: list[ast.stmt], new: list[ast.stmt], is_addition: _Test) -> bool:
        matched, old = 0, [each for node in old for each in self._kept(node)]
        for node in _one_name_each(new):
            if matched < len(old) and self._is_same_or_grown(old[matched], node):
                matched += 1
            elif not is_addition(node) and not (matched < len(old) and _declares(node, old[matched])):
                return False
        return matched == len(old)

    def _kept(self, node: ast.stmt) -> list[ast.stmt]:
        """Less the dropped imports, if they never ran or only load ``typing`` and its like."""
        if self._dropped and isinstance(node, ast.If) and _is_never_run(node) and not node.orelse:
            return [node] if any(map(self._kept, node.body)) else []
        return [
            each for each in _one_name_each([node]) if not self._is_dropped(each, node in self._never_run)
        ]

    def _is_dropped(self, node: ast.stmt, is_never_run: bool) -> bool:
        match node:
            case ast.Import([alias]) | ast.ImportFrom(names=[alias], level=0) if not is_never_run:
                is_idle = (getattr(node, "module", None) or alias.name) in _FOR_TYPES
            case ast.Import([alias]) | ast.ImportFrom(names=[alias]):
                is_idle = is_never_run
            case _:
                return False
        return is_idle and (alias.asname or alias.name).partition(".")[0] in self._dropped

    def _is_same_or_grown(self, old: ast.stmt, new: ast.stmt) -> bool:
        if isinstance(old, ast.Import | ast.ImportFrom):
            return ast.dump(old) == ast.dump(new)
        if isinstance(old, ast.If) and isinstance(new, ast.If) and is_checking_guard(old):
            rest_is_same = self._is_same(old.test, new.test) and self._is_extension(
                old.orelse, new.orelse, _stands_in_for_guard
            )
            return rest_is_same and self._is_extension(old.body, new.body, _is_declaration)
        return self._is_same(old, new)

    def _is_same(self, old: Any, new: Any) -> bool:
        if isinstance(old, ast.Assign) and isinstance(new, ast.AnnAssign):
            return self._is_same([old.targets, old.value], [[new.target], new.value])
        if type(old) is not type(new):
            return False
        if isinstance(old, list):
            if old and isinstance(old[0], ast.stmt):
                return self._is_extension(old, new, lambda _: False)
            return len(old) == len(new) and all(map(self._is_same, old, new))
        if not isinstance(old, ast.AST):
            return bool(old == new)
        if isinstance(old, ast.stmt) and not isinstance(old, _DEFINITIONS) and self._has_same_text(old, new):
            return True
        if self._extended and (verdict := self._is_extended_dictionary(old, new)) is not None:
            return verdict
        for name in old._fields:
            before, after = getattr(old, name, None), getattr(new, name, None)
            if name == "bases" and self._are_same_bases(old, new):
                continue
            if name == "body" and isinstance(old, ast.ClassDef):
                has_docstring = ast.get_docstring(old, clean=False) == ast.get_docstring(new, clean=False)
                if has_docstring and self._is_extension(old.body, new.body, _declares_attributes):
                    continue
                return False
            is_free = name in _ANNOTATION_FIELDS and (before is None or before in self._replaced)
            if not is_free and not self._is_same(before, after):
                return False
        return True

    def _are_same_bases(self, old: Any, new: Any) -> bool:
        """Each base may gain a subscript, and ``Generic[...]`` may come last, also in place of ``object``."""
        before, after = list(map(ast.unparse, old.bases)), list(map(self._base, new.bases))
        if after and after[-1] == "Generic" and isinstance(new.bases[-1], ast.Subscript):
            before, after = before[: -1 if before[-1:] == ["object"] else None], after[:-1]
        return len(before) == len(after) and all(
            was in (now, ast.unparse(node)) for was, now, node in zip(before, after, new.bases, strict=False)
        )

    def _base(self, node: ast.expr) -> str:
        """The class that a base gives at run time, if its subscript runs no code."""
        if not isinstance(node, ast.Subscript) or not _is_inert(node.slice):
            return ast.unparse(node)
        head = ast.unparse(node.value)
        if head in self._stand_ins:
            head = ast.unparse(self._stand_ins[head].get(ast.dump(node.slice), node))
        return "Generic" if re.fullmatch(r"(\w+\.)?_?Generic\d*", head) else head

    def _has_same_text(self, old: ast.stmt, new: ast.stmt) -> bool:
        """A statement parsed from the same text is the same, which spares us walking most of each tree."""
        if (old.col_offset, old.end_col_offset) != (new.col_offset, new.end_col_offset):
            return False
        return self._old[old.lineno - 1 : old.end_lineno] == self._new[new.lineno - 1 : new.end_lineno]

    def _is_extended_dictionary(self, old: ast.AST, new: Any) -> bool | None:
        match old:
            case ast.ClassDef(name=name) if name in self._extended:
                head = [new.name, new.bases, new.keywords, new.decorator_list]
                is_same = self._is_same([name, old.bases, old.keywords, old.decorator_list], head)
                return is_same and self._is_extension(old.body, new.body, _is_field)
            case ast.Call(args=[ast.Constant(name), ast.Dict(keys, values)]) if name in self._extended:
                if len(new.args) != 2 or not isinstance(fields := new.args[1], ast.Dict):
                    return False
                kept = [
                    new.func,
                    new.keywords,
                    new.args[0],
                    fields.keys[: len(keys)],
                    fields.values[: len(keys)],
                ]
                return self._is_same([old.func, old.keywords, old.args[0], keys, values], kept)
        return None


def _one_name_each(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """``from m import a, b as b`` is the same as ``from m import a`` and ``from m import b``."""
    for node in block:
        if isinstance(node, ast.ImportFrom):
            for each in node.names:
                yield ast.ImportFrom(
                    node.module, [ast.alias(each.name, each.asname or each.name)], node.level
                )
        elif isinstance(node, ast.Import):
            yield from (ast.Import([each]) for each in node.names)
        else:
            yield node


def _is_never_run(node: ast.stmt) -> bool:
    return is_checking_guard(node) or (isinstance(node, ast.If) and ast.unparse(node.test) == "False")


def _makes_a_type(value: ast.expr) -> bool:
    if not isinstance(value, ast.Call):
        return False
    is_maker = re.fullmatch(r"(\w+\.)?_?(TypeVar|ParamSpec|TypedDict)\d*", ast.unparse(value.func))
    return bool(is_maker) and all(map(_is_inert, [*value.args, *(each.value for each in value.keywords)]))


def _is_member(node: ast.stmt) -> bool:
    """Whether it is a TypedDict's key, or a protocol's method or property."""
    match node:
        case ast.FunctionDef(_, given, [body], decorators):
            texts = map(ast.unparse, filter(None, [body, *given.defaults, *given.kw_defaults]))
            return {*texts} == {"..."} and all(ast.unparse(each).endswith("property") for each in decorators)
    return isinstance(node, ast.Pass) or _is_field(node)


def _declares_attributes(node: ast.stmt) -> bool:
    return (
        isinstance(node, ast.If)
        and is_checking_guard(node)
        and not node.orelse
        and all(map(_is_field, node.body))
    )


def _stands_in_for_guard(node: ast.stmt) -> bool:
    """Whether it declares a type variable or a stand-in for a base, or imports from a recent ``typing``."""
    match node:
        case ast.If(ast.Compare(ast.Attribute(_, "version_info"), [ast.GtE()]) as test, body, []):
            is_typing = all(isinstance(each, ast.ImportFrom) and each.module == "typing" for each in body)
            return is_typing and all(map(_is_inert, [test.left, *test.comparators]))
        case ast.Assign([ast.Name()], value):
            return _makes_a_type(value) or bool(_table(value))
    return False


def _stand_ins(tree: ast.Module) -> Iterator[tuple[str, dict[str, ast.expr]]]:
    for guard in tree.body:
        for node in guard.orelse if isinstance(guard, ast.If) and is_checking_guard(guard) else ():
            if isinstance(node, ast.Assign) and (table := _table(node.value)):
                yield ast.unparse(node.targets[0]), table


def _table(value: ast.expr) -> dict[str, ast.expr]:
    """The base that a stand-in gives for each subscript."""
    match value:
        case ast.Dict(keys, bases) if all(key and _is_inert(key) for key in keys) and all(
            map(_is_inert, bases)
        ):
            return {ast.dump(key): base for key, base in zip(keys, bases, strict=True) if key}
        case ast.IfExp(test, generic, ast.Dict(values=bases) as table):
            is_plain = ast.unparse(test) == f"type({ast.unparse(generic)}) is type"
            if is_plain and _is_inert(generic) and {*map(ast.unparse, bases)} == {"object"}:
                return dict.fromkeys(_table(table), generic)
    return {}


def _is_inert(node: ast.expr) -> bool:
    """Whether it is made as a type is, with no call."""
    return all(isinstance(part, _TYPE_SYNTAX) for part in ast.walk(node))


def _is_declaration(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom | ast.ClassDef | ast.Assign)


def _declares(node: ast.stmt, following: ast.stmt) -> bool:
    """Whether it only gives a type to something in the following statement, and runs no code."""
    match node, following:
        case ast.AnnAssign(ast.Attribute(ast.Name(holder), name), _, None), (
            ast.Assign() | ast.Return() | ast.Expr()
        ):
            parts = (part for part in ast.walk(following) if isinstance(part, ast.Attribute))
            return any(part.attr == name and getattr(part.value, "id", None) == holder for part in parts)
        case ast.AnnAssign(ast.Name() as target, _, None), ast.Assign(targets):
            return any(ast.dump(part) == ast.dump(target) for each in targets for part in ast.walk(each))
        case (
            ast.FunctionDef(name, given, body, [first, *others])
            | ast.AsyncFunctionDef(name, given, body, [first, *others]),
            ast.FunctionDef() | ast.AsyncFunctionDef() as function,
        ) if name == function.name:
            texts = map(ast.unparse, filter(None, [*body, *given.defaults, *given.kw_defaults]))
            is_overload = re.fullmatch(r"(\w+\.)?_?overload\d*", ast.unparse(first)) is not None
            return is_overload and {*texts} == {"..."} and {*map(ast.unparse, others)} <= _BINDING_DECORATORS
    return False


def _is_field(node: ast.stmt) -> bool:
    return isinstance(node, ast.AnnAssign) and node.value is None


def _is_future_late(tree: ast.Module) -> bool:
    body = tree.body[ast.get_docstring(tree, clean=False) is not None :]
    marks = [isinstance(node, ast.ImportFrom) and node.module == "__future__" for node in body]
    return marks != sorted(marks, reverse=True)
