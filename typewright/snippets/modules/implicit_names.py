"""The names that an example may use without defining them."""

from __future__ import annotations

import ast
import builtins
import keyword
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from typewright.snippets.code.lines import ANYTHING, Line
from typewright.snippets.modules.exports import Export, usable_exports
from typewright.snippets.modules.reads import local_names
from typewright.snippets.modules.rebinding import LAST_RESULT, Names
from typewright.workspace.layout import ModuleLocation

_IMPLICIT = re.compile(r"__\w+__|reveal_type|reveal_locals|_tw_\w+")
_DOTTED_NAME = re.compile(r"\w+(?:\.\w+)+")
# Taken as Any, these would make a field of what is none. They are reported as undefined all the same.
_FIELD_MARKERS = {
    **{name: f"import {name}" for name in ("typing", "dataclasses")},
    "ClassVar": "from typing import ClassVar",
    **{name: f"from dataclasses import {name}" for name in ("InitVar", "KW_ONLY")},
}
_WORD = re.compile(r"\w+")
_STAR_IMPORT = re.compile(r"\bimport\s*\*")
_OF_EVERY_MODULE = frozenset({"__name__", "__doc__", "__file__", "__package__", "__spec__"})


@dataclass(frozen=True)
class ExampleContext:
    """What a project gives its examples.

    Attributes:
        prelude: Code that runs first.
        provided: A line of code that defines each name.
        isolated: Blocks do not share their names.
        alias: The short name by which the package's own examples import it.
        modules: The project's modules, whose top-level names a document sees. Docstrings have none.
        exports: The names that the project's packages export. Docstrings have none.
        setup: Sphinx's ``doctest_global_setup``. It runs before the prelude.
    """

    prelude: str = ""
    provided: Mapping[str, str] = field(default_factory=dict)
    isolated: bool = False
    alias: str = ""
    modules: tuple[str, ...] = ()
    exports: Mapping[str, Export] = field(default_factory=dict)
    setup: str = ""


@dataclass(frozen=True)
class HostModule:
    """The module whose docstrings are read. Documents have none.

    ``hides_package`` says that one of its names is its top package's, and stands for something else.
    """

    name: str = ""
    package: str = ""
    names: frozenset[str] = frozenset()
    star_imports: tuple[str, ...] = ()
    imported: frozenset[str] = frozenset()
    classes: frozenset[str] = frozenset()
    hides_package: bool = False

    @classmethod
    def of(cls, tree: ast.Module, location: ModuleLocation) -> HostModule:
        name = location.name if is_importable(location.name) else ""
        package = name if location.is_package else name.rpartition(".")[0]
        names = local_names(tree.body)
        nodes = list(at_top_level(tree))
        imported = local_names(node for node in nodes if isinstance(node, ast.alias))
        classes = frozenset(node.name for node in nodes if isinstance(node, ast.ClassDef))
        froms = (node for node in nodes if isinstance(node, ast.ImportFrom))
        stars = tuple(ast.unparse(node) for node in froms if node.names[0].name == "*")
        plain = (each for node in nodes if isinstance(node, ast.Import) for each in node.names)
        modules = local_names(each for each in plain if each.asname in (None, each.name))
        hides_package = name.partition(".")[0] in names - modules
        return cls(name, package, names - {"*"}, stars, imported, classes, hides_package)


def at_top_level(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, ast.expr | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield from at_top_level(child)


def is_importable(name: str) -> bool:
    return name != "__main__" and all(
        part.isidentifier() and not keyword.iskeyword(part) for part in name.split(".")
    )


def opening_code(code: Iterable[Line], host: HostModule, context: ExampleContext) -> Iterator[str]:
    """What runs before an example. The later wins: Sphinx's setup, the module, pytest, the prelude."""
    yield context.setup
    if context.setup:
        words = {word for line in code for word in _WORD.findall(line.text)}
        if _STAR_IMPORT.search(context.setup):
            yield "\n".join(host.star_imports)
            words -= vars(builtins).keys()
        else:
            words &= set(_WORD.findall(context.setup))
        own = {name: f"from {host.name} import {name}" for name in words & host.names if host.name}
        yield "\n".join(line for name, line in sorted({**own, **context.provided}.items()) if name in words)
    yield context.prelude


def namesake_homes(host: HostModule, context: ExampleContext) -> dict[str, str]:
    """For each package, the module from which an example may have a function of the same name."""
    top = host.name.partition(".")[0]
    if top and host.star_imports and top not in host.names and top not in context.provided:
        return {top: host.name}
    return {name: name for name, export in context.exports.items() if name == export.package}


def definitions(
    tree: ast.Module,
    names: Names,
    subject: str,
    host: HostModule,
    context: ExampleContext,
    *,
    is_fragment: bool,
) -> Iterator[tuple[str, str, bool]]:
    """For each name that can be found: the name, its line of code, and whether that is only a guess."""
    top = host.name.partition(".")[0]
    means_package = top in names.free and not host.hides_package
    is_script = top in names.imported or means_package or context.alias in names.free
    exports = {} if names.has_star_import else usable_exports(tree, context.exports)
    for name in sorted(names.free.keys() - _OF_EVERY_MODULE):
        from_module = f"from {host.name} import {name}" if host.name else f"{name} = {ANYTHING}"
        is_builtin = name in vars(builtins) and name != LAST_RESULT
        if name in context.provided:
            yield name, context.provided[name], False
        elif name in context.modules and not is_builtin:
            yield name, f"import {name}", False
        elif name in exports:
            yield name, f"from {exports[name]} import {name}", True
        elif name == context.alias and top and (name in host.imported or name not in host.names):
            yield name, f"import {top} as {name}", False  # inside the package, it may be a part of it
        elif is_builtin and is_script:
            continue  # written as a user's script, where `sum` is the built-in and `pkg.sum` the module's
        elif name == top and means_package:
            yield name, f"import {top}", False
        elif name in host.names:
            yield name, from_module, False
        elif name == "self" and (owner := _owner(subject, host)):
            imported = f"from {host.name} import {subject.partition('.')[0]} as _tw_Self"
            yield name, f"{imported}; self: {owner} = {ANYTHING}", False
        elif name == LAST_RESULT:
            yield name, f"{name} = {ANYTHING}", False
        elif host.star_imports and not names.has_star_import and not is_builtin:
            yield name, from_module, True
        elif is_fragment and not (names.has_star_import or is_builtin or _IMPLICIT.fullmatch(name)):
            # A failed import makes it Any. mypy narrows all undefined names as if they were one.
            real = _FIELD_MARKERS.get(name)
            yield (
                name,
                f"{real}; from . import {name} as _tw_{name}" if real else f"from . import {name}",
                True,
            )


def submodules(code: Iterable[Line], names: Names, context: ExampleContext) -> list[str]:
    """A document that leaves out ``import pkg`` also leaves out ``import pkg.part``."""
    packages = names.free.keys() & context.modules
    words = (word for line in code if packages for word in _DOTTED_NAME.findall(line.text))
    paths = (word.split(".") for word in words if word.partition(".")[0] in packages)
    prefixes = {".".join(path[:end]) for path in paths for end in range(2, len(path) + 1)}
    return sorted(prefixes.intersection(context.modules))


def _owner(subject: str, host: HostModule) -> str:
    """What ``self`` is in the docstring of a class or of its member. A nested class's is not followed."""
    outermost, *inner = subject.split(".")
    if not host.name or outermost not in host.classes:
        return ""
    return "_tw_Any" if len(inner) > 1 else "_tw_Self"
