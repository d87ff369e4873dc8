"""What a function returns or yields. Every path counts, and one that is unknown spoils the rest."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference import containers, flow
from typewright.annotator.inference.narrowing import only_class_test, tested_classes
from typewright.annotator.inference.observed import with_observed_items
from typewright.annotator.inference.parameters.arrivals import CONSTRUCTORS
from typewright.annotator.inference.parameters.generalising import as_stream
from typewright.annotator.inference.parameters.needs import is_truth_test
from typewright.annotator.inference.simplifying import simplified
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Confidence, Slot
from typewright.index.bodies import parent
from typewright.index.endings import falls_through
from typewright.index.symbols import Class, Function
from typewright.types import ANY, NONE, Named, Type, union
from typewright.types.generics import erased

_MAX_MEMBERS = 3
_DOES_NOTHING = re.compile(r"(?i)\bdo(?:es)? nothing\b|\bno-?op\b|\bno effect\b")
_STREAMS = (types.ITERABLE, types.ITERATOR)


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function = slot.function
    found = from_body(knowledge, function)
    if found is None or (found == NONE and _may_be_overridden_with_a_value(knowledge, function)):
        return None
    if guarded := _guarded_class(knowledge, function):
        return Proposal(
            types.special("TypeGuard", guarded), "callers rely on its test of the class", is_final=True
        )
    found = with_observed_items(knowledge, slot, found)
    if function.body.yields or found == types.NEVER:
        return Proposal(found, "from what it yields" if function.body.yields else "no path returns")
    overrides = [] if function.name in CONSTRUCTORS else knowledge.index.hierarchy.overrides(function)
    others = (knowledge.type_of(Slot(other, RETURN)) for other in overrides)
    wider = [each for each in others if each and not _fits(knowledge, each, found)]
    if wider and (shared := covering(knowledge, function, [found, *wider])):
        return Proposal(shared, "from what it and its overrides return", confidence=Confidence.MEDIUM)
    if wider and found != NONE:
        return None  # it has no one type with its overrides
    if found == NONE:
        return Proposal(found, "it returns no value")
    if types.admits_none(found) and _is_set_by_then(function):
        reason = "from what it returns, once its check has passed"
        return Proposal(union([types.without_none(found), ANY]), reason, confidence=Confidence.MEDIUM)
    # People often leave out a path that cannot be taken, or name a more abstract type than the code makes.
    says_none = any(getattr(each.value, "value", each.value) is None for each in function.body.returns)
    exact = types.without_none(found) if says_none else found
    is_plain = not isinstance(exact, types.Union) and not getattr(exact, "name", "").startswith("_")
    is_plain &= exact not in (types.TUPLE, types.SET, types.DICT, types.CALLABLE)
    return Proposal(found, "from what it returns", confidence=None if is_plain else Confidence.MEDIUM)


def _is_set_by_then(method: Function) -> bool:
    """Whether it refuses an instance that is not ready, and else returns an attribute."""
    match method.node.body[bool(method.docstring) :]:
        case [ast.If(test, refusal, []), ast.Return(ast.Attribute(ast.Name(holder)))] if method.receiver:
            names = {each.id for each in ast.walk(test) if isinstance(each, ast.Name)}
            return flow.always_raises(refusal) and names == {holder} == {method.receiver.name}
    return False


def _guarded_class(knowledge: Knowledge, function: Function) -> Type | None:
    """For a helper that is only an ``isinstance`` test, and that decides a branch somewhere."""
    match function.owner is None and only_class_test(function):
        case ast.Call(_, [ast.Name(tested), classes]) if tested == function.arguments[0].name:
            calls = knowledge.references.static_calls(function)
            if any(is_truth_test(site.call) and not site.scope.module.is_context for site in calls):
                found = tested_classes(knowledge, function, classes)
                return union(found) if found else None
    return None


def of_any_generator(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """The last resort for a generator whose items are not known."""
    function = slot.function
    # A library's own special method has a result that its protocol names.
    is_protocol = function.name.startswith("__") and not hasattr(list, function.name.replace("__a", "__"))
    is_plain = function.body.yields and not is_protocol
    return Proposal(_generator(knowledge, function, ANY), "it yields") if is_plain else None


def covering(knowledge: Knowledge, method: Function, results: list[Type | None]) -> Type | None:
    """One class, perhaps with ``None``, for the results of a method's overrides. A union would burden all."""
    found = merged(knowledge, method, results)
    if found is None:
        return None
    classes = types.members(types.without_none(found))
    base = classes[0] if len(classes) == 1 else knowledge.common_base(classes)
    return base and union([base, *[NONE] * types.admits_none(found)])


