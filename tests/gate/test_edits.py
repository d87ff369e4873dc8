"""Harmless edits pass and harmful ones fail on their own line, under every checker."""

import contextlib

import pytest

from tests.checkers.helpers import warm_up
from tests.conftest import Project
from tests.gate.edits import EDITS
from tests.gate.helpers import LIBRARY, commit, git, places
from typewright import run_gate

IMPORT = "from pkg.library import area\n"
MOVED = "class Shape:\n    def f(self) -> int:\n        return self.missing\nwidth: int = Shape()\n"


@pytest.fixture(scope="module", params=["mypy", "pyright", "pyrefly", "ty"])
def outcome(request, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("edits"))
    warm_up(project.root, "gate-mypy")
    project.write({"pkg/__init__.py": "", "pkg/library.py": LIBRARY, "pkg/old.py": MOVED})
    project.write({f"pkg/{name}.py": IMPORT + before for name, (before, _) in EDITS.items()})
    with contextlib.chdir(project.root):
        run_gate("pkg", checker=request.param, update_baseline=True)
        (project.root / "pkg/old.py").unlink()
        project.write({f"pkg/{name}.py": IMPORT + after for name, (_, after) in EDITS.items()})
        project.write({"pkg/inner/__init__.py": "", "pkg/inner/fresh.py": MOVED})
        return project.read("typewright-baseline.txt"), run_gate("pkg", checker=request.param)


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_fails_only_where_it_adds_an_error(outcome, name):
    baseline, report = outcome
    lines = (IMPORT + EDITS[name][1]).splitlines()
    assert f"pkg/{name}.py" in baseline
    wanted = [number for number, line in enumerate(lines, 1) if line.endswith("# new")]
    assert [line for path, line in places(report) if path == f"pkg/{name}.py"] == wanted
    if "# new" not in EDITS[name][1]:
        assert f"pkg/{name}.py" not in [it["path"] for it in report.summary["changes"] if not it["now"]]


def test_a_module_moves_with_its_errors(outcome):
    baseline, report = outcome
    assert baseline.count("pkg/old.py") == 2
    assert "pkg/inner/fresh.py" not in dict(places(report))


def test_a_module_may_leave_a_shim_behind(project):
    module = f"import os\nLIMIT = len(os.sep) * 2\n{MOVED}"
    project.write({"pkg/__init__.py": "", "pkg/_old.py": module})
    run_gate(checker="ty", update_baseline=True)
    project.write({"pkg/_old.py": "from pkg.fresh import *\n", "pkg/fresh.py": module})
    report = run_gate(checker="ty")
    assert (report.exit_code, report.summary["moved"]) == (0, 2)


def test_of_identical_errors_git_tells_which_is_new(project):
    known = "def f() -> None:\n    print()\n    len(1)\n"
    project.write({"m.py": known})
    run_gate(update_baseline=True)
    project.write({"m.py": known.replace("    print()", "    len(1)\n    print()")})
    (guess,) = run_gate().findings
    assert (guess.line, guess.message.endswith("(line 2 has the same error; one of the two is new)")) == (
        4,
        True,
    )

    git(project.root, "init")
    commit(project.write({"m.py": known}).root)
    project.write({"m.py": known.replace("    print()", "    len(1)\n    print()")})
    assert places(run_gate()) == [("m.py", 2)]
    commit(project.root)
    (blamed,) = run_gate().findings
    assert (blamed.line, "same error" in blamed.message) == (2, False)


WRAPPED = """
    print(
        len(1),
    )  # type: ignore[arg-type]
    print(
        len(2),
        len(
            3,
        ),  # type: ignore
    )
    print(
        len(4),
    )  # type: ignore[misc]
    print(
        len(5),
        len(6),  # type: ignore[arg-type]
    )
"""


@pytest.mark.parametrize(
    ("checker", "warnings", "errors"),
    [("mypy", [2, 3, 7, 8], [5, 11, 12, 14]), ("pyright", [2, 7, 11], [5, 14])],
)
def test_an_ignore_that_a_formatter_left_after_the_bracket_still_counts(project, checker, warnings, errors):
    project.write({"m.py": WRAPPED, "mypy.ini": "[mypy]\nwarn_unused_ignores = True\n"})
    assert {finding.severity for finding in run_gate(checker=checker).findings} == {"error"}
    project.write({"typewright-baseline.txt": ""})
    report = run_gate(checker=checker)
    lines = {kind: [f.line for f in report.findings if f.severity == kind] for kind in ("warning", "error")}
    assert lines == {"warning": warnings, "error": errors}
    assert "move the ignore comment from line 3 to line 2" in report.findings[0].message
    project.write({"m.py": "print(\n    len(1),\n)  # type: ignore\n"})
    assert run_gate(checker=checker).exit_code == 0
