"""How typeshed writes a stub, which ruff's ``PYI`` rules hold others to."""

from __future__ import annotations

import ast
import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from typewright.annotator.stubgen.text import Block, Origin
from typewright.index.symbols import last_name
from typewright.types.reading import RESPELT

# A stub can use these as they are, and their counterparts mean something else or are too new.
_STILL_CURRENT = ("AbstractSet", "Buffer", "LiteralString", "Never")
_WIDER = {"int": {"float", "complex"}, "float": {"complex"}}
_AS_IN_OBJECT = re.compile(
    r"def __(?:str|repr)__\(self(?:, /)?\)(?: -> str)?:.*|__(?:str|repr)__ = __(?:str|repr)__"
)
_TYPE_DECLARATION = re.compile(
    r"^(?:(_\w+)(?: = _?(?:TypeVar|ParamSpec|TypeVarTuple|TypedDict)\(|: _?TypeAlias = )"
    r"|class (_\w+)\(\s*_?(?:Protocol|TypedDict)\b)",
    re.MULTILINE,
)
_MOST_ITEMS, _MOST_DIGITS = 10, 10
# What a rule objects to here is the library's own interface, which a stub must not change.
_LIBRARYS_OWN = {
    "PYI001": r"^ *[^\W_]\w* = _?(?:TypeVar|ParamSpec|TypeVarTuple)\(",
    "PYI002": r"^ *(?:el)?if .*sys\.platform\.startswith",
    "PYI019": r"\(\s*(?:self|cls): (?:type\[)?_\w+",
    "PYI021": r'^ *"""',
    "PYI029": r"(?<!abstractmethod)\n +def __(?:str|repr)__\(self\) -> str",
    "PYI032": r"def __(?:eq|ne)__\(self, \w+: Any\b",
    "PYI034": r"def __(?:a?enter|new|i[a-z]+(?<!init)(?<!iter)(?<!int)(?<!index))__"
    r"\((?:(?!def )[\s\S])*?\) -> (?!Self\b)",
    "PYI036": r"def __a?exit__\((?![^)]*TracebackType \| None)[^)]*: (?!object)",
    "PYI042": r"^ *_*[a-z]\w*: _?TypeAlias",
    "PYI043": r"^ *_\w*[a-z]T\d?: _?TypeAlias",
    "PYI063": r"[(,]\s*__\w*[^\W_]_?[:,=)]",
}


def modern(origin: Origin) -> Origin:
    """``list`` for ``typing.List``, and ``collections.abc`` for the abstract classes."""
    module, name = origin
    found = RESPELT.get(name or "") if module in ("typing", "typing_extensions") else None
    return origin if found is None or name in _STILL_CURRENT else (found.module, found.name)


def union_of(parts: Iterable[ast.expr]) -> ast.expr:
    """Flat, with one ``Literal`` and one ``type``, and without the members that others cover."""
    members = {ast.unparse(each): each for part in parts for each in _members(part)}
    kept: dict[str, ast.expr] = {}
    for text, node in members.items():
        head = last_name(node) if isinstance(node, ast.Subscript) else ""
        if isinstance(node, ast.Subscript) and head in ("Literal", "type"):
            inner = [each.slice for each in (kept.get(head), node) if isinstance(each, ast.Subscript)]
            values = [value for each in inner for value in getattr(each, "elts", [each])]
            values = [each for each in values if type(getattr(each, "value", node)).__name__ not in members]
            if head == "type":
                kept[head] = ast.Subscript(node.value, union_of(inner))
            elif values:
                kept[head] = ast.Subscript(node.value, ast.Tuple(values) if values[1:] else values[0])
        elif _WIDER.get(text, set()).isdisjoint(members):
            kept[f" {text}"] = node
    ordered = sorted(kept.values(), key=lambda each: ast.unparse(each) == "None")
    return functools.reduce(lambda left, right: ast.BinOp(left, ast.BitOr(), right), ordered)


def _members(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.BinOp):
        yield from (*_members(node.left), *_members(node.right))
    else:
        yield node


def is_simple(default: ast.expr, *, is_item: bool = False) -> bool:
    """Whether a literal is small enough to be shown as a default."""
    items = [*getattr(default, "elts", ()), *getattr(default, "keys", ()), *getattr(default, "values", ())]
    if isinstance(default, ast.List | ast.Tuple | ast.Set | ast.Dict):
        is_small = not is_item and len(items) <= _MOST_ITEMS
        return is_small and all(each and is_simple(each, is_item=True) for each in items)
    text = ast.unparse(default).lstrip("-")
    return not isinstance(default, ast.Call) and not (text[0].isdigit() and len(text) > _MOST_DIGITS)


def says_nothing(member: Block) -> bool:
    """A ``__str__`` or ``__repr__`` with the signature that ``object`` has."""
    return bool(member and _AS_IN_OBJECT.fullmatch(member[0]))


def unused_declarations(stub: str) -> set[str]:
    """The private type variables, aliases, protocols and TypedDicts that nothing else in the stub names."""
    words = Counter(re.findall(r'(?<![\w"])_\w+', stub))
    declared = (alias or cls for alias, cls in _TYPE_DECLARATION.findall(stub))
    return {name for name in declared if words[name] == 1}


def exemptions(stub: str) -> list[str]:
    """The rules that the stub cannot follow. What it declares and does not use, other stubs import."""
    rules = [rule for rule, pattern in _LIBRARYS_OWN.items() if re.search(pattern, stub, re.MULTILINE)]
    return sorted([*rules, *("PYI018", "PYI046", "PYI047", "PYI049") * bool(unused_declarations(stub))])
