"""Reading a course's import keys without changing them, or waiting for an import."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from unknot.core.errors import InputError
from unknot.importers.export import folder_name
from unknot.importers.ledger import FORMAT_VERSION, ROSTER, SCHEMA
from unknot.importers.receipts import Receipt
from unknot.importers.records import Person
from unknot.peers.identities import keys_folder, plain


class ImportLookup:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def people(self, pseudonym: str) -> list[Person]:
        """One student, or the members of a team. None for a folder that no import made."""
        query = "SELECT identity, name, number, email FROM people WHERE pseudonym = ?"
        return [Person(*row) for row in self._db.execute(query, (plain(pseudonym),))]

    def roster(self, words: Sequence[str]) -> dict[str, str]:
        """The pseudonyms of those whose name or id is spelled as one of `words`."""
        return dict(self._db.execute(ROSTER, (json.dumps(words),)))

    def receipt(self, assignment: str, pseudonym: str) -> Receipt | None:
        if not self._db.execute("SELECT 1 FROM sqlite_master WHERE name = 'receipts'").fetchone():
            return None
        query = "SELECT receipt FROM receipts WHERE assignment = ? AND pseudonym = ?"
        found = self._db.execute(query, (folder_name(assignment), plain(pseudonym))).fetchone()
        return Receipt.from_json(found[0]) if found else None

    def layout(self, pseudonym: str) -> str | None:
        query = "SELECT layout FROM people WHERE pseudonym = ?"
        return next((name for (name,) in self._db.execute(query, (plain(pseudonym),))), None)

    def assignments(self) -> list[str]:
        """In the order in which they were imported."""
        query = "SELECT assignment FROM histories GROUP BY assignment ORDER BY min(rowid)"
        return [name for (name,) in self._db.execute(query)]


@contextmanager
def open_lookup(course: Path) -> Iterator[ImportLookup]:
    """It knows nobody if the course has no keys at hand."""
    folder = keys_folder(course)
    ledger = folder / "ledger.sqlite" if folder else None
    address = f"{ledger.as_uri()}?mode=ro" if ledger and ledger.is_file() else ":memory:"
    try:
        with closing(sqlite3.connect(address, 60, uri=True)) as db:
            if address == ":memory:":
                db.executescript(SCHEMA)
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise InputError(f"{ledger} was written by a newer version of Unknot")
            yield ImportLookup(db)
    except sqlite3.Error as error:
        raise InputError(f"cannot read {ledger}: {error}") from error
