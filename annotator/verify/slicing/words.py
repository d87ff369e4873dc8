"""The names that some code says, read from its text, which is many times quicker than from a tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from typewright.index.index import Index
from typewright.index.symbols import Module

_DOTTED = r"\.?[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""\#[^\r\n]* | ((?:=|[fF][rR]?|[rR][fF])?(?:
        \"{{3}}(?:[^"\\]++|\\.|"(?!""))*+\"{{3}} | '{{3}}(?:[^'\\]++|\\.|'(?!''))*+'{{3}}
        | "(?:[^"\\\r\n]++|\\.)*+" | '(?:[^'\\\r\n]++|\\.)*+'
    )) | ({_DOTTED})""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED_TYPE = re.compile(r"""["'](?=.*[A-Z])[\w.]+(?:(?:[\[\]'"]|, ?| ?\| ?)[\w.]*)*""")
_FIELD = re.compile(r"{([^{}]*)")


class Words(NamedTuple):
    """``plain`` has ``name``, ``.name`` and ``self.name``; ``chains`` each ``a.b.c`` whole."""

    plain: frozenset[str]
    chains: frozenset[str]


def words_in(text: str) -> Words:
    """Of strings, only those count that may be a quoted type, and the fields of f-strings."""
    dotted: set[str] = set()
    for string, name in set(_TOKEN.findall(text)):
        if name:
            dotted.add(name)
        elif string[:1].isalpha():
            dotted.update(re.findall(_DOTTED, " ".join(_FIELD.findall(string))))
        elif _QUOTED_TYPE.fullmatch(string):
            dotted.update(re.findall(_DOTTED, string))
    plain, chains = set(), set()
    for each in dotted:
        head, *rest = each.split(".")
        plain.add(head)
        if head == "self" and rest:
            plain.add(f"self.{rest.pop(0)}")
        elif head and rest:
            chains.add(each)
        plain.update([f".{name}" for name in rest])
    return Words(frozenset(plain - {""}), frozenset(chains))


def through_modules(index: Index, module: Module, chain: str) -> Iterator[tuple[Module, str]]:
    """Each of the project's modules along a chain such as ``pkg.nn.relu``, with the name that follows it."""
    head, *rest = chain.split(".")
    local = (each.scope for each in module.imports if each.name == head)
    for scope in dict.fromkeys([module, *local]):
        holder = index.lookup(scope, head)
        for name in rest:
            if not isinstance(holder, Module) or holder.is_stdlib:
                break
            yield holder, name
            holder = index.member(holder, name)
