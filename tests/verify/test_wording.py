"""Verification reads mypy's messages. A release that rewords one must fail here, and never cost soundness."""

import re

from tests.verify.scripted import verify
from typewright.checkers.mypy import messages
from typewright.checkers.mypy.messages import Kind, parse_message
from typewright.checkers.mypy.run import run_mypy
from typewright.workspace.workspace import open_workspace

# After `#:` stand the kind of each error on the line, and the parts that must be read from the first.
FAULTS = """
import os
from collections.abc import Iterator
from typing import Generic, Self, TypedDict, TypeVar, Unpack
N = TypeVar("N", bound=int)
class Options(TypedDict):
    size: int
class Table(Generic[N]):
    def __delitem__(self, key: int) -> None: ...
def take(size: int, *, name: str = "") -> None: ...
def need(*, name: str) -> None: ...
maybe: str | None
del Table[int]()["a"]  #: INDEX got=str wanted=int owner=Table
take("a")  #: ARGUMENT got=str wanted=int
take(os)  #: ARGUMENT got=Module wanted=int
sizes: list[int] = ["a"]  #: LIST_ITEM got=str wanted=int
{1: 2}["a"]  #: INDEX got=str wanted=int
take(1, other=1)  #: UNEXPECTED_KEYWORD name=other
need()  #: MISSING_KEYWORD name=name
range("a")  #: NO_OVERLOAD got=str
def default(size: int = "a") -> None: ...  #: DEFAULT name=size got=str
count: int = "a"  #: ASSIGNMENT got=str wanted=int
{1: 2}[1] = "a"  #: ITEM_ASSIGNMENT got=str wanted=int
class Base:
    size = 1
    def put(self, item: int) -> None: ...
    def get(self) -> int: return 1
    def run(self) -> None: ...
class Other:
    size = "a"
class Child(Base):
    size = "a"  #: OVERRIDE_VARIABLE got=str wanted=int owner=Base
    def put(self, item: str) -> None: ...  #: OVERRIDE_PARAMETER name=1 wanted=int
    def get(self) -> str: return ""  #: OVERRIDE_RESULT
    def run(self, more: int) -> None: ...  #: OVERRIDE_SIGNATURE
class Both(Base, Other): ...  #: OVERRIDE_VARIABLE name=size owner=Base
empty = []  #: NEEDS_ANNOTATION name=empty got=list
def wrong() -> int: return "a"  #: RETURN_VALUE got=str wanted=int
def bare() -> int: return  #: BARE_RETURN
def nothing() -> None: return 1  #: WRONG_KIND_OF_RESULT
def falls() -> int: print()  #: MISSING_RETURN
def gives() -> Iterator[int]: yield "a"  #: YIELD_VALUE got=str wanted=int
def generator() -> int: yield 1  #: WRONG_KIND_OF_RESULT
class Odd:
    def __exit__(self, *args: object) -> bool: return False  #: WRONG_KIND_OF_RESULT
    def __new__(cls) -> None: ...  #: WRONG_KIND_OF_RESULT
    @staticmethod
    def make() -> Self: raise TypeError  #: INVALID_ANNOTATION
    def loop(self) -> None:
        self.first = self.second  #: UNDETERMINED name=second
        self.second = self.first
count.upper  #: NO_ATTRIBUTE got=int name=upper
maybe.upper  #: NO_ATTRIBUTE got=None name=upper
count[0]  #: NOT_INDEXABLE got=int
"a"[0] = "b"  #: NOT_INDEXABLE got=str
count()  #: NOT_CALLABLE got=int
1 in count  #: NOT_CONTAINER got=int
count + "a"  #: OPERANDS got=int wanted=str
left, right = count  #: NOT_ITERABLE got=int
def skips(size: int) -> None:
    if size is None:
        print()  #: UNREACHABLE
def overlaps(size: int, **options: Unpack[Options]) -> None: ...  #: OVERLAPPING_KEYWORDS
def unpacks(**options: Unpack[int]) -> None: ...  #: INVALID_ANNOTATION
by_variable: count  #: VARIABLE_AS_TYPE name=m.count
by_function: take  #: INVALID_ANNOTATION
undefined: Missing  #: INVALID_ANNOTATION
out_of_bound: Table[str]  #: INVALID_ANNOTATION
too_many: list[int, int]  #: INVALID_ANNOTATION
take()  #: OTHER
{key: 1 for key in ""}.update({1: ""})  #: OTHER
"""


def test_each_kind_of_message_is_read(project):
    project.write({"m.py": FAULTS})
    run = run_mypy(
        open_workspace("m.py"), [project.root / "m.py"], cache="verify-before", flags=["--warn-unreachable"]
    )
    said = {}
    for each in (each for each in run.diagnostics if each.severity == "error"):
        said.setdefault(each.line, parse_message(each.code, each.message))
    wanted, found = {}, {}
    for number, line in enumerate(project.read("m.py").splitlines(), 1):
        if "#: " in line:
            kind, *parts = line.partition("#: ")[2].split()
            wanted[line] = kind, dict(part.split("=") for part in parts)
            found[line] = (
                said[number].kind.name,
                {k: getattr(said[number], k).strip('"') for k in wanted[line][1]},
            )
    assert found == wanted
    assert {each.kind for each in said.values()} == set(Kind) - {Kind.UNKNOWN}


def test_a_message_that_is_not_understood_withdraws_and_is_never_ignored(project, monkeypatch, request):
    reworded = [row for row in messages._WORDINGS if not re.match("Argument|Return type", row[1])]
    monkeypatch.setattr(messages, "_WORDINGS", reworded)
    parse_message.cache_clear()
    request.addfinalizer(parse_message.cache_clear)
    source = """
        def pad(width, fill):  # width: int => bare; fill: str
            ...
        pad("auto", ".")
        class Base:
            def size(self) -> int:
                return 1
        class Child(Base):
            def size(self):  # return: str => bare
                raise NotImplementedError
        """
    project.write({"pkg/m.py": source})
    for mode in ("ignore", "report"):
        result = verify("pkg", body_errors=mode)
        assert result.surprises() == {}
        assert (result.verified.ignores, result.verified.findings) == (0, [])
