"""The examples of released libraries, by their installed names and with no settings."""

import json

import pytest

from benchmarks.downloads import environment
from benchmarks.manuals import check_manual
from typewright import check_examples

pytestmark = pytest.mark.real
SMALLER = ("polars==2.2.0", "more-itertools==11.2.1", "numpy==2.4.6")
PADDLE_BUGS = {
    ("device/custom_device.py", 85),
    ("device/custom_device.py", 128),
    ("static/io.py", 1129),
    ("quantization/imperative/qat.py", 142),
    ("distributed/auto_parallel/static/cluster_v2.py", 67),
}


def test_paddles_known_bugs_are_found_among_few_errors(project):
    report = check_examples("paddle", python=environment("paddlepaddle==3.3.1"))
    found = {(each.path.partition("site-packages/paddle/")[2], each.line) for each in report.findings}
    assert found >= PADDLE_BUGS
    assert report.exit_code == 1
    assert len(report.findings) <= 520


@pytest.mark.parametrize(
    ("name", "requirements", "least"),
    [
        ("more_itertools", SMALLER, 150),
        ("numpy", SMALLER, 800),
        ("polars", SMALLER, 1300),
        ("torch", ("torch==2.13.0", "numpy"), 1300),
    ],
)
def test_a_library_is_checked_to_the_end_in_its_own_words(project, name, requirements, least):
    report = check_examples(name, python=environment(*requirements))
    assert report.exit_code == 1
    assert report.summary["checked"] >= least
    assert [each for each in report.findings if "_tw" in each.message] == []


def test_trios_manual_has_few_errors_and_its_known_bug(tmp_path):
    findings = json.loads(check_manual("trio==0.32.0", tmp_path))["findings"]
    errors = [each["message"] for each in findings if each["severity"] == "error"]
    assert len(errors) <= 20
    assert any("current_default_thread_limiter" in message for message in errors)


@pytest.mark.parametrize(
    ("requirement", "bug"), [("glom==24.11.0", "docs/faq.rst"), ("pyparsing==3.2.5", "CONTRIBUTING.md")]
)
def test_a_manual_whose_names_come_from_elsewhere_has_few_errors(tmp_path, requirement, bug):
    findings = json.loads(check_manual(requirement, tmp_path))["findings"]
    paths = [each["path"] for each in findings if each["severity"] == "error"]
    assert len(paths) <= 10 and bug in paths
