"""Keys that a function accepts and its existing TypedDict lacks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.kwargs.declared import Declared, TypedDicts, keywords_of
from typewright.annotator.kwargs.key_types import type_of_key, widest
from typewright.annotator.kwargs.model import Use, UseKind, place
from typewright.annotator.kwargs.summaries import Summaries, named_parameters
from typewright.annotator.model.plan import Key
from typewright.index.symbols import Function, Module
from typewright.report.finding import Finding, display_path

NewKeys = dict[Module, dict[str, tuple[Key, ...]]]
_IN_CODE = (UseKind.READ, UseKind.PARAMETER, UseKind.TESTED, UseKind.LISTED, UseKind.DECLARED)


@dataclass(frozen=True)
class MissingKey:
    """A key that one TypedDict lacks, with the uses that it has in each function which unpacks that."""

    declared: Declared
    key: str
    uses: dict[Function, list[Use]]


class Drift:
    def __init__(
        self, knowledge: Knowledge, typed_dicts: TypedDicts, is_wanted: Callable[[Function], bool]
    ) -> None:
        self._is_wanted = is_wanted
        self._knowledge = knowledge
        self._typed_dicts = typed_dicts

    @cached_property
    def unpacking(self) -> dict[Function, Declared]:
        """Every function of the project that has an ``Unpack``."""
        functions = (
            f for module in self._knowledge.index.modules for f in module.functions if f.node.args.kwarg
        )
        return {f: declared for f in functions if (declared := self._typed_dicts.unpacked_by(f))}

    def missing_keys(self, summaries: Summaries, modules: Iterable[Module]) -> list[MissingKey]:
        wanted = set(modules)
        found: dict[tuple[Declared, str], MissingKey] = {}
        for function, declared in self.unpacking.items():
            if function.module not in wanted or function.module.is_stub or function in function.overloads:
                continue
            if not self._is_wanted(function):
                continue
            if not declared.fields:
                continue  # an empty one is there to refuse keywords that still work, such as deprecated ones
            for key, uses in summaries.of_body(function).accepted().items():
                if key not in declared.fields and self._is_drift(declared, key, uses):
                    found.setdefault((declared, key), MissingKey(declared, key, {})).uses[function] = uses
        return list(found.values())

    def _is_drift(self, declared: Declared, key: str, uses: list[Use]) -> bool:
        telling = _drift_evidence(uses)
        # A key cannot have the name of a parameter beside it, so a shared TypedDict leaves it out.
        is_shared_out = all(use.kind is UseKind.PARAMETER for use in telling) and self._obstacle(
            declared, key
        )
        return bool(telling) and not is_shared_out

    def _obstacle(self, declared: Declared, key: str) -> Function | None:
        """A function that unpacks the TypedDict or a subclass, and has a parameter of the key's name."""
        users = (
            f for f, other in self.unpacking.items() if other is declared or declared.type in other.ancestors
        )
        return next((function for function in users if key in named_parameters(function)), None)

    def new_keys(self, gaps: list[MissingKey], editable: Iterable[Module]) -> NewKeys:
        """The keys that can be added without breaking another user of their TypedDict."""
        modules = set(editable)
        possible = [gap for gap in gaps if gap.declared.scope.module in modules and self._can_add(gap)]
        found: NewKeys = {}
        for gap in possible:
            same_key = [other for other in possible if other.key == gap.key]
            if any(other.declared.type in gap.declared.ancestors for other in same_key):
                continue  # it will inherit the key
            served = [o for o in same_key if o is gap or gap.declared.type in o.declared.ancestors]
            options = (
                type_of_key(self._knowledge, f, gap.key, uses) for o in served for f, uses in o.uses.items()
            )
            added = found.setdefault(gap.declared.scope.module, {})
            name = gap.declared.type.name
            added[name] = (*added.get(name, ()), Key(gap.key, widest(self._knowledge, options)))
        return found

    def _can_add(self, gap: MissingKey) -> bool:
        subclasses = (other for other in self.unpacking.values() if gap.declared.type in other.ancestors)
        is_redefined = any(gap.key in subclass.fields for subclass in subclasses)
        return not is_redefined and self._obstacle(gap.declared, gap.key) is None

    def findings(self, gaps: list[MissingKey], added: NewKeys) -> Iterator[Finding]:
        """One for each key and TypedDict, on the first function that has it."""
        fixed = {
            (m.name, name, k.name) for m, named in added.items() for name, keys in named.items() for k in keys
        }
        for gap in gaps:
            declared = gap.declared
            if not any((t.module, t.name, gap.key) in fixed for t in (declared.type, *declared.ancestors)):
                yield self._finding(gap)

    def _finding(self, gap: MissingKey) -> Finding:
        (function, uses), *others = gap.uses.items()
        use = min(_drift_evidence(uses), key=lambda use: _IN_CODE.index(use.kind))
        subject = f"`{function.qualname}` " + (f"and {len(others)} more accept" if others else "accepts")
        message = (
            f"{subject} `{gap.key}` ({use.kind.value} at {place(use.scope, use.node)}), "
            f"but `{gap.declared.type.name}` lacks that key"
        )
        if obstacle := self._obstacle(gap.declared, gap.key):
            message += f", and cannot have it while it also serves `{obstacle.qualname}`"
        keywords, source = keywords_of(function), function.module.source
        assert keywords is not None
        line = keywords.node.lineno
        column = source.character_offset(line, keywords.node.col_offset) + 1
        return Finding(display_path(source.path), line, column, "warning", "kwargs-drift", message)


def _drift_evidence(uses: list[Use]) -> list[Use]:
    """What the standard library accepts depends on its version, so it is no ground for a warning."""
    return [
        use for use in uses if use.matters and use.kind in _IN_CODE and not use.scope.module.is_dependency
    ]
