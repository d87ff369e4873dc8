"""What users build on: names, flags, settings and stored formats. These may grow, but never shrink."""

import dataclasses
import inspect
import re
from pathlib import Path

import click
import pytest

import typewright
from typewright.annotator.evidence.sources import EVIDENCE_NAMES
from typewright.cli import main
from typewright.workspace.settings import Settings

ROOT = Path(__file__).parents[1]
API = {
    "annotate": "paths check diff explain public_only verify only skip confidence variables body_errors"
    " from_stubs sync_kwargs complete trace revise since context",
    "check_examples": "paths checker add_ignores no_ignores warn_unused_ignores isolated since",
    "check_stubs": "modules stubs allowlist update_allowlist",
    "generate_stubs": "modules output force verify trace",
    "measure_coverage": "paths html public_only",
    "trace": "arguments output source",
    "run_gate": "paths checker baseline update_baseline prune min_coverage examples allow_fixed ratchet",
}
CLASSES = {
    "Finding": "path line column severity code message",
    "Report": "command findings summary summary_text diff failed incomplete",
    "TypewrightError": "cause path line column code",
}
SHARED_FLAGS = "--format --python --config -q --quiet -v --verbose"
FLAGS = {
    "annotate": "--check --diff --explain --public-only --all --no-verify --only --skip --body-errors "
    "--from-stubs --sync-kwargs --confidence --variables --no-variables --complete --trace --revise "
    "--since --context",
    "examples": "--checker --add-ignores --no-ignores --warn-unused-ignores --isolated --since "
    "--use-baseline",
    "gate": "--checker --baseline --update-baseline --prune --min-coverage --examples --allow-fixed "
    "--no-allow-fixed --ratchet",
    "coverage": "--html --public-only",
    "trace": "-o --output --source",
    "stubs check": "--stubs --allowlist --update-allowlist",
    "stubs generate": "-o --output --force --verify --no-verify --trace",
}
SETTINGS = """
exclude source-roots python cache-dir checker public-only body-errors confidence variables guard-imports
skip-evidence docstring-types
parameter-types harmless-decorators annotation-readers line-length context prelude isolated
warn-unused-ignores undefined-names disable-codes
baseline min-coverage allow-fixed stubs allowlist import-timeout native-types
"""
EVIDENCE = """
decorators settings stubs dunders bases attributes habits docstring guards returns callers forwarding
siblings names classes usage wording defaults kwargs overloads generics traces
records protocols generic_classes aliases
"""
FAULTY = "def f() -> int:\n    return missing\n"
BASELINE_1 = """\
# typewright baseline, format 1. After a fix or a merge conflict: typewright gate --prune
# recorded with mypy 2.5.0
# checker | file | definition | code | message | the statement's hash with and without its names
mypy | m.py | f | name-defined | Name "missing" is not defined | 1c5a146004 494c76cac9
"""


def manual(page):
    return (ROOT / "docs" / page).read_text("utf-8")


def test_public_names_and_their_arguments():
    found = {
        name: " ".join(inspect.signature(getattr(typewright, name)).parameters) for name in typewright.__all__
    }
    assert found == {**CLASSES, **{name: f"{given} python config" for name, given in API.items()}}


@pytest.mark.parametrize("name", FLAGS)
def test_flags_are_pinned_and_have_help(name):
    command = main
    for word in name.split():
        command = command.get_command(click.Context(command), word)
    options = [each for each in command.params if isinstance(each, click.Option)]
    flags = {flag for each in options for flag in (*each.opts, *each.secondary_opts)}
    assert flags == {*FLAGS[name].split(), *SHARED_FLAGS.split()}
    assert all(each.help for each in options)


def test_every_flag_is_in_the_manual():
    text = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    flags = " ".join([*FLAGS.values(), SHARED_FLAGS]).split()
    assert [flag for flag in flags if not re.search(rf"[ `]{flag}[ `]", text)] == []


def test_settings_and_evidence_are_pinned_and_in_the_manual():
    keys = [field.name.replace("_", "-") for field in dataclasses.fields(Settings)][2:]
    assert (keys, sorted(EVIDENCE_NAMES)) == (SETTINGS.split(), sorted(EVIDENCE.split()))
    assert [key for key in keys if f"\n| `{key}` |" not in manual("reference.md")] == []
    table = manual("evidence.md").partition("## Docstrings")[0]
    assert sorted(re.findall(r"^\| \w* ?\| `(\w+)` ", table, re.M)) == sorted(EVIDENCE.split())


def test_every_link_in_the_manual_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\(([\w/.]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            text = (page.parent / name if name else page).read_text("utf-8")
            headings = [title.lower().replace(" ", "-") for title in re.findall(r"^#+ (.+)", text, re.M)]
            assert not anchor or anchor in headings, (page.name, name, anchor)


def test_the_json_form_and_a_baseline_of_format_1(project):
    project.write({"m.py": FAULTY, "typewright-baseline.txt": BASELINE_1})
    assert project.run("gate").returncode == 0

    project.write({"m.py": FAULTY + "é = absent\n"})
    code, report = project.report("gate")
    assert (code, list(report), report["version"]) == (1, ["version", "findings", "summary"], 1)
    assert report["findings"] == [
        {
            "path": "m.py",
            "line": 3,
            "column": 5,
            "severity": "error",
            "code": "name-defined",
            "message": 'Name "absent" is not defined',
        }
    ]


def test_a_mistyped_command_gets_the_nearest(project):
    done = project.run("anotate")
    assert (done.returncode, "Did you mean 'annotate'?" in done.stderr) == (2, True)
