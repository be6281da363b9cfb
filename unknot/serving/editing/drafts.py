"""A draft is a copy of an assignment's folder. It is changed, checked and only then installed."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from unknot.core.errors import InputError, UnknotError
from unknot.core.files import read_text, read_toml
from unknot.course.locking import assignment_lock
from unknot.course.settings_file import settings_file
from unknot.serving.courses.catalog import NOT_COPIED, Course
from unknot.serving.refusals import ConflictError

SETTINGS, SUBMISSIONS = "assignment.toml", "submissions"


@contextmanager
def scratch_folder(course: Course) -> Iterator[Path]:
    """Hidden, and in the course, so that a rename moves a folder in or out."""
    try:
        with TemporaryDirectory(prefix=".draft-", dir=course.folder) as scratch:
            yield Path(scratch)
    except OSError as error:
        raise UnknotError(f"the server cannot write to the course {course.name}") from error


@contextmanager
def locking(course: Course, *names: str) -> Iterator[None]:
    """Names that start alike share a lock file, which must be taken only once."""
    for name in names:
        if (course.folder / name).is_symlink() or (course.folder / name).is_file():
            raise ConflictError(f"{name} is a link or a file; change it on the server")
    with ExitStack() as stack:
        for name in sorted({name[:50].lower() for name in names}):
            stack.enter_context(assignment_lock(course.folder / name))
        yield


@contextmanager
def naming_files_from(*folders: Path) -> Iterator[None]:
    """An error names a file as the instructor knows it, without the folders of the draft."""
    try:
        yield
    except InputError as error:
        for folder in folders:
            error.args = (str(error).replace(f"{folder}/", ""),)
        raise


def copy_of(folder: Path, draft: Path) -> Path:
    """An empty folder where there is nothing to copy."""

    def left_behind(at: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(at) == folder and name.lower() in NOT_COPIED]

    if folder.is_dir():
        shutil.copytree(folder, draft, symlinks=True, ignore=left_behind)
    draft.mkdir(parents=True, exist_ok=True)
    return draft


def entry(folder: Path, name: str) -> Path:
    """Letter case makes no difference to a reader, so it must make none here."""
    for part in name.split("/"):
        if folder.is_symlink():
            raise ConflictError(f"{folder.name} is a link; change what is in it on the server")
        there = folder.iterdir() if folder.is_dir() and not (folder / part).exists() else ()
        folder = next((path for path in there if path.name.lower() == part.lower()), folder / part)
    return folder


def write(path: Path, text: str) -> None:
    remove(path)  # never through a link
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def settings_path(folder: Path) -> Path:
    """Where its settings are, or would be."""
    found = settings_file(folder)
    return entry(folder, found.relative_to(folder).as_posix() if found else SETTINGS)


def settings_of(folder: Path) -> dict[str, Any]:
    """The keys that its assignment.toml sets. Empty where that cannot be read."""
    try:
        return read_toml(settings_path(folder))
    except InputError:
        return {}


def change_settings(draft: Path, settings: Mapping[str, object]) -> None:
    """None removes a key. The other keys and the instructor's comments stay."""
    path = settings_path(draft)
    try:
        document = tomlkit.parse(read_text(path) if path.exists() else "version = 1\n")
        for key, value in settings.items():
            if value is None:
                document.pop(key, None)
            else:
                document[key] = value
        write(path, document.as_string())
    except (TOMLKitError, ValueError, RecursionError) as error:
        raise InputError(f"{SETTINGS} is not valid TOML: {error!s:.200}") from error
