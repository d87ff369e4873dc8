"""Closed ``**kwargs`` as users meet them: drift, syncing, other checkers and old Pythons."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import typewright
from benchmarks.downloads import sources
from tests.conftest import interpreter

CASES = tomllib.loads((Path(__file__).parents[1] / "cases" / "kwargs.toml").read_text("utf-8"))["case"]
WITH_CALLERS = [case for case in CASES if "files" in case and ("accepts" in case or "rejects" in case)]
DRIFTED = """
from typing import TypedDict

from typing_extensions import Unpack


class Options(TypedDict, total=False):
    fast: bool


def run(**options: Unpack[Options]) -> None:
    print(options.get("fast"), options.get("retries", 3))
"""


def test_drift_fails_the_check_until_it_is_synced(project):
    project.write({"m.py": DRIFTED})
    code, report = project.report("annotate", "--check")
    [finding] = report["findings"]
    assert (code, finding["code"], finding["severity"]) == (1, "kwargs-drift", "warning")
    assert "`retries` (read at m.py:11)" in finding["message"]

    assert project.run("annotate").returncode == 0
    assert project.read("m.py") == DRIFTED.lstrip()
    assert project.run("annotate", "--sync-kwargs").returncode == 0
    assert "    fast: bool\n    retries: int\n" in project.read("m.py")
    assert project.run("annotate", "--check").returncode == 0


def test_handing_closed_keywords_to_a_helper_is_settled_in_one_run(project):
    helper = "def _factory(options):\n    return options.pop('factory', dict)\n"
    project.write({"m.py": f"{helper}def merge(**options):\n    return _factory(options)\n"})
    assert typewright.annotate().exit_code == 0
    assert "Unpack[" in project.read("m.py")
    assert typewright.annotate(check=True).exit_code == 0


@pytest.fixture(scope="module")
def annotated_cases(tmp_path_factory):
    """Each case with callers, annotated in a folder of its own."""
    home = tmp_path_factory.mktemp("cases")
    for case in WITH_CALLERS:
        folder = home / case["name"]
        for name, text in {"pyproject.toml": "", **case["files"]}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")
        typewright.annotate(folder, verify=False, sync_kwargs="--sync-kwargs" in case["args"])
        for kind in {"accepts", "rejects"} & case.keys():
            (folder / f"{kind}_.py").write_text(case[kind], "utf-8")
    return home


def test_pyright_agrees_at_the_call_sites(annotated_cases):
    roots = [{"root": case["name"]} for case in WITH_CALLERS]
    (annotated_cases / "pyrightconfig.json").write_text(json.dumps({"executionEnvironments": roots}))
    command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable]
    said = json.loads(subprocess.run(command, cwd=annotated_cases, capture_output=True).stdout)
    found = {
        (path.parent.name, path.name, each["range"]["start"]["line"])
        for each in said["generalDiagnostics"]
        if each["severity"] == "error" and (path := Path(each["file"])).name in ("accepts_.py", "rejects_.py")
    }
    wanted = {
        (case["name"], "rejects_.py", number)
        for case in WITH_CALLERS
        for number, line in enumerate(case.get("rejects", "").splitlines())
        if line.endswith("# E")
    }
    assert wanted and found == wanted


def test_what_is_written_imports_on_python_38_alone(annotated_cases):
    python = interpreter("3.8")
    for case in WITH_CALLERS:
        if not any("Unpack" in text for text in case["files"].values()):
            names = [
                name.removesuffix(".py").replace("/", ".") for name in case["files"] if name.endswith(".py")
            ]
            command = [python, "-BS", "-c", f"import {', '.join(names)}"]
            done = subprocess.run(command, cwd=annotated_cases / case["name"], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


@pytest.mark.real
def test_the_drift_in_paddle_as_released(project):
    shutil.copytree(sources("paddle") / "paddle", "paddle")
    report = typewright.annotate("paddle", check=True, verify=False)
    drift = (each for each in report.findings if each.code == "kwargs-drift")
    found = {(each.path, re.search(r"accepts? `(\w+)`", each.message)[1]) for each in drift}
    assert found >= {
        ("paddle/framework/io.py", "safetensors"),
        ("paddle/distributed/spawn.py", "backend"),
        ("paddle/static/io.py", "skip_prune_program"),
        ("paddle/static/io.py", "separate_parameters"),
    }
