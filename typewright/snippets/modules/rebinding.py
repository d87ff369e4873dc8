"""At a prompt a name may be bound again to anything. In a module it may not, so each binding gets its own."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from typewright.index.symbols import last_name
from typewright.snippets.code.editing import Edits, Place
from typewright.snippets.modules.reads import Read, global_names, reads

VERSION_SUFFIX = re.compile(r"_tw\d+\b")
LAST_RESULT = "_"
# Each of these must be told the name of the variable that it is assigned to.
_SELF_NAMING = frozenset(
    {
        "TypeVar",
        "ParamSpec",
        "TypeVarTuple",
        "NewType",
        "TypeAliasType",
        "NamedTuple",
        "namedtuple",
        "TypedDict",
    }
    | {"Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"}
)
_Kind = Literal["variable", "declared", "overload", "import", "definition"]


@dataclass(frozen=True)
class _Version:
    spelling: str
    kind: _Kind
    origin: str = ""


@dataclass(frozen=True)
class Names:
    """``free`` has the names that are read before they are bound, and where."""

    free: Mapping[str, Sequence[Place]]
    imported: frozenset[str]
    has_star_import: bool


def separate_bindings(tree: ast.Module, edits: Edits, results: Container[ast.stmt]) -> Names:
    """Rename what the top level binds again. ``results`` are the statements whose value a prompt keeps."""
    binder = _Binder(edits, global_names(tree, edits.lines), results)
    binder.block(tree.body, maybe=False)
    for name, places in binder.postponed.items():
        binder.free[name] += places
    return Names(binder.free, frozenset(binder.imported), binder.has_star_import)


class _Binder:
    """Follows the statements in order. ``maybe`` says that a statement is in a branch that may not run."""

    def __init__(self, edits: Edits, shared: Container[str], results: Container[ast.stmt]) -> None:
        self.edits, self.shared, self.results = edits, shared, results
        self.current: dict[str, _Version] = {}
        self.history: list[tuple[str, _Version]] = []
        self.free: defaultdict[str, list[Place]] = defaultdict(list)
        self.postponed: defaultdict[str, list[Place]] = defaultdict(list)
        self.imported: set[str] = set()
        self.has_star_import = False
        self.last_result: ast.stmt | None = None
        self.kept: dict[ast.stmt, str] = {}

    def block(self, statements: Iterable[ast.stmt], maybe: bool) -> None:
        for statement in statements:
            self._statement(statement, maybe)
            if statement in self.results:
                self.last_result = statement

    def _statement(self, node: ast.stmt, maybe: bool) -> None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._definition(node)
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.Assign(targets, value):
                self._evaluate([value], maybe)
                self._evaluate(targets, maybe)
                self._rename_inside(targets[0], value)
            case ast.AnnAssign(ast.Name(name) as target, _, value):
                self._follow((read for read in reads(node, self.edits) if not read.binds), maybe)
                self._bind(name, self.edits.start(target), "definition" if value else "declared", maybe)
            case ast.AugAssign(ast.Name(name) as target, _, value):
                self._read(Read(name, self.edits.start(target)))
                self._evaluate([value], maybe)
            case ast.For() | ast.AsyncFor():  # an example's loop is there to run
                self._evaluate([node.iter, node.target], maybe)
                self._branches(node.body, [node.orelse], maybe)
            case ast.While() | ast.If():
                self._evaluate([node.test], maybe)
                self._branches(node.body, [node.orelse], maybe or isinstance(node, ast.If))
            case ast.With(items, body) | ast.AsyncWith(items, body):
                self._evaluate(items, maybe)
                self.block(body, maybe)
            case ast.Try() | ast.TryStar():
                self._branches([*node.body, *node.orelse], node.handlers, maybe)
                self.block(node.finalbody, maybe)
            case ast.Match(subject, cases):
                self._evaluate([subject], maybe)
                for case in cases:
                    self._evaluate(filter(None, [case.pattern, case.guard]), maybe=True)
                    self.block(case.body, maybe=True)
            case _:
                self._evaluate([node], maybe)

    def _branches(
        self, first: list[ast.stmt], others: Sequence[list[ast.stmt] | ast.ExceptHandler], maybe: bool
    ) -> None:
        """What the first branch binds is what later code sees, not a fallback such as ``json = None``."""
        start = len(self.history)
        self.block(first, maybe)
        bound = dict(self.history[start:])
        for other in others:
            if isinstance(other, ast.ExceptHandler) and other.type:
                self._evaluate([other.type], maybe=True)
                if other.name:
                    place = self.edits.search(r"\bas\s+(\w)", self.edits.end(other.type))
                    self._bind(other.name, place, "definition", maybe=True)
            self.block(other if isinstance(other, list) else other.body, maybe=True)
            self.current.update(bound)

    def _definition(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> None:
        found = list(reads(node, self.edits))
        self._follow((read for read in found if not read.is_postponed), maybe=False)
        is_overload = any(last_name(decorator) == "overload" for decorator in node.decorator_list)
        place = self.edits.search(r"\b(?:def|class)\s+(\w)", self.edits.start(node))
        self._bind(node.name, place, "overload" if is_overload else "definition", maybe=False)
        self._follow((read for read in found if read.is_postponed), maybe=False)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        module = f"{node.module}:" if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            if alias.name == "*":
                self.has_star_import = True
                continue
            top = alias.name.partition(".")[0]
            name = alias.asname or top
            if not module:
                self.imported.add(top)
            spelling = self._version(name, "import", False, module + (alias.name if alias.asname else top))
            row, end = self.edits.end(alias)
            if alias.asname:
                self.edits.replace((row, end - len(name)), name, spelling)
            elif spelling != name:
                parent = "" if top == alias.name else f" as _tw_module{len(self.history)}, {top}"
                self.edits.insert((row, end), f"{parent} as {spelling}")

    def _rename_inside(self, target: ast.expr, value: ast.expr) -> None:
        match target, value:
            case ast.Name(name), ast.Call(callee, [ast.Constant() as text, *_]) if text.value == name:
                if last_name(callee) in _SELF_NAMING:
                    row, index = self.edits.start(text)
                    self.edits.replace((row, index + 1), name, self.current[name].spelling)

    def _evaluate(self, nodes: Iterable[ast.AST], maybe: bool) -> None:
        for node in nodes:
            self._follow(reads(node, self.edits), maybe)

    def _follow(self, found: Iterable[Read], maybe: bool) -> None:
        for read in found:
            if read.binds:
                self._bind(read.name, read.place, "variable", maybe)
            else:
                self._read(read)

    def _read(self, read: Read) -> None:
        name = read.name
        if name in self.current:
            self.edits.replace(read.place, name, self.current[name].spelling)
        elif name == LAST_RESULT and self.last_result is not None:
            if self.last_result not in self.kept:
                self.kept[self.last_result] = f"{name}_tw0{len(self.kept)}"
                self.edits.insert(self.edits.start(self.last_result), f"{self.kept[self.last_result]} = ")
            self.edits.replace(read.place, name, self.kept[self.last_result])
        else:
            (self.postponed if read.is_postponed else self.free)[name].append(read.place)

    def _bind(self, name: str, place: Place, kind: _Kind, maybe: bool) -> None:
        self.edits.replace(place, name, self._version(name, kind, maybe))

    def _version(self, name: str, kind: _Kind, maybe: bool, origin: str = "") -> str:
        old = self.current.get(name)
        if old is not None and (name in self.shared or _continues(old, kind, maybe, origin)):
            spelling = old.spelling
        elif name not in self.shared and (old or name in self.free or self.has_star_import):
            spelling = f"{name}_tw{len(self.history) + 1}"
        else:
            spelling = name
        is_declared = old is not None and old.kind == "declared" and kind == "variable" and maybe
        self.current[name] = _Version(spelling, "declared" if is_declared else kind, origin)
        self.history.append((name, self.current[name]))
        for place in self.postponed.pop(name, ()):
            self.edits.replace(place, name, spelling)
        return spelling


def _continues(old: _Version, kind: _Kind, maybe: bool, origin: str) -> bool:
    """Whether the new binding is a part of the old one."""
    if old.kind == "import":
        return old.origin == origin
    if old.kind == "overload":
        return kind in ("overload", "definition")
    return kind == "variable" and (old.kind == "declared" or (old.kind == "variable" and maybe))
