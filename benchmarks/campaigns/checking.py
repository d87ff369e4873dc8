"""mypy's errors in a folder, untyped bodies included, with no project settings."""

from __future__ import annotations

import json
import os
import subprocess
from importlib import metadata
from pathlib import Path

from benchmarks.campaigns.releases import Campaign
from benchmarks.timing import MYPY

MYPY_VERSION = metadata.version("mypy")
# The file, the line, and the message with its code.
Error = tuple[str, int, str]


def mypy_errors(
    campaign: Campaign, folder: Path, arguments: list[str], search_path: Path, cache: str = os.devnull
) -> list[Error]:
    command = [*MYPY, "--config-file=", f"--cache-dir={cache}", "-O", "json", "--check-untyped-defs"]
    command += ["--ignore-missing-imports", "--explicit-package-bases"]
    command += ["--python-executable", str(campaign.python()), *arguments]
    variables = os.environ | {"MYPYPATH": str(search_path)}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    reported = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    if done.returncode not in (0, 1) or (done.returncode and not reported):
        raise RuntimeError(f"mypy did not finish:\n{done.stdout[-1000:]}{done.stderr[-1000:]}")
    errors = (each for each in reported if each["severity"] == "error")
    return [(each["file"], each["line"], f"{each['message']}  [{each['code']}]") for each in errors]
