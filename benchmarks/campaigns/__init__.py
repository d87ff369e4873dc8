"""Typing campaigns replayed: releases that never had types, annotated as they are and then judged."""

from __future__ import annotations

from benchmarks.campaigns.releases import SMALL
from benchmarks.campaigns.tables import compare


def main() -> None:
    compare(SMALL, ["typewright", "pyrefly"])
