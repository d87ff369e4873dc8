"""An extension that fills its parent package: each call is made at run time, and under the checkers."""

import shutil
import subprocess
import sys

import pytest

from benchmarks.native_modules import BINDERS, compiled
from tests.stubs.helpers import assert_checkers_agree, found, mypy_errors
from typewright import check_stubs, generate_stubs

CALLS = """
geo.mix(arg1=1, arg2=2)
geo.mix(arg0=1, arg1=2)
geo.shift(1, arg1=2)
geo.window(stop=2)
geo.window(1, 2)
geo.window(1, stop=2)
geo.window(2)
geo.window(start=1)
geo.smooth(1, 2, order=3)
geo.smooth(data=1, order=3)
geo.smooth(1, lambda_=2)
geo.pick(data=1)
geo.pick(1, in_=2)
geo.pick(1, 2)
geo.Level.Low < geo.Level.High
geo.Level.Low < 2
geo.Level.Low | geo.Level.High
geo.Level(1).name.upper()
geo.Unit.Metre < geo.Unit.Foot
geo.Unit.Metre.value + 1
list(geo.Unit)
geo.Unit["Foot"]
geo.Unit.__members__["Foot"].name
geo.centre(geo.Arrow()).x + geo.SCALE
geo.centre(geo.Dot())
geo.centre(geo.Line()).upper()
geo.aim(geo.Line())
geo.size(geo.Line()).upper()
geo.size(geo.Dot()).upper()
geo.total(geo.ends(geo.Line()))
geo.total([geo.Line()])
geo.io.read("1").x
""".split("\n")[1:-1]
RAISE = {"pybind11": 14, "nanobind": 12}
# The faithful text, what a stale stub has instead, and a call that this accepts and that raises.
WRONG_CLASSES = {
    "centre": ("def centre(line: Line) -> Dot", "def centre(line: Line) -> str", "centre(Line()).upper()"),
    "ends": ("-> list[Dot]", "-> list[Line]", "ends(Line())[0].start"),
    "aim": ("arrow: Arrow", "arrow: Line", "aim(Line())"),
    "total": ("dots: Sequence[Dot]", "dots: Sequence[Line]", "total([Line()])"),
    "size": ("of: Dot) -> int", "of: Dot) -> Unit", "size(Dot()).name"),
    "Line.start": ("start(self) -> Dot", "start(self) -> Line", "Line().start.start"),
    "shift": ("def shift(x: int", "def shift(x: Dot", "shift(Dot(), 1)"),
}
HARMLESS = {
    "dots: Sequence[Dot]": "dots: tuple[Dot, ...]",
    "-> list[Dot]": "-> Sequence[Dot]",
    "def centre(line: Line) -> Dot": "def centre(line: Arrow) -> object",
    "arrow: Arrow) -> Arrow": "arrow: Arrow) -> Line",
}


@pytest.fixture(scope="module", params=BINDERS)
def built(request, tmp_path_factory):
    """The binder's name, and a folder with the package and its generated stubs."""
    root = tmp_path_factory.mktemp(request.param)
    (root / "geo").mkdir()
    (root / "geo/__init__.py").write_text("from . import _geo\n\ndel _geo\n")
    (library,) = compiled(request.param).iterdir()
    shutil.copy(library, root / "geo" / library.name.replace("shapes", "_geo"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        report = generate_stubs("geo", verify=False)
    assert (report.findings, report.summary["written"]) == ((), 3)
    shutil.rmtree(root / ".typewright_cache", ignore_errors=True)
    return request.param, root


@pytest.fixture
def geo(built, project):
    shutil.copytree(built[1], project.root, dirs_exist_ok=True)
    return project


def raising(calls, imports):
    """Those of the calls that raise when they are made."""
    attempts = (
        f"try:\n    {call}\nexcept (TypeError, AttributeError):\n    print({call!r})\n" for call in calls
    )
    done = subprocess.run([sys.executable, "-c", imports + "".join(attempts)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def rewrite(project, changes):
    stub = project.read("typings/geo/__init__.pyi")
    for old, new in changes:
        assert stub.count(old) == 1, old
        stub = stub.replace(old, new)
    project.write({"typings/geo/__init__.pyi": stub})


def test_generated_stubs_accept_exactly_the_calls_that_run(built, geo):
    assert check_stubs("geo").findings == ()
    assert "Incomplete" not in geo.read("typings/geo/__init__.pyi")
    raised = raising(CALLS, "import geo\n")
    assert len(raised) == RAISE[built[0]]
    client = "".join(f"print({call}){'  # E' * (call in raised)}\n" for call in CALLS)
    assert_checkers_agree(geo, f"import geo\n{client}", stubs="typings")


def test_another_class_is_an_error_and_lets_a_failing_call_through(geo):
    rewrite(geo, [(old, new) for old, new, _ in WRONG_CLASSES.values()])
    assert found(check_stubs("geo")) == {f"geo.{name}": "stub-type" for name in WRONG_CLASSES}
    calls = [call for *_, call in WRONG_CLASSES.values()]
    assert raising(calls, "from geo import *\n") == calls
    geo.write({"client.py": "\n".join(["from geo import *", *calls])})
    assert mypy_errors(geo.root, ["client.py"], stubs="typings") == {}


def test_a_narrower_parameter_or_a_wider_result_is_no_difference(geo):
    rewrite(geo, HARMLESS.items())
    assert check_stubs("geo").findings == ()


def test_what_a_native_module_only_imports_needs_no_declaring(geo):
    code = """
        import collections
        from . import _geo, _errors

        _geo.Oops, _geo.deque = _errors.Oops, collections.deque
        _geo.Own = _errors.Own = type("Own", (Exception,), {"__module__": "geo._errors"})
        del _geo, _errors
    """
    geo.write({"geo/__init__.py": code, "geo/_errors.py": "class Oops(Exception): ..."})
    assert found(check_stubs("geo")) == {"geo._geo.Own": "stub-missing"}
