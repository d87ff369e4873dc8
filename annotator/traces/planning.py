"""What the tracer is told before the run, so that it need not read source or bytecode itself."""

from __future__ import annotations

import ast
import os
from collections.abc import Sequence
from pathlib import Path

from typewright.annotator.inference.context import expects_exception
from typewright.index.bodies import parent
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, first_line, last_name


def tracer_plan(index: Index, root: Path, modules: Sequence[Module], functions: Sequence[Function]) -> object:
    """Plain data for ``runtime/tracer_script.py``, which refers to a function by its number in the list."""
    paths = {module: os.path.realpath(module.path) for module in (*index.modules, *index.context)}
    watched: dict[str, dict[tuple[int, str], object]] = {}
    for number, function in enumerate(functions):
        attributes = tuple((name, _mangled(function, name)) for name in _attributes(index, function))
        place = first_line(function.node), function.name
        watched.setdefault(paths[function.module], {})[place] = number, attributes
    packages = {module.location.top_level.name for module in modules}
    return {
        "root": os.path.join(os.path.realpath(root), ""),
        "modules": {paths[module]: module.name for module in index.modules},
        "functions": watched,
        "raising_lines": {paths[module]: _lines_meant_to_fail(module) for module in index.context},
        "installed_endings": tuple(
            ending
            for name in packages
            for ending in (f"{os.sep}{name}{os.sep}__init__.py", f"-packages{os.sep}{name}.py")
        ),
    }


def _mangled(function: Function, name: str) -> str:
    """``_Box__size`` for ``self.__size`` in the class ``Box``."""
    is_private = name.startswith("__") and not name.endswith("__")
    return f"_{function.owner.name.lstrip('_')}{name}" if function.owner and is_private else name


def _attributes(index: Index, method: Function) -> list[str]:
    """Those that it assigns, and those that it reads whose first value says little: others may fill them."""
    if method.owner is None or method.receiver is None or method.takes_class:
        return []
    uses = map(parent, method.body.loads.get(method.receiver.name, ()))
    return sorted(
        {
            use.attr
            for use in uses
            if isinstance(use, ast.Attribute)
            and (isinstance(use.ctx, ast.Store) or _starts_empty(index, method.owner, use.attr))
        }
    )


def _starts_empty(index: Index, owner: Class, name: str) -> bool:
    for cls in index.hierarchy.mro(owner):
        for binding in (*cls.bindings.get(name, ()), *index.stores(cls).get(name, ())):
            match getattr(binding, "value", None):
                case ast.Constant(None) | ast.List([]) | ast.Tuple([]) | ast.Dict([]):
                    return True
                case ast.Call(ast.Name("list" | "set" | "dict"), [], []):
                    return True
    return False


def _lines_meant_to_fail(test: Module) -> frozenset[int]:
    """Calls that expect an exception, and those that own up to a wrong type with an ignore comment."""
    lines: set[int] = set()
    for call in (call for scope in test.scopes() for call in scope.body.calls):
        span = range(call.lineno, (call.end_lineno or call.lineno) + 1)
        is_check = "raises" in last_name(call).lower()  # `assertRaises(Error, function, argument)`
        if (
            is_check
            or expects_exception(call)
            or any("type: ignore" in test.source.lines[line - 1] for line in span)
        ):
            lines.update(span)
    for node in (definition.node for definition in test.definitions()):
        if expects_exception(node):  # its decorators or its metaclass may be what raises
            lines.update(range(first_line(node), (node.end_lineno or node.lineno) + 1))
    return frozenset(lines)
