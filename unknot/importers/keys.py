"""The private folder beside a course: the key, the map to real names and the attempts' order."""

import csv
import fcntl
import hmac
import json
import os
import re
import secrets
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Literal

from pydantic import BaseModel, Field

from unknot.core.errors import InputError
from unknot.core.limits import KIB
from unknot.core.source import read_bytes
from unknot.importers.formats import parse_json, validated
from unknot.importers.history import Entry
from unknot.importers.names import fold, spellings
from unknot.importers.records import Person

FORMAT_VERSION = 1

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS people (pseudonym, layout, identity, name, number, email,
    PRIMARY KEY (pseudonym, identity)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS spellings (spelling PRIMARY KEY, pseudonym) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS namesakes (assignment, identity, number,
    PRIMARY KEY (assignment, identity)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS histories (assignment, pseudonym, entries,
    PRIMARY KEY (assignment, pseudonym));
PRAGMA user_version = {FORMAT_VERSION};
"""


class _KeyFile(BaseModel):
    version: Literal[1]
    key: str = Field(pattern="^[0-9a-f]{64}$")


class Keys:
    """Nothing is kept until `save`."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self.map = folder / "map.csv"
        self.scratch = folder / "unpacked"
        self._file = folder / "key.json"
        self._db = db
        self._key = secrets.token_hex(32)
        if self._file.exists():
            data = parse_json(read_bytes(self._file, KIB), self._file)
            self._key = validated(_KeyFile, data, self._file).key

    @property
    def key_id(self) -> str:
        """Tells keys apart and gives none away."""
        return self._sign("key id")[:16]

    def enrol(self, layout: str, assignment: str, people: Sequence[Person]) -> str:
        """The pseudonym of a student or a team."""
        identities = [self._identity(assignment, person) for person in people]
        pseudonym = "s" + self._sign(layout, *sorted(identities))[:12]
        for identity, person in zip(identities, people, strict=True):
            row = (pseudonym, layout, identity, person.name, person.number, person.email)
            cells = [_storable(cell) for cell in row]
            self._db.execute("REPLACE INTO people VALUES (?, ?, ?, ?, ?, ?)", cells)
            known = ((spelling, pseudonym) for spelling in spellings(person))
            self._db.executemany("INSERT OR IGNORE INTO spellings VALUES (?, ?)", known)
        return pseudonym

    def roster(self, words: Sequence[str]) -> dict[str, str]:
        query = (
            "SELECT spelling, pseudonym FROM json_each(?) CROSS JOIN spellings ON spelling=value"
        )
        return dict(self._db.execute(query, (json.dumps(words),)))

    def history(self, assignment: str, pseudonym: str) -> list[Entry]:
        query = "SELECT entries FROM histories WHERE assignment = ? AND pseudonym = ?"
        row = self._db.execute(query, (assignment, pseudonym)).fetchone()
        return [Entry(*entry) for entry in json.loads(row[0])] if row else []

    def record(self, assignment: str, pseudonym: str, entries: Sequence[Entry]) -> None:
        row = (assignment, pseudonym, json.dumps(entries))
        self._db.execute("REPLACE INTO histories VALUES (?, ?, ?)", row)

    def save(self) -> None:
        if not self._file.exists():
            with _private(self._file, "utf-8") as file:
                json.dump({"version": FORMAT_VERSION, "key": self._key}, file)
        self._db.commit()
        rows = self._db.execute("SELECT pseudonym, name, number, email, layout FROM people")
        with _private(self.map, "utf-8-sig") as file:  # Excel needs the mark to read UTF-8
            writer = csv.writer(file, quoting=csv.QUOTE_ALL)
            writer.writerow(("pseudonym", "name", "id", "email", "layout", "format_version"))
            writer.writerows((*map(_as_text, row), FORMAT_VERSION) for row in rows)

    def _identity(self, assignment: str, person: Person) -> str:
        if not person.namesakes:
            return person.identity
        name = fold(person.identity)
        query = (
            "INSERT INTO namesakes VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET number = number RETURNING number"
        )
        ((first,),) = self._db.execute(query, (assignment, name, person.number)).fetchall()
        return name if first == person.number else f"{name} {person.number}"

    def _sign(self, *parts: str) -> str:
        return hmac.digest(bytes.fromhex(self._key), json.dumps(parts).encode(), "sha256").hex()


@contextmanager
def open_keys(folder: Path) -> Iterator[Keys]:
    """Holds the folder for one import. One that never got a key is removed again."""
    _claim(folder)
    ledger = folder / "ledger.sqlite"
    with closing(os.fdopen(os.open(folder / "lock", os.O_CREAT | os.O_WRONLY, 0o600), "w")) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise InputError(f"another import is using {folder}; wait for it to end") from error
        try:
            ledger.touch(0o600)
            with closing(sqlite3.connect(ledger)) as db:
                if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                    raise InputError(f"{ledger} was written by a newer version of Unknot")
                db.executescript(_SCHEMA)
                keys = Keys(folder, db)
                shutil.rmtree(keys.scratch, ignore_errors=True)  # left by a killed import
                keys.scratch.mkdir(0o700)
                yield keys
        finally:
            used = (folder / "key.json").exists() or (folder / "map.csv").exists()
            shutil.rmtree(folder / "unpacked" if used else folder, ignore_errors=True)


def _claim(folder: Path) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    ours = re.compile(r"lock|unpacked|ledger\.sqlite.*|key\.json.*|map\.csv.*")
    names = [path.name for path in folder.iterdir()]
    if "key.json" not in names and not all(map(ours.fullmatch, names)):
        raise InputError(f"{folder} holds other files and no key.json; name a new folder in --keys")
    folder.chmod(0o700)


@contextmanager
def _private(path: Path, encoding: str) -> Iterator[IO[str]]:
    partial = path.with_name(path.name + ".partial")
    partial.touch(0o600)
    with partial.open("w", encoding=encoding, newline="") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _as_text(cell: str) -> str:
    """A spreadsheet would run these as formulas, or round them as numbers."""
    return f"'{cell}" if re.match(r"\s*[-=+@＝＋－＠]|[\t\r]|0\d+$|\d{16,}$", cell) else cell
