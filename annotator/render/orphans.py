"""Removes the imports that only replaced annotations used, since linters would report them.

One that may matter when the program runs, or that other code imports from here, stays with a ``noqa``.
"""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from typewright.annotator.render.fragments import Fragment
from typewright.annotator.render.ignores import TYPE_COMMENT
from typewright.annotator.render.splices import Splice, last_line, line_end
from typewright.annotator.render.style import Style
from typewright.index.scopes import is_checking_guard
from typewright.index.symbols import Module, last_name
from typewright.workspace.source import Source, quoted_expression

_Import = ast.Import | ast.ImportFrom
_Lines = dict[int, list[str]]
_NOQA = re.compile(r"\s*# noqa: ?F401(?=\s*$)")
_NO_EFFECT = frozenset({"typing", "typing_extensions", "collections.abc"})


def without_orphans(
    original: Module, new: Source, is_needed: Callable[[str], bool], style: Style
) -> tuple[_Lines, frozenset[str]]:
    """What replaces each line of the new text that changes, counted from 0; and the names that are gone."""
    tree, old = new.parse(), original.node
    before, after = _used(old, original.source), _used(tree, new)
    orphans = before - after
    guards = [node for node in tree.body if isinstance(node, ast.If) and _is_never_run(node)]
    guarded = {each for guard in guards for each in guard.body}
    imports = [node for node in ast.walk(tree) if isinstance(node, _Import)]

    def removable(node: ast.stmt, names: Collection[str]) -> set[str]:
        if not isinstance(node, _Import) or not Fragment(new, node).is_alone:
            return set()
        origins = {getattr(node, "module", None) or each.name for each in node.names}
        is_idle = node in guarded or (
            node in tree.body and origins <= _NO_EFFECT and not getattr(node, "level", 0)
        )
        return {name for name in _bound(node) if is_idle and name in names and not is_needed(name)}

    emptied = [
        g
        for g in guards
        if not g.orelse and all(_bound(n) and removable(n, orphans) == _bound(n) for n in g.body)
    ]
    if emptied:
        tree.body = [node for node in tree.body if node not in emptied]
        orphans = before - _used(tree, new)
        tree.body += emptied
    edits: _Lines = {at: [] for guard in emptied for at in range(guard.lineno - 1, last_line(guard))}
    gone: set[str] = set()
    uncommented = after - _used(old, None)
    for node in imports:
        names = removable(node, orphans)
        if any(
            node in guard.body and guard not in emptied and _is_last(guard, node, gone, names)
            for guard in guards
        ):
            names = set()
        gone |= names
        if node.lineno - 1 not in edits and not _bound(node).isdisjoint(orphans | uncommented):
            edits |= _edited(new, node, names, _bound(node) - names - after, orphans, style)
    return _without_gaps(new.lines, edits), frozenset(gone)


def _is_last(guard: ast.If, node: ast.stmt, gone: set[str], names: set[str]) -> bool:
    """Whether the block would be empty without it."""
    return all(_bound(each) and _bound(each) <= gone | names for each in guard.body)


def _is_never_run(node: ast.If) -> bool:
    return is_checking_guard(node) or getattr(node.test, "value", 1) is False


def _bound(node: ast.stmt) -> set[str]:
    return set(map(_name, node.names)) if isinstance(node, _Import) else set()


def _name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _used(tree: ast.AST, source: Source | None) -> set[str]:
    """The names in its code, quoted annotations and ``__all__``; with the source, in type comments too."""
    found = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for text in _quoted(tree):
        inner = quoted_expression(text)
        found |= _used(inner, None) if inner else set()
    comments = (each for line in (source.lines if source else ()) for each in TYPE_COMMENT.findall(line))
    return found.union(*(re.findall(r"(?<![\w.])\w+", each.partition(":")[2]) for each in comments))


