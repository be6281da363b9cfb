"""The private databases in a course's `.feedback` folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.writing import private_folder, write_file

FOLDER = ".feedback"
_WAIT_SECONDS = 60


@dataclass(frozen=True)
class CourseDatabase:
    """Safe across threads and processes. It keeps no write-ahead log, which NFS cannot share."""

    name: str
    version: int
    schema: str

    def path(self, course: Path) -> Path:
        return course / FOLDER / self.name

    @contextmanager
    def reading(self, course: Path) -> Iterator[sqlite3.Connection]:
        """One that does not exist reads as empty. One that cannot be read is an error."""
        with self._faults_named(course):
            if self.path(course).exists():
                with self._connected(course) as db:
                    if self._version(db, course):
                        yield db
                        return
            with closing(sqlite3.connect(":memory:")) as empty:
                empty.executescript(self.schema)
                yield empty

    @contextmanager
    def writing(self, course: Path) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        with self._faults_named(course):
            if not self.path(course).exists():
                write_file(private_folder(course / FOLDER) / ".gitignore", "*\n")
                self.path(course).touch(0o600)
            with self._connected(course) as db:
                if not self._version(db, course):
                    versioned = f"{self.schema}; PRAGMA user_version = {self.version}"
                    db.executescript(f"BEGIN IMMEDIATE; {versioned}; COMMIT")
                db.execute("PRAGMA secure_delete = ON")
                with db:
                    db.execute("BEGIN IMMEDIATE")
                    yield db

    def _connected(self, course: Path) -> closing[sqlite3.Connection]:
        address = f"{self.path(course).resolve().as_uri()}?mode=rw"
        return closing(sqlite3.connect(address, _WAIT_SECONDS, uri=True))

    def _version(self, db: sqlite3.Connection, course: Path) -> int:
        found: int = db.execute("PRAGMA user_version").fetchone()[0]
        if found > self.version:
            raise InputError(f"{self.path(course)} was written by a newer version of Unknot")
        return found

    @contextmanager
    def _faults_named(self, course: Path) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot use {self.path(course)}: {error}") from error
