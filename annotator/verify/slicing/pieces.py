"""A module in the pieces that mypy can check apart, and the names that each of them uses.

The names are read from the text, which is many times quicker than from a tree.
"""

from __future__ import annotations

import ast
import bisect
import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from typewright.annotator.verify.drafts import Draft
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Scope, first_line

_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_DOTTED = r"\.?[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""\#[^\r\n]* | ((?:=|[fF][rR]?|[rR][fF])?(?:
        \"{{3}}(?:[^"\\]++|\\.|"(?!""))*+\"{{3}} | '{{3}}(?:[^'\\]++|\\.|'(?!''))*+'{{3}}
        | "(?:[^"\\\r\n]++|\\.)*+" | '(?:[^'\\\r\n]++|\\.)*+'
    )) | ({_DOTTED})""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED_TYPE = re.compile(r"""["'](?=.*[A-Z])[\w.]+(?:(?:[\[\]'"]|, ?| ?\| ?)[\w.]*)*""")
_FIELD = re.compile(r"{([^{}]*)")


@dataclass(frozen=True, eq=False)
class Piece:
    """An outermost function, or else a statement of ``scope``; of a compound statement, its header."""

    scope: Scope
    span: range

    @property
    def lines(self) -> Sequence[range]:
        """The span, less a function's docstring."""
        function = self.scope
        if isinstance(function, Function) and function.code_lines:
            return function.header_lines, function.code_lines
        return [self.span]


class Pieces:
    def __init__(self) -> None:
        self.of = functools.cache(_pieces)
        self.words_in = functools.cache(words_in)
        self._starts = functools.cache(lambda module: [piece.span.start for piece in self.of(module)])

    def at(self, module: Module, line: int) -> Piece | None:
        """Imports, docstrings and ``__all__`` are in no piece."""
        place = bisect.bisect_right(self._starts(module), line)
        return next((piece for piece in self.of(module)[place - 1 : place] if line in piece.span), None)

    def around(self, function: Function) -> Piece:
        found = self.at(function.module, function.node.lineno)
        assert found is not None
        return found

    def read_ahead(self, draft: Draft, modules: Sequence[Module], until: Callable[[], bool]) -> None:
        """Work for the next round, to do while waiting."""
        for module in itertools.takewhile(lambda _: not until(), modules):
            for piece in self.of(module):
                self.words(draft, module, piece.lines)

    def words(self, draft: Draft, module: Module, lines: Sequence[range]) -> Words:
        """What these lines of the original say in the draft."""
        return self.words_in(text_of(draft, module, lines))


def text_of(draft: Draft, module: Module, lines: Sequence[range]) -> str:
    rendered = draft.rendered.get(module)
    text = (rendered or module).source.lines
    spans = map(rendered.new_span, lines) if rendered else lines
    return "".join(["".join(text[span.start - 1 : span.stop - 1]) for span in spans])


def span_of(node: ast.stmt) -> range:
    return range(first_line(node), (node.end_lineno or node.lineno) + 1)


def _pieces(module: Module) -> list[Piece]:
    defined = {each.node: each for each in module.definitions()}

    def in_block(scope: Scope, block: Sequence[ast.AST]) -> Iterator[Piece]:
        for node in block:
            definition = defined.get(node)  # type: ignore[call-overload]
            if isinstance(definition, Function):
                yield Piece(definition, range(definition.header_lines.start, span_of(definition.node).stop))
                continue
            inner = [each for name in _BLOCKS for each in getattr(node, name, ())]
            if isinstance(node, ast.stmt) and not _only_lists_names(node):
                span = span_of(node)
                stop = first_line(inner[0]) if inner and isinstance(inner[0], ast.stmt) else span.stop
                stop = node.subject.lineno + 1 if isinstance(node, ast.Match) else stop
                yield Piece(scope, range(span.start, max(stop, node.lineno + 1)))
            yield from in_block(definition if isinstance(definition, Class) else scope, inner)

    return list(in_block(module, module.node.body))


def _only_lists_names(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
            return True
        case ast.Assign([ast.Name("__all__")]) | ast.AugAssign(ast.Name("__all__")):
            return True
    return False


class Words(NamedTuple):
    """``plain`` has ``name``, ``.name`` and ``self.name``; ``chains`` each ``a.b.c`` whole."""

    plain: frozenset[str]
    chains: frozenset[str]


def words_in(text: str) -> Words:
    """Of strings, only those count that may be a quoted type, and the fields of f-strings."""
    dotted: set[str] = set()
    for string, name in set(_TOKEN.findall(text)):
        if name:
            dotted.add(name)
        elif string[:1].isalpha():
            dotted.update(re.findall(_DOTTED, " ".join(_FIELD.findall(string))))
        elif _QUOTED_TYPE.fullmatch(string):
            dotted.update(re.findall(_DOTTED, string))
    plain, chains = set(), set()
    for each in dotted:
        head, *rest = each.split(".")
        plain.add(head)
        if head == "self" and rest:
            plain.add(f"self.{rest.pop(0)}")
        elif head and rest:
            chains.add(each)
        plain.update([f".{name}" for name in rest])
    return Words(frozenset(plain - {""}), frozenset(chains))


def through_modules(index: Index, module: Module, chain: str) -> Iterator[tuple[Module, str]]:
    """Each of the project's modules along a chain such as ``pkg.nn.relu``, with the name that follows it."""
    head, *rest = chain.split(".")
    local = (each.scope for each in module.imports if each.name == head)
    for scope in dict.fromkeys([module, *local]):
        holder = index.lookup(scope, head)
        for name in rest:
            if not isinstance(holder, Module) or holder.is_dependency:
                break
            yield holder, name
            holder = index.member(holder, name)
