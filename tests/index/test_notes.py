"""Notes from an earlier run are used only while they hold."""

import pytest

from typewright.index.index import build_index
from typewright.workspace.workspace import open_workspace


def indexed(project):
    leaf = project.root / "pkg" / "leaf.py"
    index = build_index(open_workspace([leaf]), [leaf])
    scopes = [scope.qualname for scope, _ in index.mentions.of("needle")]
    index.notes.save()
    return scopes


def damage(project):
    notes = project.root / ".typewright_cache" / "values" / "notes"
    notes.write_bytes(notes.read_bytes().replace(b" x ", b" y "))


def edit(project):
    project.write({"pkg/m0.py": "\n\ndef g():\n    x = 1\n    y = needle\n    return x, y\n"})


@pytest.mark.parametrize(("change", "mentions"), [(damage, []), (edit, ["g"])])
def test_notes_that_no_longer_hold_are_not_used(project, change, mentions):
    project.write({"pkg/__init__.py": "", "pkg/leaf.py": ""})
    project.write({f"pkg/m{n}.py": "def f():\n    x = 1\n    return x\n" for n in range(60)})
    assert indexed(project) == indexed(project)
    change(project)
    found = indexed(project)
    (project.root / ".typewright_cache" / "values" / "notes").unlink()
    assert found == indexed(project)
    assert found == mentions
