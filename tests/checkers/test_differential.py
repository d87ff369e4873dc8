"""With no baseline, the gate reports exactly what the checker's own command fails on."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.case_runner import standard_library_cache
from tests.checkers.helpers import warm_up
from tests.gate.helpers import git
from typewright import run_gate

WRONG = "size: int = ''\n"
LIBRARY = "def area(width: int) -> int:\n    return ''\n\n\ndef bare(x):\n    return len(1)\n"
CALLER = "from pkg.core import area\n\narea('wide')\n"
FLAT = {
    "pkg/__init__.py": "",
    "pkg/core.py": LIBRARY,
    "pkg/build/steps.py": CALLER,
    "pkg/old/__init__.py": WRONG,
    "pkg/stubbed.py": WRONG,
    "pkg/stubbed.pyi": "size: Absent\n",
    "pkg/[id] ü.py": WRONG,
    "pkg/.hidden/h.py": WRONG,
    "script.py": CALLER,
    "tests/test_core.py": CALLER,
}
SOURCE = {
    "src/pkg/__init__.py": "",
    "src/pkg/core.py": LIBRARY,
    "src/pkg/generated.py": WRONG,
    "src/space/one/util.py": CALLER,
    "tests/test_core.py": CALLER + "import vendor\nvendor.go('')\n",
    "stubs/vendor.pyi": "def go(n: int) -> None: ...\n",
    "bin/tool": WRONG,
    ".gitignore": "generated.py\n",
}
PYRIGHT = {
    "no configuration": (FLAT, {}, []),
    "a path": (FLAT, {"pyrightconfig.json": '{"exclude": ["**/old"], /* why */}'}, ["pkg"]),
    "include and strict": (
        SOURCE,
        {"pyproject.toml": "[tool.NAME]\ninclude = ['src', 'tests']\nstrict = ['src']\nstubPath = 'stubs'"},
        [],
    ),
}
# For each checker: a layout, its configuration, and the paths on the command line.
TABLE = {
    "mypy": {
        "no configuration": (FLAT, {}, ["."]),
        "a path": (FLAT, {"mypy.ini": "[mypy]\nstrict = True\nexclude = /old/"}, ["pkg"]),
        "packages": (FLAT, {"setup.cfg": "[mypy]\npackages = pkg\nmodules = script\nexclude = old"}, []),
        "modules": (FLAT, {".mypy.ini": "[mypy]\nmodules = script"}, []),
        "globs and overrides": (
            FLAT,
            {
                "pyproject.toml": "[tool.mypy]\nfiles = ['pkg/c*.py', 'tests']\ncheck_untyped_defs = true\n"
                "[[tool.mypy.overrides]]\nmodule = 'test_core'\ndisable_error_code = ['arg-type']"
            },
            [],
        ),
        "src, a script and an ignored file": (
            SOURCE,
            {"mypy.ini": "[mypy]\nfiles = src, tests, bin/tool\nmypy_path = $MYPY_CONFIG_FILE_DIR/stubs"},
            [],
        ),
        "namespace packages": (
            SOURCE,
            {
                "pyproject.toml": "[tool.mypy]\nfiles = 'src'\nmypy_path = 'src'\n"
                "explicit_package_bases = true\nexclude_gitignore = true"
            },
            [],
        ),
    },
    "pyright": PYRIGHT,
    "basedpyright": PYRIGHT,
    "pyrefly": {
        "an empty configuration": (FLAT, {"pyrefly.toml": ""}, []),
        "a path": (FLAT, {"pyrefly.toml": "project-excludes = ['**/old']"}, ["pkg"]),
        "mypy's configuration": (FLAT, {"mypy.ini": "[mypy]\nfiles = pkg"}, []),
        "includes and a preset": (
            SOURCE,
            {
                "pyproject.toml": "[tool.pyrefly]\nproject-includes = ['src', 'tests']\n"
                "search-path = ['src', 'stubs']\npreset = 'strict'"
            },
            [],
        ),
    },
    "ty": {
        "no configuration": (FLAT, {}, []),
        "a path": (FLAT, {"ty.toml": "[src]\nexclude = ['**/old']"}, ["pkg"]),
        "includes and rules": (
            SOURCE,
            {
                "pyproject.toml": "[tool.ty.src]\ninclude = ['src', 'tests']\n"
                "[tool.ty.environment]\nextra-paths = ['stubs']\n"
                "[[tool.ty.overrides]]\ninclude = ['src/space']\nrules.invalid-argument-type = 'warn'"
            },
            [],
        ),
    },
}
# The arguments that make each one print a line for an error, and that line's file, number and code.
TEXT = {
    "mypy": ([], r"^(.+?):(\d+): error: .*\[([\w-]+)\]$"),
    "pyrefly": (["check", "--output-format=min-text"], r"^ERROR (.+?):(\d+):.*\[([\w-]+)\]$"),
    "ty": (["check", "--output-format=concise"], r"^(.+?):(\d+):\d+: (?:error|warning)\[([\w-]+)\]"),
}


def bare_errors(checker, paths):
    arguments, pattern = TEXT.get(checker, (["--outputjson"], None))
    variables = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = [sys.executable, "-m", checker, *arguments, *paths]
    done = subprocess.run(command, capture_output=True, text=True, env=variables)
    assert done.returncode == 1, done.stdout + done.stderr
    if pattern:
        return [
            (path, int(line), code) for path, line, code in re.findall(pattern, done.stdout, re.MULTILINE)
        ]
    return [
        (os.path.relpath(item["file"]), item["range"]["start"]["line"] + 1, item["rule"])
        for item in json.loads(done.stdout)["generalDiagnostics"]
        if item["severity"] == "error" or (checker, item["severity"]) == ("basedpyright", "warning")
    ]


@pytest.mark.parametrize(("checker", "row"), [(checker, row) for checker in TABLE for row in TABLE[checker]])
def test_the_gate_reports_the_errors_of_the_bare_checker(project, checker, row):
    layout, configuration, paths = TABLE[checker][row]
    project.write(layout | {name: text.replace("NAME", checker) for name, text in configuration.items()})
    git(project.root, "init")
    if checker == "mypy":
        warm_up(project.root, "gate-mypy")
        shutil.copytree(standard_library_cache(), project.root / ".mypy_cache")
    wanted = bare_errors(checker, paths)
    findings = run_gate(paths, checker=checker).findings
    assert wanted
    assert sorted((it.path, it.line, it.code) for it in findings if it.severity == "error") == sorted(wanted)


@pytest.mark.parametrize(
    ("checker", "configuration", "status"),
    [
        ("ty", {"ty.toml": "[rules]\nredundant-cast = 'ignore'\nno-such-rule = 'error'"}, 1),
        ("basedpyright", {"pyrightconfig.json": '{"failOnWarnings": false}'}, 0),
        ("basedpyright", {"pyrightconfig.json": '{"typeCheckingMode": "standard"}'}, 0),
        ("pyrefly", {"pyrefly.toml": ""}, 0),
        ("pyrefly", {"pyrefly.toml": "min-severity = 'warn'"}, 1),
    ],
)
def test_a_warning_fails_the_gate_where_it_fails_the_bare_checker(project, checker, configuration, status):
    module = "from typing import cast\ndef f(text: str) -> None:\n    cast(str, text) == ''\n"
    project.write({"m.py": module, **configuration})
    bare = subprocess.run(
        [sys.executable, "-m", checker, *["check"] * (checker in TEXT)], capture_output=True
    )
    assert b"warn" in bare.stdout.lower()
    assert (bare.returncode, run_gate(checker=checker).exit_code) == (status, status)
