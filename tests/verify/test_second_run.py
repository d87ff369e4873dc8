"""What the first run writes reads back as what it planned, so a second run has no new evidence."""

import pytest

from typewright import annotate

DRAW = '''
def draw{}(shape):
    """
    Args:
        shape (Square | Circle | TriangleWithEqualSides): What to draw.
    """
'''
SOURCES = {
    "a variable's list[Any]": """
        class Server:
            def __init__(self, verbose=False):
                self.hosts = []
            def add(self, host):
                self.hosts.append(host)
            def start(self, quiet=False):
                return Client(self.hosts)
        class Client:
            def __init__(self, hosts):
                self.config = {"hosts": hosts}
        """,
    "a new protocol": """
        def shrink(img, side=1):
            return img.thumbnail(img.extent, side)
        def grow(picture, factor=2):
            shown.append(picture)
            return picture.thumbnail(picture.extent, factor)
        shown = []
        """,
    "the inner function of a decorator with optional brackets": """
        def register(function=None, label=""):
            def decorated(python_func):
                print(python_func.__name__, label)
                return python_func
            if function is not None:
                return decorated(function)
            return decorated
        """,
    "a union that a value is handed to": '''
        def _as_list(value):
            """
            Args:
                value (Iterable[float] | float): One number or several.
            """
            return list(value) if isinstance(value, (list, tuple)) else [value]
        def check(inputs):
            print(_as_list(inputs))
        ''',
    "a list that a value is handed to": '''
        class Op: ...
        def _unused(ops):
            """
            Args:
                ops (list[Op]): The steps.
            """
            return [op for op in ops]
        def _append(ops):
            _unused(ops)
            for op in ops[::-1]:
                op.run()
        def run(block):
            _append(list(block))
            _append(block.ops)
        ''',
    "a new alias": "class Square: ...\nclass Circle: ...\nclass TriangleWithEqualSides: ...\n"
    + "".join(DRAW.format(number) for number in range(4))
    + "def show(shape):\n    draw0(shape)\n",
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_a_second_run_adds_nothing(project, source):
    project.write({"pkg/m.py": source})
    assert annotate("pkg").summary["annotations"]
    assert annotate("pkg", diff=True).diff == ""


def test_a_new_import_that_explains_a_docstring_opens_no_closed_slot(project):
    shapes = "class Shape: ...\ndef make(): return Shape()\n"
    source = '''
        from pkg.shapes import make
        def build(size):
            _paint(size)
            return make()
        def _paint(shape):
            """
            Args:
                shape (Shape): What to paint.
            """
        '''
    project.write({"pkg/m.py": source, "pkg/shapes.py": shapes, "pkg/other.py": shapes})
    assert annotate("pkg", public_only=True, verify=False).exit_code == 0
    assert "-> Shape:" in project.read("pkg/m.py") and "def _paint(shape):" in project.read("pkg/m.py")


def test_the_stand_in_for_a_generic_base_gets_no_annotation(project):
    source = """
        import collections
        class Recent(collections.OrderedDict):
            def __setitem__(self, key, value):
                super().__setitem__(key, value)
        """
    project.write({"pyproject.toml": '[project]\nrequires-python = ">=3.7"\n', "pkg/m.py": source})
    annotate("pkg")
    assert "    _OrderedDict = collections.OrderedDict\n" in project.read("pkg/m.py")
    project.write({"pkg/m.py": project.read("pkg/m.py") + "def later(size=1): ...\n"})
    summary = annotate("pkg").summary
    assert (summary["annotations"], summary["variables"], summary["ignores_added"]) == (1, 0, 0)


def test_an_error_that_a_generic_class_causes_in_a_test_costs_that_class_alone(project):
    source = """
        class Stack:
            def __init__(self, limit=10):
                self._items = []
            def push(self, item):
                self._items.append(item)
            def pop(self):
                return self._items.pop()
        def double(number=1):
            return number * 2
        """
    test = """
        from typing import Callable, TypeVar
        from pkg.m import Stack
        T = TypeVar("T")
        def builds(make: Callable[..., T]) -> list[T]:
            return [make()]
        stacks = builds(Stack)
        """
    project.write({"pyproject.toml": "", "pkg/m.py": source, "tests/test_m.py": test})
    assert "Generic[" in annotate("pkg", diff=True, verify=False).diff
    assert not annotate("pkg").findings
    text = project.read("pkg/m.py")
    assert "class Stack:" in text and "limit: int = 10" in text and "number: int = 1" in text
    assert annotate("pkg", diff=True).diff == ""


def test_it_does_not_matter_where_a_cycle_through_an_attribute_is_entered(project):
    source = """
        class Reader:
            def __init__(self):
                self.rest = b""
            def chunk(self):
                head = self.rest.strip()
                self.rest = head
                return head
            def unread(self):
                return self.rest
        """
    annotate(project.write({"pkg/m.py": source}).root / "pkg", verify=False)
    assert "def chunk(self) -> bytes:" in project.read("pkg/m.py")
    assert "def unread(self) -> bytes:" in project.read("pkg/m.py")


def test_a_planned_protocol_has_only_its_own_members(project):
    source = """
        def role(op):
            return op.attr("role")
        def _is_input(op, name):
            return op.inputs.count(name), role(op)
        """
    annotate(project.write({"pkg/m.py": source}).root / "pkg", verify=False)
    assert "def role(op: _SupportsAttr)" in project.read("pkg/m.py")
    assert "def _is_input(op, name" in project.read("pkg/m.py")


def test_an_alias_that_was_copied_from_a_stub_is_no_evidence(project):
    project.write(
        {
            "pkg/m.py": "def check(validator): ...\ndef _keep(validator):\n    return [validator]\n",
            "pkg/m.pyi": "_ValidatorType = int | str\ndef check(validator: _ValidatorType) -> None: ...\n",
        }
    )
    annotate("pkg")
    assert "def check(validator: _ValidatorType)" in project.read("pkg/m.py")
    assert annotate("pkg", diff=True).diff == ""


def test_an_old_error_that_quotes_a_line_stays_old_when_lines_move(project):
    source = """
        def show(items):
            for item in items:
                items: list
                print(item)
        def main():
            show([])
        """
    project.write({"pkg/m.py": source, "mypy.ini": "[mypy]\ncheck_untyped_defs = True\n"})
    annotate("pkg")
    assert "def show(items: Iterable" in project.read("pkg/m.py")
    assert annotate("pkg", diff=True).diff == ""
