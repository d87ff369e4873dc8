"""The program that starts mypy, in whichever interpreter has it."""

from __future__ import annotations

# It is `python -m mypy` with two differences. The project's modules cannot stand in for mypy's own imports.
# And names that share too few letters to be suggested for each other are not compared: that is an eighth of
# a run on untyped code, and mypy has no option for it.
_PROGRAM = """\
import sys
here = sys.path[0]
sys.path[0] = here or sys.prefix
import difflib
class Matcher(difflib.SequenceMatcher):
    def __init__(self, *given, **named):
        a, b = named.get("a"), named.get("b")
        if a and b and 2 * sum(map(b.__contains__, a)) <= {cutoff} * (len(a) + len(b)):
            self.ratio = lambda: 0.0
        else:
            super().__init__(*given, **named)
difflib.SequenceMatcher = Matcher
from mypy.__main__ import console_entry
sys.path[0] = here
console_entry()
"""
_MYPYS_CUTOFF, _OUT_OF_REACH = 0.75, 2


def start_program(*, suggestions: bool) -> str:
    return _PROGRAM.format(cutoff=_MYPYS_CUTOFF if suggestions else _OUT_OF_REACH)
