"""The private folder beside a course: the key, the ledger, and the map to real names."""

import json
import re
import secrets
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from unknot.core.errors import InputError
from unknot.core.files import read_record
from unknot.core.tables import write_table
from unknot.core.writing import locked, private_folder, write_file
from unknot.importers.ledger import FORMAT_VERSION, ImportLedger

_VERSION = 1  # of key.json and map.csv
_OWN_FILE = re.compile(r"lock|unpacked|\.?(ledger\.sqlite|key\.json|map\.csv).*")
_DRAFT = re.compile(r"\.?map\.csv\.(partial|\w+\.part)")


class _KeyFile(BaseModel):
    version: Literal[1]
    key: str = Field(pattern="^[0-9a-f]{64}$")


class ImportKeys:
    """Nothing is kept until `save`."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self.map = folder / "map.csv"
        self.scratch = folder / "unpacked"
        self._file = folder / "key.json"
        self._key = secrets.token_hex(32)
        if self._file.exists():
            self._key = read_record(_KeyFile, self._file).key
        self.ledger = ImportLedger(db, self._key)

    def save(self) -> None:
        if not self._file.exists():
            content = json.dumps({"version": _VERSION, "key": self._key})
            write_file(self._file, content, private=True)
        self.ledger.commit()
        header = ("pseudonym", "name", "id", "email", "layout", "format_version")
        rows = ((*map(_unrounded, row), _VERSION) for row in self.ledger.people())
        write_table(self.map, chain([header], rows), private=True)


def erase(folder: Path, people: Iterable[tuple[str, str]], names: Iterable[str] = ()) -> None:
    """Removes people, given by layout and identity, and their teams from the keys in `folder`.

    Only keyed hashes stay, so that no later import brings their work back. That also holds for
    anyone whose id or address is among `names`, though no import has seen them yet.
    """
    if not (folder / "key.json").is_file():
        raise InputError(f"{folder} holds no key.json")
    with open_keys(folder) as keys:
        keys.ledger.erase(people, names)
        keys.save()


@contextmanager
def open_keys(folder: Path) -> Iterator[ImportKeys]:
    """Holds the folder against other imports. One that never got a key is removed again."""
    try:
        _claim(folder)
        with locked(folder / "lock", f"another import is using {folder}; wait for it to end"):
            try:
                yield from _opened(folder)
            finally:
                used = (folder / "key.json").exists() or (folder / "map.csv").exists()
                shutil.rmtree(folder / "unpacked" if used else folder, ignore_errors=True)
    except OSError as error:
        raise InputError(f"cannot use {error.filename or folder}: {error.strerror}") from error
    except sqlite3.Error as error:
        raise InputError(
            f"cannot use the ledger in {folder}, or a temporary file: {error}"
        ) from error


def _claim(folder: Path) -> None:
    names = [path.name for path in folder.iterdir()] if folder.exists() else []
    if "key.json" not in names and not all(map(_OWN_FILE.fullmatch, names)):
        raise InputError(f"{folder} holds other files and no key.json; name a new folder in --keys")
    private_folder(folder)


def _opened(folder: Path) -> Iterator[ImportKeys]:
    for path in folder.iterdir():
        if _DRAFT.fullmatch(path.name):  # left by a killed import, as `unpacked` may be
            path.unlink()
    shutil.rmtree(folder / "unpacked", ignore_errors=True)
    (folder / "unpacked").mkdir(0o700)
    ledger = folder / "ledger.sqlite"
    ledger.touch()
    ledger.chmod(0o600)
    with closing(sqlite3.connect(ledger)) as db:
        if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise InputError(f"{ledger} was written by a newer version of Unknot")
        yield ImportKeys(folder, db)


def _unrounded(cell: str) -> str:
    """A spreadsheet would drop the leading zeros of an id, or round a long one."""
    return f"'{cell}" if re.fullmatch(r"0\d+|\d{12,}", cell) else cell
