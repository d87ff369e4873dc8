"""Which functions a run leaves alone, and which of them belong to a library's public interface."""

from __future__ import annotations

import re

from typewright.annotator.guards.readers import OffLimits
from typewright.annotator.knowledge import Knowledge
from typewright.annotator.plan import Bare
from typewright.project.symbols import Function

_TYPE_COMMENT = re.compile(r"#\s*type:(?!\s*ignore\b)")


class Eligibility:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._off_limits = OffLimits(knowledge.index, knowledge.settings)

    def obstacle(self, function: Function) -> Bare | None:
        if self._knowledge.settings.public_only and not self._knowledge.visibility.is_public(function):
            return Bare("private", "it is not public, and the run is for public functions only")
        if function.overloads:
            return Bare("overloaded", "its `@overload` signatures are its types")
        if _has_type_comment(function):
            return Bare("type comment", "a `# type:` comment already gives its signature")
        if "no_type_check" in function.decorator_names:
            return Bare("no_type_check", "`@no_type_check` says that its annotations are not types")
        reason = self._off_limits.reason(function)
        return Bare("annotations are read", reason) if reason else None


def _has_type_comment(function: Function) -> bool:
    first = function.node.body[0].lineno
    header = function.module.source.lines[function.node.lineno - 1 : max(first - 1, function.node.lineno)]
    return any(_TYPE_COMMENT.search(line) for line in header)
