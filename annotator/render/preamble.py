"""Decides where a module's new imports and declarations go, and the blank lines around them.

What exists at run time is imported among the imports that open the module, and declared below them. All else
goes under ``if TYPE_CHECKING:``, in the module's own guard if it has one::

    from __future__ import annotations

    import os
    from decimal import Decimal
    from typing import TYPE_CHECKING, TypeVar

    if TYPE_CHECKING:
        from numpy import ndarray

    _T = TypeVar("_T")
"""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Callable, Sequence
from functools import cached_property

from typewright.annotator.render import versions
from typewright.annotator.render.declarations import Declared
from typewright.annotator.render.imports import ImportNode, ImportWriter
from typewright.annotator.render.names.naming import Namer, NamingContext, NewImport, Place
from typewright.annotator.render.splices import Splice, binding_line, indentation, insertion, last_line
from typewright.annotator.render.style import Style
from typewright.index.scopes import absolute_origin, is_checking_guard
from typewright.index.symbols import Import, Module

_FLAG = "TYPE_CHECKING"
_FLAG_IMPORT = NewImport("typing", _FLAG)
_ONLY_IN_DECLARATIONS = frozenset({"NotRequired", "ParamSpec", "Protocol", "Required", "TypedDict"})
_FILE_HEADER = re.compile(
    r"^#!|coding[:=]|copyright|\(c\)|©|licen[cs]e|spdx|author|-\*-|vim?:|"
    r"(?:mypy|pyright|ruff|flake8|pylint|cython|isort|type):|^# ///",
    re.IGNORECASE,
)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Preamble:
    """``is_listed`` says that code lists the module's names, so that it must gain none at run time.

    ``deadline`` is the first line that needs a declaration at run time, if any does.
    """

    def __init__(
        self, module: Module, context: NamingContext, style: Style, is_listed: bool, deadline: int | None
    ) -> None:
        self._deadline = deadline
        self._open_class: int | None = None  # the line after which the module's guard now ends in a class
        self._is_listed, self._oldest = is_listed, style.configuration.oldest_python
        self._module, self._context, self._style = module, context, style
        self._lines, self._body = module.source.lines, module.node.body
        self._writer = ImportWriter(
            module, context.index.packages, style, context.sources.prefers_relative(module)
        )

    @cached_property
    def has_future_import(self) -> bool:
        imports = (
            node for node in self._body if isinstance(node, ast.ImportFrom) and node.module == "__future__"
        )
        return any(alias.name == "annotations" for node in imports for alias in node.names)

    @property
    def can_add_future_import(self) -> bool:
        is_seen = self._is_listed or self._style.configuration.watches_imports
        if self.has_future_import or is_seen or self._oldest < versions.FUTURE_ANNOTATIONS:
            return False
        # A semicolon can put other code before the first line that we could add.
        return all(
            isinstance(node, ast.ImportFrom) and node.module == "__future__"
            for node in self._opening[self._has_docstring :]
        )

    def lines_around(self, new: NewImport) -> tuple[int, int]:
        """The line after which the import would run, and the last of the imports that open the module."""
        return self._writer.line_before(self._leading, new), last_line(
            self._leading[-1]
        ) if self._leading else 0

    @cached_property
    def home(self) -> int:
        """The line after which the new guard and the declarations come."""
        if self._guard:
            return last_line(self._guard)
        return max(self.imports_end, self._end_of_imports_after(self._flag.statement) if self._flag else 0)

    def test(self, namer: Namer) -> str:
        """The condition of a guard."""
        if self._guard:
            return ast.unparse(self._guard.test)
        if self._flag:
            return _FLAG if self._flag.name == _FLAG else f"{self._flag.name}.{_FLAG}"
        if self._is_listed:
            return f"__import__({self._style.string('typing')}).{_FLAG}"
        if _FLAG not in self._module.bindings:
            namer.imports[_FLAG] = _FLAG_IMPORT
            namer.evaluated.add(_FLAG)
            return _FLAG
        name = namer.bind(Place(self._module), NewImport("typing"), ("typing", ""))
        namer.evaluated.add(name)
        return f"{name}.{_FLAG}"

    @cached_property
    def _flag(self) -> Import | None:
        """The module's own import of the flag, or of ``typing``."""
        modules = (
            each.name for each in self._module.imports if (each.origin, each.attribute) == ("typing", None)
        )
        for name in (_FLAG, *modules):
            match self._module.bindings.get(name):
                case [Import() as only] if only.statement in self._early:
                    return only
        return None

    def splices(
        self,
        namer: Namer,
        declarations: Sequence[Declared],
        bases: frozenset[str],
        stand_ins: Sequence[tuple[int, Declared]],
        add_future: bool,
        may_gain: Callable[[str], bool],
    ) -> list[Splice]:
        """``bases`` are the names that the declarations extend. Each stand-in must come before its line.

        ``may_gain`` says whether the module can be given a name at run time.
        """
        has_guard = any(each.for_checkers for each in declarations) or bool(stand_ins)
        guarded = [new for name, new in sorted(namer.imports.items()) if not namer.exists(name)]
        guarded = [each for each in guarded if not self._joins_typing(each, namer, guarded, has_guard)]
        recent = self._from_recent_typing(namer, may_gain)
        test = self.test(namer) if guarded or has_guard else ""
        plain = sorted(each for each in namer.imports.values() if each not in guarded)
        namer.evaluated.update(name for name, each in namer.imports.items() if each in plain)
        if add_future:
            alias = "" if namer.is_free("annotations", ("__future__", "annotations")) else "_annotations"
            plain.append(NewImport("__future__", "annotations", alias))
        late = max([self.home, *(last_line(node) for node in self._body if self._binds(node, bases))])
        placed = [(self.home if each.is_early else late, each) for each in declarations]
        placed += [(self.home, Declared([], True, recent, is_early=True))] if recent else []
        for line, each in stand_ins:
            above = max([self.home, *(last_line(node) for node in self._body if last_line(node) < line)])
            placed.append((above, each))
        splices, blocks = self._blocks(test, sorted(guarded), placed)
        if not self._style.configuration.imports_typing and _FLAG_IMPORT in plain:
            plain.remove(_FLAG_IMPORT)
            blocks[0][1].insert(0, f"{_FLAG} = False")  # checkers take any variable of that name for the flag
        if self._leading:
            splices += self._first_gap(self._writer.merged(self._leading, plain, "", self._top))
        elif plain:
            joined = blocks.pop(0)[1] if blocks and blocks[0][0] == self._top else []
            blocks.insert(0, (self._top, self._after_imports(self._writer.fresh(plain, ""), joined)))
        return [*splices, *(self._block(line, lines) for line, lines in blocks)]

    def _from_recent_typing(self, namer: Namer, may_gain: Callable[[str], bool]) -> list[str]:
        """A branch in which Python gets from ``typing`` what checkers get from ``typing_extensions``."""
        releases = {
            name: release
            for name, new in namer.imports.items()
            if new.module == "typing_extensions" and new.name not in _ONLY_IN_DECLARATIONS
            if (release := versions.release_with(new.name)) and may_gain(name) and not namer.exists(name)
        }
        if not releases or not may_gain("sys") or (self._guard and self._guard.orelse):
            return []
        place, indent = Place(self._module), self._style.indent
        system = namer.module_binding(place, "sys")
        if not system or not namer.is_usable(system, self.home + 1):
            namer.evaluated.add(system := namer.bind(place, NewImport("sys"), ("sys", "")))
        namer.conditional.update(releases)
        imports = [namer.imports[name]._replace(module="typing") for name in releases]
        return [
            f"{indent}if {system}.version_info >= {max(releases.values())}:",
            *self._writer.fresh(imports, indent * 2),
        ]

    def _otherwise(self, lines: Sequence[str]) -> list[str]:
        indent = self._style.indent
        if lines[0].startswith(f"{indent}if ") and all(each.startswith(indent * 2) for each in lines[1:]):
            return ["el" + lines[0].lstrip(), *(each.removeprefix(indent) for each in lines[1:])]
        return ["else:", *lines]

    def _blocks(
        self, test: str, imports: list[NewImport], placed: list[tuple[int, Declared]]
    ) -> tuple[list[Splice], list[tuple[int, list[str]]]]:
        """The edits to the module's own guard, and the new top-level lines by the line that they follow."""
        placed = sorted(
            placed,
            key=lambda entry: (
                entry[0],
                not entry[1].is_early,
                entry[1].is_early and not entry[1].for_checkers,
            ),
        )
        runs = [
            (line, [each for _, each in run])
            for (line, _), run in itertools.groupby(placed, lambda entry: (entry[0], entry[1].for_checkers))
        ]
        first = runs.pop(0)[1] if runs and runs[0][0] == self.home and runs[0][1][0].for_checkers else []
        blocks: dict[int, list[str]] = {}
        splices: list[Splice] = []
        if self._guard:
            has_more = bool(runs) and runs[0][0] == self.home
            splices = self._into_guard(self._guard, imports, *_branches(first), pads=not has_more)
        elif imports or first:
            lines, otherwise = _branches(first)
            lines = _separated([self._writer.fresh(imports, self._style.indent), lines])
            blocks[self.home] = self._guarded(test, lines, otherwise)
        self._open_class = (
            self.home if self._guard and self._ends_in_class([*itertools.chain(*_branches(first))]) else None
        )
        for line, run in runs:
            pieces = [self._guarded(test, *_branches(run))] if run[0].for_checkers else _statements(run)
            for piece in pieces:
                above = blocks.get(line, [])
                is_wide = self._ends_in_class(above) or piece[0].startswith("class ")
                gap = 0 if _are_assignments(above[-1:], piece) else 1 + is_wide
                blocks[line] = [*above, *[""] * gap, *piece] if above else piece
        return splices, list(blocks.items())

    def _guarded(self, test: str, lines: list[str], otherwise: Sequence[str]) -> list[str]:
        """Formatters put a blank line above and below a class, even at the edge of a block."""
        block = [f"if {test}:", *[""] * lines[0].lstrip().startswith("class "), *lines]
        return (
            [*block, *[""] * self._ends_in_class(lines), *self._otherwise(otherwise)] if otherwise else block
        )

    def _joins_typing(self, new: NewImport, namer: Namer, guarded: list[NewImport], has_guard: bool) -> bool:
        """A guard would import ``typing`` anyway, so its names join an import of it, or stand alone."""
        is_there = self._style.configuration.imports_typing and versions.has_name(
            self._oldest, "typing", new.name
        )
        if new.module != "typing" or self._is_listed or not is_there:
            return False
        if self._context.index.star_receivers(self._module, new.alias or new.name):
            return False
        is_alone = not has_guard and all(each.module == "typing" for each in guarded)
        imported = (absolute_origin(self._module, n) for n in self._leading if isinstance(n, ast.ImportFrom))
        return is_alone or bool(namer.evaluated - {_FLAG}) or "typing" in imported

    def _into_guard(
        self,
        guard: ast.If,
        imports: list[NewImport],
        declarations: list[str],
        otherwise: list[str],
        pads: bool,
    ) -> list[Splice]:
        indent = indentation(self._lines[guard.body[0].lineno - 1])
        run, top = self._leading_imports(guard.body), last_line(guard.test)
        splices = []
        if run:
            splices += self._writer.merged(run, imports, indent, top)
        elif imports:
            splices.append(
                insertion(top, [*self._writer.fresh(imports, indent), *[""] * bool(self._lines[top].strip())])
            )
        if declarations or otherwise:
            lines = [line and indent + line.removeprefix(self._style.indent) for line in declarations]
            lines += [*[""] * self._ends_in_class(lines), *self._otherwise(otherwise)] if otherwise else []
            end = last_line(guard.body[-1])
            wanted = 1 if guard.orelse else 2
            missing = (
                wanted - self._blanks_after(end)
                if pads and self._ends_in_class(declarations + otherwise) and end < len(self._lines)
                else 0
            )
            splices.append(insertion(end, [*[""] * bool(declarations), *lines, *[""] * missing]))
        return splices

    def _after_imports(self, imports: list[str], block: list[str]) -> list[str]:
        usual = 2 if block and block[0].startswith("class ") else 1
        gap = self._style.configuration.import_order.lines_after_imports or usual
        return [*imports, *[""] * gap, *block] if block else imports

    def _first_gap(self, splices: list[Splice]) -> list[Splice]:
        """A docstring or a licence directly above the imports gets a blank line before ours."""
        starts_file = any(splice.start == splice.stop == self._top for splice in splices)
        needs_gap = starts_file and self._top > 0 and bool(self._lines[self._top - 1].strip())
        return [insertion(self._top, [""]), *splices] if needs_gap else splices

    def _block(self, after: int, lines: list[str]) -> Splice:
        """The lines at the top level, in place of the blank ones around that point."""
        start = stop = after
        while start and not self._lines[start - 1].strip():
            start -= 1
        stop += self._blanks_after(after)
        previous = next((node for node in reversed(self._body) if last_line(node) <= after), None)
        following = next((node for node in self._body if node.lineno > after), None)
        configured = self._style.configuration.import_order.lines_after_imports or 1
        above = (
            2 if isinstance(previous, _DEFINITIONS) else configured if isinstance(previous, ImportNode) else 1
        )
        has_class = (
            lines[0].startswith("class ") or after == self._open_class or _ends_in_definition(previous)
        )
        is_configured = (
            isinstance(previous, ImportNode) and self._style.configuration.import_order.lines_after_imports
        )
        above = 2 if has_class and not is_configured else above
        below = 2 if isinstance(following, _DEFINITIONS) or self._ends_in_class(lines) else 1
        if not lines[-1].startswith(("from ", "import ", ")")) or not lines[0].startswith(
            ("from ", "import ")
        ):
            below = max(below, min(stop - start, 2))
        else:
            below = max(below, configured)
        return Splice(
            start, stop, [*[""] * above * bool(start), *lines, *[""] * below * (stop < len(self._lines))]
        )

    def _ends_in_class(self, lines: list[str]) -> bool:
        """At the top level, or one level in."""
        starts = (line.removeprefix(self._style.indent) for line in reversed(lines))
        is_nested = next((line for line in starts if line[:1].isidentifier()), "").startswith("class ")
        return is_nested or next((x for x in reversed(lines) if x[:1].isidentifier()), "").startswith(
            "class "
        )

    def _blanks_after(self, line: int) -> int:
        return len(list(itertools.takewhile(str.isspace, self._lines[line:])))

    def _binds(self, node: ast.stmt, names: frozenset[str]) -> bool:
        bound = (each for name in names for each in self._module.bindings.get(name, ()))
        return any(node.lineno <= binding_line(each) <= last_line(node) for each in bound)

    @cached_property
    def _early(self) -> list[ast.stmt]:
        return [node for node in self._body if not self._deadline or last_line(node) < self._deadline]

    @cached_property
    def _guard(self) -> ast.If | None:
        guards = (node for node in self._early if isinstance(node, ast.If) and is_checking_guard(node))
        for node in (each for each in guards if not (self._deadline and each.orelse)):
            if self._lines[last_line(node.test) - 1].partition("#")[0].rstrip().endswith(":"):
                return node
        return None

    @cached_property
    def _has_docstring(self) -> bool:
        return ast.get_docstring(self._module.node, clean=False) is not None

    @cached_property
    def _opening(self) -> list[ast.stmt]:
        """What must stay first: the docstring, and ``__future__`` imports that share a line."""
        count = int(self._has_docstring)
        for at, node in enumerate(self._body):
            if isinstance(node, ast.ImportFrom) and node.module == "__future__" and not self._is_alone(node):
                count = at + 1
        while 0 < count < len(self._body) and self._body[count].lineno == last_line(self._body[count - 1]):
            count += 1
        return self._body[:count]

    @cached_property
    def _leading(self) -> list[ImportNode]:
        """The imports with which the module begins."""
        return self._leading_imports(self._body[len(self._opening) :])

    def _leading_imports(self, block: Sequence[ast.stmt]) -> list[ImportNode]:
        leading = itertools.takewhile(
            lambda node: isinstance(node, ImportNode) and self._is_alone(node), block
        )
        return [node for node in leading if isinstance(node, ImportNode)]

    def _is_alone(self, node: ast.stmt) -> bool:
        rows = self._lines[node.lineno - 1 : last_line(node)]
        return not any(";" in row.partition("#")[0] for row in rows)

    def _end_of_imports_after(self, node: ast.stmt) -> int:
        rest = self._body[self._body.index(node) + 1 :]
        end = last_line(node)
        for following in rest:
            if not isinstance(following, ImportNode) and following.lineno > end:
                break
            end = last_line(following)
        return end

    @property
    def imports_end(self) -> int:
        return self._end_of_imports_after(self._leading[-1]) if self._leading else self._top

    @cached_property
    def _top(self) -> int:
        """Where a first import goes: below the file's header, above the first statement's comments."""
        floor = last_line(self._opening[-1]) if self._opening else 0
        rest = self._body[len(self._opening) :]
        if not rest:
            return len(self._lines)
        line = min(node.lineno for node in [rest[0], *getattr(rest[0], "decorator_list", ())]) - 1
        while self._lines[line].lstrip()[:1] != "@" and getattr(rest[0], "decorator_list", None):
            line -= 1
        start = line
        while start > floor and self._lines[start - 1].lstrip().startswith("#"):
            start -= 1
        is_header = not self._opening and any(map(_FILE_HEADER.search, self._lines[start:line]))
        return line if is_header else start


def _ends_in_definition(node: ast.stmt | None) -> bool:
    while isinstance(node, ast.If):
        node = (node.orelse or node.body)[-1]
    return isinstance(node, _DEFINITIONS)


def _statements(declarations: Sequence[Declared]) -> list[list[str]]:
    return [lines for each in declarations for lines in each.statements]


def _branches(declarations: Sequence[Declared]) -> tuple[list[str], list[str]]:
    """The lines for checkers, and those that Python gets in their place."""
    return _separated(_statements(declarations)), [line for each in declarations for line in each.otherwise]


def _are_assignments(*groups: list[str]) -> bool:
    """Whether each is one line that declares a name, at one depth. Those stay together."""
    is_each = all(len(group) == 1 and re.match(r"\s*\w+ = ", group[0]) for group in groups)
    return is_each and len({indentation(group[0]) for group in groups}) == 1


def _separated(groups: list[list[str]]) -> list[str]:
    """The groups with a blank line between them."""
    lines: list[str] = []
    last: list[str] = []
    for group in filter(None, groups):
        lines += [""] * (bool(lines) and not _are_assignments(last, group)) + group
        last = group
    return lines
