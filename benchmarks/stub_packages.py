"""``stubs check`` beside mypy's stubtest on published stubs: typeshed's, and those in native wheels.

Our run is given the allowlist that would silence stubtest, so what is left is what only we report.
Modules that stubtest fails to import are left out of the counts.
"""

from __future__ import annotations

import json
import re
import tempfile
from collections import Counter
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from benchmarks.downloads import environment
from benchmarks.timing import TYPEWRIGHT, print_table, timed

PACKAGES = {
    "yaml": ("typeshed", "PyYAML==6.0.5 types-PyYAML==6.0.12.20261223"),
    "requests": ("typeshed", "requests==2.33.0 types-requests==2.33.0.20261030"),
    "dateutil": ("typeshed", "python-dateutil==2.9.0.post0 types-python-dateutil==2.9.0.20261223"),
    "six": ("typeshed", "six==1.17.0 types-six==1.17.0.20261008"),
    "toml": ("typeshed", "toml==0.10.2 types-toml==0.10.8.20260518"),
    "tabulate": ("typeshed", "tabulate==0.10.0 types-tabulate==0.10.0.20261217"),
    "cachetools": ("typeshed", "cachetools==7.0.0 types-cachetools==7.0.0.20260713"),
    "markdown": ("typeshed", "Markdown==3.11.4 types-Markdown==3.11.4.20261217"),
    "simplejson": ("typeshed", "simplejson==4.3.0 types-simplejson==4.3.0.20261217"),
    "psutil": ("typeshed", "psutil==7.2.2 types-psutil==7.2.2.20261217"),
    "decorator": ("typeshed", "decorator==5.2.1 types-decorator==5.2.0.20260712"),
    "pytz": ("typeshed", "pytz==2026.6 types-pytz==2026.6.0.20261223"),
    "contourpy": ("pybind11", "contourpy==1.3.3 numpy==2.4.6"),
    "boost_histogram": ("pybind11", "boost-histogram==1.8.1"),
    "gemmi": ("nanobind", "gemmi==0.7.5"),
    "pikepdf": ("nanobind", "pikepdf==10.18.4"),
    "frozenlist": ("Cython", "frozenlist==1.8.0"),
    "rapidfuzz": ("Cython", "RapidFuzz==4.0.1"),
    "rpds": ("PyO3", "rpds-py==2026.9.1"),
    "pydantic_core": ("PyO3", "pydantic_core==2.50.5"),
    "kiwisolver": ("C++", "kiwisolver==1.5.1"),
}
FALSE_ERRORS = ("pikepdf._core._new_integer", "pikepdf._core._new_real")
"""Model-labelled: a type caster turns the printed `Object` into the `int` or `Decimal` that the stub says."""
# Why we leave something that stubtest reports, by a pattern for its line. The manual states each.
LIMITS = {
    "disjoint bases": r"is a disjoint base",
    "callable objects, and a binder's own": r"is not a function|metaclass differs|__nb_enum__"
    r"|stub is a staticmethod but|slice_mode\.|__init__ is inconsistent, stub does not have \*",
    "either constructor": r"__(init|new)__ is inconsistent",
    "special names": r"\.__\w+__ (is not present|is inconsistent)",
    "inherited from another library": r"should be positional or keyword",
    "an unknown default": r"default value of Ellipsis",
    "a method from the metaclass": r"stub is a classmethod but",
    "variables of a loop or a branch": r"packages\.\w+ is not present in stub",
    "stubtest's own failures": r"encountered unexpected error|CFrozenList variable differs",
}
_SOURCE = "modules without a stub"


@dataclass(frozen=True)
class Outcome:
    """``only_theirs`` counts names, by the limit that explains each."""

    both: int
    only_ours: list[str]
    only_theirs: Counter[str]
    stale: int
    cpu_seconds: tuple[float, float]


