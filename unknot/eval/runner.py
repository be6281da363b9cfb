"""The one loop of every batch: it does the tasks that a store lacks, and stores their results."""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import islice
from typing import TypeVar

from unknot.core.errors import InputError
from unknot.eval.engines import EngineRotation
from unknot.eval.executors import Executor
from unknot.eval.store import RunStore
from unknot.eval.tasks import WorkItem, WorkResult
from unknot.loop.sampling import Progress

T = TypeVar("T")


@dataclass(frozen=True)
class BatchRunner:
    store: RunStore
    executor: Executor
    progress: Progress

    def run(
        self,
        label: str,
        jobs: Mapping[str, T],
        prepare: Callable[[T], WorkItem],
        engines: EngineRotation | None = None,
        later: int = 0,
        finished: Callable[[T], None] = lambda _: None,
    ) -> None:
        """`jobs` are keyed as in the store. Each is prepared only when its turn comes.

        `later` is how many tasks of about this cost will follow, for the estimate of time left.
        """
        if not (left := [key for key in jobs if not self.store.done(key)]):
            return
        if engines:
            self.store.hold_to({"engine": engines.identify()})

        def tasks() -> Iterator[tuple[str, WorkItem]]:
            for key in left:
                try:
                    task = prepare(jobs[key])
                except InputError as error:
                    self.store.put(key, "", WorkResult(None, error=str(error)))
                    continue
                turn = engines.in_turn() if engines else ()
                yield key, replace(task, stored=self.store.samples(task.digest), engines=turn)

        before, width, warm = len(jobs) - len(left), self.executor.width, time.monotonic()
        self.progress(f"{label} {before}/{len(jobs)}")
        for done, (key, task, result) in enumerate(self._as_finished(tasks()), 1):
            self.store.put(key, task.digest, result)
            finished(jobs[key])
            estimate = ""
            if done <= width:  # these waited for workers to start and for the model to load
                warm = time.monotonic()
            else:
                seconds = (time.monotonic() - warm) / (done - width) * (len(left) - done + later)
                estimate = f", about {timedelta(seconds=round(seconds))} left"
            self.progress(f"{label} {before + done}/{len(jobs)}{estimate}")

    def _as_finished(
        self, tasks: Iterator[tuple[str, WorkItem]]
    ) -> Iterator[tuple[str, WorkItem, WorkResult]]:
        """Starts tasks in order. A slow one holds back no finished one."""
        threads = ThreadPoolExecutor(width := self.executor.width)
        running: dict[Future[WorkResult], tuple[str, WorkItem]] = {}
        try:
            while True:
                for key, task in islice(tasks, width - len(running)):
                    running[threads.submit(self.executor.run, task)] = key, task
                if not running:
                    return
                done = wait(running, return_when=FIRST_COMPLETED).done
                for future in sorted(done, key=lambda each: bool(each.exception())):
                    yield *running.pop(future), future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
