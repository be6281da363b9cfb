"""The way back: whatever an edit, an upload or a deletion displaces is kept for a while."""

import re
import shutil
import time
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path

from unknot.core.writing import private_folder
from unknot.course.locking import assignment_lock
from unknot.serving.courses.catalog import NOT_COPIED, Course
from unknot.serving.editing import drafts
from unknot.serving.editing.changes import Changes, changes_between
from unknot.serving.refusals import NotFoundError

KEPT_FOR = timedelta(days=30)
MOST_EDITS = 20
"""Of one assignment. What an upload or a deletion displaced is kept for the whole time."""
_FOLDER = ".versions"


class Cause(StrEnum):
    """What happened to the assignment, so that this version of it was put aside."""

    EDITED = "edited"
    REPLACED = "replaced"
    RESTORED = "restored"
    DELETED = "deleted"


_ID = re.compile(rf"(\d{{19}})-({'|'.join(Cause)})")


@dataclass(frozen=True)
class KeptVersion:
    """It lies in COURSE/.versions/ID/NAME."""

    id: str
    name: str
    until: datetime
    cause: Cause


def versions(course: Path) -> list[KeptVersion]:
    """The newest first."""
    found = []
    for folder in sorted(course.glob(f"{_FOLDER}/*/*/"), reverse=True):
        if named := _ID.fullmatch(folder.parent.name):
            until = datetime.fromtimestamp(int(named[1]) / 1e9, UTC)
            found.append(KeptVersion(named[0], folder.name, until, Cause(named[2])))
    return found


def install(draft: Path, target: Path, cause: Cause) -> None:
    """Puts `draft` in the place of `target`, whose lock the caller holds."""
    if not target.exists():
        draft.rename(target)
        return
    old = _put_aside(target, cause)
    try:
        draft.rename(target)
    except OSError:
        old.rename(target)
        raise
    for name in NOT_COPIED:
        _move_over(drafts.entry(old, name), drafts.entry(target, name))
    expire(target.parent)


def delete(course: Course, name: str) -> None:
    folder = course.folder_of(name)
    with drafts.scratch_folder(course), assignment_lock(folder):
        _put_aside(course.folder_of(name), Cause.DELETED)


def restore(course: Course, version_id: str, preview: bool) -> Changes:
    """What the assignment is now becomes a version in its turn. Its submissions stay."""
    name = _folder_of(course, version_id).name
    with drafts.scratch_folder(course) as scratch, drafts.locking(course, name):
        kept, target = _folder_of(course, version_id), course.folder / name
        changes = changes_between(target, kept)
        if preview:
            return changes
        if target.exists():  # the version stays, since two sets of submissions may not merge whole
            install(shutil.copytree(kept, scratch / name, symlinks=True), target, Cause.RESTORED)
        else:
            kept.rename(target)
            kept.parent.rmdir()
    return changes


def discard(course: Course, version_id: str) -> None:
    with drafts.scratch_folder(course) as scratch:
        _folder_of(course, version_id).parent.rename(scratch / "discarded")


def expire(course: Path) -> None:
    edits = Counter[str]()
    for version in versions(course):
        folder = course / _FOLDER / version.id
        submissions = folder.glob("*/[sS]ubmissions")
        if version.cause is not Cause.DELETED and any(submissions):
            continue  # a crash stopped `install`, so this is their only copy
        too_many = False
        if version.cause is Cause.EDITED:
            edits[version.name] += 1
            too_many = edits[version.name] > MOST_EDITS
        if too_many or version.until + KEPT_FOR < datetime.now(UTC):
            shutil.rmtree(folder, ignore_errors=True)


def _folder_of(course: Course, version_id: str) -> Path:
    for version in versions(course.folder):
        if version.id == version_id:
            return course.folder / _FOLDER / version.id / version.name
    raise NotFoundError("there is no such version; it may have been restored or discarded")


def _put_aside(folder: Path, cause: Cause) -> Path:
    kept = private_folder(folder.parent / _FOLDER)
    (kept / ".gitignore").write_text("*\n")
    (home := kept / f"{time.time_ns()}-{cause}").mkdir()
    return folder.rename(home / folder.name)


def _move_over(old: Path, new: Path) -> None:
    """What is in `old` wins, and an author whom only `new` has joins them."""
    if not old.exists():
        return
    for author in list(new.iterdir()) if new.is_dir() and new.name != ".git" else ():
        if not (old / author.name).exists():
            shutil.move(author, old / author.name)
    drafts.remove(new)
    old.rename(new)
