"""What each format's reader gets back. Paths and messages stay text, whatever they hold."""

import json
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import given

from tests.report.samples import AWKWARD, TEXTS, report_of
from typewright import Finding, Report
from typewright.report.formats import FORMATS


def commands(output):
    """The workflow commands in some output, decoded as GitHub's runner does."""
    assert "##[" not in "".join(line for line in output.splitlines() if not line.startswith("::"))
    found = (re.match(r"\s*::(\w+) ?(.*?)::(.*)", line) for line in output.splitlines())
    return [
        (
            each[1],
            {key: unquote(value) for key, value in (pair.split("=", 1) for pair in each[2].split(","))},
            unquote(each[3]),
        )
        for each in filter(None, found)
    ]


@pytest.fixture(autouse=True)
def outside_github(monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)


@pytest.mark.parametrize("text", AWKWARD)
def test_github_reads_one_annotation_as_written(text):
    place = {"file": f"pkg/{text}.py", "line": "3", "col": "7", "title": "typewright gate (arg-type)"}
    assert commands(FORMATS["github"](report_of(text))) == [("error", place, text)]


@pytest.mark.parametrize("text", AWKWARD)
def test_junit_reads_one_failure_as_written(text):
    [case] = ElementTree.fromstring(FORMATS["junit"](report_of(text))).iter("testcase")
    assert (case.get("file"), [(child.tag, child.get("message")) for child in case]) == (
        f"pkg/{text}.py",
        [("failure", text)],
    )


@pytest.mark.parametrize("text", AWKWARD)
def test_sarif_reads_one_result_as_written_and_no_link(text):
    [result] = json.loads(FORMATS["sarif"](report_of(text)))["runs"][0]["results"]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert re.fullmatch(r"[\w%/.~-]+", uri, re.ASCII)
    assert unquote(uri) == f"pkg/{text}.py"
    assert result["message"]["text"] == text.replace("](", "\\](").replace("{", "{{").replace("}", "}}")


def test_sarif_has_a_category_for_each_checker_and_the_rule_texts_that_github_requires():
    findings = (Finding("m.py", 1, 1, "error", "arg-type", "said"),)
    reports = [
        Report(command="gate", findings=findings, summary={"checker": name}) for name in ("mypy", "ty")
    ]
    runs = [json.loads(FORMATS["sarif"](report))["runs"][0] for report in reports]
    assert [run["automationDetails"]["id"] for run in runs] == [
        "typewright/gate/mypy/",
        "typewright/gate/ty/",
    ]
    [rule] = runs[0]["tool"]["driver"]["rules"]
    assert all("arg-type" in rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))


@given(TEXTS)
def test_any_text_is_one_finding_in_every_format(text):
    written = {name: form(report_of(text)).encode().decode() for name, form in FORMATS.items()}
    assert [finding["message"] for finding in json.loads(written["json"])["findings"]] == [text]
    assert [name for name, _, _ in commands(written["github"])] == ["error"]
    assert len(ElementTree.fromstring(written["junit"]).findall("*/testcase/failure")) == 1
    assert len(json.loads(written["sarif"])["runs"][0]["results"]) == 1
    assert written["text"].splitlines()[0].endswith(" [arg-type]")
    assert "\x1b" not in written["text"]


def test_severities_and_repeated_names():
    findings = [Finding("m.py", 1, 1, severity, "code", "said") for severity in ("error", "warning", "note")]
    report = Report(command="stubs check", findings=tuple(findings))
    assert [name for name, _, _ in commands(FORMATS["github"](report))] == ["error", "notice", "warning"]
    suites = ElementTree.fromstring(FORMATS["junit"](report))
    assert (suites.get("tests"), suites.get("failures")) == ("3", "1")
    assert len({case.get("name") for case in suites.iter("testcase")}) == 3


@pytest.mark.parametrize(
    ("state", "status", "junit"),
    [({}, 0, []), ({"failed": True}, 1, ["failure"]), ({"incomplete": True}, 2, ["error"])],
)
def test_a_run_without_findings_shows_how_it_ended(state, status, junit):
    report = Report(command="annotate", summary_text="Said.", **state)
    [case] = ElementTree.fromstring(FORMATS["junit"](report)).iter("testcase")
    assert [child.tag for child in case] == junit
    assert len(commands(FORMATS["github"](report))) == bool(status)
    [invocation] = json.loads(FORMATS["sarif"](report))["runs"][0]["invocations"]
    assert invocation == {"executionSuccessful": status < 2, "exitCode": status}


def test_github_gets_paths_from_the_top_of_the_checkout(project, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.root.parent))
    assert commands(FORMATS["github"](report_of("m")))[0][1]["file"] == "project/pkg/m.py"
    assert '"uri": "project/pkg/m.py"' in FORMATS["sarif"](report_of("m"))
