"""From a unit's blocks to a module that a checker reads as a prompt would run them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from typewright.snippets.blocks import Block, Subject, Unit
from typewright.snippets.editing import Edits
from typewright.snippets.habits import allow_habits
from typewright.snippets.home import Home, Surroundings, at_top_level, definitions
from typewright.snippets.markers import Marker, block_markers
from typewright.snippets.model import ExampleModule, Fault
from typewright.snippets.parsing import ANYTHING, parse, parse_block
from typewright.snippets.reachability import guarded, has_result, may_not_return, rows_of
from typewright.snippets.rebinding import LAST_RESULT, separate_bindings
from typewright.snippets.text import Line

# However strict the project is with its own code, an example need not be annotated.
# The options share one line, since mypy sets up a parser for each such line.
_HEADER = (
    "# mypy: ignore-errors=False, allow-redefinition, local-partial-types, check-untyped-defs, "
    "allow-untyped-defs, allow-incomplete-defs, allow-untyped-calls, allow-untyped-decorators, "
    "allow-any-generics, allow-subclassing-any, allow-any-expr, allow-any-explicit, "
    "allow-any-unimported, allow-any-decorated, no-warn-return-any, no-warn-unreachable, "
    'disable-error-code="possibly-undefined"',
    "from __future__ import annotations",
    "from typing import Any as _tw_Any, cast as _tw_cast",
    f"{ANYTHING} = _tw_cast(_tw_Any, 0)",
)


@dataclass
class _Draft:
    """The blocks' code, joined. ``printing`` and ``raising`` hold indexes into ``lines``."""

    lines: list[Line] = field(default_factory=list)
    printing: set[int] = field(default_factory=set)
    raising: set[int] = field(default_factory=set)
    markers: list[Marker] = field(default_factory=list)
    broken: list[Fault] = field(default_factory=list)
    has_unskipped_code: bool = False

    def add(self, block: Block, *, judged: bool) -> None:
        """A block that is not judged only lends its names."""
        parsed = parse_block(block)
        is_checked = judged
        if judged:
            markers = list(block_markers(block))
            skips = [
                marker.first for marker in markers if marker.kind in ("rest", "skip") and not marker.codes
            ]
            skipped_from = min(skips, default=block.lines[-1].last + 1)
            self.has_unskipped_code |= any(line.is_code and line.first < skipped_from for line in block.lines)
            if parsed.broken:
                (line, column), message = parsed.broken.at, parsed.broken.message
                cause = f"This example does not parse: {message}"
                self.broken.append(Fault(line, column, parsed.broken.last, "syntax", cause))
                is_checked = line >= skipped_from
                # Of a block that is not checked, nobody can say which other markers are stale.
                markers = [each for each in markers if is_checked or each.reaches(line, parsed.broken.last)]
            self.markers += markers
        self.printing.update(index + len(self.lines) for index in block.printing)
        self.raising.update(index + len(self.lines) for index in block.raising)
        self.lines += (line if is_checked else line.disowned() for line in parsed.lines)
        self.lines += (Line(f"{name} = {ANYTHING}") for name in parsed.unknown)


def build_modules(unit: Unit, home: Home, surroundings: Surroundings) -> Iterator[ExampleModule]:
    setup = [block for block in unit.blocks if block.is_setup]
    others = [block for block in unit.blocks if not block.is_setup]
    if not surroundings.isolated:
        yield _build(unit.subject, [], [*setup, *others], home, surroundings)
        return
    if setup:
        yield _build(unit.subject, [], setup, home, surroundings)
    for block in others:
        yield _build(unit.subject, setup, [block], home, surroundings)


def _build(
    subject: Subject,
    lenders: Sequence[Block],
    blocks: Sequence[Block],
    home: Home,
    surroundings: Surroundings,
) -> ExampleModule:
    draft = _Draft()
    if surroundings.prelude:
        draft.add(Block(tuple(map(Line, surroundings.prelude.split("\n")))), judged=False)
    for block in lenders:
        draft.add(block, judged=False)
    for block in blocks:
        draft.add(block, judged=True)
    tree = parse(draft.lines)
    if _drop_idle_globals(tree, draft.lines):
        tree = parse(draft.lines)
    raising = _statements_at(tree, draft.raising)
    for statement in raising:
        for row in rows_of(statement):
            draft.lines[row] = draft.lines[row].disowned()
    edits = Edits(draft.lines)
    excuses = allow_habits(tree, edits)
    _resolve_relative_imports(tree, edits, home)
    shown = _statements_at(tree, draft.printing) - raising
    results = set() if LAST_RESULT in home.names else set(filter(has_result, shown))
    names = separate_bindings(tree, edits, results)
    lines = list(map(Line, _HEADER))
    if any(f".{part}." in line.text for part in home.name.split(".")[1:] for line in draft.lines):
        lines.append(Line(f"import {home.name} as _tw_home"))  # which makes each part its parent's attribute
    guesses = []
    for name, code, is_guess in definitions(names, subject.name, home, surroundings):
        lines.append(Line(code))
        if is_guess:
            uses = (draft.lines[row].position(at) for row, at in names.free[name] if draft.lines[row].anchors)
            guesses.append((len(lines), name, tuple(uses)))
    lines += guarded(edits.applied(), may_not_return(tree, raising, names.results))
    return ExampleModule(
        subject,
        "".join(f"{line.text}\n" for line in lines),
        tuple(line.anchors for line in lines),
        tuple(excuses),
        tuple(guesses),
        tuple(draft.markers),
        tuple(draft.broken),
        is_skipped=not draft.has_unskipped_code,
    )


def _drop_idle_globals(tree: ast.Module, lines: list[Line]) -> bool:
    """``global x`` does nothing at a prompt, but a module that has used ``x`` would not compile."""
    idle = [node for node in at_top_level(tree) if isinstance(node, ast.Global)]
    edits = Edits(lines)
    for node in idle:
        (first, start), (last, end) = edits.start(node), edits.end(node)
        edits.replace((first, start), lines[first].text[start : end if first == last else None], "pass")
        for row in range(first + 1, last + 1):
            edits.insert((row - 1, len(lines[row - 1].text)), " \\")
            edits.replace((row, 0), lines[row].text[: end if row == last else None], "")
    lines[:] = edits.applied()
    return bool(idle)


def _statements_at(tree: ast.Module, rows: set[int]) -> set[ast.stmt]:
    """The top-level statements that end at the rows, or just above them."""
    following = [*(rows_of(statement).start for statement in tree.body[1:]), max(rows, default=0) + 1]
    return {
        statement
        for statement, limit in zip(tree.body, following, strict=False)
        if not rows.isdisjoint(range(rows_of(statement).start, limit))
    }


def _resolve_relative_imports(tree: ast.Module, edits: Edits, home: Home) -> None:
    for node in ast.walk(tree) if any(re.search(r"from\s*\.", line.text) for line in edits.lines) else ():
        if isinstance(node, ast.ImportFrom) and node.level:
            parents = home.package.split(".") if home.package else []
            base = ".".join(parents[: max(len(parents) + 1 - node.level, 0)])
            row, index = edits.search(r"from\s*(\.)", edits.start(node))
            dots = re.split(r"[^. ]", edits.lines[row].text[index:], maxsplit=1)[0]
            edits.replace((row, index), dots, f" {base or '_tw_unknown'}{'.' if node.module else ' '}")
            if not base:  # a piece of the reader's own package: its names may be anything
                edits.lines[row] = edits.lines[row].disowned()
