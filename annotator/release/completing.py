"""Finishes a plan: each slot that may have a type gets one, and what a package imports is exported."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import COMPLETE, RETURN, Confidence, Decision, Plan, Slot
from typewright.annotator.solve.planner import Planner
from typewright.annotator.solve.proxies import PROXY, proxy_variables
from typewright.index.symbols import Import, Module
from typewright.types import ANY, NONE

_RETURN_NOTHING = ("__init__", "__init_subclass__")
_NEVER_EXPORTED = ("__future__", "typing", "typing_extensions")


class CompletingPlanner(Planner):
    """``Any`` is planned like any type, so that verification sees the bodies that it makes mypy read."""

    def plan(self, corrections: Corrections) -> Plan:
        plan = super().plan(corrections)
        for slot in [slot for slot in (*plan.bare, *corrections.slots()) if self._may_fill(slot)]:
            decision = plan.decisions.get(slot)
            verdict = corrections.withdrawal(slot, decision) if decision else plan.bare.get(slot)
            if verdict is None:
                continue
            type_ = NONE if slot.name == RETURN and slot.function.name in _RETURN_NOTHING else ANY
            plan.decisions[slot] = Decision(type_, COMPLETE, verdict.reason, Confidence.HIGH)
            plan.bare.pop(slot, None)
        if self.knowledge.settings.variables:
            proxies = (each for m in self.targets for each in proxy_variables(self.knowledge.index, m))
            fresh = (each for each in proxies if each not in corrections.variables)
            plan.variables.update({each: PROXY for each in fresh if self._allows(each, ANY)})
        editable = (
            module
            for module in self.targets
            if self.selection.has(module) and not self.off_limits.compiled(module)
        )
        exports = {m: frozenset(e for e in implicit_exports(m) if e.name == e.attribute) for m in editable}
        plan.exports = {module: found for module, found in exports.items() if found}
        return plan

    def _may_fill(self, slot: Slot) -> bool:
        """Strict checkers want types on overloaded functions too, although nothing else plans them."""
        function = slot.function
        if slot in self.knowledge.slots.previous or not self.selection.has_slot(slot):
            return False
        if not function.overloads:
            return slot in self.knowledge.slots.open
        is_wanted = not self.knowledge.settings.public_only or self.knowledge.visibility.is_public(function)
        is_wanted = is_wanted and function.module in self.targets and self.selection.has(function)
        return is_wanted and not function.has_type_comment and not self.off_limits.variables_reason(function)


def implicit_exports(module: Module) -> Iterator[Import]:
    """What an ``__init__.py`` imports for its users, in a way that strict checkers take for private.

    That is each public name of its own package, and each other one that it makes no use of.
    """
    if not module.location.is_package or module.exports is not None or module.stub:
        return
    package = module.name.partition(".")[0]
    names = [node for node in ast.walk(module.node) if isinstance(node, ast.Name)]
    used, deleted = {each.id for each in names}, {each.id for each in names if isinstance(each.ctx, ast.Del)}
    for each in module.imports:
        if each.scope is not module or not each.attribute or each.for_checking_only:
            continue
        is_explicit = any(alias.name == alias.asname == each.name for alias in each.statement.names)
        if is_explicit or (each.name.startswith("_") and not each.name.endswith("__")):
            continue
        is_for_users = each.origin.partition(".")[0] == package or each.name not in used
        if is_for_users and each.origin not in _NEVER_EXPORTED and each.name not in deleted:
            yield each
