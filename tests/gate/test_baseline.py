"""The baseline's format, as it is written and as editors and git hand it back."""

import codecs
import contextlib
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from typewright import TypewrightError
from typewright.checks.gate.baseline import Baseline, Entry, read_baseline, render_baseline
from typewright.checks.gate.occurrences import normalised

FIRST = Entry(
    "mypy",
    "pkg/größe.py",
    "Box.f",
    "arg-type",
    'Got "int | None"',
    "0123456789",
    0,
    old_hashes="0123456789 abcdef0123",
)
SECOND = FIRST._replace(path="pkg/a|b%.py", scope="<module>")
TEXT = """\
# typewright baseline, format 1. After a fix or a merge conflict: typewright gate --prune
# recorded with mypy 2.5.0
# checker | file | definition | code | message | the statement's hash with and without its names
mypy | pkg/a%7Cb%25.py | <module> | arg-type | Got "int | None" | 0123456789 abcdef0123
mypy | pkg/größe.py | Box.f | arg-type | Got "int | None" | 0123456789 abcdef0123
"""
HEADER, _, _, ONE, TWO = TEXT.splitlines()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("baseline") / "known.txt"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_baseline(path)

    return read


def test_the_format_is_pinned_and_sorted(read):
    assert render_baseline(Baseline((FIRST, SECOND), {"mypy": "2.5.0"}, format=1)).decode() == TEXT
    today = Entry(*FIRST[:5], "fedcba9876", 3, "00112233aa", ".size,é", "a+/" * 10 + "Z9", "ffeeddccbb")
    bare = Entry(*FIRST[:5], "fedcba9876", 4, "00112233aa")
    written = Baseline((SECOND, today, bare), ratchets={"ignores": {"a|b.py": 2}, "coverage": {}})
    lines = render_baseline(written).decode().splitlines()
    start = TWO.rpartition(" | ")[0]
    assert lines[0] == HEADER.replace("format 1", "format 3")
    assert lines[2:] == [
        ONE,
        f"{start} | .size,é 00112233aa fedcba9876/3 {today.sketch} ffeeddccbb",
        f"{start} | - 00112233aa fedcba9876/4 - -",
        "ratchet | coverage",
        "ratchet | ignores",
        "ratchet | ignores | a%7Cb.py | 2",
    ]
    back = read("\n".join(lines))
    assert (back.entries, back.ratchets) == (written.entries, written.ratchets)


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \t\n\n"),
        TEXT.rstrip(),
        TEXT + "# a remark\n",
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.encode("utf-16"),
    ],
    ids=["crlf", "cr", "blanks", "no-final-newline", "comment", "bom", "utf-16"],
)
def test_how_an_editor_saved_it_does_not_matter(read, saved):
    baseline = read(saved)
    assert (baseline.entries, baseline.versions) == ((SECOND, FIRST), {"mypy": "2.5.0"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT.replace("format 1", "format 4"), ":1: has format 4.*upgrade"),
        (TEXT[:-8], ":5: this line is not a baseline entry"),
        ("pkg/m.py:0: error: Something  [misc]\n", ":1: is not a typewright baseline"),
        (f"{ONE}\n", "format is missing"),
        (f"{HEADER}\n=======\n", ":2: has a stray conflict marker"),
        (f"{HEADER}\n<<<<<<< ours\n{ONE}\n", ":2: has a conflict that never ends"),
        (TEXT.encode("latin-1"), ":5: is not valid utf-8"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line(read, content, cause):
    with pytest.raises(TypewrightError, match=f"known.txt.*{cause}"):
        read(content)


def test_a_conflict_gives_each_entry_as_often_as_the_side_that_has_it_more(read):
    ancestor = ONE.replace("<module>", "gone")
    lines = [
        HEADER,
        ONE,
        "<<<<<<< ours",
        ONE,
        TWO,
        "||||||| base",
        ancestor,
        "=======",
        TWO,
        TWO,
        ">>>>>>> x",
    ]
    baseline = read("\n".join(lines))
    assert (Counter(baseline.entries), baseline.conflict_line) == ({SECOND: 2, FIRST: 2}, 3)


PATHS = st.text(st.characters(codec="utf-8") | st.sampled_from("|% \n\udcff"), min_size=1)


@given(st.lists(st.tuples(PATHS, st.text() | st.sampled_from(["a | b", "| 0123456789 0123456789", "#"]))))
def test_any_path_and_message_come_back_as_written(read, pairs):
    written = [FIRST._replace(path=path, message=normalised(text, Path("/root"))) for path, text in pairs]
    assert list(read(render_baseline(Baseline(tuple(written)))).entries) == sorted(written)


PIECES = (
    st.sampled_from([*TEXT.splitlines(), "<<<<<<<", "|||||||", "=======", ">>>>>>>", ONE[:30]]) | st.text()
)


@given(st.binary() | st.lists(PIECES).map("\n".join))
def test_any_content_is_read_or_refused_and_never_invents_an_entry(read, content):
    with contextlib.suppress(TypewrightError):
        assert set(read(content).entries) <= {FIRST, SECOND}
