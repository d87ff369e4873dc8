"""Handing a batch of examples to mypy or pyright, and tracing their errors back to the real files."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from typewright.checkers.diagnostics import Blocked, Diagnostic
from typewright.checkers.mypy.config import GLOBAL, read_mypy_config
from typewright.checkers.mypy.run import run_mypy
from typewright.checkers.pyright.config import read_pyright_config
from typewright.checkers.pyright.run import run_pyright
from typewright.checks.examples.batches import Batch, batches, is_installed
from typewright.checks.examples.model import Example
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.snippets.modules.model import PACKAGE, ExampleModule, Fault
from typewright.snippets.modules.package import write_package
from typewright.workspace.cache import digest
from typewright.workspace.workspace import Workspace
from typewright.workspace.writing import write_file

# Rules about a module's tidiness and its annotations, which say nothing about an example.
_NOT_FOR_EXAMPLES = """
    CallInDefaultInitializer ConstantRedefinition DuplicateImport ImplicitOverride InvalidStringEscapeSequence
    MissingParameterType MissingTypeArgument MissingTypeStubs PossiblyUnboundVariable PrivateImportUsage
    PrivateUsage Redeclaration UnknownArgumentType UnknownLambdaType UnknownMemberType UnknownParameterType
    UnknownVariableType UnnecessaryCast UnnecessaryComparison UnnecessaryContains UnnecessaryIsInstance
    Unreachable UntypedBaseClass UntypedClassDecorator UntypedFunctionDecorator UntypedNamedTuple
    UnusedCallResult UnusedClass UnusedExpression UnusedFunction UnusedImport UnusedVariable
    WildcardImportFromLibrary
