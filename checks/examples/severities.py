"""Whether a fault is an error. A fragment leaves names to its reader, and modules such as ``myapp`` too."""

from __future__ import annotations

import re
import sys
from functools import cached_property

from typewright.checks.examples.batches import project_roots
from typewright.checks.examples.model import Example
from typewright.snippets.modules.model import UNDEFINED_NAME_CODES, Fault
from typewright.workspace.search_path import search_path
from typewright.workspace.settings import UndefinedNames
from typewright.workspace.workspace import Workspace

_UNDEFINED_CODES = frozenset(UNDEFINED_NAME_CODES.values())
_UNTYPED_CODES = frozenset({"import-untyped", "pyrefly:untyped-import"})
_MISSING_MODULE_CODES = _UNTYPED_CODES | {
    "import",
    "import-not-found",
    "reportMissingImports",
    "pyrefly:missing-import",
    "ty:import-not-found",
    "ty:unresolved-import",
}
_FIRST_QUOTED = re.compile(r"""["`]([^"`]+)["`]""")


def undefined_name(fault: Fault) -> str | None:
    """mypy also calls ``pkg.Missing`` in an annotation an undefined name, but that is a wrong attribute."""
    found = _FIRST_QUOTED.search(fault.message) if fault.code in _UNDEFINED_CODES else None
    return found[1] if found and found[1].isidentifier() else None


def missing_module(fault: Fault) -> str | None:
    """The top-level package of an import that the checker has no types for."""
    found = _FIRST_QUOTED.search(fault.message) if fault.code in _MISSING_MODULE_CODES else None
    return found[1].partition(".")[0] if found else None


class Severities:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def of(self, example: Example, fault: Fault) -> UndefinedNames:
        settings = self._workspace.settings
        if fault.code.rpartition(":")[2] in settings.disable_codes:
            return "ignore"
        is_fragment = any(first <= fault.line <= last for first, last in example.module.fragments)
        if undefined_name(fault) or (is_fragment and self._is_foreign_import(example, fault)):
            return settings.undefined_names or ("warning" if is_fragment else "error")
        return "error"

    def _is_foreign_import(self, example: Example, fault: Fault) -> bool:
        """A wrong part of a package that exists is an error. So is the project's own, or all would pass."""
        name = missing_module(fault)
        if not name or name in self._own_packages:
            return False
        roots = project_roots(self._workspace, example.path.parent)
        if any((root / name).is_dir() or (root / f"{name}.py").is_file() for root in roots):
            return False
        return fault.code in _UNTYPED_CODES or name not in self._installed

    @cached_property
    def _own_packages(self) -> set[str]:
        """Also those in a layout that needs ``source-roots``, such as ``python/pkg``."""
        root = self._workspace.root
        return {file.parent.name for depth in (1, 2) for file in root.glob(f"{'*/' * depth}__init__.py")}

    @cached_property
    def _installed(self) -> set[str]:
        folders = (folder for folder in search_path(self._workspace.python) if folder.is_dir())
        return {*sys.stdlib_module_names, *(entry.name for folder in folders for entry in folder.iterdir())}
