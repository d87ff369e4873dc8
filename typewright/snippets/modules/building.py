"""From a unit's blocks to a module that a checker reads as a prompt would run them.

For example, in a docstring of ``pkg.m``::

    size = "12"                         from pkg.m import area
    size = int(size)      becomes       size = "12"
    area(size, ...)                     size_tw2 = int(size)
                                        area(size_tw2, _tw_any)
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from typewright.snippets.code.blocks import Block, Reason, Subject, Unit
from typewright.snippets.code.editing import Edits
from typewright.snippets.code.lines import ANYTHING, Line
from typewright.snippets.code.markers import Marker, block_markers
from typewright.snippets.code.parsing import parse, parse_block
from typewright.snippets.modules.exports import import_namesakes
from typewright.snippets.modules.idioms import allow_idioms
from typewright.snippets.modules.implicit_names import (
    ExampleContext,
    HostModule,
    at_top_level,
    definitions,
    namesake_homes,
    opening_code,
    submodules,
)
from typewright.snippets.modules.model import UNREADABLE, ExampleModule, Fault
from typewright.snippets.modules.placeholders import UNKNOWN, spread_any
from typewright.snippets.modules.reachability import has_result, keep_reachable, rows_of
from typewright.snippets.modules.reads import global_names
from typewright.snippets.modules.rebinding import LAST_RESULT, separate_bindings

# However strict the project is with its own code, an example need not be annotated.
# The options share one line, since mypy sets up a parser for each such line.
_HEADER = (
    "# mypy: ignore-errors=False, allow-redefinition, local-partial-types, check-untyped-defs, "
    "allow-untyped-defs, allow-incomplete-defs, allow-untyped-calls, allow-untyped-decorators, "
    "allow-any-generics, allow-subclassing-any, allow-any-expr, allow-any-explicit, "
    "allow-any-unimported, allow-any-decorated, no-warn-return-any, no-warn-unreachable, "
    "no-strict-equality, "
    'disable-error-code="possibly-undefined"',
    "from __future__ import annotations",
    "from typing import Any as _tw_Any, cast as _tw_cast",
    f"{ANYTHING} = _tw_cast(_tw_Any, 0)",
)
_TOO_NEW = "Not checked: {}. To skip it on purpose, put `# type: ignore` on a line of its own above it"


@dataclass
class _Draft:
    """The blocks' code, joined. ``printing`` and ``raising`` hold indexes into ``lines``."""

    lines: list[Line] = field(default_factory=list)
    printing: set[int] = field(default_factory=set)
    raising: set[int] = field(default_factory=set)
    markers: list[Marker] = field(default_factory=list)
    broken: list[Fault] = field(default_factory=list)
    blocks: list[tuple[int, Reason | None]] = field(default_factory=list)

    def add(self, block: Block, *, reported: bool) -> None:
        """A block that is not ``reported`` only defines names for the others."""
        parsed = parse_block(block)
        is_checked = reported
        if reported:
            markers = list(block_markers(block))
            skips = [
                marker.first for marker in markers if marker.kind in ("rest", "skip") and not marker.codes
            ]
            skipped_from = min(skips, default=block.lines[-1].last + 1)
            is_skipped = not any(line.is_code and line.first < skipped_from for line in block.lines)
            if parsed.broken:
                (line, column), message = parsed.broken.at, parsed.broken.message
                cause = f"This example does not parse: {message}"
                self.broken.append(Fault(line, column, parsed.broken.last, "syntax", cause))
                is_checked = line >= skipped_from
                # Of a block that is not checked, nobody can say which other markers are stale.
                markers = [each for each in markers if is_checked or each.reaches(line, parsed.broken.last)]
            self.markers += markers
            self.broken += (
                Fault(*each.at, each.last, UNREADABLE, _TOO_NEW.format(each.message))
                for each in parsed.too_new
            )
            reason = (
                Reason.NEWER_SYNTAX if any(each.at.line < skipped_from for each in parsed.too_new) else None
            )
            reason = reason if is_checked else Reason.UNPARSABLE
            self.blocks.append((block.line, Reason.SKIPPED if is_skipped else reason))
        self.printing.update(index + len(self.lines) for index in block.printing)
        self.raising.update(index + len(self.lines) for index in block.raising)
        self.lines += (line if is_checked else line.unreported() for line in parsed.lines)


def build_modules(unit: Unit, host: HostModule, context: ExampleContext) -> Iterator[ExampleModule]:
    blocks = [block for block in unit.blocks if block.is_checked or block.is_context]
    setup = [block for block in blocks if block.is_setup]
    others = [block for block in blocks if not block.is_setup]
    groups = [[*setup, *others]]
    if context.isolated:
        shared = [replace(block, is_context=True) for block in setup]
        groups = [setup, *([*shared, block] for block in others)]
    for group in groups:
        if any(block.is_checked for block in group):
            yield _build(unit.subject, group, host, context)


