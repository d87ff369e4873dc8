"""Reading traces: the stored format, merging, staleness, and the annotations that they refute."""

import re

import pytest

import typewright

FORMAT_1 = """\
{"format": "typewright-trace", "version": 1,
"classes": {
  "int": [],
  "str": []
},
"functions": [
{"module": "m", "name": "f", "hash": "119d46262f8d4791137dbda5", "seen": [
  {"types": {"x": ["list", ["int", "str"]], "return": "int"}, "by": "drive.py"}
]}
]}
"""
FUNCTION = "def f(x: list[int]):\n    size = len(x)\n    return size\n"


def checked(*traces):
    return typewright.annotate("m.py", trace=traces or "typewright-trace.json", check=True, verify=False)


def refutations(report):
    return [each.message for each in report.findings if each.code == "refuted-annotation"]


def test_format_1_is_written_and_read(project):
    project.write({"m.py": FUNCTION, "drive.py": "import m; m.f([1, 'a'])"})
    typewright.trace("drive.py")
    assert project.read("typewright-trace.json") == FORMAT_1

    project.write({"windows.json": FORMAT_1.replace("\n", "\r\n").encode("utf-16")})
    assert refutations(checked("windows.json")) == [
        "f declares `x` as `list[int]`, but it was `list[int | str]` in drive.py"
    ]


@pytest.mark.parametrize(
    ("source", "is_current"),
    [
        (
            '\ndef f(\n    x: "list[int]",\n) -> int:\n    "Doc."\n    size: int = len(x)\n    return size',
            True,
        ),
        (FUNCTION.replace("len(x)", "len(x) + 1"), False),
        (FUNCTION.replace("def f", "def g"), False),
    ],
)
def test_a_trace_outlives_annotations_but_not_a_rewrite(project, source, is_current):
    project.write({"m.py": source, "typewright-trace.json": FORMAT_1})
    report = checked()
    totals = {"functions": is_current, "changed_functions": not is_current, "refuted_annotations": is_current}
    assert report.summary["trace"] == totals
    assert ("out of date for 1 function" in report.summary_text) != is_current


