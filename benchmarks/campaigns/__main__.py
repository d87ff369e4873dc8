"""Replay chosen campaigns, and see what is missed.

    python -m benchmarks.campaigns run [NAME...] [--tool TOOL]... [--misses N] [--keep FOLDER]
    python -m benchmarks.campaigns prepare NAME WORK     a copy to annotate; prints its environment's Python
    python -m benchmarks.campaigns score NAME WORK [--misses N]

NAME is a table in campaigns.toml; the default is all but Paddle. docs/benchmarks.md explains the figures.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from benchmarks.campaigns.releases import CAMPAIGNS, SMALL, Campaign
from benchmarks.campaigns.tables import compare, judge
from benchmarks.campaigns.tools import TOOLS


def _campaign(name: str) -> Campaign:
    if name not in CAMPAIGNS:
        raise argparse.ArgumentTypeError(f"no campaign called {name}; choose from {', '.join(CAMPAIGNS)}")
    return CAMPAIGNS[name]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    verbs = parser.add_subparsers(dest="verb", required=True)
    run, prepare, score = map(verbs.add_parser, ("run", "prepare", "score"))
    run.add_argument("campaigns", nargs="*", type=_campaign, metavar="NAME")
    run.add_argument("--tool", action="append", choices=TOOLS, help="default: typewright")
    run.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the annotated copies here")
    for verb in (prepare, score):
        verb.add_argument("campaign", type=_campaign, metavar="NAME")
        verb.add_argument("work", type=Path, metavar="WORK")
    for verb in (run, score):
        verb.add_argument("--misses", type=int, default=0, metavar="N", help="list N misses of each kind")
    args = parser.parse_args()
    if args.verb == "run":
        compare(args.campaigns or SMALL, args.tool or ["typewright"], args.misses, args.keep)
    elif args.verb == "prepare":
        args.campaign.prepare(args.work)
        print(args.campaign.python())
    else:
        print(json.dumps(judge(args.campaign, args.work.absolute(), args.misses).figures))


if __name__ == "__main__":
    main()
