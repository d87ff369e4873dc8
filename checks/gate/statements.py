"""The statement and the expression at an error's position, hashed so that no formatter or Python changes it.

For an error at ``"wide"`` in ``draw(width="wide", border=1)``, the expression's hash covers ``"wide"``, the
keyword ``width``, the callee ``draw`` and the kind of statement, but not ``border=1``.

Only the standard library is used: for newer syntax than ours, the project's interpreter runs this file.
"""

from __future__ import annotations

import ast
import bisect
import functools
import hashlib
import json
import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    _Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

MODULE_SCOPE = "<module>"
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_NAMED = (ast.Name, ast.Attribute, *_DEFINITIONS)
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_NOT_HASHED = frozenset({"ctx", "kind", "type_comment", "decorator_list"})
_NAME_FIELDS = frozenset({"id", "attr", "name", "names", "asname", "rest"})
_QUOTED = re.compile(r'"[^"]*"')
_WORD = re.compile(r"\w+")
_TYPE_WORDS = frozenset(
    {"bool", "bytes", "dict", "float", "int", "list", "object", "set", "str", "tuple", "type"}
)
# Where the name itself is the mistake, another name is another error.
_MISSING_NAME = frozenset({"name-defined", "reportUndefinedVariable", "unknown-name", "unresolved-reference"})
_MISSING_ATTRIBUTE = frozenset(
    """attr-defined union-attr reportAttributeAccessIssue reportOptionalMemberAccess missing-attribute
    missing-module-attribute unresolved-attribute possibly-missing-attribute""".split()
)
# These point at a whole call, but their message says all that matters about its arguments.
_ABOUT_THE_CALL = frozenset(
    """call-arg call-overload no-untyped-call abstract reportCallIssue reportAbstractUsage missing-argument
    no-matching-overload""".split()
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
    """``place`` tells a file's statements apart. Loose hashes add the message, with names blanked."""

    place: str
    scope: str
    exact: str
    loose: str
    lines: int
    expression_exact: str
    expression_loose: str


class _Form(NamedTuple):
    exact: str
    loose: str
    names: frozenset[str]
    attributes: frozenset[str]


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=5).hexdigest()


def fingerprints(tree: ast.Module, queries: Sequence[Query]) -> list[Fingerprint]:
    parts, form_of = functools.cache(_parts), functools.cache(_form)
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
        form = part = _import_form(node, query.message) or form_of(node, around)
        if not isinstance(node, ast.Import | ast.ImportFrom) and (pieces := _pointed_at(node, query)):
            part = _form(pieces, around)
        loose, part_loose = (_hash(f"{each.loose} {_blanked(query, each)}") for each in (form, part))
        scope = ".".join(definition.name for definition in around) or MODULE_SCOPE
        results.append(
            Fingerprint(
                str(_own_start(node)), scope, form.exact, loose, _height(node), part.exact, part_loose
            )
        )
    return results


def text_fingerprint(line: int, text: str) -> Fingerprint:
    digest = _hash("".join(text.split()))
    return Fingerprint(str(line), MODULE_SCOPE, digest, digest, 1, digest, digest)


def outline(tree: ast.Module) -> tuple[list[str], list[str]]:
    """The qualified name of every function and class, and the names that are imported from modules."""
    defined: list[str] = []
    imported: list[str] = []
    pending: list[tuple[ast.AST, str]] = [(tree, "")]
    while pending:
        node, prefix = pending.pop()
        if isinstance(node, _DEFINITIONS):
            defined.append(prefix + node.name)
            prefix += f"{node.name}."
        elif isinstance(node, ast.ImportFrom):
            imported += [alias.name for alias in node.names]
        pending += [(child, prefix) for child in _nested(node)]
    return defined, imported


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


def _pointed_at(statement: ast.AST, query: Query) -> list[object]:
    """The smallest part that holds the error, after what leads to it. Empty for a whole plain statement."""
    pieces: list[object] = []
    node = statement
    while query.end_line and (step := _part_holding(node, query)):
        field, inner = step
        pieces += [f"{type(node).__name__}.{field}", *_context(node, field, inner)]
        node = inner
    if isinstance(node, _DEFINITIONS):  # the entry names it, and any other parameter may change
        return [type(node).__name__]
    if isinstance(node, ast.Call) and query.code in _ABOUT_THE_CALL:
        return [*pieces, _callee(node)]
    return [*pieces, node] if pieces else []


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


def _context(node: ast.AST, field: str, inner: ast.AST) -> Sequence[object]:
    """What a part is for: the function, parameter, key or variable that gets it."""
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


def _import_form(node: ast.AST, message: str) -> _Form | None:
    """Only the part that the message is about, as import sorters merge, split and reorder the rest."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return None
    names = sorted(
        {
            name
            for alias in node.names
            for name in (alias.name, alias.asname)
            if name and f'"{name}"' in message
        }
    )
    module = getattr(node, "module", None) or ""
    digest = _hash(" ".join(map(str, ["import", *(names or [module])])))
    return _Form(digest, digest, frozenset(), frozenset())


def _form(statement: ast.AST | list[object], around: tuple[_Definition, ...]) -> _Form:
    exact: list[str] = []
    loose: list[str] = []
    names = {definition.name for definition in around}
    own = frozenset(names)
    attributes: set[str] = set()
    pending: list[tuple[str, object]] = [("", statement)]
    while pending:  # no recursion: a long chain of operators is deeper than the stack
        field, value = pending.pop()
        if isinstance(value, ast.AST):
            word = f"{field}:{type(value).__name__}("
            pending.append((")", None))
            fields = _fields(value, is_whole=value is not statement or isinstance(value, ast.expr))
            # A mention of an enclosing definition changes when that is renamed.
            if isinstance(value, _NAMED) and _name(value) in own and _names_own(field, value, around):
                fields = [(name, "<own>" if name in _NAME_FIELDS else inner) for name, inner in fields]
            pending += fields
        elif isinstance(value, list):
            word = f"{field}:{len(value)}"
            pending += [(field, item) for item in value]
        elif isinstance(value, str) and field in _NAME_FIELDS:
            (attributes if field == "attr" else names).add(value)
            exact.append(value)
            loose.append("_")
            continue
        else:
            word = f"{field}:{hex(value) if isinstance(value, int) else ascii(value)}"
            if field == "arg" and isinstance(value, str):
                names.add(value)
        exact.append(word)
        loose.append(word)
    return _Form(_hash(" ".join(exact)), _hash(" ".join(loose)), frozenset(names), frozenset(attributes))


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


def _fields(node: ast.AST, is_whole: bool) -> list[tuple[str, object]]:
    """The fields that mean something. Empty ones are left out, as each Python version adds some."""
    fields: dict[str, Any] = {
        name: value
        for name in _hashed_fields(node._fields, is_whole)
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


def _blanked(query: Query, form: _Form) -> str:
    if query.code in _MISSING_NAME:
        return query.message
    names = form.names - form.attributes if query.code in _MISSING_ATTRIBUTE else form.names | form.attributes

    def blank(word: re.Match[str]) -> str:
        return "_" if word[0] in names and word[0] not in _TYPE_WORDS else word[0]

    return _QUOTED.sub(lambda quoted: _WORD.sub(blank, quoted[0]), query.message)


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as request:
        text, asked = json.load(request)
    parsed = ast.parse(text)
    print(json.dumps([fingerprints(parsed, [Query(*query) for query in asked]), outline(parsed)]))
