"""What a compiler of Python functions, such as TorchScript, reaches from what it is given."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from typewright.index.calls import Callee, resolve_call
from typewright.index.index import Index
from typewright.index.symbols import Class, Function
from typewright.index.targets import Instance, target_of


def compiled_with(index: Index, roots: Iterable[Function | Class]) -> Iterator[Function | Class]:
    """The roots, the functions that they call and the classes that they use, however indirectly."""
    pending, seen = list(roots), set()
    while pending:
        definition = pending.pop()
        if definition in seen or definition.module.is_dependency:
            continue
        seen.add(definition)
        yield definition
        if isinstance(definition, Class):
            pending += _compiled_members(index, definition)
        else:
            pending += _called(index, definition)


def _compiled_members(index: Index, cls: Class) -> Iterator[Function | Class]:
    """For an ``nn.Module``, ``forward`` and its submodules; for any other class, every method."""
    methods = [method for owner in index.hierarchy.mro(cls) for method in owner.methods]
    if not any(method.name == "forward" for method in methods):
        yield from methods
        return
    for method in methods:
        if method.name == "forward" or method.is_property:
            yield method
        else:
            yield from (made for made in _called(index, method) if _is_nn_module(index, made))


def _is_nn_module(index: Index, definition: Function | Class) -> bool:
    return isinstance(definition, Class) and index.member(definition, "forward") is not None


def _called(index: Index, function: Function) -> Iterator[Function | Class]:
    for call in function.body.calls:
        target = target_of(index, function, call.func) or resolve_call(index, function, call)
        if isinstance(target, Callee):
            yield target.function
            yield from index.hierarchy.overrides(target.function)
        elif isinstance(target, Class | Instance):
            yield target.cls if isinstance(target, Instance) else target
