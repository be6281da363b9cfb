"""Takes a job through its stages. The work itself is done in other processes."""

from collections.abc import Callable
from functools import partial

from unknot.core.errors import EngineError, EnginePausedError
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.serving.bodies import RefactorBody, RepairBody
from unknot.serving.courses.catalog import Catalog
from unknot.serving.jobs import answers, kinds, runs
from unknot.serving.jobs.breaker import Breaker
from unknot.serving.jobs.history import History
from unknot.serving.jobs.processes import JobLimitError, ProcessPool
from unknot.serving.jobs.records import Claim, Json, Lane, Preview, Sources
from unknot.serving.jobs.work import course_of
from unknot.serving.refusals import problem_for

Answering = Callable[[Sources], Json | Preview]


class JobExecutor:
    def __init__(self, runtime: Runtime, catalog: Catalog, history: History) -> None:
        self._runtime, self._catalog, self._history = runtime, catalog, history
        self.engine, self.processes = Breaker(), ProcessPool(runtime)

    def do(self, claim: Claim, progress: Progress) -> Json | Preview:
        body = kinds.JOB_BODY.validate_python(claim.order.request)
        if isinstance(body, kinds.RunJob):
            course = course_of(claim.order, self._catalog)
            assert course
            return runs.run(body, course, self._history.folder(claim.id), self._runtime, progress)
        if isinstance(body, RefactorBody | RepairBody):
            asked = body.settings(self._runtime.settings).sources
            return self._help(claim, claim.order.allowance.sources(asked), progress)
        with self.processes.lend(claim.token, progress) as worker:
            return worker.answer(claim.order, frozenset())

    def _help(self, claim: Claim, sources: Sources, progress: Progress) -> Json | Preview:
        """If the model's part goes past a limit, the other sources still answer."""
        others = sources - {"model"}
        try:
            with self.processes.lend(claim.token, progress) as worker:
                return self._in_stages(partial(worker.answer, claim.order), sources, claim)
        except JobLimitError:
            if claim.preview:
                return _degraded(claim.preview, answers.MODEL_STOPPED)
            if not (others and worker.asked_the_model):
                raise
        with self.processes.lend(claim.token, progress) as worker:
            return _degraded(_final(worker.answer(claim.order, others)), answers.MODEL_STOPPED)

    def _in_stages(self, answer: Answering, sources: Sources, claim: Claim) -> Json | Preview:
        """First without the model. With the engine down that answer stands, and says so."""
        others = sources - {"model"}
        if claim.order.lane is Lane.JAIL:
            return answer(others) if "model" in sources else _final(answer(others))
        note = answers.ENGINE_DOWN
        if self.engine.may_try() or not others:
            try:
                found = answer(sources)
            except EnginePausedError:
                if not others:
                    raise
                note = answers.MODEL_TRAINING
            except EngineError as error:
                self.engine.report(up=False)
                if not others:
                    raise
                problem_for(error)
            else:
                if claim.preview or isinstance(found, Preview):  # or the engine was never asked
                    self.engine.report(up=True)
                return _final(found)
        return _degraded(claim.preview or _final(answer(others)), note)


def _degraded(answer: Json, note: str) -> Json:
    return answer | {"degraded": True, "notes": [*answer["notes"], note]}


def _final(answer: Json | Preview) -> Json:
    return answer.result if isinstance(answer, Preview) else answer
