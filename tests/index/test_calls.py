"""Callees, arguments, generated constructors and attribute stores."""

import ast

import pytest

from typewright.index.calls import accepts, bind, resolve_call
from typewright.index.fields import generated_constructor
from typewright.index.index import build_index
from typewright.workspace.workspace import open_workspace

SOURCE = """
from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar
from elsewhere import Unknown

class Shape:
    def __init__(self, name, /, *sizes, **style): ...
    def resize(self, width, keep=False): ...

class Box(Shape):
    def resize(self):
        super().resize(10, keep=True)
        type(self)("box", 1, 2, name="red")
        self.left, self.right = 0, 1
        self.left += 1
        def later():
            self.done: bool = True
        def unrelated(self):
            self.other = 1

class Mixed(Unknown, Shape):
    def resize(self):
        super().resize(10)

@dataclass
class Point:
    x: int
    _: KW_ONLY
    tags: list = field(default_factory=list)

@dataclass
class Pixel(Point):
    count: ClassVar[int] = 0
    cached: int = field(init=False)
    y: int = field(default=0)
"""


@pytest.fixture
def index(project):
    return build_index(open_workspace(), [project.write({"m.py": SOURCE}).root / "m.py"])


def call(text):
    return ast.parse(text, mode="eval").body


def pairs(signature, node):
    return [f"{parameter.name}={ast.unparse(value)}" for parameter, value in bind(signature, node)]


def test_calls_through_the_receiver(index):
    method = index.find("m.Box.resize")
    resize, create = (statement.value for statement in method.node.body[:2])
    assert pairs(resolve_call(index, method, resize), resize) == ["width=10", "keep=True"]
    callee = resolve_call(index, method, create)
    assert callee.creates is method.owner
    assert pairs(callee, create) == ["name='box'", "sizes=1", "sizes=2", "style='red'"]
    mixed = index.find("m.Mixed.resize")
    assert resolve_call(index, mixed, mixed.node.body[0].value) is None


def test_a_dataclass_binds_like_a_function(index):
    signature = generated_constructor(index, index.find("m.Pixel"))
    assert pairs(signature, call("Pixel(1, 2, tags=[])")) == ["x=1", "y=2", "tags=[]"]
    verdicts = [accepts(signature, call(f"Pixel({given})")) for given in ("1", "", "1, 2, []", "1, cached=2")]
    assert verdicts == [True, False, False, False]


def test_attribute_stores(index):
    found = {
        name: [(store.scope.name, store.value and ast.unparse(store.value)) for store in stores]
        for name, stores in index.stores(index.find("m.Box")).items()
    }
    assert found == {
        "left": [("resize", "0"), ("resize", None)],
        "right": [("resize", "1")],
        "done": [("later", "True")],
    }
