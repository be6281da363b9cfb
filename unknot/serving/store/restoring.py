"""Putting a backup into an empty database, of either kind, and into empty folders."""

import filecmp
import json
import shutil
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError
from sqlalchemy import Connection, MetaData, exc, select

from unknot.core.errors import InputError
from unknot.core.writing import private_folder
from unknot.importers.archive import unpack
from unknot.serving.store.backup import MANIFEST, Manifest, files_below, reflect_tables
from unknot.serving.store.database import Database, upgrade
from unknot.serving.store.tables import metadata

_DRAFT = ".restoring"
_OURS = (*metadata.tables, "alembic_version")


def restore(database: Database, courses: Mapping[str, Path], file: Path) -> Manifest:
    """It overwrites nothing, and leaves nothing if it fails. After a kill it can be run again.

    A course that `courses` does not name stays in the file.
    """
    with TemporaryDirectory(prefix=".restore-", dir=database.folder) as scratch:
        unpack(file, root := Path(scratch) / "backup", sys.maxsize)
        manifest = _read_manifest(root, file, courses)
        targets = _targets(root, courses) | {root / "runs": database.folder / "runs"}
        with database.reading() as connection:
            _check_unused(connection)
        for source, target in targets.items():
            _check_empty(source, target)
        with ExitStack() as undo:
            for source, target in targets.items():
                _copy(source, target, undo)
            _load_tables(database, manifest, root, file)
            undo.pop_all()
    return manifest


def _read_manifest(root: Path, file: Path, courses: Mapping[str, Path]) -> Manifest:
    try:
        manifest = Manifest.model_validate_json((root / MANIFEST).read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(f"{file} is no backup that this version of Unknot reads") from error
    if unknown := set(courses) - set(manifest.courses):
        held = ", ".join(manifest.courses) or "none"
        raise InputError(f"{file} has no course {min(unknown)}; it has: {held}")
    return manifest


def _targets(root: Path, courses: Mapping[str, Path]) -> dict[Path, Path]:
    """An import's keys go beside their course. If they are there already, they may be newer."""
    targets = {}
    for name, folder in courses.items():
        targets[root / "courses" / name] = folder
        keys, beside = root / "keys" / name, Path(f"{folder.resolve()}.keys")
        kept = _same(keys / "key.json", beside / "key.json") and (beside / "ledger.sqlite").exists()
        if keys.is_dir() and not kept:
            targets[keys] = beside
    return targets


def _check_unused(connection: Connection) -> None:
    """A server that was only started has left nothing but marks."""
    tables = (table for table in reflect_tables(connection) if table.name != "marks")
    if any(connection.execute(select(table).limit(1)).first() for table in tables):
        raise InputError("the database is in use; restore into a new one, or a new data_dir")


def _check_empty(source: Path, target: Path) -> None:
    """What a killed restore of this backup has copied is not in the way."""
    for path in files_below(target):
        if path.name != _DRAFT and not _same(source / path.relative_to(target), path):
            raise InputError(f"{target} is not empty; move it away, or name another folder")


def _same(one: Path, other: Path) -> bool:
    return one.is_file() and other.is_file() and filecmp.cmp(one, other, shallow=False)


def _copy(source: Path, target: Path, undo: ExitStack) -> None:
    """Each file appears whole, and `undo` learns how to remove it."""
    try:
        _make_folders(target, undo)
        private_folder(target)
        for path in sorted(files_below(source), key=lambda path: path.name == "key.json"):
            if not (copy := target / path.relative_to(source)).exists():
                _make_folders(copy.parent, undo)
                undo.callback(_remove, draft := copy.with_name(_DRAFT), copy)
                draft.touch(0o600)
                shutil.copyfile(path, draft)
                draft.replace(copy)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from error


def _make_folders(folder: Path, undo: ExitStack) -> None:
    for each in reversed((folder, *folder.parents)):
        if not each.exists():
            each.mkdir(0o700)
            undo.callback(_remove, each)


def _remove(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.rmdir() if path.is_dir() else path.unlink()


def _load_tables(database: Database, manifest: Manifest, root: Path, file: Path) -> None:
    """In one transaction: the tables as the backup had them, its rows, and then the migrations."""
    try:
        with database.writing() as connection:
            _check_unused(connection)
            (present := MetaData()).reflect(connection)
            present.drop_all(connection, [t for t in present.sorted_tables if t.name in _OURS])
            upgrade(connection, manifest.revision)
            for table in reflect_tables(connection):
                with (root / "tables" / f"{table.name}.jsonl").open() as rows:
                    while lines := rows.readlines(1 << 20):
                        connection.execute(table.insert(), [json.loads(line) for line in lines])
            upgrade(connection)
    except (OSError, ValueError, exc.IntegrityError, exc.DataError) as error:
        raise InputError(f"the tables in {file} are damaged; nothing was restored") from error
