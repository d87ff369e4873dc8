"""What git says about a folder's files."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

# git sets these for its hooks, where they are right only at the top of the work tree.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def ignored_paths(folder: Path) -> frozenset[Path] | None:
    """The untracked files and folders that git ignores below the folder; None where git cannot say."""
    return _list_files(folder, "--others", "--ignored", "--exclude-standard", "--directory")


def tracked_files(folder: Path) -> frozenset[Path]:
    return _list_files(folder, "--cached") or frozenset()


def tracked_despite_patterns(folder: Path) -> frozenset[Path]:
    """The tracked files that match an ignore pattern: tools that only read the patterns skip them."""
    return _list_files(folder, "--cached", "--ignored", "--exclude-standard") or frozenset()


def _list_files(folder: Path, *options: str) -> frozenset[Path] | None:
    variables = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    try:
        command = ["git", "ls-files", "-z", *options]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return frozenset(folder / os.fsdecode(name) for name in done.stdout.split(b"\0") if name)
