"""Whether a class runs as before once it has ``Generic`` among its ancestors, and arguments on its bases.

It then has two more entries in its dictionary, ``__orig_bases__`` and ``__parameters__``, and so has each
subclass. So what makes or inspects any class of the family counts.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property

from typewright.annotator.safety.declarations import special_base
from typewright.annotator.safety.syntax import metaclass_candidates
from typewright.index.bodies import parent
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Parameter, Scope, last_name

_ANCESTRY_ATTRIBUTES = ("__bases__", "__base__", "__orig_bases__", "__mro__", "__parameters__", "mro")
_ANCESTRY_FUNCTIONS = ("getmro", "get_original_bases")
_METACLASS_HOOKS = frozenset({"__new__", "__init__", "__prepare__", "__getitem__", "__setattr__", "mro"})
_MARKERS = ("Generic", "Protocol")


class GenericObstacles:
    def __init__(self, index: Index) -> None:
        self._index, self._hierarchy = index, index.hierarchy

    def reason(self, cls: Class) -> str:
        """Empty if nothing is in the way."""
        if base := special_base(self._index, cls):
            return f"it is a subclass of `{base}`"
        below = [*self._hierarchy.subclasses(cls), *self._index.context_hierarchy.subclasses(cls)]
        for member in (cls, *below):
            if member is not cls and special_base(self._index, member) == "Enum":
                return f"the enum `{member.name}` extends it"
            if place := self._ancestry_readers.get(member):
                return f"the ancestors of `{member.name}` are read ({place})"
            if not member.module.is_context and self._hierarchy.has_unknown_base(member):
                return f"`{member.name}` has a base that cannot be read"
            for ancestor in self._hierarchy.mro(member):
                if not ancestor.module.is_stdlib and (reason := self._in_definition(ancestor)):
                    return reason
            for node in member.node.decorator_list:
                if not member.module.is_context and not self._keeps_the_class(member, node):
                    return f"`@{last_name(node)}` may make `{member.name}` anew"
        return ""

    def _in_definition(self, cls: Class) -> str:
        if "__class_getitem__" in cls.bindings:
            return f"`{cls.name}` has its own `__class_getitem__`"
        if any(last_name(base) in _MARKERS for base in cls.node.bases[:-1]):
            return f"`{cls.name}` has `Generic` before another base, so its bases would have no valid order"
        for hook in cls.bindings.get("__init_subclass__", ()):
            if not isinstance(hook, Function) or not any(
                last_name(call) == "__init_subclass__" for call in hook.body.calls
            ):
                return f"`{cls.name}.__init_subclass__` would not call that of `Generic`"
        for node in metaclass_candidates(cls):
            metaclass = self._index.resolve(cls.parent, node)
            if not isinstance(metaclass, Class) or self._hierarchy.has_unknown_base(metaclass):
                return f"the metaclass of `{cls.name}` cannot be read"
            own = (each for each in self._hierarchy.mro(metaclass) if not each.module.is_stdlib)
            if any(each.module.is_stub or not _METACLASS_HOOKS.isdisjoint(each.bindings) for each in own):
                return f"the metaclass `{metaclass.name}` would see the new bases"
        return ""

    def _keeps_the_class(self, cls: Class, decorator: ast.expr) -> bool:
        """Whether it is the standard library's, or returns the very class that it gets."""
        head = decorator.func if isinstance(decorator, ast.Call) else decorator
        found = self._index.resolve(cls.parent, head)
        if isinstance(found, Function | Class) and found.module.is_stdlib:
            return True
        if isinstance(head, ast.Attribute) and head.attr == "register" and found is None:
            return isinstance(self._index.resolve(cls.parent, head.value), Class)  # an abstract class's
        if not isinstance(found, Function) or head is not decorator or not found.arguments:
            return False
        name = found.arguments[0].name
        results = [node.value for node in ast.walk(found.node) if isinstance(node, ast.Return)]
        is_returned = bool(results) and all(getattr(each, "id", "") == name for each in results)
        return is_returned and name not in found.body.stores

    @cached_property
    def _ancestry_readers(self) -> dict[Class, str]:
        """Where each class's bases or order of lookup are read."""
        places: dict[Class, str] = {}
        for mentions in (self._index.mentions, self._index.context_mentions):
            for word in (*_ANCESTRY_ATTRIBUTES, *_ANCESTRY_FUNCTIONS):
                for scope, node in mentions.of(word):
                    call = parent(node)
                    if word in _ANCESTRY_FUNCTIONS:
                        subjects = call.args[:1] if isinstance(call, ast.Call) else []
                    else:
                        subjects = [node.value] if isinstance(node, ast.Attribute) else []
                    for cls in (each for subject in subjects for each in self._classes(scope, subject)):
                        places.setdefault(cls, f"{scope.module.name}, line {node.lineno}")
        return places

    def _classes(self, scope: Scope, node: ast.expr) -> Iterator[Class]:
        match node:
            case ast.Attribute(inner, "__class__") | ast.Call(ast.Name("type"), [inner]):
                node = inner
        found = self._index.resolve(scope, node)
        if isinstance(found, Class):
            yield found
        elif isinstance(found, Parameter) and found is found.function.receiver and found.function.owner:
            yield found.function.owner
            yield from self._hierarchy.subclasses(found.function.owner)
