"""Writing ``# type: ignore[code]`` into examples. Text is only ever inserted, never changed."""

from __future__ import annotations

import ast
import bisect
import dataclasses
from collections.abc import Iterable, Mapping, Sequence

from typewright.checks.examples.extraction import FileUnits, file_units, included_blocks, read_file
from typewright.checks.examples.model import is_python
from typewright.checks.examples.results import ExampleResult
from typewright.report.errors import TypewrightError
from typewright.snippets.code.blocks import Block
from typewright.snippets.code.lines import Position
from typewright.snippets.code.markers import IGNORE, TYPE_COMMENT, CommentPlace, block_markers, comment_places
from typewright.snippets.markup.notebooks import Notebook
from typewright.snippets.modules.model import Fault
from typewright.workspace.cache import digest
from typewright.workspace.source import Source
from typewright.workspace.writing import write_file


def add_ignores(results: Sequence[ExampleResult]) -> tuple[list[ExampleResult], int]:
    """Mark the faults of one file. Gives the results on the new file, and the number of markers written."""
    example = results[0].example
    source = read_file(example.path)
    if digest(source.data) != example.content:
        raise _left_alone(source, "it was changed by something else during the run")
    blocks, notebook = _blocks(source, results)
    wanted = _codes_by_place(blocks, (fault for result in results for fault in result.faults))
    insertions = dict(_insertion(place, codes) for place, codes in wanted.items())
    if notebook:
        insertions = {notebook.locate(at)[0]: marker for at, marker in insertions.items()}
    text = _inserted(source.lines, insertions)
    marked = Source(source.path, source.encode(text), text, source.encoding)
    if _outline(marked) != _outline(source):
        raise _left_alone(source, "a marker would change more than an example's comments")
    # Only the markers that are read back count, so a second run reports what this one does.
    markers = tuple(marker for block in _blocks(marked, results)[0] for marker in block_markers(block))
    whole_file = dataclasses.replace(example.module, markers=markers)
    after = []
    for result in results:
        left = tuple(fault for fault in result.faults if not whole_file.markers_hiding(fault))
        after.append(dataclasses.replace(result, faults=left))
    if sum(len(result.faults) for result in after) == sum(len(result.faults) for result in results):
        return after, 0
    write_file(source.path, marked.data, expected=source.data)
    return after, len(insertions)


def _left_alone(source: Source, cause: str) -> TypewrightError:
    return TypewrightError(f"left as it was: {cause}", source.path, code="cannot-write")


def _blocks(source: Source, results: Sequence[ExampleResult]) -> tuple[list[Block], Notebook | None]:
    """A Python file may have examples in its docstrings, be shown in a document, or both."""
    included = {result.example.is_included for result in results}
    units, notebook, _ = file_units(source) if False in included else FileUnits([])
    blocks = [block for unit in units for block in unit.blocks if block.is_checked and block.takes_markers]
    return [*blocks, *(included_blocks(source) if True in included else ())], notebook


def _codes_by_place(blocks: Iterable[Block], faults: Iterable[Fault]) -> dict[CommentPlace, set[str]]:
    ordered = sorted((place for block in blocks for place in comment_places(block)), key=_end)
    wanted: dict[CommentPlace, set[str]] = {}
    for fault in faults:
        index = bisect.bisect_left(ordered, (fault.line, fault.column), key=_end)
        if index < len(ordered) and ordered[index].first <= fault.line:
            wanted.setdefault(ordered[index], set()).add(fault.code)
    return wanted


def _end(place: CommentPlace) -> Position:
    return place.line.position(len(place.line.text))


def _insertion(place: CommentPlace, codes: set[str]) -> tuple[Position, str]:
    """The marker goes before any comment but a type's: doctest reads all that follows its own as options."""
    line, listed = place.line, ", ".join(sorted(codes))
    for found in IGNORE.finditer(line.text, place.code_length):
        if found.group(1) == "type" and (present := (found.group(2) or "").rstrip(", \t")):
            return line.position(found.start(2) + len(present)), f", {listed}"
    typed = TYPE_COMMENT.match(line.text, place.code_length)
    end = len(line.text[: typed.end() if typed else place.code_length].rstrip())
    gap = "  " if line.text[end : end + 1] == "#" else ""
    return line.position(end), f"  # type: ignore[{listed}]{gap}"


def _inserted(lines: Sequence[str], insertions: Mapping[Position, str]) -> str:
    new = list(lines)
    for (line, column), text in sorted(insertions.items(), reverse=True):
        new[line - 1] = new[line - 1][: column - 1] + text + new[line - 1][column - 1 :]
    return "".join(new)


def _outline(source: Source) -> list[object] | None:
    """The program without the content of its strings."""
    if not is_python(source.path):
        return []
    try:
        nodes = ast.walk(source.parse())
    except TypewrightError:
        return None
    return [(type(node), getattr(node, "lineno", 0)) for node in nodes]
