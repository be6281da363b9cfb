"""The queue, in the database: every change of a job's state is one transaction here.

A job stands in line as if it had come `turn` seconds later than it did. That is the time its user
has lately had from the workers, so those who have had least go first, and nobody starves.
"""

import secrets
import time
import uuid
from collections.abc import Collection, Mapping
from dataclasses import fields, replace

from sqlalchemy import ColumnElement, Connection, func, select

from unknot.core.cache import digest
from unknot.core.limits import MAX_SOURCE_BYTES
from unknot.core.settings import ServerSettings
from unknot.serving.access.people import LOCAL
from unknot.serving.jobs.records import (
    LENDERS,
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

IN_LINE = (jobs.c.background, jobs.c.created + jobs.c.turn, jobs.c.id)
MOST_LOSSES = 10
_QUEUED, _RUNNING = jobs.c.state == State.QUEUED, jobs.c.state == State.RUNNING
_UNFINISHED = jobs.c.state.in_(UNFINISHED)
_IS_RUN = jobs.c.lane == Lane.BATCH
_UNCLAIMED = {"claim": None, "lease": None, "progress": ""}
_RETRY_SECONDS = 5
_REMEMBERED_SECONDS = 600
_EXPECTED_SECONDS = 5  # of a job that has not ended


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
            return _insert(connection, order, retry_key), True

    def probe(self) -> None:
        """Raises what `add` would if the database cannot take a job, as on a full disk."""
        order = Order("probe", "", {"code": " " * MAX_SOURCE_BYTES}, Lane.JAIL)
        with self._database.writing() as connection:
            job_id = _insert(connection, order, None)
            connection.execute(jobs.delete().where(jobs.c.id == job_id))

    def waiting(self) -> set[tuple[Lane, str, bool]]:
        """Who has a job waiting in which lane, and whether that is background work."""
        query = select(jobs.c.lane, jobs.c.user, jobs.c.background).where(_QUEUED).distinct()
        return {(Lane(row.lane), row.user, row.background) for row in self._database.rows(query)}

    def claim(self, lane: Lane, barred: Collection[str] = ()) -> Claim | None:
        """The first job in line that is not one of the `barred` users'."""
        eligible = _QUEUED, jobs.c.lane == lane, jobs.c.user.not_in(barred)
        first = select(jobs.c.id).where(*eligible).order_by(*IN_LINE).limit(1).scalar_subquery()
        with self._database.writing() as connection:
            if (row := connection.execute(select(jobs).where(jobs.c.id == first)).first()) is None:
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
            connection.execute(change)
            return set(connection.scalars(select(jobs.c.claim).where(*ours)))

    def settle(
        self, claim: Claim, outcome: Json | Preview | Problem | None, seconds: float = 0
    ) -> State | None:
        """No outcome puts the job back in its place. None if the claim no longer holds.

        The `seconds` that it took count against its user, also if it was cancelled.
        """
        change: Json = {"state": State.QUEUED}
        if isinstance(outcome, Preview):
            change |= {"lane": Lane.MODEL} | _stored("preview", outcome.result)
        elif isinstance(outcome, Problem):
            change = _ending(State.FAILED) | {"error": outcome.model_dump()}
        elif outcome is not None:
            change = _ending(State.DONE) | {"preview": None} | _stored("result", outcome)
            change["outcome"] = outcome.get("status") or outcome.get("verdict")
        with self._database.writing() as connection:
            if claim.order.lane is not Lane.BATCH:
                _charge(connection, claim, seconds)
            held = jobs.update().where(jobs.c.id == claim.id, jobs.c.claim == claim.token)
            written = connection.execute(held, change | _UNCLAIMED).rowcount
        return State(change["state"]) if written else None

    def cancel(self, job_id: str) -> None:
        live = jobs.update().where(jobs.c.id == job_id, _UNFINISHED)
        self._database.change(live.values(_ending(State.CANCELLED) | _UNCLAIMED))

    def recover(self) -> int:
        """Queues again the jobs of servers that fell silent. A job may be what kills them."""
        lost = _RUNNING, jobs.c.lease < time.time()
        if not (count := len(self._database.rows(select(jobs.c.id).where(*lost)))):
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
        """Students' jobs, background jobs and runs each have their own places.

        One user's script may fill the background queue, so others' first jobs have spare places.
        """
        same_lanes = _IS_RUN if order.lane is Lane.BATCH else ~_IS_RUN
        alike = _UNFINISHED, jobs.c.background == order.background, same_lanes
        places, most = self._settings.queue_size, self._settings.jobs_per_user
        has_most = _count(connection, *alike, jobs.c.user == order.user) >= most
        if order.background and not has_most:
            places *= 2
        if _count(connection, *alike) >= places:
            raise BusyError("the queue is full", _RETRY_SECONDS + secrets.randbelow(10))
        if has_most and not order.background and order.user != LOCAL:
            raise BusyError(f"you have {most} unfinished jobs, which is the limit", _RETRY_SECONDS)


def _earlier(connection: Connection, order: Order, retry_key: str) -> str | None:
    query = select(jobs.c.id, jobs.c.request).where(jobs.c.retry_key == retry_key)
    row = connection.execute(query).first()
    if row and row.request != order.request:
        raise ConflictError("this Idempotency-Key came with another body before")
    return row.id if row else None


def _insert(connection: Connection, order: Order, retry_key: str | None) -> str:
    row = vars(order) | {
        "id": (job_id := uuid.uuid4().hex),
        "allowance": order.allowance.model_dump(mode="json"),
        "state": State.QUEUED,
        "turn": _turn(connection, order),
        "created": time.time(),
        "losses": 0,
        "retry_key": retry_key,
    }
    connection.execute(jobs.insert(), row | _UNCLAIMED)
    return job_id


def _turn(connection: Connection, order: Order) -> int:
    own = jobs.c.user == order.user, jobs.c.background == order.background
    lately = jobs.c.created > time.time() - _REMEMBERED_SECONDS
    had = connection.scalar(select(func.sum(jobs.c.seconds)).where(*own, lately))
    return round(had or 0) + _EXPECTED_SECONDS * _count(connection, *own, _UNFINISHED)


def _charge(connection: Connection, claim: Claim, seconds: float) -> None:
    had = func.coalesce(jobs.c.seconds, 0) + seconds
    connection.execute(jobs.update().where(jobs.c.id == claim.id).values(seconds=had))
    if delay := round(seconds):
        own = jobs.c.user == claim.order.user, jobs.c.background == claim.order.background
        connection.execute(jobs.update().where(*own, _QUEUED).values(turn=jobs.c.turn + delay))


def _stored(column: str, answer: Json) -> Json:
    """No reply may name the authors whom an answer drew on, so they get a column of their own."""
    shown = {key: value for key, value in answer.items() if key != LENDERS}
    return {column: shown, "lenders": answer[LENDERS]} if LENDERS in answer else {column: shown}


def _count(connection: Connection, *where: ColumnElement[bool]) -> int:
    return connection.scalar(select(func.count()).select_from(jobs).where(*where)) or 0


def _ending(state: State) -> Json:
    return {"state": state, "finished": time.time()}
