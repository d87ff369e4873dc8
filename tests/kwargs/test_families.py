"""Which functions share a TypedDict or a base, where it is declared and what it is called."""

import subprocess
import sys

from tests.planned import Planned

FIELD = """
class Field:
    def __init__(self, label="", name="", size=1, width=1, hidden=False, required=False): ...
"""


def subclass(name, own):
    return f"""
from pkg.core import Field

class {name}(Field):
    def __init__(self, {own}="", **kwargs):
        super().__init__({own}={own}, **kwargs)
"""


def declared(planned):
    return {
        f"{module.name}.{each.name}": ([base.name for base in each.bases], [key.name for key in each.keys])
        for module, declarations in planned.plan.declarations.items()
        for each in declarations
    }


def test_modules_share_a_base_that_is_named_for_the_callee(project):
    modules = {"pkg/text.py": subclass("Text", "label"), "pkg/upload.py": subclass("Upload", "name")}
    planned = Planned(project, {"pkg/core.py": FIELD, **modules})
    assert declared(planned) == {
        "pkg.text._FieldKwargs": ([], ["size", "width", "hidden", "required"]),
        "pkg.text._TextKwargs": (["_FieldKwargs"], ["name"]),
        "pkg.upload._UploadKwargs": (["_FieldKwargs"], ["label"]),
    }

    planned.write()
    project.write({"use.py": "from pkg.upload import Upload\nUpload(size=2, label='a')\nUpload(sise=2)\n"})
    checked = subprocess.run([sys.executable, "-m", "mypy", "use.py"], capture_output=True, text=True)
    assert [line.split(":")[:2] for line in checked.stdout.splitlines() if ": error" in line] == [
        ["use.py", "3"]
    ]
    assert subprocess.run([sys.executable, "-m", "ruff", "check", "--select=PYI049,F", "pkg"]).returncode == 0
    assert not Planned(project, {}).plan.declarations


def reader(name, keys):
    return f"def {name}(**options):\n" + "".join(f"    print(options.get({key!r}, 1))\n" for key in keys)


def test_only_near_identical_ones_get_a_base(project):
    functions = {"load_json": "abcde", "load_yaml": "abcdf", "draw": "ghijklmnop", "plot": "ghijqrstuv"}
    found = declared(Planned(project, "".join(reader(*pair) for pair in functions.items())))
    assert found == {
        "pkg.m._LoadOptions": ([], [*"abcd"]),
        "pkg.m._LoadJsonOptions": (["_LoadOptions"], ["e"]),
        "pkg.m._LoadYamlOptions": (["_LoadOptions"], ["f"]),
        "pkg.m._DrawOptions": ([], [*"ghijklmnop"]),
        "pkg.m._PlotOptions": ([], [*"ghijqrstuv"]),
    }


def test_a_script_declares_nothing_for_others(project):
    modules = {"pkg/__main__.py": subclass("Text", "label"), "pkg/text.py": subclass("Text", "label")}
    found = declared(Planned(project, {"pkg/core.py": FIELD, **modules}))
    assert sorted(found) == ["pkg.__main__._TextKwargs", "pkg.text._TextKwargs"]
