"""The gate over consecutive releases of a real project, with every verdict printed for a reader to judge.

After each release it does what a user would: it accepts new errors with --update-baseline, or else prunes.
A line diff is the second opinion: "old line" marks a new error on a line that did not change.
"""

from __future__ import annotations

import argparse
import contextlib
import difflib
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typewright
from benchmarks.downloads import sources
from benchmarks.timing import print_table

_PROJECT = "tqdm"
_RELEASES = """
    4.32.2 4.33.0 4.34.0 4.35.0 4.36.0 4.36.1 4.37.0 4.38.0 4.39.0 4.40.0 4.40.1 4.40.2 4.41.0 4.41.1 4.42.0
    4.42.1 4.43.0 4.44.0 4.44.1 4.45.0 4.46.0 4.46.1 4.47.0 4.48.0 4.48.1 4.48.2 4.49.0 4.50.0 4.50.1 4.50.2
    4.51.0
""".split()


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checker", default="mypy")
    checker = parser.parse_args(arguments).checker
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        Path("mypy.ini").write_text("[mypy]\ncheck_untyped_defs = True\n")
        Path("none.txt").touch()
        previous = None
        for release in _RELEASES:
            home = sources(f"{_PROJECT}=={release}:{_PROJECT}")
            shutil.rmtree(_PROJECT, ignore_errors=True)
            shutil.copytree(home / _PROJECT, _PROJECT)
            has_new = True
            if previous:
                print(f"## {release}")
                counts = _judge(checker, previous)
                totals += counts
                has_new = bool(counts["new"])
            typewright.run_gate(_PROJECT, checker=checker, update_baseline=has_new, prune=not has_new)
            previous = home
    print_table(list(totals), [list(totals.values())])


def _judge(checker: Any, previous: Path) -> Counter[str]:
    report = typewright.run_gate(_PROJECT, checker=checker, allow_fixed=True)
    summary: Any = report.summary
    counts = Counter({key: summary[key] for key in ("known", "moved", "fixed", "new")})
    for finding in typewright.run_gate(_PROJECT, checker=checker, baseline="none.txt").findings:
        lines = _lines(Path(finding.path))
        blocks = difflib.SequenceMatcher(None, _lines(previous / finding.path), lines).get_matching_blocks()
        is_old = any(start < finding.line <= start + size for _, start, size in blocks)
        is_new = finding.message in [
            it.message for it in report.findings if (it.path, it.line) == (finding.path, finding.line)
        ]
        if is_new or not is_old:
            verdict = f"{'new' if is_new else 'known'}, {'old' if is_old else 'changed'} line"
            print(
                f"{verdict}: {finding.path}:{finding.line}: {finding.message}\n    {lines[finding.line - 1]}"
            )
    for each in summary["changes"]:
        now = each["now"] and f" -> {each['now']['path']}, {each['now']['definition']}"
        print(f"{each['change']}: {each['path']}, {each['definition']}{now or ''}: {each['message']}")
    return counts


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text("utf-8").splitlines()] if path.exists() else []


if __name__ == "__main__":
    main(sys.argv[1:])
