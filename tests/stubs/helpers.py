"""Real checkers over stubs and their clients, and reports in a form that is easy to compare."""

import json
import re
import subprocess
import sys
from pathlib import Path


def found(report, severity="error"):
    """``{qualified name: code}`` for the findings of one severity."""
    named = [(re.search(r"`(.+?)`", f.message)[1], f.code) for f in report.findings if f.severity == severity]
    assert len(dict(named)) == len(named), report.findings
    return dict(named)


def mypy_errors(root, paths, python=sys.executable, stubs=None):
    (root / "client.ini").write_text(f"[mypy]\nstrict = True\nmypy_path = {stubs or ''}\n")
    options = ["--config-file=client.ini", "--allow-untyped-calls", f"--python-executable={python}"]
    command = [sys.executable, "-m", "mypy", "-O", "json", *options, *paths]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    items = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    return {(item["file"], item["line"]): item["message"] for item in items if item["severity"] == "error"}


def pyright_errors(root, paths, python=sys.executable, stubs=None):
    settings = {"include": paths, "stubPath": stubs or "typings", "reportMissingModuleSource": False}
    (root / "pyrightconfig.json").write_text(json.dumps(settings))
    command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", python]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    result = json.loads(done.stdout)
    assert result["summary"]["filesAnalyzed"] >= len(paths)
    return {
        (Path(item["file"]).relative_to(root).as_posix(), item["range"]["start"]["line"] + 1): item["message"]
        for item in result["generalDiagnostics"]
        if item["severity"] != "information"
    }


def assert_checkers_agree(project, client, *, python=sys.executable, stubs=None):
    """mypy and pyright object to the client's lines that end in ``# E``, and to nothing in the stubs."""
    lines = project.write({"client.py": client}).read("client.py").splitlines()
    marked = {("client.py", number) for number, line in enumerate(lines, 1) if line.endswith("# E")}
    for checker in (mypy_errors, pyright_errors):
        errors = checker(project.root, ["client.py", *filter(None, [stubs])], python, stubs)
        assert errors.keys() == marked, (checker.__name__, errors.keys() ^ marked, errors)


def assert_passes_ruff(folder):
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select", "PYI,F401,F821"]
    done = subprocess.run([*command, folder], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
