"""Sections in each style, type phrases as people write them, and that no text crashes either."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.planned import Planned
from typewright.annotator.model.plan import Slot
from typewright.docstrings import prose
from typewright.docstrings.phrases import parse_phrase
from typewright.docstrings.sections import parse_docstring
from typewright.types.printing import describe

STYLES = {
    "google": "Do.\n\nArgs:\n    size (list of int): How\n        large.\n\nReturns:\n    str: Text.",
    "numpy": "Parameters\n---\nsize : list of int\n    How\n    large.\n\nReturns\n---\nstr\n    Text.",
    "sphinx": "Do.\n\n:param size: How\n    large.\n:type size: list of int\n:returns: Text.\n:rtype: str",
    "epydoc": "Do.\n\n@param size: How large.\n@type size: list of int\n@rtype: str",
    "full width": "Do.\n\nArgs：\n    size（list of int）： How large.\n\nReturns：\n    str： Text.",
    "crlf": "Do.\r\n\r\nArgs:\r\n\tsize(list of int) : How large.\r\n\r\nReturns:\r\n\tstr: Text.",
}
PHRASES = {
    "list of int": "list[int]",
    "list or tuple of str": "Sequence[str]",
    "dict of str to float": "dict[str, float]",
    "Optional[List[int]]": "list[int] | None",
    "{'a', 'b'}, optional": "Literal['a', 'b']",
    ":class:`~decimal.Decimal` or None": "Decimal | None",
    "(int, str)": "tuple[int, str]",
    "Callable[[int], str]": "Callable[[int], str]",
    "string|int|list|tuple": "str | int | Sequence[int]",
    'str or "..."': "str | EllipsisType",
    "bool, default: False": "bool",
    "a positive integer": "int",
    "whatever you like": None,
    "int or Unheard": None,
}
_PIECES = [
    *"()[]{}<>|,:'\"`*-\n\t ",
    "Args:",
    "Returns",
    "---",
    ":param ",
    ":type x:",
    " of ",
    " or ",
    "list",
    "1.",
]
TEXTS = st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), max_size=40).map("".join)


@pytest.mark.parametrize("style", STYLES)
def test_every_style_gives_the_same_entries(style):
    found = parse_docstring(STYLES[style])
    assert [(e.name, e.type, e.text) for e in found.parameters.values()] == [
        ("size", "list of int", "How large.")
    ]
    assert [entry.type for entry in found.returns] == ["str"]


def test_options_listed_under_an_entry():
    text = "Args:\n **configs: Options:\n\n  1. fast(bool): Hurry.\n  2. to(int|None):\n   Where."
    options = parse_docstring(text).parameters["configs"].options
    assert [(each.name, each.type) for each in options] == [("fast", "bool"), ("to", "int|None")]


def test_phrases(project):
    code = "".join(
        f"def f{n}(x):\n    '''\n    :type x: {phrase}\n    '''\n" for n, phrase in enumerate(PHRASES)
    )
    planned = Planned(project, code)
    read = (
        planned.planner.knowledge.documentation.of(Slot(f, "x")).type
        for f in planned.index.module("pkg.m").functions
    )
    assert dict(zip(PHRASES, (found and describe(found) for found in read), strict=True)) == PHRASES


@given(TEXTS)
def test_any_text_parses_into_its_own_words(text):
    entries = parse_docstring(text).parameters.values()
    assert all(entry.name in text for entry in entries if text.isascii())
    assert parse_phrase(text) == parse_phrase.__wrapped__(text)
    assert all(choice in text for choice in prose.choices(text, None))
    assert len(prose.leading_phrases(text)) < 10


@pytest.mark.parametrize("unit", ["(", "list[", "list of ", "'", "a or ", ":x:`", "Args:\n "])
def test_hostile_repetition_ends(unit):
    text = unit * 20_000
    assert parse_phrase(text).alternatives
    assert not parse_docstring(f"Do.\n\nReturns:\n    {text}").keywords
