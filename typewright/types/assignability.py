"""Subtyping: whether a value of one type can go where another is wanted. mypy's verdict is the reference.

For a ``list[int]``, a target of ``Sequence[float]`` fits always, ``list[float]`` sometimes (the display
``[1]`` does) and ``list[str]`` never. A ``list[Any]`` fits ``list[str]`` through ``Any``.
"""

from __future__ import annotations

import enum
from collections.abc import Iterable, Sequence

from typewright import types
from typewright.index.index import Index
from typewright.index.symbols import Class, last_name
from typewright.types import ANY, CALLABLE, ELLIPSIS, NONE, OBJECT, Literal, Named, Type, TypeVariable
from typewright.types.callables import Signature, callable_signature, paired_parameters
from typewright.types.class_members import Attribute, Member, Members, Method, is_protocol
from typewright.types.generics import Generics
from typewright.types.reading import Annotations
from typewright.types.variables import Variance

_NUMBERS = (types.BOOL, types.INT, types.FLOAT, types.COMPLEX)
_BOOLEANS = (types.literal(True), types.literal(False))
_GUARDS = (types.special("TypeGuard"), types.special("TypeIs"))
_TYPED_DICT = types.special("_TypedDict")  # what typeshed says that every `TypedDict` can do
# Ends a protocol whose members mention ever larger instances of it.
_MAX_NESTING = 24
_MAX_PROTOCOL_NESTING = 4


