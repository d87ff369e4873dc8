"""What the tests of the checkers and of the gate share."""

import shutil
import site
import subprocess
import sys
from pathlib import Path

from tests.case_runner import standard_library_cache
from typewright.workspace.cache import CACHE_FOLDER, Cache


def warm_up(root, name):
    """Start a mypy cache with the standard library in it, which is most of a small run's work."""
    cache = Cache(root / CACHE_FOLDER)
    shutil.copytree(standard_library_cache(), cache.folder(name) / "mypy-cache")
    cache.store(f"{name}.stamps", {})


def make_environment(folder, files, *, with_mypy):
    """A virtual environment with the files installed. With mypy, it borrows our own packages too."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    packages = next(Path(folder).glob("lib/python*/site-packages"))
    borrowed = {"borrowed.pth": site.getsitepackages()[0]} if with_mypy else {}
    for name, text in {**files, **borrowed}.items():
        (packages / name).parent.mkdir(parents=True, exist_ok=True)
        (packages / name).write_text(text)
    return folder / "bin" / "python"
