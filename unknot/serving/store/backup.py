"""One zip with the database, the runs and the courses. It restores to either kind of database."""

import json
import os
import shutil
import sys
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from alembic.migration import MigrationContext
from pydantic import BaseModel, ValidationError
from sqlalchemy import JSON, Connection, MetaData, Table, select

from unknot.core.errors import InputError
from unknot.course.folder import assignment_folders
from unknot.importers.archive import unpack
from unknot.serving.store.database import Database

_MANIFEST = "backup.json"


class Manifest(BaseModel):
    version: Literal[1] = 1
    revision: str
    courses: tuple[str, ...]


def back_up(database: Database, courses: Mapping[str, Path], file: Path) -> Manifest:
    """Safe while servers run. `file` appears only once it is whole."""
    draft = file.parent / f".{file.name}.partial"
    for folder in courses.values():
        assignment_folders(folder)
    folders = {f"courses/{name}": folder for name, folder in courses.items()}
    folders["runs"] = database.folder / "runs"
    if any(draft.resolve().is_relative_to(folder.resolve()) for folder in folders.values()):
        raise InputError(f"{file} is inside what is backed up; name another place")
    try:
        draft.touch(0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            manifest = Manifest(revision=_write_tables(database, archive), courses=tuple(courses))
            archive.writestr(_MANIFEST, manifest.model_dump_json())
            for name, folder in folders.items():
                for path in _files(folder):
                    archive.write(path, name / path.relative_to(folder))
        draft.replace(file)
    except (OSError, UnicodeError) as error:
        draft.unlink(missing_ok=True)
        raise InputError(f"cannot write {file}: {error}") from error
    return manifest


def restore(database: Database, courses: Mapping[str, Path], file: Path) -> Manifest:
    """It overwrites nothing. A course that `courses` does not name stays in the file."""
    with TemporaryDirectory(prefix=".restore-", dir=database.folder) as scratch:
        unpack(file, root := Path(scratch) / "backup", sys.maxsize)
        try:
            manifest = Manifest.model_validate_json((root / _MANIFEST).read_bytes())
        except (OSError, ValidationError) as error:
            raise InputError(f"{file} is no backup that this version of Unknot reads") from error
        if unknown := set(courses) - set(manifest.courses):
            held = ", ".join(manifest.courses) or "none"
            raise InputError(f"{file} has no course {min(unknown)}; it has: {held}")
        targets = {root / "courses" / name: folder for name, folder in courses.items()}
        targets[root / "runs"] = database.folder / "runs"
        _check_empty(database, list(targets.values()))
        database.migrate(manifest.revision)
        _copy(targets)
        with database.writing() as connection:
            for table in _tables(connection):
                _read_table(connection, table, root / "tables" / f"{table.name}.jsonl")
    database.migrate()
    return manifest


def _tables(connection: Connection) -> list[Table]:
    """As the database has them, which for an old backup is not as they are today."""
    found = MetaData()
    found.reflect(connection)
    for table in found.tables.values():
        for column in table.columns:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=True)
    return [table for table in found.sorted_tables if table.name != "alembic_version"]


def _write_tables(database: Database, archive: zipfile.ZipFile) -> str:
    with database.snapshot() as connection:
        for table in _tables(connection):
            with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as file:
                for row in connection.execute(select(table).execution_options(yield_per=200)):
                    file.write(json.dumps(row._asdict()).encode() + b"\n")
        return str(MigrationContext.configure(connection).get_current_revision())


def _read_table(connection: Connection, table: Table, path: Path) -> None:
    with path.open() as file:
        while lines := file.readlines(1 << 20):
            connection.execute(table.insert(), [json.loads(line) for line in lines])


def _files(folder: Path) -> Iterator[Path]:
    for root, _, names in os.walk(folder, followlinks=True):
        yield from (path for name in names if (path := Path(root, name)).is_file())


def _check_empty(database: Database, folders: list[Path]) -> None:
    with database.reading() as connection:
        if any(connection.execute(select(table).limit(1)).first() for table in _tables(connection)):
            raise InputError("the database is in use; restore into a new one, or a new data_dir")
    for folder in folders:
        if next(_files(folder), None):
            raise InputError(f"{folder} is not empty; move it away, or name another folder")


def _copy(targets: Mapping[Path, Path]) -> None:
    for source, target in targets.items():
        source.mkdir(parents=True, exist_ok=True)
        try:
            shutil.copytree(source, target, dirs_exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write {target}: {error}") from error