""".split()
_ANY_MODULE = b"from typing import Any\n\ndef __getattr__(name: str) -> Any: ...\n"
_MAX_ATTEMPTS = 20
_UNKNOWN_TYPE = "var-annotated"


@dataclass
class Checked:
    """``failures`` are the files that stopped the checker. ``unchecked`` are the examples that did."""

    faults: dict[Example, list[Fault]] = field(default_factory=dict)
    failures: list[TypewrightError] = field(default_factory=list)
    unchecked: set[Example] = field(default_factory=set)
    error_lines: dict[Example, set[int]] = field(default_factory=dict)


def check(workspace: Workspace, examples: Iterable[Example]) -> Checked:
    """Every fault of each example, those that markers hide included."""
    checked = Checked()
    checker = workspace.settings.checker
    for number, batch in enumerate(batches(workspace, examples)):
        progress.stage(f"Checking {len(batch.examples)} examples with {checker}")
        cache = f"examples-{checker}-{number}"
        with workspace.cache.exclusive("example-modules") as folder:
            files = write_package(folder, (example.module for example in batch.examples))
            path = [_searchable(root, batch, folder) for root in batch.roots]
            errors: dict[Path, list[Diagnostic]] = {file: [] for file in files.values()}
            blockers: dict[Path, Diagnostic] = {}
            if checker == "mypy":
                found = _mypy(workspace, batch, list(errors), path, cache, blockers)
            else:
                found = _pyright(workspace, list(errors), path, cache)
        for item in found:
            if item.severity == "error" and item.path in errors:
                errors[item.path].append(item)
        for example in batch.examples:
            file = files[example.module.name]
            faults = [*example.module.broken, *_traced(example.module, errors[file])]
            if file in blockers:
                faults.append(_blocking_fault(example.module, blockers[file]))
                checked.unchecked.add(example)
            checked.faults[example] = sorted(set(faults))
            checked.error_lines[example] = {item.line for item in errors[file]}
        checked.failures += (_failure(item) for file, item in blockers.items() if file not in errors)
    return checked


def _traced(module: ExampleModule, errors: Iterable[Diagnostic]) -> list[Fault]:
    faults = [
        fault
        for item in errors
        for fault in module.faults(item.line, item.column, item.end_line, item.code, item.message)
    ]
    # mypy reports a missing `a.b` once more as a missing `a`.
    imports = {(each.line, each.column, each.code): each for each in faults if each.code.startswith("import")}
    # Where it rejects a call, it also asks for the type of the variable that gets the result.
    rejected = {each.line for each in faults if each.code != _UNKNOWN_TYPE}
    others = (each for each in faults if each.code != _UNKNOWN_TYPE or each.line not in rejected)
    return [*imports.values(), *(each for each in others if not each.code.startswith("import"))]


def _blocking_fault(module: ExampleModule, item: Diagnostic) -> Fault:
    line, column = module.position(item.line, item.column) or (module.subject.line, 1)
    return Fault(line, column, line, "syntax", f"mypy cannot read this example: {item.message}")


def _failure(item: Diagnostic) -> TypewrightError:
    cause = f"mypy cannot read this file, so examples take its names for Any: {item.message}"
    path = Path(os.path.realpath(item.path)) if "example-modules" in item.path.parts else item.path
    return TypewrightError(cause, path, item.line, item.column, "blocked")


def _searchable(root: Path, batch: Batch, folder: Path) -> Path:
    """mypy refuses site-packages on its search path, so installed packages are shown to it by links."""
    if not is_installed(root):
        return root
    names = sorted(name for name, home in batch.provided.items() if home == root)
    links = folder / f"installed-{digest(str(root))}"
    shutil.rmtree(links, ignore_errors=True)
    links.mkdir()
    for entry in (name + suffix for name in names for suffix in ("", ".py", ".pyi")):
        if (root / entry).exists():
            (links / entry).symlink_to(root / entry, target_is_directory=(root / entry).is_dir())
    return links


def _mypy(
    workspace: Workspace,
    batch: Batch,
    files: Sequence[Path],
    search_path: Sequence[Path],
    cache: str,
    blockers: dict[Path, Diagnostic],
) -> Sequence[Diagnostic]:
    """One file that mypy cannot read hides all the others, so it joins ``blockers`` and mypy runs again."""
    follows = read_mypy_config(workspace.root).option("follow_imports") in (None, "normal")
    overrides = {
        GLOBAL: {"follow_imports": "silent"} if follows else {},
        # With `follow_imports = skip` the project would be Any, and every example would pass.
        **{
            f"{name}.*": {"follow_imports": "silent", "ignore_errors": "True"}
            for name, root in batch.imported.items()
            if root is not None
        },
        f"{PACKAGE}.*": {"follow_imports": "normal", "ignore_errors": "False"},
    }
    stand_in = files[0].parent.parent / "any_module.py"
    while True:
        shadows = dict.fromkeys(blockers, stand_in)
        try:
            return run_mypy(
                workspace,
                files,
                cache=cache,
                search_path=search_path,
                overrides=overrides,
                shadows=shadows,
                keep_order=True,  # their names are hashes, which any edit would shuffle
            ).diagnostics
        except Blocked as blocked:
            first = blocked.diagnostics[0]
            if first.path in blockers or len(blockers) >= _MAX_ATTEMPTS or not first.path.is_file():
                raise
            for item in blocked.diagnostics:
                if item is first or (item.code == "syntax" and "async" not in item.message):
                    blockers.setdefault(item.path, item)
            write_file(stand_in, _ANY_MODULE)


def _pyright(
    workspace: Workspace, files: Sequence[Path], search_path: Sequence[Path], cache: str
) -> Sequence[Diagnostic]:
    settings: dict[str, object] = {f"report{rule}": "none" for rule in _NOT_FOR_EXAMPLES}
    settings["analyzeUnannotatedFunctions"] = True
    if read_pyright_config(workspace.root).options.get("typeCheckingMode") == "off":
        settings["typeCheckingMode"] = "standard"
    return run_pyright(workspace, files, cache=cache, search_path=search_path, settings=settings).diagnostics
