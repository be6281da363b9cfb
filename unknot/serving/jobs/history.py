"""Looking jobs up, and deleting them with their files."""

import shutil
import time
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, select, tuple_

from unknot.serving.access.people import Caller, Via
from unknot.serving.jobs.answers import ADVISING
from unknot.serving.jobs.queue import IN_LINE
from unknot.serving.jobs.records import UNFINISHED, Job, Lane, State
from unknot.serving.refusals import NotFoundError
from unknot.serving.store.database import Database
from unknot.serving.store.tables import jobs

_LARGE = ("request", "preview", "result")
_BRIEF = [column for column in jobs.c if column.name in Job.model_fields.keys() - _LARGE]


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def folder(self, job_id: str) -> Path:
        """Where an evaluation or a training run keeps its files."""
        return self._database.folder / "runs" / job_id

    def get(self, job_id: str, caller: Caller | None = None) -> Job:
        """Another's job is as absent as one that never was."""
        query = select(*_BRIEF, *(jobs.c[name] for name in _LARGE)).where(jobs.c.id == job_id)
        found = self._jobs(query.where(*_visible_to(caller)))
        if not found:
            raise NotFoundError("there is no such job; it may have been deleted")
        return found[0]

    def briefs(self, ids: Collection[str]) -> dict[str, Job]:
        """Without request, preview and result."""
        return {job.id: job for job in self._jobs(select(*_BRIEF).where(jobs.c.id.in_(ids)))}

    def latest(self, caller: Caller, limit: int, before: str | None, **where: str) -> list[Job]:
        query = select(*_BRIEF).filter_by(**where).where(*_visible_to(caller))
        if before:
            edge = jobs.alias()
            older = select(edge.c.created, edge.c.id).where(edge.c.id == before).scalar_subquery()
            query = query.where(tuple_(jobs.c.created, jobs.c.id) < older)
        return self._jobs(query.order_by(jobs.c.created.desc(), jobs.c.id.desc()).limit(limit))

    def last_advice(self, course: str, assignments: Collection[str]) -> Iterator[Job]:
        """Each user's latest refactoring and latest repair of each assignment, oldest first."""
        mine = jobs.c.user, jobs.c.assignment, jobs.c.kind
        age = func.row_number().over(partition_by=mine, order_by=jobs.c.created.desc())
        done = select(jobs.c.id, age.label("age")).filter_by(course=course, state=State.DONE)
        ranked = done.where(
            jobs.c.kind.in_(ADVISING), jobs.c.assignment.in_(assignments)
        ).subquery()
        query = select(*_BRIEF, jobs.c.request, jobs.c.result).join(
            ranked, ranked.c.id == jobs.c.id
        )
        latest = query.where(ranked.c.age == 1).order_by(jobs.c.created)
        with self._database.reading() as connection:
            for row in connection.execute(latest.execution_options(yield_per=200)):
                yield Job(**row._asdict())

    def unfinished(self) -> dict[tuple[str, str], int]:
        """How many, by lane and state."""
        groups = jobs.c.lane, jobs.c.state
        query = select(*groups, func.count()).where(jobs.c.state.in_(UNFINISHED)).group_by(*groups)
        return {(lane, state): count for lane, state, count in self._database.rows(query)}

    def ids(self, *where: ColumnElement[bool]) -> list[str]:
        return [row.id for row in self._database.rows(select(jobs.c.id).where(*where))]

    def delete(self, *where: ColumnElement[bool]) -> None:
        """A worker that is at one of them stops when it next renews its claim."""
        with self._database.writing() as connection:
            ids = list(connection.scalars(select(jobs.c.id).where(*where)))
            connection.execute(jobs.delete().where(*where))
        for job_id in ids:
            shutil.rmtree(self.folder(job_id), ignore_errors=True)
        if ids:
            self._database.forget_deleted()

    def has_run_going(self, course: str) -> bool:
        going = jobs.c.lane == Lane.BATCH, jobs.c.state == State.RUNNING, jobs.c.lease > time.time()
        return bool(self.ids(*going, jobs.c.course == course))

    def disown(self, user: str) -> None:
        """The runs that a deleted instructor started stay with their course."""
        self._database.change(jobs.update().where(jobs.c.user == user).values(user="(deleted)"))

    def _jobs(self, query: Select[*tuple[Any, ...]]) -> list[Job]:
        with self._database.snapshot() as connection:
            rows = connection.execute(query).all()
            places = _places(connection) if any(r.state == State.QUEUED for r in rows) else {}
        return [Job(**row._asdict(), position=places.get(row.id)) for row in rows]


def _visible_to(caller: Caller | None) -> list[ColumnElement[bool]]:
    if caller is None or caller.administrator:
        return []
    taught = [course for course in caller.memberships if caller.teaches(course)]
    # A run shows a class's work, so it stays with the course when its instructor leaves.
    own = (jobs.c.user == caller.user) & (jobs.c.lane != Lane.BATCH)
    if caller.via is Via.LTI:  # their answers in another course may be an instructor's
        own &= jobs.c.course.is_(None) | jobs.c.course.in_(caller.memberships)
    return [own | jobs.c.course.in_(taught)]


def _places(connection: Connection) -> dict[str, int]:
    line = select(jobs.c.id, jobs.c.lane).where(jobs.c.state == State.QUEUED).order_by(*IN_LINE)
    places, ahead = {}, Counter[str]()
    for job_id, lane in connection.execute(line):
        ahead[lane] += 1
        places[job_id] = ahead[lane]
    return places
