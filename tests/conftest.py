"""A throwaway project in which tests run the real command line."""

import json
import os
import subprocess
import sys
import textwrap

import pytest
from hypothesis import settings

from benchmarks.downloads import installed_python

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("thorough", deadline=None, max_examples=3000, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def interpreter(version):
    return installed_python(version) or pytest.skip(f"needs Python {version}")


class Project:
    def __init__(self, root):
        self.root = root

    def write(self, files):
        """Write ``{name: content}``. Text is dedented and loses a leading newline; bytes go as they are."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
            path.write_bytes(data)
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def run(self, *arguments, cwd=".", env=None):
        done = subprocess.run(
            [sys.executable, "-m", "typewright", *map(str, arguments)],
            cwd=self.root / cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        assert "internal error" not in done.stderr, done.stderr
        return done

    def report(self, *arguments, **options):
        """The exit status and the JSON report."""
        done = self.run(*arguments, "--format", "json", **options)
        return done.returncode, json.loads(done.stdout)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty project that is also the working folder, for tests of the API."""
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    return Project(root)
