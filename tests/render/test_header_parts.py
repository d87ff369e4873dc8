"""The quick way of taking a header apart agrees with libcst, or declines."""

import ast
import inspect
import itertools

import pytest

from typewright.annotator.render.header_parts import parsed_parts, simple_parts

SIMPLE = [
    "def f():",
    "async def f(a, /, b: int = 1, *, c=None, **d: str) -> list[int] | None:",
    "def f(\n    a: Literal['x,y', \"):\"] = 'x=1',\n    *rest,\n):",
    "def f(a=(1, 2), b=[(), {}], c=g(-1.5e-3), d=('#')) -> tuple[()]:",
]
AWKWARD = [
    "def f(a=lambda b, c: b):",
    "def f(a,  # why, (\n b):",
    "def f(a=[\n1]):",
    "def f(a=b == c, d={1: 2}, e=g(h=1)):",
    'def f(a="""x, y""", b="\\", c"):',
    "def f(a=f'{b!r:,}', c='it\\'s, ok'):",
    "def f(a) -> g(b):",
    "def f(a) -> (int):",
    "def f (a : int=1 , * b , ) ->int :",
    "def f(a \\\n, b):",
    "def f(a=[[[[1]]]]):",
]


@pytest.mark.parametrize("header", SIMPLE)
def test_simple_headers_are_read_the_quick_way(header):
    assert simple_parts(header) == parsed_parts(header) is not None


@pytest.mark.parametrize("header", AWKWARD)
def test_awkward_headers_are_never_misread(header):
    assert (parsed := parsed_parts(header))
    assert simple_parts(header) in (None, parsed)


@pytest.mark.parametrize("module", [ast, inspect, pytest.MonkeyPatch, pytest.Config])
def test_real_headers_are_never_misread(module):
    text = inspect.getsource(module)
    functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    lines = (itertools.islice(text.split("\n"), f.lineno - 1, f.body[0].lineno - 1) for f in functions)
    headers = [header for each in lines if simple_parts(header := "\n".join(each).strip())]
    assert headers
    assert [header for header in headers if simple_parts(header) != parsed_parts(header)] == []
