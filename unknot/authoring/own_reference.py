"""Refactoring with no tests: the program is held to what it does itself."""

from collections.abc import Sequence
from dataclasses import replace

from unknot.authoring.coverage import Coverage
from unknot.authoring.samples import Recorder
from unknot.authoring.sentinels import with_longer_sample
from unknot.core.source import Source, parse
from unknot.course.assignment import Assignment, AssignmentSettings, Case
from unknot.gate.behaviour.explore import explore
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.refactor.pipeline import refactor
from unknot.refactor.results import Refactoring

OWN_REFERENCE = (
    "There are no tests, so the program is its own reference: "
    "a suggestion does what it does, whether that is right or wrong."
)
_MOST_GAPS = 5


def without_tests(samples: Sequence[Case]) -> Assignment:
    """Nothing says which differences are harmless, so none is."""
    return Assignment(tuple(samples), AssignmentSettings.model_validate({"compare": "exact"}))


def refactor_alone(
    source: Source, sampled: Assignment, runtime: Runtime, progress: Progress = lambda _: None
) -> Refactoring:
    """`sampled` has inputs, and this program's own results become the expected ones."""
    parse(source.code)
    progress("running the samples")
    recorder = Recorder(runtime, sampled, source.code, "the program")
    samples = with_longer_sample(runtime.sandbox, sampled, source.code).tests
    assignment = replace(sampled, tests=tuple(map(recorder.answer, samples)))
    answer = refactor(source, assignment, runtime, progress=progress)
    notes = [OWN_REFERENCE, *answer.notes]
    if answer.steps or answer.tips:
        notes += _unreached(source.code, assignment, runtime)
    return replace(answer, notes=tuple(notes))


def _unreached(code: str, assignment: Assignment, runtime: Runtime) -> list[str]:
    coverage, trials = Coverage(code), list(explore(runtime.sandbox, assignment, code).runs)
    reached = coverage.reached(runtime.sandbox, assignment, trials)
    gaps = [str(gap) for gap in coverage.gaps(reached) if not gap.condition]
    if not gaps:
        return []
    listed = "; ".join([*gaps[:_MOST_GAPS], "and more"] if len(gaps) > _MOST_GAPS else gaps)
    return [
        f"On the inputs tried, {listed}. A change there is unchecked until a sample reaches it."
    ]
