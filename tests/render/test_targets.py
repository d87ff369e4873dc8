"""What we write runs on the project's oldest Python, passes its linter, and shows in no listing of names."""

import ast
import subprocess

import pytest

from tests.conftest import interpreter
from tests.render.helpers import DECIMAL, bench, choices, run_module
from typewright import annotate, types
from typewright.annotator.model.plan import Key, NewTypedDict, NewTypeVariable
from typewright.types import ANY, FLOAT, INT, NONE, Named, TypeVariable

SOURCE = """
names = []


class Box:
    size = None

    def fill(self, first_of_the_parameters, second_of_the_parameters, mode, **options):
        self.pair = 1, 2
        return self
"""
F = "def f(x): ...\n"


def requiring(version, more=""):
    return {"pyproject.toml": f'[project]\nrequires-python = "{version}"\n{more}'}


def annotated_box(project, floor):
    annotations = {
        "=names": types.LIST.of(DECIMAL),
        "Box=size": types.union([INT, NONE]),
        "Box.fill=self.pair": types.TUPLE.of(INT, ANY),
        "Box.fill:first_of_the_parameters": TypeVariable("pkg.m", "_T"),
        "Box.fill:mode": choices("r", "w"),
        "Box.fill:options": types.UNPACK.of(Named("pkg.m", "_Options")),
        "Box.fill:return": types.SELF,
    }
    declarations = [NewTypeVariable("_T"), NewTypedDict("_Options", (Key("depth", INT),))]
    return bench(project, SOURCE, requiring(f">={floor}")).write(annotations, declarations=declarations)


@pytest.mark.parametrize("floor", ["3.6", "3.7", "3.8"])
def test_the_result_runs_on_the_real_oldest_python(project, floor):
    python = interpreter(floor)
    written = annotated_box(project, floor)
    assert ("__future__" in written) == (floor != "3.6") and "self.pair: " in written
    assert ("from typing_extensions import Literal" in written) == (floor != "3.8")
    subprocess.run([python, "-S", "-c", "import pkg.m; pkg.m.Box().fill(1, 2, 3)"], check=True)


def test_before_3_6_there_are_no_variable_annotations_and_typing_is_not_imported(project):
    written = annotated_box(project, "3.4")
    tree = ast.parse(written, feature_version=(3, 4))
    assert not any(isinstance(node, ast.Import | ast.ImportFrom) for node in tree.body)
    assert '**options: "Unpack[_Options]"\n' in written
    exec(written, {})
    done = run_module(project.root, "mypy", "--disable-error-code=var-annotated", "pkg")
    assert done.returncode == 0, done.stdout


def test_a_project_that_admits_python_2_is_warned_and_gets_code_for_3_6(project):
    source = "def f(raw=False):\n    yield raw\n"
    project.write({"setup.py": 'setup(python_requires=">=2.7, !=3.0.*")', "pkg/__init__.py": source})
    (warning,) = annotate("pkg", verify=False).findings
    assert warning.severity == "warning" and "2.7" in warning.message and "needs 3.6" in warning.message
    assert not annotate("pkg", verify=False).findings
    assert "Iterator" in project.read("pkg/__init__.py")
    subprocess.run([interpreter("3.6"), "-SBc", "import pkg"], check=True)


@pytest.mark.parametrize(
    ("own", "other", "is_listed"),
    [
        ("names = dir()\n", "", True),
        ("def g():\n    return [name for name in globals()]\n", "", True),
        ("import sys\nthis = sys.modules[__name__]\n", "", True),
        ("", "import inspect\nfrom pkg import m\nfound = inspect.getmembers(m)\n", True),
        ("", "import pkg.m\nfound = list(pkg.m.__dict__)\n", True),
        ("", "from pkg.m import *\n__all__ = dir()\n", True),
        ("globals()['a'] = 1\nglobals().update(b=2)\n", "", False),
        ("def g():\n    return locals(), dir(g)\n", "", False),
        ("import sys\nsetattr(sys.modules[__name__], 'a', 1)\n", "", False),
    ],
)
def test_a_module_whose_names_are_listed_gains_none(project, own, other, is_listed):
    written = bench(project, own + F, {"pkg/other.py": other}).write({"f:x": types.union([DECIMAL, ANY])})
    assert ("__import__" in written) == is_listed
    if is_listed:
        exec(own + F, before := {"__name__": __name__})
        exec(written, after := {"__name__": __name__})
        assert after.keys() == before.keys()


@pytest.mark.parametrize(
    ("call", "inherits"),
    [
        ("exec(text, {})", True),
        ("eval(compile(text, 'name', 'exec'))", True),
        ("six.exec_(text)", True),
        ("compile(text, 'name', 'exec', dont_inherit=True)", False),
        ("re.compile(text)", False),
    ],
)
def test_text_that_a_module_compiles_inherits_no_future_import(project, call, inherits):
    written = bench(project, f"import re, six\ndef f(x, text):\n    {call}\n").write({"f:x": DECIMAL})
    assert ("__future__" in written) != inherits


def test_a_plain_import_of_future_may_stand_anywhere(project):
    written = bench(project, f"import os\nimport __future__\n{F}").write({"f:x": DECIMAL})
    assert written.startswith("from __future__ import annotations\n")


@pytest.mark.parametrize(
    ("version", "target"),
    [('requires-python = ">=3.8"', ""), ('requires-python = ">=3.8"', 'target-version = "py311"'), ("", "")],
)
def test_a_project_that_is_clean_under_ruff_stays_so(project, version, target):
    rules = 'lint.select = ["UP", "PYI", "TC", "I", "F", "RUF", "FA", "E"]'
    files = {
        "pyproject.toml": f'[project]\nname = "pkg"\n{version}\n[tool.ruff]\n{target}\n{rules}\n',
        "pkg/quoted.py": 'def f(x, y: "Later"):\n    z = None\n    return z\n\n\nclass Later: ...\n',
        "pkg/imported.py": "from fractions import Fraction\n\n\ndef f(x, y: Fraction): ...\n",
    }
    made = bench(project, "def f(x, y, z): ...\n", files)
    assert run_module(project.root, "ruff", "check", "--no-cache").returncode == 0
    classes = types.union([types.TYPE.of(DECIMAL), types.TYPE.of(INT), NONE])
    redundant = types.union([INT, FLOAT, choices("a"), types.STR])
    wrapped = types.special("Concatenate", INT, types.ELLIPSIS)
    annotations = {
        "f:x": classes,
        "f:y": redundant,
        "f:z": types.CALLABLE.of(wrapped, types.special("Never")),
    }
    made.write(annotations)
    made.write({"f:x": classes, "f=z": classes}, "pkg.quoted")
    made.write({"f:x": classes}, "pkg.imported")
    assert run_module(project.root, "ruff", "check", "--no-cache").stdout == "All checks passed!\n"
