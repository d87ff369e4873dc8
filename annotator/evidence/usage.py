"""What only one type allows: ``x.startswith(...)``, ``range(x)``, ``x()``."""

from __future__ import annotations

import ast
import re

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.flow import holds
from typewright.annotator.inference.needs import needs, supports
from typewright.annotator.inference.uses import reads_of, tests_of_slot, untouched_reads
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import parent
from typewright.types import Type
from typewright.types.printing import describe

# Anything else that is called may be a class or a model, of which `Callable` says too little.
_FUNCTION_NAME = re.compile(
    r"(?:^f|func|function|fn|callback|hook|handler|method|key|predicate|factory|op)_?$"
)
_TEXT_METHODS = frozenset(
    "startswith endswith lower upper strip lstrip rstrip splitlines rsplit encode casefold rpartition".split()
)


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    if slot.parameter is None or slot.parameter.is_variadic:
        return None
    wanted = knowledge.cached(needs, slot)
    found: Type | None = (
        types.STR
        if wanted & _TEXT_METHODS
        else types.CALLABLE
        if wanted == {"__call__"} and _FUNCTION_NAME.search(slot.name)
        else None
    )
    for read in knowledge.cached(untouched_reads, slot):
        found = found or _demanded(read)
    found = found or _only_branch(knowledge, slot)
    if found is None or not supports(knowledge, slot, found):
        return None
    return Proposal(found, f"the body uses it as only {describe(found)} allows")


def _only_branch(knowledge: Knowledge, slot: Slot) -> Type | None:
    """The class under whose ``isinstance`` test lies every use of the value."""
    handled = knowledge.cached(tests_of_slot, slot).handled
    match slot.function.node.body[bool(slot.function.docstring) :]:
        case [ast.If(ast.Call(ast.Name("isinstance"), [ast.Name(slot.name), _]), _, orelse)] if (
            len(handled) == 1
        ):
            reads = knowledge.cached(reads_of, slot)
            return None if any(holds(each, read) for each in orelse for read in reads) else handled[0]
    return None


def _demanded(read: ast.expr) -> Type | None:
    match parent(read):
        case ast.Call(ast.Name("range")) | ast.Slice():
            return types.INT
        case ast.Call(ast.Name("getattr" | "hasattr" | "setattr"), [_, name, *_]) if name is read:
            return types.STR
    return None
