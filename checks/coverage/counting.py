"""Counting slots: each parameter but ``self`` and ``cls``, and each return, of every ``def``."""

from __future__ import annotations

import ast
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from typewright.checks.coverage.usage import count_calls
from typewright.checks.coverage.vagueness import says_any
from typewright.checks.coverage.variables import VariableCoverage, variables_of
from typewright.decorators.applied import Decorator, Decorators
from typewright.index.context import context_files
from typewright.index.index import Index, build_index
from typewright.index.symbols import Function, Module
from typewright.index.visibility import Visibility
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.workspace.collector import collector_paused
from typewright.workspace.workspace import Workspace

RETURN = "return"
State = Literal["typed", "any", "hidden", "bare"]


class Counts(NamedTuple):
    """Slots by their state. All but the bare ones are annotated."""

    typed: int = 0
    any: int = 0
    hidden: int = 0
    bare: int = 0

    @property
    def slots(self) -> int:
        return sum(self)

    @property
    def annotated(self) -> int:
        return self.slots - self.bare

    @property
    def percent(self) -> float | None:
        """Rounded down, so that 100 means all. None where there is nothing to annotate."""
        return self.annotated * 10_000 // self.slots / 100 if self.slots else None

    def as_json(self) -> dict[str, object]:
        return {"percent": self.percent, "slots": self.slots, "annotated": self.annotated, **self._asdict()}


def total(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


class Use(NamedTuple):
    """How much the functions that have bare slots are used. The greatest is the one to annotate next."""

    is_public: bool = False
    calls: int = 0
    bare: int = 0


def total_use(uses: Iterable[Use]) -> Use:
    public, calls, bare = zip(Use(), *uses, strict=True)
    return Use(any(public), sum(calls), sum(bare))


@dataclass(frozen=True)
class FunctionCoverage:
    """``states`` is by parameter name, and ``RETURN``. ``hidden_by`` names its untyped decorators."""

    function: Function
    states: dict[str, State]
    hidden_by: tuple[str, ...]
    is_public: bool
    calls: int

    @cached_property
    def counts(self) -> Counts:
        return Counts(**Counter[str](self.states.values()))

    @property
    def use(self) -> Use:
        return Use(self.is_public, self.calls, self.counts.bare) if self.counts.bare else Use()

    @property
    def bare(self) -> list[str]:
        return [name for name, state in self.states.items() if state == "bare"]


@dataclass(frozen=True)
class ModuleCoverage:
    name: str
    module: Module
    functions: list[FunctionCoverage]
    variables: list[VariableCoverage]

    @cached_property
    def counts(self) -> Counts:
        return total(function.counts for function in self.functions)

    @cached_property
    def use(self) -> Use:
        return total_use(function.use for function in self.functions)

    @property
    def packages(self) -> list[str]:
        """The packages that it is in, from the outermost."""
        words = self.name.split(".")
        return [".".join(words[:end]) for end in range(1, len(words) + self.module.location.is_package)]


@dataclass(frozen=True)
class Coverage:
    """``failures`` are the files that could not be read, and ``left_out`` counts the tests and examples."""

    modules: list[ModuleCoverage]
    failures: list[TypewrightError]
    left_out: int

    @cached_property
    def counts(self) -> Counts:
        return total(module.counts for module in self.modules)

    @cached_property
    def packages(self) -> dict[str, tuple[Counts, Use]]:
        members: dict[str, list[ModuleCoverage]] = {}
        for module in self.modules:
            for package in module.packages:
                members.setdefault(package, []).append(module)
        return {
            package: (total(each.counts for each in inside), total_use(each.use for each in inside))
            for package, inside in sorted(members.items())
        }

    @property
    def functions(self) -> list[FunctionCoverage]:
        return [function for module in self.modules for function in module.functions]

    @property
    def variables(self) -> list[VariableCoverage]:
        return [variable for module in self.modules for variable in module.variables]


def count_slots(
    workspace: Workspace, files: Sequence[Path], *, public_only: bool = False, with_calls: bool = False
) -> Coverage:
    """A module that has a stub beside it is counted by the stub, which is all that a checker reads."""
    chosen = {stub if (stub := file.with_suffix(".pyi")).is_file() else file for file in files}
    with collector_paused():
        index = build_index(_with_unnamed_context(workspace, chosen), chosen, context=True)
        calls = count_calls(index) if with_calls else Counter()
        decorators, visibility = Decorators(index, workspace.settings), Visibility(index)
        modules = []
        for module in progress.tracked("Counting slots", [m for m in index.modules if m.path in chosen]):
            in_order = sorted(module.functions, key=lambda function: function.node.lineno)
            functions = [
                FunctionCoverage(
                    each, *_states(index, decorators, each), visibility.is_public(each), calls[each.full_name]
                )
                for each in in_order
            ]
            variables = list(variables_of(index, module))
            if public_only:
                functions = [each for each in functions if each.is_public]
                variables = [
                    each for each in variables if visibility.is_public_variable(each.owner, each.name)
                ]
            modules.append(ModuleCoverage(_module_name(workspace, module), module, functions, variables))
    failures = [failure for failure in index.failures if failure.path in chosen]
    return Coverage(modules, failures, len(chosen) - len(modules) - len(failures))


def _with_unnamed_context(workspace: Workspace, files: set[Path]) -> Workspace:
    """A path that holds only tests or examples asks for them to be counted."""
    context = context_files(replace(workspace, paths=(workspace.root,)), files)
    for path in workspace.paths:
        inside = {file for file in files if file.is_relative_to(path)} if path.is_dir() else {path}
        if inside <= context:
            context -= inside
    return replace(workspace, settings=replace(workspace.settings, context=tuple(context)))


def _module_name(workspace: Workspace, module: Module) -> str:
    """Without an ``__init__.py``, the folder's name is still what tells ``a/util.py`` from ``b/util.py``."""
    folder, roots = module.location.import_root, workspace.settings.source_roots
    is_in_package = module.path.parent != folder
    if is_in_package or folder in roots or not folder.is_relative_to(workspace.root):
        return module.name
    parts = folder.relative_to(workspace.root).parts
    inside = itertools.takewhile(lambda part: part != "src" and part.isidentifier(), reversed(parts))
    return ".".join([*reversed(list(inside)), module.name])


def _states(
    index: Index, decorators: Decorators, function: Function
) -> tuple[dict[str, State], tuple[str, ...]]:
    """The state of each slot, and the untyped decorators."""
    hidden_by = tuple(_full_name(index, function, decorator) for decorator in decorators.hiding(function))

    def state(annotation: ast.expr | None) -> State:
        if annotation is None:
            return "bare"
        if hidden_by:
            return "hidden"
        return "any" if says_any(index, function.parent, annotation) else "typed"

    states = {parameter.name: state(parameter.node.annotation) for parameter in function.arguments}
    return {**states, RETURN: state(function.node.returns)}, hidden_by


def _full_name(index: Index, function: Function, decorator: Decorator) -> str:
    node = decorator.node
    return (
        index.qualified(function.parent, node.func if isinstance(node, ast.Call) else node) or decorator.name
    )
