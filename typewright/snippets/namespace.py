"""The names that an example may use without defining them."""

from __future__ import annotations

import ast
import builtins
import keyword
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from typewright.project.layout import ModuleLocation
from typewright.project.scopes import read_module
from typewright.project.source import read_source
from typewright.project.symbols import Import, Module, dotted_name, last_name
from typewright.project.workspace import Workspace
from typewright.report.errors import TypewrightError
from typewright.snippets.parsing import ANYTHING, syntax_error
from typewright.snippets.reads import local_names
from typewright.snippets.rebinding import LAST_RESULT, Names
from typewright.snippets.text import Line

_OF_EVERY_MODULE = frozenset({"__name__", "__doc__", "__file__", "__package__", "__spec__"})
_FIXTURE = "doctest_namespace"


@dataclass(frozen=True)
class Surroundings:
    """What a project gives its examples: code to run first, and a line of code that defines each name."""

    prelude: str = ""
    provided: Mapping[str, str] = field(default_factory=dict)
    isolated: bool = False


@dataclass(frozen=True)
class Home:
    """The module whose docstrings are read. Documents have none."""

    name: str = ""
    package: str = ""
    names: frozenset[str] = frozenset()
    has_star_import: bool = False

    @classmethod
    def of(cls, tree: ast.Module, location: ModuleLocation) -> Home:
        name = location.name if _is_importable(location.name) else ""
        package = name if location.is_package else name.rpartition(".")[0]
        names = local_names(tree.body)
        return cls(name, package, names - {"*"}, "*" in names)


def _is_importable(name: str) -> bool:
    return name != "__main__" and all(
        part.isidentifier() and not keyword.iskeyword(part) for part in name.split(".")
    )


def definitions(names: Names, home: Home, surroundings: Surroundings) -> Iterator[tuple[str, str, bool]]:
    """For each name that can be found: the name, its line of code, and whether that is only a guess."""
    top = home.name.partition(".")[0]
    for name in sorted(names.free.keys() - _OF_EVERY_MODULE):
        from_module = f"from {home.name} import {name}" if home.name else f"{name} = {ANYTHING}"
        is_builtin = name in vars(builtins) and name != LAST_RESULT
        if name in surroundings.provided:
            yield name, surroundings.provided[name], False
        elif is_builtin and (top in names.imported or top in names.free):
            continue  # written as a user's script, where `sum` is the built-in and `pkg.sum` the module's
        elif name == top and (home.package or name not in home.names):
            yield name, f"import {top}", False
        elif name in home.names:
            yield name, from_module, False
        elif name == LAST_RESULT:
            yield name, f"{name} = {ANYTHING}", False
        elif home.has_star_import and not names.has_star_import and not is_builtin:
            yield name, from_module, True


class Neighbourhood:
    """Reads each folder's ``conftest.py`` and Sphinx ``conf.py`` once, without running them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: dict[Path, Surroundings] = {}
        settings = workspace.settings
        if error := syntax_error([Line(text) for text in settings.prelude.split("\n")]):
            cause = f"setting `prelude` is not valid Python: {error[2]} in its line {error[0] + 1}"
            raise TypewrightError(cause, code="settings")
        self._outermost = Surroundings(settings.prelude, {}, settings.isolated)

    def around(self, folder: Path) -> Surroundings:
        if folder not in self._known:
            is_inside = self._workspace.root in folder.parents
            outer = self.around(folder.parent) if is_inside else self._outermost
            conftest, sphinx = (self._module(folder / name) for name in ("conftest.py", "conf.py"))
            provided = {**outer.provided, **dict(_provided(conftest) if conftest else ())}
            prelude = "\n".join(filter(None, [outer.prelude, _global_setup(sphinx) if sphinx else ""]))
            self._known[folder] = Surroundings(prelude, provided, outer.isolated)
        return self._known[folder]

    def _module(self, path: Path) -> Module | None:
        try:
            return read_module(read_source(path), self._workspace.layout.locate(path))
        except TypewrightError:
            return None


def _global_setup(sphinx: Module) -> str:
    for binding in sphinx.bindings.get("doctest_global_setup", ()):
        match getattr(binding, "value", None):
            case ast.Constant(str(code)):
                return code
    return ""


def _provided(conftest: Module) -> Iterator[tuple[str, str]]:
    if _FIXTURE not in conftest.source.text:
        return
    imports = {
        name: f"from {found.origin} import {found.attribute}" if found.attribute else f"import {found.origin}"
        for scope in conftest.scopes()
        for name, bindings in scope.bindings.items()
        for found in bindings[:1]
        if isinstance(found, Import) and _is_importable(found.origin)
    }
    if _is_importable(conftest.name):
        imports = {name: f"from {conftest.name} import {name}" for name in conftest.bindings} | imports
    for name, value in _fixture_entries(conftest.node):
        if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
            continue
        if isinstance(value, ast.Name) and value.id in imports:
            yield name, f"{imports[value.id]} as {name}"
            continue
        needed = []
        for node in ast.walk(value):
            if isinstance(node, ast.Name) and node.id in imports:
                needed.append(f"{imports[node.id]} as _tw_{name}_{node.id}")
                node.id = f"_tw_{name}_{node.id}"
            elif isinstance(node, ast.Name) and node.id not in vars(builtins):
                node.id = ANYTHING
        code = "; ".join([*needed, f"{name} = {ast.unparse(value)}"])
        yield name, f"{name} = {ANYTHING}" if "\n" in code or syntax_error([Line(code)]) else code


def _fixture_entries(tree: ast.Module) -> Iterator[tuple[object, ast.expr]]:
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Subscript(holder, ast.Constant(key))], value) if (
                last_name(holder) == _FIXTURE
            ):
                yield key, value
            case ast.Call(callee, arguments, keywords) if dotted_name(callee) == f"{_FIXTURE}.update":
                for argument in arguments:
                    if isinstance(argument, ast.Dict):
                        keys = (getattr(key, "value", None) for key in argument.keys)
                        yield from zip(keys, argument.values, strict=True)
                    keywords = [*keywords, *getattr(argument, "keywords", ())]
                yield from ((item.arg, item.value) for item in keywords)
