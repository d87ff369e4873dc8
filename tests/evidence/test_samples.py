"""What each slot gets. In the samples, a comment on a ``def`` line gives ``slot: type`` or ``slot: bare``."""

import re
from pathlib import Path

import pytest

from tests.planned import Planned
from typewright import annotate
from typewright.annotator.evidence.sources import SOURCES
from typewright.annotator.model.plan import Slot
from typewright.types.printing import describe


def samples(name):
    parts = re.split(r"^=== (.+)\n", Path(__file__).with_name(name).read_text("utf-8"), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


EVIDENCE, GUARDS = samples("evidence.txt"), samples("guards.txt")


def files_of(text):
    """``--- name`` starts another file."""
    parts = ["pkg/m.py", *re.split(r"^--- (.+)\n", text, flags=re.M)]
    return dict(zip(parts[::2], parts[1::2], strict=True))


def expectations(planned):
    for module in planned.index.modules:
        for function in module.functions:
            comment = module.source.lines[function.node.lineno - 1].partition("  # ")[2].strip()
            for entry in filter(None, comment.split("; ")):
                name, _, wanted = entry.partition(": ")
                yield Slot(function, name), wanted


def outcome(planned, slot):
    decision = planned.plan.decisions.get(slot)
    # The comment itself takes up the name `_P`, so the plan moves on to `_P2`.
    return re.sub(r"(_[A-Z][A-Za-z]*)2", r"\1", describe(decision.type)) if decision else "bare"


def assert_as_commented(planned):
    wanted = {(slot.function.qualname, slot.name): text for slot, text in expectations(planned)}
    assert wanted
    assert {(s.function.qualname, s.name): outcome(planned, s) for s, _ in expectations(planned)} == wanted


@pytest.mark.parametrize("name", EVIDENCE)
def test_evidence(project, name):
    planned = Planned(project, files_of(EVIDENCE[name]))
    assert_as_commented(planned)
    used = {planned.plan.decisions[s].evidence for s, text in expectations(planned) if text != "bare"}
    assert name.partition(":")[0] in used or not used

    planned.write()
    assert not Planned(project, {}).plan.decisions


@pytest.mark.parametrize("name", GUARDS)
def test_guards(project, name):
    assert_as_commented(Planned(project, files_of(GUARDS[name])))


def test_every_source_has_a_sample():
    assert {name.partition(":")[0] for name in EVIDENCE} == {*SOURCES, "decorators"} - {"traces"}


def test_a_listed_librarys_own_helpers_are_no_readers(project):
    source = """
        import typing
        def repeat(job): ...
        def inspect(job):
            return typing.get_type_hints(job)
        def plain(count=1): ...
        def read(count=1): ...
        repeat(plain), inspect(read)
        """
    project.write({"typer/__init__.py": source})
    assert annotate("typer", verify=False).exit_code == 0
    assert "def plain(count: int = 1)" in project.read("typer/__init__.py")
    assert "def read(count=1)" in project.read("typer/__init__.py")


def test_code_too_deep_to_follow_is_not_called_a_lack_of_evidence(project):
    planned = Planned(project, f"def f():\n    return {' + '.join(['1'] * 900)}\n")
    assert [why.kind for why in planned.plan.bare.values()] == ["too deeply nested"]
