"""What a library's users see once it ships types.

mypy reads their code three times: with the library untyped, with the people's types, and with a tool's.
"""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.campaigns.checking import MYPY_VERSION, Error, mypy_errors
from benchmarks.campaigns.clients import WRONG_CLASS, client_files, lines_meant_to_fail
from benchmarks.campaigns.releases import Campaign
from benchmarks.campaigns.review import Entry, copy_without
from benchmarks.campaigns.scoring import percent
from benchmarks.downloads import cached

Lines = dict[tuple[str, int], str]


class Verdicts(NamedTuple):
    """mypy's messages on the working lines that it rejects, and on the wrong arguments that it catches."""

    rejected: Lines
    caught: Lines


def users_figures(
    campaign: Campaign, work: Path, review: Sequence[Entry] = ()
) -> tuple[dict[str, float], list[str]]:
    """The figures, and the working lines that only the types in ``work`` reject."""
    untyped = _verdicts(campaign, _stored_errors(campaign, "untyped", None))
    people = _verdicts(campaign, _stored_errors(campaign, campaign.answers, campaign.typed_package()))
    ours = _verdicts(campaign, _errors(campaign, work / campaign.package))
    broken = sorted(ours.rejected.keys() - untyped.rejected.keys() - people.rejected.keys())
    catchable = people.caught.keys() - untyped.caught.keys()
    figures = {
        "caught": percent(len(catchable & ours.caught.keys()), len(catchable)),
        "broken": len(broken),
        "people_broken": len(people.rejected.keys() - untyped.rejected.keys() - ours.rejected.keys()),
    }
    if review:
        with tempfile.TemporaryDirectory() as scratch:
            library = copy_without(review, work, campaign.package, Path(scratch))
            left = {(file, line) for file, line, _ in _errors(campaign, library, ["real"])[0]}
        # The lines that one type breaks mostly share a message.
        causes = {ours.rejected[line] for line in broken}
        unlisted = {ours.rejected[line] for line in broken if line in left}
        figures |= {"causes": len(causes), "causes_listed": len(causes - unlisted)}
    real = client_files(campaign) / "real"
    return figures, [f"{real / file}:{line}: {ours.rejected[file, line]}" for file, line in broken]


def _verdicts(campaign: Campaign, errors: list[list[Error]]) -> Verdicts:
    real, misused = errors
    folder = client_files(campaign) / "real"
    excused = {file: lines_meant_to_fail(folder / file) for file in {file for file, _, _ in real}}
    return Verdicts(
        {(file, line): message for file, line, message in real if line not in excused[file]},
        {
            (file, line): message
            for (file, line), message in _by_line(misused).items()
            if WRONG_CLASS in message
        },
    )


def _by_line(errors: list[Error]) -> Lines:
    """The last error of each line."""
    return {(file, line): message for file, line, message in errors}


def _stored_errors(campaign: Campaign, name: str, library: Path | None) -> list[list[Error]]:
    def check(home: Path) -> None:
        (home / "errors.json").write_text(json.dumps(_errors(campaign, library)))

    home = cached(f"errors-{name}-mypy-{MYPY_VERSION}-{client_files(campaign).name}", check)
    stored: list[list[Error]] = json.loads((home / "errors.json").read_bytes())
    return stored


def _errors(
    campaign: Campaign, library: Path | None, kinds: Sequence[str] = ("real", "misused")
) -> list[list[Error]]:
    """In the real files, and in the misused ones. The library is alone on the path, as if installed."""
    both = []
    with tempfile.TemporaryDirectory() as site, tempfile.TemporaryDirectory() as cache:
        if library:
            shutil.copytree(library, Path(site, Path(campaign.package).name))
        for folder in (client_files(campaign) / kind for kind in kinds):
            files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.py"))
            errors = mypy_errors(campaign, folder, ["--follow-imports=silent", *files], Path(site), cache)
            both.append([error for error in errors if error[0] in files])
    return both
