"""Which variables get an annotation, and the confidence of each decision."""

import pytest

from tests.planned import Planned
from typewright import annotate
from typewright.types.printing import describe

SOURCE = """
import collections
from typing import Callable, Literal, Optional, Union
LIMIT = None
Size = Union[int, str]
Side = Literal["left", "right"]
Hook = Callable[[int], None]
UNSET = object()
_current = None
_seen = set()
def use(word: str):
    global _current
    _current = word
    _seen.add(word)
class Base:
    kind = None
    DEFAULT = object()
    Key = Optional[str]
    def __init__(self):
        self.count = 0
        self.total = 0
        self.owner = None
        self.anything = None
        self.item = UNSET
        self.data = False
        self.queue = collections.deque()
        self.index = {}
    def step(self, thing):
        self.count = self.count + 1
        self.total += 0.5
        self.anything = self.item = g(thing)
        self.data = b""
        self.queue.append(1)
        self.index["a"] = g()
class Pool:
    def __init__(self, base: Base | None = None):
        self.base = base
        if self.base is None:
            self.base = Base()
class Leaf(Base):
    kind = "leaf"
    def __init__(self):
        self.owner = None
def adopt(child: Base):
    child.owner = Leaf()
"""
GRADED = """
def size(text: str):
    return len(text)
def pad(width=1, file_name=None):
    g(width, file_name)
"""


def test_only_misleading_first_values_are_annotated(project):
    planned = Planned(project, SOURCE)
    assert {f"{v.owner.name}.{v.name}": describe(d.type) for v, d in planned.plan.variables.items()} == {
        "pkg.m._current": "str | None",
        "pkg.m._seen": "set[str]",
        "Base.kind": "str | None",
        "Pool.base": "Base",
        "Base.total": "float",
        "Base.owner": "Leaf | None",
        "Base.anything": "Any",
        "Base.item": "Any",
        "Base.data": "Literal[False] | bytes",
        "Base.queue": "deque[int]",
        "Base.index": "dict[str, Any]",
    }
    planned.write()
    again = Planned(project, {}).plan
    assert not again.decisions and not again.variables


def test_no_variables_leaves_them_bare(project):
    project.write({"m.py": SOURCE})
    assert project.run("annotate", "--no-verify", "--no-variables").returncode == 0
    assert "self.owner = None" in project.read("m.py") and "self.owner:" not in project.read("m.py")
    assert "def __init__(self) -> None:" in project.read("m.py")


@pytest.mark.parametrize(
    ("least", "header"),
    [
        ("low", "def pad(width: int = 1, file_name: str | None = None) -> None:"),
        ("medium", "def pad(width: int = 1, file_name=None) -> None:"),
        ("high", "def pad(width=1, file_name=None) -> None:"),
    ],
)
def test_confidence_is_the_least_to_write(project, least, header):
    project.write({"m.py": GRADED})
    report = annotate("m.py", verify=False, confidence=least, explain=True)
    assert header in project.read("m.py") and "def size(text: str) -> int:" in project.read("m.py")
    assert any("only low confidence" in each.message for each in report.findings) == (least != "low")
    assert annotate("m.py", verify=False, confidence=least, check=True).exit_code == 0


def test_what_is_inferred_from_a_guess_is_no_surer(project):
    plan = Planned(project, "def same(file_name):\n    return [file_name]\n").plan
    assert [each.confidence.name for each in plan.decisions.values()] == ["LOW", "LOW"]


def test_public_attributes_that_their_users_could_not_read(project):
    source = """
        class Headers: ...
        class Table:
            def __init__(self, name): self.name = name
        codes = Table("codes")
        fixed = Table("fixed")
        get = lambda: codes
        def fill(names):
            for name in names:
                setattr(codes, name, 1)
                setattr(fixed, "name", name)
        class Reply:
            def __init__(self, size=1):
                self.headers = Headers()
                self._spare = Headers()
                self.stream = True
                self.checks = True
            def send(self, checks: bool | str | None = None, stream: bool | None = None): ...
            def clear(self):
                self.headers = self._spare = "none"
    """
    variables = Planned(project, {"pkg/m.py": source}).plan.variables
    found = {variable.name: describe(each.type) for variable, each in variables.items()}
    assert found == {
        "codes": "Any",
        "headers": "Headers | Any",
        "_spare": "Headers | str",
        "checks": "bool | str",
    }
