"""The least that mypy must read to check some pieces: their bodies, and the declarations that they use.

For ``make().size`` it needs the header of ``make``, the class that it returns, and the method that first sets
``self.size``. Other bodies are blanked, other definitions left out, and other modules skipped. A name that is
missed here is ``Any`` to mypy, so it can hide an error, but hardly make one.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable
from dataclasses import dataclass
from functools import cache, partial

from typewright.annotator.verify.drafts import Draft
from typewright.annotator.verify.slicing.pieces import (
    Piece,
    Pieces,
    Words,
    span_of,
    text_of,
    through_modules,
)
from typewright.index.attributes import stores_in
from typewright.index.index import Index
from typewright.index.symbols import Binding, Class, Function, Import, Module, Scope, Variable, last_name

_MAY_BE_SET = re.compile(r"\.(\w++)(?= *(?:[,:]|\)? *=(?!=))| in )")
_GLOBAL = re.compile(r"global (.+)")


@dataclass(frozen=True)
class Slice:
    """The text that mypy gets for each module that it may read. Every line keeps its number."""

    texts: dict[Module, bytes]


def slice_for(
    index: Index,
    pieces: Pieces,
    draft: Draft,
    checked: Iterable[Piece],
    changed: Collection[Module] = (),
    scripts: Iterable[Module] = (),
) -> Slice:
    """Of the ``changed`` modules, what the draft adds is checked too. ``scripts`` are checked whole."""
    needs = _Needs(index, pieces, draft)
    for piece in checked:
        needs.check(piece)
    for module in changed:
        needs.read_additions(module)
    for script in scripts:
        needs.read(script, pieces.words_in(script.source.text))
    needs.finish()
    own = (module for module in index.modules if module in needs.modules)
    return Slice({module: _blanked(module, draft, needs.bodies, needs.spare_in(module)) for module in own})


class _Needs:
    """A member is needed once its class is, and some needed code says ``.name``."""

    def __init__(self, index: Index, pieces: Pieces, draft: Draft) -> None:
        self._index, self._pieces, self._draft = index, pieces, draft
        self.modules: set[Module] = set()
        self.bodies: set[Function] = set()
        self._declared: set[Scope] = set()
        self._said: set[str] = set()
        self._waiting: defaultdict[str, list[Class]] = defaultdict(list)
        self._names: dict[Module, set[str]] = {}
        self._seen: set[object] = set()
        self._pending: list[Callable[[], None]] = []
        self._setters, self._globals = cache(_setters), cache(_globals)

    def check(self, piece: Piece) -> None:
        scope = piece.scope
        self._load(scope.module)
        for level in scope.enclosing() if isinstance(scope, Function) else (scope, *scope.enclosing()):
            if isinstance(level, Class):
                self._later(self._binding, level)
        if isinstance(scope, Function):
            self._later(self._body, scope)
            if scope.owner:
                self._inherited(scope.owner, scope.name)  # what it overrides
        else:
            self._later(self._statement, piece)

    def read_additions(self, module: Module) -> None:
        self._load(module)
        rendered = self._draft.rendered.get(module)
        for splice in rendered.splices if rendered else ():
            piece = self._pieces.at(module, splice.start + 1) if splice.stop > splice.start else None
            if piece is None or not isinstance(piece.scope, Function):
                self.read(module, self._pieces.words_in("\n".join(splice.lines)))

    def read(self, scope: Scope, words: Words) -> None:
        self._declare(scope)
        owner = scope if isinstance(scope, Class) else scope.parent
        module = scope.module
        for chain in words.chains:
            self._later(self._chain, module, chain)
        for word in words.plain:
            receiver, dot, name = word.rpartition(".")
            if not dot:
                if self._may_name(module, name):
                    self._later(self._name, module, name)
                if isinstance(owner, Class) and name in owner.bindings:
                    self._later(self._member, owner, name)
            elif receiver and isinstance(owner, Class):
                self._later(self._inherited, owner, name)
            else:
                self._say(name)

    def finish(self) -> None:
        while self._pending:
            self._pending.pop()()

    def spare_in(self, module: Module) -> list[Class | Function]:
        """Its own functions and classes that nothing needs. Their members may be needed without a word."""
        return [
            each
            for name, bound in module.bindings.items()
            if not (name in self._said or name.endswith("__"))
            if self._declared.isdisjoint(bound)
            for each in bound
            if isinstance(each, Scope)
        ]

    def _later(self, step: Callable[..., None], *arguments: object) -> None:
        """Each step is taken once, and none inside another: the chains are too long for recursion."""
        if (key := (step, arguments)) not in self._seen:
            self._seen.add(key)
            self._pending.append(partial(step, *arguments))

    def _load(self, module: Module) -> None:
        if module not in self.modules:
            self.modules.add(module)
            for other in (module.stub, self._own_module(module.name.rpartition(".")[0])):
                if other:
                    self._load(other)

    def _declare(self, scope: Scope) -> None:
        if scope not in self._declared:
            self._declared.update((scope, *scope.enclosing()))

    def _own_module(self, name: str) -> Module | None:
        return self._index.module(name) if name.partition(".")[0] in self._index.packages else None

    def _say(self, name: str) -> None:
        self._said.add(name)
        for cls in self._waiting.pop(name, ()):
            self._later(self._member, cls, name)

    def _may_name(self, module: Module, name: str) -> bool:
        """False for most local variables, which are most of the words."""
        if module not in self._names:
            rendered, declared = (
                self._draft.rendered.get(module),
                self._draft.plan.declarations.get(module, ()),
            )
            names = (each.name for each in (*module.imports, *declared))
            self._names[module] = {*module.bindings, *names, *(rendered.imports if rendered else ())}
        return name in self._names[module] or bool(module.star_imports)

    def _name(self, module: Module, name: str) -> None:
        """A name in a module's code, or one that is imported from it."""
        if module.stub:
            self._later(self._name, module.stub, name)
        local = (each for each in module.imports if each.name == name and each.scope is not module)
        for binding in (*module.bindings.get(name, ()), *local):
            self._later(self._binding, binding)
        rendered = self._draft.rendered.get(module)
        if rendered and (added := rendered.imports.get(name)):
            self._import(added.module, added.name)
        if any(each.name == name for each in self._draft.plan.declarations.get(module, ())):
            self._later(self.read_additions, module)
        for origin in filter(None, map(self._own_module, module.star_imports)):
            if self._index.member(origin, name):
                self._import(origin.name, name)
        # Any function may give its type to a variable that starts out empty.
        if any(_is_empty(getattr(each, "value", None)) for each in module.bindings.get(name, ())):
            for function in self._globals(module).get(name, ()):
                self._later(self._body, function)

    def _chain(self, module: Module, chain: str) -> None:
        for holder, name in through_modules(self._index, module, chain):
            self._import(holder.name, name)

    def _import(self, origin: str, name: str | None) -> None:
        module = self._own_module(origin)
        if module:
            self._load(module)
        if module and name:
            self._later(self._name, module, name)
        if inner := self._own_module(f"{origin}.{name}"):
            self._load(inner)

    def _inherited(self, cls: Class, name: str) -> None:
        for owner in self._index.hierarchy.mro(cls):
            self._later(self._member, owner, name)

    def _binding(self, binding: Binding) -> None:
        if isinstance(binding, Import):
            self._import(binding.origin, binding.attribute)
            for alias in binding.statement.names if isinstance(binding.statement, ast.Import) else ():
                if inner := self._own_module(alias.name):
                    self._load(inner)
        elif isinstance(binding, Function):
            self.read(binding, self._pieces.words(self._draft, binding.module, [binding.header_lines]))
        elif isinstance(binding, Variable):
            self._defining(binding.scope.module, binding.statement)
        else:
            self._defining(binding.module, binding.node)
            self._class(binding)

    def _defining(self, module: Module, statement: ast.stmt) -> None:
        if piece := self._pieces.at(module, statement.lineno):
            self._later(self._statement, piece)

    def _statement(self, piece: Piece) -> None:
        self.read(piece.scope, self._pieces.words(self._draft, piece.scope.module, piece.lines))

    def _body(self, function: Function) -> None:
        self.bodies.add(function)
        self._statement(self._pieces.around(function))

    def _class(self, cls: Class) -> None:
        self._declare(cls)
        is_structural = any(last_name(base) == "Protocol" for base in cls.node.bases)
        for name in {*cls.bindings, *self._setters(cls)}:
            is_field = any(getattr(each, "annotation", None) for each in cls.bindings.get(name, ()))
            if name in self._said or name.endswith("__") or is_field:
                self._later(self._member, cls, name)
            elif is_structural:
                self._say(name)
                self._later(self._member, cls, name)
            else:
                self._waiting[name].append(cls)

    def _member(self, cls: Class, name: str) -> None:
        if cls.module.is_dependency:
            return
        for binding in cls.bindings.get(name, ()):
            self._later(self._binding, binding)
        # The first method to set an attribute gives it its type, unless that leaves it empty.
        for method in self._setters(cls).get(name, ()):
            values = [store.value for store in stores_in(method) if store.target.attr == name]
            if values:
                self._later(self._body, method)
            if not all(map(_is_empty, values)):
                break


