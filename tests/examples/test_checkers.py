"""Each checker treats an example as it would a script, whatever its configuration says about paths."""

import pytest

from tests.examples.marks import expected, reported
from typewright import check_examples
from typewright.checkers.registry import open_checker
from typewright.workspace.workspace import open_workspace

FILES = {
    "pkg/__init__.py": "from pkg.core import area as area\n",
    "pkg/core.py": "def area(width: float) -> float:\n    return width\n",
}
PAGE = """
    ```python
    import os, pkg
    from json import dumps
    pkg.area("a")  # E wrong
    os.nothing  # E wrong
    if pkg.area(1):
        maybe = 1
    maybe
    {}
    ```
"""
TY = 'replace-imports-with-any = ["pkg.**", "json"]\n'
PYREFLY = 'replace-imports-with-any = ["pkg.*", "json"]\n'


def lines(pairs):
    return {line for line, _ in pairs}


@pytest.mark.parametrize(
    ("checker", "settings"),
    [
        ("ty", f"[tool.ty.analysis]\n{TY}"),
        ("ty", f'[[tool.ty.overrides]]\nrules.possibly-unresolved-reference = "error"\nanalysis.{TY}'),
        ("pyrefly", f"[tool.pyrefly]\n{PYREFLY}"),
        (
            "pyrefly",
            f'[tool.pyrefly]\nsite-package-path = ["vendor"]\n{PYREFLY}'
            f'[[tool.pyrefly.sub-config]]\nmatches = "**"\n{PYREFLY}',
        ),
    ],
)
def test_only_other_packages_are_replaced_with_any(project, checker, settings):
    page = PAGE.format("dumps()") + (
        "\n    >>> import vendored\n    >>> vendored.x  # E wrong\n" * ("vendor" in settings)
    )
    project.write({**FILES, "pyproject.toml": settings, "a.md": page, "vendor/vendored.py": ""})
    assert lines(reported(check_examples(checker=checker), "a.md")) == lines(expected("a.md"))


def test_the_rules_of_a_pyright_environment_stay_out(project):
    settings = """
        [[tool.pyright.executionEnvironments]]
        root = "."
        extraPaths = ["vendor"]
        reportArgumentType = "none"
        reportUnusedExpression = "error"
    """
    page = PAGE.format("import vendored; vendored.x  # E wrong")
    project.write({**FILES, "pyproject.toml": settings, "a.md": page, "vendor/vendored.py": ""})
    report = check_examples(checker="pyright")
    assert lines(reported(report, "a.md")) == lines(expected("a.md"))
    assert "reportMissingImports" not in {each.code for each in report.findings}


@pytest.mark.parametrize("checker", ["pyrefly", "ty"])
def test_a_comment_on_its_own_line_hides_what_it_does_in_a_script(project, checker):
    script = (
        "len('')\n# X\n\nlen(1)\n# X\n# why\nlen(2)\nlen(3)\n# X\nlen(\n4)\nlen(\n# X\n5)\n"
        "len(1 +\n6)  # X\n# X\nif len:\n    len(7)\n"
    ).replace("X", f"{checker}: ignore")
    page = "```python\n" + script.partition("\n")[2] + "```\n"
    project.write({"pyproject.toml": f"[tool.{checker}]\n", "m.py": script, "a.md": page})
    run = open_checker(open_workspace(checker=checker)).check_project()
    bare = {each.line for each in run.diagnostics if "argument" in each.code}
    assert 8 in bare and 7 not in bare
    assert lines(reported(check_examples(checker=checker), "a.md")) == bare
