"""Where tasks run on one machine: in worker processes."""

import multiprocessing
import os
import threading
import uuid
from collections import Counter
from collections.abc import Callable
from functools import cache
from multiprocessing.managers import BaseManager
from typing import Any, Protocol

from unknot.core.cache import Cache
from unknot.core.errors import CancelledError
from unknot.core.settings import Settings
from unknot.eval.tasks import WorkItem, WorkResult
from unknot.eval.worker import BatchWorker

LOST = "its worker died, and so did the next"


class Executor(Protocol):
    width: int
    """How many tasks to keep in flight."""

    def run(self, task: WorkItem) -> WorkResult:
        """Waits for the result. Called from many threads at once."""


class ProcessExecutor:
    """A process a core, as the pipeline holds the GIL. Each takes several tasks at once, on
    threads, so that a remote engine stays full."""

    def __init__(self, settings: Settings, width: int) -> None:
        self.width = width
        Cache(settings.cache_dir, settings.cache_size).close()  # here, its fault can be named
        sandbox = settings.sandbox.model_copy(update={"workers": min(2, settings.sandbox.workers)})
        own = settings.model_copy(update={"sandbox": sandbox})
        self._load = Counter({_Process(own): 0 for _ in range(settings.sandbox.workers)})
        self._lock = threading.Lock()
        self._retrying = threading.Lock()

    def run(self, task: WorkItem) -> WorkResult:
        if outcome := self._attempt(task):
            return outcome
        with self._retrying:  # one by one, so that a task that kills its worker fails alone
            return self._attempt(task) or self._attempt(task) or WorkResult(None, error=LOST)

    def close(self) -> None:
        for process in self._load:
            process.close()

    def _attempt(self, task: WorkItem) -> WorkResult | None:
        with self._lock:
            process = min(self._load, key=self._load.__getitem__)
            self._load[process] += 1
        try:
            return process.run(task)
        finally:
            with self._lock:
                self._load[process] -= 1


class _Host(BaseManager):
    """A process that serves each calling thread on a thread of its own."""

    worker: Callable[..., Any]


class _Process:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._live: tuple[_Host, Any] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def run(self, task: WorkItem) -> WorkResult | None:
        """None if the process died. The next call starts another."""
        live = None
        try:
            live = self._started()
            outcome: WorkResult = live[1].run(task)
        except (EOFError, OSError):
            with self._lock:
                self._live = None if self._live is live else self._live
            return None
        return outcome

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._live:
                self._live[0].shutdown()

    def _started(self) -> tuple[_Host, Any]:
        with self._lock:
            if self._closed:
                raise CancelledError("stopped")
            if self._live is None:
                # An abstract socket leaves no file behind. The manager's key guards it.
                host = _Host(f"\0unknot-{uuid.uuid4()}", ctx=multiprocessing.get_context("spawn"))
                host.start(_follow_parent, (self._settings,))
                self._live = host, host.worker(self._settings)
            return self._live


@cache
def shared_worker(settings: Settings) -> BatchWorker:
    """The one of this process."""
    return BatchWorker(settings)


def _follow_parent(settings: Settings) -> None:
    def end_with_it() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        try:
            worker.close()
        finally:
            os._exit(1)

    os.setsid()  # Ctrl-C is for the parent to act on
    worker = shared_worker(settings)
    threading.Thread(target=end_with_it, daemon=True).start()


_Host.register("worker", shared_worker, exposed=["run"])
