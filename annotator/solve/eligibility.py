"""Which functions a run leaves alone, and why."""

from __future__ import annotations

import ast

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.model.plan import Bare
from typewright.annotator.safety.readers import OffLimits
from typewright.index.bodies import parent
from typewright.index.symbols import Function

READ = "annotations are read"


class Eligibility:
    def __init__(self, knowledge: Knowledge, off_limits: OffLimits) -> None:
        self._knowledge = knowledge
        self._off_limits = off_limits
        self.converted: set[Function] = set()

    def obstacle(self, function: Function, *, for_comments: bool = False) -> Bare | None:
        """With ``for_comments``: only what keeps its type comments from becoming annotations."""
        if self._knowledge.settings.public_only and not self._knowledge.visibility.is_public(function):
            return Bare("private", "it is not public, and the run is for public functions only")
        if function.overloads and not for_comments:
            return Bare("overloaded", "its `@overload` signatures are its types")
        if function.has_type_comment and not (for_comments or function in self.converted):
            return Bare("type comment", "a `# type:` comment already gives its signature")
        if "no_type_check" in function.decorator_names:
            return Bare("no_type_check", "`@no_type_check` says that its annotations are not types")
        if _is_class_body_helper(function):
            return Bare("class helper", "its class's body calls it, and checkers would take it for a method")
        if reason := self._off_limits.compiled(function.module):
            return Bare("compiled", reason)
        reason = self._off_limits.reason(function)
        return Bare(READ, reason) if reason else None


def _is_class_body_helper(function: Function) -> bool:
    """As ``def binary(operator)`` is, beside ``add = binary("+")``: its first parameter is no ``self``."""
    owner = function.owner
    if owner is None or function.receiver is None or function.receiver.name in ("self", "cls"):
        return False
    is_decorator = any(function.name in method.decorator_names for method in owner.methods)
    holders = [(parent(use), use) for use in owner.body.loads.get(function.name, ())]
    return is_decorator or any(isinstance(call, ast.Call) and call.func is use for call, use in holders)
