"""The warning about decorators that keep new annotations from callers."""

import pytest

from typewright import annotate

DECORATED = """
def logged(func):
    def wrapper({parameters}):
        print("called")
        return func({parameters})
    return wrapper


@logged
def area(side=1.0):
    return side * side
"""


@pytest.mark.parametrize(("parameters", "warnings"), [("*args, **kwargs", 0), ("side", 1)])
def test_a_decorator_is_reported_unless_its_new_type_keeps_the_signature(project, parameters, warnings):
    project.write({"m.py": DECORATED.format(parameters=parameters)})
    found = [each for each in annotate("m.py", verify=False).findings if each.code == "untyped-decorator"]
    assert "-> Callable[" in project.read("m.py")
    assert len(found) == warnings
    assert all("give `logged` (m.py:" in each.message for each in found)
