"""Follows jobs for waiting clients: one query serves them all, whichever server does the work."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import suppress

from unknot.serving.jobs.history import History
from unknot.serving.jobs.records import Job
from unknot.serving.refusals import DATABASE_AWAY, NotFoundError

_POLL_SECONDS = 0.3
_REST_SECONDS = 0.02


class Watch:
    def __init__(self, history: History) -> None:
        self._history = history
        self._followers = Counter[str]()
        self._seen: dict[str, Job | None] = {}
        self._news, self._round = asyncio.Event(), asyncio.Event()
        self._loop: asyncio.AbstractEventLoop | None = None

    def nudge(self) -> None:
        """From any thread: a job has changed, so look now."""
        if self._loop:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self._news.set)

    async def run(self) -> None:
        self._loop = asyncio.get_running_loop()
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), _POLL_SECONDS)
            self._news.clear()
            ids, self._seen = list(self._followers), {}
            with suppress(*DATABASE_AWAY):
                briefs = await asyncio.to_thread(self._history.briefs, ids) if ids else {}
                self._seen = {job_id: briefs.get(job_id) for job_id in ids}
            over, self._round = self._round, asyncio.Event()
            over.set()
            await asyncio.sleep(_REST_SECONDS * (1 + len(ids) / 20))

    async def follow(self, job: Job) -> AsyncGenerator[Job]:
        """The job now and after each look, changed or not, until it ends. Close it after use."""
        self._followers[job_id := job.id] += 1
        try:
            yield job
            while not job.ended:
                await self._round.wait()
                with suppress(*DATABASE_AWAY):
                    job = await self._fresh(job)
                yield job
        finally:
            self._followers -= Counter([job_id])

    async def _fresh(self, job: Job) -> Job:
        if job.id not in self._seen:
            return job
        if (brief := self._seen[job.id]) is None:
            raise NotFoundError("the job has been deleted")
        # A job can get its preview and be in the same state again at the next look.
        if (brief.state, brief.started) != (job.state, job.started):
            return await asyncio.to_thread(self._history.get, job.id)
        return job.model_copy(update={"position": brief.position, "progress": brief.progress})
