"""The statement and the expression at an error's position, hashed so that no formatter or Python changes it.

For an error at ``size`` in ``print(draw(width=size, border=1))``, the expression's hash covers
``$1(width=$0)``, and its names are ``size`` and ``draw``. So ``print`` and ``border=1`` may change freely,
and matching can tell which names were exchanged for which.

Only the standard library is used: for newer syntax than ours, the project's interpreter runs this file.
"""

from __future__ import annotations

import ast
import bisect
import functools
import hashlib
import itertools
import json
import re
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    _Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

MODULE_SCOPE = "<module>"
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_NAMED = (ast.Name, ast.Attribute, *_DEFINITIONS)
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_NOT_HASHED = frozenset({"ctx", "kind", "type_comment", "decorator_list"})
_NAME_FIELDS = frozenset({"id", "attr", "name", "names", "asname", "rest"})
_MOST_PARTS = 16
# Where the name itself is the mistake, another name is another error.
_MISSING_NAME = frozenset({"name-defined", "reportUndefinedVariable", "unknown-name", "unresolved-reference"})
_MISSING_ATTRIBUTE = frozenset(
    """attr-defined union-attr reportAttributeAccessIssue reportOptionalMemberAccess missing-attribute
    missing-module-attribute unresolved-attribute possibly-missing-attribute
    missing-union-attribute""".split()
)
# These point at a whole call, but their message says all that matters about its arguments.
_ABOUT_THE_CALL = frozenset(
    """call-arg call-overload no-untyped-call abstract func-returns-value reportCallIssue reportAbstractUsage
    missing-argument no-matching-overload""".split()
)
# The codes of a value that does not fit where it goes, and of one that does not fit the other operand.
_MISFIT = re.compile(r"arg(ument)?-?type|assign|return|yield|item|default|key", re.IGNORECASE)
_BAD_OPERAND = re.compile(r"opera(tor|tion|nd)|index", re.IGNORECASE)
# A value inside one of these still goes where the whole goes.
_PASSES_ON = (
    *(ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
    *(ast.IfExp, ast.BoolOp, ast.Starred, ast.Await, ast.Lambda, ast.keyword),
)


class Query(NamedTuple):
    """An error. Offsets count UTF-8 bytes from 0, past the indentation. No end: the whole statement."""

    line: int
    offset: int
    code: str
    message: str
    end_line: int = 0
    end_offset: int = 0


class Fingerprint(NamedTuple):
    """An error's place in the code.

    Attributes:
        place: Tells a file's statements apart.
        scope: The qualified name of the definition.
        statement: The hash of the statement, which takes ``lines`` lines.
        expression: The hash of what the error is about, with its names numbered.
        names: Those names, joined by commas. An attribute starts with a dot.
        parts: ``expression`` and ``names`` as they were if the value has since been wrapped or extended.
    """

    place: str
    scope: str
    statement: str
    lines: int
    expression: str
    names: str = ""
    parts: Sequence[Sequence[str]] = ()


class _Step(NamedTuple):
    outer: ast.AST
    field: str
    inner: ast.AST


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=5).hexdigest()


def fingerprints(tree: ast.Module, queries: Sequence[Query]) -> list[Fingerprint]:
    parts, hash_of = functools.cache(_parts), functools.cache(_statement_hash)
    results = []
    for query in queries:
        node: ast.AST = tree
        around: tuple[_Definition, ...] = ()
        while True:
            starts, children = parts(node)
            index = bisect.bisect_right(starts, (query.line, query.offset)) - 1
            if index < 0 or query.line > _last_line(children[index]):
                break
            inner = children[index]
            if isinstance(inner, ast.expr) and (query.line, query.offset) >= _own_start(node):
                break
            node = inner
            around += (node,) if isinstance(node, _DEFINITIONS) else ()
        place, scope = str(_own_start(node)), ".".join(each.name for each in around) or MODULE_SCOPE
        if isinstance(node, ast.Import | ast.ImportFrom):
            digest = _import_hash(node, query.message)
            results.append(Fingerprint(place, scope, digest, _height(node), digest))
        else:
            whole, *inside = map(_numbered, _subjects(node, query))
            results.append(Fingerprint(place, scope, hash_of(node, around), _height(node), *whole, inside))
    return results


