"""The advice on shipping ``py.typed`` is given exactly where the real backend leaves it out."""

import subprocess
import zipfile

import pytest

from benchmarks.downloads import environment
from typewright import annotate

HATCH, POETRY, PDM = "hatchling.build", "poetry.core.masonry.api", "pdm.backend"
WHEEL = "[tool.hatch.build.targets.wheel]\n"


@pytest.mark.parametrize(
    ("backend", "settings"),
    [
        (HATCH, ""),
        (HATCH, f"{WHEEL}include = ['pkg/*.py']"),
        (HATCH, f"{WHEEL}include = ['*.py']\nartifacts = ['py.typed']"),
        (HATCH, f"{WHEEL}include = ['/pkg']"),
        (HATCH, f"{WHEEL}packages = ['pkg']\nexclude = ['*', '!*.py']"),
        (HATCH, f"{WHEEL}only-include = ['pkg/__init__.py', 'pkg/m.py']"),
        (HATCH, "[tool.hatch.build]\nexclude = ['*.typed']"),
        (HATCH, "[tool.hatch.build.targets.sdist]\ninclude = ['*.py']"),
        (POETRY, ""),
        (POETRY, "[tool.poetry]\npackages = [{include = 'pkg'}]"),
        (POETRY, "[tool.poetry]\npackages = [{include = 'pkg/**/*.py'}]"),
        (POETRY, "[tool.poetry]\npackages = [{include = 'pkg/*.py'}]\ninclude = ['pkg/py.typed']"),
        (POETRY, "[tool.poetry]\nexclude = ['**/*.typed']"),
        (POETRY, "[tool.poetry]\nexclude = ['*.typed']"),
        (PDM, "[tool.pdm.build]\nincludes = ['pkg/*.py']"),
        (PDM, "[tool.pdm.build]\nincludes = ['pkg']"),
        (PDM, "[tool.pdm.build]\nexcludes = ['**/*.typed']"),
    ],
)
def test_against_the_backend(project, backend, settings):
    python = environment("hatchling", "poetry-core", "pdm-backend")
    head = f"[project]\nname = 'pkg'\nversion = '1'\n[build-system]\nbuild-backend = '{backend}'\n"
    project.write({"pyproject.toml": head + settings, "pkg/__init__.py": "", "pkg/m.py": "size = 1\n"})
    remaining = annotate("pkg", complete=True, verify=False).summary["release"]["remaining"]
    subprocess.run([python, "-c", f"import {backend} as backend; backend.build_wheel('.')"], check=True)
    with zipfile.ZipFile(next(project.root.glob("*.whl"))) as wheel:
        assert "pkg/m.py" in wheel.namelist()
        assert ("pkg/py.typed" in wheel.namelist()) != any("py.typed" in each for each in remaining)
