"""Which module a file is: flat, ``src/`` and namespace layouts."""

from __future__ import annotations

import itertools
import os
import re
from dataclasses import dataclass
from pathlib import Path

_SOURCE_FOLDER = "src"
_FILES_SAMPLED = 200


@dataclass(frozen=True)
class ModuleLocation:
    """``import_root`` is the folder that must be on ``sys.path`` for ``name`` to import."""

    name: str
    import_root: Path
    is_package: bool

    @property
    def top_level(self) -> Path:
        """The folder of the enclosing top-level package; it does not exist for a lone module."""
        return self.import_root / self.name.partition(".")[0]


class Layout:
    def __init__(self, project_root: Path, source_roots: tuple[Path, ...] = ()) -> None:
        self._project_root = project_root
        self._source_roots = source_roots
        self._roots: dict[Path, Path] = {}

    def locate(self, path: Path) -> ModuleLocation:
        return location_under(self.import_root(path.parent), path)

    def import_root(self, folder: Path) -> Path:
        if folder not in self._roots:
            self._roots[folder] = self._find_root(folder)
        return self._roots[folder]

    def _find_root(self, folder: Path) -> Path:
        if folder in self._source_roots or not folder.name.removesuffix("-stubs").isidentifier():
            return folder
        if not _has_init(folder) and (
            folder == self._project_root
            or not (self._project_root in folder.parents or _has_init(folder.parent))
        ):
            return folder
        outer = self.import_root(folder.parent)
        if outer != folder.parent or _has_init(folder) or outer in self._source_roots:
            return outer
        if folder.name == _SOURCE_FOLDER:
            return folder
        is_namespace = (
            outer.name == _SOURCE_FOLDER or folder.name.endswith("-stubs") or _imports_itself(folder)
        )
        return outer if is_namespace else folder


def location_under(root: Path, path: Path) -> ModuleLocation:
    parts = path.relative_to(root).with_suffix("").parts
    is_package = parts[-1] == "__init__" and len(parts) > 1
    name = ".".join(parts[:-1] if is_package else parts)
    return ModuleLocation(re.sub(r"^(\w+)-stubs\b", r"\1", name), root, is_package)


def _has_init(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py") or os.path.isfile(folder / "__init__.pyi")


def _imports_itself(folder: Path) -> bool:
    """Whether the code in a folder without ``__init__.py`` treats that folder as a package."""
    try:
        children = [re.escape(name.removesuffix(".py")) for name in os.listdir(folder)]
    except OSError:
        return False
    if folder.name in children:  # a project named after its package
        return False
    name, inner = re.escape(folder.name), "|".join(children)
    absolute = re.compile(rf"^\s*(?:from|import) {name}(?:\.| import )(?:{inner})\b", re.MULTILINE)
    files = (Path(at, file) for at, _, names in os.walk(folder) for file in names if file.endswith(".py"))
    for path in itertools.islice(files, _FILES_SAMPLED):
        try:
            text = path.read_text("latin-1") if path.is_file() else ""
        except OSError:
            continue
        depth = len(path.relative_to(folder).parts)
        if absolute.search(text) or re.search(rf"^\s*from \.{{{depth}}}[\w ]", text, re.MULTILINE):
            return True
    return False
