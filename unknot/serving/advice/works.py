"""A class's programs with their answers: those that were imported, and those sent to the server."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from unknot.core.source import Source
from unknot.course.release import Limit
from unknot.eval.teaching import StudentWork
from unknot.feedback.answers import imported_authors, saved_work
from unknot.refactor.results import Refactoring, Status
from unknot.serving.courses.catalog import Course
from unknot.serving.data import ServerData
from unknot.serving.jobs.answers import stored_answer, was_cut


@dataclass(frozen=True)
class SentWork(StudentWork):
    """Its author is an account."""

    tips_only: bool = False
    """It can be simpler, and its student got no code because of a release date."""
    reachable_cc: int | None = None
    """Only in an answer that an earlier version stored without its code."""


class ClassWork:
    """In one assignment, or in all that exist. The staff's own programs are left out."""

    def __init__(self, data: ServerData, course: Course, assignment: str | None) -> None:
        self._data, self.course = data, course
        self._names = [n for n in course.assignment_folders() if assignment in (None, n)]
        self.links = data.links(course)
        self._folders = {each.user: self.links.authors(each) for each in self.links.members}

    @cached_property
    def imported(self) -> list[StudentWork]:
        """Each author's latest attempt, if advice has been prepared for it."""
        return [work for name in self._names for work in saved_work(self.course.folder, name)]

    @cached_property
    def unprepared(self) -> set[tuple[str, str]]:
        """The assignment and the author of the other imported programs."""
        authors = imported_authors(self.course.folder)
        every = {(name, author) for name in self._names for author in authors.get(name, ())}
        return every - {(work.assignment, work.author) for work in self.imported}

    @cached_property
    def sent(self) -> list[SentWork]:
        """Each student's latest refactoring and latest repair of each assignment, oldest first."""
        return list(self._sent())

    def folders_of(self, user: str) -> list[str]:
        return self._folders.get(user, [])

    def student(self, work: StudentWork) -> str:
        """One name for an account and for its own folder."""
        if not isinstance(work, SentWork):
            return work.author
        own = set(self.folders_of(work.author)) - self.links.directory.teams
        return min(own, default=work.author)

    def _sent(self) -> Iterator[SentWork]:
        staff = self._data.accounts.staff(self.course.name)
        for job in self._data.history.last_advice(self.course.name, self._names):
            if job.user in staff or not (job.result and job.request and job.assignment):
                continue
            answer = stored_answer(job.kind, job.result)
            tips_only = job.allowance.limit is Limit.TIPS and answer.status is Status.IMPROVED
            if was_cut(job.result) and isinstance(answer, Refactoring):
                had_tips = job.result["limit"] == Limit.TIPS and answer.tips
                tips_only = bool(job.result.get("reachable_cc", had_tips))
            given = job.assignment, job.user, Source(job.request["code"]), answer
            yield SentWork(*given, tips_only=tips_only, reachable_cc=job.result.get("reachable_cc"))
