"""A baseline of format 1, as release 0.1.0 wrote it for these files; and what each format forgives."""

import shutil
from pathlib import Path

import pytest

from tests.gate.helpers import BASELINE, LIBRARY, entries, places
from typewright import run_gate

RELEASED = Path(__file__).with_name("data") / "baseline-format-1.txt"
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


@pytest.fixture
def released(project):
    shutil.copy(RELEASED, project.write(FILES).root / BASELINE)
    return project


def test_format_1_opens_whole_and_keeps_its_meaning(released):
    for options, known in (({"examples": True}, 7), ({"checker": "pyright"}, 6)):
        report = run_gate(**options)
        assert [report.summary[key] for key in ("new", "known", "moved", "fixed")] == [0, known, 0, 0]
        assert "format 1" in report.summary_text
    assert released.read(BASELINE) == RELEASED.read_text("utf-8")

    # It forgives another wording, and knows an error by its whole statement.
    text = FILES["pkg/größe.py"].replace("by: str", "by: bytes").replace("from os import missing", "")
    released.write({"pkg/größe.py": text})
    assert run_gate(prune=True).exit_code == 0
    assert released.read(BASELINE).splitlines() == [
        line for line in RELEASED.read_text("utf-8").splitlines() if 'Module "os"' not in line
    ]


def test_an_update_writes_format_2_and_keeps_the_other_checkers_entries(released):
    others = [line for line in entries(released) if not line.startswith("mypy ")]
    report = run_gate(update_baseline=True)
    assert "format 2" in released.read(BASELINE)
    assert [line for line in entries(released) if not line.startswith("mypy ")] == others
    # The two errors in one statement now have an entry each.
    assert "holds 14 known errors (1 added, 0 removed)" in report.summary_text
    assert len(entries(released)) == 14
    assert run_gate(checker="pyright").summary["known"] == 6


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
    project.write({BASELINE: reworded.replace(f"mypy {version}", "mypy 1.0")})
    report = run_gate()
    assert (report.exit_code, "wording is forgiven" in report.summary_text) == (0, True)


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
