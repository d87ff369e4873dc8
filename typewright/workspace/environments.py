"""Where the project's packages may be installed. Under pre-commit, that is not where ``VIRTUAL_ENV`` says."""

from __future__ import annotations

import os
import shutil
from pathlib import Path


def likely_environments(root: Path) -> list[Path]:
    """The active environment, then the project's ``.venv``; under pre-commit, then the Python on ``PATH``."""
    active = os.environ.get("VIRTUAL_ENV")
    if not active:
        return [root / ".venv"]
    if not _belongs_to_hook(Path(active)):
        return [Path(active), root / ".venv"]
    # pre-commit has replaced the variable, but what was active still leads the rest of PATH.
    folders = [Path(folder) for folder in os.get_exec_path() if not _belongs_to_hook(Path(folder).parent)]
    homes = [folder.parent for folder in folders if shutil.which("python", path=folder)][:1]
    return [*filter(_is_virtual, homes), root / ".venv", *homes]


def _belongs_to_hook(environment: Path) -> bool:
    return any(os.path.exists(environment / name) for name in (".install_state_v1", ".install_state_v2"))


def _is_virtual(home: Path) -> bool:
    return os.path.exists(home / "pyvenv.cfg") or str(home) == os.environ.get("CONDA_PREFIX")
