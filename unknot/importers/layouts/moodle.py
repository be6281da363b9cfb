"""Moodle: `Full Name_ID_assignsubmission_file[_]`, as a folder or as a file name's prefix."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from unknot.core.errors import InputError
from unknot.importers.export import Export, some_entries
from unknot.importers.names import fold
from unknot.importers.programs import handed_in, uploads
from unknot.importers.records import ImportedAttempt, Person
from unknot.importers.spool import Spool
from unknot.importers.worksheets import read_worksheet

_NAME = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>[0-9]+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<original>.*))?",
    re.I,
)


def recognises(folder: Path) -> bool:
    return any(_NAME.fullmatch(path.name) for path in some_entries(folder))


def read(export: Export) -> Iterator[ImportedAttempt]:
    participants: dict[str, tuple[str, str]] = {}
    tables = []
    with Spool[str]() as spool:
        for path in export.entries(export.root):
            match = _NAME.fullmatch(path.name)
            if not match and path.suffix.lower() == ".csv":
                tables.append(path)
            elif not match:
                export.skip(path, "not named as Moodle names a submission")
            else:
                participants[match["id"] or match["name"]] = match["name"], ""
                if match["plugin"].lower() == "file":
                    spool.add((match["name"], match["id"] or ""), path.name)
                else:
                    export.skip(path, f"a submission of type {match['plugin']}, not a file")
        for path in tables:
            participants |= _worksheet(export, path, participants)
        holders = Counter(fold(name) for name, _ in participants.values())
        for names in spool.groups():
            matches = list(filter(None, map(_NAME.fullmatch, sorted(names))))
            name, number = matches[0]["name"], matches[0]["id"] or ""
            # Moodle's number differs from one assignment to the next, so the name is the identity.
            listed_as, email = participants[number or name]
            shared = holders[fold(listed_as)] > 1
            person = Person(name, name, number, email, by_name=True, has_namesake=shared)
            if name.lower() == "participant":  # anonymous marking
                person = Person(number, "", number)
            yield _attempt(export, person, matches)


def _worksheet(
    export: Export, path: Path, participants: Mapping[str, tuple[str, str]]
) -> dict[str, tuple[str, str]]:
    """The name and address of each participant number, from Moodle's grading worksheet."""
    try:
        sheet = read_worksheet(path)
    except InputError as error:
        export.skip(path, f"not Moodle's grading worksheet: {error}")
        return {}
    found = sheet.rows_of([(name, number) for number, (name, _) in participants.items()])
    if any(sheet.number(row) != number for (_, number), rows in found.items() for row in rows):
        return {}  # the folders are those of teams, and their numbers are not participants'
    listed = {sheet.number(row): (sheet.name(row), sheet.email(row)) for row in sheet.rows}
    if listed.keys().isdisjoint(participants):
        export.skip(path, "the worksheet of another assignment: it lists none of these numbers")
        return {}
    return listed


def participant_in(folder: str) -> tuple[str, str]:
    """The name and the number in the name of a submission's folder."""
    found = _NAME.fullmatch(folder)
    return (found["name"], found["id"] or "") if found else (folder, "")


def _attempt(export: Export, person: Person, matches: list[re.Match[str]]) -> ImportedAttempt:
    found = [
        upload
        for match in matches
        for upload in uploads(export, export.root / match.string, match["original"] or "")
    ]
    origin = matches[0].string
    files, places = handed_in(export, origin, found)
    folder = origin.removesuffix(matches[0]["original"] or "")
    return ImportedAttempt(export.only_assignment, (person,), origin, files, None, folder, places)
