"""Merges new imports into a run of import statements, in isort's order."""

from __future__ import annotations

import ast
import itertools
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import libcst

from typewright.annotator.render.fragments import Fragment, code, with_item
from typewright.annotator.render.names.naming import NewImport
from typewright.annotator.render.splices import Splice, insertion, last_line
from typewright.annotator.render.style import Style, is_pragma
from typewright.index.scopes import absolute_origin
from typewright.index.symbols import Module

ImportNode = ast.Import | ast.ImportFrom
_Member = tuple[str, str]
_FUTURE, _STANDARD, _THIRD_PARTY, _FIRST_PARTY, _LOCAL = range(5)


@dataclass
class _Statement:
    """An import as isort sees it. ``module`` has its leading dots; a plain import has no ``members``."""

    module: str
    members: list[_Member] = field(default_factory=list)
    alias: str = ""
    node: ImportNode | None = None
    added: list[_Member] = field(default_factory=list)


class ImportWriter:
    def __init__(
        self, module: Module, packages: frozenset[str], style: Style, prefers_relative: bool
    ) -> None:
        self._module, self._style, self._order = module, style, style.configuration.import_order
        self._first_party = (packages - self._order.third_party) | self._order.first_party
        self._prefers_relative = prefers_relative

    def fresh(self, imports: Iterable[NewImport], indent: str) -> list[str]:
        """The lines of a run that has only these imports."""
        return self._sections(self._placed([], imports), indent)

    def merged(
        self, run: Sequence[ImportNode], imports: Iterable[NewImport], indent: str, top: int
    ) -> list[Splice]:
        """The edits to a run of statements. What sorts before them all goes after line ``top``."""
        splices: list[Splice] = []
        above: _Statement | None = None
        waiting: list[_Statement] = []
        for statement in self._placed(run, imports):
            if statement.node is None:
                waiting.append(statement)
                continue
            splices += self._between(above, waiting, statement, indent, top)
            splices += [self._extended(statement, indent)] if statement.added else []
            above, waiting = statement, []
        return [*splices, *self._between(above, waiting, None, indent, top)]

    def line_before(self, run: Sequence[ImportNode], new: NewImport) -> int:
        """The last line of the statements that would run before the import, or with it."""
        line = 0
        for statement in self._placed(run, [new]):
            line = last_line(statement.node) if statement.node else line
            if statement.added or not statement.node:
                break
        return line

    def _between(
        self, above: _Statement | None, new: list[_Statement], below: _Statement | None, indent: str, top: int
    ) -> Iterator[Splice]:
        """New statements keep close to the neighbour whose section they are in."""
        start = last_line(above.node) if above and above.node else top
        upper, lower = (each and self._section(each) for each in (above, below))
        joining = [each for each in new if upper != self._section(each) == lower]
        if others := new[: len(new) - len(joining)]:
            gap = upper not in (None, self._section(others[0]))
            is_crowded = below and not self._line(start).isspace()
            needs_gap = is_crowded and (self._section(others[-1]) != lower or self._is_comment(start))
            yield insertion(start, [*[""] * gap, *self._sections(others, indent), *[""] * bool(needs_gap)])
        if joining and below and below.node:
            line = below.node.lineno - 1
            while line > start and self._is_comment(line - 1):
                line -= 1
            yield insertion(line, [*self._sections(joining, indent), *[""] * self._is_comment(line)])

    def _sections(self, statements: list[_Statement], indent: str) -> list[str]:
        lines: list[str] = []
        for _, section in itertools.groupby(statements, self._section):
            lines += ["", *(line for statement in section for line in self._written(statement, indent))]
        return lines[1:]

    def _placed(self, run: Sequence[ImportNode], imports: Iterable[NewImport]) -> list[_Statement]:
        statements = list(map(_read, run))
        for new in sorted(imports, key=lambda new: self._member_key((new.name, new.alias))):
            member, module = (new.name, new.alias), self._module_text(new.module)
            host = next((each for each in statements if self._can_join(each, new)), None)
            if host is not None:
                (host.added if host.node else host.members).append(member)
                continue
            statement = _Statement(module, [member]) if new.name else _Statement(module, alias=new.alias)
            statements.insert(self._position(statements, statement), statement)
        return statements

    def _position(self, statements: list[_Statement], new: _Statement) -> int:
        """Among those of its own section if there are any, so that an unsorted run gets no worse."""
        key = self._key(new)
        if new.module == "__future__":  # `import __future__` is ordinary, and may stand anywhere
            return sum(bool(each.members) and self._key(each) <= key for each in statements)
        keys = list(map(self._key, statements))
        peers = [at for at, other in enumerate(keys) if other[0] == key[0]]
        earlier = [at for at in peers or range(len(keys)) if keys[at] <= key]
        return earlier[-1] + 1 if earlier else peers[0] if peers else 0

    def _can_join(self, host: _Statement, new: NewImport) -> bool:
        if not new.name or not host.members or self._order.force_single_line or host.members[0][0] == "*":
            return False
        if isinstance(host.node, ast.ImportFrom):
            is_same = absolute_origin(self._module, host.node) == new.module
        else:
            is_same = host.module == self._module_text(new.module)
        has_alias = new.alias or all(alias for _, alias in host.members)
        return is_same and (self._order.combine_as_imports or not has_alias)

    def _module_text(self, target: str) -> str:
        here = self._module.name.split(".")[: None if self._module.location.is_package else -1]
        there = target.split(".")
        if not self._prefers_relative or here[:1] != there[:1]:
            return target
        shared = next(
            (at for at, (a, b) in enumerate(zip(here, there, strict=False)) if a != b),
            min(len(here), len(there)),
        )
        return "." * (len(here) - shared + 1) + ".".join(there[shared:])

    def _section(self, statement: _Statement) -> int:
        package = statement.module.partition(".")[0]
        if package in ("", "__future__"):
            return _FUTURE if package else _LOCAL
        if package in self._first_party:
            return _FIRST_PARTY
        return _STANDARD if package in sys.stdlib_module_names or package == "_typeshed" else _THIRD_PARTY

    def _key(self, statement: _Statement) -> tuple[Any, ...]:
        name = statement.module.lstrip(".")
        is_from = bool(statement.members)
        first = self._member_key(statement.members[0]) if is_from else (0, [], "", statement.alias)
        by_kind = is_from and not self._order.force_sort_within_sections
        dots = len(statement.module) - len(name)
        return self._section(statement), by_kind, -dots, _natural(name), is_from, first

    def _member_key(self, member: _Member) -> tuple[int, list[str | int], str, str]:
        name, alias = member
        kind = 0 if len(name) > 1 and name.isupper() else 1 if name[:1].isupper() else 2
        return -1 if name == "*" else kind * self._order.order_by_type, _natural(name), name, alias

    def _written(self, statement: _Statement, indent: str) -> list[str]:
        if not statement.members:
            return [f"{indent}import {_member_text((statement.module, statement.alias))}"]
        return from_import_lines(self._style, indent, statement.module, statement.members)

    def _extended(self, statement: _Statement, indent: str) -> Splice:
        node = statement.node
        assert node is not None
        old = Fragment(self._module.source, node)
        parsed, members = old.parsed(libcst.ImportFrom), [*statement.members]
        assert not isinstance(parsed.names, libcst.ImportStar)
        names, left, right = parsed.names, parsed.lpar, parsed.rpar
        for name, alias in statement.added:
            members.insert(at := self._member_position(members, (name, alias)), (name, alias))
            if left and right:
                new = libcst.ImportAlias(
                    libcst.Name(name), libcst.AsName(libcst.Name(alias)) if alias else None
                )
                opening, names, closing = with_item(
                    left.whitespace_after, names, right.whitespace_before, at, new
                )
                left, right = libcst.LeftParen(opening), libcst.RightParen(closing)
        if "#" in old.text:  # laid out anew, it would lose its comments
            return old.replaced(code(parsed.with_changes(names=names, lpar=left, rpar=right)))
        spread, comment = isinstance(names[-1].comma, libcst.Comma), old.after * ("#" in old.after)
        lines = from_import_lines(
            self._style, indent, statement.module, members, spread=spread, comment=comment
        )
        return old.as_lines(lines)

    def _member_position(self, members: list[_Member], new: _Member) -> int:
        key = self._member_key(new)
        return next((at for at, each in enumerate(members) if self._member_key(each) > key), len(members))

    def _line(self, index: int) -> str:
        return self._module.source.lines[index]

    def _is_comment(self, index: int) -> bool:
        return self._line(index).lstrip().startswith("#")


def from_import_lines(
    style: Style,
    indent: str,
    module: str,
    members: Sequence[_Member],
    *,
    spread: bool = False,
    comment: str = "",
) -> list[str]:
    """``spread`` gives each name a line, even if they all fit on one."""
    head, names = f"{indent}from {module} import ", list(map(_member_text, members))
    line = head + ", ".join(names)
    if not spread and style.fits(line + comment * (not is_pragma(comment.strip()))):
        return [line + comment]
    return [f"{head}({comment}", *(f"{indent}{style.indent}{name}," for name in names), f"{indent})"]


def _read(node: ImportNode) -> _Statement:
    if isinstance(node, ast.Import):
        return _Statement(node.names[0].name, alias=node.names[0].asname or "", node=node)
    members = [(each.name, each.asname or "") for each in node.names]
    return _Statement("." * node.level + (node.module or ""), members, node=node)


def _member_text(member: _Member) -> str:
    return " as ".join(filter(None, member))


def _natural(name: str) -> list[str | int]:
    return [int(piece) if at % 2 else piece for at, piece in enumerate(re.split("([0-9]+)", name.lower()))]
