import pytest

from tests.checkers.helpers import warm_up


@pytest.fixture
def project(project):
    warm_up(project.root, "test")
    return project
