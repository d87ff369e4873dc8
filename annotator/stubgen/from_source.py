"""The stub of a module that has source: its imports and re-exports, around its definitions."""

from __future__ import annotations

import ast
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from typewright.annotator.stubgen import conventions, text
from typewright.annotator.stubgen.branches import Cases, laid_out, only_in
from typewright.annotator.stubgen.conditions import Conditions, Environments
from typewright.annotator.stubgen.exports import export_statements, listed_names
from typewright.annotator.stubgen.from_runtime import RuntimeWriter
from typewright.annotator.stubgen.homes import Homes
from typewright.annotator.stubgen.runtime_types import RuntimeTypes
from typewright.annotator.stubgen.source_scopes import ScopeWriter, source_order, stand_in_for
from typewright.annotator.stubgen.source_syntax import Syntax
from typewright.annotator.stubgen.source_variables import Variables
from typewright.annotator.stubgen.text import Block, Names, Origin
from typewright.decorators.applied import Decorators
from typewright.index.index import Index
from typewright.index.scopes import absolute_origin
from typewright.index.symbols import Binding, External, Function, Import, Module, Variable
from typewright.runtime.probe import Runtime
from typewright.runtime.signatures import Definition, is_private, is_reexport
from typewright.runtime.transforms import field_specifiers, transform_call


