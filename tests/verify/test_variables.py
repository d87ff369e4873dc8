"""Variables: those that the plan annotates are checked, and others are annotated to cure an error."""

import ast
import re

import typewright
from tests.verify.scripted import verify
from tests.verify.test_body_errors import assert_a_second_run_changes_nothing, mypy_errors

MODULE = """
from typing import Any

level = None  # planned: int | None

POLICIES = {"limit": 5, "marker": "..."}
NAMES = {"a": 1}


class Widget:
    ready = True
class Text(Widget): ...
class Area(Widget): ...


class Field:
    widget = Text()  # planned: Text
    names = ()  # planned: tuple[int, ...]
    label = None  # planned: str | None

    def __init__(self):  # return: None
        self.host = None  # planned: str | None
        self.secret = None  # planned: str | None
        self.socket = None  # planned: bytes | None
        self.rarely = None  # planned: bytes | None
        self.sizes = []  # planned: list[int]
        self.seen = set()
        self.count = 0
        self.cached = None

    def change(self):  # return: None
        class Local: ...
        self.secret = Local()
        self.sizes.append("large")
        self.count = "many"

    def send(self):  # return: None
        self.socket.upper()
        self.socket.lower()
        self.socket.title()

    def peek(self):  # return: None
        if self.cached is not None:
            print(self.cached)


class Long(Field):
    widget = Area()
    names = ("a", "b")


class Stream:
    def __init__(self, config):  # config: Widget | None; return: None
        self.config = config

    def names(self):  # return: None
        print(1, self.config.ready)
        print(self.config.ready)
        print(not self.config.ready)


def shown(flag):  # flag: bool; return: None
    text = 0
    text = str(text)
    found = {}
    copied = b""
    copied = [text]
    unsure = 1
    if flag:
        unsure = "one"
    unsure.upper()
    first, second = 1, 2
    second = b"2"


def branching(flag, key):  # flag: bool; key: str | None; return: None
    if flag:
        node = Text()
    else:
        node = Area()
    policies = POLICIES.copy()
    policies["marker"].upper()
    NAMES.get(key)


def unchecked():
    left = 0
    left = "alone"
"""
USER = """
from pkg import m

def configure(field: m.Field) -> None:
    field.host = 80
    m.level = "high"
"""
DECLARED = {
    "level": "int | str | None",
    "widget": "Widget",
    "names": "tuple[int | str, ...]",
    "label": "str | None",
    "self.host": "str | int | None",
    "self.secret": "str | Any | None",
    "self.socket": "bytes | Any",
    "self.rarely": "bytes | None",
    "self.sizes": "list[Any]",
    "self.seen": "set[Any]",
    "self.count": "int | str",
    "self.cached": "Any | None",
    "text": "int | str",
    "copied": "bytes | list[str]",
    "node": "Widget",
    "POLICIES": "dict[str, Any]",
    "self.config": "Widget | Any",
    "found": "dict[Any, Any]",
    "unsure": "Any",
    "second": "int | bytes",
}


def declared(text):
    nodes = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.AnnAssign))
    return {ast.unparse(node.target): ast.unparse(node.annotation) for node in nodes}


def test_variables_are_widened_and_added_before_any_ignore(project):
    project.write({"pkg/m.py": MODULE, "pkg/user.py": USER})
    result = verify("pkg/m.py", body_errors="ignore")
    assert result.surprises() == {}
    assert declared(result.text("m.py")) == DECLARED
    assert result.verified.ignores == 1  # a wrong key is no fault of `NAMES`
    result.write()
    assert mypy_errors(project, "pkg") == ""
    assert_a_second_run_changes_nothing("pkg/m.py", body_errors="ignore")


def test_a_variable_gives_way_to_a_base_that_is_not_ours(project):
    source = """
        from pkg.base import Base
        class Child(Base):
            size = 1  # planned: int | None
            def grow(self):  # return: None
                self.found = None  # planned: str | None
            def show(self):  # return: None
                self.found.upper()
        """
    project.write({"pkg/base.py": "class Base:\n    size: int = 0\n", "pkg/m.py": source})
    result = verify("pkg/m.py", body_errors="report")
    assert declared(result.text("m.py")) == {"self.found": "str | None"}
    assert result.flagged() == {"self.found.upper()"}


def test_two_targets_of_one_name_are_both_annotated_in_the_first_run(project):
    source = """
        class Ring:
            def __init__(self):
                self.end = end = []
                end += [None, end, end]
        """
    project.write({"m.py": source})
    typewright.annotate("m.py", body_errors="report")
    assert re.findall(r"([\w.]*end): ", project.read("m.py")) == ["self.end", "end"]
    assert_a_second_run_changes_nothing("m.py", body_errors="report")


def test_a_variable_that_a_lambda_returns_is_no_call(project):
    source = "class Relay: ...\nrelay = Relay()\nget = lambda: relay\ndef size(count=1): ...\n"
    assert typewright.annotate(project.write({"pkg/m.py": source}).root / "pkg", verify=False).exit_code == 0


def test_a_local_that_is_assigned_again_is_never_declared_to_be_none(project):
    source = """
        def stop():
            raise SystemExit
        def run():
            status = None
            try:
                status = stop()
            except SystemExit:
                print(status)
        def collect(wanted=False):
            names = None
            if wanted:
                names = []
            print(names)
        """
    project.write({"m.py": source})
    typewright.annotate("m.py")
    assert declared(project.read("m.py")) == {"status": "Any", "names": "list[Any] | None"}
    assert_a_second_run_changes_nothing("m.py")
