"""Runs in the interpreter that has mypy, 3.8 or later: ``python driver.py REQUEST RESPONSE``.

The request has a task and its jobs, each with mypy's arguments and its ``MYPYPATH``. Several jobs share one
start of mypy, which would be most of the cost of a small one.
"""

from __future__ import annotations

import io
import json
import os
import sys


def check(arguments: list[str]) -> object:
    from mypy import api

    stdout, stderr, status = api.run(arguments)
    return [status, stdout, stderr]


def list_sources(arguments: list[str]) -> object:
    """Standard output is a JSON list of the path and module name of each source."""
    from mypy.main import process_options

    stderr = io.StringIO()
    try:
        sources, _ = process_options(arguments, stdout=io.StringIO(), stderr=stderr)
    except SystemExit:
        return [2, "", stderr.getvalue()]
    return [0, json.dumps([[source.path, source.module] for source in sources]), stderr.getvalue()]


def main() -> None:
    # As for `python -m mypy`, plugins may import from the working folder. It joins the path only once mypy is
    # loaded, so that a project's own argparse.py cannot replace one of mypy's imports.
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(os.path.realpath(__file__))]
    import mypy.main  # noqa: F401

    if not getattr(sys.flags, "safe_path", False):  # mypy would then take the folder for site-packages
        sys.path.insert(0, os.getcwd())
    with open(sys.argv[1], encoding="utf-8") as request:
        task, jobs = json.load(request)
    results = []
    for arguments, search_path in jobs:
        os.environ["MYPYPATH"] = search_path
        results.append((check if task == "check" else list_sources)(arguments))
    with open(sys.argv[2], "w", encoding="utf-8") as response:
        json.dump(results, response)
    sys.stdout.flush()
    os._exit(0)  # as mypy's own command does: freeing its objects takes seconds


if __name__ == "__main__":
    main()
