"""Example modules on disk. They live in a package of their own, where they can shadow nothing."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from typewright.report.errors import TypewrightError
from typewright.snippets.modules.model import PACKAGE, ExampleModule

_MAX_LEFTOVERS = 5000  # modules of earlier runs, kept so that switching branches finds them cached


def write_package(folder: Path, modules: Iterable[ExampleModule]) -> dict[str, Path]:
    """Write the modules below ``folder``, and give each one's file by its ``name``.

    Files that are already right keep their time, and so their place in the checker's cache.
    """
    package = folder / PACKAGE
    texts = {module.name: module.text for module in modules}
    with contextlib.suppress(OSError):
        if package.is_file():
            package.unlink()
        elif len(os.listdir(package)) > len(texts) + _MAX_LEFTOVERS:
            shutil.rmtree(package)
    try:
        package.mkdir(parents=True, exist_ok=True)
        for name, text in {"__init__": "", **texts}.items():
            _write_if_different(package / f"{name}.py", text.encode())
    except OSError as error:
        raise TypewrightError(f"cannot write: {error.strerror}", package, code="cannot-write") from None
    return {name: package / f"{name}.py" for name in texts}


def _write_if_different(path: Path, data: bytes) -> None:
    try:
        if path.read_bytes() == data:
            return
    except IsADirectoryError:
        shutil.rmtree(path)
    except FileNotFoundError:
        pass
    path.write_bytes(data)
