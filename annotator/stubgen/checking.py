"""Making the stubs pass type checkers where the library itself breaks their rules, as with overrides."""

from __future__ import annotations

import contextlib
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from typewright.annotator.stubgen.conditions import MAIN, Environment
from typewright.annotator.stubgen.conventions import exemptions
from typewright.checkers.diagnostics import Blocked, Diagnostic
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
_TEST = re.compile(r"^ *(?:el)?if .*sys\.(?:platform|version_info).*:$", re.MULTILINE)
_OLDEST_MINOR = 10  # that mypy can check for


def with_directives(stub: str) -> str:
    rules = [f"{rule}=false" for pattern, names in _PYRIGHT.items() if pattern.search(stub) for rule in names]
    lines = [*_MYPY, *([f"# pyright: {', '.join(rules)}"] if rules else [])]
    lines += [f"# ruff: noqa: {', '.join(exempt)}"] if (exempt := exemptions(stub)) else []
    return "".join(f"{line}\n" for line in lines) + "\n" * bool(stub) + stub


def mypy_errors(
    workspace: Workspace, stubs: Mapping[Path, str], running: Environment
) -> dict[Path, list[Diagnostic]]:
    """What mypy objects to in the stubs, by relative path, here and wherever they have other branches."""
    errors: dict[Path, list[Diagnostic]] = {path: [] for path in stubs}
    if not stubs:
        return errors
    with workspace.cache.exclusive("stub-drafts") as folder:
        drafts = folder / "stubs"
        shutil.rmtree(drafts, ignore_errors=True)
        for path, stub in stubs.items():
            (drafts / path).parent.mkdir(parents=True, exist_ok=True)
            (drafts / path).write_text(stub, encoding="utf-8")
        # Away from the project's configuration, so that the same library gives the same stubs.
        (folder / "mypy.ini").write_text("[mypy]\nexplicit_package_bases = True\nfollow_imports = silent\n")
        settings = replace(workspace.settings, cache_dir=workspace.cache.root, source_roots=(drafts,))

        def check(*flags: str) -> None:
            run = run_mypy(
                replace(workspace, root=folder, settings=settings),
                [drafts / path for path in stubs],
                cache="".join(["stub-check", *flags]),
                flags=flags,
                search_path=[drafts, *import_roots(workspace)],
            )
            for found in run.diagnostics:
                if found.severity == "error" and found.path.is_relative_to(drafts):
                    errors[found.path.relative_to(drafts)].append(found)

        check()
        for flag in _other_environments(stubs.values(), running):
            with contextlib.suppress(
                Blocked
            ):  # an installed library may use syntax that an older Python lacks
                check(flag)
    return errors


def _other_environments(stubs: Iterable[str], running: Environment) -> Iterator[str]:
    """A mypy flag for each main platform, and each range of versions, that the stubs' tests tell apart."""
    tests = "\n".join(test for stub in stubs for test in _TEST.findall(stub))
    platforms = {name if f'"{name}"' in tests else "": name for name in (*MAIN, running.platform)}
    yield from (f"--platform={name}" for name in platforms.values() if name != running.platform)
    limits = {int(minor) for minor in re.findall(r"\(3, (\d+)\)", tests)}
    minors = (*sorted(minor for minor in {_OLDEST_MINOR, *limits} if minor >= _OLDEST_MINOR), running.minor)
    versions = {sum(minor >= limit for limit in limits): minor for minor in minors}
    yield from (f"--python-version=3.{minor}" for minor in versions.values() if minor != running.minor)


def with_ignores(stub: str, errors: Iterable[Diagnostic]) -> str:
    codes: dict[int, set[str]] = {}
    for error in errors:
        codes.setdefault(error.line, set()).add(error.code)
    lines = stub.split("\n")
    for number, found in codes.items():
        is_import = re.fullmatch(r"from \S+ import \(", lines[number - 1])
        # mypy objects to the first line of an import, and pyright to the name's own.
        for index in range(number - 1, lines.index(")", number) if is_import else number):
            lines[index] += f"  # type: ignore[{', '.join(sorted(found))}]"
    return "\n".join(lines)
