"""How many blocks a run checked, and which it passed over."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import dataclass

from typewright.checks.examples.model import PassedOver, passed_over
from typewright.checks.examples.results import ExampleResult
from typewright.report.text import finding_line
from typewright.snippets.code.blocks import Reason

_log = logging.getLogger("typewright")


@dataclass(frozen=True)
class BlockCounts:
    checked: int
    passed_over: list[PassedOver]


def count_blocks(
    results: Iterable[ExampleResult], not_built: Iterable[PassedOver], *, no_ignores: bool
) -> BlockCounts:
    """A file that several documents include is one block. Each block that is passed over is logged."""
    checked = set()
    left = set(not_built)
    for example in (result.example for result in results):
        for line, reason in example.module.blocks:
            if reason is None or (no_ignores and reason == Reason.SKIPPED):
                checked.add((example.path, line))
            else:
                left.add(passed_over(example.path, example.notebook, example.module.subject, line, reason))
    ordered = sorted(left, key=lambda each: each.note)
    for each in ordered:
        if not each.is_failure:  # which the report itself lists
            _log.info("%s", finding_line(each.note))
    return BlockCounts(len(checked), ordered)
