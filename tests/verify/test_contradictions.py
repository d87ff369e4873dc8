"""Each test is one module. Its comments hold the plan and the verdicts; see ``scripted``."""

import pytest

from tests.verify.scripted import verify

CALLERS = """
from collections.abc import Sequence
from typing import Literal


class Shape: ...
class Circle(Shape): ...


def by_position(a, b):  # a: int; b: int => int | str
    ...
def by_keyword(a=0, b=0):  # a: int; b: int => int | None
    ...
def number(x):  # x: int => float
    ...
def choice(mode):  # mode: Literal["a", "b"] => Literal['a', 'b', 'c']
    ...
def items(sizes):  # sizes: Sequence[int] => Sequence[float]
    ...
def container(axes):  # axes: list[int] => Sequence[int]
    ...
def starred(*parts, **named):  # parts: int => int | str; named: int => int | bytes
    ...
def keyed(table):  # table: dict[str, int] => dict[Any, int]
    ...
def far_off(x):  # x: int => bare
    ...
def unnamed(x):  # x: int => bare
    ...
def refused(x):  # x: int
    ...
def accents(é, x):  # é: str; x: int => int | str
    ...


class Box:
    def __init__(self, size):  # size: int => int | str
        ...
    def put(self, item):  # item: str => str | Shape
        ...
    def __getitem__(self, key):  # key: int => int | slice
        ...
    def __call__(self, times):  # times: int => int | str
        ...
    @property
    def label(self):  # return: str
        return ""
    @label.setter
    def label(self, text):  # text: str => str | None
        ...


class Crate(Box): ...


def untyped_caller(raises, anything):
    class Local: ...

    by_position(1, "two")
    by_keyword(b=None)
    number(0.5)
    choice("c")
    items([1, 2.5])
    container((1, 2))
    starred(1, "two", three=b"3")
    far_off("a"), far_off(b"b"), far_off([1.5])
    unnamed(Local())
    by_number = {1: 1}
    keyed(by_number)
    accents("é中", "x")
    with raises(TypeError):
        refused("on purpose")
    for crate in [Crate("large")]:
        crate.put(Shape())
        crate[slice(anything, anything, anything)]
        crate("twice")
    box = Box(1)
    box.label = None
"""

ONLY_MAYBE = """
from typing import Literal


class Shape: ...
class Circle(Shape): ...


def count(n):  # n: int
    ...
def choice(mode):  # mode: Literal["a", "b"]
    ...
def roll(circle):  # circle: Circle
    ...


class Holder:
    def __init__(self):
        self.size = None
    def fill(self, anything):
        self.size = anything
    def use(self):
        count(self.size)


def caller(optional: int | None, thing: object, word: str, shape: Shape, anything):
    count(optional)
    count(thing)
    choice(word)
    roll(shape)
    first = "text"
    first = anything
    count(first)
    word = anything(word)
    count(word)
"""

RESULTS = """
from collections.abc import Iterator

_UNSET = object()


def default(x="auto"):  # x: int => int | str
    ...
def sentinel(x=_UNSET):  # x: int
    ...
def simply_wrong():  # return: bool => str
    return "%s" % 1
def too_narrow(flag):  # return: int => bare
    if flag:
        return "none"
    return 1
def _too_narrow(flag):  # return: int => int | str
    if flag:
        return "none"
    return 1
def early_exit(flag):  # return: int => int | None
    if flag:
        return
    return 1
def not_none():  # return: None => bare
    return 1
def one_line(x): return "a" if x else "b"  # x: bool; return: int => str
def listed():  # return: list[int] => list[int | str]
    return [1, "two"]
def words():  # return: Iterator[int] => Iterator[int | str]
    yield 1
    yield "two"
def generator():  # return: int => bare
    yield 1
def perhaps(found: int | None):  # return: int
    return found
def _one_member(found: int | str):  # return: int => int | str
    return found
def one_item(convert):  # return: tuple[int, None] => bare
    size = 0
    size = convert(size)
    return size, "text"
def falls_off(flag):  # return: int
    if flag:
        return 1
def a_rather_long_name_for_a_function(the_first_parameter, the_second_parameter, third=None):  # the_first_parameter: dict[str, list[int]]; the_second_parameter: int; third: int => int | None
    ...
"""  # noqa: E501

