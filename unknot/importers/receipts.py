"""How an author's latest attempt was handed in: what `unknot feedback` needs to send advice back.

A receipt holds real names, so it is kept in the keys' ledger and never in the course.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from unknot.importers.history import Merged, fingerprint
from unknot.importers.names import StudentNames
from unknot.importers.records import ImportedAttempt
from unknot.importers.scrub import new_file_names

LONE_FILE = ""
"""The name of an attempt's only file, which the course numbers."""


@dataclass(frozen=True)
class ReceivedFile:
    path: str
    """In the submission or the repository, with the suffix that it had."""
    origin: str
    """In the export."""
    text: str | None
    """The program with its names, one character a byte. None if the course has the same bytes."""

    @property
    def data(self) -> bytes | None:
        return None if self.text is None else self.text.encode("latin-1")


@dataclass(frozen=True)
class Receipt:
    layout: str
    address: str
    """The export's name for the submission: a folder, or a repository."""
    stored: str
    """The fingerprint of the attempt in the course."""
    files: Mapping[str, ReceivedFile]
    """By their names in the course's attempt."""

    @classmethod
    def from_json(cls, text: str) -> "Receipt":
        fields = json.loads(text)
        files = {name: ReceivedFile(**file) for name, file in fields.pop("files").items()}
        return cls(**fields, files=files)

    def as_json(self) -> str:
        return json.dumps(asdict(self))


def receipt_for(
    layout: str, merged: Merged, attempts: Sequence[ImportedAttempt], names: StudentNames
) -> Receipt | None:
    """None if the export lacks the author's latest attempt, or its layout has no way back."""
    imported = [pair for pair in zip(merged.entries, merged.programs, strict=True) if pair[0].given]
    if not imported:
        return None
    entry, stored = imported[-1]
    for attempt in reversed(attempts):
        is_then = attempt.when in (None, entry.when)
        if attempt.uploads and is_then and fingerprint(attempt.files) == entry.given:
            if len(stored) == 1:
                stored = {LONE_FILE: next(iter(stored.values()))}
            return Receipt(layout, attempt.address, entry.stored, _files(attempt, stored, names))
    return None


def _files(
    attempt: ImportedAttempt, stored: Mapping[str, bytes], names: StudentNames
) -> dict[str, ReceivedFile]:
    renamed, found = new_file_names(attempt.files, names), {}
    for given, data in attempt.files.items():
        name = renamed[given] if len(attempt.files) > 1 else LONE_FILE
        text = None if stored.get(name) == data else data.decode("latin-1")
        found[name] = ReceivedFile(*attempt.uploads[given], text)
    return found
