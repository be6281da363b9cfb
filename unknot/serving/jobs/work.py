"""A job's work on programs, with the same functions as the command line."""

from dataclasses import asdict, dataclass

from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.gate.verify import verify
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.peers import Classmates, classmates_for
from unknot.peers.identities import authors_of
from unknot.refactor.pipeline import refactor, with_passing_parts
from unknot.refactor.results import Status
from unknot.repair import results as repairs
from unknot.repair.pipeline import repair
from unknot.serving import bodies
from unknot.serving.courses.catalog import Catalog, Course
from unknot.serving.jobs import answers, kinds
from unknot.serving.jobs.practice import check_try
from unknot.serving.jobs.records import LENDERS, Allowance, Json, Order, Preview, Sources
from unknot.serving.readings import ReadingBody
from unknot.serving.refusals import NotFoundError


def course_of(order: Order, catalog: Catalog) -> Course | None:
    if order.course and order.course not in catalog.courses:
        raise NotFoundError(f"the server that took this job has no course {order.course}")
    return catalog.courses.get(order.course or "")


@dataclass(frozen=True)
class Work:
    runtime: Runtime
    catalog: Catalog
    progress: Progress

    def answer(self, order: Order, sources: Sources) -> Json | Preview:
        """It is a `Preview` where the model has something to work on.

        Advice is stored whole, since staff review it. A `Reader` cuts it down for a student.
        """
        body, allowance = kinds.JOB_BODY.validate_python(order.request), order.allowance
        if isinstance(body, ReadingBody):
            return asdict(body.answer())
        assert isinstance(body, bodies.TaskBody)
        assignment, final = body.load(course_of(order, self.catalog)), True
        shown: Json
        match body:
            case bodies.RefactorBody():
                shown, final = self._refactor(body, assignment, allowance, sources)
            case bodies.RepairBody():
                shown, final = self._repair(body, assignment, allowance, sources)
            case bodies.JudgeBody():
                shown = asdict(self.runtime.judge_for(assignment).judge(Source(body.code).code))
            case bodies.PracticeBody():
                codes = Source(body.before).code, Source(body.after).code
                shown = asdict(check_try(*codes, self.runtime.judge_for(assignment)))
            case bodies.VerifyBody():
                codes = Source(body.before).code, Source(body.after).code
                shown = asdict(verify(*codes, self.runtime.judge_for(assignment)))
        shown = answers.worded(shown, allowance.staff)
        return shown if final else Preview(shown)

    def _refactor(
        self, body: bodies.RefactorBody, task: Assignment, allowance: Allowance, sources: Sources
    ) -> tuple[Json, bool]:
        """The answer, and whether the model could add nothing to it."""
        source, server = Source(body.code), self.runtime.settings
        settings = body.settings(server).model_copy(update={"sources": sources})
        classmates = Classmates()
        if "peers" in sources or ("model" in sources and server.peers.folder):
            classmates = self._classmates(source, task, allowance)
        lenders: set[str] = set()
        found = refactor(source, task, self.runtime, settings, self.progress, classmates, lenders)
        if not allowance.review:  # a failing program is reviewed as a repair
            found = with_passing_parts(found, source, task, self.runtime, settings)
        shown = asdict(found) | {LENDERS: sorted(lenders)}
        return shown, found.status is Status.INPUT_FAILS

    def _repair(
        self, body: bodies.RepairBody, task: Assignment, allowance: Allowance, sources: Sources
    ) -> tuple[Json, bool]:
        source = Source(body.code)
        settings = body.settings(self.runtime.settings).model_copy(update={"sources": sources})
        classmates = self._classmates(source, task, allowance)
        lenders: set[str] = set()
        found = repair(source, task, self.runtime, settings, self.progress, classmates, lenders)
        small = (found.distance or 0) <= settings.small_patch
        shown = asdict(found) | {LENDERS: sorted(lenders)}
        return shown, small and found.status is not repairs.RepairStatus.FAILED

    def _classmates(self, source: Source, task: Assignment, allowance: Allowance) -> Classmates:
        """Never the student's own work, under whichever name or in whichever team."""
        others = classmates_for(task, self.runtime.settings.peers).others(source.code)
        if not (allowance.author and task.folder):
            return others
        names = allowance.author, *allowance.aliases
        return others.without([allowance.author, *authors_of(task.folder.parent, names)])
