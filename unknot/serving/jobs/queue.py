"""The queue, in the database: every change of a job's state is one transaction here.

A job's `turn` orders its lane. A user's jobs get successive turns and a newcomer starts near the
front, so users alternate and nobody starves.
"""

import secrets
import time
import uuid
from collections.abc import Mapping
from dataclasses import fields, replace

from sqlalchemy import ColumnElement, Connection, func, select

from unknot.core.cache import digest
from unknot.core.server_settings import ServerSettings
from unknot.serving.access.people import LOCAL
from unknot.serving.jobs.records import (
    UNFINISHED,
    Allowance,
    Claim,
    Json,
    Lane,
    Order,
    Preview,
    State,
)
from unknot.serving.refusals import BusyError, ConflictError, Problem
from unknot.serving.store.database import Database
from unknot.serving.store.tables import jobs

IN_LINE = (jobs.c.background, jobs.c.turn, jobs.c.created, jobs.c.id)
MOST_LOSSES = 10
_QUEUED, _RUNNING = jobs.c.state == State.QUEUED, jobs.c.state == State.RUNNING
_UNFINISHED = jobs.c.state.in_(UNFINISHED)
_UNCLAIMED = {"claim": None, "lease": None, "progress": ""}
_RETRY_SECONDS = 5


class Queue:
    def __init__(self, database: Database, settings: ServerSettings) -> None:
        self._database, self._settings = database, settings

    def add(self, order: Order, retry_key: str | None = None) -> tuple[str, bool]:
        """The job's id, and whether it is new. From here on it survives a crash."""
        retry_key = retry_key and digest(order.user, retry_key)
        with self._database.writing() as connection:
            if retry_key and (earlier := _earlier(connection, order, retry_key)):
                return earlier, False
            self._check_room(connection, order)
            row = vars(order) | {
                "id": (job_id := uuid.uuid4().hex),
                "allowance": order.allowance.model_dump(mode="json"),
                "state": State.QUEUED,
                "turn": _turn(connection, order, order.lane),
                "created": time.time(),
                "losses": 0,
                "retry_key": retry_key,
            }
            connection.execute(jobs.insert(), row | _UNCLAIMED)
        return job_id, True

    def waiting(self) -> set[tuple[Lane, bool]]:
        """The lanes in which a job waits, each with whether that is background work."""
        query = select(jobs.c.lane, jobs.c.background).where(_QUEUED).distinct()
        with self._database.reading() as connection:
            return {(Lane(lane), background) for lane, background in connection.execute(query)}

    def claim(self, lane: Lane) -> Claim | None:
        first = select(jobs).where(_QUEUED, jobs.c.lane == lane).order_by(*IN_LINE).limit(1)
        with self._database.writing() as connection:
            if (row := connection.execute(first).first()) is None:
                return None
            token, now = secrets.token_hex(8), time.time()
            held = {"claim": token, "lease": now + self._settings.lease}
            change = held | {"state": State.RUNNING, "started": now}
            connection.execute(jobs.update().where(jobs.c.id == row.id), change)
        given = {each.name: getattr(row, each.name) for each in fields(Order)}
        order = replace(Order(**given), lane=lane, allowance=Allowance(**row.allowance))
        return Claim(row.id, token, order, row.preview)

    def renew(self, tokens: list[str], progress: Mapping[str, str]) -> set[str]:
        """The claims that still hold. The others' jobs were cancelled, deleted or given away."""
        ours = _RUNNING, jobs.c.claim.in_(tokens)
        with self._database.writing() as connection:
            for token, text in progress.items():
                told = jobs.update().where(_RUNNING, jobs.c.claim == token)
                connection.execute(told, {"progress": text})
            change = jobs.update().where(*ours).values(lease=time.time() + self._settings.lease)
            return set(connection.scalars(change.returning(jobs.c.claim)))

    def settle(self, claim: Claim, outcome: Json | Preview | Problem | None) -> State | None:
        """No outcome puts the job back in its place. None if the claim no longer holds."""
        change: Json = {"state": State.QUEUED}
        with self._database.writing() as connection:
            if isinstance(outcome, Preview):
                turn = _turn(connection, claim.order, Lane.MODEL)
                change |= {"lane": Lane.MODEL, "turn": turn, "preview": outcome.result}
            elif isinstance(outcome, Problem):
                change = _ending(State.FAILED) | {"error": outcome.model_dump()}
            elif outcome is not None:
                change = _ending(State.DONE) | {"result": outcome, "preview": None}
            held = jobs.update().where(jobs.c.id == claim.id, jobs.c.claim == claim.token)
            written = connection.execute(held, change | _UNCLAIMED).rowcount
        return State(change["state"]) if written else None

    def cancel(self, job_id: str) -> None:
        with self._database.writing() as connection:
            live = jobs.update().where(jobs.c.id == job_id, _UNFINISHED)
            connection.execute(live, _ending(State.CANCELLED) | _UNCLAIMED)

    def recover(self) -> int:
        """Queues again the jobs of servers that fell silent. A job may be what kills them."""
        lost = _RUNNING, jobs.c.lease < time.time()
        with self._database.reading() as connection:
            if not (count := _count(connection, *lost)):
                return 0
        fault = Problem(status=500, detail=f"{MOST_LOSSES} servers stopped while running this job")
        with self._database.writing() as connection:
            hopeless = jobs.update().where(*lost, jobs.c.losses >= MOST_LOSSES - 1)
            ending = _ending(State.FAILED) | {"error": fault.model_dump()}
            connection.execute(hopeless, ending | _UNCLAIMED)
            again = {"state": State.QUEUED, "losses": jobs.c.losses + 1}
            connection.execute(jobs.update().where(*lost).values(again | _UNCLAIMED))
        return count

    def _check_room(self, connection: Connection, order: Order) -> None:
        """Background work has its own places, so it never turns a student away."""
        alike = _UNFINISHED, jobs.c.background == order.background
        if _count(connection, *alike) >= self._settings.queue_size:
            raise BusyError("the queue is full", _RETRY_SECONDS + secrets.randbelow(10))
        most = self._settings.jobs_per_user
        bounded = not order.background and order.user != LOCAL
        if bounded and _count(connection, *alike, jobs.c.user == order.user) >= most:
            raise BusyError(f"you have {most} unfinished jobs, which is the limit", _RETRY_SECONDS)


def _earlier(connection: Connection, order: Order, retry_key: str) -> str | None:
    query = select(jobs.c.id, jobs.c.request).where(jobs.c.retry_key == retry_key)
    row = connection.execute(query).first()
    if row and row.request != order.request:
        raise ConflictError("this Idempotency-Key came with another body before")
    return row.id if row else None


def _turn(connection: Connection, order: Order, lane: Lane) -> int:
    line = jobs.c.lane == lane, jobs.c.background == order.background
    front = connection.scalar(select(func.min(jobs.c.turn)).where(_QUEUED, *line))
    own = _UNFINISHED, jobs.c.user == order.user
    last = connection.scalar(select(func.max(jobs.c.turn)).where(*own, *line))
    return max(front or 0, last or 0) + 1


def _count(connection: Connection, *where: ColumnElement[bool]) -> int:
    return connection.scalar(select(func.count()).select_from(jobs).where(*where)) or 0


def _ending(state: State) -> Json:
    return {"state": state, "finished": time.time()}
