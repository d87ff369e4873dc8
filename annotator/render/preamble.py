"""Decides where a module's new imports and declarations go, and the blank lines around them.

Only ``__future__`` and ``typing`` are imported at run time, among the imports that open the module.
All else goes under ``if TYPE_CHECKING:``, in the module's own guard if it has one::

    from __future__ import annotations

    import os
    from typing import TYPE_CHECKING

    if TYPE_CHECKING:
        from decimal import Decimal
"""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Sequence
from functools import cached_property

from typewright.annotator.render import versions
from typewright.annotator.render.imports import ImportNode, ImportWriter
from typewright.annotator.render.names.naming import Namer, NamingContext, NewImport, Place
from typewright.annotator.render.splices import Splice, binding_line, indentation, insertion, last_line
from typewright.annotator.render.style import Style
from typewright.index.scopes import absolute_origin, is_checking_guard
from typewright.index.symbols import Import, Module

Branches = tuple[list[str], list[str]]
"""The lines for checkers and those for Python, indented once."""

_FLAG = "TYPE_CHECKING"
_FLAG_IMPORT = NewImport("typing", _FLAG)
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
        if self.has_future_import or self._is_listed or self._oldest < versions.FUTURE_ANNOTATIONS:
            return False
        # A semicolon can put other code before the first line that we could add.
        return all(
            isinstance(node, ast.ImportFrom) and node.module == "__future__"
            for node in self._opening[self._has_docstring :]
        )

    def splices(
        self,
        namer: Namer,
        declarations: list[list[str]],
        bases: frozenset[str],
        add_future: bool,
        variables: Branches,
        stand_ins: list[tuple[int, Branches]],
    ) -> list[Splice]:
        """``declarations`` are the lines of each, indented once; ``bases`` the names that they extend.

        ``variables`` are those of classes. Each of ``stand_ins`` must come before its line.
        """
        needed = {namer.imports[name] for name in namer.evaluated}
        guarded = sorted(namer.imports.values())
        plain = [
            each
            for each in guarded
            if each in needed or self._needs_no_guard(each, guarded, bool(declarations), bool(needed))
        ]
        guarded = [each for each in guarded if each not in plain]
        if add_future:
            alias = "" if namer.is_free("annotations", ("__future__", "annotations")) else "_annotations"
            plain.append(NewImport("__future__", "annotations", alias))
        blocks: list[tuple[int, list[str]]] = []
        splices: list[Splice] = []
        if guarded or declarations or any(variables) or stand_ins:
            test, ready = self._test(namer, plain)
            # Checkers take any variable of that name for the flag.
            own_flag = not self._style.configuration.imports_typing and _FLAG_IMPORT in plain
            guard, indent = self._guard, self._style.indent
            home = last_line(guard) if guard else max(self.imports_end, ready)
            late = max([home, *(last_line(node) for node in self._body if self._binds(node, bases))])
            nearby = _separated([variables[0], *(declarations if late == home else [])])
            if guard:
                splices += self._into_guard(guard, guarded, nearby, variables[1])
            elif guarded or nearby:
                lines = _separated([self._writer.fresh(guarded, indent), nearby])
                blocks.append((home, _guarded(test, lines, variables[1])))
            if late != home:
                blocks.append((late, _guarded(test, _separated(declarations))))
            for line, branches in stand_ins:
                above = max([home, *(last_line(node) for node in self._body if last_line(node) < line)])
                blocks.append((above, _guarded(test, *branches)))
            blocks = [
                (line, _separated([lines for _, lines in group]))
                for line, group in itertools.groupby(sorted(blocks, key=lambda b: b[0]), lambda b: b[0])
            ]
            if own_flag:
                plain.remove(_FLAG_IMPORT)
                blocks[0][1].insert(0, f"{_FLAG} = False")
        if self._leading:
            splices += self._first_gap(self._writer.merged(self._leading, plain, "", self._top))
        elif plain:
            joined = blocks.pop(0)[1] if blocks and blocks[0][0] == self._top else []
            blocks.insert(0, (self._top, self._after_imports(self._writer.fresh(plain, ""), joined)))
        return [*splices, *(self._block(line, lines) for line, lines in blocks)]

    def _needs_no_guard(
        self, new: NewImport, every: list[NewImport], has_declarations: bool, has_needed: bool
    ) -> bool:
        """A guard would import ``typing`` anyway, so its names join an import of it, or stand alone."""
        name = new.alias or new.name
        if (
            new.module != "typing"
            or self._is_listed
            or self._context.index.star_receivers(self._module, name)
        ):
            return False
        if not self._style.configuration.imports_typing or not versions.has_name(
            self._oldest, "typing", new.name
        ):
            return False
        is_alone = not has_declarations and all(each.module == "typing" for each in every)
        return (
            is_alone
            or has_needed
            or any(
                isinstance(node, ast.ImportFrom) and absolute_origin(self._module, node) == "typing"
                for node in self._leading
            )
        )

    def _test(self, namer: Namer, plain: list[NewImport]) -> tuple[str, int]:
        """The condition of a guard, and the line after which it can be used. May add to ``plain``."""
        if self._guard:
            return ast.unparse(self._guard.test), 0
        place = Place(self._module)
        for name in (_FLAG, namer.module_binding(place, "typing")):
            bound = self._module.bindings.get(name or "", ())
            if len(bound) == 1 and isinstance(bound[0], Import) and bound[0].statement in self._early:
                test = _FLAG if name == _FLAG else f"{name}.{_FLAG}"
                return test, self._end_of_imports_after(bound[0].statement)
        if self._is_listed:
            return f"__import__({self._style.string('typing')}).{_FLAG}", 0
        if _FLAG not in self._module.bindings:
            plain.append(_FLAG_IMPORT)
            return _FLAG, 0
        name = namer.bind(place, NewImport("typing"), ("typing", ""))
        plain.append(namer.imports[name])
        return f"{name}.{_FLAG}", 0

    def _into_guard(
        self, guard: ast.If, imports: list[NewImport], declarations: list[str], otherwise: list[str]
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
        if declarations:
            lines = [line and indent + line.removeprefix(self._style.indent) for line in declarations]
            lines += [*[""] * self._ends_in_class(lines), "else:", *otherwise] if otherwise else []
            end = last_line(guard.body[-1])
            wanted = 1 if guard.orelse else 2
            missing = (
                wanted - self._blanks_after(end)
                if self._ends_in_class(declarations + otherwise) and end < len(self._lines)
                else 0
            )
            splices.append(insertion(end, ["", *lines, *[""] * missing]))
        return splices

    def _after_imports(self, imports: list[str], block: list[str]) -> list[str]:
        gap = self._style.configuration.import_order.lines_after_imports or 1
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
        below = 2 if isinstance(following, _DEFINITIONS) or self._ends_in_class(lines) else 1
        if lines[0].startswith("if ") or lines[-1][0].isspace():
            below = max(below, min(stop - start, 2))
        else:
            below = max(below, configured)
        return Splice(
            start, stop, [*[""] * above * bool(start), *lines, *[""] * below * (stop < len(self._lines))]
        )

    def _ends_in_class(self, lines: list[str]) -> bool:
        starts = (line.removeprefix(self._style.indent) for line in reversed(lines))
        return next((line for line in starts if line[:1].isidentifier()), "").startswith("class ")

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


def _guarded(test: str, lines: list[str], otherwise: Sequence[str] = ()) -> list[str]:
    """Formatters put a blank line above a class, even at the start of a block."""
    block = [f"if {test}:", *[""] * lines[0].lstrip().startswith("class "), *lines]
    ends_in_class = len(indentation(lines[-1])) > len(indentation(lines[0]))
    return [*block, *[""] * ends_in_class, "else:", *otherwise] if otherwise else block


def _separated(groups: list[list[str]]) -> list[str]:
    """The groups with a blank line between them; one-line declarations stay together."""
    lines: list[str] = []
    last: list[str] = []
    for group in filter(None, groups):
        is_pair = len(group) == len(last) == 1 and " = " in last[0] and " = " in group[0]
        lines += [""] * (bool(lines) and not is_pair) + group
        last = group
    return lines
