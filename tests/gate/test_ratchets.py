"""What must not get back in without an error: silenced files, ignore comments and bare slots."""

import pytest

from tests.gate.helpers import BASELINE, entries, functions
from typewright import run_gate

IGNORED = "len(1)  # type: ignore\n"


def errors(report):
    return [(it.path, it.code) for it in report.findings if it.severity == "error"]


@pytest.mark.parametrize(
    ("checker", "comments"),
    [
        ("mypy", ["# type: ignore", "# mypy: ignore-errors", '# mypy: disable-error-code="return-value"']),
        ("pyright", ["#!/bin/python\n# type: ignore", "# pyright: basic, reportReturnType=false"]),
        ("pyrefly", ["# pyrefly: ignore-errors"]),
        ("ty", ["# type: ignore", "# ty: ignore"]),
    ],
)
def test_a_silenced_file_fails_and_keeps_its_entries_until_an_update(project, checker, comments):
    names = [f"pkg/m{number}.py" for number in range(len(comments))]
    project.write(dict.fromkeys([*names, "fixed.py", "pkg/excluded.py"], functions("a")))
    run_gate(checker=checker, update_baseline=True)
    project.write({name: f"{text}\n{functions('a')}" for name, text in zip(names, comments, strict=True)})
    project.write({"fixed.py": f"# mypy: disable-error-code=misc\n{functions('a', fixed='a')}"})
    project.write({"pyproject.toml": "[tool.typewright]\nexclude = ['excluded.py']"})
    report = run_gate(checker=checker, prune=True, allow_fixed=True)
    assert errors(report) == [(name, "silenced-file") for name in ["pkg/excluded.py", *names]]
    assert (report.summary["fixed"], len(entries(project))) == (1, len(names) + 1)
    assert (run_gate(checker=checker, update_baseline=True).exit_code, entries(project)) == (0, [])


def test_mypys_configuration_can_silence_a_file_too(project):
    project.write({f"pkg/{name}.py": functions("a") for name in ("__init__", "quiet", "old")})
    run_gate(update_baseline=True)
    project.write({"mypy.ini": "[mypy]\nexclude = /old\n[mypy-*.quiet]\nignore_errors = True\n"})
    assert errors(run_gate()) == [("pkg/old.py", "silenced-file"), ("pkg/quiet.py", "silenced-file")]


def test_ignore_comments_and_bare_slots_may_move_and_fall_but_not_rise(project):
    def gate(files, *paths, **options):
        project.write(files)
        return errors(run_gate(paths, checker="ty", **options))

    bare = "def f(a): ...\n"
    files = {"a.py": f"'# type: ignore'\n{IGNORED * 2}", "b.py": bare, "tests/test_a.py": "def test(a): ..."}
    assert gate(files, update_baseline=True, ratchet=["ignores", "coverage"]) == []
    assert entries(project) == [
        "ratchet | coverage",
        "ratchet | coverage | b.py | 2",
        "ratchet | ignores",
        "ratchet | ignores | a.py | 2",
    ]
    assert gate({}, "b.py") == []
    assert gate({"a.py": bare + IGNORED, "b.py": f"pass\n{IGNORED}"}) == []
    assert gate({"c.py": bare, "d.py": "# ty: ignore\nlen(1)\n"}, prune=True) == [
        (name, "ratchet") for name in ("a.py", "b.py", "c.py", "d.py")
    ]
    assert gate({"c.py": "", "d.py": "", "b.py": ""}) == [(BASELINE, "stale-baseline")]
    assert gate({}, allow_fixed=True) == gate({}, prune=True) == gate({}) == []
    assert gate({"b.py": f"pass\n{IGNORED}"}) == [("b.py", "ratchet")]

    gate({}, update_baseline=True)
    assert run_gate(checker="ty").summary["ratchets"]["ignores"] == {"count": 2, "limit": 2}
    gate({}, update_baseline=True, ratchet=["none"])
    assert entries(project) == []
