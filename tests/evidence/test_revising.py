"""A correction reaches all that was inferred from the slot, and so does taking it back."""

import pytest

from tests.planned import Planned
from typewright import types
from typewright.annotator.model.corrections import Bound, Corrections
from typewright.annotator.model.plan import Bare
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


@pytest.mark.parametrize("result", ["list", "list[float]"])
def test_a_correction_reaches_all_that_was_inferred_from_it(project, result):
    planned = Planned(project, CHAIN)
    assert described(planned.plan)["user", "return"] == "list[int]"
    size = next(slot for slot in planned.plan.decisions if slot.name == "size")
    if result == "list":
        corrections = Corrections(withdrawn={(size, types.INT): Bare("contradicted", "by the test")})
    else:
        corrections = Corrections(bounds={size: (Bound(types.FLOAT, "by the test"),)})

    assert described(planned.planner.plan(corrections))["user", "return"] == result
    assert described(planned.planner.plan(Corrections())) == described(planned.plan)


def test_a_slot_that_is_accepted_and_refused_by_turns_ends_with_the_accepted_type(project):
    planned = Planned(project, "def nest():\n    return [nest()]\n")
    nest = next(slot for slot in planned.plan.decisions if slot.function.name == "nest")
    refused = {(nest, types.LIST.of(types.LIST)): Bare("contradicted", "mypy objects")}
    plan = planned.planner.plan(Corrections(withdrawn=refused))
    assert plan.decisions[nest].type == types.LIST
