"""Collecting the programs that students send from the page, and letting them go again."""

import logging
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from unknot.core.cache import digest
from unknot.core.errors import InputError
from unknot.core.source import Source
from unknot.core.writing import locked, private_folder, write_file
from unknot.course.collected import authors_folder, collection_of, is_collecting
from unknot.importers.names import StudentNames
from unknot.importers.records import Person
from unknot.importers.scrub import scrub
from unknot.importers.tasks import words_in_tests
from unknot.peers.consent import read_opt_outs
from unknot.serving.access.links import Links
from unknot.serving.access.people import Member, Role
from unknot.serving.courses.catalog import Course
from unknot.serving.data import ServerData
from unknot.serving.refusals import ConflictError

_MOST_ATTEMPTS = 20  # of one student at one assignment
_LOCK = ".collected.lock"
_log = logging.getLogger(__name__)


class Collector:
    def __init__(self, data: ServerData) -> None:
        self._data = data

    def switch(self, course: Course, on: bool) -> None:
        """Switching off deletes what was collected."""
        home = collection_of(course.folder)
        with locked(course.folder / _LOCK):
            if on:
                # A backup would not keep an empty folder.
                write_file(private_folder(home) / "version", "1\n", private=True)
            elif self._data.history.has_run_going(course.name) and home.exists():
                raise ConflictError("a run is reading the programs; cancel it, or wait for it")
            elif home.exists():
                shutil.rmtree(home)

    def add(self, course: Course, assignment: str, member: Member, code: str) -> None:
        """A program that cannot be kept still gets its answer."""
        if member.role is not Role.STUDENT or not is_collecting(course.folder):
            return
        try:
            if not read_opt_outs(course.folder).has(member.names):
                self._keep(course, course.folder_of(assignment), member, code)
        except (InputError, OSError) as error:
            _log.warning("%s could not collect a program: %s", course.name, type(error).__name__)

    def count(self, course: Course) -> int:
        return sum(1 for _ in collection_of(course.folder).glob("*/*/*/*.py"))

    def tidy(self, course: Course, oldest: float = 0) -> None:
        """Keeps the latest attempts of the students who are in the course and not left out.

        A run would fail if its files went, so they wait for its end.
        """
        if not is_collecting(course.folder) or self._data.history.has_run_going(course.name):
            return
        with locked(course.folder / _LOCK):
            links, opt_outs = self._data.links(course), read_opt_outs(course.folder)
            willing = (each for each in links.members if not opt_outs.has(each.names))
            authors = {name for each in willing for name in (each.author, *links.authors(each))}
            assignments = course.assignment_folders()
            for folder in collection_of(course.folder).glob("*/*/*/"):
                is_wanted = folder.name in authors and folder.parents[1].name in assignments
                files = sorted(folder.iterdir())
                kept = [file for file in files[-_MOST_ATTEMPTS:] if _sent(file) >= oldest]
                for file in set(files) - set(kept if is_wanted else ()):
                    file.unlink(missing_ok=True)
                with suppress(OSError):
                    folder.rmdir()

    def _keep(self, course: Course, assignment: Path, member: Member, code: str) -> None:
        text = _without_names(Source(code).code, member, assignment)
        ending = f"-{digest(text)[:12]}.py"
        with locked(course.folder / _LOCK):
            folder = authors_folder(assignment) / _author(member, self._data.links(course))
            if is_collecting(course.folder) and not any(folder.glob(f"*{ending}")):
                write_file(folder / f"{time.time_ns()}{ending}", text, private=True)


def _sent(file: Path) -> float:
    """By its name, since a backup does not keep a file's time."""
    stamp = file.name.partition("-")[0]
    return int(stamp) / 1e9 if stamp.isdecimal() else 0


def _author(member: Member, links: Links) -> str:
    """The name that their imported work has, so that a trial does not take them for two people."""
    with suppress(ConflictError):
        links.only_theirs(member)
        return next(
            (a for a in links.authors(member) if a not in links.directory.teams), member.author
        )
    return member.author


def _without_names(code: str, member: Member, assignment: Path) -> str:
    person = Person(member.user, aliases=(member.user, *member.names))
    names, tested = StudentNames.of([person], "student", lambda _: {}), cache(words_in_tests)
    clean = scrub({"main.py": code.encode()}, names, lambda word: word in tested((assignment,)))
    return next(iter(clean.files.values())).decode()
