"""Making the stubs pass type checkers where the library itself breaks their rules, as with overrides."""

from __future__ import annotations

import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from typewright.checkers.mypy.run import run_mypy
from typewright.runtime.probe import import_roots
from typewright.workspace.workspace import Workspace

# What is unknown stays bare, also for a project that checks strictly.
_MYPY = (
    "# mypy: allow-untyped-defs, allow-incomplete-defs, allow-any-generics, allow-subclassing-any",
    "# mypy: no-warn-unused-ignores",
)
_PYRIGHT = {
    re.compile(r"^ *class \w+[(\[]", re.MULTILINE): (
        "reportIncompatibleMethodOverride",
        "reportIncompatibleVariableOverride",
    ),
    re.compile(r"^ *@\S*overload$", re.MULTILINE): ("reportOverlappingOverload",),
    re.compile(r"^ *def __new__\(", re.MULTILINE): ("reportInconsistentConstructor",),
    re.compile(r"(?<!@staticmethod)\n +def \w+\(\s*+(?!self|cls)"): ("reportSelfClsParameterName",),
    re.compile(r"\bTypeVar\("): ("reportInvalidTypeVarUse",),
    re.compile(r"^from (?!collections\.)\w+\.", re.MULTILINE): ("reportPrivateImportUsage",),
}


def with_directives(stub: str) -> str:
    rules = [f"{rule}=false" for pattern, names in _PYRIGHT.items() if pattern.search(stub) for rule in names]
    lines = [*_MYPY, *([f"# pyright: {', '.join(rules)}"] if rules else [])]
    return "".join(f"{line}\n" for line in lines) + "\n" * bool(stub) + stub


def with_ignores(workspace: Workspace, stubs: Mapping[Path, str]) -> tuple[dict[Path, str], int]:
    """The stubs, by relative path, with a ``# type: ignore`` wherever mypy objects; and their number."""
    if not stubs:
        return {}, 0
    with workspace.cache.exclusive("stub-drafts") as folder:
        drafts = folder / "stubs"
        shutil.rmtree(drafts, ignore_errors=True)
        for path, stub in stubs.items():
            (drafts / path).parent.mkdir(parents=True, exist_ok=True)
            (drafts / path).write_text(stub, encoding="utf-8")
        # Away from the project's configuration, so that the same library gives the same stubs.
        (folder / "mypy.ini").write_text("[mypy]\nexplicit_package_bases = True\nfollow_imports = silent\n")
        settings = replace(workspace.settings, cache_dir=workspace.cache.root, source_roots=(drafts,))
        run = run_mypy(
            replace(workspace, root=folder, settings=settings),
            [drafts / path for path in stubs],
            cache="stub-check",
            search_path=[drafts, *import_roots(workspace)],
        )
    codes: dict[Path, dict[int, set[str]]] = {}
    for found in run.diagnostics:
        if found.severity == "error" and found.path.is_relative_to(drafts):
            codes.setdefault(found.path.relative_to(drafts), {}).setdefault(found.line, set()).add(found.code)
    marked = {path: _marked(stub, codes.get(path, {})) for path, stub in stubs.items()}
    return marked, sum(map(len, codes.values()))


def _marked(stub: str, codes: Mapping[int, set[str]]) -> str:
    lines = stub.split("\n")
    for number, found in codes.items():
        is_import = re.fullmatch(r"from \S+ import \(", lines[number - 1])
        # mypy objects to the first line of an import, and pyright to the name's own.
        for index in range(number - 1, lines.index(")", number) if is_import else number):
            lines[index] += f"  # type: ignore[{', '.join(sorted(found))}]"
    return "\n".join(lines)
