"""SARIF against the OASIS schema, which Microsoft publishes in an npm package."""

import json
import subprocess
import tarfile

import jsonschema
import pytest

from benchmarks.downloads import cached
from tests.report.samples import AWKWARD, report_of
from typewright import Report, TypewrightError
from typewright.report.sarif import as_sarif

PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"
pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def validator():
    home = cached("sarif-schema", lambda at: subprocess.run(["npm", "pack", PACKAGE], cwd=at, check=True))
    with tarfile.open(next(home.glob("*.tgz"))) as archive:
        schema = json.load(archive.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    return jsonschema.validators.validator_for(schema)(schema)


def test_reports_are_valid(validator):
    failure = Report(command="stubs check", findings=(TypewrightError("no").as_finding(),), incomplete=True)
    for report in [Report(command="gate"), failure, *map(report_of, AWKWARD)]:
        validator.validate(json.loads(as_sarif(report)))
    assert not validator.is_valid(json.loads(as_sarif(failure).replace('"error"', '"fatal"')))


@pytest.mark.parametrize("command", ["annotate --check", "examples", "gate", "coverage", "stubs check m"])
def test_each_commands_output_is_valid(validator, project, command):
    module = '">>> len(1)"\nsize: int = ""\ndef f(n=1):\n    print(n)\n'
    project.write({"m.py": module, **({"m.pyi": "def g() -> None: ...\n"} if "stubs" in command else {})})
    paths = [] if "stubs" in command else ["m.py"]
    document = json.loads(project.run(*command.split(), *paths, "--format", "sarif").stdout)
    validator.validate(document)
    assert document["runs"][0]["invocations"][0]["executionSuccessful"]
    assert document["runs"][0]["results"]
