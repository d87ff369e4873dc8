"""The checkers by name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from typewright.checkers.mypy.run import Mypy
from typewright.checkers.protocol import Checker
from typewright.checkers.pyrefly import Pyrefly
from typewright.checkers.pyright.run import Pyright
from typewright.checkers.ty import Ty
from typewright.workspace.settings import CheckerName
from typewright.workspace.workspace import Workspace

_CHECKERS: Mapping[CheckerName, Callable[[Workspace], Checker]] = {
    "mypy": Mypy,
    "pyright": Pyright,
    "basedpyright": partial(Pyright, name="basedpyright"),
    "pyrefly": Pyrefly,
    "ty": Ty,
}


def open_checker(workspace: Workspace, name: CheckerName | None = None) -> Checker:
    """The named checker, or else the one that the settings choose. Nothing is started yet."""
    return _CHECKERS[name or workspace.settings.checker](workspace)


def configured_checkers(workspace: Workspace) -> list[Checker]:
    """Those that the project has a configuration for. They may not be installed."""
    checkers = [make(workspace) for make in _CHECKERS.values()]
    return [checker for checker in checkers if checker.config_path]
