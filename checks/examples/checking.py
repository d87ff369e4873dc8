"""Handing a batch of examples to the checker, and tracing its errors back to the real files."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from typewright.checkers.diagnostics import Diagnostic
from typewright.checkers.protocol import Checker, ExampleFiles
from typewright.checks.examples.batches import Batch, batches, is_installed
from typewright.checks.examples.model import Example
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.snippets.code.markers import tagged
from typewright.snippets.modules.model import PACKAGE, ExampleModule, Fault
from typewright.snippets.modules.package import write_package
from typewright.workspace.cache import digest
from typewright.workspace.files import PYTHON_SUFFIXES, walk
from typewright.workspace.workspace import Workspace

_UNKNOWN_TYPE = "var-annotated"


@dataclass
class Checked:
    """``failures`` are the files that stopped the checker. ``unchecked`` are the examples that did."""

    faults: dict[Example, list[Fault]] = field(default_factory=dict)
    failures: list[TypewrightError] = field(default_factory=list)
    unchecked: set[Example] = field(default_factory=set)
    error_lines: dict[Example, set[int]] = field(default_factory=dict)


def check(workspace: Workspace, checker: Checker, examples: Iterable[Example]) -> Checked:
    """Every fault of each example, those that markers hide included."""
    checked = Checked()
    for number, batch in enumerate(batches(workspace, examples)):
        progress.stage(f"Checking {len(batch.examples)} examples with {checker.name}")
        cache = f"examples-{checker.name}-{number}"
        with workspace.cache.exclusive("example-modules") as folder:
            files = write_package(folder, (example.module for example in batch.examples))
            path = [_searchable(root, batch, folder) for root in batch.roots]
            imported = {name: root / name for name, root in batch.imported.items() if root is not None}
            errors: dict[Path, list[Diagnostic]] = {file: [] for file in files.values()}
            run = checker.check_examples(ExampleFiles(list(errors), PACKAGE, path, imported), cache=cache)
        blockers = run.unreadable
        for item in run.diagnostics:
            if item.severity == "error" and item.path in errors:
                errors[item.path].append(replace(item, code=tagged(checker.name, item.code)))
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
            _link(root / entry, links / entry)
    return links


def _link(real: Path, link: Path) -> None:
    try:
        link.symlink_to(real, target_is_directory=real.is_dir())
    except OSError:  # Windows lets only some users make links
        for file in walk(real, (*PYTHON_SUFFIXES, "py.typed")):
            (copy := link / file.relative_to(real)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, copy)
