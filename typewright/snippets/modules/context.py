"""The context of a folder's examples, from the settings, ``conftest.py`` and Sphinx's ``conf.py``."""

from __future__ import annotations

import ast
import builtins
import contextlib
import keyword
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from typewright.index.scopes import read_module
from typewright.index.symbols import Import, Module, dotted_name, last_name
from typewright.report.errors import TypewrightError
from typewright.snippets.code.lines import ANYTHING, Line
from typewright.snippets.code.parsing import syntax_error
from typewright.snippets.modules.implicit_names import ExampleContext, is_importable
from typewright.snippets.modules.sphinx import global_setup, is_project, sphinx_folders
from typewright.workspace.files import PYTHON_SUFFIXES, walk
from typewright.workspace.source import read_bytes, read_source
from typewright.workspace.workspace import Workspace

_FIXTURE = "doctest_namespace"


class ContextLoader:
    """Reads each folder's ``conftest.py`` and Sphinx ``conf.py`` once, without running them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: dict[Path, ExampleContext] = {}
        settings = workspace.settings
        if error := syntax_error([Line(text) for text in settings.prelude.split("\n")]):
            cause = f"setting `prelude` is not valid Python: {error[2]} in its line {error[0] + 1}"
            raise TypewrightError(cause, settings.file, code="settings")
        self._outermost = ExampleContext(settings.prelude, {}, settings.isolated)

    def around(self, folder: Path) -> ExampleContext:
        if folder not in self._known:
            root = self._workspace.layout.import_root(folder)
            is_inside = self._workspace.root in folder.parents or root in folder.parent.parents
            outer = self.around(folder.parent) if is_inside else self._outermost
            alias = _usual_alias(folder) if root == folder.parent else outer.alias
            conftest = self._module(folder / "conftest.py")
            provided = {**outer.provided, **dict(_provided(conftest) if conftest else ())}
            setup = self._setup(folder) or outer.setup
            self._known[folder] = replace(outer, provided=provided, alias=alias, setup=setup)
        return self._known[folder]

    def _setup(self, folder: Path) -> str:
        """A project's ``docs/conf.py`` also serves the docstrings and the README, which Sphinx pulls in."""
        is_top = folder == self._workspace.root or is_project(folder)
        confs = (
            self._module(each / "conf.py") for each in (folder, *(sphinx_folders(folder) if is_top else ()))
        )
        return next(filter(None, (global_setup(conf.node) for conf in confs if conf)), "")

    def _module(self, path: Path) -> Module | None:
        try:
            return read_module(read_source(path), self._workspace.layout.locate(path))
        except TypewrightError:
            return None


def _usual_alias(package: Path) -> str:
    """A package whose examples say ``import pkg as pk`` expects its readers to know ``pk``."""
    pattern = re.compile(rb">>> import %b as ([A-Za-z]\w*)" % re.escape(os.fsencode(package.name)))
    uses: Counter[bytes] = Counter()
    with contextlib.suppress(TypewrightError):
        for file in walk(package, PYTHON_SUFFIXES):
            with contextlib.suppress(TypewrightError):
                uses.update(pattern.findall(read_bytes(file)))
    return max(sorted(uses), key=uses.__getitem__, default=b"").decode()


def _provided(conftest: Module) -> Iterator[tuple[str, str]]:
    if _FIXTURE not in conftest.source.text:
        return
    imports = {
        name: f"from {found.origin} import {found.attribute}" if found.attribute else f"import {found.origin}"
        for scope in conftest.scopes()
        for name, bindings in scope.bindings.items()
        for found in bindings[:1]
        if isinstance(found, Import) and is_importable(found.origin)
    }
    if is_importable(conftest.name):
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
