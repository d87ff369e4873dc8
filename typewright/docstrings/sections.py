"""Splits a docstring into entries: Google, NumPy and Sphinx styles, and their looser relatives."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

_ASCII = str.maketrans({**dict(zip("：（）［］，｜；‘’“”\u3000", ":()[],|;''\"\" ", strict=True)), "、": ","})
_HEADINGS = {
    **dict.fromkeys(("args", "arg", "arguments", "argument", "parameters", "parameter"), "parameters"),
    **dict.fromkeys(("params", "other parameters", "optional args", "参数"), "parameters"),
    **dict.fromkeys(("keyword args", "keyword arguments", "keyword parameters", "kwargs"), "keywords"),
    **dict.fromkeys(("attributes", "fields"), "attributes"),
    **dict.fromkeys(("returns", "return", "返回"), "returns"),
    **dict.fromkeys(("yields", "yield"), "yields"),
    **dict.fromkeys(("return type", "returns type", "返回类型"), "rtype"),
    **dict.fromkeys(("example", "examples", "raises", "raise", "note", "notes", "see also"), "other"),
    **dict.fromkeys(("warning", "warnings", "warns", "references", "todo", "usage", "methods"), "other"),
}
_FIELDS = {
    **dict.fromkeys(("param", "parameter", "arg", "argument", "type"), "parameters"),
    **dict.fromkeys(("keyword", "key", "kwarg", "kwparam", "paramtype", "kwtype"), "keywords"),
    **dict.fromkeys(("ivar", "var", "cvar", "vartype"), "attributes"),
    **dict.fromkeys(("return", "returns", "rtype"), "returns"),
    **dict.fromkeys(("yield", "yields", "ytype"), "yields"),
}
_HEADING = re.compile(r"\**([^\W\d_][\w ]{0,24}?)\**\s?:\**(?:\s+(.*))?")
_FIELD = re.compile(r"[:@](\w+)((?:[^:`]|:\w+:`[^`]*`|`[^`]*`)*):(?:\s*(.*))?")
_BULLET = re.compile(r"(?:[-*+]\s+|\(?\d{1,2}[.)]\s*)")
_NAMES = re.compile(r"[`'\"]*((?:\\?\*){0,2}[^\W\d]\w*(?:\s?[,|/]\s?\*{0,2}[^\W\d]\w*)*)[`'\"*]*\s*")
_LONGEST_LINE = 2000


@dataclass(frozen=True, slots=True)
class Entry:
    """One documented thing. ``name`` has no stars; ``options`` are the entries listed under it."""

    name: str
    type: str
    text: str
    options: tuple[Entry, ...] = ()


@dataclass
class Docstring:
    """``returns`` has several entries where a tuple's items are listed one by one."""

    summary: str = ""
    parameters: dict[str, Entry] = field(default_factory=dict)
    keywords: dict[str, Entry] = field(default_factory=dict)
    attributes: dict[str, Entry] = field(default_factory=dict)
    returns: list[Entry] = field(default_factory=list)
    yields: list[Entry] = field(default_factory=list)


Line = tuple[int, str]
"""A line that is not blank: its indentation and its stripped text."""


def parse_docstring(text: str) -> Docstring:
    lines = _lines(text)
    found = Docstring(summary=lines[0][1] if lines else "")
    for section, underlined, block in _sections(lines):
        if section in ("returns", "yields"):
            entries = _numpy_results(block) if underlined else _google_results(block)
            setattr(found, section, getattr(found, section) or entries)
        elif section == "rtype" and block:
            found.returns = [Entry("", _joined(block), found.returns[0].text if found.returns else "")]
        elif section != "other":
            for entry in _entries(block, underlined):
                getattr(found, section).setdefault(entry.name, entry)
    _read_fields(lines, found)
    return found


def _lines(text: str) -> list[Line]:
    raw = (text if text.isascii() else text.translate(_ASCII)).expandtabs().split("\n")
    lines = [
        (len(line) - len(bare), bare.rstrip()[:_LONGEST_LINE]) for line in raw if (bare := line.lstrip())
    ]
    if raw[0].strip() and len(lines) > 1:  # the first line starts at the quotes, not at the margin
        margin = min(indent for indent, _ in lines[1:])
        lines[0] = (margin - lines[0][1].endswith(":"), lines[0][1])
    return lines


def _sections(lines: list[Line]) -> Iterator[tuple[str, bool, list[Line]]]:
    """Each section's kind, whether its heading is underlined, and its lines."""
    section, underlined, margin, block = "other", False, 1 << 30, list[Line]()
    rules = [*(text[0] in "-=" and _is_rule(text) for _, text in lines), False]
    for at, (indent, text) in enumerate(lines):
        has_rule = rules[at + 1]
        if rules[at] or (section == "other" and not has_rule and ":" not in text[:30]):
            continue
        heading = _HEADING.fullmatch(text) if not has_rule and ":" in text[:30] else None
        name = (text.rstrip(":") if has_rule else heading[1] if heading else "").lower()
        # Inside a section, `args: the arguments` is an entry. Sloppy docstrings indent their headings.
        is_title = text[0].isupper() and heading is not None and not heading[2] and name in _HEADINGS
        is_outside = section == "other" or (indent <= margin and not underlined)
        if has_rule or is_title or (name in _HEADINGS and is_outside):
            yield section, underlined, block
            section, underlined, margin = _HEADINGS.get(name, "other"), has_rule, indent
            block = [(indent + 1, heading[2])] if heading and heading[2] else []
        elif block and indent <= margin < block[0][0] and not underlined:
            yield section, underlined, block
            section, block = "other", []
        elif section != "other":
            block.append((indent, text))
    yield section, underlined, block