USES = """
from collections.abc import Sequence


class Shape: ...
class Circle(Shape):
    radius = 1
class Node: ...
Node.patched = 1


def needs_int(n: int) -> None: ...
def attribute(x, y):  # x: int => bare; y: int
    x.upper(), y.bit_length()
def no_member(x):  # x: int | float | None => bare
    x.upper()
def one_member(x):  # x: int | str
    x.upper()
def narrowed(x):  # x: int | str
    if isinstance(x, int):
        x.upper()
    else:
        needs_int(x)
def subscript(x):  # x: int => bare
    x[0]
def call(x):  # x: str => bare
    x()
def loop(x):  # x: int => bare
    for _ in x: ...
def unpack(x):  # x: int => bare
    a, b = x
def membership(x):  # x: int => bare
    1 in x
def operator(x):  # x: str => bare
    x + 1
def builtin(times):  # times: str => bare
    range(times)
def passed_on(x):  # x: str => bare
    needs_int(x)
def rebound(x, convert):  # x: str
    x = convert(x)
    x.shape
def rebound_in_a_loop(x, convert):  # x: str
    for step in range(2):
        if step:
            x.shape
        x = convert(x)
def rebound_later(x, convert):  # x: int => bare
    x = convert(x.shape)
def of_a_subclass(shape):  # shape: Shape
    shape.radius
def of_no_subclass(shape):  # shape: Shape => bare
    shape.corners
def patched(node):  # node: Node
    node.patched
def assigned(node):  # node: Node
    node.fresh = 1
def by_position(pair, convert):  # pair: dict[str, int] => bare
    if isinstance(pair, dict):
        pair = convert(pair)
    pair[0]
def of_a_list(items):  # items: Sequence[int]
    items.append(1)
"""

BLAME = """
def sure(x):  # x: int
    ...
def guess(x):  # ?x: int => int | str
    ...
def guessing_caller(y):  # ?y: str => bare
    sure(y)
def sure_caller(y):  # y: str
    guess(y)
def wrongly_documented():  # return: str => int
    return 1
def innocent(x):  # x: int
    ...
innocent(wrongly_documented())
"""

OVERRIDES = """
class Base:
    def fixed(self, x: int) -> int:
        return 1
    def guessed(self, x):  # ?x: int => bare; ?return: int => bare
        return 1
    def forward(self, *inputs, **options):  # inputs: int => bare; return: int
        return 1
    def shorter(self, x):  # x: int; return: int
        return 1
    @property
    def size(self):  # return: int
        return 1


class Child(Base):
    def fixed(self, x, anything=None):  # x: str => str | int; return: str => bare
        return anything
    def guessed(self, x: str) -> str:
        return ""
    def forward(self, x):  # x: str; return: int
        return 1
    def shorter(self):  # return: int
        return 1
    @property
    def size(self):  # ?return: str => bare
        return ""
    def __eq__(self, other):  # other: int => object; return: bool
        return True
"""

EXAMPLES = '''
def pad(width, fill, align, side):  # width: int => int | str; fill: str; align: int; side: int
    """Pad.

    >>> pad("auto", ".", 1, 1)
    >>> pad(1, 0, 1, 1)  # type: ignore[arg-type]
    >>> pad(1, ".", "left", 1)
    Traceback (most recent call last):
    TypeError: no
    >>> pad(1, ".", 1, 1, stale=True)
    """
'''


