"""Whether a class runs as before once it has ``Generic`` among its ancestors, and arguments on its bases.

It then has two more entries in its dictionary, ``__orig_bases__`` and ``__parameters__``, and so has each
subclass. So what makes or inspects any class of the family counts.
"""

from __future__ import annotations

import ast

from typewright.annotator.safety.declarations import special_base
from typewright.annotator.safety.inspections import Inspections
from typewright.annotator.safety.syntax import metaclass_candidates
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, last_name

_METACLASS_HOOKS = frozenset({"__new__", "__init__", "__prepare__", "__getitem__", "__setattr__", "mro"})
_MARKERS = ("Generic", "Protocol")


class GenericObstacles:
    def __init__(self, index: Index, inspections: Inspections) -> None:
        self._inspections = inspections
        self._index, self._hierarchy = index, index.hierarchy

    def reason(self, cls: Class) -> str:
        """Empty if nothing is in the way."""
        if base := special_base(self._index, cls):
            return f"it is a subclass of `{base}`"
        below = [*self._hierarchy.subclasses(cls), *self._index.context_hierarchy.subclasses(cls)]
        for member in (cls, *below):
            if member is not cls and special_base(self._index, member) == "Enum":
                return f"the enum `{member.name}` extends it"
            if place := self._inspections.ancestry_readers.get(member):
                return f"the ancestors of `{member.name}` are read ({place})"
            if place := self._inspections.searched_classes.get(member):
                return f"the entries of `{member.name}` are gone through ({place})"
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
