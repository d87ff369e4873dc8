"""``annotate`` beside other tools: agreement with maintainers, and time against mypy's."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.agreement import prepare, score
from benchmarks.downloads import environment
from benchmarks.paddle_runs import differences
from benchmarks.timing import MYPY, RUST_PANIC, TYPEWRIGHT, Timing, print_table, timed

_CORPORA = (("paddle", False), ("paddle", True), ("rich", False), ("azure-core", False), ("xarray", False))
_LEAF = "paddle/vision/datasets/mnist.py"
_YARDSTICK = "mypy, cold"
_AGAIN, _AGAIN_COLD = "`--check` on the result", "`--check` on the result, cold"
_ANNOTATE = (*TYPEWRIGHT, "annotate")


def main() -> None:
    print_table(["Corpus", "Slots", "Tool", "exact", "precision", "kwargs keys", "seconds"], agreement())
    print_speed()


def agreement() -> Iterator[list[object]]:
    peers = environment("pyrefly==1.5.3", "autotyping==24.9.0")
    tools: dict[str, list[str | Path]] = {
        "typewright": [*_ANNOTATE, "."],
        "pyrefly infer": [peers.with_name("pyrefly"), "infer", "."],
        "autotyping": [peers, "-m", "autotyping", "--aggressive", "."],
    }
    for corpus, half in _CORPORA:
        for tool, command in tools.items():
            if half and tool != "typewright":
                continue  # the others do not learn from the annotated part
            with tempfile.TemporaryDirectory() as scratch:
                work = Path(scratch, "work")
                prepare(corpus, work, half)
                run = timed(command, work, (0, 1) if tool == "typewright" else (0, 1, RUST_PANIC))
                found = score(corpus, work, half)
            keys = found["kwargs_keys_found"] if found["kwargs_keys"] else ""
            name = f"{corpus}, half typed" if half else corpus
            yield [
                name,
                found["slots"],
                run.labelled(tool),
                found["exact"],
                found["precision"],
                keys,
                f"{run.seconds:.0f}",
            ]


def print_speed() -> None:
    """Ratios are of CPU time, mypy's processes included. A changed result raises once the table is out."""
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch, "work")
        runs = dict(_runs(work, Path(scratch, "quick")))
        print_table(
            ["Run on Paddle 2.6.2", "seconds", "CPU seconds", "against mypy", "peak MB"],
            (_row(name, run, runs[_YARDSTICK]) for name, run in runs.items()),
        )
        for name in (_AGAIN, _AGAIN_COLD):
            if runs[name].exit_code:
                summary = json.loads(runs[name].output)["summary"]
                raise RuntimeError(f"{name} adds {summary['annotations'] + summary['variables']} annotations")
        if changed := differences(work):
            raise RuntimeError(f"the annotated Paddle behaves differently in: {changed}")


def _row(name: str, run: Timing, mypy: Timing) -> list[object]:
    ratio = run.cpu_seconds / mypy.cpu_seconds
    return [name, f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{ratio:.2f}", f"{run.peak_mb:.0f}"]


def _runs(work: Path, quick: Path) -> Iterator[tuple[str, Timing]]:
    def annotating(folder: Path, *arguments: str) -> Timing:
        return timed([*_ANNOTATE, *arguments], folder, exits=[0])

    prepare("paddle-untyped", work)
    prepare("paddle-untyped", quick)
    os.sync()  # or the first run waits for these copies to reach the disk
    yield "`--no-verify`", annotating(quick, "--no-verify", ".")
    annotating(work, "--diff", _LEAF)
    yield "one leaf module, warm cache", annotating(work, "--diff", _LEAF)
    shutil.rmtree(work / ".typewright_cache")
    yield _YARDSTICK, timed([*MYPY, "--check-untyped-defs", "paddle"], work)
    yield "verified, cold", annotating(work, ".")
    check = [*_ANNOTATE, "--check", "--format", "json", "."]
    yield _AGAIN, timed(check, work)
    shutil.rmtree(work / ".typewright_cache")
    yield _AGAIN_COLD, timed(check, work)


if __name__ == "__main__":
    main()
