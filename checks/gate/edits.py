"""Whether an error is a known one after harmless edits. Its definition, code and message must each agree."""

from __future__ import annotations

import builtins
import functools
import itertools
import re
from collections.abc import Callable, Collection, Iterable

from typewright.checks.gate.baseline import Entry
from typewright.checks.gate.definitions import Definition
from typewright.checks.gate.messages import changed_names, quote_the_same
from typewright.checks.gate.occurrences import Occurrence
from typewright.checks.gate.reading import Outline
from typewright.checks.gate.similarity import similarity, sketch
from typewright.checks.gate.statements import MODULE_SCOPE

# How alike a definition must be to the one that is gone, if it has that one's name, and if it has another.
_ALIKE_IF_MOVED = 0.5
_ALIKE_IF_RENAMED = 0.7
_ALIKE_IF_STILL_THERE = 0.4


class Edits:
    """Judges by the project as it is now.

    Args:
        entries: The known errors.
        outline: Reads the file of an entry's path.
        is_rename: Whether, in the whole project, the first name has become the second.
        other_versions: The checkers whose entries were recorded with another version.
    """

    def __init__(
        self,
        entries: Iterable[Entry],
        outline: Callable[[str], Outline],
        is_rename: Callable[[str, str], bool],
        other_versions: Collection[str],
    ) -> None:
        self._recorded = {(entry.checker, entry.path, entry.scope) for entry in entries}
        self._outline, self._is_rename = functools.cache(outline), is_rename
        self._other_versions = other_versions
        self._sketch = functools.cache(self._read_sketch)

    def is_gone(self, known: Entry) -> bool:
        """Whether the entry's definition is no longer where it was. A module may leave a shim behind."""
        if known.scope not in self._outline(known.path):
            return True
        if known.scope != MODULE_SCOPE or not known.sketch:
            return False
        return similarity(known.sketch, self._sketch(known.path, known.scope)) < _ALIKE_IF_STILL_THERE

    def kind(self, entry: Entry) -> tuple[str, str]:
        """What an entry and its error must share. Another version may have renamed the code."""
        return entry.checker, "" if entry.checker in self._other_versions else entry.code

    def explain(self, known: Entry, found: Occurrence) -> bool:
        """Whether harmless edits lead from the entry to the error. Both are of one ``kind``."""
        now = found.entry
        if (known.path, known.scope) != (now.path, now.scope) and not self._has_moved(known, now):
            return False
        if known.code != now.code and not re.search('["`]', known.message):  # nothing else would tell
            return False
        for expression, names in ((now.expression, now.names), *found.parts):
            if expression == known.expression:
                pairs = zip(known.names.split(","), names.split(","), strict=False)
                renames = {(old, new) for old, new in pairs if old != new}
                is_same_code = all(self._is_renamed(old, new, found) for old, new in renames)
                if is_same_code and self._is_same_message(known, now, renames):
                    return True
        # An old entry has only its statement, and another version may point at another part of that.
        is_by_statement = not known.expression or known.checker in self._other_versions
        return is_by_statement and known.statement == now.statement and self._is_same_message(known, now, ())

    def _has_moved(self, known: Entry, now: Entry) -> bool:
        if (now.checker, now.path, now.scope) in self._recorded or not self.is_gone(known):
            return False
        if not known.sketch:
            return known.scope.rpartition(".")[2] == now.scope.rpartition(".")[2]
        least = _ALIKE_IF_MOVED if known.scope == now.scope else _ALIKE_IF_RENAMED
        return similarity(known.sketch, self._sketch(now.path, now.scope)) >= least

    def _read_sketch(self, path: str, scope: str) -> str:
        definition = self._outline(path).get(scope)
        return sketch(definition().features) if definition else ""

    def _is_renamed(self, old: str, new: str, found: Occurrence) -> bool:
        """Whether ``old`` is gone from all that the error's code can see, and ``new`` took its place."""
        outline, scope = found.example or (self._outline(found.entry.path), found.entry.scope)
        levels = _visible(outline, scope, is_attribute=new.startswith("."))
        if any(old in each.bound or old in each.imported for each in levels) or old in levels[0].features:
            return False
        home = next((each for each in levels if new in each.bound), None)
        if home is None:  # it is defined in another file, where the old one may still be
            return self._is_rename(old.removeprefix("."), new.removeprefix("."))
        return home is not levels[-1] or not hasattr(builtins, old)  # a local may have hidden a built-in

    def _is_same_message(self, known: Entry, now: Entry, renames: Iterable[tuple[str, str]]) -> bool:
        if known.message == now.message:
            return True
        if known.checker in self._other_versions and quote_the_same(known.message, now.message):
            return True
        pairs = changed_names(known.message, now.message)
        if pairs is None:
            return False
        pairs -= {(old.removeprefix("."), new.removeprefix(".")) for old, new in renames}
        pairs -= set(zip(known.scope.split("."), now.scope.split("."), strict=False))
        return all(_is_parameter(old, known, now) or self._is_rename(old, new) for old, new in pairs)


def _visible(outline: Outline, scope: str, *, is_attribute: bool) -> list[Definition]:
    """The definition and those around it, outwards. A method sees only the attributes of its class."""
    names = [*itertools.accumulate(scope.split("."), "{}.{}".format)][::-1]
    levels = [outline[name]() for name in dict.fromkeys([*names, MODULE_SCOPE]) if name in outline]
    return [each for each in levels if each is levels[0] or is_attribute or not each.is_class]


def _is_parameter(name: str, known: Entry, now: Entry) -> bool:
    """The callee's parameter, which some checkers name for a positional argument."""
    pattern = rf'\bto parameter ["`]{re.escape(name)}["`]'
    return known.statement == now.statement and re.search(pattern, known.message) is not None
