"""What a run has done so far: one SQLite file, changed a whole task at a time."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from unknot.core.errors import InputError
from unknot.core.writing import locked
from unknot.engine.base import Finish, Sample
from unknot.eval.tasks import EvalStage, StoredSamples, WorkResult

FILE_NAME = "run.sqlite"
FORMAT_VERSION = 1
# No write-ahead log: a cluster's shared file system may not support one.
_SCHEMA = """
PRAGMA journal_mode = TRUNCATE;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS terms (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS outcomes (key TEXT PRIMARY KEY, error TEXT NOT NULL, row TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS samples (
    program TEXT, request TEXT, samples TEXT NOT NULL, PRIMARY KEY (program, request)
);
CREATE TABLE IF NOT EXISTS plan (id INTEGER PRIMARY KEY, value TEXT NOT NULL);
"""


class RunStore:
    """For one thread."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self._folder, self._db = folder, database

    def terms(self, schema: str = "main") -> dict[str, Any]:
        rows = self._db.execute(f"SELECT name, value FROM {schema}.terms")
        return {name: json.loads(value) for name, value in rows}

    def begin(self, terms: Mapping[str, object]) -> None:
        """Until more than verdicts are stored, other terms are welcome: a flag may be mistyped."""
        answers = "SELECT 1 FROM outcomes WHERE row != 'null' AND key NOT LIKE ?"
        work = f"SELECT 1 FROM samples UNION ALL {answers} LIMIT 1"
        if not self._db.execute(work, [f"{EvalStage.SCREEN}%"]).fetchall():
            self._db.execute("DELETE FROM terms WHERE name != 'format'")
        self.hold_to(terms)

    def hold_to(self, terms: Mapping[str, object]) -> None:
        """Records what the run is made under, or refuses if it was begun under something else."""
        if changes := changed_terms(self.terms(), terms):
            raise InputError(
                f"{self._folder} holds a run with other settings ({changes}); "
                "give those again, or name another folder with -o"
            )
        with self._db:
            rows = [(name, json.dumps(value)) for name, value in terms.items()]
            self._db.executemany("REPLACE INTO terms VALUES (?, ?)", rows)

    def plan(self) -> Any:
        """None for a run that was made before plans were stored."""
        found = self._db.execute("SELECT value FROM plan").fetchone()
        return json.loads(found[0]) if found else None

    def save_plan(self, plan: object) -> None:
        with self._db:
            self._db.execute("REPLACE INTO plan VALUES (1, ?)", [json.dumps(plan)])

    def done(self, key: str) -> bool:
        query = "SELECT 1 FROM outcomes WHERE key = ? AND error = '\"\"'"
        return bool(self._db.execute(query, (key,)).fetchall())

    def outcome(self, key: str) -> WorkResult | None:
        found = self._db.execute("SELECT row, error FROM outcomes WHERE key = ?", (key,)).fetchone()
        return WorkResult(json.loads(found[0]), error=json.loads(found[1])) if found else None

    def row(self, key: str) -> dict[str, Any] | None:
        return outcome.row if (outcome := self.outcome(key)) else None

    def samples(self, program: str) -> StoredSamples:
        rows = self._db.execute("SELECT request, samples FROM samples WHERE program = ?", [program])
        return {
            request: [Sample(each["text"], Finish(each["finish"])) for each in json.loads(samples)]
            for request, samples in rows
        }

    def put(self, key: str, program: str, outcome: WorkResult) -> None:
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

    def keep_only(self, keys: Collection[str], programs: Collection[str]) -> None:
        """Deletes every other outcome, and every other program's samples, from the file's pages."""
        delete = "DELETE FROM {} WHERE {} NOT IN (SELECT value FROM json_each(?))"
        with self._db:
            self._db.execute(delete.format("outcomes", "key"), [json.dumps([*keys])])
            self._db.execute(delete.format("samples", "program"), [json.dumps([*programs])])
        self._db.execute("VACUUM")

    def merge(self, folder: Path) -> None:
        """Takes in the work of another run that was made under the same terms."""
        if not (path := folder / FILE_NAME).is_file():
            raise InputError(f"{folder} holds no run to merge")
        if path.samefile(self._folder / FILE_NAME):
            return
        self._db.execute("ATTACH ? AS other", (f"{path.resolve().as_uri()}?mode=ro",))
        if changes := changed_terms(self.terms("other"), self.terms()):
            raise InputError(f"cannot merge {folder}, a run with other settings ({changes})")
        with self._db:
            for table in ("terms", "samples"):
                self._db.execute(f"INSERT OR IGNORE INTO {table} SELECT * FROM other.{table}")
            self._db.execute("DELETE FROM outcomes WHERE error != '\"\"'")
            self._db.execute("INSERT OR IGNORE INTO outcomes SELECT * FROM other.outcomes")
        self._db.execute("DETACH other")


@contextmanager
def open_store(folder: Path) -> Iterator[RunStore]:
    """Holds the folder against a second run until this process ends, however it ends."""
    path = folder / FILE_NAME
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(folder / ".lock", f"another `unknot eval` is writing to {folder}"):
            path.touch(0o600)
            for file in folder.glob(f"{FILE_NAME}*"):  # with its journal; they hold students' code
                file.chmod(0o600)
            with closing(sqlite3.connect(path.resolve().as_uri(), uri=True)) as database:
                database.executescript(_SCHEMA)
                store = RunStore(folder, database)
                store.hold_to({"format": FORMAT_VERSION})
                yield store
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"cannot keep the run in {folder}: {error}") from error


@contextmanager
def scratch_store(folder: Path) -> Iterator[RunStore]:
    """In memory, for a caller that keeps the results itself. `folder` is named in errors."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(_SCHEMA)
        yield RunStore(folder, database)


@contextmanager
def read_store(folder: Path) -> Iterator[RunStore]:
    if not holds_run(folder):
        raise InputError(f"{folder} holds no run of `unknot eval`")
    try:
        address = f"{(folder / FILE_NAME).resolve().as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as database:
            yield RunStore(folder, database)
    except sqlite3.Error as error:
        raise InputError(f"cannot read the run in {folder}: {error}") from error


def holds_run(folder: Path) -> bool:
    """A database with no table yet is a run that was killed as it began."""
    address = f"{(folder / FILE_NAME).resolve().as_uri()}?mode=rw"  # a journal may need replaying
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            rows = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            return {name for (name,) in rows} <= {"terms", "outcomes", "samples", "plan"}
    except sqlite3.Error as error:
        if not (folder / FILE_NAME).is_file():
            return False
        raise InputError(f"cannot keep the run in {folder}: {error}") from error


def changed_terms(old: Mapping[str, object], new: Mapping[str, object]) -> str:
    if "sources" in old and "sources" in new and old.get("task") != new.get("task"):
        return "only one of the two has --repair"
    differing = (name for name in new if name in old and old[name] != new[name])
    return "; ".join(f"{n} was {json.dumps(old[n])}, not {json.dumps(new[n])}" for n in differing)
