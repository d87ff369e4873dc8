"""Which pieces of code a change of annotations can affect, going by the names that they use.

A new result for ``load`` affects ``self.data = load()`` in ``Store.__init__``. That changes the type which
mypy infers for the attribute, so the next step adds the code that uses ``.data`` and names ``Store``.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from functools import cache, cached_property

from typewright.annotator.evidence.sources import SOURCES
from typewright.annotator.model.plan import Slot, VariableSlot
from typewright.annotator.verify.drafts import Draft
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.slicing.pieces import (
    Piece,
    Pieces,
    Words,
    span_of,
    text_of,
    through_modules,
)
from typewright.checkers.mypy.messages import callee_in
from typewright.index.attributes import stores_in
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Scope, Variable
from typewright.types import Type
from typewright.types.assignability import Assignable

# With more names than this, taking a text apart is cheaper than searching it for each.
_MOST_SEARCHES = 60
_CONSTRUCTORS = ("__init__", "__new__")
_AT_CALLS = ("arg-type", "call-overload", "dict-item", "index", "list-item", "operator", "typeddict-item")


class AffectedNames:
    """Names whose use needs a recheck.

    Attributes:
        names: A module's names, which count where they are imported or taken from a module.
        members: ``.name``, which counts anywhere.
        inside: Words that count within one class.
        attributes: ``.name``, which counts in a module that also names one of these classes.
    """

    def __init__(self, index: Index) -> None:
        self._index = index
        self.names: set[str] = set()
        self.members: set[str] = set()
        self.inside: defaultdict[Scope | None, set[str]] = defaultdict(set)
        self.attributes: defaultdict[str, set[str]] = defaultdict(set)
        self._is_named = cache(lambda module, name: name in module.source.text)

    def __bool__(self) -> bool:
        return bool(self.names or self.inside)

    def add_function(self, function: Function) -> None:
        if function.owner is None:
            self.add_name(function.name)
        elif function.name.startswith("__") and function.name.endswith("__"):
            for cls in self._family(function.owner):
                if self._index.member(cls, function.name) in function.owner.bindings[function.name]:
                    self.add_name(cls.name)
                self.inside[cls] |= {f".{function.name}", "cls" if function.name in _CONSTRUCTORS else "self"}
        else:
            self.members.add(f".{function.name}")
            self._add_inside(function.owner, function.name)

    def add_name(self, name: str) -> None:
        if name not in self.names:
            self.names.add(name)
            for binding in self._index.renamed_imports.get(name, ()):
                self.add_name(binding.name)

    def add_attribute(self, owner: Class, name: str) -> None:
        """Names such as ``shape`` are everywhere, and mostly another class's."""
        self.attributes[f".{name}"].update(cls.name for cls in self._family(owner))
        self._add_inside(owner, name)

    def may_be_in(self, text: str) -> bool:
        """A quick test, for use once all the names are added."""
        return len(self._stems) > _MOST_SEARCHES or any(stem in text for stem in self._stems)

    def may_be_said_by(self, module: Module) -> bool:
        return len(self._stems) > _MOST_SEARCHES or any(
            stem.lstrip(".") in module.source.text for stem in self._stems
        )

    @cached_property
    def _stems(self) -> set[str]:
        return self.names.union(self.members, *self.attributes.values())

    def among(self, words: Words, scope: Scope) -> set[str]:
        """The words that count, of those that the scope says."""
        module, plain = scope.module, words.plain
        found = self.members & plain
        found.update(name for name in self.names & plain if _has_name(module, name))
        for chain in words.chains if not self._dotted.isdisjoint(plain) else ():
            if not self.names.isdisjoint(chain.split(".")):
                along = through_modules(self._index, module, chain)
                found.update(f".{name}" for _, name in along if name in self.names)
        for word in self.attributes.keys() & plain:
            if any(self._is_named(module, name) for name in self.attributes[word]):
                found.add(word)
        for level in (scope, scope.parent):
            found |= self.inside[level] & plain if level in self.inside else set()
        return found

    @cached_property
    def _dotted(self) -> set[str]:
        return {f".{name}" for name in self.names}

    def _add_inside(self, owner: Class, name: str) -> None:
        self.inside[owner].add(name)
        for cls in self._family(owner):
            self.inside[cls] |= {f"self.{name}", f".{name}"}

    def _family(self, cls: Class) -> list[Class]:
        return [cls, *self._index.hierarchy.subclasses(cls)]


def _has_name(module: Module, name: str) -> bool:
    return name in module.bindings or bool(module.star_imports) or any(i.name == name for i in module.imports)


