"""What a function's decorators do to it: to its signature, and to what a type checker sees of it."""

from __future__ import annotations

import ast
from dataclasses import dataclass, replace

from typewright.decorators.effects import OPAQUE, Effect, Effects, combined, written_name
from typewright.decorators.wrappers import Passing
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, last_name
from typewright.workspace.settings import Settings


@dataclass(frozen=True, slots=True)
class Decorator:
    """One use of a decorator. ``name`` is as written there, without arguments."""

    name: str
    node: ast.expr
    effect: Effect

    @property
    def untyped_sources(self) -> list[Function]:
        """The functions behind it whose return annotation is missing, or says too little."""
        return [source for source in self.effect.signature_sources if not _shows_signature(source)]


class Decorators:
    def __init__(self, index: Index, settings: Settings) -> None:
        self.settings = settings
        self.effects = Effects(index)
        self._applied: dict[Function | Class, list[Decorator]] = {}

    def applied_to(self, definition: Function | Class) -> list[Decorator]:
        """Its decorators, outermost first."""
        if (nodes := definition.node.decorator_list) and definition not in self._applied:
            self._applied[definition] = [self._use(definition, node) for node in nodes]
        return self._applied.get(definition, [])

    def keeps_signature(self, function: Function) -> bool:
        """Whether callers pass what the ``def`` takes, and get what it returns."""
        return self.keeps_parameters(function) and self._effect(function).keeps_result

    def keeps_parameters(self, function: Function) -> bool:
        """Whether callers pass what the ``def`` takes."""
        return self._effect(function).passing is not Passing.OTHER

    def keeps_keywords(self, function: Function) -> bool:
        """Whether the keywords that callers pass are exactly those that the ``def`` gets."""
        return self._effect(function).passing < Passing.REKEYED

    def is_context_manager(self, function: Function) -> bool:
        """Whether it is a generator that a decorator turns into a context manager."""
        return self._effect(function).is_context_manager

    def hiding(self, function: Function) -> list[Decorator]:
        """The decorators that make it ``Any`` for callers."""
        return [d for d in self.applied_to(function) if d.effect.is_untyped or d.untyped_sources]

    def _effect(self, function: Function) -> Effect:
        return combined(applied.effect for applied in self.applied_to(function))

    def _use(self, definition: Function | Class, node: ast.expr) -> Decorator:
        name, effect = written_name(node), self.effects.of(definition.parent, node)
        if effect.decorator_parameters:  # a decorator that arrives as an argument could be any
            effect += replace(OPAQUE, unknown=(name,))
        return Decorator(name, node, effect)


def _shows_signature(source: Function) -> bool:
    return bool(source.overloads) or (source.node.returns is not None and not is_vague(source.node.returns))


def is_vague(annotation: ast.expr) -> bool:
    """``Any``, a bare ``Callable``, ``Callable[..., Any]``, or a ``Callable`` that returns one of those."""
    match annotation:
        case ast.Constant(str(text)):
            return text.rpartition(".")[2] in ("Any", "Callable") or "Callable[..., " in text
        case ast.Subscript(head, ast.Tuple([parameters, result])) if last_name(head) == "Callable":
            if isinstance(parameters, ast.List):
                return len(parameters.elts) == 1 and is_vague(result)
            return isinstance(parameters, ast.Constant)
    return isinstance(annotation, ast.Name | ast.Attribute) and last_name(annotation) in ("Any", "Callable")
