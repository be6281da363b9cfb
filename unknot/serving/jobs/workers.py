"""Takes jobs from the queue as threads come free, and keeps its claims on them alive."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from unknot.core.errors import CancelledError, UnknotError
from unknot.loop.sampling import Progress
from unknot.serving.jobs.queue import Queue
from unknot.serving.jobs.records import Claim, Json, Lane, Preview, State
from unknot.serving.logs import request_id
from unknot.serving.meters import Meters
from unknot.serving.refusals import Problem, problem_for

Work = Callable[[Claim, Progress], Json | Preview]

_BEAT_SECONDS = 0.25
_log = logging.getLogger(__name__)


@dataclass
class _Attempt:
    claim: Claim
    progress: str = ""
    told: str = ""
    lost: bool = False


class Workers:
    def __init__(
        self,
        queue: Queue,
        work: Work,
        threads: Mapping[Lane, int],
        meters: Meters,
        on_change: Callable[[], None],
    ) -> None:
        self._queue, self._work, self._threads = queue, work, threads
        self._meters, self._on_change = meters, on_change
        self._attempts: dict[str, _Attempt] = {}
        self._wake = threading.Event()
        self._students_wait = False
        self._deadline: float | None = None
        self._foreman = threading.Thread(target=self._oversee, name="jobs", daemon=True)

    @property
    def working(self) -> bool:
        return self._foreman.is_alive() and self._deadline is None

    def start(self) -> None:
        self._foreman.start()

    def wake(self) -> None:
        self._wake.set()

    def drain(self, seconds: float) -> None:
        """Starts nothing more. What still runs after `seconds` goes back in the queue."""
        self._deadline = self._deadline or time.monotonic() + seconds
        self.wake()

    def join(self) -> None:
        self._foreman.join()

    def _oversee(self) -> None:
        beat = 0.0
        while not self._drained():
            self._wake.clear()
            try:
                if time.monotonic() >= beat + _BEAT_SECONDS:
                    beat = time.monotonic()
                    self._beat()
                if self._deadline is None:
                    self._fill()
            except Exception as error:  # the database may come back
                problem_for(error)
                time.sleep(1)
            self._wake.wait(_BEAT_SECONDS)
        for attempt in list(self._attempts.values()):
            attempt.lost = True
            self._settle(attempt.claim, None)

    def _drained(self) -> bool:
        return self._deadline is not None and (
            not self._attempts or time.monotonic() > self._deadline
        )

    def _beat(self) -> None:
        if attempts := dict(self._attempts):
            news = {token: a.progress for token, a in attempts.items() if a.progress != a.told}
            held = self._queue.renew(list(attempts), news)
            for token, attempt in attempts.items():
                attempt.told = news.get(token, attempt.told)
                attempt.lost |= token not in held
        if count := self._queue.recover():
            _log.warning("took back the jobs of a silent server", extra={"jobs": count})
            self._meters.recovered.inc(count)

    def _fill(self) -> None:
        waiting = self._queue.waiting()
        self._students_wait = any(not background for _, background in waiting)
        busy = [attempt.claim.order.lane for attempt in list(self._attempts.values())]
        for lane in {lane for lane, _ in waiting}:
            held_back = lane is Lane.BATCH and self._students_wait
            free = busy.count(lane) < self._threads[lane] and not held_back
            if free and (claim := self._queue.claim(lane)):
                attempt = self._attempts[claim.token] = _Attempt(claim)
                threading.Thread(target=self._run, args=[attempt], daemon=True).start()
                self.wake()  # there may be more
                self._on_change()

    def _run(self, attempt: _Attempt) -> None:
        claim, started = attempt.claim, time.monotonic()
        request_id.set(claim.order.request_id)
        outcome: Json | Preview | Problem | None
        try:
            outcome = self._try(attempt)
        except CancelledError:
            outcome = None
        except Exception as error:
            outcome = None if attempt.lost else problem_for(error)
        self._meters.work.labels(claim.order.lane).observe(time.monotonic() - started)
        self._settle(claim, outcome)
        del self._attempts[claim.token]
        self.wake()

    def _try(self, attempt: _Attempt) -> Json | Preview:
        """An unforeseen fault gets a second try: before Python 3.11.8, for one, `ast.parse` now
        and then fails when two threads call it, as our libraries do."""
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
            time.sleep(_BEAT_SECONDS)
        if attempt.lost or (batch and self._deadline):
            raise CancelledError("stopped")
        attempt.progress = "".join(filter(str.isprintable, text[:200]))

    def _settle(self, claim: Claim, outcome: Json | Preview | Problem | None) -> None:
        try:
            state = self._queue.settle(claim, outcome)
        except Exception as error:  # its lease runs out, and it is done again
            problem_for(error)
            return
        if state in (State.DONE, State.FAILED):
            self._meters.ended.labels(claim.order.kind, state).inc()
            _log.info(
                "job ended", extra={"job": claim.id, "kind": claim.order.kind, "state": state}
            )
        self._on_change()
