"""The record of what is protected from which reader, and how far each kind of reader reaches."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import NamedTuple

from typewright.annotator.safety.access import Access
from typewright.annotator.safety.definitions import Step
from typewright.annotator.safety.installed.flow import Verdict
from typewright.annotator.safety.origins import Origins
from typewright.annotator.safety.policy import is_test
from typewright.annotator.safety.torchscript import compiled_with
from typewright.decorators.table import Reads
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Scope


class Protection(NamedTuple):
    """``reader`` is the name that ``harmless-decorators`` takes. ``is_certain``: it is known to read."""

    reader: str
    reason: str
    is_certain: bool = True


def suspicion(reader: str, subject: str, cause: str = "") -> Protection:
    because = f" ({cause})" if cause else ""
    advice = f'if it does not, add "{reader}" to `harmless-decorators`'
    return Protection(reader, f"{subject} may read annotations{because}; {advice}", is_certain=False)


class Protections:
    """``roots`` has what readers get; ``of`` also what they reach from there, such as a class's bases.

    ``untraced`` has the readers whose input was guessed, each with its place and what it protects.
    """

    def __init__(self, index: Index, origins: Origins) -> None:
        self._index, self._origins = index, origins
        self.of: dict[Scope, Protection] = {}
        self.roots: set[Scope] = set()
        self.untraced: dict[str, tuple[Scope, ast.expr, set[Scope]]] = {}

    def add(self, roots: Iterable[Scope], protection: Protection, reads: Reads = Reads.SIGNATURE) -> None:
        roots = list(dict.fromkeys(roots))
        if reads is Reads.CALLEES:
            # One marked method shows that its whole class gets compiled.
            layers = [
                r.parent for r in roots if isinstance(r.parent, Class) and "forward" in r.parent.bindings
            ]
            roots = [
                *compiled_with(self._index, (r for r in (*roots, *layers) if isinstance(r, Class | Function)))
            ]
            protection = protection._replace(
                reason=f"{protection.reason}, and those of everything that it calls"
            )
        self.roots.update(roots)
        for root in roots:
            reached: list[Scope] = [root]
            if isinstance(root, Class):
                reached += self._index.hierarchy.mro(root)  # fields are inherited
                if reads is Reads.METHODS:
                    reached += (each for each in root.module.definitions() if root in each.enclosing())
            elif reads is Reads.FIELDS:
                continue
            for each in (each for each in reached if not each.module.is_dependency):
                if each not in self.of or protection.is_certain > self.of[each].is_certain:
                    self.of[each] = protection

    def add_input(self, read: Step, protection: Protection, reads: Reads = Reads.SIGNATURE) -> None:
        """Protect what a reader's input can be. In a test, guesses do not count."""
        scope, node, access = read
        origins = self._origins.new_of(scope, node, access, (reads, is_test(scope)))
        self.add((each.definition for each in origins if not each.is_guess), protection, reads)
        guessed = [each.definition for each in origins if each.is_guess]
        if guessed and not is_test(scope):
            self.untraced.setdefault(scope.full_name, (scope, node, set()))[2].update(guessed)
            self.add(
                guessed, suspicion(scope.full_name, place(scope, node), "its input cannot be traced"), reads
            )


def accesses(verdict: Verdict) -> Iterable[tuple[Access, str]]:
    """What a third party reads, and where. A signature read of an instance is that of its ``__call__``."""
    for access, where in verdict.reads.items():
        yield access, where
        if not access.path and not access.of_fields:
            yield Access(), where


def place(scope: Scope, node: ast.expr) -> str:
    return f"{scope.module.name}, line {node.lineno}"
