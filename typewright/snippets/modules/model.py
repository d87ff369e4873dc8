"""A checkable module, and the way from a checker's errors in it back to the real file."""

from __future__ import annotations

import ast
import dataclasses
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from typewright.snippets.code.blocks import Reason, Subject
from typewright.snippets.code.lines import Anchor, Line, Position, position_at
from typewright.snippets.code.markers import Marker, checker_of
from typewright.snippets.code.parsing import parse
from typewright.snippets.modules.idioms import Exemption
from typewright.snippets.modules.reachability import Probe, in_branch
from typewright.snippets.modules.reads import local_names
from typewright.snippets.modules.rebinding import VERSION_SUFFIX
from typewright.workspace.cache import digest

PACKAGE = "_typewright_examples"
UNREADABLE = "unreadable"
"""The code of what could not be checked. It is no error of the example's, and the run is incomplete."""
UNDEFINED_NAME_CODES = {
    "mypy": "name-defined",
    "pyright": "reportUndefinedVariable",
    "pyrefly": "pyrefly:unknown-name",
    "ty": "ty:unresolved-reference",
}
_OWN_MODULE = re.compile(r"\b(?:\w+\.)?example_[0-9a-f]{24}\b")
_LINE_NUMBER = re.compile(r"(?<=defined) on line (\d+)")
_NO_TYPE = re.compile(r'Cannot determine type of "(\w+)"')
_NOT_IN_MODULE = re.compile(r"has no (?:attribute|member)|unknown import symbol|Could not import")


@dataclass(frozen=True, order=True)
class Fault:
    """An error in an example, at its real place. A marker on any line up to ``last_line`` can hide it."""

    line: int
    column: int
    last_line: int
    code: str
    message: str


