"""A bounded store of plain data on disk, keyed by content. Deleting it loses only time."""

import hashlib
import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import diskcache

from unknot.core.errors import InputError
from unknot.core.limits import MIB

FORMAT_VERSION = 1


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class Cache:
    """Safe across threads and processes. A size of 0 MiB stores nothing."""

    def __init__(self, folder: Path, size: int) -> None:
        self._store: diskcache.Cache | None = None
        if not size:
            return
        folder = folder.expanduser() / f"v{FORMAT_VERSION}"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds students' code
            self._store = diskcache.Cache(
                str(folder), size_limit=size * MIB, sqlite_secure_delete=1
            )
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"cannot use the cache in {folder} ({error}); delete it, or set UNKNOT_CACHE_DIR"
            ) from error

    def get(self, key: str) -> Any:
        text = None if self._store is None else self._store.get(key)
        return None if text is None else json.loads(text)

    def put(self, key: str, value: object) -> None:
        if self._store is not None:
            with suppress(OSError, sqlite3.Error, diskcache.Timeout):  # a full disk costs no answer
                self._store.set(key, json.dumps(value))

    def clear(self) -> None:
        """SQLite's write-ahead log is emptied too, since it holds what was deleted."""
        if self._store is not None:
            self._store.clear(retry=True)
            file = Path(self._store.directory, diskcache.core.DBNAME)
            with closing(sqlite3.connect(file, timeout=60)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        if self._store is not None:
            self._store.close()
