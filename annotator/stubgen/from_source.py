"""The stub of a module that has source: its imports and re-exports, around its definitions."""

from __future__ import annotations

import ast
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from typewright.annotator.stubgen import text
from typewright.annotator.stubgen.from_runtime import RuntimeWriter, export_list
from typewright.annotator.stubgen.homes import Homes
from typewright.annotator.stubgen.runtime_types import RuntimeTypes
from typewright.annotator.stubgen.source_scopes import ScopeWriter, source_order
from typewright.annotator.stubgen.source_syntax import Syntax
from typewright.annotator.stubgen.source_variables import Variables
from typewright.annotator.stubgen.text import Block, Names
from typewright.decorators.applied import Decorators
from typewright.index.index import Index
from typewright.index.symbols import External, Function, Import, Module, Variable
from typewright.runtime.probe import Runtime
from typewright.runtime.signatures import Definition, is_private, is_reexport


@dataclass(frozen=True)
class SourceStubs:
    """``index`` holds the annotated sources."""

    index: Index
    decorators: Decorators
    runtime: Runtime
    homes: Homes

    @cached_property
    def _borrowed(self) -> frozenset[tuple[str, str | None]]:
        """What the package's modules import from each other. A stub hides an import unless it is marked."""
        scopes = (module.bindings.values() for module in self.index.modules)
        bindings = (binding for scope in scopes for namesakes in scope for binding in namesakes)
        return frozenset((each.origin, each.attribute) for each in bindings if isinstance(each, Import))

    def stub(self, module: Module) -> str:
        actual = self.runtime.modules.get(module.name)
        seen = actual.members if actual else {}
        own = [name for name in source_order(module) if not _is_future(module, name)]
        imports = {name: found for name in own if (found := self._import_of(module, name, seen.get(name)))}
        origins = {name: (found.origin, found.attribute) for name, found in imports.items()}
        exported = actual.exported if actual else module.exports
        embedded = [name for name in seen if self._is_embedded(f"{module.name}.{name}")]
        listed_or_embedded = dict.fromkeys([*(exported or ()), *embedded])
        children = [name for name in listed_or_embedded if self._is_child(module, name, seen.get(name))]
        origins |= {name: (module.name, name) for name in children}
        names = Names(module.name, [*module.bindings, *seen], origins)
        for name in children:
            names.export(name)
        types = RuntimeTypes(self.homes, names)
        syntax = Syntax(self.index, self.decorators, names)
        writer = ScopeWriter(syntax, Variables(syntax, types), RuntimeWriter(self.runtime, types))
        lookup = seen.get if actual else None
        blocks = {
            n: writer.definition(module, n, lookup)
            for n in own
            if n not in imports and not self._is_internal(module, n, exported)
        }
        version = [name for name in ("__version__",) if name in seen and name not in module.bindings]
        for name in (*actual.public_names(module), *version) if actual else ():
            if not blocks.get(name) and name not in origins and not self._comes_by_star(module, seen[name]):
                blocks[name] = writer.from_runtime.member(seen[name])
        for name, member in self.homes.added_to(module).items():
            if not blocks.get(name):
                blocks[name] = writer.from_runtime.member(member)
        for name, found in imports.items():
            if (name in seen or not actual or found.for_checking_only) and self._is_exported(
                module, found, exported, name in seen or not actual
            ):
                blocks[name] = _export(found, names, is_listed=name in (exported or ()))
        body = text.joined([*blocks.values(), *names.additions()])
        listed = export_list(exported, [*seen, *children] if actual else exported or ())
        return text.document(names.imports(_whole_imports(module, imports, names)), listed, body)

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
        is_aliased = any(isinstance(value, ast.Name) and value.id == name for value in values)
        return not is_aliased and all(isinstance(each, Function) for each in module.bindings[name])

    def _import_of(self, module: Module, name: str, seen: Definition | None) -> Import | None:
        """The import that gives the name its meaning, unless one of the module's own definitions does."""
        bindings = module.bindings[name]
        imports = [each for each in bindings if isinstance(each, Import)]
        if checking := [each for each in imports if each.for_checking_only]:
            return checking[-1]
        has_others = len(imports) < len(bindings)
        is_own = seen.home == module.name if seen else not isinstance(bindings[-1], Import | Variable)
        if not imports or (is_own and has_others):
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

    def _is_exported(self, module: Module, found: Import, exported: object, exists: bool) -> bool:
        if (module.name, found.name) in self._borrowed:
            return exists or found.attribute is not None
        if not exists:
            return False
        is_ours = found.origin.partition(".")[0] == module.name.partition(".")[0]
        is_listed = isinstance(exported, list | tuple) and found.name in exported
        # A package gathers names for its users; a module with `__all__` imports the rest for itself.
        may_gather = exported is None or module.location.is_package
        is_gathered = may_gather and is_ours and found.attribute is not None and found.name[0] != "_"
        return is_reexport(found) or is_listed or is_gathered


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


def _whole_imports(module: Module, imports: dict[str, Import], names: Names) -> Iterator[str]:
    """``import *``, and ``import a.b``, which makes ``b`` an attribute of ``a``."""
    yield from (f"from {origin} import *" for origin in module.star_imports)
    for name in filter(names.is_used, imports):
        for binding in module.bindings[name]:
            if isinstance(binding, Import) and isinstance(binding.statement, ast.Import):
                dotted = (alias.name for alias in binding.statement.names if not alias.asname)
                yield from (f"import {each}" for each in dotted if each.startswith(f"{name}."))
