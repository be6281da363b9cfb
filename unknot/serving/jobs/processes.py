"""Worker processes, as the server sees them. Each does one job at a time and can be ended."""

import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from unknot.core.errors import CancelledError, LimitError, SandboxError
from unknot.core.limits import MIB
from unknot.engine.adapters import Adapter
from unknot.engine.base import TICK_SECONDS, Adaptable, Engine, Request, Sample
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.serving.jobs import worker_main
from unknot.serving.jobs.channel import Channel
from unknot.serving.jobs.records import Json, Order, Preview, Sources

PRELOADED = [worker_main.__name__, "unknot.cli"]  # each worker imports the main script again
_FORKS = multiprocessing.get_context("forkserver")
_MOST_CORES = 2  # for one job's own threads


class JobLimitError(LimitError):
    """A job was ended for its time or its memory."""


class WorkerProcess:
    """Its jails end with it: a jail exits when its input is closed."""

    def __init__(self, runtime: Runtime, engines: Callable[..., Engine]) -> None:
        self._engines, self._limits = engines, runtime.settings.server
        self._pipe, their_pipe = _FORKS.Pipe()
        their_lifeline, self._lifeline = _FORKS.Pipe(duplex=False)
        settings = runtime.settings
        cores = {"workers": min(_MOST_CORES, settings.sandbox.workers)}
        own = settings.model_copy(update={"sandbox": settings.sandbox.model_copy(update=cores)})
        adaptable = "model" in settings.refactor.sources and isinstance(runtime.engine, Adaptable)
        with their_pipe, their_lifeline:
            given = their_pipe, their_lifeline, own, adaptable
            self._process = _FORKS.Process(target=worker_main.main, args=given, daemon=True)
            _FORKS.set_forkserver_preload(PRELOADED)
            self._process.start()
        handlers: dict[str, Callable[..., object]] = {
            "progress": self._note,
            "identity": lambda adapters: engines(*adapters).identity,
            "sample": self._sample,
        }
        self._channel = Channel(self._pipe, handlers, self._check)
        self._cores = os.sched_getaffinity(0)
        self.begin(lambda _: None)

    def begin(self, progress: Progress) -> None:
        """Starts a job's clock. `progress` is called all the while, and may end the job."""
        self._progress, self._latest = progress, ""
        self.asked_the_model = False
        self._stopped_by: Exception | None = None
        self._deadline = time.monotonic() + self._limits.job_time_limit
        self.busy_since: float | None = time.monotonic()
        """None while the job waits for the model."""

    def answer(self, order: Order, sources: Sources) -> Json | Preview:
        found: Json | Preview = self._channel.call("answer", order, sources)
        return found

    @property
    def reusable(self) -> bool:
        """Python seldom returns memory, so a large worker would leave the next job little room."""
        return not self._stopped_by and 0 < self._resident() < self._limits.job_memory_limit / 2

    def keep_to(self, cores: set[int]) -> None:
        """With its jails, which may not change their cores themselves."""
        if cores == self._cores:
            return
        self._cores = cores
        with suppress(psutil.Error):
            worker = psutil.Process(self._process.pid)
            for process in [worker, *worker.children(recursive=True)]:
                with suppress(psutil.Error, OSError):
                    for thread in process.threads():
                        os.sched_setaffinity(thread.id, cores)

    def end(self) -> None:
        """From any thread."""
        self._process.kill()

    def close(self) -> None:
        self.end()
        self._process.join()
        self._pipe.close()
        self._lifeline.close()

    def _note(self, text: str) -> None:
        self._latest = text

    def _check(self) -> None:
        """Once it has raised, it always does, whatever the worker made of the error."""
        try:
            if not self._stopped_by:
                self._progress(self._latest)
                self._check_limits()
        except (CancelledError, JobLimitError) as error:
            self._stopped_by = error
        if self._stopped_by:
            raise self._stopped_by

    def _check_limits(self) -> None:
        seconds, mebibytes = self._limits.job_time_limit, self._limits.job_memory_limit
        if time.monotonic() > self._deadline:
            raise JobLimitError(f"this took more than {seconds:g} seconds, which is the limit")
        if self._resident() > mebibytes:
            raise JobLimitError(
                f"this needs more than {mebibytes} MiB of memory, which is the limit"
            )

    def _resident(self) -> float:
        """Watched from here: under an rlimit, a `MemoryError` could pass for a program's fault."""
        try:
            return psutil.Process(self._process.pid).memory_info().rss / MIB
        except psutil.Error:
            return 0

    def _sample(self, adapters: tuple[Adapter | None, ...], request: Request) -> list[Sample]:
        """The worker hears of the progress, since it may want to stop."""
        told, told_at = 0, 0.0

        def tick(finished: int) -> None:
            nonlocal told, told_at
            if finished != told or time.monotonic() >= told_at + TICK_SECONDS:
                told, told_at = finished, time.monotonic()
                self._channel.call("tick", finished)

        self.busy_since, self.asked_the_model = None, True
        try:
            self._check()
            return self._engines(*adapters).sample(request, tick)
        finally:
            self.busy_since = time.monotonic()


class ProcessPool:
    """Workers are used again, since each keeps its index of classmates' programs."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._adapted: dict[str | None, Engine] = {}
        self._idle: list[WorkerProcess] = []
        self._lock = threading.Lock()
        self._closed = False
        self.can_start = True
        self.busy: dict[str, WorkerProcess] = {}
        """By the token of the job's claim."""

    def keep_one_ready(self) -> None:
        if not (self._idle and self.can_start):
            self._put_back(self._start())

    @contextmanager
    def lend(self, token: str, progress: Progress) -> Iterator[WorkerProcess]:
        """After an error the worker is ended, so that none of the job's work goes on."""
        worker = self._take()
        worker.begin(progress)
        self.busy[token] = worker
        try:
            yield worker
        except BaseException:
            worker.close()
            raise
        finally:
            del self.busy[token]
        if worker.reusable:
            worker.keep_to(os.sched_getaffinity(0))
            self._put_back(worker)
        else:
            worker.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
        for worker in list(self.busy.values()):
            worker.end()
        for worker in idle:
            worker.close()

    def _engine(self, *adapters: Adapter | None) -> Engine:
        """The server's own, or the same with the adapter that is given."""
        engine = self._runtime.engine
        if not (adapters and isinstance(engine, Adaptable)):
            return engine
        name = adapters[0].name if adapters[0] else None
        with self._lock:
            if name not in self._adapted:
                self._adapted[name] = engine.with_adapter(adapters[0])
            return self._adapted[name]

    def _take(self) -> WorkerProcess:
        with self._lock:
            while self._idle:
                if (worker := self._idle.pop()).reusable:
                    return worker
                worker.close()
        return self._start()

    def _start(self) -> WorkerProcess:
        try:
            worker = WorkerProcess(self._runtime, self._engine)
        except (OSError, EOFError) as error:
            self.can_start = False
            raise SandboxError(f"cannot start a worker process: {error}") from error
        self.can_start = True
        return worker

    def _put_back(self, worker: WorkerProcess) -> None:
        with self._lock:
            if not self._closed and len(self._idle) <= self._runtime.settings.sandbox.workers:
                self._idle.append(worker)
                return
        worker.close()
