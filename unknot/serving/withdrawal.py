"""Taking a deleted student's code out of other people's jobs in one course."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter
from sqlalchemy import Connection, select

from unknot.peers.consent import among
from unknot.serving.courses.catalog import Course
from unknot.serving.data import ServerData
from unknot.serving.jobs.answers import ADVISING
from unknot.serving.jobs.records import Json, State
from unknot.serving.refusals import ConflictError, Problem
from unknot.serving.store.tables import jobs

_WITHDRAWN = Problem(
    status=410,
    detail="this answer drew on work that has since been deleted; send the program again",
)
_HELPS = jobs.c.kind.in_(ADVISING)


@dataclass(frozen=True)
class Withdrawal:
    data: ServerData
    course: Course
    user: str
    authors: frozenset[str]
    assignments: Collection[str]
    """Those in which the authors have submissions."""

    def check_no_run_is_going(self) -> None:
        if self.assignments and self.data.history.has_run_going(self.course.name):
            raise ConflictError(
                f"a run is reading the submissions of {self.course.name}; cancel it, or wait for it"
            )

    def evaluations(self) -> dict[str, Path]:
        """The folders of those that may hold the authors' rows, by job."""
        history = self.data.history
        ids = history.ids(jobs.c.course == self.course.name, jobs.c.kind == "evaluation")
        return {each: history.folder(each) for each in ids if history.folder(each).is_dir()}

    def erase_rows(self, peers_folder: bool) -> int:
        """How many evaluations lost rows. The authors' submissions must still be there."""
        changed = 0
        for job_id, folder in self.evaluations().items():
            from unknot.eval.forgetting import forget_authors  # loads numpy and matplotlib

            if forget_authors(folder, self.course.folder, self.authors, peers_folder=peers_folder):
                changed += 1
                self._refresh_result(job_id, folder)
        return changed

    def answers(self) -> list[str]:
        with self.data.database.reading() as connection:
            return self._answers(connection)

    def withdraw_answers(self) -> None:
        """Their owners keep the programs that they sent. Running jobs start again."""
        in_course = jobs.update().where(jobs.c.course == self.course.name, _HELPS)
        emptied = {"result": None, "preview": None, "lenders": None, "outcome": None}
        failed = {"state": State.FAILED, "error": _WITHDRAWN.model_dump()}
        with self.data.database.writing() as connection:
            for job_id in self._answers(connection):
                job = in_course.where(jobs.c.id == job_id)
                connection.execute(job, emptied)
                connection.execute(job.where(jobs.c.state == State.DONE), failed)
            running = jobs.c.state == State.RUNNING, jobs.c.assignment.in_(self.assignments)
            again = {"state": State.QUEUED, "claim": None, "lease": None}
            connection.execute(in_course.where(*running), again)

    def _refresh_result(self, job_id: str, folder: Path) -> None:
        from unknot.eval import exports, tables
        from unknot.eval.summary import Summary

        if not (file := folder / exports.SUMMARY).exists():
            return
        summary = json.loads(file.read_bytes())
        headline = tables.verdict(TypeAdapter(Summary).validate_python(summary))
        with self.data.database.writing() as connection:
            if result := connection.scalar(select(jobs.c.result).where(jobs.c.id == job_id)):
                change = {"result": result | {"summary": summary, "headline": headline}}
                connection.execute(jobs.update().where(jobs.c.id == job_id), change)

    def _answers(self, connection: Connection) -> list[str]:
        columns = jobs.c.id, jobs.c.assignment, jobs.c.lenders, jobs.c.result, jobs.c.preview
        others = jobs.c.course == self.course.name, jobs.c.user != self.user, _HELPS
        rows = connection.execute(select(*columns).where(*others).execution_options(yield_per=200))
        return [
            job_id
            for job_id, assignment, lenders, result, preview in rows
            if among(lenders or (), self.authors)
            or (
                lenders is None
                and assignment in self.assignments
                and _may_borrow(result or preview)
            )
        ]


def _may_borrow(answer: Json | None) -> bool:
    """For an answer that was stored without its lenders. The model is shown classmates' work."""
    return bool(answer and answer.get("source") not in (None, "rules"))
