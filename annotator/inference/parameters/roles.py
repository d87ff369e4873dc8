"""What a method or a default is for: a hook that users override, a sentinel for "not given"."""

from __future__ import annotations

import ast
import re

from typewright.annotator.inference import flow
from typewright.annotator.inference.inference import Inference
from typewright.index.bodies import parent
from typewright.index.symbols import Function, Kind, Parameter, Variable, last_name

_INVITES_OVERRIDING = re.compile(r"(?i)\boverrid(?:e|den|able)|\bsubclass(?:es)? (?:can|may|must|should)\b")
_SENTINEL = re.compile(r"_*(?:missing|unset|not_?set|not_?given|no_?value|sentinel|undefined)", re.IGNORECASE)


def is_hook(inference: Inference, method: Function) -> bool:
    """Whether its class calls it for subclasses to replace. An override must accept all that it accepts."""
    hierarchy = inference.index.hierarchy
    if method.owner is None or method.receiver is None or method.name.startswith("__") or method.is_accessor:
        return False
    own_bases = [base for base in hierarchy.overridden(method) if not base.module.is_dependency]
    root = own_bases[-1] if own_bases else method
    assert root.owner is not None
    is_called = any(method.name in inference.members.reads(cls) for cls in hierarchy.mro(root.owner))
    is_replaced = bool(hierarchy.overrides(root) or _INVITES_OVERRIDING.search(root.docstring))
    return is_called and (is_replaced or flow.is_placeholder(root))


def has_sentinel(inference: Inference, parameter: Parameter) -> bool:
    """Whether the default is an object that only means "not given"."""
    default, function = parameter.default, parameter.function
    symbol = default and inference.index.resolve(function.parent, default)
    value = symbol.value if isinstance(symbol, Variable) else default
    if not isinstance(value, ast.Call):
        return False
    if last_name(value) == "object" or not isinstance(symbol, Variable):
        return last_name(value) == "object"
    tests = (parent(read) for read in function.body.loads.get(parameter.name, ()))
    return bool(_SENTINEL.fullmatch(symbol.name)) or any(
        isinstance(test, ast.Compare)
        and isinstance(test.ops[0], ast.Is | ast.IsNot)
        and last_name(test.comparators[0]) == symbol.name
        for test in tests
    )


def takes_any_arguments(parameter: Parameter) -> bool:
    """Whether it is a ``**kwargs``, or a plain ``*args`` that stands for whatever another function takes."""
    return parameter.kind is Kind.VAR_KEYWORD or (parameter.is_variadic and parameter.name in ("a", "args"))
