"""Signatures as pybind11 and nanobind print them, which is often not Python."""

from __future__ import annotations

import re
from dataclasses import replace

from typewright.runtime.signatures import UNKNOWN_VALUE, Parameter, ParameterKind, Signature, literal

_HEAD = re.compile(r"(?:(?:@.*\n)*def )?\w*(?:\[[^(\n]*\])?\(")
_TOKEN = re.compile(r"""->|(?<!\w)[bB]?(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")|[][(){}<>,=]""")
_PARAMETER = re.compile(r"\s*(?:(\*{0,2})([^\W\d]\w*)\s*(?:$|:(?!:)|(?==))|([*/])\s*$)")
_MADE_UP_NAME = re.compile(r"arg\d*|self")
_ENUM_VALUE = re.compile(r"<([\w.]+\.\w+): -?\d+>|(\w+\.[^\W\d]\w*)")
_OPENERS = {")": "(", "]": "[", "}": "{"}


def parse_signature(text: str, *, marks_unnamed: bool = False) -> Signature | None:
    """The signature at the start of the text, or None where there is none.

    nanobind ``marks_unnamed`` parameters with a ``/``. pybind11 only numbers them: ``arg0``, ``arg1``.
    """
    parsed = _parse(text, marks_unnamed)
    return parsed[0] if parsed else None


def parse_docstring(name: str, doc: str) -> tuple[tuple[Signature, ...], str]:
    """The overloads in a pybind11 function's docstring, and the prose that is left."""
    if doc.startswith(f"{name}(*args, **kwargs)\nOverloaded function."):
        sections = re.split(rf"^\d+\. (?={re.escape(name)}\()", doc, flags=re.MULTILINE)[1:]
    else:
        sections = [doc] if doc.startswith((f"{name}(", "(")) else []
    parsed = [found for section in sections if (found := _parse(section)) and _is_generated(found[0])]
    if not parsed or len(parsed) < len(sections):
        return (), doc.strip()
    prose = dict.fromkeys(rest.strip() for _, rest in parsed if rest.strip())
    return tuple(signature for signature, _ in parsed), "\n\n".join(prose)


def _is_generated(signature: Signature) -> bool:
    """With signatures switched off, a docstring may still open with something that a person typed."""
    typed = (p.annotation for p in signature.parameters if p.kind not in ("*args", "**kwargs"))
    return bool(signature.returns) and all(typed)


def _parse(text: str, marks_unnamed: bool = False) -> tuple[Signature, str] | None:
    head = _HEAD.match(text)
    split = _split(text, head.end()) if head else None
    if split is None:
        return None
    pieces, end = split
    parameters = _parameters(text, pieces, marks_unnamed)
    if parameters is None or len({parameter.name for parameter in parameters}) < len(parameters):
        return None
    tail, _, rest = text[end:].partition("\n")
    returns = tail.strip()[2:].strip() if tail.strip().startswith("->") else ""
    return Signature(parameters, returns), rest


def _split(text: str, start: int) -> tuple[list[tuple[int, int, int]], int] | None:
    """Each piece between top-level commas as (start, its first ``=``, end), and where the list ends."""
    pieces, nesting, equals = [], list[str](), -1
    for found in _TOKEN.finditer(text, start):
        token = found.group()
        if token in ("(", "[", "{", "<"):
            nesting.append(token)
        elif token == ">" and nesting[-1:] == ["<"]:
            nesting.pop()
        elif token in _OPENERS or (token == "," and not nesting):
            while nesting[-1:] == ["<"]:  # it was a less-than sign
                nesting.pop()
            if nesting:
                nesting.pop()
            elif token in ",)":
                pieces.append((start, found.start() if equals < 0 else equals, found.start()))
                start, equals = found.end(), -1
                if token == ")":
                    return pieces, found.end()
        elif token == "=" and not nesting and equals < 0:
            equals = found.start()
    return None


def _parameters(
    text: str, pieces: list[tuple[int, int, int]], marks_unnamed: bool
) -> tuple[Parameter, ...] | None:
    parameters: list[Parameter] = []
    kind: ParameterKind = "positional or keyword"
    positional_only = 0
    for start, equals, end in pieces:
        found = _PARAMETER.match(text, start, end)
        if found is None and text[start:end].strip():
            if not (parameters and parameters[-1].default):
                return None
            parameters[-1] = replace(parameters[-1], default=UNKNOWN_VALUE)  # a repr with a bare comma
        if found is None:
            continue
        stars, name, marker = found.groups()
        if name:
            own: ParameterKind = "**kwargs" if stars == "**" else "*args" if stars else kind
            default = _default(text[equals + 1 : end].strip()) if equals < end else ""
            parameters.append(Parameter(name, own, text[found.end() : equals].strip(), default))
        if marker == "/" or (name and _is_made_up(parameters, positional_only, marks_unnamed)):
            positional_only = len(parameters)
        if "*" in (marker, stars):
            kind = "keyword-only"
    return tuple(
        replace(p, kind="positional-only", is_named=not _MADE_UP_NAME.fullmatch(p.name))
        if index < positional_only and p.by_position
        else p
        for index, p in enumerate(parameters)
    )


def _is_made_up(parameters: list[Parameter], made_up: int, marks_unnamed: bool) -> bool:
    """Whether the last one has the name that its place gives it, as all before it have.

    An author may choose ``arg1`` too, as in ``f(arg1, arg2)`` and ``f(x, arg1)``.
    """
    *earlier, last = parameters
    if len(earlier) != made_up or not last.by_position or last.default:
        return False
    number = sum(each.name != "self" for each in earlier)
    return last.name == "self" or (not marks_unnamed and last.name == f"arg{number}")


def _default(text: str) -> str:
    if literal(text):
        return text
    member = _ENUM_VALUE.fullmatch(text)
    return member.group(1) or member.group(2) if member else UNKNOWN_VALUE
