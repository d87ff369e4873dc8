"""Which modules below a package are its library. Importing the others would run a program or its tests."""

from __future__ import annotations

from pathlib import Path

from typewright.runtime.signatures import is_spellable
from typewright.workspace.files import exclusion
from typewright.workspace.workspace import Workspace

_PROGRAMS = frozenset({"__main__", "conftest", "test", "tests"})
_SCRIPT_FOLDERS = frozenset({"benchmarks", "demo", "demos", "example", "examples", "samples", "scripts"})


def may_have_stub(name: str) -> bool:
    return is_spellable(name) and name not in _PROGRAMS


def is_left_out(workspace: Workspace, place: Path) -> bool:
    """Whether ``exclude`` covers a submodule. ``place`` is its folder, or its file less ``.py``."""
    file = place / "__init__.py" if place.is_dir() else place.with_name(f"{place.name}.py")
    is_excluded = exclusion(workspace)
    # Naming a package asks for it, even in an excluded folder such as a virtual environment.
    return is_excluded(file) and not is_excluded(place.with_name("__init__.py"))


def holds_scripts(place: Path) -> bool:
    return place.name in _SCRIPT_FOLDERS and place.is_dir()


def is_for_importing(workspace: Workspace, place: Path) -> bool:
    return may_have_stub(place.name) and not holds_scripts(place) and not is_left_out(workspace, place)
