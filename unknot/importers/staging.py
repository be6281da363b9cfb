"""Changing a course by whole folders, so that a kill leaves nothing half-written."""

import ctypes
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from unknot.core.errors import InputError
from unknot.core.limits import KIB
from unknot.core.source import read_bytes
from unknot.importers.formats import parse_json, validated
from unknot.importers.keys import Keys

_MARK = ".pseudonyms.json"
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


class _Mark(BaseModel):
    version: Literal[1]
    key_id: str


@dataclass(frozen=True)
class Stage:
    course: Path
    work: Path

    @property
    def new(self) -> Path:
        """Laid out as the course is. A folder, an author's or `tests`, replaces the old one."""
        return self.work / "new"

    def publish(self) -> None:
        self._move(Path())

    def _move(self, place: Path) -> None:
        source, target = self.new / place, self.course / place
        if not target.exists():
            source.rename(target)
        elif len(place.parts) < 2 or place.parts[1:] == ("submissions",):
            with os.scandir(source) as listing:
                for entry in listing:
                    self._move(place / entry.name)
        elif not _exchange(source, target):
            parked = self.work / "old" / place
            parked.parent.mkdir(parents=True, exist_ok=True)
            target.rename(parked)
            source.rename(target)

    def clear(self) -> None:
        """Puts back a folder that a kill caught between two renames, and drops the rest."""
        old = self.work / "old"
        folders = (path for path in old.glob("*/*") if path.name != "submissions")
        for parked in (*folders, *old.glob("*/submissions/*")):
            if not (target := self.course / parked.relative_to(old)).exists():
                parked.rename(target)
        shutil.rmtree(self.work, ignore_errors=True)


@contextmanager
def staged(course: Path, keys: Keys) -> Iterator[Stage]:
    # Renames cannot cross file systems, and a course may be a mount point.
    beside = Stage(course, course.with_name(f".{course.name}.importing"))
    stage = Stage(course, course / ".importing") if course.exists() else beside
    marked = _check_key(course / _MARK, keys)
    beside.clear()
    stage.clear()
    try:
        stage.new.mkdir(parents=True)
        if not marked:
            (stage.new / _MARK).write_text(json.dumps({"version": 1, "key_id": keys.key_id}) + "\n")
        yield stage
    finally:
        stage.clear()


def _check_key(mark: Path, keys: Keys) -> bool:
    if not mark.exists():
        return False
    if validated(_Mark, parse_json(read_bytes(mark, KIB), mark), mark).key_id != keys.key_id:
        raise InputError(
            f"the key of {mark.parent} is not in {keys.folder}, and another key would add every "
            "student a second time; name the folder that has it with --keys"
        )
    return True


def _exchange(one: Path, other: Path) -> bool:
    """Swaps two folders in one step. Only Linux can, and not on NFS."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None)
    return swap is not None and not swap(
        _AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE
    )
