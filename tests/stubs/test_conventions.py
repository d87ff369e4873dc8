"""Generated stubs follow typeshed's conventions, and carry new declarations to and from the source."""

import subprocess
import sys

import typewright
from tests.stubs.helpers import assert_checkers_agree, assert_passes_ruff

OLD_STYLE = {
    "pkg/__init__.py": "",
    "pkg/base.py": "from enum import Enum\n",
    "pkg/m.py": """
        import abc
        import collections
        import typing as t
        from typing import Callable, List, Literal, Optional, Type, Union

        from .base import *

        T = t.TypeVar("T")
        _Unused = t.TypeVar("_Unused")
        Hook = Callable[[List[int]], Optional["Point"]]
        Point = collections.namedtuple("Point", "x, y", defaults=[0])

        class Span(collections.namedtuple("Span", ["low", "high"])):
            def __repr__(self):
                return "span"
            __str__ = __repr__

        class Side(Enum):
            LEFT = 1

        class Maker:
            def __new__(cls, parts=()) -> "Maker": ...

        class Shown(abc.ABC):
            @abc.abstractmethod
            def __str__(self): ...

        class Label(Shown):
            def __str__(self):
                return "label"

        def pick(a: Union[int, float, Optional[int]], b: Union[Literal["a"], Literal["b"]], c: T) -> T: ...
        def make(kind: Union[Type[Span], Type[Side]], hook: Hook, most=12345678901, rows=[[1]]) -> t.Any: ...
    """,
}


def test_old_spellings_become_typesheds(project):
    project.write(OLD_STYLE)
    assert typewright.generate_stubs("pkg", verify=False).summary["ignores"] == 0
    stub = project.read("typings/pkg/m.pyi")
    for line in (
        "# ruff: noqa: PYI001, PYI029, PYI034\n",
        "Hook: TypeAlias = Callable[[list[int]], Point | None]\n",
        "class Point(NamedTuple):\n    x: Incomplete\n    y: Incomplete = ...\n",
        "class Span(_SpanFields): ...\n",
        'def pick(a: float | None, b: Literal["a", "b"], c: T) -> T: ...\n',
        "kind: type[Span | Side],",
        "most: int = ...,",
    ):
        assert line in stub
    assert "_Unused" not in stub and "Optional" not in stub
    assert_passes_ruff(project.root / "typings")
    assert typewright.check_stubs("pkg", stubs="typings").findings == ()
    client = (
        "from pkg.m import Label, Point, Span\nprint(Label(), Point(1).y, Span(1, 2).low)\nPoint()  # E\n"
    )
    assert_checkers_agree(project, client, stubs="typings")


LIBRARY = """
    class Stack:
        def __init__(self, items=()):
            self._items = list(items)

        def pop(self):
            return self._items.pop()

    def drain(pen):
        pen.flush_ink()

    def measure(text=""):
        return {"text": text, "size": len(text)}

    def paint(text="", **style):
        return text + " " * style.get("pad", 0)
""" + "".join(
    f'''
    def {name}(color):
        """
        Args:
            color (str or int or tuple[float, float, float] or bytes): The colour.
        """
        print(color)
'''
    for name in ("fill", "stroke", "tint", "shade")
)
CLIENT = """
    from lib import Stack, drain, fill, measure, paint

    print(Stack([1]).pop() + measure()["size"])
    paint("a", pad=1)
    fill("red")
    Stack([1]).pop().upper()  # E
    drain(1)  # E
    measure()["weight"]  # E
    paint("a", pda=1)  # E
    fill(None)  # E
"""
DECLARED = ("class Stack(Generic[", "(Protocol):", "(TypedDict):", "(TypedDict, total=False):", "_ColorLike")


def test_declarations_go_into_a_stub_and_back_into_the_source(project):
    project.write({"lib.py": LIBRARY})
    assert typewright.generate_stubs("lib", output="out").summary["ignores"] == 0
    assert [each for each in DECLARED if each not in project.read("out/lib.pyi")] == []
    assert_passes_ruff(project.root / "out")
    assert_checkers_agree(project, CLIENT, stubs="out")
    report = typewright.annotate("lib.py", from_stubs="out", only=["stubs", "generic_classes"])
    assert (report.summary["bare"], report.findings) == (0, ())
    assert [each for each in DECLARED if each not in project.read("lib.py")] == []
    assert_checkers_agree(project, CLIENT)
    subprocess.run([sys.executable, "-c", "import lib"], check=True)


def test_a_protocol_of_a_stub_is_copied_only_if_it_keeps_its_meaning(project):
    stub = """
        from typing import Protocol, TypeVar

        _T_contra = TypeVar("_T_contra", contravariant=True)

        class _Sink(Protocol[_T_contra]):
            name: str
            def put(self, item: _T_contra, wait: bool = ..., *, tag: str) -> None: ...

        class _Source(Protocol):
            async def get(self) -> int: ...

        def pour(sink: _Sink[int], source: _Source) -> None: ...
    """
    project.write({"m.py": "def pour(sink, source):\n    pass\n", "out/m.pyi": stub})
    report = typewright.annotate("m.py", from_stubs="out")
    after = project.read("m.py")
    assert "def pour(sink: _Sink[int], source) -> None:" in after and "_Source" not in after
    assert (
        "    name: str\n    def put(self, item: _T_contra, wait: bool = ..., *, tag: str) -> None"
        in after.replace("\n\n", "\n")
    )
    assert report.summary["bare_by_reason"] == {"unwritable": 1}


def test_a_class_whose_new_takes_anything_passes_the_check(project):
    code = """
        class Field:
            def __new__(cls, *args, **kwargs):
                return super().__new__(cls)

            def __init__(self, label=""):
                self.label = label
    """
    project.write({"m.py": code})
    typewright.generate_stubs("m", verify=False)
    assert typewright.check_stubs("m", stubs="typings").findings == ()
