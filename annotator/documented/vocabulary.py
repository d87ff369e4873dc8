"""What the names in a docstring stand for: plain words, the module's own names, then the whole project's."""

from __future__ import annotations

import ast
import itertools
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from typewright import types
from typewright.index.dependencies import is_stdlib
from typewright.index.index import Index
from typewright.index.symbols import Class, External, Import, Module, Symbol, Variable
from typewright.report.errors import TypewrightError
from typewright.types import Alias, Named, Type, TypeVariable
from typewright.types.reading import Annotations, external_type
from typewright.workspace.settings import Settings
from typewright.workspace.source import quoted_expression

_WORDS: dict[str, Type] = {
    word: type_
    for words, type_ in {
        "int integer long int8 int16 int32 int64 uint8 uint32 uint64": types.INT,
        "float double real number numeric scalar float16 float32 float64": types.FLOAT,
        "complex": types.COMPLEX,
        "bool boolean": types.BOOL,
        "str string unicode basestring char": types.STR,
        "bytes bytestring": types.BYTES,
        "none nonetype": types.NONE,
        "list": types.LIST,
        "tuple": types.TUPLE,
        "set": types.SET,
        "dict dictionary": types.DICT,
        "mapping dict-like": types.MAPPING,
        "sequence list-like": types.SEQUENCE,
        "iterable": types.ITERABLE,
        "iterator generator": types.ITERATOR,
        "collection": types.abstract("Collection"),
        "hashable": types.abstract("Hashable"),
        "callable function func method": types.CALLABLE,
        "class": types.TYPE,
        "any object anything": types.ANY,
        "self": types.SELF,
        "path-like pathlike": Named("os", "PathLike", (types.STR,)),
        "file file-like": types.special("IO"),
        "...": types.ELLIPSIS,
    }.items()
    for word in words.split()
}
# The plain word only with items, as in `Generator[int]`. Alone, it may make random numbers or code.
_AMBIGUOUS = frozenset({"Generator"})
_STANDARD = {
    name: module
    for module, names in {
        "io": "BytesIO StringIO",
        "pathlib": "Path PurePath",
        "decimal": "Decimal",
        "fractions": "Fraction",
        "datetime": "datetime date timedelta tzinfo",
        "collections": "OrderedDict defaultdict deque",
        "types": "ModuleType TracebackType FrameType CodeType FunctionType",
        "uuid": "UUID",
        "logging": "Logger LogRecord",
        "argparse": "ArgumentParser",
    }.items()
    for name in names.split()
}
_ABBREVIATIONS = {"np": "numpy", "npt": "numpy.typing", "pd": "pandas", "tf": "tensorflow", "sp": "scipy"}
_NUMPY = {
    "ndarray": Named("numpy", "ndarray"),
    "nparray": Named("numpy", "ndarray"),
    "array": Named("numpy", "ndarray"),
    "array-like": Named("numpy.typing", "ArrayLike"),
    "array_like": Named("numpy.typing", "ArrayLike"),
    "dtype": Named("numpy", "dtype"),
}
# Fewer imports than this do not make one of two namesakes the one that a third module means.
_MIN_IMPORTERS = 3
_LOWERCASE_CLASSES = frozenset({"ndarray", "dtype", "device", "datetime64", "timedelta64", "generic"})


