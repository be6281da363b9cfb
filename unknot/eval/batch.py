"""A course's programs as tasks for the batch runner, and the machines that will do them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import lru_cache

from unknot.core.errors import InputError
from unknot.core.settings import Settings
from unknot.course.assignment import Assignment
from unknot.course.folder import load_assignment
from unknot.eval.cluster import RayExecutor
from unknot.eval.engines import EngineRotation
from unknot.eval.executors import ProcessExecutor
from unknot.eval.manifest import judging_digest, manifest
from unknot.eval.options import Options
from unknot.eval.programs import CourseListing, ListedProgram
from unknot.eval.results import PlannedAssignment, RunPlan, RunResults
from unknot.eval.runner import BatchRunner
from unknot.eval.store import RunStore
from unknot.eval.tasks import SCREEN, Condition, WorkItem
from unknot.eval.worker import BatchWorker
from unknot.loop.sampling import Progress
from unknot.peers import Classmates, classmates_for

ReadAssignment = Callable[[str], tuple[Assignment, Classmates, PlannedAssignment]]


@dataclass(frozen=True)
class CourseBatch:
    course: CourseListing
    results: RunResults
    runner: BatchRunner
    engines: EngineRotation | None
    read: ReadAssignment

    def run(
        self,
        conditions: Sequence[Condition],
        programs: Sequence[ListedProgram],
        later: int = 0,
        finished: Callable[[ListedProgram], None] = lambda _: None,
    ) -> None:
        """Condition by condition, so that prompts which begin alike follow each other.

        Equal programs have one key, so they share one task.
        """
        plan = self.results.plan
        self.results.store.save_plan(asdict(plan))
        jobs = {
            plan.key(p, condition): (p, condition) for condition in conditions for p in programs
        }
        label = " and ".join(dict.fromkeys(condition.stage for condition in conditions))
        engines = None if conditions[0] == SCREEN else self.engines
        self.runner.run(label, jobs, self._task, engines, later, lambda job: finished(job[0]))

    def _task(self, job: tuple[ListedProgram, Condition]) -> WorkItem:
        (program, condition), plan = job, self.results.plan
        name, source = program.assignment, self.course.source(program)
        (assignment, classmates, now), planned = self.read(name), plan.assignments[name]
        if (now.tests, now.classmates) != (planned.tests, planned.classmates):
            raise InputError(f"{self.course.folders[name]} changed during the run")
        assignment = replace(assignment, examples=plan.examples(name, condition))
        assignment = self.course.fitted(program, assignment)
        others = classmates if condition == plan.final else Classmates()
        return WorkItem(condition.stage, source, assignment, program.digest, others, program.author)


@contextmanager
def open_batch(
    course: CourseListing, store: RunStore, settings: Settings, options: Options, progress: Progress
) -> Iterator[CourseBatch]:
    """Starts no process and contacts no engine until a task needs it."""
    own = settings.repair if options.repair else settings.refactor
    has_examples = "peers" in own.sources if options.repair else bool(settings.peers.folder)
    shows_classmates = "model" in own.sources and has_examples

    @lru_cache(maxsize=2)
    def read(name: str) -> tuple[Assignment, Classmates, PlannedAssignment]:
        assignment, classmates = load_assignment(course.folders[name]), Classmates()
        if options.repair or shows_classmates or "peers" in own.sources:
            classmates = classmates_for(assignment, settings.peers)
        return assignment, classmates, _planned(assignment, classmates)

    made_under, assignments = manifest(settings, options), {}
    for name in course.folders:
        try:
            assignments[name] = read(name)[2]
        except InputError as error:
            course.skipped[name] = str(error)
    plan = RunPlan(
        root=str(course.root),
        repair=options.repair,
        n=own.n,
        manifest=made_under,
        judging=judging_digest(made_under),
        prompts_show_classmates=shows_classmates,
        assignments=assignments,
        screened=[each for each in course.programs if each.assignment in assignments],
        skipped=course.skipped,
    )
    with ExitStack() as stack:
        engines = None
        if "model" in own.sources and not options.rescore:
            engines = EngineRotation(settings.engine, options.engine_urls)
            stack.callback(engines.close)
        executor = _executor(settings, engines, options.ray)
        stack.callback(executor.close)
        runner = BatchRunner(store, executor, progress)
        yield CourseBatch(course, RunResults(plan, store), runner, engines, read)


def _planned(assignment: Assignment, classmates: Classmates) -> PlannedAssignment:
    authors = sorted({peer.author for peer in classmates.peers})
    tests = replace(assignment, examples=()).digest
    return PlannedAssignment(
        tests, assignment.examples, classmates.digest if authors else "", authors
    )


def _executor(
    settings: Settings, engines: EngineRotation | None, ray: str | None
) -> RayExecutor | ProcessExecutor | BatchWorker:
    in_process = bool(engines and engines.in_process)
    # Enough to keep the engines full while other programs' candidates are judged.
    in_flight = engines.concurrency * 3 // 2 if engines else 0
    if ray:
        if engines and engines.launched:
            raise InputError("other machines cannot reach a launched vLLM; give --engine-url")
        return RayExecutor(ray, settings, in_flight, in_process)
    if in_process:
        return BatchWorker(settings)
    return ProcessExecutor(settings, max(in_flight, 2 * settings.sandbox.workers))
