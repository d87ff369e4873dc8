"""Finds a project's tests and examples, which are read as callers and never edited."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from typewright.report.errors import TypewrightError
from typewright.workspace.files import walk
from typewright.workspace.source import read_bytes
from typewright.workspace.workspace import Workspace

_FOLDERS = frozenset({"test", "tests", "testing", "example", "examples"})
_DOCUMENTED_EXAMPLES = ("doc/examples", "docs/examples")
# Inside a package these names are often library code: `django.test`, `numpy.testing`.
_AMBIGUOUS_FOLDERS = frozenset({"test", "testing", "example"})
_TEST_FILE = re.compile(r"(test_.*|.*_test|tests)\.py")


def context_files(workspace: Workspace, project_files: Iterable[Path]) -> set[Path]:
    """Those beside the project's files and among them, but for any named as a path to work on."""
    places = workspace.settings.context
    if places is None:
        places = tuple(_usual_places(workspace, list(project_files)))
    elif missing := [place for place in places if not os.path.exists(place)]:
        raise TypewrightError("no such file or folder, named by the setting `context`", missing[0])
    found = set()
    for place in places:
        named = [path for path in workspace.paths if path.is_relative_to(place)]
        found |= {file for file in walk(place, (".py",)) if not any(map(file.is_relative_to, named))}
    return found


def _usual_places(workspace: Workspace, files: list[Path]) -> Iterator[Path]:
    def in_project(folders: Iterable[Path]) -> set[Path]:
        above = {level for folder in folders for level in (folder, *folder.parents)}
        return {folder for folder in above if folder.is_relative_to(workspace.root)}

    for folder in in_project({file.parent for file in files}):
        is_package = os.path.isfile(folder / "__init__.py")
        for path in folder.iterdir():
            if path.name in _FOLDERS and path.is_dir():
                is_ambiguous = is_package and path.name in _AMBIGUOUS_FOLDERS
                if not is_ambiguous or any(map(_is_test_file, path.iterdir())):
                    yield path
            elif path.name == "conftest.py" or _is_test_file(path):
                yield path
    yield from filter(os.path.isdir, (workspace.root / name for name in _DOCUMENTED_EXAMPLES))


def _is_test_file(path: Path) -> bool:
    """The name is not enough: ``aiohttp/test_utils.py`` and ``jinja2/tests.py`` are library code."""
    if not _TEST_FILE.fullmatch(path.name):
        return False
    try:
        data = read_bytes(path)
    except TypewrightError:
        return False
    is_in_package = os.path.isfile(path.with_name("__init__.py"))
    uses_runner = re.search(rb"^\s*(import|from) .*(pytest|unittest|TestCase)", data, re.MULTILINE)
    has_tests = b"def test" in data
    return has_tests and (not is_in_package or path.name != "tests.py" or uses_runner is not None)
