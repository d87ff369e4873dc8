"""The standard type that a parameter's uses point to: ``x.split("/")``, ``x << 8``, ``for each in x``."""

from __future__ import annotations

import ast
import re

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.inference.flow import holds
from typewright.annotator.inference.parameters.arrivals import arrivals
from typewright.annotator.inference.parameters.checks import tests_of_slot, unchecked_reads
from typewright.annotator.inference.parameters.implied import as_manager, implied_by_all
from typewright.annotator.inference.parameters.needs import is_only_tried, is_truth_test, needs
from typewright.annotator.inference.parameters.reads import all_reads, reads_of
from typewright.annotator.inference.parameters.uses import Access, Demand, uses_of
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import parent
from typewright.index.symbols import Scope
from typewright.types import Type
from typewright.types.printing import describe
from typewright.types.widening import MUTABLE_MAPPING, SEQUENCES

# Beside arrays, anything else that is called may be a model, of which `Callable` says too little.
_FUNCTION_NAME = re.compile(
    r"(?:^f|func|function|fn|callback|hook|handler|method|key|predicate|factory|op)_?$"
)
_OF_A_SEQUENCE = frozenset({"__contains__", "__getitem__", "__iter__", "__len__"})
_STREAMS = {
    "read": types.Named("_typeshed", "SupportsRead"),
    "write": types.Named("_typeshed", "SupportsWrite"),
}
# The first of these that has every attribute used, if one of its telling attributes is among them.
_BY_ATTRIBUTES = (
    (types.MAPPING, {"items", "keys", "values"}),
    (MUTABLE_MAPPING, {"setdefault", "popitem", "items", "keys"}),
    (types.DICT, {"setdefault", "popitem", "items", "keys"}),
    (types.LIST, {"append", "extend", "insert", "sort"}),
    (types.SET, {"discard", "difference_update"}),
    (
        types.special("IO"),
        {"readline", "readlines", "writelines", "seek", "tell", "fileno", "isatty", "flush"},
    ),
)


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    if slot.parameter is None or slot.parameter.is_variadic:
        return None
    tested = [each for each in knowledge.cached(tests_of_slot, slot).handled if each != types.NONE]
    if tested:
        rest = implied_by_all(knowledge, ((slot.function, r) for r in unchecked_reads(knowledge, slot)))
        found = types.union([rest, *tested]) if rest and rest not in tested else _only_branch(knowledge, slot)
    else:
        found = implied_by_all(knowledge, knowledge.cached(all_reads, slot))
    return Proposal(found, f"the body uses it as only {describe(found)} allows") if found else None


def in_outline(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """What says less than any other evidence would: a loop, a call, a test of its truth."""
    if slot.parameter is None or slot.parameter.is_variadic:
        return None
    if set(knowledge.cached(tests_of_slot, slot).handled) - {types.NONE}:
        return None
    found = _outline(knowledge, slot)
    return Proposal(found, f"the body uses it as {describe(found)}") if found else None


def _outline(knowledge: Knowledge, slot: Slot) -> Type | None:
    wanted, reads = knowledge.cached(needs, slot), knowledge.cached(all_reads, slot)
    if reads and all(is_only_tried(read) for _, read in reads):
        return None
    if "__call__" in wanted:
        is_function = not knowledge.operations.may_hold_arrays(slot.function) or _FUNCTION_NAME.search(
            slot.name
        )
        return types.CALLABLE if is_function else None
    for kind, telling in _BY_ATTRIBUTES:
        cls = knowledge.annotations.class_of(kind)
        if cls and wanted & telling and all(knowledge.index.member(cls, name) for name in wanted):
            is_changed = kind == types.MAPPING and any(_is_assigned_to(read) for _, read in reads)
            return MUTABLE_MAPPING if is_changed else kind
    if len(wanted) == 1 and (protocol := _STREAMS.get(min(wanted))):
        return protocol.of(_written(knowledge, slot)) if _is_only_called(knowledge, slot) else None
    if reads and all(_is_a_key(knowledge, *each) for each in reads):
        return types.abstract("Hashable")
    uses = uses_of(knowledge, slot)
    if not uses.attributes and (manager := as_manager(read for _, read in reads)):
        return manager
    if uses.access is Access.ITERATE:
        return types.ITERABLE
    if uses.access is Access.READ and {"__iter__", "__len__"} <= uses.attributes <= _OF_A_SEQUENCE:
        is_sequence = any(types.is_a(each.type, *SEQUENCES) for each in arrivals(knowledge, slot))
        return types.SEQUENCE if is_sequence else None
    if uses.demand is Demand.SHOWN:
        return types.OBJECT
    used = [read for _, read in reads if not isinstance(parent(read), ast.Assign)]
    is_flag = bool(used) and all(is_truth_test(read) and not _is_given_out(read) for read in used)
    is_flag &= uses.demand is not Demand.USED  # a copy of it may be put to other uses
    return (
        types.BOOL
        if is_flag and slot.name not in VAGUE_NAMES and len(reads) >= len(knowledge.cached(reads_of, slot))
        else None
    )


def _is_only_called(knowledge: Knowledge, slot: Slot) -> bool:
    """Whether the value goes nowhere that may need more of it than its one method."""
    reads = [read for _, read in knowledge.cached(all_reads, slot)]
    return all(
        isinstance(parent(r), ast.Attribute | ast.Assign | ast.Compare) or is_truth_test(r) for r in reads
    )


def _written(knowledge: Knowledge, slot: Slot) -> Type:
    """``str`` or ``bytes``, where ``write`` is given one."""
    methods = ((scope, parent(read)) for scope, read in knowledge.cached(all_reads, slot))
    calls = (
        (scope, parent(each)) for scope, each in methods if each and getattr(each, "attr", "") == "write"
    )
    given = {
        knowledge.infer(s, call.args[0]) for s, call in calls if isinstance(call, ast.Call) and call.args
    }
    texts = [each for each in (types.STR, types.BYTES) if each in given]
    return texts[0] if len(texts) == 1 else types.ANY


def _is_a_key(knowledge: Knowledge, scope: Scope, read: ast.expr) -> bool:
    match parent(read):
        case ast.Dict(keys):
            return read in keys
        case ast.Set() | ast.Call(ast.Name("hash")):
            return True
        case ast.Compare(key, [ast.In() | ast.NotIn()], [holder]) | ast.Call(
            ast.Attribute(holder, "add" | "discard"), [key, *_]
        ):
            return key is read and types.is_a(knowledge.infer(scope, holder), types.SET)
    return False


def _is_assigned_to(read: ast.expr) -> bool:
    return isinstance(outer := parent(read), ast.Subscript) and not isinstance(outer.ctx, ast.Load)


def _is_given_out(read: ast.expr) -> bool:
    """``a`` in ``x = a or b`` is tested, but is the result too."""
    outer = parent(read)
    return isinstance(outer, ast.BoolOp) and isinstance(outer.op, ast.Or) and not is_truth_test(outer)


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
