"""Installed packages are read as PEP 561 says, or by their source, and never imported."""

import venv

from typewright.index.index import build_index
from typewright.index.symbols import Class, External
from typewright.workspace.workspace import open_workspace

THING = "raise SystemExit\nclass Thing: ...\n"
INSTALLED = {
    "untyped/__init__.py": "from .core import Thing\n",
    "untyped/core.py": THING,
    "inline/py.typed": "",
    "inline/__init__.py": THING,
    "inline/both.py": THING,
    "inline/both.pyi": THING,
    "inline/broken.py": "class Thing(:\n",
    "whole/py.typed": "",
    "whole/__init__.py": THING,
    "whole/hidden.py": THING,
    "whole-stubs/__init__.pyi": THING,
    "part/__init__.py": THING,
    "part/rest.py": THING,
    "part-stubs/__init__.pyi": THING,
    "part-stubs/py.typed": "partial\n",
    "space/inner/py.typed": "",
    "space/inner/__init__.py": THING,
    "native.cpython-311-x86_64-linux-gnu.so": b"\x7fELF",
}
TYPES_AND_SOURCE = {
    "untyped": (None, "untyped/core.py"),
    "inline": ("inline/__init__.py", "inline/__init__.py"),
    "inline.both": ("inline/both.pyi", "inline/both.py"),
    "whole": ("whole-stubs/__init__.pyi", "whole/__init__.py"),
    "whole.hidden": (None, "whole/hidden.py"),
    "part": ("part-stubs/__init__.pyi", "part/__init__.py"),
    "part.rest": ("part/rest.py", "part/rest.py"),
    "space.inner": ("space/inner/__init__.py", "space/inner/__init__.py"),
    "editable": ("editable/__init__.py", "editable/__init__.py"),
    "inline.broken": (None, None),
    "native": (None, None),
}


def file_of(index, module):
    found = index.find(f"{module}.Thing")
    if not isinstance(found, Class):
        return None
    assert found.module.is_dependency and not found.module.is_stdlib
    return found.module.path.relative_to(found.module.location.import_root).as_posix()


def test_types_and_source_are_two_views(project):
    venv.create(project.root / ".venv", symlinks=True)
    [site] = (project.root / ".venv").glob("lib/*/site-packages")
    project.write({site / name: text for name, text in INSTALLED.items()})
    project.write({site / "editable.pth": f"{project.root / 'elsewhere'}\n"})
    project.write({"elsewhere/editable/__init__.py": THING, "elsewhere/editable/py.typed": ""})
    project.write({"json.py": "raise SystemExit\n", "pkg/__init__.py": "from untyped import Thing\n"})
    workspace, files = open_workspace(["pkg"]), [project.root / "pkg" / "__init__.py"]

    index = build_index(workspace, files, installed_types=True)

    found = {name: (file_of(index, name), file_of(index.with_sources, name)) for name in TYPES_AND_SOURCE}
    assert found == TYPES_AND_SOURCE
    assert index.find("pkg.Thing") == External("untyped.Thing")
    assert file_of(index.with_sources, "pkg") == "untyped/core.py"
    assert build_index(workspace, files).find("inline.Thing") == External("inline.Thing")
