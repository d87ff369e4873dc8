import shutil

import pytest

from tests.conftest import Project
from tests.verify.scripted import verify


@pytest.fixture(scope="session")
def warm_cache(tmp_path_factory):
    """A cache with the standard library in it, which is most of a small run's work."""
    project = Project(tmp_path_factory.mktemp("warm"))
    project.write({"pyproject.toml": "", "warm/__init__.py": "import collections, io, typing_extensions\n"})
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("VIRTUAL_ENV", raising=False)
        verify(project.root / "warm")
    return project.root / ".typewright_cache"


@pytest.fixture
def project(project, warm_cache):
    shutil.copytree(warm_cache, project.root / ".typewright_cache")
    return project.write({"pkg/__init__.py": ""})
