"""Paddle's campaign, apart from the others because it takes minutes."""

from __future__ import annotations

from benchmarks.campaigns.releases import CAMPAIGNS
from benchmarks.campaigns.tables import compare


def main() -> None:
    # `pyrefly infer` leaves a file of Paddle that cannot be parsed, so it has no score here.
    compare([CAMPAIGNS["paddle"]], ["typewright"])
