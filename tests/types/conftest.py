import ast

import pytest

from typewright.index.index import build_index
from typewright.types.system import TypeSystem
from typewright.workspace.workspace import open_workspace


@pytest.fixture
def load(project):
    """Index a source as ``m.py``. Gives its type system, and a function that reads a type in it."""

    def load(source):
        index = build_index(open_workspace(), [project.write({"m.py": source}).root / "m.py"])
        system = TypeSystem(index)

        def read(text):
            type_ = system.annotations.read(index.module("m"), ast.parse(text, mode="eval").body)
            assert type_ is not None, text
            return type_

        return system, read

    return load
