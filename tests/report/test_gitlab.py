"""The Code Quality report, against the fields that GitLab's "Code Quality report format" requires."""

import dataclasses
import json

import pytest
from hypothesis import given

from tests.report.samples import TEXTS, report_of
from typewright import Finding, Report
from typewright.report.gitlab import as_gitlab


def checked(text):
    issues = json.loads(text)
    for issue in issues:
        assert all(issue[key].encode() for key in ("description", "check_name", "fingerprint"))
        assert issue["severity"] in ("info", "minor", "major", "critical", "blocker")
        assert not issue["location"]["path"].startswith(("./", "/"))
        assert issue["location"]["lines"]["begin"] >= 1
    assert len({issue["fingerprint"] for issue in issues}) == len(issues)
    return issues


@given(TEXTS)
def test_any_text_gives_a_valid_report(text):
    assert len(checked(as_gitlab(report_of(text)))) == 1


def test_fingerprints_differ_for_repeats_and_stay_when_lines_shift(project, monkeypatch):
    def issues(*lines):
        first = Finding("m.py", 1, 1, "warning", "misc", "Odd")
        findings = tuple(dataclasses.replace(first, line=line) for line in lines)
        return checked(as_gitlab(Report(command="gate", findings=findings)))

    monkeypatch.setenv("CI_PROJECT_DIR", str(project.root.parent))
    before, after = issues(1, 2), issues(5, 9)
    assert [it["fingerprint"] for it in before] == [it["fingerprint"] for it in after]
    assert after[1]["location"] == {"path": "project/m.py", "lines": {"begin": 9}}


def test_only_a_pass_is_empty():
    assert checked(as_gitlab(Report(command="gate"))) == []
    assert [it["severity"] for it in checked(as_gitlab(Report(command="trace", failed=True)))] == ["major"]


@pytest.mark.parametrize(
    "command",
    [
        "annotate --check --no-verify",
        "examples --checker ty",
        "gate --checker ty",
        "coverage m.py",
        "gate no",
    ],
)
def test_each_commands_output_is_valid(project, command):
    project.write({"m.py": '">>> len(1)"\nsize: int = ""\ndef f(n=1):\n    print(n)\n'})
    assert checked(project.run(*command.split(), "--format", "gitlab").stdout)