def text_fingerprint(line: int, text: str) -> Fingerprint:
    digest = _hash("".join(text.split()))
    return Fingerprint(str(line), MODULE_SCOPE, digest, 1, digest)


def _nested(node: ast.AST) -> list[ast.AST]:
    return (
        [] if isinstance(node, ast.expr) else [child for name in _BLOCKS for child in getattr(node, name, ())]
    )


def _parts(node: ast.AST) -> tuple[list[tuple[int, int]], list[ast.AST]]:
    """What stands alone inside a statement, with where each starts: its decorators and its blocks' items."""
    children = [*getattr(node, "decorator_list", ()), *_nested(node)]
    return [_start(child) for child in children], children


def _start(node: ast.AST) -> tuple[int, int]:
    first = node.decorator_list[0] if isinstance(node, _DEFINITIONS) and node.decorator_list else node
    line, offset = _own_start(first)
    return line, 0 if isinstance(first, ast.expr | ast.match_case) else offset  # before `@` or `case`


def _own_start(node: ast.AST) -> tuple[int, int]:
    first = node.pattern if isinstance(node, ast.match_case) else node
    return getattr(first, "lineno", 0), getattr(first, "col_offset", 0)


def _last_line(node: ast.AST) -> int:
    return getattr(node.body[-1] if isinstance(node, ast.match_case) else node, "end_lineno", 0)


def _height(statement: ast.AST) -> int:
    """The lines that it takes, without its blocks."""
    blocks = _nested(statement)
    last = _start(blocks[0])[0] - 1 if blocks else _last_line(statement)
    return max(last - _own_start(statement)[0] + 1, 1)


def _subjects(statement: ast.AST, query: Query) -> list[list[object]]:
    """What the error is about. Then the same with each smaller part of the value in the value's place."""
    steps: list[_Step] = []
    node = statement
    while query.end_line and (holder := _part_holding(node, query)):
        steps.append(_Step(node, *holder))
        node = holder[1]
    if isinstance(node, _DEFINITIONS):  # the entry names it, and any other parameter may change
        return [[type(node).__name__]]
    if steps and isinstance(node, ast.Call) and query.code in _ABOUT_THE_CALL:
        return [[_callee(node)]]
    if isinstance(node, ast.Attribute) and query.code in _MISSING_ATTRIBUTE:
        return [[node, node.attr]]
    if isinstance(node, ast.Name) and query.code in _MISSING_NAME:
        return [[node.id]]
    if isinstance(node, ast.keyword | ast.Expr | ast.Return | ast.Assign | ast.AugAssign) and node.value:
        steps.append(_Step(node, "value", node.value))
        node = node.value
    if _BAD_OPERAND.search(query.code):
        if isinstance(node, ast.BinOp):
            steps.append(_Step(node, "right", node.right))
            node = node.right
        context = _other_operand(steps[-1]) if steps else []
    elif _MISFIT.search(query.code) or query.code in _MISSING_ATTRIBUTE or isinstance(node, ast.Constant):
        context = _destination(steps)
    else:
        context = []
    if not context or not isinstance(node, ast.expr):
        return [[*context, node]]
    parts = itertools.islice(_expressions(node), _MOST_PARTS)
    # Where a call's result does not fit, its arguments are not at fault.
    return [[*context, _callee(it) if isinstance(it, ast.Call) and query.end_line else it] for it in parts]


