"""A bounded store of plain data on disk, keyed by content. Deleting it loses only time."""

import hashlib
import json
import logging
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import diskcache

from unknot.core.errors import InputError
from unknot.core.limits import MIB
from unknot.core.writing import locked, private_folder

FORMAT_VERSION = 1

_NOT_DAMAGE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
)
_log = logging.getLogger(__name__)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class Cache:
    """Safe across threads and processes. A size of 0 MiB stores nothing.

    No fault in it costs an answer: a damaged cache is rebuilt, and a full one stores no more.
    """

    def __init__(self, folder: Path, size: int) -> None:
        self._folder, self._size = folder.expanduser() / f"v{FORMAT_VERSION}", size
        self._file = Path(self._folder, diskcache.core.DBNAME)
        self._store: diskcache.Cache | None = None
        self._inode: int | None = None
        self._opening = threading.Lock()
        try:
            self._opened()
        except Exception as error:
            _log.warning("going on without the cache in %s (%s)", self._folder, error)

    def get(self, key: str) -> Any:
        with self._surviving_faults():
            if (store := self._opened()) is not None and (text := store.get(key)) is not None:
                return json.loads(text)
        return None

    def put(self, key: str, value: object) -> None:
        text = json.dumps(value)
        with self._surviving_faults():
            if (store := self._opened()) is not None:
                store.set(key, text)

    def clear(self) -> None:
        """Leaves no entry on disk, also not in SQLite's log or in a file that it has lost."""
        with suppress(Exception):
            if (store := self._opened()) is not None:
                store.clear(retry=True)
                with closing(sqlite3.connect(self._file, timeout=60)) as connection:
                    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        self._discard(self._current_inode())

    def close(self) -> None:
        if self._store is not None:
            self._store.close()

    def _opened(self) -> diskcache.Cache | None:
        """Opened again once another process has rebuilt it, or somebody has deleted it."""
        with self._opening:
            if self._size and (self._store is None or self._inode != self._current_inode()):
                self.close()
                self._store = None
                with self._surviving_faults():
                    self._open()
                if self._store is None:
                    self._open()
            return self._store

    def _open(self) -> None:
        if self._folder.is_file():
            self._folder.unlink()
        private_folder(self._folder)  # it holds students' code
        with locked(self._folder.with_suffix(".lock")):
            self._file.touch(0o600)
            self._inode = self._current_inode()
            self._store = diskcache.Cache(
                str(self._folder), size_limit=self._size * MIB, sqlite_secure_delete=1
            )

    @contextmanager
    def _surviving_faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if _is_damage(error):
                with suppress(InputError):
                    self._discard(self._inode)

    def _discard(self, inode: int | None) -> None:
        """Unless another process has put a new cache in the place of that one."""
        if not self._folder.is_dir():
            return
        with locked(self._folder.with_suffix(".lock")):
            if inode == self._current_inode():
                shutil.rmtree(self._folder, ignore_errors=True)
                if self._current_inode():
                    raise InputError(f"cannot delete the cache in {self._folder}")

    def _current_inode(self) -> int | None:
        try:
            return self._file.stat().st_ino
        except OSError:
            return None


def _is_damage(error: Exception) -> bool:
    """Damaged rows make diskcache and json raise errors of many kinds."""
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", 0) & 0xFF not in _NOT_DAMAGE
    return not isinstance(error, OSError | diskcache.Timeout | InputError)
