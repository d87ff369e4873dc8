"""What a function's docstring says about its parameters, options and result, as types."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from typewright import types
from typewright.annotator.documented.vocabulary import Vocabulary
from typewright.annotator.model.plan import RETURN, Slot
from typewright.docstrings import prose
from typewright.docstrings.phrases import Alternatives, Prose, Term, Value, parse_phrase, without_markup
from typewright.docstrings.sections import Docstring, Entry, parse_docstring
from typewright.index.index import Index
from typewright.index.symbols import Function, Kind, Module, Scope
from typewright.types import ANY, DICT, ELLIPSIS, LIST, NONE, SEQUENCE, TUPLE, Named, Type, union
from typewright.types.reading import Annotations
from typewright.workspace.settings import Settings

_ONE_ARGUMENT = frozenset("list set frozenset type deque Sequence Iterable Iterator Collection Set".split())
_TWO_ARGUMENTS = frozenset("dict defaultdict OrderedDict Mapping MutableMapping".split())
_SAME_AS_CALLER = re.compile(r"same (?:type|class) as (?:the )?(?:caller|self|this)", re.IGNORECASE)
_NAME = re.compile(r"\w+")
_ELLIPSIS_TYPE = Named("types", "EllipsisType")
_CONTAINERS = (LIST, TUPLE, types.SET, SEQUENCE, types.ITERABLE)
_EVERYDAY_WORDS = frozenset("class double long method number numeric real self type".split())
_SCALARS = (types.INT, types.FLOAT, types.STR)


class Documented(NamedTuple):
    """``type`` is None where none is given or it cannot be read; ``unresolved`` then has the names at fault.

    ``phrase`` is the type as written, and ``key`` a form of it in which order and case do not matter.
    ``is_prose``: it was picked out of running text.
    """

    type: Type | None
    text: str
    phrase: str = ""
    key: frozenset[str] = frozenset()
    unresolved: tuple[str, ...] = ()
    is_prose: bool = False


class Documentation:
    def __init__(self, index: Index, annotations: Annotations, settings: Settings) -> None:
        self.vocabulary = Vocabulary(index, annotations, settings)
        self._index, self._annotations = index, annotations
        self._parsed: dict[Scope, Docstring] = {}
        self._phrases: dict[tuple[Module, str, bool], tuple[Type | None, tuple[str, ...]]] = {}
        self._described: dict[Slot, tuple[Type | None, bool]] = {}
        self._slots: dict[Slot, Documented | None] = {}

    def of(self, slot: Slot) -> Documented | None:
        """A parameter's entry, or the result's: for a generator, what it yields."""
        if slot not in self._slots:
            self._slots[slot] = self._result(slot.function) if slot.name == RETURN else self._parameter(slot)
        return self._slots[slot]

    def described(self, slot: Slot) -> tuple[Type | None, bool]:
        """The types that an untyped entry's description names, and whether it leaves no alternative
        unread."""
        documented, module = self.of(slot), slot.function.module
        if documented is None or documented.phrase:
            return None, False
        if slot not in self._described:
            found = [self._named(module, each) for each in prose.alternatives(documented.text)]
            known = [each for each in found if each]
            self._described[slot] = tidied(union(known), True) if known else None, len(known) == len(found)
        return self._described[slot]

    def offered(self, slot: Slot) -> list[Type]:
        """The types that a description admits beside its entry's own."""
        documented = self.of(slot)
        texts = prose.offered(documented.text, slot.name) if documented and " be " in documented.text else []
        return list(filter(None, (self._named(slot.function.module, each) for each in texts)))

    def says_more(self, slot: Slot) -> bool:
        """Whether the docstring admits values that we cannot name, so that an inferred type would
        be too narrow."""
        documented, (known, is_complete) = self.of(slot), self.described(slot)
        if documented is None or documented.type is not None:
            return False
        return bool(known and not is_complete) or prose.takes_anything(documented.text)

    def _named(self, module: Module, text: str) -> Type | None:
        """The type in ``A list of names``, ``The :class:`Order` to ship`` or ``An address in string
        form``."""
        for phrase in prose.named_types(text):
            name = without_markup(phrase)
            if self._index.serves_only_types(module, name):
                return self.vocabulary.elsewhere(module, name)
            if found := self._read(module, Entry("", phrase, text), is_input=True).type:
                return types.transformed(found, functools.partial(self._if_spelt_out, text))
        return None

    def _if_spelt_out(self, text: str, part: Type) -> Type:
        """In running text, "a list of valid inputs" holds no ``Input``."""
        if not isinstance(part, Named):
            return part
        classes = filter(None, map(self._annotations.class_of, part.args))
        return (
            part.of()
            if any(not cls.module.is_dependency and cls.name not in text for cls in classes)
            else part
        )

    def phrase_key(self, slot: Slot) -> frozenset[str]:
        """A parameter's ``key``, without the work of resolving its names."""
        entry = self._entry(slot)
        return _key(entry.type) if entry else frozenset()

    def unresolved(self, slot: Slot) -> tuple[str, ...]:
        """The names that keep the slot's documented type from being read."""
        documented = self.of(slot)
        return documented.unresolved if documented and documented.type is None else ()

    def adopt(self, planned: Mapping[Slot, Type]) -> list[Slot]:
        """Resolve the names that planned annotations will bring in, and give the slots that this helps."""
        # A name that comes to `Any` is no more use than one that is unresolved.
        stuck = {
            slot: found.unresolved or _NAME.findall(found.phrase)
            for slot, found in self._slots.items()
            if found and (found.unresolved or found.type is None)
        }
        meanings = self.vocabulary.meanings
        asked = ((slot.function.module, name) for slot, names in stuck.items() for name in names)
        wanted = {key for key in asked if key in meanings and meanings[key] in (None, ANY)}
        modules = {module for module, _ in wanted}
        placed = ((slot.function.module, type_) for slot, type_ in planned.items())
        brought = {
            (module, part.name): part.of() if isinstance(part, Named) else part
            for module, type_ in dict.fromkeys(each for each in placed if each[0] in modules)
            for part in types.parts(type_)
            if isinstance(part, Named | types.Alias) and (module, part.name) in wanted and part != ANY
        }
        meanings.update(brought)
        self._phrases.clear()
        helped = [s for s, names in stuck.items() if any((s.function.module, n) in brought for n in names)]
        for slot in helped:
            del self._slots[slot]
        return helped

    def plain_type(self, slot: Slot) -> Type | None:
        """The documented type, with no regard to the code but for a ``None`` default."""
        documented, parameter = self.of(slot), slot.parameter
        if (
            documented is None
            or documented.type is None
            or (parameter and parameter.kind is Kind.VAR_KEYWORD)
        ):
            return None
        is_nullable = parameter is not None and getattr(parameter.default, "value", ...) is None
        return union([documented.type, NONE]) if is_nullable else documented.type

    def keywords(self, function: Function) -> dict[str, Documented]:
        """The options listed under the ``**kwargs`` entry or in a section of keyword arguments."""
        rest = next((p.name for p in function.arguments if p.kind is Kind.VAR_KEYWORD), "")
        found: dict[str, Documented] = {}
        for docstring in self._docstrings(function):
            listed = docstring.parameters[rest].options if rest in docstring.parameters else ()
            for entry in (*docstring.keywords.values(), *(option for option in listed if option.type)):
                if entry.name not in function.parameters:
                    found.setdefault(entry.name, self._read(function.module, entry, is_input=True))
        return found

    def extras(self, function: Function) -> dict[str, Documented]:
        """The documented arguments that the signature lacks."""
        entries = (e for docstring in self._docstrings(function) for e in docstring.parameters.values())
        extra = (entry for entry in entries if entry.name not in function.parameters)
        return {entry.name: self._read(function.module, entry, is_input=True) for entry in extra}

    def docstring(self, scope: Scope) -> Docstring:
        if scope not in self._parsed:
            self._parsed[scope] = parse_docstring(scope.docstring)
        return self._parsed[scope]

    def _docstrings(self, function: Function) -> Iterator[Docstring]:
        if function.docstring:
            yield self.docstring(function)
        if function.owner and function.name in ("__init__", "__new__") and function.owner.docstring:
            yield self.docstring(function.owner)

    def _parameter(self, slot: Slot) -> Documented | None:
        entry = self._entry(slot)
        return self._read(slot.function.module, entry, is_input=True) if entry else None

    def _entry(self, slot: Slot) -> Entry | None:
        """The first entry that gives a type, or else the first."""
        found = None
        for docstring in self._docstrings(slot.function):
            for table in (docstring.parameters, docstring.keywords, docstring.attributes):
                if (entry := table.get(slot.name)) and entry.type:
                    return entry
                found = found or entry
        return found

    def _result(self, function: Function) -> Documented | None:
        if not function.docstring:
            return None
        docstring, module = self.docstring(function), function.module
        entries = docstring.yields or docstring.returns
        if not entries and function.is_property and (typed := re.match(r"([^:]+):\s", docstring.summary)):
            entries = [Entry("", typed[1], "")]
        if len(entries) == 1 and _SAME_AS_CALLER.search(entries[0].type) and function.receiver:
            return Documented(types.SELF, entries[0].text, entries[0].type)
        if len(entries) > 1 and any(_is_prose(entry.type) for entry in entries if not entry.name):
            whole = " ".join(entry.text for entry in entries)  # one sentence over several lines
            entries = [Entry("", "", whole)]
        if len(entries) > 1:
            items = [self._read(module, entry, is_input=False).type or ANY for entry in entries]
            phrase = ", ".join(entry.type for entry in entries)
            return Documented(TUPLE.of(*items), entries[0].text, phrase, frozenset(phrase.split(", ")))
        if not entries:
            return None
        given = self._read(module, entries[0], is_input=False)
        for phrase in prose.noun_phrases(entries[0].text) if given.type is None else ():
            guessed = self._read(module, Entry("", phrase, entries[0].text), is_input=False)
            if guessed.type is not None and self._is_telling(module, phrase, guessed.type):
                return guessed._replace(is_prose=True)
        return given

    def _is_telling(self, module: Module, phrase: str, type_: Type) -> bool:
        """In running text, ``number of rows``, ``the class`` and ``the model`` are not types."""
        word = re.split(r"\W", phrase)[0]
        if word.lower() in _EVERYDAY_WORDS or isinstance(type_, types.Literal):
            return False
        cls = self._annotations.class_of(type_)
        if cls is None or cls.module.is_stdlib:
            return True
        is_known = cls.module is module or self.vocabulary.is_imported(cls.name)
        return "__getitem__" in cls.bindings or (is_known and not word.islower())

    def _read(self, module: Module, entry: Entry, *, is_input: bool) -> Documented:
        asked = module, entry.type, is_input
        if asked not in self._phrases:
            self._phrases[asked] = self._meaning(*asked)
        found, unresolved = self._phrases[asked]
        return Documented(found, entry.text, entry.type, _key(entry.type), unresolved)

    def _meaning(self, module: Module, phrase: str, is_input: bool) -> tuple[Type | None, tuple[str, ...]]:
        if phrase in self.vocabulary.mapped:
            return self.vocabulary.mapped[phrase], ()
        unresolved: list[str] = []
        found = self._union(module, parse_phrase(phrase).alternatives, unresolved)
        if found is not None:
            found = union(_ELLIPSIS_TYPE if each == ELLIPSIS else each for each in types.members(found))
            found = None if ANY in types.members(found) else tidied(found, is_input)
        return found, tuple(unresolved)

    def _union(self, module: Module, alternatives: Alternatives, unresolved: list[str]) -> Type | None:
        found = [self._member(module, each, unresolved) for each in alternatives]
        return union(filter(None, found)) if found and None not in found else None

    def _member(self, module: Module, given: Term | Value | Prose, unresolved: list[str]) -> Type | None:
        if isinstance(given, Value):
            return _ELLIPSIS_TYPE if given.value == "..." else types.literal(given.value)
        if isinstance(given, Prose):
            return self.vocabulary.mapped.get(given.text)
        head = self.vocabulary.meaning(module, given.name, has_items=bool(given.args))
        if head is None:
            unresolved.append(given.name)
        if not isinstance(head, Named) or not given.args:
            return head
        if types.is_a(head, types.CALLABLE):
            return self._callable(module, given, unresolved)
        args = [self._union(module, arg, unresolved) or ANY for arg in given.args]
        return self._applied(head, args, given.loose)

    def _callable(self, module: Module, given: Term, unresolved: list[str]) -> Type:
        match given.args:
            case ((Term("list" | "..." as form, taken),), result):
                inputs = tuple(self._union(module, arg, unresolved) or ANY for arg in taken)
                first = ELLIPSIS if form == "..." else types.Parameters(inputs)
                return types.CALLABLE.of(first, self._union(module, result, unresolved) or ANY)
        return types.CALLABLE

    def _applied(self, head: Named, args: list[Type], is_loose: bool) -> Type:
        if set(args) <= {ANY, ELLIPSIS} and (is_loose or not types.is_a(head, TUPLE) or len(args) == 1):
            return head
        items = [arg for arg in args if arg != ELLIPSIS]
        if types.is_a(head, TUPLE):
            return TUPLE.of(union(items), ELLIPSIS) if len(args) == 1 or ELLIPSIS in args else TUPLE.of(*args)
        cls = self._annotations.class_of(head)
        if cls is not None and cls.module.is_stdlib:
            if head.name in _ONE_ARGUMENT:
                return head if ANY in items else head.of(union(items))
            if head.name in _TWO_ARGUMENTS:
                return head.of(*items) if len(items) == 2 else head
        is_generic = cls is not None and any(hasattr(base, "slice") for base in cls.node.bases)
        return head.of(*items) if is_generic and not is_loose else head


