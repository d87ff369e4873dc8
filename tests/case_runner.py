"""Runs one black-box case of ``tests/cases/*.toml`` in a fresh folder and lists what is wrong.

A case runs ``typewright`` with its ``args``. A command that changes files is run twice, and the second run
must change nothing. Beside ``name`` and ``why``, a case may have:

- ``files``, ``encodings``, ``corpus``: what the folder holds.
- ``setup``, then ``edit`` and ``delete``: commands that must exit 0 first, and changes made after them.
- ``needs``, ``python``: the packages and the least Python version that it needs.
- ``exit``, ``says``, ``unchanged``: the exit status (0), text in the output, files whose bytes stay.
- ``holds``, ``lacks``, ``absent``: text that a file must or must not hold; files that must not exist.
- ``findings`` or ``finds``: errors, located by a piece of their line; exactly these, or at least these.
- ``probe``: Python that must succeed before and after.
- ``hints``: acceptable annotations for ``file::function::parameter``; ``""`` allows none.
- ``accepts``, ``rejects``: client code. mypy must flag the lines ending in ``# E`` and nothing else.
"""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from benchmarks.downloads import cached, sources
from benchmarks.typetext import Tree, text
from typewright.workspace.cache import digest

KEYS = frozenset(
    """name why args files encodings corpus setup edit delete needs python exit says unchanged findings finds
    holds lacks absent probe hints accepts rejects""".split()
)
TOOL = (sys.executable, "-m", "typewright")
MYPY = (sys.executable, "-m", "mypy", "--config-file=")
_COMMON_IMPORTS = "import collections, dataclasses, enum, functools, io, os, pathlib, typing_extensions\n"


def standard_library_cache():
    """A mypy cache that already holds the standard library, which is most of a small run's work."""

    def fill(home):
        subprocess.run([*MYPY, "--cache-dir", home, "-c", _COMMON_IMPORTS], capture_output=True, check=True)

    return cached(f"mypy-cache-{digest(sys.executable, sys.version, metadata.version('mypy'))}", fill)


def faults(case, folder, python=None):
    """Everything that goes wrong. ``python`` is the interpreter of an environment to run the case in."""
    return list(_Run(case, folder, python).faults())


