"""Whether ``from __future__ import annotations`` can be added to a module without changing the program."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from typewright.annotator.safety.readers import OffLimits
from typewright.index.bodies import parent
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Import, Module, Scope, Variable, last_name

_NAME = "annotations"
# `exec_` is what six and its copies call `exec`.
_COMPILERS = ("exec", "exec_", "compile")
# An example that reads annotations, or has some: of a variable, a parameter or a result.
_DOCTEST_WITH_ANNOTATIONS = re.compile(
    r"""(?:>>>|^[ \t]*\.\.\.)[ ](?:.*(?:__annotations__|signature\(|get_annotations\(
    |\)[ ]*->|\bdef[ ].*:.*[,)])
    |[ ]*(?!else|try|finally|except)\**[^\W\d]\w*[ ]*:[ ]*\S)""",
    re.MULTILINE | re.VERBOSE,
)


def future_import_is_unsafe(index: Index, module: Module, off_limits: OffLimits | None = None) -> bool:
    """It turns the module's annotations into strings, and it binds the name ``annotations``."""
    if any(map(_is_future_import, module.bindings.get(_NAME, ()))):
        return False
    for reached in [module, *index.star_receivers(module, _NAME)]:
        # doctest compiles examples with the future imports that it finds among their module's names.
        text = reached.source.text
        if _needs_the_name(index, reached) or (">>>" in text and _DOCTEST_WITH_ANNOTATIONS.search(text)):
            return True
    if "__annotations__" in module.source.text and any(
        "__annotations__" in s.body.loads for s in module.scopes()
    ):
        return True
    if _compiles_text(index, module):
        return True
    for scope in module.scopes():
        annotations = [node for node in _annotations(scope) if not isinstance(node, ast.Constant)]
        if any(_needs_evaluating(scope, node) for node in annotations):
            return True
        if annotations and isinstance(scope, Class) and _has_live_fields(index, scope):
            return True
        if annotations and off_limits and off_limits.reason(scope):
            return True
    return False


def _compiles_text(index: Index, module: Module) -> bool:
    """``exec`` and ``compile`` compile text with the future imports of the module that calls them."""
    text = module.source.text
    for scope in module.scopes() if "exec" in text or "compile" in text else ():
        for word in _COMPILERS:
            for node in [
                *scope.body.loads.get(word, ()),
                *(a for a in scope.body.attributes if a.attr == word),
            ]:
                is_builtin = index.qualified(scope, node) == f"builtins.{word}"
                if (is_builtin or word == "exec_") and not _inherits_nothing(parent(node)):
                    return True
    return False


def _inherits_nothing(call: ast.AST | None) -> bool:
    options = call.keywords if isinstance(call, ast.Call) else ()
    return any(each.arg == "dont_inherit" and getattr(each.value, "value", None) == 1 for each in options)


def _is_future_import(binding: object) -> bool:
    return isinstance(binding, Import) and (binding.origin, binding.attribute) == ("__future__", _NAME)


def _needs_the_name(index: Index, module: Module) -> bool:
    """Whether ``annotations`` means something there already, such as a submodule."""
    if any(not _is_future_import(binding) for binding in module.bindings.get(_NAME, ())):
        return True
    if module.location.is_package and index.module(f"{module.name}.{_NAME}"):
        return True
    found = index.lookup(module, _NAME) if module.star_imports else None
    return found is not None and not getattr(found, "full_name", "").startswith("__future__.")


def _annotations(scope: Scope) -> Iterator[ast.expr]:
    """Those that Python evaluates: a function's signature, or the variables of a class or module."""
    if isinstance(scope, Function):
        yield from filter(None, [*(p.node.annotation for p in scope.parameters.values()), scope.node.returns])
    else:
        bindings = (binding for group in scope.bindings.values() for binding in group)
        yield from (b.annotation for b in bindings if isinstance(b, Variable) and b.annotation)


def _needs_evaluating(scope: Scope, annotation: ast.expr) -> bool:
    """Whether it runs code, or names something that ``get_type_hints`` could not find from a string."""
    inner = [level for level in scope.enclosing() if not isinstance(level, Module)]
    return any(
        isinstance(node, ast.Call | ast.NamedExpr | ast.Dict | ast.Lambda)
        or (isinstance(node, ast.Name) and any(_defines(level, node.id, scope) for level in inner))
        for node in ast.walk(annotation)
    )


def _defines(level: Scope, name: str, user: Scope) -> bool:
    if isinstance(level, Function):
        return name in level.parameters or name in level.bindings
    return level is user.parent and any(not isinstance(b, Function) for b in level.bindings.get(name, ()))


def _has_live_fields(index: Index, cls: Class) -> bool:
    """Whether something builds on its fields: a dataclass keeps their types for anyone to use."""
    for ancestor in index.hierarchy.mro(cls):
        if ancestor.module.is_stdlib:
            if ancestor.name == "NamedTuple":
                return True
            continue
        decorators = {last_name(node) for node in ancestor.node.decorator_list}
        metaclasses = {last_name(keyword.value) for keyword in ancestor.node.keywords}
        if decorators - {"final", "runtime_checkable", "total_ordering"} or metaclasses - {"ABCMeta"}:
            return True
    return index.hierarchy.has_unknown_base(cls)