def from_body(knowledge: Knowledge, function: Function) -> Type | None:
    if flow.is_placeholder(function) and not _is_final_no_op(knowledge, function):
        return None
    if function.body.yields:
        item = merged(knowledge, function, _yielded(knowledge, function))
        return _generator(knowledge, function, item) if item else None
    if knowledge.exits.never_returns(function):
        return types.NEVER
    paths = []
    for each in returned(knowledge, function):
        if types.whole(each) is None:
            return None
        paths.append(each)
    found = merged(knowledge, function, paths)
    is_unset = found and types.literal(False) in types.members(found)  # an attribute's value for "not yet"
    return None if found == types.NEVER or is_unset else found


def _fits(knowledge: Knowledge, value: Type, target: Type) -> bool:
    return not any(knowledge.is_disjoint(member, target) for member in types.alternatives(value))


def returned(knowledge: Knowledge, function: Function) -> Iterator[Type | None]:
    """The type on each path out of the function. Calls to itself and ``NotImplemented`` add nothing."""
    if knowledge.exits.runs_off_its_end(function):
        yield NONE
    paths: list[tuple[ast.expr | None, Type | None]] = []
    for each in function.body.returns:
        for value in flow.branches(each.value) if each.value else [None]:
            if value is None:
                paths.append((value, NONE))
            elif getattr(value, "id", "") != "NotImplemented" and not _recurses(knowledge, function, value):
                paths.append((value, knowledge.infer_inside(function, value)))
    yield from containers.alternatives(paths)


def checked_result(knowledge: Knowledge, function: Function, documented: Type) -> Type | None:
    """The documented result as an annotation; None where the code shows it to be wrong."""
    if function.body.yields:
        if isinstance(documented, Named) and documented.args and types.is_a(documented, *_STREAMS):
            return None if function.is_async else documented
        is_item = knowledge.documentation.docstring(function).yields
        item = documented if is_item else knowledge.operations.element(function, documented)
        return _generator(knowledge, function, item) if item else None
    if knowledge.documentation.docstring(function).yields:
        if flow.is_placeholder(function) or function.is_async:
            return None
        if not types.is_a(documented, *_STREAMS):  # it hands on another function's generator
            documented = types.ITERATOR.of(documented)
    if flow.is_placeholder(function):
        return documented
    if documented == NONE and any(
        getattr(r.value, "value", r.value) is not None for r in function.body.returns
    ):
        return None
    paths = list(map(types.whole, returned(knowledge, function)))
    known = [each for each in paths if each is not None]
    if known == paths and known and set(known) in ({NONE}, {types.SELF}):
        return None
    values = [each for each in known if each != NONE]
    if any(knowledge.is_disjoint(each, documented) for each in values):
        return None
    inferred = merged(knowledge, function, list(values))
    if _is_fuller(inferred, types.without_none(documented)) and inferred:
        documented = union([inferred, *[NONE] * types.admits_none(documented)])
    says_none = any(
        each.value is None or getattr(each.value, "value", 0) is None for each in function.body.returns
    )
    return union([documented, NONE]) if says_none and not types.admits_none(documented) else documented


def _is_fuller(inferred: Type | None, documented: Type) -> bool:
    """``list[int]`` from the code, where the docstring only says ``list``."""
    return isinstance(documented, Named) and not documented.args and types.is_a(inferred, documented)


def merged(knowledge: Knowledge, function: Function, found: list[Type | None]) -> Type | None:
    """The type that a person would write for all these values, if every one is known."""
    if types.ITERATOR in found:  # unlike a plain `list`, it is not just empty
        found = [types.ITERATOR if t and knowledge.is_assignable(t, types.ITERATOR) else t for t in found]
    joined = types.whole(knowledge.operations.join(_merged_tuples(knowledge, found))) if found else None
    classes = types.members(types.without_none(joined)) if joined else ()
    is_many = len(classes) > _MAX_MEMBERS or (len(classes) > 1 and types.is_a(classes[0], types.TYPE))
    if joined and is_many and (base := knowledge.common_base(classes)):
        joined = union([base, *[NONE] * types.admits_none(joined)])
    if joined and (cls := knowledge.annotations.class_of(joined)) and cls.name.startswith("_"):
        joined = as_stream(knowledge, _public_base(knowledge, cls) or joined)
    joined = joined and erased(joined, knowledge.variables_in(function))
    joined = joined and simplified(knowledge, function, joined)
    return joined if joined and len(types.members(types.without_none(joined))) <= _MAX_MEMBERS else None


