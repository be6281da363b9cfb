"""Canvas: `name[_LATE]_USERID_FILEID_original.py`, where a resubmission adds `-1`, `-2`."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from unknot.importers.export import Export, entries
from unknot.importers.programs import SUFFIXES, program, uploads
from unknot.importers.records import Attempt, Person
from unknot.importers.spool import Spool

_NAME = re.compile(
    r"(?:(?P<name>.*?)_)??(?:LATE_)?(?P<user>[0-9]+|anon_[a-z0-9]{5})_"
    r"(?:(?P<file>[0-9]{1,18})_(?P<original>.+)|(?:text|link)\.html)",
    re.I,
)


def recognises(folder: Path) -> bool:
    paths = list(islice(entries(folder), 200))
    found = [match for path in paths if path.is_file() and (match := _NAME.fullmatch(path.name))]
    # In `ann_2024_01_lab.py` and `ben_2024_01_lab.py`, 2024 is no user's id.
    users = {match["user"] for match in found}
    people = {(match["user"], (match["name"] or "").lower()) for match in found}
    return 2 * len(found) >= len(paths) > 0 and len(people) == len(users)


def read(export: Export) -> Iterator[Attempt]:
    with Spool[str]() as spool:
        for path in export.entries(export.root):
            match = _NAME.fullmatch(path.name)
            if not match:
                export.skip(path, "not named as Canvas names a submission")
            elif not match["file"] or path.suffix.lower() not in (*SUFFIXES, ".zip"):
                export.skip(path, "not a Python file, a notebook or a zip")
            else:
                spool.add(match["user"], path.name)
        for names in spool.groups():
            matches = sorted(filter(None, map(_NAME.fullmatch, names)), key=_age)
            yield from (_attempt(export, files) for files in _rounds(matches))


def _age(match: re.Match[str]) -> tuple[int, int, str]:
    return int(match["file"]), len(match["original"]), match["original"]


def _rounds(matches: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    """File ids grow with time, and a name that comes again starts the next attempt."""
    files: dict[str, re.Match[str]] = {}
    for match in matches:
        stem = re.sub(
            r"(-[0-9]+| ?\([0-9]+\))+$", "", PurePosixPath(match["original"]).stem
        ).lower()
        if stem in files:
            yield list(files.values())
            files = {}
        files[stem] = match
    yield list(files.values())


def _attempt(export: Export, files: list[re.Match[str]]) -> Attempt:
    last = files[-1]
    found = [
        upload
        for file in files
        for upload in uploads(export, export.root / file.string, _handed_in_as(file["original"]))
    ]
    person = Person(last["user"], last["name"] or "", last["user"])
    code = program(export, last.string, found)
    return Attempt(export.only_assignment, (person,), last.string, code, int(last["file"]))


def _handed_in_as(name: str) -> str:
    return re.sub(r"(?<=.)-[0-9]+(?=\.\w+$)", "", name)
