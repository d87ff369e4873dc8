"""Telling code from prompts, printed output and prose."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from typewright.snippets.code.blocks import Block, dedented
from typewright.snippets.code.lexing import LineEnd, scan, scan_line
from typewright.snippets.code.lines import Line
from typewright.snippets.code.parsing import syntax_error

_PROMPT = re.compile(r"[ \t]*(?:>>>(?:[ \t]|$|(?=[\w#]))|In \[\d+\]:(?: |$))")
_CONTINUATION = re.compile(r"[ \t]*\.\.\.(?:\.*:(?: |$)| |$|(?=\t))")
_MAGICS = """
    alias autoreload bookmark cat cd conda config cp debug echo edit env history less ll load load_ext ls
    mamba man matplotlib micromamba mkdir more mv pdb pinfo pip popd precision prun pushd pylab reload_ext
    reset rm rmdir run set_env store time timeit uv who whos xmode
""".split()
_AUTOMAGIC = re.compile(rf"\s*(?:{'|'.join(_MAGICS)})\s+(?![\s=,(]|\S{{1,2}}=|(?:in|is|if|for|and|or)\b)")
_RAISED = re.compile(r"\s*(?:Traceback \((?:most recent|innermost)|[\w.]*(?:Error|Exception)(?::|\s*$))")


def is_prompt(line: Line) -> bool:
    return bool(_PROMPT.match(line.text))


def with_magic_sign(line: Line) -> Line:
    """IPython runs ``pip install x`` as ``%pip install x``."""
    is_command = _AUTOMAGIC.match(line.text) and syntax_error([line.cut(line.margin)])
    return line.replace(line.margin, line.margin, "%") if is_command else line


def shows_exception(line: Line) -> bool:
    return bool(_RAISED.match(line.text))


def code_block(lines: Sequence[Line]) -> Iterator[Block]:
    """The content of a block that is marked as Python, with or without prompts."""
    before = zip(lines, itertools.chain([LineEnd()], scan(lines)), strict=False)
    prompts = (index for index, (line, state) in enumerate(before) if is_prompt(line) and not state.quote)
    first_prompt = next(prompts, len(lines))
    session = _Session()
    opening = dedented(lines[:first_prompt])
    if first_prompt in (0, len(lines)) or syntax_error(opening) is None:  # else it is a shell's banner
        session.code += opening
    for line in lines[first_prompt:]:
        session.read(line)
    yield from session.finish()


def sessions(lines: Sequence[Line]) -> Iterator[Block]:
    """The runs of prompts in some text. Prose ends a run; a blank line alone does not."""
    session = _Session()
    for line in lines:
        if not session.read(line) and (session.code or session.prompted):
            yield from session.finish()
            session = _Session()
    yield from session.finish()


@dataclass
class _Session:
    code: list[Line] = field(default_factory=list)
    prompted: list[Line] = field(default_factory=list)
    printing: set[int] = field(default_factory=set)
    raising: set[int] = field(default_factory=set)
    state: LineEnd = field(default_factory=LineEnd)
    prompt_width: int = 0
    body_indent: int | None = None
    """The indentation of a statement's body that is written without prompts."""
    reading: str = "prose"

    def read(self, line: Line) -> bool:
        """Take the next line, and say whether it belongs to the session."""
        if prompt := _PROMPT.match(line.text):
            self.prompt_width = len(prompt.group().expandtabs())
            code = line.cut(prompt.end())
            self._add(code if ">" in prompt.group() else with_magic_sign(code))
        elif self.reading == "code" and (dots := _CONTINUATION.match(line.text)):
            self._add(line.cut(dots.end()))
        elif self.reading == "code" and self._continues_without_prompt(line):
            body_indent = self.body_indent
            self._add(line.dedent(self.prompt_width))
            self.body_indent = body_indent if body_indent is not None or self.state.is_open else line.indent
        elif line.is_blank:
            self.reading = "prose"
        elif self.reading == "prose":
            return False
        else:
            self.reading = "output"
            last = len(self.code) + len(self.prompted) - 1
            self.printing.add(last)
            if shows_exception(line):
                self.raising.add(last)
        return True

    def _continues_without_prompt(self, line: Line) -> bool:
        if line.is_blank:
            return bool(self.state.quote)
        if self.state.is_open:
            return True
        if self.state.code.rstrip().endswith(":"):
            return line.indent > self.prompt_width
        return self.body_indent is not None and line.indent >= self.body_indent > self.prompt_width

    def _add(self, line: Line) -> None:
        self.prompted.append(line)
        self.state = scan_line(line.text, self.state)
        self.reading, self.body_indent = "code", None

    def finish(self) -> Iterator[Block]:
        lines = (*self.code, *dedented(self.prompted))
        if any(line.is_code for line in lines):
            yield Block(
                lines, frozenset(self.printing), frozenset(self.raising), has_prompts=bool(self.prompted)
            )
