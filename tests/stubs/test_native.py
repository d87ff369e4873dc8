"""One module compiled with pybind11 and with nanobind: checking its stubs, and generating them."""

import shutil
import subprocess
import sys
import textwrap
import tomllib

import pytest

from benchmarks.native_modules import BINDERS, DRIFTS, Drift, compiled, write_stubs
from tests.stubs.helpers import assert_checkers_agree, assert_passes_ruff, found
from typewright import check_stubs, generate_stubs

USES = """
import shapes
from shapes import units

box = shapes.Box(2, height=3).grow(by=1)
box.label = "a"
lid: shapes.Box.Lid = box.lid()
sides: list[int] = shapes.Crate(2).list()
total: int = box.area + len(shapes.Box.square(2)) + shapes.twice(2) + shapes.span(1, to=2) + shapes.LIMIT
text: str = shapes.twice("a") + shapes.join(["a"], sep="-")
mode: shapes.Mode = shapes.pack(box, shapes.Mode.Fast, depth=1)
size: float = units.inches(box) + shapes.blend(1, 0.5)
shapes.load("a", version=2)
"""
MISUSES = [
    "shapes.load(3)",
    "shapes.twice([1])",
    'shapes.join(["a"], "-")',
    "shapes.add(arg0=1, arg1=2)",
    'shapes.pack(box, "Fast")',
    "units.inches(lid)",
    "box.area = 1",
]


@pytest.fixture(params=BINDERS)
def library(request, project):
    shutil.copytree(compiled(request.param), project.root, dirs_exist_ok=True)
    return project


def test_faithful_stubs_have_no_findings(library):
    write_stubs(library.root / "stubs")
    report = check_stubs("shapes", stubs="stubs")
    assert report.findings == ()
    assert (report.summary["modules"], report.summary["not_verifiable"]) == (2, 0)


def test_each_of_ten_drifts_is_the_only_error_when_seeded_alone(library):
    assert len({drift.kind for drift in DRIFTS}) == 10
    for drift in DRIFTS:
        write_stubs(library.root / "stubs", [drift])
        names = found(check_stubs("shapes", stubs="stubs"))
        assert list(names) == [f"shapes.{drift.name}"], drift.kind


def test_all_ten_drifts_are_found_together_on_their_lines(library):
    write_stubs(library.root, DRIFTS)
    status, report = library.report("stubs", "check", "shapes")
    lines = library.read("shapes/__init__.pyi").splitlines()
    assert (status, len(report["findings"])) == (1, 10)
    for finding in report["findings"]:
        name = finding["message"].split("`")[1].rpartition(".")[2]
        assert lines[finding["line"] - 1][finding["column"] - 1 :].removeprefix("def ").startswith(name)


def test_further_drifts_and_their_codes(library):
    drifts = [
        Drift("stub-default", "pack", "Mode = Mode.Safe", "Mode = Mode.Fast"),
        Drift("stub-value", "Mode.Fast", "Fast = 0", "Fast = 5"),
        Drift("stub-missing", "blend", "def blend(base: float, weight: float) -> float: ...\n", ""),
        Drift("stub-kind", "Box.square", "@staticmethod\n    def square(", "def square(self, "),
        Drift("stub-writable", "Box.area", "@property\n    def area(self) -> int: ...", "area: int"),
        Drift("stub-type", "load", "-1) -> bool", "-1) -> str"),
        Drift("stub-unnamed", "add", "b: int, /", "b: int"),
        Drift("stub-type", "clip", "10) -> int", "10) -> float"),
    ]
    write_stubs(library.root / "stubs", drifts)
    (library.root / "stubs/shapes/units.pyi").write_text("def inches() -> float: ...\n")
    report = check_stubs("shapes", stubs="stubs")
    codes = [(f"shapes.{drift.name}", drift.kind) for drift in drifts]
    assert found(report) == {**dict(codes[:6]), "shapes.units.inches": "stub-parameter"}
    assert found(report, "warning") == dict(codes[6:])


def test_generated_stubs_accept_what_runs_and_reject_what_raises(library, request):
    failing = "".join(
        f"try:\n    {line}\nexcept (TypeError, AttributeError):\n    print('raised')\n" for line in MISUSES
    )
    ran = subprocess.run([sys.executable, "-c", USES + failing], capture_output=True, text=True)
    assert ran.stdout.split() == ["raised"] * len(MISUSES), ran.stderr

    summary = generate_stubs("shapes").summary
    is_unhashable = "pybind11" in request.node.name  # its `__hash__` of None takes an ignore comment
    assert (summary["written"], summary["ignores"]) == (2, is_unhashable)
    assert check_stubs("shapes", stubs="typings").findings == ()
    assert_passes_ruff(library.root / "typings")
    client = textwrap.dedent(USES) + "".join(f"{line}  # E\n" for line in MISUSES)
    assert_checkers_agree(library, client, stubs="typings")
    stub = library.read("typings/shapes/__init__.pyi")
    assert "def inspect(handle: Incomplete) -> None" in stub
    assert 'def load(path: str, version: int = -1) -> bool:\n    """Read a file."""' in stub
    assert stub.count("__hash__: ClassVar[None]") == is_unhashable
    assert (summary["incomplete"], summary["native_types"]) == (1, {"detail::Unbound<int, char>": 1})


def test_a_bound_class_is_proposed_only_where_the_namespaces_agree(library):
    names = ["shapes::Crate", "Crate", "Box::Lid", "Jar::Lid"]
    parameters = ", ".join(f"a{number}: {name!r}" for number, name in enumerate(names))
    library.write({"glue.py": f"exec({f'def join({parameters}): ...'!r})"})
    proposal = generate_stubs(["shapes", "glue"], verify=False).summary_text.partition("pyproject.toml:")[2]
    table = tomllib.loads(proposal)["tool"]["typewright"]["native-types"]
    assert [table[name] for name in names] == ["shapes.Crate", "typing.Any", "shapes.Box.Lid", "typing.Any"]


def test_the_proposed_setting_names_a_native_type(library):
    proposal = generate_stubs("shapes").summary_text.partition("pyproject.toml:\n")[2]
    library.write({"pyproject.toml": proposal.replace("typing.Any", "list[shapes.Box.Lid] | None")})
    assert generate_stubs("shapes").summary["incomplete"] == 0
    assert "def inspect(handle: list[Box.Lid] | None)" in library.read("typings/shapes/__init__.pyi")
