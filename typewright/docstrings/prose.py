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
_ITEM = r"[\w`:~./-]+(?:\s+(?:of\s+)?(?!to\b|for\b|that\b|or\b)[\w`:~./-]+){0,2}"
_LISTED = re.compile(rf"(?:[Aa]n?\s+)?({_ITEM}(?:,\s+{_ITEM})*,?\s+or\s+{_ITEM})")
_ANYTHING = re.compile(
    r"any(?:thing)?\b|an? (?:arbitrary|[\w -]*\bserializable|python object)", re.IGNORECASE
)
_MEANING_OF_NONE = re.compile(
    r"\b(?:[Ii]f|[Ww]hen|[Pp]ass|[Uu]se|[Ss]et (?:\w+ )?to|[Ii]f (?:it|this) is|or|may be|can be) None\b"
    r"|(?<!not )\bNone (?:means|to|for|disables|indicates|will|turns)\b"
)
_NONE_AS_RESULT = re.compile(r"(?:^|[,;.] (?:or )?|\b[Rr]eturns? )None (?:if|when|otherwise)\b")
_TRUTH = re.compile(r"(?:returns? )?(?:true|false),? (?:if|when)\b", re.IGNORECASE)
_FORMS = {
    r"\b(?:byte ?string|packed (?:binary )?string)\b": "bytes",
    r"\bstring\b": "str",
    r"\binteger\b": "int",
    r"\bboolean\b": "bool",
}
_NOUN_START = re.compile(r"(?:an?|the)\s|(?:list|tuple|dict|sequence|iterable|string|integer|boolean)", re.I)
_TYPE_WORD = re.compile(
    r"(?:str|string|int|integer|bool|boolean|float|bytes|list|tuple|dict|dictionary|mapping|sequence|iterable"
    r"|iterator|callable|function|file-like|set(?= of))\b(?! \w+ of)",
    re.IGNORECASE,
)
_MARKED_CLASS = re.compile(
    r"(?:(?:[Aa]n?|[Tt]he)\s+)?(?:[a-z]+\s+){0,2}?(?:instance of\s+)?"
    r"(?:(:(?:py:)?class:`[^`]+`)(?!['\w]|\s+(?:sub)?class)|`*([A-Z][\w.]+)`*\s+(?:object|instance)\b)"
)
# "The Lexer to use", but not "The HTTP method" or "A Python list".
_CAPITALISED_NOUN = re.compile(
    r"(?:[Aa]n?|[Tt]he)\s+([A-Z][a-z]\w+)(?=[.,]?$|[.,]\s|\s+(?:to|that|which|for|used|with|whose|in)\b)"
)
_PLURAL = re.compile(r"\b(?:list|tuple|sequence|iterable|iterator|generator|dict\w*|mapping|set|or|and|of)\b")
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
    if listed := _LISTED.match(first):
        items = re.split(r",?\s+or\s+(?:an?\s+)?|,\s+(?:an?\s+)?", listed[1])
        if _TYPE_WORD.match(without_markup(items[0])):
            return [f"a {item}" for item in items]
    return [each for each in _ALTERNATIVE.split(first) if each.strip()]


def offered(text: str, name: str) -> list[str]:
    """The ``alternatives`` in ``Allowed tags; can be a list or a callable``, said of the entry itself."""
    subject = rf"(?:^|[.;,]\s+)(?:(?:it|this|`*{name}`*)\s+)?"
    found = re.search(rf"{subject}(?:can|may)\s+(?:also\s+)?be\s+", text[:_LONGEST_TEXT], re.IGNORECASE)
    return alternatives(text[found.end() :]) if found else []


def takes_anything(text: str) -> bool:
    """``Any hashable value``, ``A JSON serializable Python object``."""
    return bool(_ANYTHING.match(_OPTIONAL.sub("", text[:300])))


def gives_none_a_meaning(text: str) -> bool:
    """``If None, wait for ever``, ``None disables the check``."""
    return "None" in text and bool(_MEANING_OF_NONE.search(without_markup(text[:_LONGEST_TEXT])))


def may_be_none(text: str) -> bool:
    """Of a result: ``The match, or None if there is none``, but not ``A list of names or None``."""
    return "None" in text and bool(_NONE_AS_RESULT.search(without_markup(text[:_LONGEST_TEXT])))


def noun_phrases(text: str) -> list[str]:
    """What may name the type of the thing described, the likeliest first."""
    plain = without_markup(text[:300])
    if _TRUTH.match(plain):
        return ["bool"]
    forms = _forms(plain)
    return [*forms, *leading_phrases(text)] if forms == ["bytes"] else [*leading_phrases(text), *forms]


def named_types(text: str) -> list[str]:
    """As ``noun_phrases``, for a parameter's description, which is more often about its purpose.

    Only a word that is nothing but a type counts, or a class that is marked as one.
    """
    plain = without_markup(text[:300])
    marked = _MARKED_CLASS.match(text)
    if marked:
        return [marked[1] or marked[2]]
    if not _NOUN_START.match(plain):
        return []
    if capitalised := _CAPITALISED_NOUN.match(plain):
        return [capitalised[1], *_forms(plain)]
    forms = _forms(plain)
    phrases = (each for each in leading_phrases(text) if _TYPE_WORD.match(each))
    return forms if forms == ["bytes"] else [*phrases, *forms]


def mentioned_scalars(text: str) -> list[str]:
    """``str`` and ``int`` for ``An address in string format, or an unsigned integer``."""
    plain = without_markup(text[:_LONGEST_TEXT])
    return [word for pattern, word in _FORMS.items() if re.search(pattern, plain, re.IGNORECASE)]


def _forms(plain: str) -> list[str]:
    """``str`` for ``An address in string form``: the one scalar that the first clause mentions."""
    clause = re.split(r"[.,;:]\s|\s(?:that|which|to|if|when|for|with|from|by|where)\s", plain)[0]
    forms = [word for pattern, word in _FORMS.items() if re.search(pattern, clause, re.IGNORECASE)]
    forms = ["bytes"] if forms == ["bytes", "str"] else forms
    return forms if len(forms) == 1 and not _PLURAL.search(clause) else []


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
