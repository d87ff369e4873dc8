"""``stopwatch.py REPORT COMMAND...``: run the command, and write its time, memory and exit code as JSON.

A process starts with its parent's peak memory as its own, so commands are started from this small one.
"""

from __future__ import annotations

import json
import os
import sys
import time


def main(report: str, *command: str) -> None:
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    figures = {
        "seconds": time.perf_counter() - start,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_mb": usage.ru_maxrss / 1024,
        "exit_code": os.waitstatus_to_exitcode(status),
    }
    with open(report, "w", encoding="utf-8") as file:
        json.dump(figures, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