class Vocabulary:
    def __init__(self, index: Index, annotations: Annotations, settings: Settings) -> None:
        self._index = index
        self._annotations = annotations
        self._settings_file = settings.file
        self.meanings: dict[tuple[Module, str], Type | None] = {}
        self.mapped = self.read_table("docstring-types", dict(settings.docstring_types))

    def read_table(self, setting: str, table: dict[str, str]) -> dict[str, Type]:
        """A setting's types: annotations with full names for all but the standard ones."""
        found = {}
        for key, text in table.items():
            node, home = quoted_expression(text), self._index.module("typing")
            type_ = self._annotations.read(_absolute_scope(home, node), node) if node and home else None
            if type_ is None or any(self._is_missing(part) for part in types.parts(type_)):
                cause = f'setting `{setting}`: "{text}", given for "{key}", is not a type that can be found'
                advice = "write full names, as in `pkg.module.Class`"
                raise TypewrightError(f"{cause}; {advice}", self._settings_file, code="settings")
            found[key] = type_
        return found

    def meaning(self, module: Module, name: str, *, has_items: bool = False) -> Type | None:
        if has_items and name in _AMBIGUOUS and name not in self.mapped and name not in module.bindings:
            return _WORDS[name.lower()]
        if (module, name) not in self.meanings:
            found = self.mapped.get(name) or (self._dotted if "." in name.strip(".") else self._word)(
                module, name
            )
            self.meanings[module, name] = (
                None if isinstance(found, TypeVariable) and name.islower() else found
            )
        return self.meanings[module, name]

    def defined(self, module: Module, name: str) -> Type | None:
        """The project's class or alias of that name that the module most likely means."""
        found = {
            type_: symbol
            for symbol in self._definitions.get(name, ())
            if isinstance(type_ := self._annotations.of_symbol(symbol), Named | Alias)
        }
        if len(found) < 2:
            return next(iter(found), None)
        exported = self._annotations.of_symbol(self._index.find(f"{module.name.partition('.')[0]}.{name}"))
        scores = {
            type_: (
                type_.module == module.name,
                type_ == exported,
                _nearness(type_.module, module.name),
                self._popularity(name)[symbol] // _MIN_IMPORTERS,
            )
            for type_, symbol in found.items()
        }
        best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
        return best if scores[best] != scores[second] else None

    def spellings(self, folded: str) -> list[str]:
        """The project's type names that are these letters in any case, without underscores."""
        return self._folded.get(folded, [])

    def is_imported(self, name: str) -> bool:
        """Whether some module imports the name for its code."""
        return any(self._users(name))

    def _word(self, module: Module, name: str) -> Type | None:
        own = self._index.lookup(module, name)
        if (found := self._as_type(own)) and (name.lower() not in _WORDS or not name.islower()):
            return found
        return self.elsewhere(module, name)

    def elsewhere(self, module: Module, name: str) -> Type | None:
        """What a word means in a module that has no such name."""
        if name in _AMBIGUOUS:
            return self.defined(module, name)
        is_vague = name.lower() == "array" and name not in self._definitions
        if is_vague and any(each.endswith("Array") for each in self._definitions):
            return None  # it may be any of the project's own arrays
        singulars = [name[:-1]] if name.endswith("s") else []
        singulars += [name[:-2], f"{name[:-3]}y"] if name.endswith("es") else []
        for word in (name, *singulars):
            found = _WORDS.get(word.lower()) or self.defined(module, word) or self._foreign(word)
            for spelling in () if found else self.spellings(word.lower().replace("-", "").replace("_", "")):
                # `rank` is not a helper class `Rank` that only its own distant module knows.
                is_bound = spelling in module.bindings and not self._index.serves_only_types(module, spelling)
                if is_bound or self.is_imported(spelling):
                    found = found or self.defined(module, spelling)
            if found:
                return found
        return None

    def _foreign(self, name: str) -> Type | None:
        if name in _STANDARD:
            return self._annotations.of_symbol(self._index.find(f"{_STANDARD[name]}.{name}"))
        if name.lower() in _NUMPY and "numpy" in self._third_parties:
            return _NUMPY[name.lower()]
        if name.islower() or len(self._definitions.get(name, ())) > 1:
            return None
        imported = {self._as_type(symbol) for symbol in self._popularity(name)}
        if len(imported) == 1:
            return imported.pop()
        return None if imported else self._as_type(self._index.find(f"typing.{name}"))

    def _dotted(self, module: Module, name: str) -> Type | None:
        first, _, rest = name.partition(".")
        last = name.rpartition(".")[2]
        node = quoted_expression(name)
        head = self._index.lookup(module, first)
        if (
            node
            and isinstance(head, Module | Class)
            and (found := self._as_type(self._index.resolve(module, node)))
        ):
            return found
        first = head.full_name if isinstance(head, External) else _ABBREVIATIONS.get(first, first)
        package = first.partition(".")[0]
        if package in self._third_parties:
            if package == "numpy" and last.lower() in _NUMPY:
                return _NUMPY[last.lower()]
            # Under the name that it is exported by, an installed class would pass for a second one.
            installed = self._index.find(f"{first}.{rest}")
            if not isinstance(installed, Class) and self._is_absent(f"{first}.{rest}"):
                return None
            return self._as_type(installed if isinstance(installed, Class) else External(f"{first}.{rest}"))
        if self._index.module(package) and (found := self._as_type(self._index.find(f"{first}.{rest}"))):
            return found
        return self.defined(module, last)

    def _is_absent(self, full_name: str) -> bool:
        """Whether an installed module plainly lacks the name, as where a docstring misspells it."""
        home, _, name = full_name.rpartition(".")
        module = self._index.with_sources.module(home)
        return bool(
            module and not module.star_imports and module.bindings.keys().isdisjoint((name, "__getattr__"))
        )

    def _as_type(self, symbol: Symbol | None) -> Type | None:
        if isinstance(symbol, External):
            last = symbol.full_name.rpartition(".")[2]
            is_class = (last[:1].isupper() and not last.isupper()) or last in _LOWERCASE_CLASSES
            return external_type(symbol.full_name) if is_class else None
        return self._annotations.of_symbol(symbol)

    def _is_missing(self, part: Type) -> bool:
        """Whether it names something in one of the project's packages that is not there."""
        if not isinstance(part, Named) or part.module.partition(".")[0] not in self._index.packages:
            return False
        return self._index.module(part.module) is not None and self._index.find(part.full_name) is None

    def _popularity(self, name: str) -> Counter[Symbol]:
        """What the modules that import the name get."""
        return Counter(found for module in self._users(name) if (found := self._index.lookup(module, name)))

    def _users(self, name: str) -> Iterator[Module]:
        modules = (each.scope.module for each in self.importers.get(name, ()))
        return (module for module in modules if not self._index.serves_only_types(module, name))

    @cached_property
    def importers(self) -> dict[str, list[Import]]:
        found: dict[str, list[Import]] = {}
        for module in self._index.modules:
            for name, bindings in module.bindings.items():
                if isinstance(last := bindings[-1], Import):
                    found.setdefault(name, []).append(last)
        return found

    @cached_property
    def _third_parties(self) -> frozenset[str]:
        origins = {
            binding.origin.partition(".")[0]
            for module in self._index.modules
            for bindings in module.bindings.values()
            if isinstance(binding := bindings[-1], Import)
        }
        return frozenset(name for name in origins - self._index.packages if not is_stdlib(name))

    @cached_property
    def _definitions(self) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for module in self._index.modules:
            for name, bindings in module.bindings.items():
                is_title = name.lstrip("_")[:1].isupper() and not name.isupper()
                last = bindings[-1]
                if isinstance(last, Class) or (is_title and isinstance(last, Variable)):
                    found.setdefault(name, []).extend(filter(None, [self._index.lookup(module, name)]))
        return found

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self._definitions:
            found.setdefault(name.lower().replace("_", ""), []).append(name)
        return found


def _nearness(first: str, second: str) -> int:
    """How many packages two modules share."""
    pairs = zip(first.split("."), second.split("."), strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _absolute_scope(typing: Module, node: ast.expr) -> Module:
    """A module in which each dotted name of the expression is absolute, with ``typing``'s names too."""
    module = Module("", "", None, ast.Module([], []), typing.source, typing.location, star_imports=["typing"])
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute) and isinstance(part.value, ast.Name):
            name = part.value.id
            module.bindings[name] = [Import(name, module, ast.Import([]), name, None, False)]
    return module