def compare(module: str, python: Path, folder: Path) -> Outcome:
    (folder / "mypy.ini").write_text("[mypy]\nignore_errors = True\n")  # or else stubtest gives up
    stubtest = timed(
        [python, "-m", "mypy.stubtest", "--concise", "--mypy-config-file=mypy.ini", module], folder
    )
    if "not checking stubs" in stubtest.output:
        raise RuntimeError(f"stubtest could not run:\n{stubtest.output[-2000:]}")
    theirs = dict(re.findall(rf"(?m)^({module}\.[\w.-]+) (.*)", stubtest.output))
    failed = [name for name, text in theirs.items() if text.startswith("failed to import")]
    (folder / "theirs.txt").write_text("\n".join(theirs))
    (folder / "ours.txt").write_text("\n".join(failed))
    check = [*TYPEWRIGHT, "stubs", "check", module, "--python", str(python), "--format", "json"]
    left = timed([*check, "--allowlist", "theirs.txt"], folder)
    timed([*check, "--allowlist", "ours.txt", "--update-allowlist"], folder)
    errors = [each for each in json.loads(left.output)["findings"] if each["severity"] == "error"]
    ours = {_either_constructor(name) for name in (folder / "ours.txt").read_text().split()}
    compared = {name: text for name, text in theirs.items() if name not in failed}
    missed = {name: text for name, text in compared.items() if _either_constructor(name) not in ours}
    packages = next(python.parents[1].glob("lib/*/site-packages"))
    return Outcome(
        both=len(compared) - len(missed),
        only_ours=[each["message"].split("`")[1] for each in errors if each["code"] != "unused-allowlist"],
        only_theirs=Counter(_limit(name, text, packages) for name, text in missed.items()),
        stale=sum(each["code"] == "unused-allowlist" for each in errors),
        cpu_seconds=(left.cpu_seconds, stubtest.cpu_seconds),
    )


def _either_constructor(name: str) -> str:
    return name.replace(".__new__", ".__init__")


def _limit(name: str, text: str, packages: Path) -> str:
    if not _is_in_a_stub(name, packages):
        return _SOURCE
    line = f"{name} {text}"
    return next(
        (limit for limit, pattern in LIMITS.items() if re.search(pattern, line)), f"unexplained: {line}"
    )


def _is_in_a_stub(name: str, packages: Path) -> bool:
    """Whether the innermost module that the name passes through has a ``.pyi``."""
    top, *rest = name.split(".")
    for depth in range(len(rest), -1, -1):
        for root in (f"{top}-stubs", top):
            place = packages.joinpath(root, *rest[:depth])
            if (place / "__init__.pyi").exists() or place.with_suffix(".pyi").exists():
                return True
        if place.is_dir() or any(place.parent.glob(f"{place.name}.*")):
            return False
    return False


def main() -> None:
    requirements = [each for _, pins in PACKAGES.values() for each in pins.split()]
    python = environment(f"mypy=={metadata.version('mypy')}", *requirements)
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = {module: compare(module, python, Path(scratch)) for module in PACKAGES}
    rows: list[list[object]] = []
    totals = [0.0] * 7
    for module, each in outcomes.items():
        false = sum(name in FALSE_ERRORS for name in each.only_ours)
        figures = [
            each.both,
            len(each.only_ours),
            false,
            each.only_theirs.total(),
            each.stale,
            *each.cpu_seconds,
        ]
        totals = [total + figure for total, figure in zip(totals, figures, strict=True)]
        rows.append([module, PACKAGES[module][0], *(f"{round(figure, 1):g}" for figure in figures)])
    rows.append(["all", "", *(f"{round(total, 1):g}" for total in totals)])
    columns = ["both", "only ours", "false", "only stubtest", "stale entries", "our CPU s", "stubtest CPU s"]
    print_table(["Package", "stubs", *columns], rows)
    limits = sum((each.only_theirs for each in outcomes.values()), Counter[str]())
    print_table(["Only stubtest reports", "names"], [[limit, count] for limit, count in limits.most_common()])


if __name__ == "__main__":
    main()
