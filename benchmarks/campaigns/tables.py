"""Running tools over campaigns, and printing the figures."""

from __future__ import annotations

import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.campaigns.leftovers import leftovers
from benchmarks.campaigns.releases import Campaign
from benchmarks.campaigns.scoring import Score, score
from benchmarks.campaigns.tools import TOOLS
from benchmarks.timing import print_table

_AVERAGED = ("filled", "exact", "precision", "refuted", "people_refuted")
_SUMMED = ("rejected", "errors_before", "errors", "ignores", "cpu_seconds")
_COLUMNS = (*_AVERAGED, *_SUMMED)


def compare(
    campaigns: Sequence[Campaign], tools: Sequence[str], misses: int = 0, keep: Path | None = None
) -> None:
    """One table for each tool. The annotated copies stay below ``keep``, if that is given."""
    with tempfile.TemporaryDirectory() as scratch:
        for tool in tools:
            print(f"### {tool}\n")
            print_table(["Campaign", *_COLUMNS], _rows(campaigns, tool, misses, keep or Path(scratch)))


def _rows(campaigns: Sequence[Campaign], tool: str, misses: int, folder: Path) -> Iterator[list[object]]:
    rows = []
    for campaign in campaigns:
        work = shutil.copytree(campaign.original(), folder.absolute() / f"{campaign.name}-{tool}")
        run = TOOLS[tool](campaign, work)
        figures = judge(campaign, work, misses).figures | {"cpu_seconds": round(run.cpu_seconds, 1)}
        rows.append(figures)
        yield [campaign.name, *(figures.get(column, "") for column in _COLUMNS)]
    if len(rows) > 1:
        means = [statistics.mean(row[column] for row in rows) for column in _AVERAGED]
        sums = [sum(row.get(column, 0) for row in rows) for column in _SUMMED]
        yield ["mean, or sum", *(round(figure, 1) for figure in (*means, *sums))]


def judge(campaign: Campaign, work: Path, misses: int = 0) -> Score:
    """Score an annotated copy. With ``misses``, list that many of each kind on standard error."""
    result = score(campaign, work)
    rejected: list[str] = []
    if campaign.tests:
        figures, rejected = leftovers(campaign, work)
        result.figures |= figures
    slots = defaultdict(list)
    for key, difference in result.differences.items():
        slots[difference].append(key)
    commonest = sorted(slots.items(), key=lambda item: -len(item[1]))
    differences = [f"{len(keys):4} {difference}   as in {keys[0]}" for difference, keys in commonest]
    for kind, lines in (("refuted", result.refuted), ("rejected", rejected), ("differs", differences)):
        for line in lines[:misses]:
            print(kind, line, file=sys.stderr)
    return result
