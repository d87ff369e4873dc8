"""``--complete`` says when the new ``TYPE_CHECKING`` blocks would fail the project's coverage."""

import pytest

from typewright import annotate

GUARDED = 'def price(amount):\n    """:param sqlite3.Row amount: The sum."""\n'
INI = "[coverage:report]\nfail_under = 100\nexclude_lines =\n    pragma: no cover\n    (\n"
TOML = '[tool.coverage.report]\nfail_under = 90\nexclude_lines = ["pragma: no cover"]\n'


@pytest.mark.parametrize(
    ("name", "settings", "source", "is_advised"),
    [
        ("setup.cfg", INI, GUARDED, True),
        ("pyproject.toml", TOML, GUARDED, True),
        ("setup.cfg", INI, "def nothing():\n    pass\n", False),
        ("setup.cfg", INI + "    if .*TYPE_CHECKING\n", GUARDED, False),
        ("pyproject.toml", TOML + 'exclude_also = ["TYPE_CHECKING"]\n', GUARDED, False),
        (".coveragerc", "[report]\nfail_under = 100\n", GUARDED, False),
        ("tox.ini", "no section", GUARDED, False),
    ],
)
def test_advice(project, name, settings, source, is_advised):
    project.write({"pkg/__init__.py": source, name: settings})
    remaining = annotate("pkg", complete=True, verify=False).summary["release"]["remaining"]
    assert any(f"`exclude_lines` in {name}" in step for step in remaining) == is_advised
