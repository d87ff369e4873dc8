"""The type that one use of a value implies: ``x << 8``, ``x.split("/")``, ``names[x]``, ``x == "a"``."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

from typewright import types
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.operations import BITWISE
from typewright.annotator.inference.parameters.needs import is_truth_test
from typewright.annotator.inference.parameters.reads import all_reads, every_read, stored_attribute
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import parent
from typewright.index.calls import Callee, bind, has_starred_arguments
from typewright.index.mentions import Mention
from typewright.index.symbols import Function, Scope
from typewright.types import ANY, BYTES, FLOAT, INT, STR, Type

_OF_STR = frozenset("encode casefold isdecimal isnumeric isidentifier format_map".split())
_OF_TEXT = frozenset(
    "startswith endswith lower upper strip lstrip rstrip splitlines rsplit rpartition partition title zfill "
    "capitalize isdigit isalpha isalnum isspace islower isupper ljust rjust rfind expandtabs".split()
)
# Other types have these too, but do not give them a string.
_WITH_TEXT = frozenset("split replace find".split())
_METHODS: dict[str, Type] = {
    "decode": BYTES,
    "bit_length": INT,
    "total_seconds": types.Named("datetime", "timedelta"),
    **dict.fromkeys(_OF_STR, STR),
}
_SPECIFIER = re.compile(r"%(?:%|[-#0 +]*(\*)?\d*(?:\.\d+)?([a-zA-Z]))")
_FORMATS = {**dict.fromkeys("dioxX", INT), **dict.fromkeys("efgEFG", FLOAT)}
_ERROR_CLASS = types.TYPE.of(types.builtin("BaseException"))
_ERROR_CLASSES = types.union([_ERROR_CLASS, types.TUPLE.of(_ERROR_CLASS, types.ELLIPSIS)])
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_SUPPORTS_FLOAT = types.special("SupportsFloat")
_SCALARS = (STR, BYTES, INT, FLOAT)


def implied_by_all(inference: Inference, reads: Iterable[Mention]) -> Type | None:
    """The one type that the reads imply, if they agree. An ``int`` that meets floats is a ``float``."""
    found = {each for scope, read in reads if (each := implied(inference, scope, read))}
    if found == {INT, FLOAT} or found == {STR, BYTES}:
        return FLOAT if FLOAT in found else BYTES
    return found.pop() if len(found) == 1 else None


def implied(inference: Inference, scope: Scope, read: ast.expr) -> Type | None:
    def scalar(node: ast.expr) -> Type | None:
        found = inference.infer(scope, node)
        found = found and types.widened(types.without_none(found))
        return found if found in _SCALARS else None

    has_arrays = inference.operations.may_hold_arrays(scope)
    match outer := parent(read):
        case ast.Attribute(attr=name) if isinstance(call := parent(outer), ast.Call) and call.func is outer:
            given = scalar(call.args[0]) if call.args and name in _OF_TEXT | _WITH_TEXT else None
            return given if given in (STR, BYTES) else STR if name in _OF_TEXT else _METHODS.get(name)
        case ast.BinOp(ast.Constant(str(text)), ast.Mod(), _) if read is outer.right:
            return next(_formatted(text), None) if len(list(_formatted(text))) == 1 else None
        case ast.Tuple(items) if isinstance(whole := parent(outer), ast.BinOp) and whole.right is outer:
            if isinstance(whole.op, ast.Mod) and isinstance(whole.left, ast.Constant):
                return dict(enumerate(_formatted(str(whole.left.value)))).get(items.index(read))
        case ast.BinOp(left, op, right) | ast.AugAssign(left, op, right):
            other = right if read is left else left
            if isinstance(op, ast.Mult) and (isinstance(other, ast.List) or scalar(other) in (STR, BYTES)):
                return INT
            return _operand(op, scalar(other), has_arrays)
        case ast.Compare(left, ops, rest):
            return (
                _compared(inference, scope, read, [left, *rest], ops)
                if _is_scalar_test(outer, has_arrays)
                else None
            )
        case ast.Subscript(container, key) if key is read:
            return _key(inference, inference.infer(scope, container))
        case ast.Call(ast.Name("range" | "chr" | "hex" | "bin" | "oct")) | ast.Slice():
            return INT
        case ast.Call(ast.Name("getattr" | "hasattr" | "setattr" | "delattr"), [_, name, *_]) if name is read:
            return STR
        case ast.UnaryOp(ast.USub()):
            return implied(inference, scope, outer)
        case ast.ExceptHandler():
            return _ERROR_CLASSES
        case ast.keyword(None):
            return types.MAPPING.of(STR, ANY)
    return None


def _formatted(text: str) -> Iterator[Type | None]:
    for specifier in _SPECIFIER.finditer(text):
        yield from [INT] if specifier[1] else []
        yield from [_FORMATS.get(specifier[2])] if specifier[2] else []


def _operand(op: ast.operator, other: Type | None, has_arrays: bool) -> Type | None:
    if other in (STR, BYTES):
        return other if isinstance(op, ast.Add) else None
    if has_arrays or other is None:
        return INT if isinstance(op, ast.LShift | ast.RShift) and not has_arrays else None
    if isinstance(op, BITWISE):
        return INT
    if isinstance(op, ast.Mod | ast.Mult) and other == INT:
        return None  # text and lists do these too
    return FLOAT if isinstance(op, ast.Div) else other


def _is_scalar_test(test: ast.Compare, has_arrays: bool) -> bool:
    """An array compares to a number too, but the outcome cannot decide a branch."""
    return not has_arrays or isinstance(
        parent(test), ast.If | ast.While | ast.Assert | ast.BoolOp | ast.IfExp
    )


def _compared(
    inference: Inference, scope: Scope, read: ast.expr, operands: list[ast.expr], ops: list[ast.cmpop]
) -> Type | None:
    place = operands.index(read)
    op, other = (ops[place - 1], operands[place - 1]) if place else (ops[0], operands[1])
    found = inference.infer(scope, other)
    found = found and types.widened(types.without_none(found))
    if isinstance(op, ast.In | ast.NotIn):
        found = None if place else inference.operations.element(scope, found)
    elif isinstance(op, ast.Is | ast.IsNot):
        return None
    return found if found in _SCALARS else None


def _key(inference: Inference, container: Type | None) -> Type | None:
    container = container and types.without_none(container)
    if types.is_a(container, types.LIST, types.TUPLE, types.SEQUENCE, STR, BYTES):
        return INT
    keys = inference.generics.arguments_as(container, types.MAPPING) if container else ()
    return keys[0] if keys and keys[0] != ANY else None


def meets_floats(inference: Inference, slot: Slot) -> bool:
    """Whether the value is combined with a float, kept where floats are, or ends up as a float argument."""
    stores = (parent(store) for store in slot.function.body.stores.get(slot.name, ()))
    for update in (each for each in stores if isinstance(each, ast.AugAssign)):
        if isinstance(update.op, ast.Div) or inference.infer(slot.function, update.value) == FLOAT:
            return True
    for scope, read in inference.cached(every_read, slot):
        outer = parent(read)
        is_halved = isinstance(getattr(outer, "op", None), ast.Div)  # counts are divided too
        is_operand = isinstance(outer, ast.BinOp | ast.AugAssign | ast.Compare) and not is_halved
        if is_operand and implied(inference, scope, read) == FLOAT:
            return True
        if isinstance(scope, Function) and (name := stored_attribute(scope, read)):
            stored = inference.members.attribute(scope, types.SELF, name)
            if stored and FLOAT in types.members(stored):
                return True
        while isinstance(outer := parent(read), ast.BinOp) and isinstance(outer.op, _ARITHMETIC):
            read = outer
        if any(each == FLOAT or types.is_a(each, _SUPPORTS_FLOAT) for each in _taken(inference, scope, read)):
            return True
    return False


def needs_an_integer(inference: Inference, slot: Slot) -> bool:
    return any(
        implied(inference, scope, read) == INT
        and not isinstance(getattr(parent(read), "op", None), ast.Add | ast.Sub | ast.Div)
        and not isinstance(parent(read), ast.Compare)
        for scope, read in inference.cached(all_reads, slot)
    )


def takes_any_path(inference: Inference, slot: Slot) -> bool:
    """Whether the value only goes to functions that take a ``PathLike`` too."""
    uses = [each for each in inference.cached(all_reads, slot) if not _is_idle(each[1])]
    return bool(uses) and all(
        any(types.is_a(each, types.PATH_LIKE) for each in _taken(inference, *use)) for use in uses
    )


def _is_idle(read: ast.expr) -> bool:
    """Whether any object would do here."""
    is_none_test = isinstance(outer := parent(read), ast.Compare) and isinstance(
        outer.ops[0], ast.Is | ast.IsNot
    )
    return is_none_test or is_truth_test(read) or isinstance(outer, ast.FormattedValue)


def _taken(inference: Inference, scope: Scope, argument: ast.expr) -> list[Type]:
    """What the parameter takes that gets the argument. Conversions and mathematics take any number."""
    call = parent(outer) if isinstance(outer := parent(argument), ast.keyword) else outer
    callee = inference.callee(scope, call) if isinstance(call, ast.Call) else None
    if callee is None or not isinstance(call, ast.Call):
        return []
    if callee.function.module.name == "math" or (callee.creates and callee.creates.module.name == "builtins"):
        return []
    options = [Callee(other, callee.bound) for other in callee.function.overloads] or [callee]
    slots = (
        Slot(one.function, p.name) for one in options for p, given in bind(one, call) if given is argument
    )
    return [member for slot in slots for member in types.alternatives(inference.type_of(slot) or ANY)]


def as_manager(values: Iterable[ast.expr]) -> Type | None:
    """The kind of context manager, if ``with`` statements enter any of those values."""
    items = (item for each in values if isinstance(item := parent(each), ast.withitem))
    kinds = {"Async" * isinstance(parent(item), ast.AsyncWith) for item in items}
    name = f"Abstract{kinds.pop()}ContextManager" if len(kinds) == 1 else ""
    return types.Named("contextlib", name, (ANY,)) if name else None


def called_as(inference: Inference, slot: Slot) -> Type:
    """A ``Callable`` of what the value is called with, if every call has the same positional arguments."""
    rows, calls = [], []
    for scope, read in inference.cached(all_reads, slot):
        call = parent(read)
        if isinstance(call, ast.Call) and call.func is read:
            if call.keywords or has_starred_arguments(call):
                return types.CALLABLE
            calls.append(call)
            rows.append([inference.infer(scope, argument) for argument in call.args])
        elif isinstance(call, ast.Call | ast.keyword | ast.Return):
            return types.CALLABLE  # others may call it in their own way
    if len({len(row) for row in rows}) != 1:
        return types.CALLABLE
    columns = (types.whole(inference.operations.join(column)) for column in zip(*rows, strict=True))
    taken = (
        each and each != types.NONE and inference.rebind_to_scope(slot.function, each, slot.function)
        for each in columns
    )
    arguments = tuple(each or ANY for each in taken)
    if len(arguments) > 1 and set(arguments) == {ANY}:
        return types.CALLABLE  # their number alone is not worth the reading
    return types.CALLABLE.of(types.Parameters(arguments), as_manager(calls) or ANY)
