"""One server's parts, and their life from start to shutdown."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Literal

from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import programs_in_flight
from unknot.sandbox.checks import check_sandbox
from unknot.serving.access.authenticator import Authenticator
from unknot.serving.access.people import Caller
from unknot.serving.data import ServerData
from unknot.serving.jobs.executor import JobExecutor
from unknot.serving.jobs.kinds import JobBody, ProgramJob
from unknot.serving.jobs.orders import order_for
from unknot.serving.jobs.queue import Queue
from unknot.serving.jobs.records import Job, Lane, Order
from unknot.serving.jobs.sharing import Capacity
from unknot.serving.jobs.watch import Watch
from unknot.serving.jobs.workers import Workers
from unknot.serving.lti.platforms import Platforms
from unknot.serving.meters import Meters
from unknot.serving.privacy import Privacy
from unknot.serving.refusals import DATABASE_AWAY, problem_for
from unknot.serving.store.database import ServerEvent

_TIDY_SECONDS = 30
_JAIL_CHECK_SECONDS = 60
_WRITE_CHECK_SECONDS = 1


@dataclass(frozen=True)
class Readiness:
    status: Literal["ok", "degraded", "unavailable"]
    checks: dict[str, bool]


class Service(ServerData):
    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.settings = runtime, runtime.settings.server
        super().__init__(self.settings)
        self.database.migrate()
        self.authenticator = Authenticator(self.settings, self.accounts)
        self.platforms = Platforms(self.database, self.catalog)
        self.queue = Queue(self.database, self.settings)
        self.privacy = Privacy(self, runtime.cache)
        self.watch, self.meters = Watch(self.history), Meters()
        self.executor = JobExecutor(runtime, self.catalog, self.history)
        cores = runtime.settings.sandbox.workers
        self.capacities = {
            Lane.JAIL: Capacity(places=cores + 1, cores=cores, spare=cores + 1),
            Lane.MODEL: Capacity(places=programs_in_flight(runtime), cores=cores, spare=cores),
            Lane.BATCH: Capacity(places=1, cores=1, spare=0),
        }
        self.workers = Workers(
            self.queue, self.executor, self.capacities, self.meters, self.watch.nudge
        )
        self._writable_until = 0.0
        self._jail_works, self._jail_checked = True, time.monotonic()

    @asynccontextmanager
    async def running(self, _: object = None) -> AsyncIterator[None]:
        await asyncio.to_thread(self.privacy.tidy, self.settings.retention_days)
        chores = [asyncio.create_task(self.watch.run()), asyncio.create_task(self._keep_tidy())]
        await asyncio.to_thread(self.workers.start)
        try:
            yield
        finally:
            self.workers.drain(self.settings.grace)
            await asyncio.to_thread(self.workers.join)
            for chore in chores:
                chore.cancel()
            self.database.close()

    def submit(
        self, body: JobBody, caller: Caller, retry_key: str | None = None, previews: bool = True
    ) -> tuple[Job, bool]:
        """The job, and whether it is new."""
        order = order_for(body, caller, self.catalog, self.runtime.settings, previews)
        try:
            job_id, new = self.queue.add(order, retry_key)
        except DATABASE_AWAY:
            self._writable_until = 0
            raise
        self.workers.wake()
        if new and isinstance(body, ProgramJob) and body.collect:
            self._collect(order, caller)
        return self.history.get(job_id), new

    def _collect(self, order: Order, caller: Caller) -> None:
        """Only a program of one file, for one of the course's assignments."""
        member, code = caller.memberships.get(order.course or ""), order.request.get("code")
        if member and order.assignment and code and not order.request.get("files"):
            course = self.catalog.courses[member.course]
            self.privacy.collector.add(course, order.assignment, member, code)

    def readiness(self) -> Readiness:
        if not self._jail_works or time.monotonic() > self._jail_checked + _JAIL_CHECK_SECONDS:
            self._check_jail()
        workers = self.workers.working and self.executor.processes.can_start
        checks = {"database": False, "jail": self._jail_works, "workers": workers}
        with suppress(*DATABASE_AWAY):
            self._check_database()
            checks["database"] = True
        ready, engine = all(checks.values()), self.executor.engine.up
        if "model" in self.runtime.settings.refactor.sources:
            checks["engine"] = engine
        return Readiness("unavailable" if not ready else "ok" if engine else "degraded", checks)

    def _check_database(self) -> None:
        """Anybody may ask, so a write that worked is trusted for a moment."""
        self.database.marked(ServerEvent.KEY_MADE)
        if time.monotonic() > self._writable_until:
            self.queue.probe()
            self._writable_until = time.monotonic() + _WRITE_CHECK_SECONDS

    def _check_jail(self) -> None:
        self._jail_checked = time.monotonic()
        self._jail_works = all(check.ok for check in check_sandbox(self.runtime.settings.sandbox))

    async def _keep_tidy(self) -> None:
        while True:
            await asyncio.sleep(_TIDY_SECONDS)
            try:
                await asyncio.to_thread(self.privacy.tidy, self.settings.retention_days)
            except Exception as error:  # it is tried again
                problem_for(error)