@dataclass(frozen=True)
class SourceStubs:
    """``index`` holds the annotated sources."""

    index: Index
    decorators: Decorators
    runtime: Runtime
    homes: Homes
    conditions: Conditions

    @cached_property
    def _borrowed(self) -> frozenset[tuple[str, str | None]]:
        """What the package's modules import from each other. A stub hides an import unless it is marked."""
        scopes = (module.bindings.values() for module in self.index.modules)
        bindings = (binding for scope in scopes for namesakes in scope for binding in namesakes)
        return frozenset((each.origin, each.attribute) for each in bindings if isinstance(each, Import))

    def stub(self, module: Module) -> str:
        """Without the private declarations that only the bodies needed."""
        omitted: set[str] = set()
        while True:
            stub = self._stub(module, omitted)
            unused = conventions.unused_declarations(stub) - omitted - {*(module.exports or ())}
            if not (unused := {name for name in unused if (module.name, name) not in self._borrowed}):
                return stub
            omitted |= unused

    def _stub(self, module: Module, omitted: Collection[str]) -> str:
        everywhere = self.conditions.everywhere
        actual = self.runtime.modules.get(module.name)
        seen = actual.members if actual else {}
        listed = None
        if actual is None or actual.exported is not None:
            listed = listed_names(module, actual.exported if actual else None, self.conditions)
        own = [
            name
            for name in source_order(module)
            if not (name in omitted or _is_future(module, name) or stand_in_for(module, name))
        ]
        imports = {
            name: found for name in own if (found := self._shared_import(module, name, seen.get(name)))
        }
        origins = {name: _origin(found) for name, found in imports.items()}
        embedded = [name for name in seen if self._is_embedded(f"{module.name}.{name}")]
        listed_or_embedded = dict.fromkeys([*(listed or ()), *embedded])
        children = [name for name in listed_or_embedded if self._is_child(module, name, seen.get(name))]
        origins |= {name: (module.name, name) for name in children}
        names = Names(module.name, [*module.bindings, *seen], origins)
        for name in children:
            names.export(name)
        types = RuntimeTypes(self.homes, names)
        syntax = Syntax(self.index, self.decorators, names)
        writer = ScopeWriter(
            syntax, Variables(syntax, types), RuntimeWriter(self.runtime, types), self.conditions
        )
        wanted = [name for name in own if name not in imports and not self._is_internal(module, name, listed)]
        blocks, branch_imports = self._definitions(writer, module, wanted)
        version = [name for name in ("__version__",) if name in seen and name not in module.bindings]
        public = (*actual.public_names(module), *version) if actual else ()
        made = {n: seen[n] for n in public if n not in origins and not self._comes_by_star(module, seen[n])}
        for name, member in (made | self.homes.added_to(module)).items():
            if name not in branch_imports and not any(blocks.get(name, {}).values()):
                blocks[name] = {everywhere: writer.from_runtime.member(member)}
        for name, found in imports.items():
            exists = name in seen or not actual
            if (exists or found.for_checking_only) and self._is_exported(module, found, listed, exists):
                blocks[name] = {everywhere: _export(found, names, is_listed=name in (listed or ()))}
        # Only now is it known which of these the definitions use.
        for name, cases in branch_imports.items():
            for where, found in cases.items():
                exists = name in seen or not actual or self.conditions.running not in where
                is_exported = self._is_exported(module, found, listed, exists)
                if is_exported or names.is_used(name):
                    blocks[name][where] = _import_lines(
                        found, names, is_exported=is_exported, is_listed=name in (listed or ())
                    )
        stars = self._star_imports(module)
        starred = [only_in(where, [line], everywhere) for line, where in stars.items() if where != everywhere]
        additions = [
            only_in(_declared_in(blocks.get(n), everywhere), b, everywhere) for n, b in names.additions()
        ]
        body = text.joined(laid_out([*starred, *blocks.values(), *additions], names))
        exports: Block = []
        if listed is not None:
            present = {
                name: where if starred else where & _declared_in(blocks.get(name), everywhere)
                for name, where in listed.items()
                if name in seen
                or name in children
                or not actual
                or self._is_elsewhere(where, blocks.get(name))
            }
            exports = text.joined(laid_out(export_statements(present, everywhere), names))
        whole = [line for line, where in stars.items() if where == everywhere]
        for name in filter(names.is_used, imports):
            whole += _submodule_imports(module.bindings[name])
        return text.document(names.imports(whole), exports, body)

    def _definitions(
        self, writer: ScopeWriter, module: Module, wanted: list[str]
    ) -> tuple[dict[str, dict[Environments, Block]], dict[str, dict[Environments, Import]]]:
        """Each name's lines in each group of environments, and the groups in which it is an import."""
        actual = self.runtime.modules.get(module.name)
        lookup = actual.members.get if actual else None
        blocks: dict[str, dict[Environments, Block]] = {name: {} for name in wanted}
        imports: dict[str, dict[Environments, Import]] = {}
        for name in wanted:
            for where, bindings, known in writer.cases(module, name, lookup, self.conditions.everywhere):
                blocks[name][where] = []
                if found := self._import_of(module, bindings, known(name) if known else None):
                    imports.setdefault(name, {})[where] = found
                elif bindings or not module.star_imports:
                    blocks[name][where] = writer.definition(module, name, where, bindings, known)
        return blocks, imports

    def _is_elsewhere(self, listed_in: Environments, cases: Cases | None) -> bool:
        """Whether a name that the running module lacks belongs to other environments."""
        declared_in = _declared_in(cases, self.conditions.everywhere)
        return self.conditions.running not in listed_in & declared_in

    def _star_imports(self, module: Module) -> dict[str, Environments]:
        found: dict[str, Environments] = {}
        for statement, where in self.conditions.statements(module).items():
            if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
                line = f"from {absolute_origin(module, statement)} import *"
                found[line] = found.get(line, where) | where
        return found

    def _shared_import(self, module: Module, name: str, seen: Definition | None) -> Import | None:
        """The name's import, if one statement at the top of the stub serves every environment."""
        bindings = module.bindings[name]
        cases = self.conditions.cases(bindings, self.conditions.of_binding, self.conditions.everywhere)
        if len(cases) == 1:
            return self._import_of(module, cases[self.conditions.everywhere], seen)
        # A stub may always import from `typing_extensions`.
        imports = [each for each in bindings if isinstance(each, Import) and each.attribute == name]
        if len(imports) == len(bindings) and {each.origin for each in imports} == {
            "typing",
            "typing_extensions",
        }:
            return next(each for each in imports if each.origin == "typing_extensions")
        # Our own tests need `sys` under this name.
        is_sys = all(isinstance(each, Import) and each.origin == name == "sys" for each in bindings)
        return self._import_of(module, bindings, None) if is_sys else None

    def _is_internal(self, module: Module, name: str, exported: Collection[str] | None) -> bool:
        """Whether it is a private function that nothing needs, in a module that lists its interface."""
        if (
            exported is None
            or name in exported
            or not is_private(name)
            or (module.name, name) in self._borrowed
        ):
            return False
        values = (
            each.value for bound in module.bindings.values() for each in bound if isinstance(each, Variable)
        )
        specifiers = (node for each in module.definitions() for node in field_specifiers(each))
        is_aliased = any(isinstance(value, ast.Name) and value.id == name for value in (*values, *specifiers))
        return not is_aliased and all(
            isinstance(each, Function) and not transform_call(each) for each in module.bindings[name]
        )

    def _import_of(self, module: Module, bindings: list[Binding], seen: Definition | None) -> Import | None:
        """The import that gives the name its meaning, unless one of the module's own definitions does."""
        imports = [each for each in bindings if isinstance(each, Import)]
        if not imports:
            return None
        if checking := [each for each in imports if each.for_checking_only]:
            return checking[-1]
        has_others = len(imports) < len(bindings)
        is_own = seen.home == module.name if seen else not isinstance(bindings[-1], Import | Variable)
        if is_own and has_others:
            return None
        origin = (seen.target if seen.kind == "module" else seen.home) if seen else ""
        usable = [each for each in imports if self._is_readable(each)]
        # Of the branches of a `try` or an `if`, the one that ran.
        ran = [each for each in usable if origin in (each.origin, f"{each.origin}.{each.attribute}")]
        ran = ran or [each for each in usable if each.origin in self.runtime.imported]
        if seen and has_others and seen.value == "None":
            return None
        candidates = ran or (usable if not has_others or not seen else [])
        return candidates[-1] if candidates else None if seen else imports[-1]

    def _is_readable(self, found: Import) -> bool:
        """Type checkers know the standard library by its stubs, which leave out what is undocumented."""
        if found.origin.partition(".")[0] not in sys.stdlib_module_names:
            return True
        name = f"{found.origin}.{found.attribute}" if found.attribute else found.origin
        origin = self.index.module(found.origin)
        is_bound = origin is not None and found.attribute in origin.bindings
        return is_bound or not isinstance(self.index.find(name), External | None)

    def _comes_by_star(self, module: Module, member: Definition) -> bool:
        origins = [self.index.module(name) for name in module.star_imports]
        if member.name in module.bindings:
            return False
        is_foreign = None in origins and member.home != module.name
        return is_foreign or (member.kind != "module" and self.index.member(module, member.name) is not None)

    def _is_embedded(self, name: str) -> bool:
        """Whether it is a submodule that an extension made, and that has no file."""
        found = self.runtime.modules.get(name)
        return found is not None and found.is_native and found.file is None

    def _is_child(self, module: Module, name: str, seen: Definition | None) -> bool:
        """Whether the name is a submodule that no statement of the package binds."""
        child = f"{module.name}.{name}"
        if name in module.bindings:
            return False
        return seen.target == child if seen else self.index.module(child) is not None

    def _is_exported(
        self, module: Module, found: Import, exported: Collection[str] | None, exists: bool
    ) -> bool:
        if (module.name, found.name) in self._borrowed:
            return exists or found.attribute is not None
        if not exists:
            return False
        is_ours = found.origin.partition(".")[0] == module.name.partition(".")[0]
        is_listed = found.name in (exported or ())
        # A package gathers names for its users; a module with `__all__` imports the rest for itself.
        may_gather = exported is None or module.location.is_package
        is_gathered = may_gather and is_ours and found.attribute is not None and found.name[0] != "_"
        return is_reexport(found) or is_listed or is_gathered