class Assignable(enum.IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


class Fit(enum.IntEnum):
    """mypy accepts the upper two. ``SOMETIMES`` is also the answer for a class that we cannot read.

    ``NEVER`` disregards empty containers, and subclasses that would join two unrelated classes.
    """

    NEVER = 0
    SOMETIMES = 1
    THROUGH_ANY = 2
    ALWAYS = 3


NEVER, SOMETIMES, THROUGH_ANY, ALWAYS = Fit


class Subtyping:
    """With ``is_covariant``, invariant type parameters count as covariant."""

    def __init__(
        self,
        index: Index,
        annotations: Annotations,
        generics: Generics,
        members: Members,
        *,
        is_covariant: bool = False,
    ) -> None:
        self._index, self._hierarchy = index, index.hierarchy
        self._annotations, self._generics, self._members = annotations, generics, members
        self._is_covariant = is_covariant
        self._known: dict[tuple[Type, Type], Fit] = {}
        self._variances: dict[tuple[Class, TypeVariable], Variance] = {}
        # The questions being answered, and whether an inner one has taken each for granted.
        self._pending: dict[tuple[Type, Type], bool] = {}
        self._protocol_nesting = 0
        generics.on_change += [self._known.clear, self._variances.clear]

    def fit(self, value: Type, target: Type) -> Fit:
        if value == target:
            return ALWAYS
        pair = value, target
        known = self._known.get(pair)
        if known is not None:
            return known
        if pair in self._pending:  # a recursive type fits unless something else about it does not
            self._pending[pair] = True
            return ALWAYS
        if len(self._pending) > _MAX_NESTING:
            return SOMETIMES
        self._pending[pair], known_before, fit = False, len(self._known), SOMETIMES
        try:
            fit = self._union_fit(value, target)
        finally:
            if self._pending.pop(pair) and fit is not ALWAYS:
                while len(self._known) > known_before:  # these may rest on the wrong assumption
                    self._known.popitem()
        self._known[pair] = fit
        return fit

    def _union_fit(self, value: Type, target: Type) -> Fit:
        options = dict.fromkeys(types.alternatives(target))
        if ANY in options or OBJECT in options:
            return ALWAYS
        fits = {ALWAYS if each in options else self._best_fit(each, target) for each in _split(value)}
        return NEVER if fits == {NEVER} else max(min(fits), SOMETIMES)

    def _best_fit(self, value: Type, target: Type) -> Fit:
        """For a value that is no union, and a target that may be one."""
        options = types.alternatives(target)
        if value == ANY:
            return THROUGH_ANY
        if value == types.NEVER or (value == types.BOOL and all(each in options for each in _BOOLEANS)):
            return ALWAYS
        if isinstance(value, TypeVariable):
            return self.fit(self._generics.declaration(value).bound, target)
        if isinstance(value, Named) and self._annotations.class_of(value) is None:
            base = self._annotations.new_type_base(value)
            if base is not None:
                return self.fit(base, target)
        if len(options) == 1:
            return self._single_fit(value, options[0])
        best = NEVER
        for option in options:
            is_other_literal = isinstance(value, Literal) and isinstance(option, Literal)
            if not is_other_literal and (best := max(best, self.fit(value, option))) is ALWAYS:
                break
        return best

    def _single_fit(self, value: Type, target: Type) -> Fit:
        if isinstance(target, TypeVariable):
            return min(self.fit(value, self._generics.declaration(target).bound), SOMETIMES)
        if isinstance(target, Literal):
            is_wider = value not in _NUMBERS and self.fit(target, types.widened(value)) >= THROUGH_ANY
            return _sometimes_if(not isinstance(value, Literal) and (value == target.kind or is_wider))
        if isinstance(value, Literal):
            return self.fit(value.kind, target)
        if ELLIPSIS in (value, target):  # the argument of a `ParamSpec`
            return ALWAYS if target == ELLIPSIS else THROUGH_ANY
        if not isinstance(value, Named) or not isinstance(target, Named):
            return SOMETIMES
        if types.SELF in (value, target):
            return _sometimes_if(NONE not in (value, target))
        if types.is_a(value, *_GUARDS):
            return (
                self._arguments_fit(value, target)
                if target.name == value.name
                else self.fit(types.BOOL, target)
            )
        if value in _NUMBERS and target in _NUMBERS:
            return ALWAYS if _NUMBERS.index(value) <= _NUMBERS.index(target) else NEVER
        wanted = self._annotations.class_of(target)
        if value == NONE:
            return self._protocol_fit(OBJECT, target, wanted) if wanted and is_protocol(wanted) else NEVER
        if target == NONE:
            return _sometimes_if(self.fit(NONE, value) is ALWAYS)
        if types.is_a(target, CALLABLE):
            signature = callable_signature(target)
            fit = self._callable_fit(value, [signature], names_matter=False)
            if types.is_a(value, types.TYPE) and value.args:  # a subclass's constructor may take anything
                return max(fit, min(self.fit(value.args[0], signature.result), THROUGH_ANY))
            return fit
        if types.is_a(value, target):
            return self._arguments_fit(value, target)
        return self._class_fit(value, target, wanted)

    def _class_fit(self, value: Named, target: Named, wanted: Class | None) -> Fit:
        given = self._annotations.class_of(value)
        if wanted is None:
            # A third party's class is not a built-in one, but a name from its `typing` module may be a union.
            is_class = target.module.rpartition(".")[2].strip("_") != "typing"
            return _sometimes_if(not is_class or value.module != "builtins" or value == OBJECT)
        if given is None and not types.is_a(value, CALLABLE):
            return SOMETIMES
        ancestors = self._hierarchy.mro(given) if given else []
        if wanted in ancestors:
            shape = self._members.tuple_shape(value) if wanted.module.is_stdlib and target.args else None
            is_of_tuple = shape and self.fit(types.TUPLE, target.of()) is ALWAYS
            return self.fit(shape, target) if shape and is_of_tuple else self._arguments_fit(value, target)
        if target in (types.FLOAT, types.COMPLEX) and any(
            self._annotations.class_of(number) in ancestors for number in (types.INT, types.FLOAT)
        ):
            return ALWAYS
        if any(last_name(base) == "TypedDict" for cls in ancestors for base in cls.node.bases):
            return max(self.fit(_TYPED_DICT, target), SOMETIMES)
        if is_protocol(wanted) and (fit := self._protocol_fit(value, target, wanted)) is not NEVER:
            return fit
        if given is None or is_protocol(given):
            # Some class may extend the target and have the members, but nobody does that to a built-in one.
            return _sometimes_if(
                target.module != "builtins" or self.fit(target.of(), value.of()) is not NEVER
            )
        is_base = value == OBJECT or given in self._hierarchy.mro(wanted)
        may_be_typed_dict = types.is_a(value, types.DICT) and self._hierarchy.has_unknown_base(wanted)
        return _sometimes_if(is_base or may_be_typed_dict or self._hierarchy.has_unknown_base(given))

    def _arguments_fit(self, value: Named, target: Named) -> Fit:
        """For a value whose class is the target's, or extends it."""
        if not target.args:
            return ALWAYS
        if types.is_a(target, types.TUPLE):
            return self._tuple_fit(value.args if types.is_a(value, target) else (), target.args)
        cls = self._annotations.class_of(target)
        if cls is None or not (variables := self._generics.variables(cls)):
            is_covariant = types.is_a(target, types.TYPE, _GUARDS[0])
            variance = Variance.COVARIANT if is_covariant else Variance.INVARIANT
            given = value.args if value.args and types.is_a(value, target) else (ANY,) * len(target.args)
            if len(given) != len(target.args):
                return SOMETIMES
            return _worst(self._variant_fit(*pair, variance) for pair in zip(given, target.args, strict=True))
        if len(target.args) > len(variables):  # a `TypeVarTuple` takes several
            return SOMETIMES
        ours, theirs = self._generics.solution_in(value, cls), self._generics.solution_in(target, cls)
        return _worst(self._variant_fit(ours[v], theirs[v], self._variance(cls, v)) for v in variables)

    def _variant_fit(self, given: Type, wanted: Type, variance: Variance) -> Fit:
        """A mismatch of variance alone is ``SOMETIMES``: a checker may infer the value as wanted."""
        forward = self.fit(given, wanted)
        if variance is Variance.COVARIANT or (self._is_covariant and variance is Variance.INVARIANT):
            return forward
        backward = self.fit(wanted, given)
        if variance is Variance.INVARIANT:
            return forward if backward >= THROUGH_ANY else min(forward, SOMETIMES)
        if backward >= THROUGH_ANY:
            return THROUGH_ANY if forward is THROUGH_ANY else ALWAYS
        return _sometimes_if(max(forward, backward) is not NEVER)

    def _tuple_fit(self, given: tuple[Type, ...], wanted: tuple[Type, ...]) -> Fit:
        given = given or (ANY, ELLIPSIS)
        if any(types.is_a(each, types.UNPACK) for each in (*given, *wanted)):
            return SOMETIMES
        if ELLIPSIS in wanted:
            return _worst(self.fit(each, wanted[0]) for each in given if each != ELLIPSIS)
        if ELLIPSIS in given:
            items = _worst(self.fit(given[0], each) for each in wanted)
            return THROUGH_ANY if given[0] == ANY else min(items, SOMETIMES)
        return _worst(map(self.fit, given, wanted)) if len(given) == len(wanted) else NEVER

    def _variance(self, cls: Class, variable: TypeVariable) -> Variance:
        declared = self._generics.declaration(variable).variance
        if declared is not Variance.INFERRED:
            return declared
        if (cls, variable) not in self._variances:
            known_before = len(self._known)
            for variance in (Variance.COVARIANT, Variance.CONTRAVARIANT, Variance.INVARIANT):
                self._variances[cls, variable] = variance  # assumed where its members mention the class
                if variance is Variance.INVARIANT or self._allows_variance(cls, variable, variance):
                    break
                while len(self._known) > known_before:
                    self._known.popitem()
        return self._variances[cls, variable]

    def _allows_variance(self, cls: Class, variable: TypeVariable, variance: Variance) -> bool:
        """Whether the bases and members of ``C[T]`` fit those of ``C[object]``, or the other way round."""
        narrow = self._generics.instance(cls)
        stores = self._index.stores(cls)
        untyped = (name for name in stores if not any(store.annotation for store in stores[name]))
        if narrow is None or any(not name.startswith("_") and name not in cls.bindings for name in untyped):
            return False  # a checker infers such an attribute's type, which may well be `T`
        wide = narrow.of(*(OBJECT if each == variable else each for each in narrow.args))
        value, target = (narrow, wide) if variance is Variance.COVARIANT else (wide, narrow)
        fits = [
            self.fit(value, base.of(*self._generics.arguments_as(target, base)))
            for base in self._generics.bases(cls)
            if base.name not in ("Generic", "Protocol")
        ]
        for name in {*cls.bindings, *stores} - {"__init__", "__new__"}:
            wanted = self._members.of(target, name, value)
            if isinstance(wanted, Attribute) and name.startswith("_"):
                wanted = wanted._replace(is_settable=False)
            fits += [self._member_fit(value, name, wanted)] if wanted else []
        return _worst(fits) >= THROUGH_ANY

    def _protocol_fit(self, value: Named, target: Named, protocol: Class) -> Fit:
        if self._protocol_nesting >= _MAX_PROTOCOL_NESTING:
            return SOMETIMES
        self._protocol_nesting += 1
        try:
            names = self._members.protocol_names(protocol)
            wanted = ((name, self._members.of(target, name, value)) for name in names)
            fit = _worst(self._member_fit(value, name, member) for name, member in wanted if member)
        finally:
            self._protocol_nesting -= 1
        # An unannotated `__len__` makes a class `Sized`, but `__iter__` does not say what it yields.
        says_no_more = set(target.args) <= {ANY, OBJECT} and "__call__" not in names
        return ALWAYS if fit is THROUGH_ANY and says_no_more else fit

    def _member_fit(self, value: Named, name: str, wanted: Member) -> Fit:
        if name == "__call__" and isinstance(wanted, Method):
            return self._callable_fit(value, self._signatures(value, wanted), names_matter=True)
        if types.is_a(value, types.TYPE) and value.args and self._class_may_have(value.args[0], name):
            return SOMETIMES
        given = self._members.of(types.builtin("function") if types.is_a(value, CALLABLE) else value, name)
        if given is None:
            return self._missing_member_fit(value, name)
        if isinstance(wanted, Method):
            signatures = self._signatures(value, wanted)
            if isinstance(given, Method):
                return self._overloads_fit(self._signatures(value, given), signatures, names_matter=False)
            return min(
                self._callable_fit(each, signatures, names_matter=False)
                for each in types.alternatives(given.type)
            )
        if isinstance(given, Method):
            signatures = self._call_signatures(wanted.type) or []
            fit = self._overloads_fit(self._signatures(value, given), signatures, names_matter=False)
            is_callable = self.fit(CALLABLE, wanted.type) >= THROUGH_ANY
            return min(fit, ALWAYS if is_callable and not wanted.is_settable else SOMETIMES)
        if not wanted.is_settable:
            return self.fit(given.type, wanted.type)
        fit = self._variant_fit(given.type, wanted.type, Variance.INVARIANT)
        return fit if given.is_settable else min(fit, SOMETIMES)

    def _class_may_have(self, instance: Type, name: str) -> bool:
        """Whether the class object may get the attribute from its own body, or from a metaclass."""
        cls = self._annotations.class_of(instance)
        if cls is None or instance == ANY or self._members.has(cls, name):
            return True
        return any(k.arg == "metaclass" for each in self._hierarchy.mro(cls) for k in each.node.keywords)

    def _missing_member_fit(self, value: Named, name: str) -> Fit:
        if value == types.TYPE:
            return SOMETIMES
        cls = self._annotations.class_of(value)
        # Python looks special methods up on the class, past `__getattr__`.
        return _sometimes_if(
            cls is not None and not name.startswith("__") and self._members.has(cls, "__getattr__")
        )

    def _callable_fit(self, value: Type, wanted: Sequence[Signature], *, names_matter: bool) -> Fit:
        if value == ANY:
            return THROUGH_ANY
        given = self._call_signatures(value)
        if given is not None:
            return self._overloads_fit(given, wanted, names_matter=names_matter)
        cls = self._annotations.class_of(types.widened(value))
        if cls is None:
            return _sometimes_if(value != NONE)
        is_open = value == OBJECT or is_protocol(cls) or self._hierarchy.has_unknown_base(cls)
        return _sometimes_if(is_open or self._members.has(cls, "__call__"))

    def _call_signatures(self, value: Type) -> list[Signature] | None:
        """None for a type that is not known to be callable."""
        if not isinstance(value, Named):
            return None
        if types.is_a(value, CALLABLE):
            return [callable_signature(value)]
        if types.is_a(value, types.TYPE):
            return self._members.constructors(value.args[0] if value.args else ANY)
        member = self._members.of(value, "__call__")
        if isinstance(member, Method):
            return self._signatures(value, member)
        is_function = member and (member.type == ANY or types.is_a(member.type, CALLABLE))
        return [callable_signature(member.type)] if member and is_function else None

    def _signatures(self, receiver: Type, method: Method) -> list[Signature]:
        """The overloads whose ``self`` admits the receiver."""
        return [each for wanted, each in method.overloads if self.fit(receiver, wanted) >= THROUGH_ANY]

    def _overloads_fit(
        self, given: Sequence[Signature], wanted: Sequence[Signature], *, names_matter: bool
    ) -> Fit:
        return _worst(
            max((self._signature_fit(ours, theirs, names_matter) for ours in given), default=SOMETIMES)
            for theirs in wanted
        )

    def _signature_fit(self, given: Signature, wanted: Signature, names_matter: bool) -> Fit:
        pairs = paired_parameters(given, wanted, names_matter=names_matter)
        if pairs is None:
            return NEVER
        parameters = _worst(self._variant_fit(*pair, Variance.CONTRAVARIANT) for pair in pairs)
        if types.is_a(wanted.result, *_GUARDS) and not types.is_a(given.result, *_GUARDS):
            return min(parameters, self.fit(given.result, types.BOOL), SOMETIMES)
        is_unknown = given.is_open and not wanted.is_open
        return min(parameters, self.fit(given.result, wanted.result), THROUGH_ANY if is_unknown else ALWAYS)


def _split(value: Type) -> Iterable[Type]:
    """A union's members, with ``type[A | B]`` as ``type[A]`` and ``type[B]``."""
    for member in types.alternatives(value):
        if types.is_a(member, types.TYPE) and (args := types.arguments(member)):
            yield from map(types.TYPE.of, types.alternatives(args[0]))
        else:
            yield member


def _worst(fits: Iterable[Fit]) -> Fit:
    worst = ALWAYS
    for fit in fits:
        if (worst := min(worst, fit)) is NEVER:
            break
    return worst


def _sometimes_if(condition: bool) -> Fit:
    return SOMETIMES if condition else NEVER
