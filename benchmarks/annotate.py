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
from benchmarks.timing import MYPY, TYPEWRIGHT, Timing, print_table, timed

_CORPORA = (("paddle", False), ("paddle", True), ("rich", False), ("azure-core", False), ("xarray", False))
_LEAF = "paddle/vision/datasets/mnist.py"
_YARDSTICK = "mypy, cold"
_ANNOTATE = (*TYPEWRIGHT, "annotate")
_RUST_PANIC = 101  # pyrefly infer ends so in some runs


def main() -> None:
    print_table(["Corpus", "Slots", "Tool", "exact", "precision", "kwargs keys", "seconds"], agreement())
    print_table(["Run on Paddle 2.6.2", "seconds", "against mypy", "peak MB"], speed())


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
                run = timed(command, work, (0, 1) if tool == "typewright" else (0, 1, _RUST_PANIC))
                found = score(corpus, work, half)
            keys = found["kwargs_keys_found"] if found["kwargs_keys"] else ""
            name = f"{corpus}, half typed" if half else corpus
            label = f"{tool} (crashed midway)" if run.exit_code == _RUST_PANIC else tool
            yield [
                name,
                found["slots"],
                label,
                found["exact"],
                found["precision"],
                keys,
                f"{run.seconds:.0f}",
            ]


def speed() -> Iterator[list[object]]:
    runs = dict(_runs())
    for name, run in runs.items():
        ratio = run.seconds / runs[_YARDSTICK].seconds
        yield [name, f"{run.seconds:.1f}", f"{ratio:.2f}", f"{run.peak_mb:.0f}"]


def _runs() -> Iterator[tuple[str, Timing]]:
    def annotating(folder: Path, *arguments: str) -> Timing:
        return timed([*_ANNOTATE, *arguments], folder, exits=[0])

    with tempfile.TemporaryDirectory() as scratch:
        work, quick = Path(scratch, "work"), Path(scratch, "quick")
        prepare("paddle-untyped", work)
        prepare("paddle-untyped", quick)
        os.sync()  # or the first run waits for these copies to reach the disk
        yield "`--no-verify`", annotating(quick, "--no-verify", ".")
        annotating(work, "--diff", _LEAF)
        yield "one leaf module, warm cache", annotating(work, "--diff", _LEAF)
        shutil.rmtree(work / ".typewright_cache")
        yield _YARDSTICK, timed([*MYPY, "--check-untyped-defs", "paddle"], work)
        yield "verified, cold", annotating(work, ".")
        again = timed([*_ANNOTATE, "--check", "--format", "json", "."], work)
        summary = json.loads(again.output)["summary"]
        added = summary["annotations"] + summary["variables"]
        if added:
            raise RuntimeError(f"a second run on the annotated Paddle adds {added} annotations")
        yield "again, with `--check`", again
        if changed := differences(work):
            raise RuntimeError(f"the annotated Paddle behaves differently in: {changed}")


if __name__ == "__main__":
    main()
