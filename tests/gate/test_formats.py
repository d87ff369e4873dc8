"""Baselines as commits 5823259 and e613b32 wrote them for these files; and what the format forgives."""

import shutil
from pathlib import Path

import pytest

from tests.gate.helpers import BASELINE, LIBRARY, entries, places
from typewright import run_gate
from typewright.checks.gate.messages import quote_the_same

DATA = Path(__file__).with_name("data")
FILES = {
    "pkg/__init__.py": "",
    "pkg/größe.py": '''\
from os import missing


def area(width: int, height: int = None) -> int:
    """
    >>> area("wide")
    """
    return [
        width.nope,
        width.nope,
    ]


class Box:
    def grow(self, by: str) -> None:
        area(by, 2)
        area(by, 2)
''',
}


@pytest.mark.parametrize("format", [1, 2])
def test_an_old_baseline_opens_whole_and_is_converted_by_an_update(project, format):
    released = DATA / f"baseline-format-{format}.txt"
    shutil.copy(released, project.write(FILES).root / BASELINE)
    for options in ({"examples": True}, {"checker": "pyright"}):
        report = run_gate(**options)
        known = sum(line.startswith(options.get("checker", "mypy")) for line in entries(project))
        assert [report.summary[key] for key in ("new", "known", "moved", "fixed")] == [0, known, 0, 0]
        assert (report.exit_code, "older format" in report.summary_text) == (0, True)
    assert project.read(BASELINE) == released.read_text("utf-8")

    # It follows its file, and pruning leaves the other lines as they are.
    (project.root / "pkg/größe.py").unlink()
    project.write({"pkg/sizes.py": FILES["pkg/größe.py"].replace("from os import missing", "")})
    assert run_gate(prune=True).exit_code == 0
    assert project.read(BASELINE).splitlines() == [
        line for line in released.read_text("utf-8").splitlines() if 'Module "os"' not in line
    ]

    others = [line for line in entries(project) if not line.startswith("mypy ")]
    run_gate(update_baseline=True)
    assert "format 3" in project.read(BASELINE)
    assert [line for line in entries(project) if not line.startswith("mypy ")] == others
    assert len(entries(project)) == len(others) + 6  # in format 1, two errors had shared an entry
    assert run_gate(checker="pyright").summary["new"] == 0


def test_the_printed_counts_are_those_of_the_entries(project):
    project.write({"m.py": "print(\n    len(1),\n    len(1),\n    len(2),\n)\n"})
    assert (
        run_gate().summary["new"]
        == run_gate(update_baseline=True).summary["new"]
        == len(entries(project))
        == 3
    )
    project.write({"m.py": "print(\n    len(1),\n    len(2),\n)\n"})
    assert [run_gate().summary[key] for key in ("new", "known", "fixed")] == [0, 2, 1]


def test_wording_is_forgiven_only_under_another_version(project):
    project.write({"m.py": f"{LIBRARY}area('a', 1)\n"})
    version = run_gate(update_baseline=True).summary["checker_version"]
    reworded = project.read(BASELINE).replace("has incompatible type", "is of the wrong type")
    project.write({BASELINE: reworded})
    assert places(run_gate()) == [("m.py", 3)]
    project.write({BASELINE: reworded.replace(f"mypy {version}", "mypy 1.0").replace("arg-type", "argument")})
    report = run_gate()
    assert (report.exit_code, "wording is forgiven" in report.summary_text) == (0, True)


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        ('Got "Optional[List[builtins.int]]" for "f"', '"f" was given "None | list[int]"', True),
        ('Got "Union[str, Dict[str, int]]"', 'Found "dict[str, int] | str"', True),
        ("Expected `int`, found `str`", "Expected `int`, found `bytes`", False),
        ('Argument 1 to "f" is "str"', 'Argument 2 of "f" is "str"', False),
        ('Missing "a" in "f"', 'Missing "a", "b" in "f"', False),
    ],
)
def test_two_versions_must_quote_the_same(before, after, is_same):
    assert quote_the_same(before, after) == is_same


def test_a_type_may_be_renamed_in_another_file_but_not_exchanged_for_a_librarys(project):
    use = "from shapes import first, second\nlen(first())\nlen(second())\n"
    shapes = "import decimal\nclass Old: ...\ndef first() -> Old: ...\ndef second() -> decimal.Decimal: ...\n"
    project.write({"m.py": use, "shapes.pyi": shapes})
    run_gate(update_baseline=True)
    changed = (
        shapes.replace("-> decimal.Decimal", "-> Old").replace("Old", "Fresh") + "rate: decimal.Decimal\n"
    )
    project.write({"shapes.pyi": changed})
    assert places(run_gate()) == [("m.py", 3)]
