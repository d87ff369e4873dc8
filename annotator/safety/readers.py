"""The code whose annotations something reads or compiles, so that adding one changes the program.

Code that never touches annotations, nor hands a function to code that does, is harmless. The project's
readers are followed back to their input (``origins``), and a function forward into ``installed`` source.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from typewright.annotator.safety.calls import Calls
from typewright.annotator.safety.compilers import Compilers
from typewright.annotator.safety.declarations import Declarations, resolved_by_name, special_base
from typewright.annotator.safety.definitions import Step
from typewright.annotator.safety.installed.judge import Judge
from typewright.annotator.safety.origins import Origins
from typewright.annotator.safety.policy import Policy
from typewright.annotator.safety.protections import Protection, Protections, place
from typewright.annotator.safety.reflection import reflections
from typewright.annotator.safety.remembered import Readers, remembered_readers
from typewright.decorators.applied import Decorators
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Parameter, Scope
from typewright.report.finding import Finding, display_path
from typewright.report.text import counted
from typewright.workspace.workspace import Workspace


class ReaderCost(NamedTuple):
    """``name`` is as ``harmless-decorators`` takes it. ``is_certain``: it is known to read annotations."""

    name: str
    slots: int
    is_certain: bool


class OffLimits:
    def __init__(self, index: Index, workspace: Workspace) -> None:
        self._project, self._workspace = index, workspace
        # Here a third party's names stay as they are imported, which is how the settings have them.
        self._index = index.without_installed
        self._compilers = Compilers(workspace.root)

    def reason(self, scope: Scope) -> str | None:
        """Why a function's annotations, or those in the body of a class or a module, may be read."""
        protection = self._protections.of.get(scope)
        return protection.reason if protection else None

    def compiled(self, module: Module) -> str | None:
        """Why nothing in the file may change: Cython or mypyc compiles it."""
        return self._compilers.reason(module)

    def variables_reason(self, scope: Scope) -> str | None:
        """Why no variable annotation may be added directly in the scope's body."""
        if reason := self.compiled(scope.module) or self.reason(scope):
            return reason
        if not isinstance(scope, Class):
            return None
        if base := special_base(self._index, scope):
            return f"annotations have a meaning in a subclass of `{base}`"
        for ancestor in self._index.hierarchy.mro(scope):
            if ancestor in self._protections.roots:
                return f"it inherits from `{ancestor.name}`: {self.reason(ancestor)}"
        return None

    def costs(self, bare: Iterable[Function]) -> list[ReaderCost]:
        """The readers, dearest first. ``bare`` has a function once for each slot that was left for one."""
        protections = [self._protections.of[function] for function in bare]
        doubted = {each.reader for each in protections if not each.is_certain}
        counts = Counter(each.reader for each in protections)
        costs = (ReaderCost(name, count, name not in doubted) for name, count in counts.items())
        return sorted(costs, key=lambda cost: (-cost.slots, cost.name))

    def findings(self, targets: Iterable[Module]) -> list[Finding]:
        """One warning for each reader whose input cannot be traced, if it keeps any of the targets bare."""
        modules, findings = set(targets), []
        for name, (scope, line, offset, guessed) in self._protections.untraced.items():
            if count := sum(isinstance(each, Function) and each.module in modules for each in guessed):
                message = (
                    f"cannot trace whose annotations this reads, so it keeps {counted(count, 'function')} "
                    f'bare; if it reads none of yours, add "{name}" to `harmless-decorators`'
                )
                path = display_path(scope.module.path)
                column = scope.module.source.character_offset(line, offset) + 1
                findings.append(Finding(path, line, column, "warning", "untraced-reader", message))
        return findings

    @cached_property
    def _protections(self) -> Readers:
        return remembered_readers(self._project, self._workspace, self._search)

    def _search(self) -> Protections:
        """Finding them takes a look at the whole project, however little of it is to be annotated."""
        index, policy = self._index, Policy(self._index, self._workspace.settings)
        modules = [*index.mentions.modules, *index.context]
        decorators = Decorators(index, self._workspace.settings)
        judge = Judge(self._project, self._workspace.python)
        applied = [
            (definition, resolved_by_name(decorator, decorators.effects, policy, judge))
            for module in modules
            for definition in module.definitions()
            for decorator in decorators.applied_to(definition)
            if not policy.frees(definition.parent, decorator.node)
        ]
        decorated: dict[Parameter, list[Scope]] = {}
        for definition, decorator in applied:
            for parameter in decorator.effect.parameters:
                decorated.setdefault(parameter, []).append(definition)
        origins = Origins(index, decorators.effects, decorated)
        found = Protections(index, origins)
        declarations = Declarations(index, policy, origins, judge, found)
        calls = Calls(index, policy, origins, judge, found)
        for definition, decorator in applied:
            declarations.add_decorator(definition, decorator)
        for module in modules:
            for cls in module.classes:
                declarations.add_bases(cls)
            for scope in (each for each in module.scopes() if not policy.is_freed(each.full_name)):
                calls.add_all(scope)
            for scope, node, access in reflections(module):
                if not policy.is_freed(scope.full_name):
                    reason = f"the project reads its annotations ({place(scope, node)})"
                    protection = Protection(scope.full_name, reason)
                    found.add_input(Step(scope, node, access), protection)
            if "__annotations__" in module.source.text:
                for scope in (each for each in module.scopes() if "__annotations__" in each.body.loads):
                    holder = scope if isinstance(scope, Class) else module
                    found.add([holder], Protection(scope.full_name, "it reads its own `__annotations__`"))
        return found