SAMPLES = {
    "callers": CALLERS,
    "only-maybe": ONLY_MAYBE,
    "results": RESULTS,
    "uses": USES,
    "blame": BLAME,
    "overrides": OVERRIDES,
    "examples": EXAMPLES,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_verdicts(project, name):
    project.write({"pkg/m.py": SAMPLES[name]})
    before = project.read("pkg/m.py")
    result = verify("pkg", body_errors="report")
    assert result.planner.wanted
    assert result.surprises() == {}
    assert project.read("pkg/m.py") == before


def test_reasons_give_the_real_place_of_the_proof(project):
    project.write(
        {
            "pkg/m.py": """
                def wide(x):  # x: int => int | str
                    ...
                def gone(x):  # x: int => bare
                    x.upper()
                """,
            "pkg/guide.py": '''
                """A guide.

                >>> from pkg.m import wide
                >>> wide("a")
                """
                ''',
        }
    )
    result = verify("pkg/m.py")
    assert result.surprises() == {}
    assert "pkg/guide.py:4 passes str" in result.reason("wide", "x")
    assert 'pkg/m.py:4: "int" has no attribute "upper"' in result.reason("gone", "x")


def test_the_projects_configuration_hides_no_contradiction(project):
    project.write(
        {
            "mypy.ini": "[mypy]\ndisable_error_code = arg-type\n[mypy-pkg.user]\nignore_errors = True\n",
            "pkg/m.py": "def f(x):  # x: int => int | str\n    ...\n",
            "pkg/user.py": "from pkg.m import f\ndef g():\n    f('a')\n",
        }
    )
    assert verify("pkg/m.py").surprises() == {}


SPECULATIVE = """
def _parse(text: str | bytes): ...
def read(text):  # ~text: str | bytes | int
    _parse(text)
def write(text):  # ~text: str | float | int => bare
    _parse(text)
class Net:
    size = 0
    mask = 0
    def __init__(self, addr):  # ~addr: str | Net
        if hasattr(addr, "mask"):
            self.size = addr.size
    def __eq__(self, other):  # other: object; return: bool
        try:
            other = Net(other)
        except Exception:
            return False
        return True
"""


def test_code_that_asks_first_or_copes_with_failure_refutes_no_guess(project):
    project.write({"pkg/m.py": SPECULATIVE})
    assert verify("pkg/m.py", body_errors="report").surprises() == {}


def test_a_union_is_not_blamed_for_the_one_overload_that_mypy_names(project):
    source = """
        import re
        from io import BytesIO
        def save(path):  # path: str | BytesIO
            return re.search("x$", path)
        def load(path):  # path: int | BytesIO => bare
            return len(path)
        """
    project.write({"pkg/m.py": source})
    assert verify("pkg/m.py", body_errors="report").surprises() == {}


def test_a_subclass_that_arrives_stands_for_the_class_that_the_parameter_is_named_after(project):
    source = """
from collections.abc import Sequence
class Extension: ...
class Footnotes(Extension): ...
def register(extensions):  # extensions: Sequence[str] => Sequence[str | Extension]
    ...
def use():
    register([Footnotes()])
"""
    project.write({"pkg/m.py": source})
    assert verify("pkg/m.py").surprises() == {}


def test_an_override_that_differed_all_along_hides_no_new_clash(project):
    source = """
        class Pool:
            def run(self, task: str, timeout: int = 0) -> int:
                return 1
        class Eager(Pool):
            def run(self, task: str):  # return: list[str] => bare
                return [task]
        """
    project.write({"pkg/m.py": source})
    assert verify("pkg/m.py", body_errors="report").surprises() == {}


def test_a_decorator_that_refuses_its_function_is_contradicted(project):
    source = """
        from collections.abc import Callable
        def logged(func):  # func: Callable[[str], str] => bare
            return func
        def handler(func: Callable[[str], str]) -> None: ...
        @logged
        def area(side):  # side: float
            ...
        @handler
        def label(count):  # count: int => bare
            ...
        """
    project.write({"pkg/m.py": source})
    assert verify("pkg/m.py").surprises() == {}
