"""Running tools over campaigns, and printing the figures."""

from __future__ import annotations

import json
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.campaigns.leftovers import leftovers
from benchmarks.campaigns.releases import Campaign
from benchmarks.campaigns.review import Entry
from benchmarks.campaigns.scoring import Score, percent, score
from benchmarks.campaigns.tools import TOOLS
from benchmarks.campaigns.users import users_figures
from benchmarks.timing import print_table

_AVERAGED = ("filled", "exact", "precision", "refuted", "people_refuted", "caught")
_SUMMED = ("broken", "people_broken", "causes", "causes_listed", "left_before", "left", "cpu_seconds")
_COLUMNS = (*_AVERAGED, *_SUMMED)


def compare(
    campaigns: Sequence[Campaign], tools: Sequence[str], misses: int = 0, keep: Path | None = None
) -> None:
    """One table for each tool. The annotated copies stay below ``keep``, if that is given."""
    with tempfile.TemporaryDirectory() as scratch:
        for tool in tools:
            print(f"### {tool}\n")
            by_confidence: dict[str, list[bool]] = {level: [] for level in ("high", "medium", "low")}
            rows = _rows(campaigns, tool, misses, keep or Path(scratch), by_confidence)
            print_table(["Campaign", *_COLUMNS], rows)
            if any(by_confidence.values()):
                levels = by_confidence.items()
                shares = ([level, len(agree), percent(sum(agree), len(agree))] for level, agree in levels)
                print_table(["Confidence", "scored slots", "precision"], shares)


def _rows(
    campaigns: Sequence[Campaign], tool: str, misses: int, folder: Path, by_confidence: dict[str, list[bool]]
) -> Iterator[list[object]]:
    rows = []
    for campaign in campaigns:
        work = campaign.prepare(folder.absolute() / f"{campaign.name}-{tool}")
        run = TOOLS[tool](campaign, work)
        summary = json.loads(run.output)["summary"] if run.output.startswith("{") else {}  # only ours has one
        result = judge(campaign, work, misses, summary.get("review", ()))
        for key, level in _confidence(campaign, summary.get("slots", ())).items():
            if key in result.agrees:
                by_confidence[level].append(result.agrees[key])
        figures = result.figures | {"cpu_seconds": round(run.cpu_seconds, 1)}
        rows.append(figures)
        yield [run.labelled(campaign.name), *(figures.get(column, "") for column in _COLUMNS)]
    if len(rows) > 1:
        means = [
            statistics.mean([row[column] for row in rows if column in row] or [0]) for column in _AVERAGED
        ]
        sums = [sum(row.get(column, 0) for row in rows) for column in _SUMMED]
        yield ["mean, or sum", *(round(figure, 1) for figure in (*means, *sums))]


def _confidence(campaign: Campaign, slots: Sequence[Entry]) -> dict[str, str]:
    above = campaign.package.removesuffix(Path(campaign.package).name)
    return {
        f"{slot['path'].removeprefix(above)}::{slot['function']}::{slot['name']}": slot["confidence"]
        for slot in slots
        if "function" in slot
    }


def judge(campaign: Campaign, work: Path, misses: int = 0, review: Sequence[Entry] = ()) -> Score:
    """Score an annotated copy. With ``misses``, list that many of each kind on standard error."""
    result = score(campaign, work)
    broken: list[str] = []
    if campaign.clients:
        figures, broken = users_figures(campaign, work, review)
        result.figures |= figures | leftovers(campaign, work)
    spread = broken[:: max(len(broken) // max(misses, 1), 1)]  # or one client would fill the list
    slots = defaultdict(list)
    for key, difference in result.differences.items():
        slots[difference].append(key)
    commonest = sorted(slots.items(), key=lambda item: -len(item[1]))
    differences = [f"{len(keys):4} {difference}   as in {keys[0]}" for difference, keys in commonest]
    for kind, lines in (("refuted", result.refuted), ("broken", spread), ("differs", differences)):
        for line in lines[:misses]:
            print(kind, line, file=sys.stderr)
    return result
