"""Assignments from a zip. Onto an assignment that exists, it changes only what it holds."""

import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from unknot.core.cache import digest
from unknot.core.errors import InputError
from unknot.core.files import read_toml
from unknot.core.limits import MIB
from unknot.core.writing import private_folder
from unknot.course.assignment import AssignmentSettings
from unknot.course.folder import assignment_folders, load_assignment
from unknot.importers.archive import unpack
from unknot.peers.consent import among
from unknot.peers.identities import listed
from unknot.serving.access.people import folder_name
from unknot.serving.courses import views
from unknot.serving.courses.catalog import Course, own_files
from unknot.serving.deleted_authors import deleted_among
from unknot.serving.editing import drafts, versions
from unknot.serving.editing.changes import Changes, changes_between
from unknot.serving.editing.typed_tests import TypedTests
from unknot.serving.refusals import ConflictError

MAX_UNPACKED_BYTES = 256 * MIB
_OWN_FILES = (drafts.SETTINGS, "statement.md", ".in", ".out", ".ans", ".call", ".doctest", ".py")
_FIRST_WORDS = re.compile(r"^[^\w#\n]*(\w+)", re.M)


@dataclass(frozen=True, kw_only=True)
class Uploaded(views.ListedAssignment):
    changes: Changes
    id: str
    """For `only`. It stands for this assignment as it was before the upload."""


@dataclass(frozen=True)
class UploadOptions:
    name: str | None
    replace: bool
    preview: bool
    only: Collection[str]
    enrolled: Collection[str]
    """The members' authors. One of them may have the name of a student who was deleted."""


def upload(course: Course, archive: Path, options: UploadOptions) -> list[Uploaded]:
    """All are taken, or none."""
    with drafts.scratch_folder(course) as scratch:
        unpacked = _unpacked(archive, scratch, options.name)
        with drafts.locking(course, *unpacked):
            found = []
            for name, id in _chosen(course, unpacked, options).items():
                folder, draft = course.folder / name, scratch / "drafts" / name
                _check_nobody_was_deleted(course, unpacked[name], options.enrolled)
                with drafts.naming_files_from(draft.parent, unpacked[name].parent):
                    _make_draft(draft, folder, unpacked[name])
                    view = vars(views.listed(name, load_assignment(draft), staff=True))
                found.append(Uploaded(**view, changes=changes_between(folder, draft), id=id))
            for each in () if options.preview else found:
                draft = scratch / "drafts" / each.name
                versions.install(draft, course.folder / each.name, versions.Cause.REPLACED)
    return found


def _chosen(course: Course, names: Collection[str], options: UploadOptions) -> dict[str, str]:
    """The ids of the assignments to take, by name."""
    ids = {name: _id(course.folder / name) for name in names}
    if options.only:
        if not set(options.only) <= set(ids.values()):
            raise ConflictError("an assignment has changed since the preview; upload the zip again")
        ids = {name: id for name, id in ids.items() if id in options.only}
    taken = [name for name in ids if (course.folder / name).exists()]
    if taken and not (options.replace or options.preview):
        which = "is an assignment" if len(taken) == 1 else "are assignments"
        raise ConflictError(f"there {which} {', '.join(taken)} already; `replace` allows that")
    return ids


def _check_nobody_was_deleted(course: Course, new: Path, enrolled: Collection[str]) -> None:
    authors = {path.name for path in listed(drafts.entry(new, drafts.SUBMISSIONS))}
    if deleted := deleted_among(course.folder, sorted(authors - among(authors, enrolled))):
        raise ConflictError(
            f"the zip holds the work of students who were deleted; take {', '.join(deleted)} "
            f"out of the submissions of {new.name}, and upload it again"
        )


def _id(folder: Path) -> str:
    files = {name: path.stat() for name, path in own_files(folder).items()}
    stamps = [(name, status.st_size, status.st_mtime_ns) for name, status in files.items()]
    return digest(folder.name, stamps)[:16]


def _make_draft(draft: Path, folder: Path, new: Path) -> None:
    """The zip's tests take the place of all the old ones. Its other files and keys are added."""
    draft.parent.mkdir(exist_ok=True)
    if (submissions := drafts.entry(new, drafts.SUBMISSIONS)).is_dir():
        private_folder(submissions)
    if not folder.exists():
        new.rename(draft)
        return
    old_tests, new_tests = TypedTests(drafts.copy_of(folder, draft)), TypedTests(new)
    if new_tests.files:
        old_tests.remove_all()
        if drafts.entry(draft, "tests").is_dir():
            new_tests.move_into_tests_folder()
    settings = {}
    if (path := drafts.settings_path(new)).is_file():
        if drafts.settings_of(draft):
            settings = read_toml(path)
            path.unlink()
            drafts.change_settings(draft, settings)
        else:
            _remove_unreadable_settings(draft, read_toml(path))
    for name, path in own_files(new).items():
        drafts.remove(target := drafts.entry(draft, name))
        target.parent.mkdir(parents=True, exist_ok=True)
        path.rename(target)
    if submissions.is_dir():
        submissions.rename(draft / drafts.SUBMISSIONS)
    if new_tests.files and "hidden" not in settings:
        TypedTests(draft).keep_hidden(old_tests)


def _remove_unreadable_settings(draft: Path, new_keys: Collection[str]) -> None:
    """Only if the zip sets each key that they seem to, since one may hold help back."""
    if not (path := drafts.settings_path(draft)).is_file():
        return
    text = path.read_bytes().decode("ascii", "ignore").replace("\0", "").lower()
    old_keys = set(_FIRST_WORDS.findall(text)) & AssignmentSettings.model_fields.keys()
    if lost := old_keys - set(new_keys):
        raise ConflictError(
            f"the {path.name} of {draft.name} cannot be read, and the zip's does not set "
            f"{', '.join(sorted(lost))}. Add those keys to the zip's, or mend the old file first"
        )
    path.unlink()


def _unpacked(archive: Path, scratch: Path, name: str | None) -> dict[str, Path]:
    """Each assignment's folder, under its name."""
    try:
        unpack(archive, scratch / "zip", MAX_UNPACKED_BYTES)
    except InputError as error:
        raise type(error)(str(error).replace(str(archive), "the upload")) from error
    shutil.rmtree(scratch / "zip" / "__MACOSX", ignore_errors=True)
    (scratch / "new").mkdir()
    found = _assignments(scratch / "zip", name)
    return {name: folder.rename(scratch / "new" / name) for name, folder in found.items()}


def _assignments(root: Path, name: str | None) -> dict[str, Path]:
    """One assignment, or a folder of them; either may be wrapped in another folder."""
    top = root
    while not _is_an_assignment(root) and len(inside := assignment_folders(root)) == 1:
        root = inside[0]
    folders = [root] if _is_an_assignment(root) else assignment_folders(root)
    if not folders:
        raise InputError("the upload holds no assignment")
    if name is None and folders == [top]:
        raise InputError("the upload has no folder to name the assignment after; give `name`")
    if name is not None and len(folders) > 1:
        raise InputError(f"the upload holds {len(folders)} assignments, so `name` cannot be given")
    try:
        return {folder_name(name or folder.name): folder for folder in folders}
    except ValueError as error:
        raise InputError(f"a folder of the upload: {error}") from error


def _is_an_assignment(folder: Path) -> bool:
    names = [path.name.lower() for path in folder.iterdir()]
    return "tests" in names or any(n.endswith(_OWN_FILES) for n in names)
