"""Finding the files that a document includes."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from typewright.snippets.code.blocks import Include, Reason
from typewright.snippets.modules.sphinx import sphinx_folders
from typewright.workspace.files import exclusion
from typewright.workspace.source import read_document
from typewright.workspace.workspace import Workspace

# The file has Python's own YAML tags. Only candidates are needed, so the words after a key will do.
_VALUE = r":(.*(?:\n\s*- +[^\s:]+\s*$)*)"
_BASE_PATHS = re.compile(rf"\bbase_path{_VALUE}", re.MULTILINE)
_TAG_FOLDERS = re.compile(rf"\b(?:docs|include)_dir{_VALUE}", re.MULTILINE)


class IncludeError(Exception):
    """Why an include shows nothing that can be checked."""

    def __init__(self, cause: str, reason: Reason = Reason.INCLUDE_MISSING) -> None:
        super().__init__(cause, reason)
        self.cause, self.reason = cause, reason


def find_included(workspace: Workspace, document: Path, include: Include) -> list[Path]:
    """A file outside the project is never read, as its text could end up in a public log."""
    root, is_excluded = Path(os.path.realpath(workspace.root)), exclusion(workspace)
    bases = list(_base_folders(workspace, document, include)) if "\0" not in include.path else []
    is_outside = "://" in include.path
    for base in bases:
        paths = _matches(workspace, base, include.path, is_pattern=include.syntax == "tag")
        if left_out := include.options.get("exclude"):
            paths -= {at for each in bases for at in _matches(workspace, each, left_out, is_pattern=True)}
        if paths and all(Path(os.path.realpath(path)).is_relative_to(root) for path in paths):
            if wanted := sorted(path for path in paths if not is_excluded(path)):
                return wanted
            raise IncludeError("is excluded", Reason.INCLUDE_EXCLUDED)
        is_outside |= bool(paths)
    if is_outside:
        raise IncludeError("lies outside the project, and is never read", Reason.INCLUDE_OUTSIDE)
    if bases and is_excluded(_joined(bases[0], include.path)):  # such as a file that the build generates
        raise IncludeError("is excluded", Reason.INCLUDE_EXCLUDED)
    raise IncludeError("does not exist")


def _joined(base: Path, name: str) -> Path:
    return Path(os.path.normpath(base / name.lstrip("/")))


def _matches(workspace: Workspace, base: Path, name: str, *, is_pattern: bool) -> set[Path]:
    path = _joined(base, name)
    if os.path.isfile(path):
        return {path}
    if not is_pattern or not path.is_relative_to(workspace.root):
        return set()
    names = glob.glob(name.lstrip("/"), root_dir=base, recursive=True)
    return set(filter(os.path.isfile, (_joined(base, each) for each in names)))


def _base_folders(workspace: Workspace, document: Path, include: Include) -> Iterator[Path]:
    """Where the path may start, the likeliest first. Extensions differ, and settings can move it."""
    above = [folder for folder in document.parents if folder.is_relative_to(workspace.root)]
    if include.syntax in ("literalinclude", "include"):
        # Sphinx starts at the page, and a file outside its folder is only ever a part of a page inside.
        sources = [folder for folder in above if (folder / "conf.py").is_file()]
        yield from sources if include.path.startswith("/") else ()
        yield from above
        yield from () if sources else sphinx_folders(workspace.root)
        return
    is_tag = include.syntax == "tag"
    if is_tag and include.path.startswith(("./", "../")):
        yield document.parent
    for config in (folder / name for folder in above for name in ("mkdocs.yml", "mkdocs.yaml")):
        if config.is_file():
            listed = " ".join((_TAG_FOLDERS if is_tag else _BASE_PATHS).findall(read_document(config).text))
            yield from (config.parent / word for word in re.findall(r"[\w.][\w./-]*", listed))
            yield from [config.parent / "docs"] if is_tag else ()
            yield config.parent
    yield from above