def _build(
    subject: Subject, blocks: Sequence[Block], host: HostModule, context: ExampleContext
) -> ExampleModule:
    draft = _Draft()
    for code in filter(None, opening_code((line for each in blocks for line in each.lines), host, context)):
        draft.add(Block(tuple(map(Line, code.split("\n")))), reported=False)
    for block in blocks:
        draft.add(block, reported=block.is_checked)
    tree = parse(draft.lines)
    if _drop_top_level_globals(tree, draft.lines):
        tree = parse(draft.lines)
    raising = _statements_at(tree, draft.raising)
    for statement in raising:
        for row in rows_of(statement):
            draft.lines[row] = draft.lines[row].unreported()
    edits = Edits(draft.lines)
    _resolve_relative_imports(tree, edits, host)
    shown = _statements_at(tree, draft.printing) - raising
    exemptions = allow_idioms(tree, edits, shown)
    results = set() if LAST_RESULT in host.names else set(filter(has_result, shown))
    names = separate_bindings(tree, edits, results)
    lines = list(map(Line, _HEADER))
    if any(f".{part}." in line.text for part in host.name.split(".")[1:] for line in draft.lines):
        lines.append(Line(f"import {host.name} as _tw_home"))  # which makes each part its parent's attribute
    lines += (Line(f"import {name} as _tw_module") for name in submodules(draft.lines, names, context))
    lines += map(Line, import_namesakes(tree, edits, names, namesake_homes(host, context)))
    guesses = []
    fragments = [(each.line, each.lines[-1].last) for each in blocks if each.is_checked and each.is_fragment]
    undefined = set()
    found = definitions(tree, names, subject.name, host, context, is_fragment=bool(fragments))
    for name, code, is_guess in found:
        lines.append(Line(code))
        if is_guess:
            uses = (draft.lines[row].position(at) for row, at in names.free[name] if draft.lines[row].anchors)
            guesses.append((len(lines), name, tuple(uses)))
        if code.startswith("from . "):
            undefined.add(name)
    if undefined:
        lines.append(Line(f"from . import {UNKNOWN}"))
        exemptions += spread_any(tree, edits, undefined)
    probes = keep_reachable(lines, tree, edits.applied(), raising)
    return ExampleModule(
        subject,
        "".join(f"{line.text}\n" for line in lines),
        tuple(line.anchors for line in lines),
        tuple(exemptions),
        tuple(guesses),
        tuple(draft.markers),
        tuple(draft.broken),
        is_skipped=all(reason == Reason.SKIPPED for _, reason in draft.blocks),
        blocks=tuple(draft.blocks),
        fragments=tuple(fragments),
        probes=tuple(probes),
    )


def _drop_top_level_globals(tree: ast.Module, lines: list[Line]) -> bool:
    """``global x`` does nothing at a prompt, but a module that has used ``x`` would not compile."""
    if not global_names(tree, lines):
        return False
    unused = [node for node in at_top_level(tree) if isinstance(node, ast.Global)]
    edits = Edits(lines)
    for node in unused:
        (first, start), (last, end) = edits.start(node), edits.end(node)
        edits.replace((first, start), lines[first].text[start : end if first == last else None], "pass")
        for row in range(first + 1, last + 1):
            edits.insert((row - 1, len(lines[row - 1].text)), " \\")
            edits.replace((row, 0), lines[row].text[: end if row == last else None], "")
    lines[:] = edits.applied()
    return bool(unused)


def _statements_at(tree: ast.Module, rows: set[int]) -> set[ast.stmt]:
    """The top-level statements that end at the rows, or just above them."""
    following = [*(rows_of(statement).start for statement in tree.body[1:]), max(rows, default=0) + 1]
    return {
        statement
        for statement, limit in zip(tree.body, following, strict=False)
        if not rows.isdisjoint(range(rows_of(statement).start, limit))
    }


def _resolve_relative_imports(tree: ast.Module, edits: Edits, host: HostModule) -> None:
    for node in ast.walk(tree) if any(re.search(r"from\s*\.", line.text) for line in edits.lines) else ():
        if isinstance(node, ast.ImportFrom) and node.level:
            parents = host.package.split(".") if host.package else []
            base = ".".join(parents[: max(len(parents) + 1 - node.level, 0)])
            row, index = edits.search(r"from\s*(\.)", edits.start(node))
            dots = re.split(r"[^. ]", edits.lines[row].text[index:], maxsplit=1)[0]
            edits.replace((row, index), dots, f" {base or '_tw_unknown'}{'.' if node.module else ' '}")
            if not base:  # a piece of the reader's own package: its names may be anything
                edits.lines[row] = edits.lines[row].unreported()
