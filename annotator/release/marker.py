"""The ``py.typed`` marker, without which checkers ignore an installed package's annotations."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from typewright.annotator.release.wheel_filters import REMEDIES
from typewright.index.symbols import Module
from typewright.report.finding import display_path
from typewright.workspace.settings import read_toml, toml_table
from typewright.workspace.workspace import Workspace

MARKER = "py.typed"
_SETUPTOOLS_SHIPS_SINCE = 69
_BUILD_FILES = ("pyproject.toml", "setup.cfg", "setup.py", "meson.build")


def packages_of(workspace: Workspace, targets: Sequence[Module]) -> dict[Path, bool]:
    """The outermost regular package of each target, and whether the run covers all of it."""
    folders = filter(None, map(_outermost_package, targets))
    return {folder: any(map(folder.is_relative_to, workspace.paths)) for folder in folders}


def _outermost_package(module: Module) -> Path | None:
    """A namespace package is shared with other distributions, so the marker goes below it."""
    inside = [folder for folder in module.path.parents if module.location.import_root in folder.parents]
    return next((folder for folder in reversed(inside) if (folder / "__init__.py").is_file()), None)


def creation_patch(marker: Path) -> str:
    """Only git's form of a patch can create an empty file."""
    path = display_path(marker)
    return f"diff --git a/{path} b/{path}\nnew file mode 100644\nindex 0000000..e69de29\n"


def build_advice(workspace: Workspace, packages: Sequence[Path]) -> str | None:
    """What the build configuration still needs in order to ship the marker."""
    files = [path for name in _BUILD_FILES if (path := workspace.root / name).is_file()]
    if not files:
        return f"No build configuration was found: see that the wheel holds {MARKER}."
    system = toml_table(workspace.pyproject, "build-system")
    backend = str(system.get("build-backend", "setuptools")).partition(".")[0]
    if backend in REMEDIES:
        tools = toml_table(workspace.pyproject, "tool")
        if backend == "hatchling" and (own := workspace.root / "hatch.toml").is_file():
            tools = {"hatch": {**toml_table(tools, "hatch"), **read_toml(own)}}
        paths = (Path(os.path.relpath(folder / MARKER, workspace.root)).as_posix() for folder in packages)
        remedies = "; ".join(filter(None, (REMEDIES[backend](tools, path) for path in paths)))
        return f"The build settings leave {MARKER} out of the wheel: {remedies}." if remedies else None
    if any(MARKER.encode() in path.read_bytes() for path in files):
        return None
    if backend != "setuptools":
        return f"Have {backend} install {MARKER} with the package."
    required = re.search(r"setuptools\s*[>=~]=?\s*(\d+)", str(system.get("requires")))
    if required and int(required[1]) >= _SETUPTOOLS_SHIPS_SINCE:
        return None
    return (
        f"Before version {_SETUPTOOLS_SHIPS_SINCE}, setuptools leaves {MARKER} out of the wheel: require "
        f'"setuptools>={_SETUPTOOLS_SHIPS_SINCE}" in [build-system], or list it as package data of '
        f"{', '.join(folder.name for folder in packages)}."
    )
