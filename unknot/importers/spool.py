"""Grouping on disk, so that memory does not grow with the export."""

import json
import pickle
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from typing import Generic, Self, TypeVar

T = TypeVar("T")


class Spool(Generic[T]):
    """Values by key. SQLite unlinks the file as it opens it, so a kill leaves no names behind."""

    def __enter__(self) -> Self:
        self._db = sqlite3.connect("")
        self._db.executescript("CREATE TABLE spool (key, value); CREATE INDEX keys ON spool (key)")
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def add(self, key: str | tuple[str, ...], value: T) -> None:
        self._db.execute("INSERT INTO spool VALUES (?, ?)", (json.dumps(key), pickle.dumps(value)))

    def get(self, key: str) -> list[T]:
        query = "SELECT value FROM spool WHERE key = ? ORDER BY rowid"
        return [pickle.loads(value) for (value,) in self._db.execute(query, (json.dumps(key),))]

    def groups(self) -> Iterator[list[T]]:
        """Each key's values, in the order that they were added."""
        rows = self._db.execute("SELECT key, value FROM spool ORDER BY key, rowid")
        for _, group in groupby(rows, key=lambda row: row[0]):
            yield [pickle.loads(value) for _, value in group]

    def every_key(self) -> Iterator[str]:
        for (key,) in self._db.execute("SELECT DISTINCT key FROM spool"):
            yield json.loads(key)
