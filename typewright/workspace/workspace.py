"""Where a run takes place: the project's root, its settings, its interpreter and its cache."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from typewright.report.errors import TypewrightError
from typewright.workspace.cache import CACHE_FOLDER, Cache
from typewright.workspace.environments import likely_environments
from typewright.workspace.layout import Layout
from typewright.workspace.settings import Settings, load_settings, read_toml, with_flags

StrPath = str | os.PathLike[str]
_ROOT_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", "mypy.ini", ".mypy.ini", "pyrightconfig.json")
_REPOSITORY_MARKERS = (".git", ".hg")


@dataclass(frozen=True)
class Workspace:
    """``paths`` are the absolute paths to work on: those given, or else the working folder."""

    root: Path
    paths: tuple[Path, ...]
    settings: Settings
    python: Path

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.settings.cache_dir or self.root / CACHE_FOLDER)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.root, self.settings.source_roots)

    @cached_property
    def pyproject(self) -> Mapping[str, Any]:
        path = self.root / "pyproject.toml"
        return read_toml(path) if path.is_file() else {}


def as_list(paths: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def open_workspace(
    paths: StrPath | Iterable[StrPath] = (),
    *,
    config: StrPath | None = None,
    python: StrPath | None = None,
    **flags: Any,
) -> Workspace:
    """Find the project around the paths. ``flags`` that are not None win over the settings of that name."""
    targets = tuple(dict.fromkeys(Path(os.path.abspath(path)) for path in as_list(paths))) or (Path.cwd(),)
    for target in targets:
        if not os.path.exists(target):
            raise TypewrightError("no such file or folder", target)
    start = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in targets]))
    root = _project_root(start)
    settings = with_flags(_settings(root, config), **flags)
    return Workspace(root, targets, settings, _interpreter(python or settings.python, root))


def _upwards(start: Path) -> Iterator[Path]:
    """The folder and those above it, as far as the top of its repository."""
    for folder in (start, *start.parents):
        yield folder
        if _holds(folder, _REPOSITORY_MARKERS):
            return


def _holds(folder: Path, names: Iterable[str]) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def _project_root(start: Path) -> Path:
    # A package may have a module called setup.py; that does not make it a project.
    outside = [folder for folder in _upwards(start) if not _holds(folder, ["__init__.py"])]
    for folder in outside:
        if _holds(folder, (*_ROOT_MARKERS, *_REPOSITORY_MARKERS)):
            return folder
    return Path.cwd() if Path.cwd() in outside else next(iter(outside), start)


def _settings(root: Path, config: StrPath | None) -> Settings:
    if config is not None:
        path = Path(os.path.abspath(config))
        settings = load_settings(path)
        if settings is None and path.name != "pyproject.toml":
            raise TypewrightError("has no [tool.typewright] table", path, code="settings")
        return settings or Settings(path.parent)
    for folder in _upwards(root):
        if (folder / "pyproject.toml").is_file() and (settings := load_settings(folder / "pyproject.toml")):
            return settings
    return Settings(root)


def _interpreter(chosen: StrPath | None, root: Path) -> Path:
    # Never resolved: following a virtual environment's link would leave the environment.
    if chosen is not None:
        found = _python_of(Path(chosen)) or shutil.which(chosen)
        if found is None:
            raise TypewrightError(f"{os.fspath(chosen)}: no such Python interpreter")
        return Path(os.path.abspath(found))
    for environment in likely_environments(root):
        if python := _python_of(environment):
            return Path(os.path.abspath(python))
    return Path(sys.executable)


def _python_of(environment: Path) -> Path | None:
    candidates = (environment / "bin" / "python", environment / "Scripts" / "python.exe")
    return next((path for path in candidates if os.path.isfile(path)), None)
