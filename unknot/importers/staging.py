"""Changing a course by whole folders, so that a kill leaves nothing half-written."""

import ctypes
import json
import os
import resource
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from unknot.core.errors import InputError
from unknot.core.files import read_record
from unknot.core.writing import private_folder, write_file
from unknot.course.locking import assignment_lock
from unknot.importers.export import entries, find
from unknot.importers.keys import ImportKeys

_MARK = ".pseudonyms.json"
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


class _Mark(BaseModel):
    version: Literal[1]
    key_id: str
    keys: str | None = None
    """The keys' folder, unless it is beside the course."""


@dataclass(frozen=True)
class StagingArea:
    course: Path
    work: Path
    locks: ExitStack = field(default_factory=ExitStack)
    locked: set[str] = field(default_factory=set)

    @property
    def new(self) -> Path:
        """Laid out as the course is. A folder, an author's or `tests`, replaces the old one."""
        return self.work / "new"

    def lock(self, assignment: str) -> None:
        """Keeps other writers from an assignment until the import ends."""
        if self.course.exists() and assignment.lower() not in self.locked:
            self.locked.add(assignment.lower())
            self.locks.enter_context(assignment_lock(self.course / assignment))

    def publish(self) -> None:
        for assignment in entries(self.new):
            if submissions := find(self.course / assignment.name, "submissions"):
                private_folder(submissions)
        self._move(Path())

    def _move(self, place: Path) -> None:
        source, target = self.new / place, self.course / place
        if not target.exists():
            source.rename(target)
        elif source.is_file():
            source.replace(target)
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
def staged(course: Path, keys: ImportKeys) -> Iterator[StagingArea]:
    # Renames cannot cross file systems, and a course may be a mount point.
    beside = StagingArea(course, course.with_name(f".{course.name}.importing"))
    stage = StagingArea(course, course / ".importing") if course.exists() else beside
    mark = _mark(course, keys)
    beside.clear()
    stage.clear()
    with suppress(ValueError):  # each lock is an open file, and CodeNet has 4,000 assignments
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with stage.locks:
        try:
            private_folder(stage.work)
            write_file(stage.new / _MARK, json.dumps(mark.model_dump(exclude_none=True)) + "\n")
            yield stage
        finally:
            stage.clear()


def _mark(course: Path, keys: ImportKeys) -> _Mark:
    path, key_id = course / _MARK, keys.ledger.key_id
    if path.exists() and read_record(_Mark, path).key_id != key_id:
        raise InputError(
            f"the key of {course} is not in {keys.folder}, and another key would add every "
            "student a second time; name the folder that has it with --keys"
        )
    is_beside = keys.folder == Path(f"{course}.keys")
    return _Mark(version=1, key_id=key_id, keys=None if is_beside else str(keys.folder))


def _exchange(one: Path, other: Path) -> bool:
    """Swaps two folders in one step. Only Linux can, and not on NFS."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None)
    return swap is not None and not swap(
        _AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE
    )
