"""Attributes that a class reads and its users' subclasses set."""

import re
import subprocess
import sys

from tests.render.helpers import run_module
from typewright import annotate

MIXINS = """
    class Identified:
        def get_id(self):
            try:
                return str(self.id)
            except (KeyError, AttributeError):
                raise NotImplementedError from None

        def title(self):
            text = self.name.title()
            return str(text)

        def misspelt(self):
            return str(self.nmae)

        def hosted(self):
            try:
                return str(self.size)
            except AttributeError:
                return ""


    class Sized(Identified):
        size = 3
"""
TEST = """
    from pkg.m import Identified


    class Person(Identified):
        def __init__(self):
            self.name = "a"


    def test_title():
        assert Person().title() == "A"
"""
USER = """
    from pkg.m import Identified


    class User(Identified):
        pass


    User().id = 3
    User().name = "b"
"""


def test_they_are_declared_in_the_method_but_a_misspelt_name_is_not(project):
    project.write({"pkg/__init__.py": "", "pkg/m.py": MIXINS, "tests/test_m.py": TEST})
    assert annotate("pkg").exit_code == 0
    text = project.read("pkg/m.py")
    assert re.findall(r"self\.(\w+): Any\n", text) == ["id", "name"]
    assert "self.nmae)  # type: ignore[attr-defined]" in text
    assert annotate("pkg", check=True, verify=False).exit_code == 0

    unchanged = "from pkg.m import Identified as C; assert not C.__annotations__ and C().hosted() == ''"
    subprocess.run([sys.executable, "-Bc", unchanged], check=True)
    project.write({"user.py": USER})
    assert run_module(project.root, "mypy", "user.py").stdout.startswith("Success")
