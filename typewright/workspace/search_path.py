"""Where an interpreter imports from."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path

from typewright.report.errors import TypewrightError

# The working folder leaves the path first, so that a project's own json.py is never run.
_PRINT_PATH = "import sys; sys.path[:] = filter(None, sys.path); import json; print(json.dumps(sys.path))"


def search_path(python: Path) -> tuple[Path, ...]:
    """Its ``sys.path``, which includes the folders that ``.pth`` files and editable installs add."""
    try:
        done = subprocess.run([python, "-c", _PRINT_PATH], stdin=subprocess.DEVNULL, capture_output=True)
        return tuple(map(Path, json.loads(done.stdout.splitlines()[-1])))
    except (OSError, ValueError, IndexError, TypeError):
        raise TypewrightError("is not a working Python 3 interpreter", python) from None
