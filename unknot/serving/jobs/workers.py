"""Takes jobs from the queue as places come free, and keeps its claims on them alive."""

import logging
import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from unknot.core.errors import CancelledError, SandboxError, UnknotError
from unknot.serving.jobs.executor import JobExecutor
from unknot.serving.jobs.queue import Queue
from unknot.serving.jobs.records import Claim, Json, Lane, Preview, State
from unknot.serving.jobs.sharing import Capacity, Running, cores_for
from unknot.serving.logs import request_id
from unknot.serving.meters import Meters
from unknot.serving.refusals import Problem, job_problem, problem_for

_HEARTBEAT_SECONDS = 0.25
_log = logging.getLogger(__name__)


@dataclass
class _Attempt:
    claim: Claim
    started: float = field(default_factory=time.monotonic)
    progress: str = ""
    told: str = ""
    lost: bool = False


class Workers:
    """Each running job has a thread here, which waits for the process that does the work."""

    def __init__(
        self,
        queue: Queue,
        executor: JobExecutor,
        capacities: Mapping[Lane, Capacity],
        meters: Meters,
        on_change: Callable[[], None],
    ) -> None:
        self._queue, self._work = queue, executor.do
        self._processes, self._capacities = executor.processes, capacities
        self._cores = os.sched_getaffinity(0)
        self._meters, self._on_change = meters, on_change
        self._attempts: dict[str, _Attempt] = {}
        self._wake = threading.Event()
        self._students_wait = False
        self._deadline: float | None = None
        self._dispatcher = threading.Thread(target=self._dispatch, name="jobs", daemon=True)

    @property
    def working(self) -> bool:
        return self._dispatcher.is_alive() and self._deadline is None

    def start(self) -> None:
        self._processes.keep_one_ready()
        self._dispatcher.start()

    def wake(self) -> None:
        self._wake.set()

    def drain(self, seconds: float) -> None:
        """Starts nothing more. What still runs after `seconds` goes back in the queue."""
        self._deadline = self._deadline or time.monotonic() + seconds
        self.wake()

    def join(self) -> None:
        self._dispatcher.join()

    def _dispatch(self) -> None:
        beat = 0.0
        while not self._drained():
            self._wake.clear()
            try:
                if time.monotonic() >= beat + _HEARTBEAT_SECONDS:
                    beat = time.monotonic()
                    self._heartbeat()
                if self._deadline is None:
                    self._fill()
                self._share_cores()
            except Exception as error:  # the database may come back
                problem_for(error)
                time.sleep(1)
            self._wake.wait(_HEARTBEAT_SECONDS)
        for attempt in list(self._attempts.values()):
            attempt.lost = True
            self._settle(attempt, None)
        self._processes.close()

    def _drained(self) -> bool:
        return self._deadline is not None and (
            not self._attempts or time.monotonic() > self._deadline
        )

    def _heartbeat(self) -> None:
        if attempts := dict(self._attempts):
            news = {token: a.progress for token, a in attempts.items() if a.progress != a.told}
            held = self._queue.renew(list(attempts), news)
            for token, attempt in attempts.items():
                attempt.told = news.get(token, attempt.told)
                attempt.lost |= token not in held
        if count := self._queue.recover():
            _log.warning("took back the jobs of a silent server", extra={"jobs": count})
            self._meters.recovered.inc(count)
        with suppress(SandboxError):  # readiness reports it, and the workers that exist go on
            self._processes.keep_one_ready()

    def _fill(self) -> None:
        """A user who waits only for their own jobs holds up no evaluation or training run."""
        waiting, students_wait = self._queue.waiting(), False
        for lane, capacity in self._capacities.items():  # the batch lane is the last
            barred = capacity.barred(list(self._running(lane).values()))
            in_line = [
                background
                for theirs, user, background in waiting
                if theirs is lane and user not in (barred or ())
            ]
            students_wait |= not all(in_line)
            if barred is None or not in_line or (lane is Lane.BATCH and students_wait):
                continue
            if claim := self._queue.claim(lane, barred):
                attempt = self._attempts[claim.token] = _Attempt(claim)
                threading.Thread(target=self._run, args=[attempt], daemon=True).start()
                self.wake()  # there may be more
                self._on_change()
        self._students_wait = students_wait

    def _running(self, *lanes: Lane) -> dict[str, Running]:
        found = {}
        for token, attempt in list(self._attempts.items()):
            if attempt.claim.order.lane in lanes:
                process = self._processes.busy.get(token)
                since = process.busy_since if process else attempt.started
                found[token] = Running(attempt.claim.order.user, since and time.monotonic() - since)
        return found

    def _share_cores(self) -> None:
        running = self._running(Lane.JAIL, Lane.MODEL)
        shares = cores_for(list(running.values()), self._cores)
        for token, cores in zip(running, shares, strict=True):
            if process := self._processes.busy.get(token):
                process.keep_to(cores)

    def _run(self, attempt: _Attempt) -> None:
        order = attempt.claim.order
        request_id.set(order.request_id)
        outcome: Json | Preview | Problem | None
        try:
            outcome = self._try(attempt)
        except CancelledError:
            outcome = None
        except Exception as error:
            staff, stored = order.allowance.staff, order.assignment is not None
            outcome = None if attempt.lost else job_problem(error, staff, stored)
        self._settle(attempt, outcome)
        del self._attempts[attempt.claim.token]
        self.wake()

    def _try(self, attempt: _Attempt) -> Json | Preview:
        """An unforeseen fault gets a second try, in a new process: the kernel may have killed the
        first, and before Python 3.11.8 `ast.parse` now and then fails when two threads call it."""
        work = partial(self._work, attempt.claim, partial(self._note, attempt))
        try:
            return work()
        except UnknotError:
            raise
        except Exception as error:
            if attempt.lost:
                raise
            problem_for(error)
        return work()

    def _note(self, attempt: _Attempt, text: str) -> None:
        """A batch run goes on from its last step, so it stands aside for students and shutdown."""
        batch = attempt.claim.order.lane is Lane.BATCH
        while batch and self._students_wait and not (attempt.lost or self._deadline):
            attempt.progress = "paused while students wait"
            time.sleep(_HEARTBEAT_SECONDS)
        if attempt.lost or (batch and self._deadline):
            raise CancelledError("stopped")
        attempt.progress = "".join(filter(str.isprintable, text[:200]))

    def _settle(self, attempt: _Attempt, outcome: Json | Preview | Problem | None) -> None:
        claim, seconds = attempt.claim, time.monotonic() - attempt.started
        self._meters.work.labels(claim.order.lane).observe(seconds)
        try:
            state = self._queue.settle(claim, outcome, seconds)
        except Exception as error:  # its lease runs out, and it is done again
            problem_for(error)
            return
        if state in (State.DONE, State.FAILED):
            self._meters.ended.labels(claim.order.kind, state).inc()
            _log.info(
                "job ended", extra={"job": claim.id, "kind": claim.order.kind, "state": state}
            )
        self._on_change()
