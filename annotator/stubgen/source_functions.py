"""Functions, overloads and properties of the source, as a stub declares them."""

from __future__ import annotations

from dataclasses import dataclass

from typewright.annotator.stubgen.from_runtime import RuntimeWriter
from typewright.annotator.stubgen.incomplete import Cause
from typewright.annotator.stubgen.source_syntax import Syntax
from typewright.annotator.stubgen.text import Block, Names
from typewright.decorators.wrappers import Passing
from typewright.index.symbols import Function
from typewright.runtime.signatures import Definition
from typewright.runtime.transforms import SPELLINGS, transform_call


@dataclass(frozen=True)
class Functions:
    syntax: Syntax
    from_runtime: RuntimeWriter

    @property
    def names(self) -> Names:
        return self.syntax.names

    def declaration(self, functions: list[Function], seen: Definition | None) -> Block:
        """For all the ``def`` of one name. Empty where none of them is what runs."""
        transform = [] if any(map(transform_call, functions)) else self.from_runtime.transform(seen)
        if overloads := [each for each in functions if "overload" in each.decorator_names]:
            return transform + self._overloads(overloads, functions)
        getter = next((each for each in reversed(functions) if each.is_property and each.owner), None)
        if getter:
            return self._property(getter, functions, seen)
        function = next((each for each in reversed(functions) if _agrees(each, seen)), None)
        if function is None:
            return []
        for decorator in self.syntax.decorators.applied_to(function):
            # The runtime shows the wrapped function's parameters even where the wrapper takes others.
            is_trusted = (
                decorator.effect.unknown and seen and not all(s.takes_anything for s in seen.signatures)
            )
            is_other = decorator.effect.passing is Passing.OTHER and not is_trusted
            if is_other and not self.syntax.is_kept(function, decorator.node):
                generic = self.names.of("collections.abc", "Callable")
                return [f"{function.name}: {generic}[..., {self.names.unknown(Cause.decorator)}]"]
        # Such as `abstractclassmethod`, or a decorator of the library's own that marks the method.
        is_marked = not function.decorator_names.isdisjoint(("abstractmethod", "final"))
        if seen and function.owner and seen.kind == "function" and not is_marked:
            return self.syntax.function(function, [*transform, *self.from_runtime.markers(seen)])
        return self.syntax.function(function, transform)

    def _overloads(self, overloads: list[Function], functions: list[Function]) -> Block:
        """A stub has no implementation, so the overloads take over what its decorators say."""

        def marks(*names: str) -> list[str]:
            bodies = (each for each in functions if each not in overloads)
            return [line for each in bodies for line in self.syntax.decorator_lines(each, names)]

        on_all = marks("abstractmethod", "deprecated")
        first = self.syntax.function(overloads[0], [*marks("final", *SPELLINGS), *on_all])
        return [*first, *(line for each in overloads[1:] for line in self.syntax.function(each, on_all))]

    def _property(self, getter: Function, functions: list[Function], seen: Definition | None) -> Block:
        result = self.syntax.type(getter.parent, getter.node.returns)
        if seen is not None and seen.kind == "function":
            return []
        if seen is not None and (seen.kind != "property" or seen.binding == "static"):
            return [f"{getter.name}: {result or self.names.unknown(Cause.attribute)}"]
        setter = next((each for each in reversed(functions) if "setter" in each.decorator_names), None)
        is_cached = "cached_property" in getter.decorator_names
        is_writable = seen.is_writable if seen else None if is_cached else setter is not None
        block = self.from_runtime.a_property(getter.name, result, is_writable and not setter)
        if seen:
            block[1:1] = self.from_runtime.markers(seen)
        elif "abstractmethod" in getter.decorator_names:
            block.insert(1, f"@{self.names.of('abc', 'abstractmethod')}")
        block[1:1] = self.syntax.decorator_lines(getter, ["deprecated"] if seen else ["deprecated", "final"])
        if setter and is_writable:
            block += [f"@{getter.name}.setter", *self.syntax.function(setter)]
        has_deleter = any("deleter" in each.decorator_names for each in functions)
        is_deletable = "deletable" in seen.traits if seen else has_deleter
        return block + self.from_runtime.deleter(getter.name, is_deletable and is_writable is not None)


def _agrees(function: Function, seen: Definition | None) -> bool:
    """Whether this ``def`` is what runs under its name, as far as the runtime tells."""
    if seen is None:
        return True
    if seen.kind != "function" and "callable" not in seen.traits:
        return False
    binding = "static" if function.receiver is None else "class" if function.takes_class else "instance"
    if function.owner and function.name != "__new__" and function.parameters and seen.kind == "function":
        takes_anything = function.receiver is None and function.arguments[0].is_variadic
        if binding != seen.binding and not takes_anything:
            return False
    if seen.is_async not in (None, function.is_async and not function.body.yields):
        return False
    ours = [(each.name, each.default is not None) for each in function.arguments]
    theirs = ([(p.name, bool(p.default)) for p in each.parameters] for each in seen.signatures)
    return all(signature.takes_anything for signature in seen.signatures) or ours in theirs
