"""Takes out the type comments that become annotations."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from typewright.annotator.render.splices import Splice, line_end
from typewright.annotator.render.style import is_pragma
from typewright.index.type_comments import TypeComment
from typewright.workspace.source import Source


def without_comments(source: Source, comments: Sequence[TypeComment]) -> Source:
    """No line moves, and no code. A further comment on the line stays."""
    lines = [*source.lines]
    for number, start, stop, _ in comments:
        line = lines[number - 1]
        rest = line[stop:].rstrip("\r\n")
        rest = "" if is_pragma(rest) and line[:start].isspace() else rest  # it was about this line alone
        lines[number - 1] = (line[:start] + rest if rest else line[:start].rstrip()) + line_end(line)
    return dataclasses.replace(source, text="".join(lines)) if comments else source


def remaining_edits(
    stripped: Source, comments: Iterable[TypeComment], splices: Sequence[Splice]
) -> Iterator[Splice]:
    """For the comments on lines that no other edit replaces."""
    covered = {at for each in splices for at in range(each.start, each.stop)}
    for at in (each.line - 1 for each in comments if each.line - 1 not in covered):
        yield Splice(at, at + 1, [line for line in stripped.lines[at : at + 1] if line.strip()])
