"""Gradescope: `submission_ID/` folders, and `submission_metadata.yml` with their authors."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from unknot.core.errors import InputError
from unknot.core.files import validated
from unknot.core.tables import is_rounded
from unknot.core.times import day_comes_first, parse_time
from unknot.importers.export import Export, find
from unknot.importers.formats import yaml_items
from unknot.importers.programs import handed_in, uploads
from unknot.importers.records import ImportedAttempt, Person
from unknot.importers.spool import Spool

_METADATA = "submission_metadata.yml"
NEEDS = f"it has no {_METADATA}"


class _Submitter(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    name: str = ""
    sid: str = ""
    email: str = ""


class _Submission(BaseModel):
    submitters: list[_Submitter] = Field(default_factory=list)
    created_at: str = ""
    history: list[object] = Field(default_factory=list)


def recognises(folder: Path) -> bool:
    return find(folder, _METADATA) is not None


def read(export: Export) -> Iterator[ImportedAttempt]:
    metadata = find(export.root, _METADATA) or export.root / _METADATA
    with Spool[_Submission]() as described, Spool[bool]() as present:
        for key, entry in _entries(export, metadata):
            if described.get(key):
                raise InputError(f"{metadata} describes {key} twice")
            described.add(key, entry)
        day_first = day_comes_first(entry.created_at for (entry,) in described.groups())
        for path in export.entries(export.root):
            present.add(path.name.lower(), True)
            if path != metadata:
                (entry,) = described.get(path.name.lower()) or [_Submission()]
                yield from _attempt(export, path, entry, day_first)
        for key in described.every_key():
            if not present.get(key):
                export.skip(key, f"in {_METADATA}, but its files are not in the export")


def _entries(export: Export, metadata: Path) -> Iterator[tuple[str, _Submission]]:
    earlier = 0
    for key, data in yaml_items(metadata):
        entry = validated(_Submission, data, f"{metadata}, {key}")
        earlier += len(entry.history)
        yield key, entry.model_copy(update={"history": []})
    if earlier:
        export.note(metadata, f"earlier attempts that it lists without their files: {earlier}")


def _person(one: _Submitter, where: str) -> Person:
    # Gradescope always has an address, while an id may be added to the roster later.
    if is_rounded(one.sid) and not one.email:
        raise InputError(
            f"{where}: the id {one.sid} was rounded by a spreadsheet and there is no address, so "
            "students cannot be told apart; correct Gradescope's roster and export again"
        )
    sid = "" if is_rounded(one.sid) else one.sid
    return Person(one.email.lower() or sid or one.name, one.name, sid, one.email)


def _attempt(
    export: Export, path: Path, entry: _Submission, day_first: bool | None
) -> Iterator[ImportedAttempt]:
    where, when = f"{_METADATA}, {path.name}", None
    people = tuple(person for one in entry.submitters if (person := _person(one, where)).identity)
    if not people:
        export.skip(path, f"{_METADATA} names no submitter for it")
        return
    if entry.created_at:
        when = parse_time(entry.created_at, f"{where}: created_at", day_first=day_first).timestamp()
    files, places = handed_in(export, path, uploads(export, path))
    yield ImportedAttempt(export.only_assignment, people, path.name, files, when, path.name, places)
