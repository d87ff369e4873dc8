"""What an entry's description gives away: the values to choose from, and the noun for a result."""

from __future__ import annotations

import re

from typewright.docstrings.phrases import without_markup

_LONGEST_TEXT = 4000
_NOT_VALUES = frozenset("none true false int integer str string bool float list tuple dict".split())
_QUOTED = re.compile(r"""(?<![\w'"])(?:'([\w.+\-/]{1,30})'|"([\w.+\-/]{1,30})")(?![\w'"])""")
_CODE = re.compile(r"(?<![:`\w])`{1,2}([\w\-]{1,30})`{1,2}(?!`)")
_OPEN_ENDED = re.compile(r"\b(?:such as|e\.g|for example|for instance|etc|like|and so on)\b", re.IGNORECASE)
_CLOSED = re.compile(
    r"\b(?:one of|either|or|options?|choices?|support\w*|candidates?|available|can be|must be|from|valid)\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[.,;:(](?:\s|$)|\s\(|\s-+\s|\s(?:with|which|that|whose|where|in|for|after|from|on|by|as|if|when|is|has"
    r"|to|the|[a-z]+ing|[a-z]+ed|represents?|holds?|contains?)\b"
)
_OPTIONAL = re.compile(r"^\(?optional\)?:?\s+", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"^[Ee]ither\s+|,?\s+or\s+(?=an?\s|the\s|:\w+:|``None)")
_TRUTH = re.compile(r"(?:returns? )?(?:true|false),? (?:if|when)\b", re.IGNORECASE)
_FORMS = {
    r"\b(?:byte ?string|packed (?:binary )?string)\b": "bytes",
    r"\bstring\b": "str",
    r"\binteger\b": "int",
    r"\bboolean\b": "bool",
}
_PLURAL = re.compile(r"\b(?:list|tuple|sequence|iterable|iterator|generator|dict\w*|mapping|set|or|and)\b")
_LEAD_IN = re.compile(r"^(?:(?:it|this \w+) )?(?:will )?(?:returns?|is)\s+", re.IGNORECASE)


def choices(text: str, default: str | None) -> list[str]:
    """The strings that a description offers as all the values there are, or nothing."""
    text = text[:_LONGEST_TEXT]
    if _OPEN_ENDED.search(text):
        return []
    quoted = [match[1] or match[2] for match in _QUOTED.finditer(text)]
    if default is not None and len(set(quoted)) < 2:
        quoted += (word for word in _CODE.findall(text) if word.lower() not in _NOT_VALUES)
    found = list(dict.fromkeys(quoted))
    is_offer = default in found if default is not None else bool(_CLOSED.search(text))
    return found if len(found) > 1 and is_offer else []


def alternatives(text: str) -> list[str]:
    """The first sentence, split where it offers another kind of value: ``a string or a list of strings``."""
    text = _OPTIONAL.sub("", text[:_LONGEST_TEXT])
    first = re.split(r"(?<=[\w)`])\.\s+(?=[A-Z])", text, maxsplit=1)[0]
    return [each for each in _ALTERNATIVE.split(first) if each.strip()]


def noun_phrases(text: str) -> list[str]:
    """What may name the type of the thing described, the likeliest first."""
    plain = without_markup(text[:300])
    if _TRUTH.match(plain):
        return ["bool"]
    clause = re.split(r"[.,;:]\s|\s(?:that|which|to|if|when|for|with|from|by)\s", plain)[0]
    forms = {word for pattern, word in _FORMS.items() if re.search(pattern, clause, re.IGNORECASE)}
    is_single = len(forms - {"str"} or forms) == 1 and not _PLURAL.search(clause)
    return [
        *(["bytes"] if "bytes" in forms and is_single else []),
        *leading_phrases(text),
        *(forms if is_single and len(forms) == 1 else ()),
    ]


def leading_phrases(text: str) -> list[str]:
    """What may be the type in ``A new Tensor with the sums``, longest first."""
    text = _LEAD_IN.sub("", without_markup(text[:300]).lstrip("-* "))
    bracket = re.match(r"[\w.]+[\[(].*?[\])]+", text)
    text = re.sub(r"^(?:the|an?)\s+(?:[a-z]+(?:ed|ing)\s+)*", "", text, flags=re.IGNORECASE)
    end = _CLAUSE_END.search(text)
    clause = text[: end.start() if end else None].strip().rstrip(".")
    head, of, tail = clause.partition(" of ")
    words = head.split()
    # Dropping the words before an `or` would drop one of the alternatives.
    shorter = [" ".join(words[at:]) for at in range(min(len(words), 1 if "or" in words else 4))]
    return [*filter(None, [bracket and bracket[0]]), *(each + of + tail for each in shorter if of), *shorter]
