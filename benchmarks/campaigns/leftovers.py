"""What a maintainer is left with: mypy's errors in the package, and new ignore comments."""

from __future__ import annotations

from pathlib import Path

from benchmarks.campaigns.checking import MYPY_VERSION, mypy_errors
from benchmarks.campaigns.releases import Campaign
from benchmarks.downloads import cached


def leftovers(campaign: Campaign, work: Path) -> dict[str, int]:
    def count_before(home: Path) -> None:
        (home / "count").write_text(str(_error_count(campaign, campaign.original())))

    before = cached(f"error-count-{campaign.release}-mypy-{MYPY_VERSION}", count_before) / "count"
    added = _ignore_count(campaign, work) - _ignore_count(campaign, campaign.original())
    return {"left_before": int(before.read_text()), "left": _error_count(campaign, work) + added}


def _error_count(campaign: Campaign, folder: Path) -> int:
    errors = mypy_errors(
        campaign, folder, ["--exclude", "/data/", campaign.package], Path(campaign.package).parent
    )
    return sum(not any(map(Path(file).is_relative_to, campaign.tests[:1])) for file, _, _ in errors)


def _ignore_count(campaign: Campaign, folder: Path) -> int:
    return sum(path.read_bytes().count(b"type: ignore") for path in (folder / campaign.package).rglob("*.py"))
