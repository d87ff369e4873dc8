"""Signatures from ``.pyi`` files: those beside the modules, and those under ``--from-stubs``."""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.symbols import Function, Module
from typewright.report.finding import display_path


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function = slot.function
    stub = knowledge.stubs.get(function.module.name) or function.module.stub
    twin = knowledge.cached(_signatures, stub).get(_key(function)) if stub else None
    if twin is None or (slot.name != RETURN and slot.name not in twin.parameters):
        return None
    node = Slot(twin, slot.name).annotation
    found = knowledge.annotations.read_in_signature(twin, node) if node else None
    if found is None or found == types.ANY or any(map(_is_incomplete, types.parts(found))):
        return None
    return Proposal(found, f"{display_path(twin.module.path)} says so", is_final=True)


def _signatures(knowledge: Knowledge, stub: Module) -> dict[tuple[str, bool], Function]:
    return {_key(function): function for function in stub.functions if not function.overloads}


def _key(function: Function) -> tuple[str, bool]:
    return function.qualname, function.is_accessor


def _is_incomplete(part: types.Type) -> bool:
    return getattr(part, "module", "") == "_typeshed"
