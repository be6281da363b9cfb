"""One zip with the database, the runs, the courses and the keys of their imports."""

import json
import os
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from alembic.migration import MigrationContext
from pydantic import BaseModel
from sqlalchemy import JSON, Connection, MetaData, Table, select

from unknot.core.errors import InputError
from unknot.core.json_lines import json_line
from unknot.core.writing import check_replaceable, locked, replacing
from unknot.course.folder import assignment_folders
from unknot.feedback.storage import FOLDER as FEEDBACK
from unknot.peers.identities import keys_folder
from unknot.serving.store.database import Database, ServerEvent
from unknot.serving.store.tables import users

MANIFEST = "backup.json"


class Manifest(BaseModel):
    version: Literal[1] = 1
    revision: str
    courses: tuple[str, ...]
    keys: tuple[str, ...] = ()
    """The courses whose import's keys it holds."""
    origin: float | None = None
    """The same in every backup of one database."""


def back_up(database: Database, courses: Mapping[str, Path], file: Path) -> Manifest:
    """Safe while servers run. `file` appears only once it is whole."""
    for folder in courses.values():
        assignment_folders(folder)
    keys = {name: found for name, folder in courses.items() if (found := keys_folder(folder))}
    folders = {f"courses/{name}": folder for name, folder in courses.items()}
    folders["runs"] = database.folder / "runs"
    if any(file.resolve().is_relative_to(f.resolve()) for f in (*folders.values(), *keys.values())):
        raise InputError(f"{file} is inside what is backed up; name another place")
    check_replaceable(file, lambda path: bool(_manifest_of(path)))
    if file.is_file() and file.stat().st_size:
        _check_nothing_is_lost(file, database, courses, keys)
    origin = database.marked(ServerEvent.FIRST_BACKUP) or database.mark(ServerEvent.FIRST_BACKUP)
    with (
        replacing(file, private=True) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        revision = _write_tables(database, archive)
        manifest = Manifest(revision=revision, courses=(*courses,), keys=(*keys,), origin=origin)
        archive.writestr(MANIFEST, manifest.model_dump_json())
        for name, folder in folders.items():
            _write_folder(folder, name, archive)
        for name, folder in keys.items():
            with locked(folder / "lock"):  # waits for an import to end
                _write_folder(folder, f"keys/{name}", archive)
    return manifest


def reflect_tables(connection: Connection) -> list[Table]:
    """As the database has them, which for an old backup is not as they are today."""
    found = MetaData()
    found.reflect(connection)
    for table in found.tables.values():
        for column in table.columns:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=True)
    return [table for table in found.sorted_tables if table.name != "alembic_version"]


def files_below(folder: Path) -> Iterator[Path]:
    for root, _, names in os.walk(folder, followlinks=True):
        yield from (path for name in names if (path := Path(root, name)).is_file())


def _manifest_of(file: Path) -> Manifest:
    try:
        with zipfile.ZipFile(file) as archive:
            return Manifest.model_validate_json(archive.read(MANIFEST))
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{file} is damaged") from error


def _check_nothing_is_lost(
    file: Path, database: Database, courses: Mapping[str, Path], keys: Mapping[str, Path]
) -> None:
    """A backup replaces only one of the same database, with no course that it lacks itself."""
    old = _manifest_of(file)
    if not _is_of(database, old, file):
        lost = f"another database than the one in use (server.data_dir is {database.folder})"
    elif missing := set(old.courses) - set(courses):
        lost = f"the course {min(missing)}, which no --course names"
    elif missing := {name for name in old.courses if not assignment_folders(courses[name])}:
        lost = f"the course {min(missing)}, whose folder is now empty"
    elif missing := set(old.keys) - set(keys):
        lost = f"the import's keys of {min(missing)}, which are no longer found"
    else:
        return
    raise InputError(f"{file} holds {lost}, so it is left as it is; choose another name")


def _is_of(database: Database, old: Manifest, file: Path) -> bool:
    if old.origin is not None:
        return old.origin == database.marked(ServerEvent.FIRST_BACKUP)
    with zipfile.ZipFile(file) as archive:
        theirs = {json.loads(row)["name"] for row in archive.open("tables/users.jsonl")}
    ours = {row.name for row in database.rows(select(users))}
    return bool(theirs & ours) if theirs else database.marked(ServerEvent.CACHE_CLEARED) is not None


def _write_tables(database: Database, archive: zipfile.ZipFile) -> str:
    with database.snapshot() as connection:
        for table in reflect_tables(connection):
            with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as file:
                for row in connection.execute(select(table).execution_options(yield_per=200)):
                    file.write(json_line(row._asdict()).encode())
        return str(MigrationContext.configure(connection).get_current_revision())


def _snapshot(file: Path) -> bytes:
    """A plain copy of a database that is being written may be half old and half new."""
    with TemporaryDirectory() as scratch:
        with (
            closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", 60, uri=True)) as live,
            closing(sqlite3.connect(copy := Path(scratch, "copy"))) as target,
        ):
            live.backup(target)  # `serialize` needs SQLite 3.36
        return copy.read_bytes()


def _write_folder(folder: Path, name: str, archive: zipfile.ZipFile) -> None:
    for path in files_below(folder):
        try:
            if path.parent.name != FEEDBACK or ".sqlite" not in path.name:
                archive.write(path, name / path.relative_to(folder))
            elif path.suffix == ".sqlite":  # its journal is no part of a snapshot
                archive.writestr(str(name / path.relative_to(folder)), _snapshot(path))
        except FileNotFoundError:  # a running server has just deleted it
            continue
        except (PermissionError, UnicodeError, sqlite3.Error) as error:
            raise InputError(f"cannot back up {str(path)!r}: {error}") from error
