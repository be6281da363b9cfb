"""Works off whatever a run still lacks under a condition, and says how long that will take."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from datetime import timedelta
from functools import cached_property

from unknot.core.errors import InputError
from unknot.eval.cluster import Cluster
from unknot.eval.engines import Engines
from unknot.eval.ledger import Ledger
from unknot.eval.options import Options
from unknot.eval.pools import Pool, Processes, as_finished
from unknot.eval.programs import Program
from unknot.eval.tasks import Condition, Outcome, Stage, Task
from unknot.eval.worker import Worker
from unknot.loop.sampling import Progress

Job = tuple[Program, Condition]


class Runner:
    """Starts no process and contacts no engine until a task needs it."""

    def __init__(self, ledger: Ledger, options: Options, progress: Progress) -> None:
        self._ledger, self._options, self._progress = ledger, options, progress
        self._open = ExitStack()
        self._engines: Engines | None = None
        if "model" in ledger.settings.refactor.sources and not options.rescore:
            self._engines = Engines(ledger.settings.engine, options.engine_urls)
            self._open.callback(self._engines.close)
            if options.ray and self._engines.launched:
                raise InputError("other machines cannot reach a launched vLLM; give --engine-url")

    def run(
        self,
        conditions: Sequence[Condition],
        programs: Sequence[Program],
        later: int = 0,
        finished: Callable[[Program], None] = lambda _: None,
    ) -> None:
        """Condition by condition, so that prompts which begin alike follow each other.

        `later` is how many tasks of about this cost will follow, for the estimate of time left.
        """
        store, key = self._ledger.store, self._ledger.key
        total = len(conditions) * len(programs)
        if not (left := sum(1 for _ in self._lacking(conditions, programs))):
            return
        sampling = conditions[0].stage not in (Stage.SCREEN, Stage.FIRST_ROUND)
        engines = self._engines if sampling else None
        if engines:
            store.hold_to({"engine": engines.identify()})
        self._progress(f"{conditions[0]} {total - left}/{total}")
        tasks = self._tasks(self._lacking(conditions, programs), engines)
        outcomes = as_finished(self._pool, tasks, width := self._width(engines))
        warm = time.monotonic()
        for done, ((program, condition), outcome) in enumerate(outcomes, 1):
            store.put(key(program, condition), program.digest, outcome)
            finished(program)
            estimate = ""
            if done <= width:  # these waited for workers to start and for the model to load
                warm = time.monotonic()
            else:
                seconds = (time.monotonic() - warm) / (done - width) * (left - done + later)
                estimate = f", about {timedelta(seconds=round(seconds))} left"
            self._progress(f"{condition} {total - left + done}/{total}{estimate}")

    def close(self) -> None:
        self._open.close()

    @cached_property
    def _pool(self) -> Pool:
        settings, engines = self._ledger.settings, self._engines
        in_process = bool(engines and engines.in_process)
        pool: Pool
        if self._options.ray:
            pool = Cluster(self._options.ray, settings, _in_flight(engines), in_process)
        else:
            pool = Worker(settings) if in_process else Processes(settings)
        return self._open.enter_context(closing(pool))

    def _width(self, engines: Engines | None) -> int:
        if isinstance(self._pool, Cluster):
            return self._pool.width
        if engines and engines.in_process:
            return 1
        return max(_in_flight(engines), 2 * self._ledger.settings.sandbox.workers)

    def _lacking(
        self, conditions: Sequence[Condition], programs: Sequence[Program]
    ) -> Iterator[Job]:
        """Equal programs share one outcome, so only the first is given."""
        for condition in conditions:
            given: set[tuple[str, str]] = set()
            for program in programs:
                if (content := (program.assignment, program.digest)) not in given:
                    given.add(content)
                    if not self._ledger.store.done(self._ledger.key(program, condition)):
                        yield program, condition

    def _tasks(self, jobs: Iterator[Job], engines: Engines | None) -> Iterator[tuple[Job, Task]]:
        ledger = self._ledger
        for program, condition in jobs:
            try:
                source = ledger.course.source(program)
                assignment = ledger.assignment(program.assignment, condition)
                assignment = ledger.course.fitted(program, assignment)
            except InputError as error:
                failed = Outcome(None, error=str(error))
                ledger.store.put(ledger.key(program, condition), program.digest, failed)
                continue
            kept, turn = ledger.store.kept(program.digest), engines.in_turn() if engines else ()
            yield (program, condition), Task(condition.stage, source, assignment, kept, turn)


def _in_flight(engines: Engines | None) -> int:
    """Enough to keep the engines full while other programs' candidates are judged."""
    return engines.concurrency * 3 // 2 if engines else 0
