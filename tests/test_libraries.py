"""Untyped libraries after ``annotate``: their own tests pass, and none of their keywords is rejected."""

import re
import shutil
import subprocess
import sys

import pytest

from benchmarks.downloads import distribution, environment

pytestmark = pytest.mark.real
LIBRARIES = {
    "boltons": "boltons==23.1.1",
    "marshmallow": "marshmallow==2.21.0",
    "oauthlib": "oauthlib==3.2.2",
}
# Calls that raise a TypeError, in tests of what happens then.
BROKEN_ON_PURPOSE = {
    ("tests/test_funcutils_fb.py", "foo"),
    ("tests/oauth2/rfc6749/endpoints/test_error_responses.py", "scopes"),
}
NEEDED = (
    "pytest==7.4.4",
    "blinker",
    "cryptography",
    "pyjwt",
    "python-dateutil",
    "pytz",
    "simplejson",
    "setuptools",
)


def outcomes(python, folder):
    command = [python, "-B", "-m", "pytest", "-q", "-rA", "--tb=no", "-p", "no:cacheprovider", "tests"]
    done = subprocess.run(command, cwd=folder, env={"PYTHONPATH": "src:."}, capture_output=True, text=True)
    return set(re.findall(r"^PASSED (\S+)", done.stdout, re.M))


def refused_keywords(python, folder, package):
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--config-file=",
        "--check-untyped-defs",
        "--python-executable",
        python,
    ]
    done = subprocess.run([*command, package, "tests"], cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stdout
    return set(
        re.findall(
            r'^(tests/.*?):.* (?:Unexpected keyword|Missing named) argument "(\w+)"', done.stdout, re.M
        )
    )


@pytest.mark.parametrize("name", LIBRARIES)
def test_its_own_tests(project, name):
    python, folder = environment(*NEEDED), project.root / name
    shutil.copytree(distribution(LIBRARIES[name]), folder)
    package = f"src/{name}" if (folder / "src").exists() else name
    passed, refused = outcomes(python, folder), refused_keywords(python, folder, package)

    code, report = project.report("annotate", package, "--python", python, cwd=name)
    assert code == 0 and report["summary"]["annotations"] > 400
    assert len(passed) > 300 and outcomes(python, folder) == passed
    assert refused_keywords(python, folder, package) - refused <= BROKEN_ON_PURPOSE
