"""Parses types as people write them: ``list of int``, ``Tensor|None, optional``, ``{'a', 'b'}``."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, replace

_LONGEST_PHRASE = 600
_DEEPEST_PHRASE = 8
_ROLE = re.compile(r"(?::[\w.]+){1,2}:`(?:[^`<]*<([^`>]*)>|([^`]*))`|\b[A-Z]\{([\w.]+)\}")
_QUALIFIER = re.compile(
    r"\W*(?:(?:optional|optinal|optioanl|option|可选)\W*$|defaults?\b|required\W*$|keyword.only|deprecated\b)",
    re.IGNORECASE,
)
_OPTIONAL_WORD = re.compile(r"^optional\s+(?!of\b)|[\s.]+\(?optional\)?\.?$", re.IGNORECASE)
# A remark on a number, as in `int >= 1`, `float in [0, 1]` and `number between 0 and 1`.
_RANGE = re.compile(
    r"(?<=[a-z])(?:\s*(?:[<>]=?|[≤≥])\s*-?[\d.]+(?![\w>])|\s+in (?:(?:the )?range )?[\[(][-\d., inf]+[\])]"
    r"|\s+(?:between|from) -?[\d.]+ (?:and|to) -?[\d.]+|\s+\([<>]=?\s*-?[\d.]+\))"
)
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[\[({<]|->|[\])}>]|\s+(?:or|and)\s+|[,|/;]""")
_VALUE = re.compile(r"""'([^']*)'|"([^"]*)"|(-?\d{1,18})|(True|False)""")
_APPLIED = re.compile(r"([\w.]+)\s*(?:of\s+)?[\[({<](.*)[\])}>]", re.DOTALL)
_OF = re.compile(r"(.+?)\s+(?:of|from|containing)\s+(.+)", re.DOTALL)
_ADJECTIVES = re.compile(
    r"^(?:(?:an?|the|one|single|python|positive|non-?negative|non-?empty|valid|new|\w-?d)\s+)+", re.IGNORECASE
)
_NOUNS = re.compile(r"(?<=\w)\s+(?:objects?|instances?|values?|type|numbers?)$", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d][\w.]*(?:-\w+)?|\.\.\.")
CONTAINERS = frozenset({"list", "tuple", "set", "sequence", "iterable", "iterator", "collection"})


@dataclass(frozen=True, slots=True)
class Term:
    """A name and its arguments, each of them a list of alternatives.

    ``loose`` is set for ``tuple of int``, where the argument is every item's type and not the first's.
    """

    name: str
    args: tuple[Alternatives, ...] = ()
    loose: bool = False


@dataclass(frozen=True, slots=True)
class Value:
    value: str | int | bool


@dataclass(frozen=True, slots=True)
class Prose:
    """Words that name no type."""

    text: str


Alternatives = tuple[Term | Value | Prose, ...]


@dataclass(frozen=True, slots=True)
class Phrase:
    alternatives: Alternatives
    optional: bool = False


@functools.lru_cache(maxsize=1 << 14)
def parse_phrase(text: str) -> Phrase:
    if len(text) > _LONGEST_PHRASE:
        return Phrase((Prose(text),))
    plain = without_markup(text).strip().rstrip(":").strip()
    plain = plain if plain.endswith("...") else plain.rstrip(".")
    plain = _RANGE.sub("", plain)
    plain, optional = _OPTIONAL_WORD.subn("", plain)
    pieces = _split(plain, ",;")
    end = next((at for at, piece in enumerate(pieces) if _QUALIFIER.match(piece)), len(pieces))
    return Phrase(_alternatives(", ".join(pieces[:end]), 0), bool(optional) or end < len(pieces))


def without_markup(text: str) -> str:
    text = _ROLE.sub(lambda role: role[1] or role[2] or role[3] or "", text)
    return re.sub(r"[`~\\]|\*\*", "", text)


def _split(text: str, separators: str) -> list[str]:
    """Split outside brackets and quotes. ``|`` among the separators stands for ``or`` too."""
    pieces, depth, start = [], 0, 0
    for token in _TOKEN.finditer(text):
        mark = "|" if token[0].strip() in ("or", "and") else token[0]
        if mark in "[({<":
            depth += 1
        elif mark in "])}>":
            depth = max(depth - 1, 0)
        elif not depth and mark in separators:
            pieces.append(text[start : token.start()])
            start = token.end()
    return [piece.strip() for piece in (*pieces, text[start:]) if piece.strip()]


def _alternatives(text: str, depth: int) -> Alternatives:
    if depth > _DEEPEST_PHRASE:
        return (Prose(text),)
    pieces = (piece for piece in _split(text, ",|/") if not _QUALIFIER.match(piece))
    found = [each for piece in pieces for each in _member(piece.removeprefix("or "), depth + 1)]
    # In `list or tuple of int` both hold integers.
    for at in range(len(found) - 1, 0, -1):
        bare, full = found[at - 1], found[at]
        if isinstance(bare, Term) and isinstance(full, Term) and full.loose and not bare.args:
            shares = {bare.name.lower(), full.name.lower()} <= CONTAINERS
            found[at - 1] = replace(full, name=bare.name) if shares else bare
    return tuple(found)


def _arguments(text: str, depth: int) -> tuple[Alternatives, ...]:
    text = re.sub(r"\s*(?::|->|=>|\bto\b)\s*", ", ", text) if "'" not in text and '"' not in text else text
    return tuple(_alternatives(piece, depth) for piece in _split(text, ","))


def _member(text: str, depth: int) -> Alternatives:
    if value := _VALUE.fullmatch(text):
        string = value[1] if value[2] is None else value[2]
        return (Value(int(value[3]) if value[3] else value[4] == "True" if value[4] else string),)
    text = _NOUNS.sub("", _ADJECTIVES.sub("", text))
    if _NAME.fullmatch(text):
        return (Term(text.strip(".") or text),)
    if text[:1] + text[-1:] in ("{}", "[]", "()"):
        return _bracketed(text[0], text[1:-1], depth)
    if applied := _APPLIED.fullmatch(text):
        name, inner = applied[1], applied[2]
        if name.lower() in ("union", "literal", "optional", "typing.union", "typing.optional"):
            return (*_alternatives(inner, depth), *[Term("None")] * name.lower().endswith("optional"))
        if re.match(rf"{re.escape(name)}\s+of\s*\(", text) and name.lower() in CONTAINERS - {"tuple"}:
            return (Term(name, (_bracketed("(", inner, depth),), loose=True),)
        return (Term(name, _arguments(inner, depth)),)
    if (of := _OF.fullmatch(text)) and _NAME.fullmatch(of[1]):
        is_pair = of[1].lower() not in CONTAINERS
        args = _arguments(of[2], depth) if is_pair else (_alternatives(of[2], depth),)
        return (Term(of[1], args, loose=True),)
    return (Term(text.replace(" ", "-")),) if re.fullmatch(r"\w+ like", text) else (Prose(text),)


def _bracketed(bracket: str, inner: str, depth: int) -> Alternatives:
    args = _arguments(inner, depth)
    if bracket == "{":
        is_mapping = len(args) == 2 and len(_split(inner, ",")) == 1
        return (Term("dict", args),) if is_mapping else _alternatives(inner, depth)
    if bracket == "[":
        are_values = all(isinstance(each, Value) for arg in args for each in arg)
        return _alternatives(inner, depth) if args and are_values else (Term("list", args),)
    return args[0] if len(args) == 1 else (Term("tuple", args),)
