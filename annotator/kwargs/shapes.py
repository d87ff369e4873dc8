"""Decides, for each bare ``**kwargs``, which keys it has or why it stays open."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.kwargs.declared import TypedDicts, keywords_of
from typewright.annotator.kwargs.key_types import type_of_key, widest
from typewright.annotator.kwargs.model import Escape, Summary, Use, UseKind, place
from typewright.annotator.kwargs.summaries import Summaries, named_parameters
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import Bare, Key, Slot
from typewright.index.symbols import Function, Kind, Scope, dotted_name, last_name
from typewright.types import UNPACK, Type

OPEN = "open **kwargs"
_CONSTRUCTORS = frozenset({"__init__", "__new__", "__init_subclass__", "__post_init__"})


@dataclass(frozen=True)
class Shape:
    """A closed ``**kwargs``.

    ``relatives`` are the functions that it forwards to or overrides. ``sources`` is as in ``Summary``.
    """

    keys: tuple[Key, ...]
    relatives: frozenset[Function]
    reason: str
    sources: Mapping[str, Scope]

    def main_source(self, keys: Iterable[Key]) -> Scope | None:
        """Where most of these keys end up."""
        counts = Counter(self.sources[key.name] for key in keys if key.name in self.sources)
        return max(counts, key=counts.__getitem__, default=None)


class Shapes:
    """One round of planning. ``slots`` are the ``**kwargs`` that may be annotated in it."""

    def __init__(
        self,
        knowledge: Knowledge,
        summaries: Summaries,
        typed_dicts: TypedDicts,
        slots: Iterable[Slot],
        corrections: Corrections,
    ) -> None:
        self._knowledge = knowledge
        self._summaries = summaries
        self._typed_dicts = typed_dicts
        self._slots = {slot.function: slot for slot in slots}
        self._corrections = corrections
        self._decided: dict[Function, Shape | Bare] = {}

    def of(self, function: Function) -> Shape | Bare:
        if function not in self._decided:
            self._decided[function] = Bare(OPEN, "its class extends itself")
            self._decided[function] = self._decide(self._slots[function])
        return self._decided[function]

    def _decide(self, slot: Slot) -> Shape | Bare:
        function = slot.function
        if obstacle := self._corrections.withdrawn.get((slot, UNPACK)) or self._obstacle(function):
            return obstacle
        summary = self._summaries.of_body(function)
        if escape := summary.open_escape:
            return Bare(OPEN, _why_open(function, escape))
        inherited = self._inherited(function)
        if isinstance(inherited, Bare):
            return inherited
        uses = summary.accepted()
        if not any(use.matters for found in uses.values() for use in found):
            return Bare(OPEN, f"{place(function, function.node)} takes no keyword by name from it")
        evidence = [use for found in uses.values() for use in found]
        for use in self._passed(function, summary):
            uses.setdefault(use.key, []).append(use)
        sources = summary.sources()
        for name, source in sources.items():
            uses[name] += self._passed_to_source.get((source, name), ())
        required = self._required(function, summary)
        keys = {
            name: Key(name, type_of_key(self._knowledge, function, name, found), name in required)
            for name, found in uses.items()
        }
        for key in inherited:
            keys[key.name] = self._compatible(keys.get(key.name), key)
        if any(self._bases(function)):
            promised = {key.name for key in inherited if key.required}
            keys = {
                name: replace(key, required=key.required and name in promised) for name, key in keys.items()
            }
        final = tuple(replace(key, type=self._corrected(slot, key)) for key in keys.values())
        relatives = summary.reached | frozenset(self._bases(function))
        return Shape(final, relatives, _why_closed(evidence), sources)

    def _obstacle(self, function: Function) -> Bare | None:
        if function.overloads:
            return Bare(
                OPEN, f"callers see its overloads, from {place(function, function.overloads[0].node)}"
            )
        if not self._knowledge.decorators.keeps_keywords(function):
            where = place(function, function.node.decorator_list[0])
            return Bare(OPEN, f"a decorator at {where} may add or take keywords")
        return None

    def _bases(self, function: Function) -> list[Function]:
        """The methods whose callers must be able to call this one."""
        is_private = function.name.startswith("__") and not function.name.endswith("__")
        if function.name in _CONSTRUCTORS or is_private:
            return []
        return self._knowledge.index.hierarchy.overridden(function)

    def _inherited(self, function: Function) -> list[Key] | Bare:
        """The keys that the methods which it overrides accept."""
        named = named_parameters(function)
        found: list[Key] = []
        for base in self._bases(function):
            found += self._parameters_lacking(function, base)
            if keywords_of(base) is None:
                continue
            if declared := self._typed_dicts.unpacked_by(base):
                found += [field.key for field in declared.fields.values()]
            elif base in self._slots and isinstance(shape := self.of(base), Shape):
                found += shape.keys
            else:
                where = place(base, base.node)
                return Bare(OPEN, f"it overrides `{base.qualname}` ({where}), which accepts any keyword")
        return [key for key in found if key.name not in named]

    def _parameters_lacking(self, function: Function, base: Function) -> Iterator[Key]:
        """A base's parameters that only ``**kwargs`` can take here. One that is merely renamed is not."""
        own_places = sum(parameter.is_positional for parameter in function.arguments)
        for at, parameter in enumerate(base.arguments):
            if parameter.kind is Kind.KEYWORD_ONLY or (parameter.kind is Kind.ORDINARY and at >= own_places):
                use = Use(parameter.name, UseKind.PARAMETER, base, parameter.node)
                yield Key(parameter.name, type_of_key(self._knowledge, function, parameter.name, [use]))

    def _compatible(self, own: Key | None, inherited: Key) -> Key:
        if own is None:
            return replace(inherited, required=False)
        return replace(own, type=widest(self._knowledge, [inherited.type, own.type]))

    @cached_property
    def _passed_to_source(self) -> dict[tuple[Scope, str], list[Use]]:
        """A value that one function gets for a key suits all whose key ends up in the same place."""
        found: dict[tuple[Scope, str], list[Use]] = {}
        for function in self._slots:
            summary = self._summaries.of_body(function)
            sources = summary.sources()
            for use in self._passed(function, summary):
                if use.key in sources:
                    found.setdefault((sources[use.key], use.key), []).append(use)
        return found

    def _passed(self, function: Function, summary: Summary) -> Iterator[Use]:
        """The keys that the project's own calls give, unless the function would refuse them."""
        named = named_parameters(function)
        for site in self._knowledge.calls_to(function):
            for keyword in site.call.keywords:
                if keyword.arg and keyword.arg not in named and keyword.arg in summary.allowed:
                    yield Use(
                        keyword.arg, UseKind.PASSED, site.scope, keyword.value, keyword.value, matters=False
                    )

    def _required(self, function: Function, summary: Summary) -> frozenset[str]:
        """A call in the project that does without a key is taken to know better."""
        required = summary.needed
        for site in self._knowledge.calls_to(function) if required else ():
            if all(keyword.arg for keyword in site.call.keywords):
                required &= {keyword.arg for keyword in site.call.keywords}
        return required

    def _corrected(self, slot: Slot, key: Key) -> Type:
        found = key.type
        for _ in self._corrections.keys:  # bounded, although a widened type is always a new one
            found = self._corrections.keys.get((slot, key.name, found), found)
        return found


def _why_open(function: Function, escape: Escape) -> str:
    where = place(escape.scope, escape.node)
    if escape.via is None:
        return f"{where} {escape.what}"
    called = dotted_name(escape.via.func) or last_name(escape.via.func)
    return f"{place(function, escape.via)} passes it to `{called}`, and {where} {escape.what}"


def _why_closed(uses: list[Use]) -> str:
    """Each kind of evidence in each function, with its first line."""
    firsts: dict[tuple[UseKind, object], Use] = {}
    for use in uses:
        firsts.setdefault((use.kind, use.scope), use)
    told = [f"{use.kind.value} at {place(use.scope, use.node)}" for use in firsts.values()]
    return f"keys {', '.join(told[:3])}{' and elsewhere' * (len(told) > 3)}"
