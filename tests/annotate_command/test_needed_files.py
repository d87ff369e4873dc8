"""A file that needs another's new text at run time is written after it, or not at all."""

import os

from tests.render.helpers import run_module
from typewright import annotate


def test_a_file_is_left_if_the_declaration_that_it_imports_cannot_be_written(project):
    base = "def export(**options):\n    return 'z' * options.get('level', 1)\n"
    user = (
        "from pkg.z import export\n\n\n"
        "def save(**options):\n    print(options.pop('quiet', False))\n    return export(**options)\n"
    )
    settings = '[project]\nname = "pkg"\nrequires-python = ">=3.11"\n'
    project.write({"pyproject.toml": settings, "pkg/__init__.py": "", "pkg/z.py": base, "pkg/a.py": user})
    os.link(project.root / "pkg/z.py", project.root / "link")
    report = annotate("pkg", verify=False)
    assert report.exit_code == 2 and project.read("pkg/a.py") == user
    assert any("would need the changes to `pkg.z`" in each.message for each in report.findings)

    os.unlink(project.root / "link")
    assert annotate("pkg", verify=False).exit_code == 0
    assert "TYPE_CHECKING" not in project.read("pkg/a.py")
    assert run_module(project.root, "pkg.a").returncode == 0
