"""What is off limits. In the samples, a comment on a ``def`` or ``class`` line says ``kept`` or ``free``.

For a function that is about its signature, for a class or a module (line 1) about its variables. Files under
``site/`` are installed packages.
"""

import re
from pathlib import Path

import pytest

from typewright.annotator.safety.readers import OffLimits
from typewright.index.index import build_index
from typewright.index.symbols import Module
from typewright.workspace.workspace import open_workspace


def samples(path):
    parts = re.split(r"^=== (.+)\n", path.read_text("utf-8"), flags=re.M)
    return {f"{path.stem}: {name}": text for name, text in zip(parts[1::2], parts[2::2], strict=True)}


SAMPLES = {k: v for path in sorted(Path(__file__).parent.glob("*.txt")) for k, v in samples(path).items()}


@pytest.mark.parametrize("name", SAMPLES)
def test_sample(project, monkeypatch, name):
    parts = ["pkg/m.py", *re.split(r"^--- (.+)\n", SAMPLES[name], flags=re.M)]
    project.write({"pkg/__init__.py": "", **dict(zip(parts[::2], parts[1::2], strict=True))})
    monkeypatch.setenv("PYTHONPATH", str(project.root / "site"))
    workspace = open_workspace(["pkg"])
    index = build_index(workspace, [project.root / "pkg/__init__.py"], installed_types=True, context=True)
    assert not index.failures
    off_limits, wanted, found, reasons = OffLimits(index, workspace), {}, {}, {}
    for scope in (scope for module in index.modules if module.source.text for scope in module.scopes()):
        line = scope.module.source.lines[0 if isinstance(scope, Module) else scope.node.lineno - 1]
        mark = re.search(r"^# (kept|free)$" if isinstance(scope, Module) else r"# (kept|free)$", line)
        if mark:
            reasons[scope.full_name] = off_limits.variables_reason(scope)
            wanted[scope.full_name] = mark[1]
            found[scope.full_name] = "kept" if reasons[scope.full_name] else "free"
    assert wanted
    assert found == wanted, {key: reasons[key] for key in found if found[key] != wanted[key]}