def _expressions(node: ast.AST) -> Iterator[ast.AST]:
    """The node and the expressions in it, outermost first."""
    pending = [node]
    for each in pending:  # grows as it goes
        if isinstance(each, ast.expr):
            yield each
        if isinstance(each, ast.JoinedStr):  # Python versions split its texts in different places
            pending += [value.value for value in each.values if isinstance(value, ast.FormattedValue)]
        else:
            pending += ast.iter_child_nodes(each)


def _part_holding(node: ast.AST, query: Query) -> tuple[str, ast.AST] | None:
    if isinstance(node, ast.JoinedStr | ast.arg):  # positions in f-strings differ between Python versions
        return None
    for field in _hashed_fields(node._fields, isinstance(node, ast.expr)):
        value = getattr(node, field, None)
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.arguments | ast.comprehension | ast.withitem):  # they have no position
                if _part_holding(child, query):
                    return field, child
            elif (
                isinstance(child, ast.expr | ast.arg | ast.keyword)
                and (child.lineno, child.col_offset) <= (query.line, query.offset)
                and (query.end_line, query.end_offset) <= (child.end_lineno or 0, child.end_col_offset or 0)
            ):
                return field, child
    return None


def _other_operand(step: _Step) -> list[object]:
    match step:
        case (ast.BinOp(left, operator), "right", _):
            while isinstance(left, ast.BinOp):  # a chain may gain operands further to the left
                left = left.right
            return [left, operator]
        case (ast.AugAssign(left, operator), "value", _):
            return [left, operator]
        case (ast.Compare(left), "comparators", _) | (ast.Subscript(left), "slice", _):
            return [left]
    return []


def _destination(steps: Sequence[_Step]) -> list[object]:
    """Where the value goes: as far out as the nearest call or statement, whatever is around that."""
    pieces: list[object] = []
    for step in reversed(steps):
        pieces[:0] = _receiver(*step)
        if not isinstance(step.outer, _PASSES_ON):
            return [type(step.outer).__name__, *pieces]
    return pieces


def _receiver(node: ast.AST, field: str, inner: ast.AST) -> Sequence[object]:
    """The function, parameter, key or variable that gets a part."""
    if isinstance(node, ast.Call) and field != "func":
        return [_callee(node)]
    if isinstance(node, ast.keyword):
        return [ast.keyword(node.arg, ast.Constant(None))]
    if isinstance(node, ast.arguments) and field.endswith("defaults"):
        named, values = [*node.posonlyargs, *node.args], node.defaults
        pairs = [
            *zip(named[::-1], values[::-1], strict=False),
            *zip(node.kwonlyargs, node.kw_defaults, strict=True),
        ]
        return [parameter for parameter, default in pairs if default is inner]
    if isinstance(node, ast.Dict):
        return [key for key, value in zip(node.keys, node.values, strict=True) if value is inner]
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and field == "value":
        return node.targets if isinstance(node, ast.Assign) else [node.target]
    return []


def _callee(call: ast.Call) -> ast.Call:
    """The call without arguments. In a chain, as in ``a.b(1).c``, only the last name counts."""
    callee = inner = call.func
    while isinstance(inner, ast.Attribute):
        inner = inner.value
    if isinstance(callee, ast.Attribute) and not isinstance(inner, ast.Name):
        callee = ast.Attribute(ast.Constant(None), callee.attr, ast.Load())
    return ast.Call(callee, [], [])


def _import_hash(node: ast.Import | ast.ImportFrom, message: str) -> str:
    """Only the part that the message is about, as import sorters merge, split and reorder the rest."""
    names = sorted(
        {
            name
            for alias in node.names
            for name in (alias.name, alias.asname)
            if name and f'"{name}"' in message
        }
    )
    module = getattr(node, "module", None) or ""
    return _hash(" ".join(map(str, ["import", *(names or [module])])))


def _statement_hash(statement: ast.AST, around: tuple[_Definition, ...]) -> str:
    return _hash(" ".join([word for word, _ in _words(statement, around)]))