def _origin(found: Import) -> Origin:
    written = found.origin, found.attribute
    return origin if (origin := conventions.modern(written))[1] == found.attribute else written


def _is_future(module: Module, name: str) -> bool:
    return all(isinstance(each, Import) and each.origin == "__future__" for each in module.bindings[name])


def _export(found: Import, names: Names, *, is_listed: bool) -> Block:
    """An import under another name is exported by ``__all__`` or by an assignment, never by itself."""
    if found.name == (found.attribute or found.origin):
        names.export(found.name)
        return []
    if is_listed:
        names.local(found.name)
        return []
    return [f"{found.name} = {names.release(found.name)}"]


def _import_lines(found: Import, names: Names, *, is_exported: bool, is_listed: bool) -> Block:
    """An import that stays in its branch."""
    imported = found.attribute or found.origin
    opening = f"from {found.origin} import" if found.attribute else "import"
    if found.name == imported:
        alias = f" as {imported}" * is_exported
        return [f"{opening} {imported}{alias}", *_submodule_imports([found])]
    if is_listed or not is_exported:
        return [f"{opening} {imported} as {found.name}"]
    private = names.reserve(found.name)
    return [f"{opening} {imported} as {private}", f"{found.name} = {private}"]


def _submodule_imports(bindings: Iterable[Binding]) -> Iterator[str]:
    """``import a.b`` makes ``b`` an attribute of ``a``."""
    for binding in bindings:
        if isinstance(binding, Import) and isinstance(binding.statement, ast.Import):
            dotted = (alias.name for alias in binding.statement.names if not alias.asname)
            yield from (f"import {each}" for each in dotted if each.startswith(f"{binding.name}."))


def _declared_in(cases: Cases | None, everywhere: Environments) -> Environments:
    if cases is None or len(cases) == 1:
        return everywhere
    return frozenset(at for where, block in cases.items() if block for at in where)
