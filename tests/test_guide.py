"""The commands of docs/typed-release.md, run as written, take an untyped library to a typed wheel."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

GUIDE = Path(__file__).parents[1] / "docs" / "typed-release.md"
LIBRARY = {
    "pyproject.toml": """
        [project]
        name = "shelf"
        version = "1.0"
        requires-python = ">=3.9"

        [tool.pytest.ini_options]
        pythonpath = ["src"]
    """,
    "src/shelf/__init__.py": "from shelf.books import Shelf, describe\n",
    "src/shelf/books.py": '''
        class Shelf:
            def __init__(self, width):
                """
                :param int width: How many books fit.
                """
                self.width = width
                self.label = None

            def rename(self, label):
                self.label = label

            def pad(self, num_books):
                print(num_books)

            def _trim(self, num_books):
                print(num_books)


        def describe(thing):
            return thing.description
    ''',
    "tests/test_shelf.py": """
        import json

        from shelf import Shelf


        def test_rename():
            shelf = Shelf(3)
            shelf.rename(json.loads('"poems"'))
            assert shelf.label == "poems"
    """,
}
USER = """\
from shelf import Shelf, describe

shelf = Shelf(3)
shelf.label = describe(shelf)
shelf.rename(4)
"""


def test_the_guide_ends_in_a_wheel_that_strict_mypy_reads(project, tmp_path):
    project.write(LIBRARY)
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = {}
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm Start"
    subprocess.run(git, shell=True, check=True)
    for command in re.findall(r"^\$ (.+)", GUIDE.read_text("utf-8"), re.M):
        done = subprocess.run(command, shell=True, env=env, capture_output=True, text=True)
        assert done.returncode == 0, (command, done.stdout, done.stderr)
        printed[command.split()[0]] = done.stdout
    assert "verified with mypy" in printed["tail"]
    assert "Shelf.pad: `num_books` is `int`" in printed["sed"] and "_trim" not in printed["sed"]

    site = tmp_path / "site"
    with zipfile.ZipFile(next(project.root.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)

    def mypy(*arguments):
        """On PYTHONPATH the package counts as installed, so it is read only if it has the marker."""
        command = [sys.executable, "-m", "mypy", "--strict", *arguments]
        installed = {**env, "PYTHONPATH": str(site)}
        return subprocess.run(command, cwd=tmp_path, env=installed, capture_output=True, text=True).stdout

    assert mypy("-p", "shelf").startswith("Success")
    (tmp_path / "user.py").write_text(USER)
    assert re.findall(r"user.py:(\d+): error: .*\[(.+)\]", mypy("user.py")) == [("5", "arg-type")]
