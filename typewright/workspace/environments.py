"""Finding the project's interpreter. Under pre-commit, that is not where ``VIRTUAL_ENV`` says."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from typewright.report.errors import TypewrightError

PythonOrigin = Literal["chosen", "found", "typewright"]
"""Named by a flag or setting; found in one of the project's environments; or our own, for want of one."""
# As in a virtual environment on Unix and on Windows, and in a conda environment on Windows.
_INTERPRETERS = ("bin/python", "Scripts/python.exe", "python.exe")


def find_interpreter(
    chosen: str | os.PathLike[str] | None, homes: Sequence[Path]
) -> tuple[Path, PythonOrigin]:
    """``homes`` are the folders that may hold the project's ``.venv``, nearest first."""
    # Never resolved: following a virtual environment's link would leave the environment.
    if chosen is not None:
        found = _python_of(Path(chosen)) or shutil.which(chosen)
        if found is None:
            raise TypewrightError(f"{os.fspath(chosen)}: no such Python interpreter")
        return Path(os.path.abspath(found)), "chosen"
    for environment in _likely_environments(homes):
        if python := _python_of(environment):
            return Path(os.path.abspath(python)), "found"
    return Path(sys.executable), "typewright"


def _python_of(environment: Path) -> Path | None:
    return next(filter(os.path.isfile, (environment / name for name in _INTERPRETERS)), None)


def _likely_environments(homes: Sequence[Path]) -> list[Path]:
    names = dict.fromkeys([os.environ.get("UV_PROJECT_ENVIRONMENT") or ".venv", ".venv"])
    local = [home / name for name in names for home in homes]
    active, conda = (
        [Path(value)] if (value := os.environ.get(name)) else [] for name in ("VIRTUAL_ENV", "CONDA_PREFIX")
    )
    # conda activates `base` in every shell, so that says less about the project than its .venv does.
    others = [*local, *conda] if os.environ.get("CONDA_DEFAULT_ENV") == "base" else [*conda, *local]
    if not any(map(_belongs_to_hook, active)):
        return [*active, *others]
    # pre-commit has replaced the variable, but what was active still leads the rest of PATH.
    folders = [Path(folder) for folder in os.get_exec_path() if not _belongs_to_hook(Path(folder).parent)]
    on_path = [folder.parent for folder in folders if shutil.which("python", path=folder)][:1]
    return [*(home for home in on_path if os.path.exists(home / "pyvenv.cfg")), *others, *on_path]


def _belongs_to_hook(environment: Path) -> bool:
    return any(os.path.exists(environment / name) for name in (".install_state_v1", ".install_state_v2"))
