"""A new declaration that mypy refuses is withdrawn whole, and one that it accepts stays."""

from tests.verify import scripted
from typewright import types
from typewright.annotator.model.plan import GenericClass, NewAlias, NewTypeVariable
from typewright.types import Named, TypeVariable

SOURCE = """
from typing import Generic, TypeVar
N = TypeVar("N", bound=int)
class Counter(Generic[N]): ...
class Words(Counter): ...
class Stack: ...
def use(size):  # size: int
    ...
"""


def test_an_error_in_a_declaration_or_a_generic_header_withdraws_just_that(project, monkeypatch):
    seen, plan = {}, scripted.ScriptedPlanner.plan

    def with_declarations(self, corrections):
        planned, module = plan(self, corrections), self.knowledge.index.module("pkg.m")
        _, words, stack = module.classes
        declarations = [
            NewTypeVariable("_T", is_for_class=True),
            NewAlias("_Good", types.LIST.of(types.INT)),
            NewAlias("_Bad", Named("pkg.m", "Counter").of(types.STR)),
        ]
        classes = [
            GenericClass(words, (), ((types.STR,),)),
            GenericClass(stack, (TypeVariable("pkg.m", "_T"),), ()),
        ]
        seen.update(corrections.declarations)
        planned.declarations[module] = [each for each in declarations if ("pkg.m", each.name) not in seen]
        planned.generic_classes = {e.cls: e for e in classes if ("pkg.m", e.cls.qualname) not in seen}
        return planned

    monkeypatch.setattr(scripted.ScriptedPlanner, "plan", with_declarations)
    project.write({"pkg/m.py": SOURCE})
    result = scripted.verify("pkg", body_errors="report")
    assert seen.keys() == {("pkg.m", "_Bad"), ("pkg.m", "Words")}
    assert result.surprises() == {} and result.verified.findings == []
    assert "class Stack(Generic[_T])" in result.text("m.py") and "_Good" in result.text("m.py")