def _quoted(tree: ast.AST) -> Iterator[str]:
    """The strings where a linter takes one for a type or an export."""
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Name("__all__")], held) | ast.AugAssign(ast.Name("__all__"), _, held):
                holders: list[ast.AST | None] = [held]
            case ast.Call(maker) if last_name(maker) in (
                "cast",
                "TypeVar",
                "NamedTuple",
                "TypedDict",
                "NewType",
            ):
                holders = [node]
            case ast.Subscript(_, held) | ast.AnnAssign(
                _, ast.Name("TypeAlias") | ast.Attribute(_, "TypeAlias"), held
            ):
                holders = [held]
            case _:
                holders = [getattr(node, "annotation", None), getattr(node, "returns", None)]
        parts = (part for holder in holders if holder for part in ast.walk(holder))
        yield from (
            part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)
        )


def _edited(
    source: Source, node: _Import, names: set[str], unused: set[str], orphans: set[str], style: Style
) -> _Lines:
    old = Fragment(source, node)
    lines = list(old.lines)
    if names == _bound(node):
        lines = []
    elif names and "\\" in old.text:
        kept = copy.copy(node)
        kept.names = [each for each in node.names if _name(each) not in names]
        lines = list(old.replaced(ast.unparse(kept)).lines)
    elif names:
        for alias in (each for each in reversed(node.names) if _name(each) in names):
            line, at = (
                lines[alias.lineno - node.lineno],
                source.character_offset(alias.lineno, alias.col_offset),
            )
            left, right = line[:at], line[source.character_offset(alias.lineno, alias.end_col_offset or 0) :]
            comma = re.match(r" *, *", right)
            line = left + right[comma.end() :] if comma else re.sub(r", *$", "", left) + right
            lines[alias.lineno - node.lineno] = (
                line.rstrip() + line_end(line) if line.partition("#")[0].strip() else ""
            )
        lines = list(filter(None, lines))
    lints = style.configuration.lints
    if lines and not unused and lints.enforces("RUF100"):  # it was for names that only comments used
        lines = [_NOQA.sub("", line.rstrip("\r\n")) + line_end(line) for line in lines]
    is_reported = unused & orphans and (lints.enforces("F401") or not lints.selected)
    if lines and is_reported and "noqa" not in lines[0] and not lines[0].rstrip().endswith("\\"):
        lines[0] = f"{lines[0].rstrip()}  # noqa: F401{line_end(lines[0])}"
    return {} if lines == old.lines else {at: [] for at in range(old.start, old.stop)} | {old.start: lines}


def _without_gaps(lines: Sequence[str], edits: _Lines) -> _Lines:
    """Where whole lines go, the longer of the blank runs around them stays; at the file's ends, none."""
    run: list[int] = []
    for at in range(len(lines) + 1):
        if at < len(lines) and (edits.get(at) == [] or not lines[at].strip()):
            run.append(at)
            continue
        if any(each in edits for each in run):
            marks = "".join("x" if each in edits else " " for each in run)
            kept = max(map(len, marks.split("x"))) if run[0] > 0 and at < len(lines) else 0
            edits |= {each: [] for each in [each for each in run if each not in edits][kept:]}
        run = []
    return edits


def composed(source: Source, splices: Sequence[Splice], edits: Mapping[int, list[str]]) -> list[Splice]:
    """The splices of the source, with further edits to the lines of the text that they give."""
    found, done, at = list[Splice](), 0, 0
    for splice in (*splices, Splice(len(source.lines), len(source.lines), [])):
        shift = at - done
        found += (Splice(n, n + 1, edits[n + shift]) for n in range(done, splice.start) if n + shift in edits)
        at = splice.start + shift
        lines = [new for n, line in enumerate(splice.lines, at) for new in edits.get(n, [line])]
        found.append(splice if lines == [*splice.lines] else Splice(splice.start, splice.stop, lines))
        done, at = splice.stop, at + len(splice.lines)
    return found[:-1]
