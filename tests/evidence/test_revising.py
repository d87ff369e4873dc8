"""A plan that is revised after a correction equals one that is made afresh with it."""

import pytest

from tests.planned import Planned
from typewright import types
from typewright.annotator.model.plan import Bare, Corrections, Decision
from typewright.types.printing import describe

CHAIN = """
def source(size=1):
    return size
def relay():
    return source()
def _sink(count):
    return [count]
def user():
    return _sink(relay())
def apart(flag=True):
    return flag
"""


def described(plan):
    return {(s.function.name, s.name): describe(d.type) for s, d in plan.decisions.items()}


@pytest.mark.parametrize(
    ("table", "verdict", "result"),
    [
        ("withdrawn", Bare("contradicted", "by the test"), "list"),
        ("widened", Decision(types.FLOAT, "defaults", "by the test"), "list[float]"),
    ],
)
def test_a_correction_reaches_all_that_was_inferred_from_it(project, table, verdict, result):
    planned = Planned(project, CHAIN)
    assert described(planned.plan)["user", "return"] == "list[int]"
    size = next(slot for slot in planned.plan.decisions if slot.name == "size")
    corrections = Corrections(**{table: {(size, types.INT): verdict}})

    revised = described(planned.planner.revise(corrections))
    assert revised["user", "return"] == result
    assert revised == described(planned.planner.plan(corrections))


def test_a_slot_that_is_accepted_and_refused_by_turns_ends_bare(project):
    planned = Planned(project, "def nest():\n    return [nest()]\n")
    nest = next(slot for slot in planned.plan.decisions if slot.function.name == "nest")
    refused = {(nest, types.LIST.of(types.LIST)): Bare("contradicted", "mypy objects")}
    plan = planned.planner.plan(Corrections(withdrawn=refused))
    assert nest in plan.bare and not plan.decisions