def _is_rule(text: str) -> bool:
    return text.startswith(("---", "===")) and not text.strip("-=")


def _joined(lines: list[Line]) -> str:
    return " ".join(text for _, text in lines)


def _groups(block: list[Line]) -> Iterator[tuple[str, list[Line]]]:
    """Each line with the more indented ones that follow it."""
    at = 0
    while at < len(block):
        end = at + 1
        while end < len(block) and block[end][0] > block[at][0]:
            end += 1
        yield block[at][1], block[at + 1 : end]
        at = end


def _entries(block: list[Line], underlined: bool, depth: int = 0) -> list[Entry]:
    found: list[Entry] = []
    for head, below in _groups(block):
        split = _numpy_head(head, below) if underlined else _google_head(head, below)
        inner = tuple(_entries(below, False, depth + 1)) if depth < 3 else ()
        if split is None:
            if found:  # text that goes on without being indented
                found[-1] = replace(found[-1], text=f"{found[-1].text} {head} {_joined(below)}")
            found += inner if depth else ()
            continue
        names, type_, text = split
        found += (Entry(name.strip(" *\\"), type_, text, inner) for name in re.split("[,|/]", names))
    return found


def _google_head(head: str, below: list[Line]) -> tuple[str, str, str] | None:
    """``name (type): text``, where the bracket may close on a later line and the colon may be missing."""
    bullet = _BULLET.match(head)
    whole = f"{head[bullet.end() if bullet else 0 :]} {_joined(below)}"
    names = _NAMES.match(whole)
    if names is None:
        return None
    rest = whole[names.end() :]
    if rest.startswith(":"):
        rest = rest[1:].lstrip()
        if not rest.startswith("(") or (end := _closing(rest)) < 0:
            return names[1], "", rest
    elif not rest.startswith("(") or (end := _closing(rest)) < 0:
        return (names[1], "", rest[2:].strip()) if rest.startswith(("--", "- ")) else None
    return names[1], rest[1:end].strip(), rest[end + 1 :].lstrip(" :-").strip()


def _numpy_head(head: str, below: list[Line]) -> tuple[str, str, str] | None:
    names = _NAMES.match(head)
    rest = head[names.end() :] if names else ""
    if names is None or rest[:1] not in ("", ":"):
        return _google_head(head, below)
    type_ = rest[1:].strip()
    while below and (type_.endswith((",", "\\", " or", " of")) or type_.count("{") > type_.count("}")):
        type_, below = type_.rstrip("\\") + " " + below[0][1], below[1:]
    return names[1], type_, _joined(below)


def _closing(text: str) -> int:
    """Where the bracket that opens the text closes, or -1."""
    depth = 0
    for bracket in re.finditer(r"[()]", text):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return bracket.start()
    return -1


def _google_results(block: list[Line]) -> list[Entry]:
    groups = list(_groups(block))
    listed = [_google_head(head, below) for head, below in groups]
    typed = [Entry(*split) for split in listed if split and split[1]]
    if len(typed) > 1 and (len(typed) == len(groups) or all(_BULLET.match(head) for head, _ in groups[1:])):
        return typed
    text = _joined(block)
    named = typed[0] if typed and listed[0] and re.match(r"[\w*`\- ]+\(.*?\)\s*:", text) else None
    if named and named.name.lower() not in ("list", "tuple", "dict", "set"):
        return [replace(named, text=text)]
    before = re.match(r"((?:[^:`]|:\w+:`[^`]*`|`[^`]*`){1,160}):(?!\w+:`)", text)
    return [Entry("", before[1].strip() if before else "", text)] if text else []


def _numpy_results(block: list[Line]) -> list[Entry]:
    found = []
    for head, below in _groups(block):
        split = _numpy_head(head, below)
        found.append(Entry(*split) if split and split[1] else Entry("", head, f"{head} {_joined(below)}"))
    return found


def _read_fields(lines: list[Line], found: Docstring) -> None:
    """Sphinx's ``:param int name:`` and epydoc's ``@type name:``."""
    for at, (indent, text) in enumerate(lines):
        match = _FIELD.fullmatch(text) if text[0] in ":@" else None
        if match is None or match[1] not in _FIELDS:
            continue
        end = at + 1
        while end < len(lines) and lines[end][0] > indent and not _FIELD.fullmatch(lines[end][1]):
            end += 1
        body = f"{match[3] or ''} {_joined(lines[at + 1 : end])}".strip()
        section, gives_type = _FIELDS[match[1]], match[1].endswith("type")
        type_, _, name = match[2].strip().rpartition(" ")
        name = name.strip("*\\")
        if section in ("returns", "yields"):
            old = next(iter(getattr(found, section)), Entry("", "", ""))
            setattr(found, section, [replace(old, type=body) if gives_type else replace(old, text=body)])
            continue
        # `:type x:` is written for keywords and attributes too.
        tables = (getattr(found, section), found.keywords, found.parameters, found.attributes)
        table = next((table for table in tables if gives_type and name in table), tables[0])
        old = table.get(name, Entry(name, "", ""))
        options = tuple(_entries(lines[at + 1 : end], False, 1))
        table[name] = replace(old, type=body) if gives_type else Entry(name, type_ or old.type, body, options)
