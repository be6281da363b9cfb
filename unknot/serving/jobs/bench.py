"""Does a job's work, with the same functions as the command line."""

from collections.abc import Callable
from dataclasses import asdict

from unknot.core.errors import EngineError
from unknot.core.settings import ProposerName
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.loop.sampling import Progress
from unknot.loop.verify import verify
from unknot.loop.workshop import Workshop
from unknot.refactor.pipeline import refactor
from unknot.refactor.results import Status
from unknot.serving.courses.catalog import Catalog, Course
from unknot.serving.jobs import answers, kinds, runs
from unknot.serving.jobs.breaker import Breaker
from unknot.serving.jobs.history import History
from unknot.serving.jobs.records import Claim, Json, Lane, Preview
from unknot.serving.readings import Reading
from unknot.serving.refusals import NotFoundError, problem_for

Sources = frozenset[ProposerName]


class Bench:
    def __init__(self, workshop: Workshop, catalog: Catalog, history: History) -> None:
        self._workshop, self._catalog, self._history = workshop, catalog, history
        self.engine = Breaker()

    def do(self, claim: Claim, progress: Progress) -> Json | Preview:
        body = kinds.JOB_BODY.validate_python(claim.order.request)
        if isinstance(body, Reading):
            return asdict(body.answer(self._workshop.settings))
        course = self._course(claim.order.course)
        if isinstance(body, kinds.Run):
            assert course
            return runs.run(body, course, self._history.folder(claim.id), self._workshop, progress)
        assignment = body.load(course)
        match body:
            case kinds.RefactorJob():
                return self._refactor(body, assignment, claim, progress)
            case kinds.JudgeJob():
                return asdict(self._workshop.judge_for(assignment).judge(Source(body.code).code))
            case kinds.VerifyJob():
                codes = Source(body.before).code, Source(body.after).code
                return asdict(verify(*codes, self._workshop.judge_for(assignment)))

    def _course(self, name: str | None) -> Course | None:
        if name and name not in self._catalog.courses:
            raise NotFoundError(f"the server that took this job has no course {name}")
        return self._catalog.courses.get(name or "")

    def _refactor(
        self, body: kinds.RefactorJob, assignment: Assignment, claim: Claim, progress: Progress
    ) -> Json | Preview:
        source, allowance = Source(body.code), claim.order.allowance
        settings = body.settings(self._workshop.settings.refactor)

        def answer(sources: Sources) -> Json:
            chosen = settings.model_copy(update={"sources": sources})
            found = refactor(source, assignment, self._workshop, chosen, progress)
            return asdict(answers.within(allowance.limit, found, source))

        sources = allowance.sources(settings.sources)
        if claim.order.lane is Lane.MODEL:
            return self._with_model(answer, sources, claim.preview)
        early = answer(sources - {"model"})
        return Preview(early) if "model" in sources and _passes(early) else early

    def _with_model(
        self, answer: Callable[[Sources], Json], sources: Sources, preview: Json | None
    ) -> Json:
        """Or, with the engine down, the other sources' answer and a note that says so."""
        others = sources - {"model"}
        if self.engine.may_try() or not others:
            try:
                found = answer(sources)
            except EngineError as error:
                self.engine.report(up=False)
                if not others:
                    raise
                problem_for(error)
            else:
                if _passes(found):  # or else the engine was never asked
                    self.engine.report(up=True)
                return found
        found = preview or answer(others)
        return found | {"degraded": True, "notes": [*found["notes"], answers.ENGINE_DOWN]}


def _passes(answer: Json) -> bool:
    return bool(answer["status"] != Status.INPUT_FAILS)