def test_traces_merge(project):
    other = FORMAT_1.replace('["list", ["int", "str"]]', '"None"')
    project.write({"m.py": FUNCTION, "a.json": FORMAT_1, "b.json": other})
    assert refutations(checked("a.json", "b.json")) == refutations(checked("b.json", "a.json"))
    assert "`None` in drive.py, and 1 other type elsewhere" in refutations(checked("a.json", "b.json"))[0]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "not a whole trace"),
        (FORMAT_1[:150], "not a whole trace"),
        (FORMAT_1.replace('"version": 1', '"version": 2'), "upgrade typewright"),
        ('{"version": 1, "findings": []}', "not a trace"),
        ("[]", "not a trace"),
        (FORMAT_1.replace('"int": []', '"int": 1'), "damaged"),
        (FORMAT_1.replace('"seen"', '"calls"'), "damaged"),
        (FORMAT_1.replace('"by"', '"in"'), "damaged"),
        (FORMAT_1.replace('["list"', '["dict"'), "damaged"),
        (FORMAT_1.replace('"return": "int"', '"return": 5'), "damaged"),
        ("[" * 100_000, "damaged"),
        (b"\x80\x04", "not valid utf-8"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_named_and_nothing_changes(project, text, says):
    project.write({"m.py": FUNCTION, "bad.json": text})
    with pytest.raises(typewright.TypewrightError, match=f"^bad.json.*{says}"):
        typewright.annotate("m.py", trace="bad.json")
    assert project.read("m.py") == FUNCTION


HEADER = """
import collections, io, numbers, os, pathlib, typing
from collections.abc import *
from typing import IO, Any, Literal, NewType, Protocol, TextIO, TypedDict, TypeVar
T = TypeVar("T")
Id = NewType("Id", int)
class Shape: pass
class Circle(Shape): pass
class Options(TypedDict): size: int
class Named(Protocol):
    def name(self) -> str: ...
class Reader(io.RawIOBase): pass
class Proxy:
    def __getattr__(self, name): pass
class Missing: pass
MISSING = Missing()
"""
FITS = [
    ("float", "1"),
    ("int", "True"),
    ("bytes", "bytearray()"),
    ("Shape", "Circle()"),
    ("Shape", "Fake()"),
    ("int", "mock.Mock()"),
    ("Sequence[float] | None", "(1, 2.5)"),
    ("Iterable[str]", "{'a': 1}"),
    ("Iterable[int]", "(n for n in [1])"),
    ("Iterable[int]", "iter([1])"),
    ("Mapping[str, Any]", "collections.OrderedDict()"),
    ("tuple[int, ...]", "()"),
    ("Callable[[], int]", "int"),
    ("Callable[[], int]", "[].pop"),
    ("type[Shape]", "Circle"),
    ("Literal['a', 'b']", "'a'"),
    ("Options", "{'size': 1}"),
    ("T", "None"),
    ("Id", "1"),
    ("IO[str]", "io.StringIO()"),
    ("io.TextIOBase", "io.StringIO()"),
    ("os.PathLike[str]", "pathlib.Path()"),
    ("numbers.Real", "1"),
    ("IO[bytes]", "Reader()"),
    ("Shape", "Proxy()"),
    ("Hashable", "None"),
    ("int = MISSING", "MISSING"),
    ("'absent.Thing'", "1"),
]
DOES_NOT_FIT = [
    ("int", "1.5"),
    ("str", "None"),
    ("str = None", "None"),
    ("Circle", "Shape()"),
    ("list[int]", "(1,)"),
    ("dict[str, int]", "{'a': None}"),
    ("Sequence[int]", "{1}"),
    ("tuple[int, int]", "(1, 2, 3)"),
    ("Literal[True]", "False"),
    ("Callable[[], int]", "'text'"),
    ("type[Circle]", "Shape"),
    ("Named", "1"),
    ("Options", "[]"),
    ("IO[str]", "pathlib.Path()"),
    ("str", "pathlib.Path()"),
]


def test_which_values_refute_a_parameter(project):
    rows = list(enumerate([*FITS, *DOES_NOT_FIT]))
    driver = "from m import *\nfrom unittest import mock\nclass Fake: pass\n"
    project.write(
        {
            "m.py": HEADER + "".join(f"def f{n}(x: {declared}) -> None: pass\n" for n, (declared, _) in rows),
            "drive.py": driver + "".join(f"f{n}({value})\n" for n, (_, value) in rows),
        }
    )
    assert typewright.trace("drive.py").summary["functions_seen"] == len(rows)
    numbers = [int(re.match(r"f(\d+)", message)[1]) for message in refutations(checked())]
    assert [rows[number][1] for number in numbers] == DOES_NOT_FIT


def test_results_yields_and_attributes_are_held_to_their_types(project):
    library = """
        from collections.abc import Iterator

        def each(*items: int, **named: str) -> Iterator[int]:
            yield named.get("absent")

        async def get() -> str:
            return b""

        def on_purpose(x: int) -> None:
            pass

        class Box:
            size: int

            def __init__(self) -> None:
                self.size = 1.5
                self.later: int = None  # type: ignore
    """
    tests = """
        import asyncio, unittest, m

        class Tests(unittest.TestCase):
            def test_all(self):
                list(m.each(1, "", key="")), asyncio.run(m.get()), m.Box()
                m.on_purpose("")  # type: ignore
                with self.assertRaises(TypeError):
                    m.on_purpose(None) + 1
                with self.assertRaises(TypeError):
                    @m.on_purpose(b"")
                    def decorated(): pass
    """
    project.write({"m.py": library, "test_m.py": tests})
    typewright.trace(["-m", "unittest"])
    report = checked()
    assert [message.removesuffix(" in test_m.py::test_all") for message in refutations(report)] == [
        "each declares `items` as `int`, but it was `str`",
        "each is declared to yield `int`, but it yielded `None`",
        "get is declared to return `str`, but it returned `bytes`",
        "Box.__init__ declares `self.size` as `int`, but it was `float`",
    ]
    assert report.exit_code == 1
    assert typewright.annotate("m.py", trace="typewright-trace.json", verify=False).exit_code == 0
