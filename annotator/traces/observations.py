"""A trace laid over today's source: what was seen of the functions that have not changed since."""

from __future__ import annotations

import ast
import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from typewright.annotator.model.plan import Slot
from typewright.annotator.traces.classes import ObservedClasses
from typewright.annotator.traces.fingerprints import key_of
from typewright.annotator.traces.model import ATTRIBUTE, RETURN, YIELD, Shape, Sighting, Trace
from typewright.index.bodies import parent
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Kind, Parameter
from typewright.types import ANY, ITERATOR, NONE, Type, abstract
from typewright.types.system import TypeSystem

Seen = tuple[Shape, Sighting]
# Two types that come back as they went in are more often `str` and `bytes` than anything at all.
_MIN_ECHOED = 3


class Observations:
    """``sightings`` has a test for each. ``changed`` counts the functions edited or removed since the run."""

    def __init__(self, index: Index, trace: Trace) -> None:
        self.system = TypeSystem(index)
        self.classes = ObservedClasses(self.system, trace.bases)
        names = {(key.module, key.qualname) for key in trace.functions}
        keys = {
            function: key_of(function)
            for module in index.modules
            for function in module.functions
            if (module.name, function.qualname) in names
        }
        self.sightings = {each: trace.functions[key] for each, key in keys.items() if key in trace.functions}
        unused = trace.functions.keys() - keys.values()
        self.changed = sum(key.module.partition(".")[0] in index.packages for key in unused)
        self.of_slot = functools.cache(self._of_slot)
        self._attributes: defaultdict[tuple[Class | None, str], list[Seen]] = defaultdict(list)
        for function, sightings in self.sightings.items():
            for sighting in sightings:
                for place, shape in sighting.values:
                    if place.startswith(ATTRIBUTE):
                        self._attributes[function.owner, place.removeprefix(ATTRIBUTE)].append(
                            (shape, sighting)
                        )

    def at(self, function: Function, place: str) -> Iterator[Seen]:
        """Each value seen there. For ``*args`` and ``**kwargs`` those are the items."""
        parameter = function.parameters.get(place)
        for sighting in self.sightings.get(function, ()):
            for shape in (shape for name, shape in sighting.values if name == place):
                if parameter is None or not parameter.is_variadic:
                    yield shape, sighting
                else:
                    args = shape.args[1:] if parameter.kind is Kind.VAR_KEYWORD else shape.args
                    yield from ((item, sighting) for arg in args for item in arg)

    def _of_slot(self, slot: Slot) -> list[Type]:
        """One type for each class seen. A generator's result is an iterator; a coroutine's is awaited."""
        function = slot.function
        if slot.parameter:
            seen = list(self.at(function, slot.name))
            # An object that a test made up shows that the parameter takes more than we can name.
            is_open = any(
                self.classes.is_made_up(shape) for shape, sighting in seen if not sighting.is_expected_to_fail
            )
            return [*self._types(seen), ANY] if is_open else self._types(seen)
        return self._results(function)

    def _results(self, function: Function) -> list[Type]:
        if not function.body.yields:
            return self._types(self.at(function, RETURN))
        items = self._types(self.at(function, YIELD))
        if not items:
            return []
        item = ANY if ANY in items else self.system.join(items)
        is_sent_to = any(not isinstance(parent(each), ast.Expr) for each in function.body.yields)
        if function.is_async:
            return [abstract("AsyncGenerator", item, ANY) if is_sent_to else abstract("AsyncIterator", item)]
        results = self._types(self.at(function, RETURN))
        if results in ([], [NONE]) and not is_sent_to:
            return [ITERATOR.of(item)]
        return [abstract("Generator", item, ANY, self.system.join(results or [NONE]))]

    def echoed(self, function: Function) -> Parameter | None:
        """The parameter whose type the result had in every call, if the calls had several unrelated ones."""
        calls = [
            dict(each.values) for each in self.sightings.get(function, ()) if not each.is_expected_to_fail
        ]
        results = self.classes.types_of({call[RETURN] for call in calls if RETURN in call})
        if len(set(results) - {NONE, ANY}) < _MIN_ECHOED or self.system.common_base(results):
            return None
        same = [p for p in function.arguments if all(call.get(p.name) == call.get(RETURN) for call in calls)]
        return same[0] if len(same) == 1 and same[0].default is None and not same[0].is_variadic else None

    def of_attribute(self, owner: Class, name: str) -> list[Type]:
        """What the methods of the class, and of those below it, left in the attribute."""
        classes = [owner, *self.system.index.hierarchy.subclasses(owner)]
        return self._types(seen for cls in classes for seen in self._attributes.get((cls, name), ()))

    def _types(self, seen: Iterable[Seen]) -> list[Type]:
        """Code that runs only on the way to an expected exception has no better evidence than that."""
        every = list(seen)
        sound = {shape for shape, sighting in every if not sighting.is_expected_to_fail}
        return self.classes.types_of(sound or {shape for shape, _ in every})
