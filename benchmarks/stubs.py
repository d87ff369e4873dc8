"""``stubs check`` beside mypy's stubtest: the seeded drifts that each finds, and their time on torch."""

from __future__ import annotations

import json
import os
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from benchmarks.downloads import environment
from benchmarks.native_modules import BINDERS, DRIFTS, compiled, write_stubs
from benchmarks.timing import TYPEWRIGHT, Timing, print_table, timed

TORCH = ("torch==2.13.0", "numpy")
TORCH_MODULES = ("torch._C._distributed_rpc", "torch._C._distributed_c10d")
TORCH_DRIFTS = {
    "torch._C._distributed_rpc.WorkerInfo.__init__": "worker_id",
    "torch._C._distributed_rpc._TensorPipeRpcBackendOptionsBase.__init__": "num_worker_threads",
    "torch._C._distributed_c10d.FileStore.__init__": "numWorkers",
    "torch._C._distributed_c10d._ControlCollectives.barrier": "blocking",
    "torch._C._distributed_c10d._ControlCollectives.gather_recv": "data",
    "torch._C._distributed_c10d._compute_bucket_assignment_by_size": "bucket_size_limits",
    "torch._C._distributed_c10d.ReduceOp.UNUSED": "run",
}
"""Drifts confirmed by calling, each with a word that a report of it must hold."""
_CHECK = (*TYPEWRIGHT, "stubs", "check", "--format", "json")
_STUBTEST = ("-m", "mypy.stubtest", "--concise")
_RUNS = 3
_Errors = set[tuple[str, str]]
"""Qualified names, each with what is said of it."""


def main() -> None:
    print_table(["Module", "tool", "seeded drifts found", "errors on faithful stubs"], _seeded())
    print_table(["torch, two modules", "known drifts found", "errors", "wall s", "CPU s"], _torch())


def _ours(run: Timing) -> _Errors:
    messages = (each["message"] for each in json.loads(run.output)["findings"] if each["severity"] == "error")
    return {(found[1], found[2]) for found in map(re.compile(r"`(.+?)` (.*)").match, messages) if found}


def _stubtests(run: Timing) -> _Errors:
    if "not checking stubs" in run.output:
        raise RuntimeError(f"stubtest could not run:\n{run.output[-2000:]}")
    return set(re.findall(r"(?m)^(\w+\.[\w.]+) (.*)", run.output))


def _seeded() -> Iterator[list[object]]:
    """A drift is found where its name has an error that it does not have in the faithful stubs."""
    for binder in BINDERS:
        runs = []
        for drifts in ((), DRIFTS):
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch)
                shutil.copytree(compiled(binder), folder, dirs_exist_ok=True)
                write_stubs(folder, drifts)
                ours = _ours(timed([*_CHECK, "shapes", "--python", sys.executable], folder))
                runs.append((ours, _stubtests(timed([sys.executable, *_STUBTEST, "shapes"], folder))))
        for tool, faithful, stale in zip(("typewright", "stubtest"), *runs, strict=True):
            fresh = {name for name, _ in stale - faithful}
            found = sum(f"shapes.{drift.name}" in fresh for drift in DRIFTS)
            yield [binder, tool, f"{found} of {len(DRIFTS)}", len(faithful)]


def _torch() -> Iterator[list[object]]:
    python = environment(*TORCH)
    # stubtest must run in the interpreter that has torch, so mypy is put on that one's path.
    lent = next(environment(f"mypy=={metadata.version('mypy')}").parents[1].glob("lib/*/site-packages"))
    with tempfile.TemporaryDirectory() as scratch:
        # Both import torch from compiled bytecode, as after an ordinary install; the first round writes it.
        start = ["env", "-u", "PYTHONDONTWRITEBYTECODE", f"PYTHONPYCACHEPREFIX={scratch}{os.sep}bytecode"]
        # stubtest gives up at any error in torch's stubs unless it is told to ignore them.
        Path(scratch, "mypy.ini").write_text("[mypy]\nignore_errors = True\n")
        commands: list[list[str | Path]] = [
            [*start, *_CHECK, *TORCH_MODULES, "--python", python],
            [*start, f"PYTHONPATH={lent}", python, *_STUBTEST, "--mypy-config-file=mypy.ini", *TORCH_MODULES],
        ]
        rounds = [[timed(command, Path(scratch)) for command in commands] for _ in range(_RUNS + 1)][1:]
    medians = []
    for tool, read, *runs in zip(("typewright", "stubtest"), (_ours, _stubtests), *rounds, strict=True):
        errors = read(runs[0])
        found = {name for name, text in errors if name in TORCH_DRIFTS and TORCH_DRIFTS[name] in text}
        medians.append([statistics.median(getattr(r, f) for r in runs) for f in ("seconds", "cpu_seconds")])
        yield [tool, f"{len(found)} of {len(TORCH_DRIFTS)}", len(errors), *(f"{s:.1f}" for s in medians[-1])]
    yield ["ratio", "", "", *(f"{ours / theirs:.2f}" for ours, theirs in zip(*medians, strict=True))]


if __name__ == "__main__":
    main()
