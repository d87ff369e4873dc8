"""Which of a checker's messages make its own command fail."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from typewright.checkers.native import read_config
from typewright.checkers.pyright.config import read_pyright_config
from typewright.report.finding import Severity
from typewright.workspace.settings import CheckerName, toml_table

FAIL_ON_WARNINGS = frozenset({"--warnings", "--error-on-warning", "--min-severity=warn"})
_MODES_THAT_PASS_WARNINGS = ("off", "basic", "standard", "strict")


def failing_severities(name: CheckerName, root: Path, flags: Sequence[str] = ()) -> tuple[Severity, ...]:
    """``flags`` are those of the project's own command."""
    fails_on_warnings = False
    if name == "ty":
        options = read_config(name, root).options
        fails_on_warnings = toml_table(options, "terminal").get("error-on-warning", True)
    elif name == "basedpyright":
        options = read_pyright_config(root, name).options
        by_default = options.get("typeCheckingMode") not in _MODES_THAT_PASS_WARNINGS
        fails_on_warnings = options.get("failOnWarnings", by_default)
    elif name == "pyrefly":
        options = read_config(name, root).options
        least = options.get("min-severity", options.get("min_severity", "error"))
        if least not in ("error", "warn"):
            return "error", "warning", "note"
        fails_on_warnings = least == "warn"
    fails_on_warnings = fails_on_warnings or not FAIL_ON_WARNINGS.isdisjoint(flags)
    return ("error", "warning") if fails_on_warnings else ("error",)
