"""The functions whose annotations something reads at run time, so that adding one changes the program."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property

from typewright.annotator.safety.aliases import calls_of
from typewright.annotator.safety.origins import EVERY_MEMBER, Access, Definition, Origins
from typewright.annotator.safety.reflection import reflections
from typewright.annotator.safety.torchscript import compiled_with
from typewright.decorators.applied import Decorator, Decorators
from typewright.decorators.effects import written_name
from typewright.decorators.table import KNOWN, Reads, is_listed, known
from typewright.index.calls import Callee
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Parameter, Scope
from typewright.index.targets import target_of
from typewright.workspace.settings import Settings

Found = Iterator[tuple[Definition, str]]


class OffLimits:
    def __init__(self, index: Index, settings: Settings) -> None:
        self._index, self._settings = index, settings
        self._decorators = Decorators(index, settings)
        self._modules = index.mentions.modules

    def reason(self, definition: Definition) -> str | None:
        """Why the annotations of a function, or of a class's fields, must stay as they are."""
        return self._reasons.get(definition)

    @cached_property
    def _reasons(self) -> dict[Definition, str]:
        """Finding them takes a look at the whole project, however little of it is to be annotated."""
        found: dict[Definition, str] = {}
        declared = [*self._decorated_by_readers(), *self._subclasses_of_readers()]
        for definition, reason in (*declared, *self._passed_to_readers(), *self._reflected()):
            found.setdefault(definition, reason)
        return found

    @cached_property
    def _decorated(self) -> list[tuple[Definition, Decorator]]:
        """Every use of a decorator that the settings do not call harmless."""
        return [
            (definition, decorator)
            for module in self._modules
            for definition in module.definitions()
            for decorator in self._decorators.applied_to(definition)
            if not self._is_listed(definition.parent, decorator.node, self._settings.harmless_decorators)
        ]

    @cached_property
    def _origins(self) -> Origins:
        by_parameter: dict[Parameter, list[Definition]] = {}
        for definition, decorator in self._decorated:
            for parameter in decorator.effect.parameters:
                by_parameter.setdefault(parameter, []).append(definition)
        return Origins(self._index, self._decorators.effects, by_parameter)

    def _decorated_by_readers(self) -> Found:
        for definition, decorator in self._decorated:
            effect = decorator.effect
            readers = [reads for name in effect.external_receivers if (reads := self._reads(name))]
            if self._is_listed(definition.parent, decorator.node, self._settings.annotation_readers):
                readers.append(Reads.METHODS)
            unreadable = [*effect.unknown, *filter(self._is_unknown_third_party, effect.external_receivers)]
            for reads in readers:
                yield from self._with_reach([definition], reads, f"`@{decorator.name}` reads annotations")
            if unreadable and not readers:
                reason = (
                    f"`@{decorator.name}` may read annotations; "
                    f'if it does not, add "{unreadable[0]}" to `harmless-decorators`'
                )
                yield from self._with_reach([definition], Reads.METHODS, reason)

    def _subclasses_of_readers(self) -> Found:
        """Classes whose base or metaclass is listed in the settings, or is a compiler's."""
        for cls in (cls for module in self._modules for cls in module.classes):
            for base in (*cls.node.bases, *(keyword.value for keyword in cls.node.keywords)):
                is_named = self._is_listed(cls.parent, base, self._settings.annotation_readers)
                if is_named or self._reads(self._index.qualified(cls.parent, base)) is Reads.CALLEES:
                    family = [cls, *self._index.hierarchy.subclasses(cls)]
                    reason = f"`{written_name(base)}` reads the annotations of its subclasses"
                    yield from self._with_reach(family, Reads.METHODS if is_named else Reads.CALLEES, reason)

    def _passed_to_readers(self) -> Found:
        for scope, call in self._possible_calls_of_readers():
            name = self._full_name(scope, call.func)
            reads = self._reads(name)
            if reads is None or self._is_defined_here(name):
                continue
            reason = f"`{written_name(call)}` reads its annotations ({_place(scope, call)})"
            if reads is Reads.PACKAGE:
                yield from self._with_reach(self._covered_by_hook(scope, call), Reads.METHODS, reason)
            elif reads is Reads.CALLER and isinstance(scope, Function):
                yield from self._with_reach([scope], Reads.CALLEES, reason)
            elif reads is not Reads.CALLER:
                for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
                    yield from self._with_reach(self._read_from(scope, argument, name, reads), reads, reason)

    def _read_from(self, scope: Scope, argument: ast.expr, reader: str, reads: Reads) -> Iterator[Definition]:
        yield from self._origins.of(scope, argument, Access(of_fields=_is_standard(reader)))
        if reads is Reads.CALLEES:  # it takes instances too
            methods = self._origins.of(scope, argument, Access(EVERY_MEMBER))
            yield from (method.parent for method in methods if isinstance(method.parent, Class))

    def _reflected(self) -> Found:
        for scope, node, access in reflections(self._index.mentions):
            reason = f"the project reads its annotations ({_place(scope, node)})"
            yield from ((found, reason) for found in self._origins.of(scope, node, access))

    def _possible_calls_of_readers(self) -> Iterator[tuple[Scope, ast.Call]]:
        imported = {each.origin.partition(".")[0] for module in self._modules for each in module.imports}
        readers = [name for name, it in KNOWN.items() if it.reads and name.partition(".")[0] in imported]
        if self._settings.annotation_readers or not all(map(_is_standard, readers)):
            scopes = (scope for module in self._modules for scope in module.scopes())
            yield from ((scope, call) for scope in scopes for call in scope.body.calls)
            return
        # The usual case, in which few bodies need reading.
        words = dict.fromkeys(name.rpartition(".")[2] for name in readers)
        dispatchers = map(self._index.mentions.scopes_with, ("singledispatch", "singledispatchmethod"))
        if "singledispatch" in words and any(map(any, dispatchers)):
            words["register"] = None
        for word in words:
            yield from calls_of(self._index, word)

    def _covered_by_hook(self, scope: Scope, call: ast.Call) -> Iterator[Definition]:
        """What an import hook covers: the packages that it names, or else the one that installs it."""
        texts = [node.value for node in ast.walk(call) if isinstance(node, ast.Constant)]
        packages = [text for text in texts if isinstance(text, str) and self._index.module(text)]
        for module in self._modules:
            if is_listed(module.name, packages or [scope.module.name.partition(".")[0]]):
                yield from module.definitions()

    def _with_reach(self, roots: Iterable[Definition], reads: Reads, reason: str) -> Found:
        if reads is Reads.CALLEES:
            roots = list(roots)
            # One marked method shows that its whole class gets compiled.
            owners = (root.parent for root in roots)
            layers = [cls for cls in owners if isinstance(cls, Class) and "forward" in cls.bindings]
            roots = compiled_with(self._index, [*roots, *layers])
            reason += ", and those of everything that it calls"
        for root in roots:
            yield root, reason
            if isinstance(root, Class) and reads is Reads.METHODS:
                members = root.module.definitions()
                yield from ((member, reason) for member in members if root in member.enclosing())

    def _reads(self, name: str) -> Reads | None:
        if is_listed(name, self._settings.annotation_readers):
            return Reads.METHODS
        found = known(name)
        return found.reads if found and not is_listed(name, self._settings.harmless_decorators) else None

    def _is_defined_here(self, name: str) -> bool:
        """In the source of a library that is listed whole, we can see which functions really read."""
        package = name.partition(".")[0]
        is_listed_whole = package in self._index.packages and known(name) is KNOWN.get(package)
        return is_listed_whole and not is_listed(name, self._settings.annotation_readers)

    def _is_unknown_third_party(self, name: str) -> bool:
        is_native = name.partition(".")[0] in self._index.packages
        is_harmless = is_listed(name, self._settings.harmless_decorators)
        return not (known(name) or _is_standard(name) or is_native or is_harmless)

    def _is_listed(self, scope: Scope, node: ast.expr, patterns: tuple[str, ...]) -> bool:
        if not patterns:
            return False
        while isinstance(node, ast.Call):
            node = node.func
        names = (written_name(node), self._index.qualified(scope, node), self._full_name(scope, node))
        return any(is_listed(name, patterns) for name in names)

    def _full_name(self, scope: Scope, node: ast.expr) -> str:
        target = target_of(self._index, scope, node)
        named = target.function if isinstance(target, Callee) else target
        return named if isinstance(named, str) else getattr(named, "full_name", "")


def _is_standard(name: str) -> bool:
    top = name.partition(".")[0]
    return top in sys.stdlib_module_names or top in ("typing_extensions", "annotationlib")


def _place(scope: Scope, node: ast.expr) -> str:
    return f"{scope.module.name}, line {node.lineno}"
