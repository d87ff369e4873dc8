"""Whether the project's demand for test coverage would count the lines that only checkers read."""

from __future__ import annotations

import configparser
import re
from collections.abc import Iterator, Mapping

from typewright.workspace.settings import toml_table
from typewright.workspace.workspace import Workspace

GUARD = "if TYPE_CHECKING:"
_SECTIONS = {".coveragerc": "report", "setup.cfg": "coverage:report", "tox.ini": "coverage:report"}


def coverage_advice(workspace: Workspace) -> str | None:
    """coverage.py passes over such blocks by default, but ``exclude_lines`` replaces its defaults."""
    for name, options in _report_options(workspace):
        if "fail_under" in options and "exclude_lines" in options:
            if any(_matches_guard(each) for each in _patterns(options)):
                return None
            return f"Add `{GUARD}` to `exclude_lines` in {name}: no test runs it, and `fail_under` counts it."
    return None


def _report_options(workspace: Workspace) -> Iterator[tuple[str, Mapping[str, object]]]:
    for name, section in _SECTIONS.items():
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            parser.read(workspace.root / name, "utf-8")
        except (configparser.Error, UnicodeError):
            continue
        if section in parser:
            yield name, parser[section]
    yield "pyproject.toml", toml_table(workspace.pyproject, "tool", "coverage", "report")


def _patterns(options: Mapping[str, object]) -> Iterator[str]:
    for key in ("exclude_lines", "exclude_also"):
        given = options.get(key, "")
        yield from filter(None, map(str, given if isinstance(given, list) else str(given).splitlines()))


def _matches_guard(pattern: str) -> bool:
    try:
        return bool(re.search(pattern, GUARD))
    except re.error:
        return False
