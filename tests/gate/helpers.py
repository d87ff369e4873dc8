import subprocess

BASELINE = "typewright-baseline.txt"
LIBRARY = "def area(width: int, height: int) -> int:\n    return width * height\n"
_IDENTITY = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]


def git(folder, *arguments, check=True):
    return subprocess.run(
        ["git", *_IDENTITY, *arguments], cwd=folder, check=check, capture_output=True, text=True
    )


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "A change")


def places(report):
    """Of the findings in the code."""
    return [(finding.path, finding.line) for finding in report.findings if finding.code != "stale-baseline"]


def entries(project, name=BASELINE):
    return [line for line in project.read(name).splitlines() if not line.startswith("#")]


def scopes(project):
    return [line.split(" | ")[2] for line in entries(project)]


def functions(names, fixed=""):
    """A module with a function for each letter. Each has an error, unless it is among the fixed."""
    return "".join(
        f"def {name}() -> {'str' if name in fixed else 'int'}:\n    return '{name}'\n" for name in names
    )
