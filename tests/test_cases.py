"""Every case of ``tests/cases/*.toml``, each as a test named after it. ``case_runner`` has the format."""

import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.downloads import environment
from tests.case_runner import faults

FILES = sorted(Path(__file__).with_name("cases").glob("*.toml"))
CASES = [case for file in FILES for case in tomllib.loads(file.read_text(encoding="utf-8"))["case"]]


def needs_torch(case):
    return "torch" in case.get("needs", [])


def is_large(case):
    return needs_torch(case) or case.get("corpus") == "paddle-untyped"


@pytest.mark.parametrize(
    "case",
    [pytest.param(c, id=c["name"], marks=[pytest.mark.real] * is_large(c)) for c in CASES],
)
def test_case(case, tmp_path):
    if sys.version_info < tuple(case.get("python", ())):
        pytest.skip(f"needs Python {'.'.join(map(str, case['python']))}")
    if "imp" in case.get("needs", []) and sys.version_info >= (3, 12):
        pytest.skip("needs a Python that cannot read the syntax of 3.12")
    # Every other package that a case needs is a development dependency: without it the case fails.
    python = environment("torch==2.13.0", "numpy") if needs_torch(case) else None
    found = faults(case, tmp_path, python)
    assert not found, "\n".join([case["why"], *found])


def test_case_names_are_unique():
    assert [name for name, count in Counter(case["name"] for case in CASES).items() if count > 1] == []


def test_the_runner_reports_each_unmet_expectation(tmp_path):
    case = {
        "args": ["--version"],
        "files": {"m.py": "def f(x: int) -> None: ...\n"},
        "exit": 1,
        "says": ["never said"],
        "hint": {},
        "probe": "raise SystemExit('no')",
        "hints": {"m.py::f::x": ["str"]},
        "accepts": "from m import f\nf('a')\n",
        "rejects": "from m import f\nf(1)  # E\n",
    }
    starts = [
        "unknown key 'hint'",
        "probe fails before",
        "exit 0, wanted 1",
        "does not say 'never said'",
        "probe fails after",
        "m.py::f::x: int, wanted one of ['str']",
        "mypy accepts_.py:2: Argument 1",
        "mypy accepts rejects_.py:2",
    ]
    found = faults(case, tmp_path)
    assert [fault[: len(start)] for fault, start in zip(found, starts, strict=True)] == starts
