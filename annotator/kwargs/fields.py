"""The parameters of constructors that Python makes from a class's fields: dataclasses and named tuples."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.kwargs.model import Accepts, How, Use
from typewright.index.index import Index
from typewright.index.symbols import Class, Variable, last_name


def generated_parameters(knowledge: Knowledge, cls: Class) -> list[Accepts] | None:
    """None for a class that has an ``__init__`` of its own, or fields that we cannot see."""
    index = knowledge.index
    for ancestor in index.hierarchy.mro(cls):
        if "__init__" in ancestor.bindings or "__new__" in ancestor.bindings:
            return None
        if any(last_name(base) == "NamedTuple" for base in ancestor.node.bases):
            return list(dict(_fields(knowledge, ancestor, by_name=False)).values())
        options = _dataclass_options(index, ancestor)
        if options is not None and options.get("init", True):
            break
    else:
        return None
    if index.hierarchy.has_unknown_base(cls):
        return None
    found: dict[str, Accepts] = {}
    for level in reversed(index.hierarchy.mro(ancestor)):
        if (options := _dataclass_options(index, level)) is not None:
            found.update(_fields(knowledge, level, by_name=bool(options.get("kw_only"))))
    return list(found.values())


def _dataclass_options(index: Index, cls: Class) -> dict[str | None, object] | None:
    for decorator in cls.node.decorator_list:
        called = decorator.func if isinstance(decorator, ast.Call) else decorator
        if index.qualified(cls.parent, called) == "dataclasses.dataclass":
            return _options(decorator)
    return None


def _options(node: ast.expr | None) -> dict[str | None, object]:
    keywords = node.keywords if isinstance(node, ast.Call) else []
    return {k.arg: k.value.value if isinstance(k.value, ast.Constant) else k.value for k in keywords}


def _fields(knowledge: Knowledge, cls: Class, by_name: bool) -> Iterator[tuple[str, Accepts]]:
    for name, (variable, *_) in cls.bindings.items():
        if not isinstance(variable, Variable) or variable.annotation is None:
            continue
        value, marker = variable.value, ast.unparse(variable.annotation)
        is_described = isinstance(value, ast.Call) and last_name(value) == "field"
        options = _options(value) if is_described else {}
        if marker.endswith("KW_ONLY"):
            by_name = True
        elif "ClassVar" not in marker and options.get("init", True):
            optional = "default" in options or "default_factory" in options if is_described else bool(value)
            declared = knowledge.annotations.read(cls.parent, variable.annotation)
            use = Use(name, How.PARAMETER, cls, variable.statement, type=declared)
            yield name, Accepts(use, not options.get("kw_only", by_name), not optional)