def _public_base(knowledge: Knowledge, cls: Class) -> Type | None:
    """The standard container that a private class extends, if it adds nothing for users."""
    bases = knowledge.index.hierarchy.bases(cls)
    is_plain = len(bases) == 1 and all(
        name.startswith("_") for name in cls.bindings | knowledge.index.stores(cls)
    )
    base = knowledge.annotations.of_symbol(bases[0]) if is_plain and not cls.module.is_dependency else None
    return base if base in (types.TUPLE, types.LIST, types.DICT, types.SET, types.STR) else None


def _merged_tuples(knowledge: Knowledge, found: list[Type | None]) -> list[Type | None]:
    """``return a, None`` beside ``return None, b`` is one tuple of unions."""
    rows = [t.args for t in found if isinstance(t, Named) and types.is_a(t, types.TUPLE) and t.args]
    if len(rows) < 2 or len({len(row) for row in rows}) > 1 or any(types.ELLIPSIS in row for row in rows):
        return found
    columns = (ANY if ANY in column else knowledge.join(column) for column in zip(*rows, strict=True))
    merged = types.TUPLE.of(*columns)
    return [merged if types.is_a(each, types.TUPLE) and each != types.TUPLE else each for each in found]


def _yielded(knowledge: Knowledge, function: Function) -> list[Type | None]:
    found: list[Type | None] = []
    for each in function.body.yields:
        if isinstance(each, ast.Yield):
            found.append(knowledge.infer_inside(function, each.value) if each.value else NONE)
        elif not _recurses(knowledge, function, each.value):
            found.append(knowledge.operations.element(function, knowledge.infer_inside(function, each.value)))
    return found


def _generator(knowledge: Knowledge, function: Function, item: Type) -> Type:
    is_sent_to = any(not isinstance(parent(each), ast.Expr) for each in function.body.yields)
    sent = ANY if is_sent_to else NONE
    if function.is_async:
        return (
            types.abstract("AsyncGenerator", item, sent)
            if is_sent_to
            else types.abstract("AsyncIterator", item)
        )
    result = types.whole(knowledge.operations.join(list(returned(knowledge, function)) or [NONE])) or ANY
    return (
        types.abstract("Generator", item, sent, result)
        if is_sent_to or result != NONE
        else types.ITERATOR.of(item)
    )


def _recurses(knowledge: Knowledge, function: Function, value: ast.expr) -> bool:
    if not isinstance(value, ast.Call) or function.name not in (
        getattr(value.func, k, "") for k in ("id", "attr")
    ):
        return False
    callee = knowledge.callee(function, value)
    return callee is not None and callee.function is function


def _is_final_no_op(knowledge: Knowledge, function: Function) -> bool:
    """Whether doing nothing is all that is meant: nothing can override it, or nothing asks for a result."""
    if function.module.is_stub or not falls_through(function.node.body):
        return False
    if function.owner is None or function.is_accessor:
        return any(isinstance(statement, ast.Pass) for statement in function.node.body)
    if function.node.decorator_list or knowledge.index.hierarchy.overrides(function):
        return False
    calls = _own_calls(knowledge, function)
    is_ignored = bool(calls) and all(isinstance(parent(call), ast.Expr) for call in calls)
    return is_ignored or (not calls and bool(_DOES_NOTHING.search(function.docstring)))


def _may_be_overridden_with_a_value(knowledge: Knowledge, function: Function) -> bool:
    """Whether an override returns a value of unknown type, or none does but the class looks for one."""
    overrides = knowledge.index.hierarchy.overrides(function)
    valued = [
        f for f in overrides if any(getattr(r.value, "value", r.value) is not None for r in f.body.returns)
    ]
    if valued:
        return not all(knowledge.type_of(Slot(other, RETURN)) for other in valued)
    match function.node.body[bool(function.docstring) :]:
        case [ast.Return(ast.Constant(None))] if function.receiver and not function.name.startswith("_"):
            return not knowledge.index.hierarchy.overridden(function)  # or it would just say `pass`
    return any(
        not isinstance(parent(call), ast.Expr | ast.Return | ast.Await)
        for call in _own_calls(knowledge, function)
    )


def _own_calls(knowledge: Knowledge, method: Function) -> list[ast.Call]:
    """Where its class calls it on ``self``."""
    reads = knowledge.members.reads(method.owner).get(method.name, ()) if method.owner else ()
    return [call for _, read in reads if isinstance(call := parent(read), ast.Call) and call.func is read]