class _Run:
    def __init__(self, case, folder, python):
        self.case, self.folder, self.python = case, folder, python or Path(sys.executable)
        self.env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", "NO_COLOR": "1"}
        self.env.pop("VIRTUAL_ENV", None)
        if python:
            self.env["VIRTUAL_ENV"] = str(python.parents[1])

    def run(self, *command):
        return subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=900
        )

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode(self.case.get("encodings", {}).get(name, "utf-8")))

    def snapshot(self):
        files = {path.relative_to(self.folder).as_posix(): path for path in self.folder.rglob("*")}
        return {name: path.read_bytes() for name, path in files.items() if name[0] != "." and path.is_file()}

    def faults(self):
        case = self.case
        yield from (f"unknown key {key!r}" for key in case.keys() - KEYS)
        if "corpus" in case:
            shutil.copytree(sources(case["corpus"]), self.folder, dirs_exist_ok=True)
        self.write(case.get("files", {}))
        for args in case.get("setup", []):
            done = self.run(*TOOL, *args)
            if done.returncode:
                yield f"setup {args} exits {done.returncode}: {_tail(done)}"
                return
        self.write(case.get("edit", {}))
        for name in case.get("delete", []):
            (self.folder / name).unlink()
        before = self.snapshot()
        yield from self.probe("before")
        wants_json = "findings" in case or "finds" in case
        command = [*TOOL, *case["args"], *(["--format", "json"] if wants_json else [])]
        done = self.run(*command)
        after = self.snapshot()
        if done.returncode != case.get("exit", 0):
            yield f"exit {done.returncode}, wanted {case.get('exit', 0)}: {_tail(done)}"
        if "Traceback (most recent call last)" in done.stderr:
            yield "traceback"
        yield from (f"does not say {s!r}" for s in case.get("says", []) if s not in done.stdout + done.stderr)
        yield from (f"{n} changed" for n in case.get("unchanged", []) if before.get(n) != after.get(n))
        yield from self.contents()
        yield from self.findings(done.stdout) if wants_json else ()
        yield from self.probe("after")
        yield from self.hints() if "hints" in case else ()
        if after != before:
            self.run(*command)
            yield from ["a second run changes the files again"] if self.snapshot() != after else ()
        yield from self.clients()

    def contents(self):
        yield from (f"{name} exists" for name in self.case.get("absent", []) if (self.folder / name).exists())
        for key in ("holds", "lacks"):
            for name, pieces in self.case.get(key, {}).items():
                text = (self.folder / name).read_text("utf-8") if (self.folder / name).exists() else ""
                yield from (
                    f"{name}: not true that it {key} {p!r}" for p in pieces if (p in text) != (key == "holds")
                )

    def probe(self, when):
        if "probe" in self.case:
            script = self.folder / "probe_.py"
            script.write_text(self.case["probe"], encoding="utf-8")
            done = self.run(self.python, script.name)
            script.unlink()
            if done.returncode:
                yield f"probe fails {when}: {_tail(done)}"

    def hints(self):
        tree = Tree(self.folder)
        written = {key: text(members or frozenset()) for key, _, members in tree.slots()}
        for key, allowed in self.case["hints"].items():
            file, function, _ = key.split("::")
            owner = function.rpartition(".")[0].rpartition(".")[2]
            if key not in written:
                yield f"{key}: no such slot"
            elif written[key] not in [
                a and text(tree.members(ast.Constant(a), file, owner)) for a in allowed
            ]:
                yield f"{key}: {written[key] or 'not annotated'}, wanted one of {allowed}"

    def clients(self):
        """mypy must flag the lines marked ``# E``, and nothing else, in the clients or the package."""
        scripts = {f"{kind}_.py": self.case[kind] for kind in ("accepts", "rejects") if kind in self.case}
        if not scripts:
            return
        wanted = set()
        for name, script in scripts.items():
            (self.folder / name).write_text(script, encoding="utf-8")
            wanted |= {(name, n) for n, line in enumerate(script.splitlines(), 1) if line.endswith("# E")}
        shutil.copytree(standard_library_cache(), self.folder / ".clients")
        follow = f"--follow-imports={'silent' if 'corpus' in self.case else 'normal'}"
        done = self.run(*MYPY, "--cache-dir=.clients", f"--python-executable={self.python}", follow, *scripts)
        errors = re.findall(r"^(.+?):(\d+): error: (.*)", done.stdout, re.MULTILINE)
        if done.returncode and not errors:
            yield f"mypy did not run: {_tail(done)}"
        yield from (f"mypy {f}:{n}: {why}" for f, n, why in errors if (f, int(n)) not in wanted)
        yield from (f"mypy accepts {f}:{n}" for f, n in sorted(wanted - {(f, int(n)) for f, n, _ in errors}))

    def findings(self, output):
        """Each expected line has an error; under ``findings``, no other line has one."""
        try:
            found = [f for f in json.loads(output)["findings"] if f["severity"] == "error"]
        except (ValueError, KeyError, TypeError):
            yield "standard output is not a JSON report"
            return
        places = set()
        for want in self.case.get("findings", self.case.get("finds")):
            lines = (self.folder / want["path"]).read_bytes().split(b"\n")
            place = want["path"], next(n for n, line in enumerate(lines, 1) if want["at"].encode() in line)
            places.add(place)
            here = [f for f in found if (f["path"], f["line"]) == place]
            if not any(all(f[key] == want[key] for key in ("code", "column") if key in want) for f in here):
                yield f"missed {place[0]}:{place[1]} {want.get('code', '')} {want.get('column', '')}"
        for f in found if "findings" in self.case else ():
            if (f["path"], f["line"]) not in places:
                yield f"false alarm {f['path']}:{f['line']} {f['message']}"


def _tail(done):
    return (done.stderr.strip() or done.stdout.strip())[-400:]