@dataclass(frozen=True)
class ExampleModule:
    """A docstring's or a document's code as one module, which always compiles (with top-level ``await``).

    A name that is bound again gets a suffix, as in ``x_tw2``. Names from outside are imported at the top.

    Attributes:
        subject: What the examples are about.
        text: The module's code.
        origins: For each of its lines, the anchors in the real file; none where errors do not count.
        exemptions: The errors that are only idioms of the prompt.
        guesses: For each line that imports a name which the module may lack: its number, name and uses.
        markers: The comments that hide errors. ``text`` does not have them; see ``markers_hiding``.
        broken: One fault for each block that does not parse, and for each statement in too new a syntax.
        is_skipped: Markers cover all of its code.
        blocks: The first line of each block, and why it is not checked, if it is not.
        fragments: The first and last lines of the code in which an undefined name is only a placeholder.
        probes: The statements that might make the rest unreachable; see ``reachability``.
    """

    subject: Subject
    text: str
    origins: tuple[tuple[Anchor, ...], ...]
    exemptions: tuple[Exemption, ...]
    guesses: tuple[tuple[int, str, tuple[Position, ...]], ...]
    markers: tuple[Marker, ...]
    broken: tuple[Fault, ...]
    is_skipped: bool
    blocks: tuple[tuple[int, Reason | None], ...]
    fragments: tuple[tuple[int, int], ...]
    probes: tuple[Probe, ...]

    @cached_property
    def name(self) -> str:
        """A module name that changes with the text, so that a checker's cache is never stale."""
        return f"example_{digest(self.text)}"

    def position(self, line: int, column: int) -> Position | None:
        """The real place of a line and column of ``text``, or None where nothing is to be reported."""
        anchors = self.origins[line - 1] if 0 < line <= len(self.origins) else ()
        return position_at(anchors, column - 1) if anchors else None

    def faults(self, line: int, column: int, end_line: int, code: str, message: str) -> list[Fault]:
        """What a checker's error in ``text`` says about the real file: nothing, if it is only a idiom."""
        at = self.position(line, column)
        if at is not None:
            end = self.position(end_line, 1) or at
            if self._follows_from_unpacking(message):
                return []
            message = VERSION_SUFFIX.sub("", _OWN_MODULE.sub("__main__", message))
            message = _LINE_NUMBER.sub(self._real_line, message)
            found = [Fault(*at, max(end.line, at.line), code, message)]
        else:
            code = UNDEFINED_NAME_CODES[checker_of(code)]
            found = [
                Fault(*use, use.line, code, f'Name "{name}" is not defined')
                for number, name, uses in self.guesses
                if number == line and _NOT_IN_MODULE.search(message)
                for use in uses
            ]
        return [
            fault
            for fault in found
            if not any(each.covers(fault.line, code, message) for each in self.exemptions)
        ]

    def _real_line(self, number: re.Match[str]) -> str:
        at = self.position(int(number[1]), 1)
        return f" on line {at.line}" if at else ""

    def _follows_from_unpacking(self, message: str) -> bool:
        """After one wrong ``a, b = ...``, mypy complains again about each use of ``a`` and ``b``."""
        found = _NO_TYPE.fullmatch(message)
        return found is not None and found[1] in self._unpacked

    @cached_property
    def _unpacked(self) -> frozenset[str]:
        nodes = ast.walk(parse([Line(self.text)]))
        return local_names(node for node in nodes if isinstance(node, ast.Tuple | ast.List))

    def markers_hiding(self, fault: Fault) -> list[tuple[Marker, str]]:
        """Each marker that hides the fault, with the code by which it does."""
        return [
            (marker, code)
            for marker in self.markers
            if marker.reaches(fault.line, fault.last_line)
            for code in marker.codes_hiding(fault.code)
        ]

    def with_branches(self, probes: Collection[Probe]) -> ExampleModule:
        """With the statement before each of the probes in a branch. No line moves."""
        lines = list(map(Line, self.text.split("\n"), self.origins))
        for opening, probe in probes:
            lines[opening - 1 : probe] = [*in_branch(lines[opening : probe - 1]), Line("")]
        return dataclasses.replace(
            self,
            text="".join(f"{line.text}\n" for line in lines),
            origins=tuple(line.anchors for line in lines),
            probes=tuple(probe for probe in self.probes if probe not in probes),
        )

    def limited_to(self, shown: Collection[int]) -> ExampleModule:
        """With nothing to report outside those real lines."""
        broken = [each for each in self.broken if any(each.line <= at <= each.last_line for at in shown)]
        return dataclasses.replace(
            self,
            broken=tuple(broken),
            blocks=tuple(
                (line, None if reason == Reason.NEWER_SYNTAX and not broken else reason)
                for line, reason in self.blocks
            ),
            origins=tuple(anchors if anchors and anchors[0][1] in shown else () for anchors in self.origins),
            markers=tuple(each for each in self.markers if each.at.line in shown or each.kind == "rest"),
        )

    def to_json(self) -> list[object]:
        return [
            dataclasses.astuple(self.subject),
            self.text,
            self.origins,
            self.exemptions,
            self.guesses,
            [dataclasses.astuple(marker) for marker in self.markers],
            [dataclasses.astuple(fault) for fault in self.broken],
            self.is_skipped,
            self.blocks,
            self.fragments,
            self.probes,
        ]

    @classmethod
    def from_json(cls, value: Any) -> ExampleModule:
        subject, text, origins, exemptions, guesses, markers, broken, is_skipped = value[:-3]
        blocks, fragments, probes = value[-3:]
        return cls(
            Subject.from_json(subject),
            text,
            tuple(tuple(map(tuple, anchors)) for anchors in origins),
            tuple(Exemption(*exemption) for exemption in exemptions),
            tuple((number, name, tuple(Position(*use) for use in uses)) for number, name, uses in guesses),
            tuple(
                Marker(Position(*at), first, last, kind, tuple(codes))
                for at, first, last, kind, codes in markers
            ),
            tuple(Fault(*fault) for fault in broken),
            is_skipped,
            tuple((first, reason and Reason(reason)) for first, reason in blocks),
            tuple(map(tuple, fragments)),
            tuple(Probe(*probe) for probe in probes),
        )
