"""Gives ``Any`` arguments to generics that have none, since strict checkers refuse a bare ``list``."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.render import versions
from typewright.index.index import Index
from typewright.index.symbols import Class, Variable, last_name
from typewright.types import ANY, ELLIPSIS, Alias, Named, Type, TypeVariable
from typewright.types.reading import Annotations

_FIXED: dict[Type, tuple[Type, ...]] = {
    types.TUPLE: (ANY, ELLIPSIS),
    types.CALLABLE: (ELLIPSIS, ANY),
    types.TYPE: (),
}
# The modules and classes of the standard library that take a subscript from Python 3.9.
_SUBSCRIPTABLE = frozenset(
    """typing _collections_abc collections queue os.PathLike re.Match re.Pattern builtins.dict
    builtins.frozenset builtins.list builtins.set builtins.tuple builtins.type""".split()
)


class Generics:
    def __init__(self, index: Index, annotations: Annotations) -> None:
        self._index, self._annotations = index, annotations
        self._fillers = dict(_FIXED)

    def arguments(self, type_: Named | Alias) -> tuple[Type, ...]:
        """The arguments to write."""
        if type_.args:
            return type_.args
        if type_ not in self._fillers:
            self._fillers[type_] = self._find(type_)
        return self._fillers[type_]

    def takes_subscript(self, cls: Class, oldest: versions.Version) -> bool:
        """Whether a generic class does at run time. A stub can call any class generic."""
        module = cls.module
        if not module.is_stdlib:
            return not module.is_stub and oldest >= versions.GENERIC_WITHOUT_METACLASS
        is_listed = module.name in _SUBSCRIPTABLE or cls.full_name in _SUBSCRIPTABLE
        return is_listed and oldest >= versions.BUILTIN_SUBSCRIPTS

    def _find(self, type_: Named | Alias) -> tuple[Type, ...]:
        if isinstance(type_, Alias):
            parts = dict.fromkeys(types.parts(type_.meaning))
            return self._for_variables([part for part in parts if isinstance(part, TypeVariable)], False)
        cls = self._annotations.class_of(type_)
        if cls is None:
            return ()
        declared = getattr(cls.node, "type_params", ())
        is_ours = not cls.module.is_dependency
        if any(getattr(each, "default_value", None) is None or is_ours for each in declared):
            return tuple(_filler(type(each).__name__) for each in declared)
        return self._for_variables(self._class_variables(cls), is_ours)

    def _class_variables(self, cls: Class) -> list[TypeVariable]:
        bases = [base for base in cls.node.bases if isinstance(base, ast.Subscript)]
        listing = [base for base in bases if last_name(base) in ("Generic", "Protocol")]
        names = [
            node for base in listing or bases for node in ast.walk(base.slice) if isinstance(node, ast.Name)
        ]
        names.sort(key=lambda node: (node.lineno, node.col_offset))
        found = dict.fromkeys(self._annotations.read(cls.parent, node) for node in names)
        return [each for each in found if isinstance(each, TypeVariable)]

    def _for_variables(self, variables: list[TypeVariable], is_ours: bool) -> tuple[Type, ...]:
        """A bare class means its defaults. A dependency's are its usual case; the project's may be narrow."""
        makers = [self._declaring_call(variable) for variable in variables]
        defaults = [k.value for maker in makers if maker for k in maker.keywords if k.arg == "default"]
        if len(defaults) == len(makers) and not (is_ours and {*map(last_name, defaults)} - {"Any"}):
            return ()
        return tuple(_filler(last_name(maker) if maker else "") for maker in makers)

    def _declaring_call(self, variable: TypeVariable) -> ast.Call | None:
        module = self._index.module(variable.module)
        found = module and self._index.member(module, variable.name)
        return found.value if isinstance(found, Variable) and isinstance(found.value, ast.Call) else None


def _filler(kind: str) -> Type:
    return ELLIPSIS if kind == "ParamSpec" else ANY
