"""Deleting a student, and forgetting everything else in time."""

import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from unknot.core.cache import Cache
from unknot.core.errors import UnknotError
from unknot.finetune.catalogue import forget
from unknot.peers.consent import opt_in, opt_out_account
from unknot.serving.access.accounts import Accounts
from unknot.serving.courses.catalog import Catalog, Course
from unknot.serving.jobs.history import History
from unknot.serving.jobs.records import Lane
from unknot.serving.refusals import NotFoundError
from unknot.serving.store.database import Database, Mark, set_mark
from unknot.serving.store.tables import jobs

_DAY = 86400


@dataclass
class Erasure:
    user: str
    submissions: int = 0
    jobs: int = 0
    pairs: int = 0
    runs: int = 0
    """Evaluations and training runs that held their programs."""
    adapters: tuple[str, ...] = ()
    """These, as COURSE/NAME, learned from the student. They stay."""


class Privacy:
    def __init__(self, database: Database, catalog: Catalog, cache: Cache) -> None:
        self._database, self._catalog, self._cache = database, catalog, cache
        self._accounts, self._history = Accounts(database), History(database)

    def leave_out(self, course: Course, author: str, out: bool) -> None:
        if out:
            opt_out_account(course.folder, [author])
        else:
            opt_in(course.folder, author)

    def erase(self, user: str, only: Course | None = None) -> Erasure:
        """From one course, or from all. An imported author who has no account can be named too.

        The account goes last, so that an erasure which fails half way can be asked for again.
        """
        erasure = Erasure(user)
        authors = {member.course: member.author for member in self._accounts.members(user=user)}
        for course in [only] if only else self._catalog.courses.values():
            if author := self._author(course, user, authors):
                self._erase_work(course, author, erasure)
        whole = only is None or (
            list(authors) == [only.name] and not self._accounts.by_sign_on(user).administrator
        )
        theirs = [jobs.c.user == user, jobs.c.lane != Lane.BATCH]
        if only and not whole:
            theirs.append(jobs.c.course == only.name)
        erasure.jobs = self._history.delete(*theirs)
        known = only.name in authors if only else self._accounts.exists(user)
        if not (known or erasure != Erasure(user)):
            raise NotFoundError(f"there is no user or author {user!r}")
        self._accounts.remove(user, None if whole or only is None else only.name)
        self._mark_caches()
        self._cache.clear()  # its keys do not say whose code an entry holds
        self._database.forget_deleted()
        return erasure

    def tidy(self, retention_days: float) -> None:
        """Every server does this now and then."""
        oldest = time.time() - retention_days * _DAY
        self._history.delete(jobs.c.finished < oldest)
        folders = list((self._database.folder / "runs").glob("*"))
        live = set(self._history.ids(jobs.c.lane == Lane.BATCH)) if folders else set()
        for folder in folders:
            if folder.name not in live:  # its process still wrote after the job was deleted
                shutil.rmtree(folder, ignore_errors=True)
        if (last := self._database.marked(Mark.CACHE_CLEARED)) is None:
            self._cache.put("cleared", self._mark_caches())  # a first start keeps the cache
        elif last < oldest:
            self._mark_caches()
        if self._cache.get("cleared") != (cleared := self._database.marked(Mark.CACHE_CLEARED)):
            self._cache.clear()
            self._cache.put("cleared", cleared)

    def _author(self, course: Course, user: str, authors: dict[str, str]) -> str | None:
        """A user's name is not theirs as an author if the roster gives it to somebody else."""
        taken = {member.author.lower() for member in self._accounts.members(course=course.name)}
        return authors.get(course.name, None if user in taken else user)

    def _erase_work(self, course: Course, author: str, erasure: Erasure) -> None:
        if folders := author_folders(course, author):
            runs = jobs.c.course == course.name, jobs.c.lane == Lane.BATCH
            erasure.runs += self._history.delete(*runs)
        try:
            for folder in folders:
                erasure.submissions += sum(1 for _ in folder.iterdir())
                shutil.rmtree(folder)
        except OSError as error:
            raise UnknotError(f"the server cannot delete from the course {course.name}") from error
        forgotten = forget(course.folder, author)
        erasure.pairs += forgotten.pairs
        erasure.adapters += tuple(f"{course.name}/{name}" for name in forgotten.adapters)

    def _mark_caches(self) -> float:
        """Every server clears its cache when it next tidies."""
        with self._database.writing() as connection:
            return set_mark(connection, Mark.CACHE_CLEARED)


def author_folders(course: Course, author: str) -> list[Path]:
    return [
        folder
        for assignment in course.assignment_folders().values()
        for submissions in assignment.iterdir()
        if submissions.name.lower() == "submissions" and submissions.is_dir()
        for folder in submissions.iterdir()
        if folder.name.lower() == author.lower() and folder.is_dir()
    ]
