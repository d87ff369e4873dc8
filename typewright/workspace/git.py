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


def run(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    """Run git on the repository around the folder. Raises ``OSError`` if there is no git."""
    variables = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    if not any(os.path.exists(each / ".git") for each in (folder, *folder.resolve().parents)):
        # A repository that is kept apart from its work tree is found by nothing else.
        variables |= {
            name: os.path.abspath(os.environ[name]) for name in _HOOK_VARIABLES if name in os.environ
        }
    command = ["git", "-c", "core.quotePath=true", *arguments]
    return subprocess.run(command, cwd=folder, env=variables, stdin=subprocess.DEVNULL, capture_output=True)


def _list_files(folder: Path, *options: str) -> frozenset[Path] | None:
    try:
        done = run(folder, "ls-files", "-z", *options)
    except OSError:
        return None
    names = filter(None, done.stdout.split(b"\0"))
    return None if done.returncode else frozenset(folder / os.fsdecode(name) for name in names)