def _numbered(pieces: list[object]) -> tuple[str, str]:
    """The hash of the pieces with a number for each name, and the names in that order."""
    numbers: dict[str, int] = {}
    words = [
        f"${numbers.setdefault(f'.{word}' if field == 'attr' else word, len(numbers))}" if field else word
        for word, field in _words(pieces, ())
    ]
    return _hash(" ".join(words)), ",".join(numbers)


def _words(root: object, around: tuple[_Definition, ...]) -> Iterator[tuple[str, str]]:
    """The tree as words, without its blocks. A name comes with the field that holds it."""
    own = {definition.name for definition in around}
    pending: list[tuple[str, object]] = [("", root)]
    while pending:  # no recursion: a long chain of operators is deeper than the stack
        field, value = pending.pop()
        if isinstance(value, ast.AST):
            yield f"{field}:{type(value).__name__}(", ""
            pending.append((")", None))
            fields = _fields(value)
            # A mention of an enclosing definition changes when that is renamed.
            if isinstance(value, _NAMED) and _name(value) in own and _names_own(field, value, around):
                fields = [(name, "<own>" if name in _NAME_FIELDS else inner) for name, inner in fields]
            pending += fields
        elif isinstance(value, list):
            yield f"{field}:{len(value)}", ""
            pending += [(field, item) for item in value]
        elif isinstance(value, str) and field in _NAME_FIELDS:
            yield value, field
        else:
            yield f"{field}:{hex(value) if isinstance(value, int) else ascii(value)}", ""


def _name(node: ast.Name | ast.Attribute | _Definition) -> str:
    return (
        node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else node.name
    )


def _names_own(field: str, node: ast.AST, around: tuple[_Definition, ...]) -> bool:
    """Whether the node is an enclosing definition, or refers to one and not to a namesake."""
    is_in_class = False
    for definition in around:
        is_class = isinstance(definition, ast.ClassDef)
        if isinstance(node, ast.Name) and node.id == definition.name:
            if is_class or (field == "func" and not is_in_class):
                return True
        elif isinstance(node, ast.Attribute) and node.attr == definition.name:
            if is_in_class and getattr(node.value, "id", "") in ("self", "cls"):
                return True
        elif node is definition:
            return True
        is_in_class = is_class
    return False


def _fields(node: ast.AST) -> list[tuple[str, object]]:
    """The fields that mean something. Empty ones are left out, as each Python version adds some."""
    fields: dict[str, Any] = {
        name: value
        for name in _hashed_fields(node._fields, isinstance(node, ast.expr))
        if (value := getattr(node, name, None)) is not None and value != []
    }
    if isinstance(node, ast.arg):
        fields["name"] = fields.pop("arg")
    elif isinstance(node, ast.JoinedStr):
        fields = {"values": _joined(node.values)}
    elif isinstance(node, ast.Delete):  # formatters drop the brackets of `del (a, b)`
        groups = (target.elts if isinstance(target, ast.Tuple) else [target] for target in node.targets)
        fields = {"targets": [target for group in groups for target in group]}
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):  # and indent docstrings anew
        fields = {}
    return list(fields.items())


@functools.cache
def _hashed_fields(names: tuple[str, ...], is_whole: bool) -> list[str]:
    left_out = _NOT_HASHED if is_whole else _NOT_HASHED.union(_BLOCKS, ["type_ignores"])
    return sorted(set(names) - left_out)


def _joined(values: list[ast.expr]) -> list[object]:
    """An f-string's pieces, whose texts Python versions split in different places."""
    pieces: list[object] = []
    for value in values:
        if not isinstance(value, ast.Constant):
            pieces.append(value)
        elif pieces and isinstance(pieces[-1], str):
            pieces[-1] += str(value.value)
        elif value.value:
            pieces.append(value.value)
    return pieces


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as request:
        text, asked = json.load(request)
    print(json.dumps(fingerprints(ast.parse(text), [Query(*query) for query in asked])))
