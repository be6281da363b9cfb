"""Does a job's work, with the same functions as the command line."""

from collections.abc import Callable
from dataclasses import asdict

from unknot.core.errors import EngineError
from unknot.core.settings import ProposerName
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.gate.verify import verify
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.peers import classmates_for
from unknot.refactor.pipeline import refactor
from unknot.refactor.results import Status
from unknot.repair import results as repairs
from unknot.repair.pipeline import repair
from unknot.serving.courses.catalog import Catalog, Course
from unknot.serving.jobs import answers, kinds, runs
from unknot.serving.jobs.breaker import Breaker
from unknot.serving.jobs.history import History
from unknot.serving.jobs.records import Claim, Json, Lane, Preview
from unknot.serving.readings import Reading
from unknot.serving.refusals import NotFoundError, problem_for

Sources = frozenset[ProposerName]
Attempt = Callable[[Sources], Json | Preview]
"""An answer from these sources. It is a `Preview` where the model has something to work on."""


class JobExecutor:
    def __init__(self, runtime: Runtime, catalog: Catalog, history: History) -> None:
        self._runtime, self._catalog, self._history = runtime, catalog, history
        self.engine = Breaker()

    def do(self, claim: Claim, progress: Progress) -> Json | Preview:
        body = kinds.JOB_BODY.validate_python(claim.order.request)
        if isinstance(body, Reading):
            return asdict(body.answer())
        course = self._course(claim.order.course)
        if isinstance(body, kinds.Run):
            assert course
            return runs.run(body, course, self._history.folder(claim.id), self._runtime, progress)
        assignment = body.load(course)
        match body:
            case kinds.RefactorJob():
                return self._refactor(body, assignment, claim, progress)
            case kinds.RepairJob():
                return self._repair(body, assignment, claim, progress)
            case kinds.JudgeJob():
                return asdict(self._runtime.judge_for(assignment).judge(Source(body.code).code))
            case kinds.VerifyJob():
                codes = Source(body.before).code, Source(body.after).code
                return asdict(verify(*codes, self._runtime.judge_for(assignment)))

    def _course(self, name: str | None) -> Course | None:
        if name and name not in self._catalog.courses:
            raise NotFoundError(f"the server that took this job has no course {name}")
        return self._catalog.courses.get(name or "")

    def _refactor(
        self, body: kinds.RefactorJob, assignment: Assignment, claim: Claim, progress: Progress
    ) -> Json | Preview:
        source, settings = Source(body.code), body.settings(self._runtime.settings)

        def attempt(sources: Sources) -> Json | Preview:
            chosen = settings.model_copy(update={"sources": sources})
            found = refactor(source, assignment, self._runtime, chosen, progress)
            shown = asdict(answers.suggestion(found, claim.order.allowance, source))
            return shown if found.status is Status.INPUT_FAILS else Preview(shown)

        return self._in_stages(attempt, settings.sources, claim)

    def _repair(
        self, body: kinds.RepairJob, assignment: Assignment, claim: Claim, progress: Progress
    ) -> Json | Preview:
        """What a student may not see is never stored."""
        source, settings = Source(body.code), body.settings(self._runtime.settings)
        allowance = claim.order.allowance
        everyone = classmates_for(assignment, self._runtime.settings.peers)
        classmates = everyone.others(source.code).without(filter(None, [allowance.author]))

        def attempt(sources: Sources) -> Json | Preview:
            chosen = settings.model_copy(update={"sources": sources})
            found = repair(source, assignment, self._runtime, chosen, progress, classmates)
            shown = asdict(answers.fix(found, allowance, body.level))
            small = (found.distance or 0) <= settings.small_patch
            return shown if small and found.status is not repairs.Status.FAILED else Preview(shown)

        return self._in_stages(attempt, settings.sources, claim)

    def _in_stages(self, attempt: Attempt, asked: Sources, claim: Claim) -> Json | Preview:
        """First without the model. With the engine down that answer stands, and says so."""
        sources = claim.order.allowance.sources(asked)
        others = sources - {"model"}
        if claim.order.lane is Lane.JAIL:
            return attempt(others) if "model" in sources else _final(attempt(others))
        if self.engine.may_try() or not others:
            try:
                found = attempt(sources)
            except EngineError as error:
                self.engine.report(up=False)
                if not others:
                    raise
                problem_for(error)
            else:
                if claim.preview or isinstance(found, Preview):  # or the engine was never asked
                    self.engine.report(up=True)
                return _final(found)
        early = claim.preview or _final(attempt(others))
        return early | {"degraded": True, "notes": [*early["notes"], answers.ENGINE_DOWN]}


def _final(answer: Json | Preview) -> Json:
    return answer.result if isinstance(answer, Preview) else answer
