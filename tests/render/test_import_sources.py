"""Where a new import comes from: a dependency's front, and only modules that the oldest Python has."""

import venv

import pytest

from tests.render.helpers import bench
from typewright import annotate
from typewright.types import Named

KIT = {
    "kit/py.typed": "",
    "kit/__init__.py": "from .app import App as App\nfrom .app import Part\n",
    "kit/app.py": "class App: ...\nclass Part: ...\n",
}
SOURCE = '''
    def mount(app, part):
        """
        :param kit.app.App app: Where.
        :param kit.app.Part part: What.
        """
'''


def test_a_dependencys_class_comes_from_the_package_that_exports_it(project):
    venv.create(project.root / ".venv", symlinks=True)
    [site] = (project.root / ".venv").glob("lib/*/site-packages")
    project.write({site / name: text for name, text in KIT.items()})
    project.write({"pkg/__init__.py": "", "pkg/m.py": SOURCE})
    annotate("pkg", python=".venv", verify=False)
    text = project.read("pkg/m.py")
    assert "from kit import App\n" in text and "from kit.app import Part\n" in text


@pytest.mark.parametrize(
    ("oldest", "other", "is_spelt"),
    [("3.10", "", False), ("3.11", "", True), ("3.10", "import wsgiref.types\n", True)],
)
def test_a_module_that_is_too_new_is_not_imported(project, oldest, other, is_spelt):
    files = {"pyproject.toml": f'[project]\nrequires-python = ">={oldest}"\n', "pkg/other.py": other}
    found = bench(project, "def f(x): ...\n", files)
    wanted = Named("wsgiref.types", "StartResponse")
    assert found.renderer.can_spell(found.slot("f:x").function, wanted) == is_spelt


@pytest.mark.parametrize(("holder", "is_spelt"), [("pkg.core.native", False), ("pkg.native", True)])
def test_nothing_is_imported_from_an_attribute_of_a_plain_module(project, holder, is_spelt):
    found = bench(project, "def f(x): ...\n", {"pkg/core.py": "from _speedups import *\n"})
    assert found.renderer.can_spell(found.slot("f:x").function, Named(holder, "Tensor")) == is_spelt
