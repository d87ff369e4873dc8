"""The order in which a class's ancestors are searched."""

from typewright.index.index import build_index
from typewright.workspace.workspace import open_workspace


def order(project, source, name):
    index = build_index(open_workspace(), [project.write({"m.py": source}).root / "m.py"])
    return [cls.name for cls in index.hierarchy.mro(index.find(f"m.{name}"))]


def test_a_shared_base_comes_after_its_subclasses(project):
    source = "class A: ...\nclass B(A): ...\nclass C(A): ...\nclass D(B, C): ...\n"
    assert order(project, source, "D") == [*"DBCA"]


def test_classes_that_extend_one_another(project):
    assert order(project, "class A(B): ...\nclass B(A): ...\n", "A") == [*"AB"]


def test_a_chain_deeper_than_the_stack(project):
    source = "class C0: ...\n" + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(1200))
    assert order(project, source, "C1200") == [f"C{n}" for n in range(1200, -1, -1)]
