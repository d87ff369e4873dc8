"""The ``py.typed`` marker, without which checkers ignore an installed package's annotations."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from typewright.index.symbols import Module
from typewright.report.finding import display_path
from typewright.workspace.settings import toml_table
from typewright.workspace.workspace import Workspace

MARKER = "py.typed"
# These put every file of a package in the wheel.
_SHIP_EVERYTHING = ("flit_core", "hatchling", "maturin", "pdm", "poetry", "scikit_build_core", "uv_build")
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
    if backend in _SHIP_EVERYTHING or any(MARKER.encode() in path.read_bytes() for path in files):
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