def _setters(cls: Class) -> dict[str, list[Function]]:
    """The methods that may set each attribute, in order. Going by their text spares us parsing most."""
    found: dict[str, list[Function]] = {}
    for method in sorted(cls.methods, key=lambda method: method.node.lineno):
        text = text_of(Draft(), cls.module, [method.code_lines or span_of(method.node)])
        for name in set(_MAY_BE_SET.findall(text)):
            found.setdefault(name, []).append(method)
    return found


def _globals(module: Module) -> dict[str, list[Function]]:
    """The outermost functions in which each name is declared ``global``."""
    found: dict[str, list[Function]] = {}
    for function in module.functions if "global " in module.source.text else ():
        lines = module.source.lines[function.code_lines.start - 1 : function.code_lines.stop - 1]
        for names in () if function.is_local or not function.code_lines else _GLOBAL.findall("".join(lines)):
            for name in re.findall(r"\w+", names):
                found.setdefault(name, []).append(function)
    return found


def _is_empty(value: ast.AST | None) -> bool:
    match value:
        case ast.Constant(None) | ast.List([]) | ast.Dict([]) | ast.Call(_, [], []):
            return True
    return False


def _blanked(
    module: Module, draft: Draft, kept: Container[Function], spare: Collection[Class | Function]
) -> bytes:
    """The draft's text without the ``spare`` definitions, and with no function's body but the ``kept``."""
    rendered = draft.rendered.get(module)
    source = (rendered or module).source
    lines = list(source.lines)

    def fill(original: range, filler: str) -> None:
        span = rendered.new_span(original) if rendered else original
        first = lines[span.start - 1]
        indent = first[: len(first) - len(first.lstrip())]
        blank = [indent + filler, *[""] * (len(span) - 1)]
        lines[span.start - 1 : span.stop - 1] = (line + source.newline for line in blank)

    # The new keys of a TypedDict lie beyond its old lines.
    gone = set() if rendered and rendered.extended else set(filter(_can_go, spare))
    for definition in gone:
        fill(span_of(definition.node), "pass")
    for function in module.functions:
        if function in kept or function in gone or not function.code_lines:
            continue
        if not any(isinstance(outer, Function) or outer in gone for outer in function.enclosing()):
            # `pass` would make it abstract in a protocol, and a `yield` changes what an `async def` gives.
            filler = "yield" if function.is_async and function.body.yields else "assert False"
            fill(function.code_lines, filler)
    return "".join(lines).encode(source.encoding)


def _can_go(definition: Class | Function) -> bool:
    """Not where a decorator's ``@`` stands on an earlier line than its expression."""
    first = definition.module.source.lines[span_of(definition.node).start - 1]
    return not definition.node.decorator_list or first.lstrip().startswith("@")
