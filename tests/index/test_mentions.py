"""Which imports serve only annotations."""

import pytest

from typewright.index.index import build_index
from typewright.workspace.workspace import open_workspace


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("def f(x: list[Box]) -> Box: ...", True),
        ("def f():\n    x: Box | None = None", True),
        ('def f(x: "Box | None"): ...', True),
        ("def f(x: Box):\n    return Box()", False),
        ("def f(x: Box = Box): ...", False),
        ('__all__ = ["Box"]\nx: Box', False),
        ("", False),
    ],
)
def test_an_import_serves_only_types(project, use, expected):
    project.write({"m.py": f"from shelf import Box\n{use}\n"})
    index = build_index(open_workspace("m.py"), [project.root / "m.py"])
    assert index.serves_only_types(index.modules[0], "Box") is expected
