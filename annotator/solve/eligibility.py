"""Which functions a run leaves alone, and why."""

from __future__ import annotations

import functools

from typewright.annotator.inference.knowledge import Knowledge
from typewright.annotator.model.plan import Bare
from typewright.annotator.render.headers import has_type_comment, may_have_type_comments
from typewright.annotator.safety.readers import OffLimits
from typewright.index.symbols import Function


class Eligibility:
    def __init__(self, knowledge: Knowledge, off_limits: OffLimits) -> None:
        self._knowledge = knowledge
        self._off_limits = off_limits
        self._may_have_type_comments = functools.cache(may_have_type_comments)

    def obstacle(self, function: Function) -> Bare | None:
        if self._knowledge.settings.public_only and not self._knowledge.visibility.is_public(function):
            return Bare("private", "it is not public, and the run is for public functions only")
        if function.overloads:
            return Bare("overloaded", "its `@overload` signatures are its types")
        if self._may_have_type_comments(function.module) and has_type_comment(function):
            return Bare("type comment", "a `# type:` comment already gives its signature")
        if "no_type_check" in function.decorator_names:
            return Bare("no_type_check", "`@no_type_check` says that its annotations are not types")
        reason = self._off_limits.reason(function)
        return Bare("annotations are read", reason) if reason else None
