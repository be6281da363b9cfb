"""What imports remember: who is behind each pseudonym, their attempts' order, who was deleted."""

import hmac
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from unknot.importers.history import HistoryEntry
from unknot.importers.names import fold, spellings
from unknot.importers.receipts import Receipt
from unknot.importers.records import Person

FORMAT_VERSION = 2
"""Version 1 has no `receipts`, so the Unknot that wrote it would not delete a student's."""
NO_PSEUDONYM = "s" + "0" * 12
"""Stands in programs for the name of somebody who was deleted."""

# `namesakes` says which number held a name by itself in an assignment. `erased` has keyed hashes.
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS people (pseudonym, layout, identity, name, number, email,
    PRIMARY KEY (pseudonym, identity)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS spellings (spelling PRIMARY KEY, pseudonym) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS namesakes (assignment, identity, number,
    PRIMARY KEY (assignment, identity)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS histories (assignment, pseudonym, entries,
    PRIMARY KEY (assignment, pseudonym));
CREATE TABLE IF NOT EXISTS receipts (assignment, pseudonym, receipt,
    PRIMARY KEY (assignment, pseudonym));
CREATE TABLE IF NOT EXISTS erased (hash PRIMARY KEY) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS people_by_identity ON people (layout, identity);
CREATE INDEX IF NOT EXISTS namesakes_by_identity ON namesakes (identity);
PRAGMA user_version = {FORMAT_VERSION};
PRAGMA secure_delete = ON;
"""
ROSTER = "SELECT spelling, pseudonym FROM json_each(?) CROSS JOIN spellings ON spelling = value"
_ENROL = """
INSERT INTO people VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (pseudonym, identity) DO UPDATE SET
    name = coalesce(nullif(excluded.name, ''), name),
    number = coalesce(nullif(excluded.number, ''), number),
    email = coalesce(nullif(excluded.email, ''), email)
"""


class ImportLedger:
    """Nothing is kept until `commit`. `peers/identities.py` reads the table `people` too."""

    def __init__(self, db: sqlite3.Connection, key: str) -> None:
        db.executescript(SCHEMA)
        self._db = db
        self._key = bytes.fromhex(key)
        self._erased = {hashed for (hashed,) in db.execute("SELECT hash FROM erased")}

    @property
    def key_id(self) -> str:
        """Tells keys apart and gives none away."""
        return self._sign("key id")[:16]

    def enrol(self, layout: str, assignment: str, people: Sequence[Person]) -> str | None:
        """The pseudonym of a student or a team. None if one of `people` was deleted."""
        people = [self._identified(layout, assignment, person) for person in people]
        if any(self._was_erased(layout, person) for person in people):
            self._erased.update(self._spelling_hashes(people))
            return None
        pseudonym = "s" + self._sign(layout, *sorted(person.identity for person in people))[:12]
        for person in people:
            row = (pseudonym, layout, person.identity, person.name, person.number, person.email)
            self._db.execute(_ENROL, [_storable(cell) for cell in row])
            known = ((spelling, pseudonym) for spelling in spellings(person))
            self._db.executemany("INSERT OR IGNORE INTO spellings VALUES (?, ?)", known)
            if person.by_name and " " not in person.identity:
                holder = (assignment, person.identity, person.number)
                self._db.execute("INSERT OR IGNORE INTO namesakes VALUES (?, ?, ?)", holder)
        return pseudonym

    def people(self) -> Iterator[tuple[str, ...]]:
        return self._db.execute("SELECT pseudonym, name, number, email, layout FROM people")

    def roster(self, words: Sequence[str]) -> dict[str, str]:
        """The pseudonyms of those whose name or id is spelled as one of `words`."""
        erased = {word: NO_PSEUDONYM for word in words if self._has_hash("spelling", word)}
        return erased | dict(self._db.execute(ROSTER, (json.dumps(words),)))

    def history(self, assignment: str, pseudonym: str) -> list[HistoryEntry]:
        query = "SELECT entries FROM histories WHERE assignment = ? AND pseudonym = ?"
        row = self._db.execute(query, (assignment, pseudonym)).fetchone()
        return [HistoryEntry(*entry) for entry in json.loads(row[0])] if row else []

    def record(self, assignment: str, pseudonym: str, entries: Sequence[HistoryEntry]) -> None:
        row = (assignment, pseudonym, json.dumps(entries))
        self._db.execute("REPLACE INTO histories VALUES (?, ?, ?)", row)

    def keep_receipt(self, assignment: str, pseudonym: str, receipt: Receipt) -> bool:
        """Whether it is the author's first for this assignment."""
        query = "SELECT 1 FROM receipts WHERE assignment = ? AND pseudonym = ?"
        is_first = not self._db.execute(query, (assignment, pseudonym)).fetchone()
        row = (assignment, pseudonym, receipt.as_json())
        self._db.execute("REPLACE INTO receipts VALUES (?, ?, ?)", row)
        return is_first

    def commit(self) -> None:
        self._db.commit()

    def erase(self, people: Iterable[tuple[str, str]], ids: Iterable[str]) -> None:
        """Replaces these people, by layout and identity, and their teams with keyed hashes."""
        hashes = {self._sign("erased", "id", one.strip().casefold()) for one in ids if one.strip()}
        for layout, identity in people:
            hashes.add(self._sign("erased", "person", layout, identity))
            hashes.add(self._sign("erased", "name", layout, identity.partition(" ")[0]))
            query = "SELECT pseudonym FROM people WHERE layout = ? AND identity = ?"
            for (pseudonym,) in self._db.execute(query, (layout, identity)).fetchall():
                hashes.update(self._delete(pseudonym))
        self._db.execute(
            "DELETE FROM namesakes WHERE identity NOT IN (SELECT identity FROM people)"
        )
        self._db.executemany("INSERT OR IGNORE INTO erased VALUES (?)", zip(hashes))
        self._db.commit()
        self._db.execute("VACUUM")  # pages that were freed earlier still hold their rows

    def _delete(self, pseudonym: str) -> list[str]:
        """Returns the hashes of its spellings, so that they still leave classmates' comments."""
        query = "SELECT spelling FROM spellings WHERE pseudonym = ?"
        rows = self._db.execute(query, (pseudonym,)).fetchall()
        for table in ("people", "histories", "receipts", "spellings"):
            self._db.execute(f"DELETE FROM {table} WHERE pseudonym = ?", (pseudonym,))
        return [self._sign("erased", "spelling", spelling) for (spelling,) in rows]

    def _identified(self, layout: str, assignment: str, person: Person) -> Person:
        """A name is one person in all assignments, until something shows that two have it.

        From then on the identity is the name and the number, which holds for one assignment only,
        unless an address links it to an earlier one.
        """
        if not person.by_name:
            return person
        name = fold(person.identity)
        query = "SELECT assignment, number FROM namesakes WHERE identity = ?"
        holders = dict(self._db.execute(query, (name,)))
        query = (
            "SELECT identity, name, email FROM people WHERE layout = ? AND identity BETWEEN ? AND ?"
        )
        known = self._db.execute(query, (layout, name, f"{name} ~")).fetchall()
        numbered = f"{name} {person.number}"
        if person.number in holders.values():
            return replace(person, identity=name)
        for identity, _, email in known:
            if identity == numbered or (email and email == person.email):
                return replace(person, identity=identity)
        shared = (
            person.has_namesake
            or assignment in holders
            or self._has_hash("name", layout, name)
            or any(identity != name or _is_other(person, *rest) for identity, *rest in known)
        )
        return replace(person, identity=numbered if shared else name)

    def _was_erased(self, layout: str, person: Person) -> bool:
        ids = [person.email] if person.by_name else [person.email, person.identity, person.number]
        if any(self._has_hash("id", one.casefold()) for one in ids):
            return True
        if person.by_name and self._has_hash("name", layout, person.identity.partition(" ")[0]):
            query = "SELECT 1 FROM people WHERE layout = ? AND identity = ?"
            return not self._db.execute(query, (layout, person.identity)).fetchone()
        return self._has_hash("person", layout, _storable(person.identity))

    def _spelling_hashes(self, people: Sequence[Person]) -> Iterator[str]:
        return (self._sign("erased", "spelling", one) for p in people for one in spellings(p))

    def _has_hash(self, *parts: str) -> bool:
        return bool(self._erased) and self._sign("erased", *parts) in self._erased

    def _sign(self, *parts: str) -> str:
        return hmac.digest(self._key, json.dumps(parts).encode(), "sha256").hex()


def _is_other(person: Person, name: str, email: str) -> bool:
    """Anne Bell and Ann Ebell have the same letters, and are two people."""
    words = [list(map(fold, re.split(r"[\s_-]+", one))) for one in (_storable(person.name), name)]
    return words[0] != words[1] or bool(email and person.email)


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
