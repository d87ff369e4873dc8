"""The gate on an untyped Paddle: its cost beside each checker's, its false alarms, the coverage page."""

from __future__ import annotations

import argparse
import ast
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.downloads import sources
from benchmarks.timing import MYPY, TYPEWRIGHT, Timing, print_table, timed

_GATE = (*TYPEWRIGHT, "gate", "paddle", "--format", "json")
_COLD_RUNS = 3
_WARM_RUNS = 5
_BARE = {
    "mypy": (*MYPY, "paddle"),
    "pyrefly": (str(Path(sys.executable).with_name("pyrefly")), "check", "paddle"),
    "ty": (str(Path(sys.executable).with_name("ty")), "check", "paddle"),
}
_RENAMED = ("paddle/hapi/callbacks.py", "paddle/hapi/listeners.py")
_Place = tuple[str, int]


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--checker", action="append", choices=_BARE, help="Time only this one, and do no more."
    )
    parser.add_argument("--once", action="store_true", help="One run of each kind, in place of medians.")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / "project"
        shutil.copytree(sources("paddle-untyped"), folder)
        (folder / "mypy.ini").write_text("[mypy]\ncheck_untyped_defs = True\n")
        (folder / "pyrefly.toml").touch()
        rows = [row for name in options.checker or _BARE for row in _costs(folder, name, once=options.once)]
        print_table(
            ["Checker", "known", "Run", "bare CPU s", "gate CPU s", "ratio", "bare wall s", "gate wall s"],
            rows,
        )
        if options.checker:
            return
        page = timed([*TYPEWRIGHT, "coverage", "paddle", "--html", "page.html"], folder, exits=[0])
        megabytes = (folder / "page.html").stat().st_size / 1e6
        print(f"coverage --html: {page.cpu_seconds:.1f} CPU s, a page of {megabytes:.1f} MB\n")
        print_table(["Edit", "known", "planted", "found", "false alarms"], _edits(folder))


def _costs(folder: Path, checker: str, *, once: bool) -> Iterator[list[str]]:
    record = timed([*_GATE, "--checker", checker, "--update-baseline"], folder, exits=[0])
    known = f"{json.loads(record.output)['summary']['new']:,}"
    for name, repeats in (("cold", _COLD_RUNS), ("warm", _WARM_RUNS), ("cold, all files edited", _COLD_RUNS)):
        # The worst case: the baseline spares the gate from parsing only the files that are as they were.
        for path in folder.glob("paddle/**/*.py") if "edited" in name else ():
            path.write_bytes(path.read_bytes() + b"\n")
        pairs = [_pair(folder, checker, is_cold=name != "warm") for _ in range(1 if once else repeats)]
        (bare_cpu, bare_wall), (cpu, wall) = (_medians(runs) for runs in zip(*pairs, strict=True))
        figures = (bare_cpu, cpu, cpu / bare_cpu, bare_wall, wall)
        yield [checker, known, name, *(f"{figure:.2f}" for figure in figures)]


def _pair(folder: Path, checker: str, *, is_cold: bool) -> tuple[Timing, Timing]:
    for cache in (".mypy_cache", ".typewright_cache") if is_cold else ():
        shutil.rmtree(folder / cache, ignore_errors=True)
    # Side by side, since a shared machine's speed drifts by more than the difference that is measured.
    with ThreadPoolExecutor() as pool:
        alone = pool.submit(timed, _BARE[checker], folder)
        gate = timed([*_GATE, "--checker", checker], folder, exits=[0])
        return alone.result(), gate


def _medians(runs: tuple[Timing, ...]) -> tuple[float, float]:
    return statistics.median(run.cpu_seconds for run in runs), statistics.median(run.seconds for run in runs)


def _edits(folder: Path) -> Iterator[list[object]]:
    ruff = [sys.executable, "-m", "ruff", "format", "--isolated", "--no-cache", "--line-length", "120"]
    subprocess.run([*ruff, "paddle"], cwd=folder, check=True, capture_output=True)
    _rename_module(folder)
    yield _score("reformatted, and a module renamed", folder, set())
    yield _score("then three errors planted", folder, _plant(folder))


def _rename_module(folder: Path) -> None:
    old, new = (folder / name for name in _RENAMED)
    old.rename(new)
    for path in folder.glob("paddle/**/*.py"):
        before = path.read_text("utf-8")
        after = before.replace(f"{old.parent.name}.{old.stem}", f"{old.parent.name}.{new.stem}")
        if path.parent == old.parent:
            after = re.sub(rf"(?m)^from \.{old.stem}\b", f"from .{new.stem}", after)
            after = re.sub(
                rf"(?m)^(from \. import [^#\n]*)\b{old.stem}\b", rf"\1{new.stem} as {old.stem}", after
            )
        if after != before:
            path.write_text(after, "utf-8")


def _plant(folder: Path) -> set[_Place]:
    """A plain error, one in the renamed module, and a copy of a known error in a new function."""
    baseline = (folder / "typewright-baseline.txt").read_text("utf-8")
    owner = re.search(
        r'(?m)^mypy \| (\S+) \| \S+ \| var-annotated \| Need type annotation for "(\w+)".*dict\[', baseline
    )
    assert owner is not None
    copy = f"{owner[2]} = {{}}\n    print({owner[2]})"  # mypy says nothing about one that is never used
    lines = {"paddle/tensor/math.py": "len(3)", _RENAMED[1]: '"a".missing', owner[1]: copy}
    places = set()
    for name, line in lines.items():
        text = f"{(folder / name).read_text('utf-8')}\n\ndef planted():\n    {line}\n"
        (folder / name).write_text(text, "utf-8")
        places.add((name, ast.parse(text).body[-1].lineno + 1))
    return places


def _score(edit: str, folder: Path, planted: set[_Place]) -> list[object]:
    report = json.loads(timed(_GATE, folder).output)
    found = [(each["path"], each["line"]) for each in report["findings"] if each["severity"] == "error"]
    false_alarms = [place for place in found if place not in planted]
    return [
        edit,
        report["summary"]["known"],
        len(planted),
        len(planted.intersection(found)),
        len(false_alarms),
    ]


if __name__ == "__main__":
    main(sys.argv[1:])
