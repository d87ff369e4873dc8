"""What pyrefly and ty have in common: a TOML configuration, and finding their own files."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from typewright.checkers.diagnostics import config_warning
from typewright.report.finding import Finding
from typewright.workspace import git
from typewright.workspace.files import PYTHON_SUFFIXES
from typewright.workspace.settings import CheckerName, read_toml, toml_table
from typewright.workspace.workspace import Workspace, upwards

_CONFIG_VARIABLES = {"pyrefly": "PYREFLY_CONFIG", "ty": "TY_CONFIG_FILE"}
_OWN_FILES = {"pyrefly": ("pyrefly.toml", ".pyrefly.toml"), "ty": ("ty.toml",)}


@dataclass(frozen=True)
class TomlConfig:
    path: Path | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def variables(self, name: CheckerName) -> dict[str, str]:
        """The checker runs in another folder than we do, or on a copy of the project."""
        return {_CONFIG_VARIABLES[name]: str(self.path)} if chosen_config(name) else {}


def chosen_config(name: CheckerName) -> Path | None:
    value = os.environ.get(_CONFIG_VARIABLES[name])
    return Path(os.path.abspath(value)) if value else None


def read_config(name: CheckerName, root: Path, path: Path | None = None) -> TomlConfig:
    """The given file, or the one that the checker's variable names, or else the nearest."""
    if chosen := path or chosen_config(name):
        options = read_toml(chosen)
        is_shared = chosen.name == "pyproject.toml"
        return TomlConfig(chosen, toml_table(toml_table(options, "tool"), name) if is_shared else options)
    for folder in upwards(root):
        for own in _OWN_FILES[name]:
            if os.path.isfile(path := folder / own):
                return TomlConfig(path, read_toml(path))
        if os.path.isfile(path := folder / "pyproject.toml"):
            tools = toml_table(read_toml(path), "tool")
            if name in tools:
                return TomlConfig(path, toml_table(tools, name))
    return TomlConfig()


def locator(folder: Path) -> Callable[[str], Path]:
    """Turns a path that a checker printed into ours. Checkers resolve links, as in macOS's ``/tmp``."""
    resolved = os.path.realpath(folder)

    @functools.cache
    def locate(name: str) -> Path:
        path = Path(os.path.normpath(folder / name))
        return folder / path.relative_to(resolved) if path.is_relative_to(resolved) else path

    return locate


def import_roots(workspace: Workspace, files: Sequence[Path]) -> list[Path]:
    """Where the packages that hold the files are imported from."""
    locations = map(workspace.layout.locate, files)
    return sorted({location.import_root for location in locations if "." in location.name})


def skipped_tracked_files(
    name: CheckerName, paths: Sequence[Path], checked: Sequence[Path]
) -> Iterator[Finding]:
    """git does not ignore a file that it tracks, but these checkers go by the patterns alone."""
    tracked = {file for path in paths if path.is_dir() for file in git.tracked_despite_patterns(path)}
    for file in sorted(tracked.difference(checked)):
        if file.suffix in PYTHON_SUFFIXES and file.is_file():
            yield config_warning(f"{name} skips this file: git tracks it, but it matches .gitignore", file)