class Reach:
    """``pieces`` are the changed functions, their users, and the users of what mypy infers from those.

    A ``loosened`` parameter takes all that it took before. That gives its callers no new error, so only
    those ``with_errors`` are reached.
    """

    def __init__(
        self,
        index: Index,
        pieces: Pieces,
        draft: Draft,
        changed: Iterable[Slot],
        loosened: Container[Slot] = (),
        with_errors: Collection[Piece] = (),
        variables: Iterable[VariableSlot] = (),
    ) -> None:
        self._index, self._pieces, self._draft = index, pieces, draft
        self.pieces: dict[Piece, None] = {}
        self._texts: dict[Piece, str] = {}
        self._steps: list[AffectedNames] = []
        self._followed: set[tuple[Scope, str]] = set()
        self._next, self._loosened = AffectedNames(index), AffectedNames(index)
        for slot in changed:
            self._change(slot.function, self._loosened if slot in loosened else self._next)
            if slot.parameter:
                self._follow_attributes(slot.function, {slot.name, *slot.function.bindings})
        for variable in variables:
            self._change_variable(variable)
        self.pieces.update({piece: None for piece in with_errors if self._found_in(piece, self._loosened)})
        while self._next:
            self._steps.append(affected := self._next)
            self._next = AffectedNames(index)
            self._search(affected)

    def may_be_in(self, text: str) -> bool:
        return any(affected.may_be_in(text) for affected in self._steps)

    def may_be_said_by(self, module: Module) -> bool:
        return any(affected.may_be_said_by(module) for affected in self._steps)

    def is_in(self, script: Module, *, has_errors: bool) -> bool:
        """For a module outside the project, such as an example."""
        words = self._pieces.words_in(script.source.text)
        steps = [*self._steps, self._loosened] if has_errors else self._steps
        return any(affected.among(words, script) for affected in steps)

    def _change(self, function: Function, affected: AffectedNames) -> None:
        overrides = [] if function.name in _CONSTRUCTORS else self._index.hierarchy.overrides(function)
        for each in (function, *overrides):
            self.pieces[self._pieces.around(each)] = None
        if not function.is_local and self._is_new(function, "loosened" if affected is self._loosened else ""):
            affected.add_function(function)

    def _change_variable(self, variable: VariableSlot) -> None:
        owner = variable.owner
        if piece := self._pieces.at(variable.scope.module, variable.statement.lineno):
            self.pieces[piece] = None
        if isinstance(owner, Class):
            self._next.add_attribute(owner, variable.name)
            for cls in self._index.hierarchy.subclasses(owner):
                lines = [
                    getattr(each, "statement", None) or getattr(each, "node", None)
                    for each in cls.bindings.get(variable.name, ())
                ]
                overrides = (self._pieces.at(cls.module, node.lineno) for node in (cls.node, *lines) if node)
                self.pieces.update(dict.fromkeys(filter(None, overrides)))
        elif isinstance(owner, Function):
            self._follow_attributes(owner, {variable.name})
        else:
            self._next.add_name(variable.name)

    def _search(self, affected: AffectedNames) -> None:
        homes = {scope.module for scope in affected.inside if scope}
        for module in self._index.modules:
            for piece in (
                self._pieces.of(module) if module in homes or affected.may_be_said_by(module) else ()
            ):
                if found := self._found_in(piece, affected):
                    self.pieces[piece] = None
                    self._follow(piece, found)

    def _found_in(self, piece: Piece, affected: AffectedNames) -> set[str]:
        if piece not in self._texts:
            self._texts[piece] = text_of(self._draft, piece.scope.module, piece.lines)
        text = self._texts[piece]
        may_have = (
            piece.scope in affected.inside
            or piece.scope.parent in affected.inside
            or affected.may_be_in(text)
        )
        return affected.among(self._pieces.words_in(text), piece.scope) if may_have else set()

    def _follow(self, piece: Piece, found: set[str]) -> None:
        scope = piece.scope
        if isinstance(scope, Function):
            decorators = range(piece.span.start, scope.node.lineno)
            if decorators and not found.isdisjoint(
                self._pieces.words(self._draft, scope.module, [decorators]).plain
            ):
                self._change(scope, self._next)
            self._follow_attributes(scope, found)
            return
        for name in _variables_bound(piece, self._pieces.words(self._draft, scope.module, piece.lines)):
            if self._is_new(scope, name):
                if isinstance(scope, Class):
                    self._next.add_attribute(scope, name)
                else:
                    self._next.add_name(name)

    def _follow_attributes(self, method: Function, sources: set[str]) -> None:
        """Those whose values come from one of the sources."""
        for store in stores_in(method):
            name, statement = store.target.attr, store.statement
            if isinstance(statement, ast.Assign):
                words = self._pieces.words(self._draft, method.module, [span_of(statement)])
                if sources.isdisjoint(words.plain - {f"self.{name}"}):
                    continue
            if method.owner and not isinstance(statement, ast.AnnAssign) and self._is_new(method.owner, name):
                self._next.add_attribute(method.owner, name)

    def _is_new(self, scope: Scope, name: str) -> bool:
        is_new = (scope, name) not in self._followed
        self._followed.add((scope, name))
        return is_new


def _variables_bound(piece: Piece, words: Words) -> Iterator[str]:
    for name in piece.scope.bindings.keys() & words.plain:
        for each in piece.scope.bindings[name]:
            if isinstance(each, Variable) and not each.annotation and each.statement.lineno in piece.span:
                yield name


def is_loosened(slot: Slot, old: Draft, new: Draft, fit: Callable[[Type, Type], Assignable]) -> bool:
    was, now = old.written.get(slot), new.written.get(slot)
    if was is None or was.evidence not in SOURCES or slot.parameter is None or slot.function.is_accessor:
        return False
    return now is None or fit(was.type, now.type) is Assignable.YES


def errors_at_calls(errors: Iterable[Error], slots: Iterable[Slot]) -> Iterator[Error]:
    """The errors that may be about a value for one of the parameters."""
    names = {slot.function.name for slot in slots}
    has_constructor = not names.isdisjoint(("__init__", "__new__", "__call__"))
    for error in errors:
        callee = callee_in(error.message) if error.code == "arg-type" else None
        is_likely = (
            callee is None or callee[0] in names or (has_constructor and callee[0].lstrip("_")[:1].isupper())
        )
        if error.code in _AT_CALLS and is_likely and not error.script:
            yield error
