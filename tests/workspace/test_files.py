"""Which files are the project's."""

from tests.gate.helpers import git
from typewright.workspace.files import walk


def found(folder):
    return [file.relative_to(folder).as_posix() for file in walk(folder, (".py",))]


def test_git_says_what_is_ignored(project, monkeypatch):
    names = "a.py global.py info.py new/b.py new/c_pb2.py out/d.py out/tracked.py sub/f_pb2.py sub/g.py"
    project.write(
        dict.fromkeys(names.split(), "") | {".gitignore": "out/\n*_pb2.py\n", "sub/.gitignore": "g.py"}
    )
    for folder in (project.root, project.root / "sub"):
        git(folder, "init")
    project.write({".git/info/exclude": "info.py\n", "patterns": "global.py\n"})
    git(project.root, "config", "core.excludesFile", project.root / "patterns")
    git(project.root, "add", "--force", "out/tracked.py")
    monkeypatch.setenv("GIT_DIR", ".git")  # as in a hook
    assert found(project.root) == ["a.py", "new/b.py", "out/tracked.py", "sub/f_pb2.py"]
    assert found(project.root / "new") == ["b.py"]
    monkeypatch.setenv("PATH", "")
    assert found(project.root) == ["a.py", "global.py", "new/b.py", "sub/f_pb2.py"]


def test_naming_an_ignored_folder_asks_for_its_files(project):
    project.write({".gitignore": "out/\n", "out/a.py": "", "out/in/b.py": ""})
    git(project.root, "init")
    assert (found(project.root / "out"), found(project.root / "out/in")) == (["a.py", "in/b.py"], ["b.py"])


def test_a_folder_called_build_is_output_only_where_it_looks_like_it(project):
    code = ["acme/build/a.py", "dist/tracked.py", "src/acme/build/deep/b.py"]
    project.write(dict.fromkeys([*code, "build/c.py", "docs/conf.txt", "docs/build/html/d.py"], ""))
    git(project.root, "init")
    git(project.root, "add", "dist")
    assert found(project.root) == code
