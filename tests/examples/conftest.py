import shutil

import pytest

from tests.conftest import Project
from typewright import check_examples
from typewright.workspace.cache import CACHE_FOLDER


@pytest.fixture(scope="session")
def standard_library(tmp_path_factory):
    """A cache in which mypy has read the standard library, which is most of a small run's work."""
    seed = Project(tmp_path_factory.mktemp("seed")).write({"pyproject.toml": "", "seed.md": ">>> 1"})
    check_examples(seed.root)
    return seed.root / CACHE_FOLDER


@pytest.fixture
def project(project, standard_library):
    unused = shutil.ignore_patterns("example-modules", "locks")
    shutil.copytree(standard_library, project.root / CACHE_FOLDER, ignore=unused)
    return project
