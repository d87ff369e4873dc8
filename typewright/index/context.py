"""Finds a project's tests and examples, which are read as callers and never edited."""

from __future__ import annotations

import ast
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from typewright.index.symbols import Module, Role
from typewright.report.errors import TypewrightError
from typewright.workspace.files import PYTHON_SUFFIXES, walk
from typewright.workspace.source import read_bytes
from typewright.workspace.workspace import Workspace

_FOLDERS = frozenset({"test", "tests", "testing", "example", "examples"})
_DOCUMENTED_EXAMPLES = ("doc/examples", "docs/examples")
# For packages these names are often library code: `django.test`, `numpy.testing`.
_AMBIGUOUS_FOLDERS = frozenset({"test", "testing", "example"})
_TEST_FILE = re.compile(r"(test_.*|.*_test|tests)\.py")
_IMPORTS_RUNNER = re.compile(rb"^\s*(import|from) .*(pytest|unittest|TestCase)", re.MULTILINE)


def context_files(workspace: Workspace, project_files: Iterable[Path]) -> set[Path]:
    """Those beside the project's files and among them, but for any named as a path to work on."""
    places = workspace.settings.context
    if places is None:
        places = tuple(_usual_places(workspace, project_files))
    elif missing := [place for place in places if not os.path.exists(place)]:
        raise TypewrightError("no such file or folder, named by the setting `context`", missing[0])
    found = set()
    for place in places:
        named = [path for path in workspace.paths if path.is_relative_to(place)]
        found |= {file for file in _files_in(place) if not any(map(file.is_relative_to, named))}
    return found


def dependent_files(workspace: Workspace) -> set[Path]:
    """Those of the code that is named as using the project."""
    found = set()
    for place in workspace.dependents:
        if not os.path.exists(place):
            raise TypewrightError("no such file or folder, named by --context", place)
        if inside := [path for path in workspace.paths if path.resolve().is_relative_to(place.resolve())]:
            raise TypewrightError("is to be annotated, but --context says that it is never edited", inside[0])
        if not (files := set(walk(place, PYTHON_SUFFIXES))):
            raise TypewrightError("has no .py or .pyi files, and is named by --context", place)
        found |= files
    return found


def _files_in(place: Path) -> list[Path]:
    try:
        return list(walk(place, PYTHON_SUFFIXES))
    except TypewrightError:  # an unreadable folder of tests only hides some callers
        return []


def _usual_places(workspace: Workspace, files: Iterable[Path]) -> Iterator[Path]:
    """Looks in each folder that leads to a file of the project."""
    folders = {level for folder in {file.parent for file in files} for level in (folder, *folder.parents)}
    for folder in (folder for folder in folders if folder.is_relative_to(workspace.root)):
        yield from filter(_is_context, folder.glob("*"))
    yield from (workspace.root / name for name in _DOCUMENTED_EXAMPLES)


def _is_context(path: Path) -> bool:
    if path.name not in _FOLDERS:
        return path.name == "conftest.py" or _is_test_file(path)
    if path.name in _AMBIGUOUS_FOLDERS and _is_package(path.parent):
        return any(map(_is_test_file, path.glob("*.py")))  # it may have a `tests` of its own, further down
    if path.name in _AMBIGUOUS_FOLDERS and _is_package(path):
        return any(map(_is_test_file, _files_in(path)))
    return True


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py")


def _is_test_file(path: Path) -> bool:
    """The name is not enough: ``aiohttp/test_utils.py`` and ``jinja2/tests.py`` are library code."""
    try:
        data = read_bytes(path) if _TEST_FILE.fullmatch(path.name) else b""
    except TypewrightError:
        return False
    is_doubtful = path.name == "tests.py" and _is_package(path.parent)
    return b"def test" in data and not (is_doubtful and _IMPORTS_RUNNER.search(data) is None)


def adopt_imported_context(modules: list[Module], project_files: set[Path]) -> None:
    """What the project's own code imports is its own code, whatever the folder is called."""
    candidates = {each.name: each for each in modules if each.is_context and each.path in project_files}
    own = [module for module in modules if not module.is_context]
    for module in own:  # grows as it goes
        for name in _imported_names(module):
            for package in itertools.accumulate(name.split("."), "{}.{}".format):
                if found := candidates.pop(package, None):
                    found.role = Role.PROJECT
                    own.append(found)


def _imported_names(module: Module) -> Iterator[str]:
    yield from module.star_imports
    for each in module.imports:
        if isinstance(each.statement, ast.Import):
            yield from (alias.name for alias in each.statement.names)
        else:
            yield from (each.origin, f"{each.origin}.{each.attribute}")
