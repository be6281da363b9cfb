"""Moodle: `Full Name_ID_assignsubmission_file[_]`, as a folder or as a file name's prefix."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from unknot.importers.export import Export, entries
from unknot.importers.programs import program, uploads
from unknot.importers.records import Attempt, Person
from unknot.importers.spool import Spool

_NAME = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>[0-9]+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<original>.*))?",
    re.I,
)


def recognises(folder: Path) -> bool:
    return any(_NAME.fullmatch(path.name) for path in islice(entries(folder), 200))


def read(export: Export) -> Iterator[Attempt]:
    with Spool[str]() as spool:
        for path in export.entries(export.root):
            if not (match := _NAME.fullmatch(path.name)):
                export.skip(path, "not named as Moodle names a submission")
            elif match["plugin"].lower() != "file":
                export.skip(path, f"a submission of type {match['plugin']}, not a file")
            else:
                spool.add((match["name"], match["id"] or ""), path.name)
        for names in spool.groups():
            yield _attempt(export, list(filter(None, map(_NAME.fullmatch, sorted(names)))))


def _attempt(export: Export, matches: list[re.Match[str]]) -> Attempt:
    first = matches[0]
    name, number = first["name"], first["id"] or ""
    # Moodle's number differs from one assignment to the next, so the name is the identity.
    person = Person(name, name, number, namesakes=True)
    if name.lower() == "participant":  # anonymous marking
        person = Person(number, "", number)
    found = [
        upload
        for match in matches
        for upload in uploads(export, export.root / match.string, match["original"] or "")
    ]
    files = program(export, first.string, found)
    return Attempt(export.only_assignment, (person,), first.string, files)
