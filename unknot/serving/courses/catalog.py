"""The courses of a server, read from their folders as they are now."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from unknot.core.errors import InputError, UnknotError
from unknot.core.settings import ServerSettings
from unknot.course.assignment import Assignment
from unknot.course.folder import assignment_folders, load_assignment
from unknot.course.lessons import lessons_file
from unknot.serving.access.people import Caller, folder_name
from unknot.serving.refusals import ForbiddenError, NotFoundError

NOT_COPIED = ("submissions", ".git")
"""No edit changes these, so they move on from each version of an assignment to the next."""


@dataclass(frozen=True)
class Course:
    name: str
    folder: Path

    def assignment_folders(self) -> dict[str, Path]:
        folders = assignment_folders(self.folder)
        return {folder.name: folder for folder in folders if folder.name.isprintable()}

    def folder_of(self, name: str) -> Path:
        if (folder := self.assignment_folders().get(name)) is None:
            raise NotFoundError(f"there is no assignment {name[:100]!r}")
        return folder

    def assignment(self, name: str) -> Assignment:
        found = read(self.folder_of(name))
        if isinstance(found, str):  # not the caller's fault, and it may quote a hidden test
            fault = UnknotError(f"{name} is not set up properly; `unknot judge` says why")
            raise fault from InputError(found)
        return found

    def assignments(self) -> dict[str, Assignment | str]:
        return {name: read(folder) for name, folder in self.assignment_folders().items()}


class Catalog:
    def __init__(self, settings: ServerSettings) -> None:
        self.courses: dict[str, Course] = {}
        for given in filter(None, (settings.course, *settings.courses)):
            folder = Path(os.path.abspath(given.expanduser()))  # noqa: PTH100 - a link keeps its name
            try:
                course = Course(folder_name(folder.name), folder)
            except ValueError as error:
                raise InputError(f"the course {given}: {error}") from error
            if self.courses.setdefault(course.name, course) != course:
                raise InputError(f"two courses are called {course.name}; rename one folder")
        self.folders = {name: course.folder for name, course in self.courses.items()}

    def of(self, caller: Caller) -> list[Course]:
        return [course for course in self.courses.values() if caller.role_in(course.name)]

    def named(self, name: str | None, caller: Caller) -> Course:
        """One of the caller's courses. With no name, their only one."""
        if name is None:
            return self._only(caller)
        if name not in self.courses:
            raise NotFoundError(f"there is no course {name[:100]!r}")
        if not caller.role_in(name):
            raise ForbiddenError(f"you are not in the course {name}")
        return self.courses[name]

    def _only(self, caller: Caller) -> Course:
        if not self.courses:
            raise NotFoundError("there is no assignment: the server was started without --course")
        if not (courses := self.of(caller)):
            raise ForbiddenError("you are in no course of this server")
        if len(courses) > 1:
            raise InputError(f"give `course`: one of {', '.join(each.name for each in courses)}")
        return courses[0]


def own_files(folder: Path) -> dict[str, Path]:
    """The visible files by their paths from `folder`, without submissions."""
    found: dict[str, Path] = {}
    for root, folders, files in os.walk(folder):
        skipped = NOT_COPIED if Path(root) == folder else ()
        folders[:] = [name for name in folders if name[0] != "." and name.lower() not in skipped]
        paths = (Path(root, name) for name in files if name[0] != "." and name.isprintable())
        found |= {path.relative_to(folder).as_posix(): path for path in paths if path.is_file()}
    return dict(sorted(found.items()))


def read(folder: Path) -> Assignment | str:
    """The assignment, or what is wrong with it. It is read again once a file has changed."""
    return _read(folder, (*_stamps(folder), _stamp(str(lessons_file(folder.parent)))))


@lru_cache(maxsize=256)
def _read(folder: Path, _: object) -> Assignment | str:
    try:
        return load_assignment(folder)
    except InputError as error:
        return str(error).replace(f"{folder.parent}/", "")


def _stamps(folder: Path) -> Iterator[object]:
    for root, folders, files in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name.lower() not in NOT_COPIED]
        yield from (_stamp(f"{root}/{name}") for name in files)


def _stamp(path: str) -> object:
    try:
        found = os.stat(path)  # noqa: PTH116 - several times as fast
    except OSError:
        return None
    return path, found.st_ino, found.st_ctime_ns, found.st_size
