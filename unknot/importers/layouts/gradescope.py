"""Gradescope: `submission_ID/` folders, and `submission_metadata.yml` with their authors."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from unknot.core.errors import InputError
from unknot.importers.export import Export, find
from unknot.importers.formats import timestamp, validated, yaml_items
from unknot.importers.programs import program, uploads
from unknot.importers.records import Attempt, Person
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


def read(export: Export) -> Iterator[Attempt]:
    metadata = find(export.root, _METADATA) or export.root / _METADATA
    with Spool[tuple[tuple[Person, ...], float | None]]() as described, Spool[bool]() as present:
        earlier = 0
        for key, data in yaml_items(metadata):
            entry = validated(_Submission, data, f"{metadata}, {key}")
            if described.get(key):
                raise InputError(f"{metadata} describes {key} twice")
            where = f"{metadata}, {key}: created_at"
            when = timestamp(entry.created_at, where) if entry.created_at else None
            described.add(key, (_people(entry), when))
            earlier += len(entry.history)
        for path in export.entries(export.root):
            present.add(path.name.lower(), True)
            if path != metadata:
                yield from _attempt(export, path, described.get(path.name.lower()))
        for key in described.every_key():
            if not present.get(key):
                export.skip(key, f"in {_METADATA}, but its files are not in the export")
    if earlier:
        export.note(metadata, f"earlier attempts that it lists without their files: {earlier}")


def _people(entry: _Submission) -> tuple[Person, ...]:
    # Gradescope always has an address, while an id may be added to the roster later.
    people = (
        Person(one.email.lower() or one.sid or one.name, one.name, one.sid, one.email)
        for one in entry.submitters
    )
    return tuple(person for person in people if person.identity)


def _attempt(
    export: Export, path: Path, described: list[tuple[tuple[Person, ...], float | None]]
) -> Iterator[Attempt]:
    people, when = described[0] if described else ((), None)
    if not people:
        export.skip(path, f"{_METADATA} names no submitter for it")
        return
    files = program(export, path, uploads(export, path))
    yield Attempt(export.only_assignment, people, path.name, files, when)