@functools.lru_cache(maxsize=1 << 14)
def _key(phrase: str) -> frozenset[str]:
    key = frozenset(map(_folded, parse_phrase(phrase).alternatives)) - {"none"}
    return key if key.isdisjoint(("any", "object")) and not _is_prose(phrase) else frozenset()


def _is_prose(phrase: str) -> bool:
    return any(isinstance(each, Prose) for each in parse_phrase(phrase).alternatives)


def _folded(given: Term | Value | Prose) -> str:
    if isinstance(given, Term):
        inner = ",".join("|".join(sorted(map(_folded, arg))) for arg in given.args)
        return f"{given.name.lower()}[{inner}]" if inner else given.name.lower()
    return given.text.lower() if isinstance(given, Prose) else repr(given.value)


def tidied(type_: Type, is_input: bool) -> Type:
    """``int|float`` is ``float``; for an input, ``int|list|tuple`` is ``int | Sequence[int]``."""
    members = list(types.members(type_))
    if types.FLOAT in members and types.INT in members:
        members.remove(types.INT)
    if types.COMPLEX in members and types.FLOAT in members:
        members.remove(types.FLOAT)
    if {types.literal(True), types.literal(False)} <= set(members):
        members = [types.BOOL if getattr(m, "kind", None) == types.BOOL else m for m in members]
    containers = [m for m in members if isinstance(m, Named) and types.is_a(m, *_CONTAINERS)]
    others = [m for m in members if m not in containers and m != NONE and not types.is_a(m, DICT)]
    others = [m for m in others if m != types.BOOL]  # beside a collection, it is a switch and no item
    scalars = [m for m in _SCALARS if m in others]
    given = [union(arg for arg in m.args if arg != ELLIPSIS) for m in containers if m.args]
    item = union(given) if given else scalars[0] if scalars else others[0] if len(others) == 1 else None
    if is_input and {"list", "tuple"} <= {m.name for m in containers}:
        merged = SEQUENCE.of(item) if item else SEQUENCE
        return union(merged if types.is_a(m, LIST, TUPLE) else m for m in members)
    if item is None:
        return union(members)
    filled = {m: m.of(item, *[ELLIPSIS] * (m == TUPLE)) for m in containers if not m.args}
    return union(filled.get(m, m) if isinstance(m, Named) else m for m in members)
