"""typewright's public API. Names load on first use, so that importing the package costs nothing."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typewright.annotator.run import annotate
    from typewright.annotator.stubgen.run import generate_stubs
    from typewright.annotator.traces.run import trace
    from typewright.checks.coverage.run import measure_coverage
    from typewright.checks.examples.run import check_examples
    from typewright.checks.gate.run import run_gate
    from typewright.checks.stubs.run import check_stubs
    from typewright.report.errors import TypewrightError
    from typewright.report.finding import Finding, Report

__all__ = [
    "Finding",
    "Report",
    "TypewrightError",
    "annotate",
    "check_examples",
    "check_stubs",
    "generate_stubs",
    "measure_coverage",
    "run_gate",
    "trace",
]

_HOMES = {
    "Finding": "typewright.report.finding",
    "Report": "typewright.report.finding",
    "TypewrightError": "typewright.report.errors",
    "annotate": "typewright.annotator.run",
    "check_examples": "typewright.checks.examples.run",
    "check_stubs": "typewright.checks.stubs.run",
    "generate_stubs": "typewright.annotator.stubgen.run",
    "measure_coverage": "typewright.checks.coverage.run",
    "run_gate": "typewright.checks.gate.run",
    "trace": "typewright.annotator.traces.run",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'typewright' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
