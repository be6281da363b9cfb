"""SQLite or PostgreSQL, behind one rule: there is one writer at a time, across all servers."""

import json
import sqlite3
import stat
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, Row, create_engine, event, exc, make_url, select
from sqlalchemy.sql import Executable

from unknot.core.errors import InputError
from unknot.core.settings import ServerSettings
from unknot.core.writing import private_folder
from unknot.serving.store.tables import marks

_FILE = "unknot.sqlite"
_WAIT_SECONDS = 30
_WRITER_LOCK = int.from_bytes(b"unknot")


class ServerEvent(StrEnum):
    """Moments that every server must know of."""

    KEY_MADE = "key_made"
    """Once there, it stays: losing the last key must not open a server to all."""
    CACHE_CLEARED = "cache_cleared"
    FIRST_BACKUP = "first_backup"
    """Its time tells this database's backups from another's."""


class Database:
    def __init__(self, settings: ServerSettings, create: bool = True) -> None:
        self.folder = settings.data_dir.expanduser()
        if not (create or settings.database or (self.folder / _FILE).is_file()):
            raise InputError(
                f"there is no database in {self.folder}; give this command the server's settings"
            )
        try:
            _make_private(self.folder)
            self._engine = _engine(settings, self.folder)
        except OSError as error:
            raise InputError(f"cannot use server.data_dir, {self.folder}: {error}") from error
        self._sqlite = self._engine.dialect.name == "sqlite"
        self._writer = threading.Lock()

    def reading(self) -> Connection:
        return self._engine.connect()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Every read sees the same moment, and holds up no writer."""
        with self._engine.connect() as connection:
            repeatable = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            connection.exec_driver_sql("BEGIN" if self._sqlite else repeatable)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """What is read here stays true until the commit, which is on disk when this returns."""
        with self._writer, self._engine.begin() as connection:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE"
                if self._sqlite
                else f"SET LOCAL idle_in_transaction_session_timeout = '{_WAIT_SECONDS}s'; "
                f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})"  # a frozen server loses it
            )
            yield connection

    def rows(self, query: Executable) -> Sequence[Row[*tuple[Any, ...]]]:
        with self.reading() as connection:
            return connection.execute(query).all()

    def change(self, statement: Executable) -> None:
        with self.writing() as connection:
            connection.execute(statement)

    def migrate(self) -> None:
        try:
            with self.writing() as connection:
                upgrade(connection)
        except exc.DBAPIError as error:
            raise InputError(f"cannot use the database {self._engine.url}: {error.orig}") from error

    def marked(self, mark: ServerEvent) -> float | None:
        return next((row.time for row in self.rows(select(marks).filter_by(name=mark))), None)

    def mark(self, mark: ServerEvent) -> float:
        with self.writing() as connection:
            return set_mark(connection, mark)

    def forget_deleted(self) -> None:
        """SQLite's write-ahead log still holds the pages that a deletion replaced."""
        if self._sqlite:
            with self._writer, self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()


def upgrade(connection: Connection, revision: str = "head") -> None:
    config = Config(attributes={"connection": connection})
    folder = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    try:
        command.upgrade(config, revision)
    except CommandError as error:
        raise InputError(f"the data is from a newer version of Unknot ({error})") from error


def set_mark(connection: Connection, mark: ServerEvent) -> float:
    connection.execute(marks.delete().where(marks.c.name == mark))
    connection.execute(marks.insert().values(name=mark, time=(now := time.time())))
    return now


def _make_private(folder: Path) -> None:
    """Also what was there before. A folder that all users share, such as /tmp, stays open."""
    if not (folder.exists() and folder.stat().st_mode & stat.S_ISVTX):
        private_folder(folder)
    for path in (*folder.glob(f"{_FILE}*"), folder / "runs"):
        with suppress(FileNotFoundError, PermissionError):
            path.chmod(path.stat().st_mode & stat.S_IRWXU)


def _engine(settings: ServerSettings, folder: Path) -> Engine:
    # No error may quote a row. The JSON is ASCII, so that any text can be stored.
    options: dict[str, Any] = {"hide_parameters": True, "json_serializer": json.dumps}
    if settings.database is None:
        (file := folder / _FILE).touch(0o600)
        engine = create_engine(
            URL.create("sqlite", database=str(file)),
            connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
            pool_size=15,
            max_overflow=0,
            **options,
        )
        event.listen(engine, "connect", _set_up_sqlite)
        return engine
    try:
        url = make_url(settings.database.get_secret_value())
        if url.get_backend_name() not in ("postgresql", "postgres"):
            raise ValueError
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 5, "client_encoding": "utf8"},
            pool_size=10,
            max_overflow=0,
            pool_pre_ping=True,
            **options,
        )
    except (exc.ArgumentError, ValueError):  # their text may hold the password
        raise InputError("server.database is a URL such as postgresql://USER@HOST/NAME") from None
    except ImportError as error:
        raise InputError("PostgreSQL needs the extra: pip install '.[postgres]'") from error


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
