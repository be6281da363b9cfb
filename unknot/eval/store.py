"""What a run has done so far: one SQLite file, changed a whole task at a time."""

import fcntl
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from unknot.core.errors import InputError
from unknot.engine.base import Finish, Sample
from unknot.eval.tasks import Kept, Outcome, Stage

FILE_NAME = "run.sqlite"
FORMAT_VERSION = 1
# No write-ahead log: a cluster's shared file system may not support one.
_SCHEMA = """
PRAGMA journal_mode = TRUNCATE;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS terms (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS outcomes (key TEXT PRIMARY KEY, error TEXT NOT NULL, row TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS samples (
    program TEXT, request TEXT, samples TEXT NOT NULL, PRIMARY KEY (program, request)
);
"""


class Store:
    """For one thread."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self._folder, self._db = folder, database

    def terms(self, schema: str = "main") -> dict[str, Any]:
        rows = self._db.execute(f"SELECT name, value FROM {schema}.terms")
        return {name: json.loads(value) for name, value in rows}

    def begin(self, terms: Mapping[str, object]) -> None:
        """Until more than verdicts are stored, other terms are welcome: a flag may be mistyped."""
        work = (
            "SELECT 1 FROM samples UNION ALL "
            f"SELECT 1 FROM outcomes WHERE row != 'null' AND key NOT LIKE '{Stage.SCREEN}%' LIMIT 1"
        )
        if not self._db.execute(work).fetchall():
            self._db.execute("DELETE FROM terms WHERE name != 'format'")
        self.hold_to(terms)

    def hold_to(self, terms: Mapping[str, object]) -> None:
        """Records what the run is made under, or refuses if it was begun under something else."""
        if changes := _changes(self.terms(), terms):
            raise InputError(
                f"{self._folder} holds a run with other settings ({changes}); "
                "give those again, or name another folder with -o"
            )
        with self._db:
            rows = [(name, json.dumps(value)) for name, value in terms.items()]
            self._db.executemany("REPLACE INTO terms VALUES (?, ?)", rows)

    def done(self, key: str) -> bool:
        query = "SELECT 1 FROM outcomes WHERE key = ? AND error = '\"\"'"
        return bool(self._db.execute(query, (key,)).fetchall())

    def outcome(self, key: str) -> Outcome | None:
        found = self._db.execute("SELECT row, error FROM outcomes WHERE key = ?", (key,)).fetchone()
        return Outcome(json.loads(found[0]), error=json.loads(found[1])) if found else None

    def kept(self, program: str) -> Kept:
        rows = self._db.execute("SELECT request, samples FROM samples WHERE program = ?", [program])
        return {
            request: [Sample(each["text"], Finish(each["finish"])) for each in json.loads(samples)]
            for request, samples in rows
        }

    def put(self, key: str, program: str, outcome: Outcome) -> None:
        drawn = [
            (program, request, json.dumps([asdict(each) for each in samples]))
            for request, samples in outcome.drawn.items()
        ]
        row = (key, json.dumps(outcome.error), json.dumps(outcome.row))
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO samples VALUES (?, ?, ?)", drawn)
            self._db.execute("REPLACE INTO outcomes VALUES (?, ?, ?)", row)

    def forget_outcomes(self) -> None:
        with self._db:
            self._db.execute("DELETE FROM outcomes")

    def merge(self, folder: Path) -> None:
        """Takes in the work of another run that was made under the same terms."""
        if not (path := folder / FILE_NAME).is_file():
            raise InputError(f"{folder} holds no run to merge")
        if path.samefile(self._folder / FILE_NAME):
            return
        self._db.execute("ATTACH ? AS other", (f"{path.resolve().as_uri()}?mode=ro",))
        if changes := _changes(self.terms("other"), self.terms()):
            raise InputError(f"cannot merge {folder}, a run with other settings ({changes})")
        with self._db:
            for table in ("terms", "samples"):
                self._db.execute(f"INSERT OR IGNORE INTO {table} SELECT * FROM other.{table}")
            self._db.execute("DELETE FROM outcomes WHERE error != '\"\"'")
            self._db.execute("INSERT OR IGNORE INTO outcomes SELECT * FROM other.outcomes")
        self._db.execute("DETACH other")


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Holds the folder against a second run until this process ends, however it ends."""
    path = folder / FILE_NAME
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds students' code
        with (folder / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with closing(sqlite3.connect(path.resolve().as_uri(), uri=True)) as database:
                database.executescript(_SCHEMA)
                store = Store(folder, database)
                store.hold_to({"format": FORMAT_VERSION})
                yield store
    except BlockingIOError as error:
        raise InputError(f"another `unknot eval` is writing to {folder}") from error
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"cannot keep the run in {folder}: {error}") from error


def _changes(old: Mapping[str, object], new: Mapping[str, object]) -> str:
    differing = (name for name in new if name in old and old[name] != new[name])
    return "; ".join(f"{n} was {json.dumps(old[n])}, not {json.dumps(new[n])}" for n in differing)
