"""Finding the commands with which a project runs its checkers, and keeping those passing."""

import subprocess
import sys

import pytest

from typewright import annotate
from typewright.checkers.commands import project_commands

STRICT = [("mypy", ("--strict",), ["src"])]
HOOKS = ".pre-commit-config.yaml"
BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Makefile", "mypy: env\n\t@$(VENV)/bin/mypy \\\n\t  --strict src # all\n", STRICT),
        (
            "Makefile",
            "M ?= python -m mypy\nF := --strict\nF += src\nall:\n\truff . && $(M) ${F} | tee log",
            STRICT,
        ),
        (
            "Makefile",
            "all: mypy\n\tpip install mypy\n\t# mypy --strict\n\techo mypy\nA = $(A)$(A)\n\t$(A)",
            [],
        ),
        (
            "Makefile",
            "x:\n\tmypy --install-types --html-report src --cache-dir=c --strict -p pkg",
            [("mypy", ("--strict",), ["src/pkg"])],
        ),
        ("justfile", 'dir := "src"\ntypes:\n    uv run --with mypy mypy --strict {{dir}}\n', STRICT),
        ("scripts/lint.sh", 'export FILES="src"\nmypy --strict $FILES\n', STRICT),
        (
            "tox.ini",
            "[testenv]\ndeps = pyright\ncommands =\n  types: mypy --strict {posargs:{toxinidir}/src}",
            STRICT,
        ),
        ("tox.toml", '[env.t]\ndeps = ["pyright"]\ncommands = [["mypy", "--strict", "src"]]', STRICT),
        ("pyproject.toml", '[tool.hatch.envs.t.scripts]\ncheck = "mypy --strict {args:src}"', STRICT),
        ("pyproject.toml", '[project.scripts]\nx = "x:main"\n[dependency-groups]\ndev = ["pyright"]', []),
        (
            "noxfile.py",
            "def t(s):\n    s.install('pyright')\n    s.run('mypy', '--strict', 'src', *s.posargs)",
            STRICT,
        ),
        (
            ".gitlab-ci.yml",
            "t:\n  script:\n    - !reference [a, b]\n    - pyright --warnings src",
            [("pyright", ("--warnings",), ["src"])],
        ),
        (
            ".github/workflows/a.yml",
            "steps:\n- name: mypy\n  run: |\n    mypy --strict --python-version ${{ matrix.v }} src",
            STRICT,
        ),
        (
            HOOKS,
            "repos:\n- repo: a/mirrors-mypy\n  hooks:\n  - id: mypy",
            [("mypy", ("--ignore-missing-imports",), [])],
        ),
        (
            HOOKS,
            "repos:\n- repo: a\n  hooks:\n  - id: mypy\n    args:\n    - --enable-error-code\n    - x",
            [("mypy", ("--enable-error-code=x",), [])],
        ),
        (HOOKS, "repos: [1", []),
        (HOOKS, "repos: 1", []),
        (".gitlab-ci.yml", f"{BOMB}run: *a40", []),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_what_is_found(project, name, text, expected):
    project.write({"src/pkg/__init__.py": "", ".git/HEAD": ""})
    from_windows = "\ufeff" + text.replace("\n", "\r\n")
    for content in [text] if "toml" in name else [text, from_windows]:
        found = project_commands(project.write({name: content.encode()}).root)
        paths = [[path.relative_to(project.root).as_posix() for path in each.paths] for each in found]
        assert [(each.checker, each.flags, at) for each, at in zip(found, paths, strict=True)] == expected


def test_a_command_for_part_of_a_failing_project_keeps_passing(project):
    hooks = """
        repos:
          - repo: local
            hooks:
              - {id: types, entry: mypy, args: [--config-file, conf/strict.ini], files: ^pkg/, exclude: old}
    """
    core = """
        def rule(width=1):  # type: ignore[no-untyped-def]
            return "-" * width


        def title() -> str:
            return str(rule())  # type: ignore[no-untyped-call]
    """
    project.write({HOOKS: hooks, "conf/strict.ini": "[mypy]\nstrict = True\n", "pyproject.toml": ""})
    project.write({"Makefile": "x:\n\tmypy --allow-nothing-at-all pkg\n", "pkg/core.py": core})
    project.write(
        {"pkg/__init__.py": "", "pkg/old.py": "import absent\ndef size(text='a'): return len(text)\n"}
    )
    report = annotate("pkg")
    assert [each.path for each in report.findings if each.code == "checker-missing"] == ["Makefile"]
    assert "-> int" in project.read("pkg/old.py")
    command = [sys.executable, "-m", "mypy", "--config-file=conf/strict.ini", "pkg/core.py"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.startswith("Success")
