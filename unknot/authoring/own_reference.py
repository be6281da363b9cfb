"""Refactoring with no tests: the program is held to what it does itself."""

from collections.abc import Sequence
from dataclasses import replace

from unknot.authoring.samples import Recorder
from unknot.authoring.sentinels import with_longer_sample
from unknot.core.source import Source, parse
from unknot.course.assignment import Assignment, AssignmentSettings, Case
from unknot.gate.checks import NOT_SEEN
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.refactor.pipeline import Early, refactor
from unknot.refactor.results import Refactoring

OWN_REFERENCE = (
    "There are no tests, so the program is its own reference: "
    "a suggestion does what it does, whether that is right or wrong."
)
_ADD_A_SAMPLE = "Another sample may allow more: code is changed only once it has been seen to run."


def without_tests(samples: Sequence[Case]) -> Assignment:
    """Nothing says which differences are harmless, so none is."""
    return Assignment(tuple(samples), AssignmentSettings.model_validate({"compare": "exact"}))


def refactor_alone(
    source: Source,
    sampled: Assignment,
    runtime: Runtime,
    progress: Progress = lambda _: None,
    early: Early | None = None,
) -> Refactoring:
    """`sampled` has inputs, and this program's own results become the expected ones."""
    parse(source.code)
    progress("running the samples")
    recorder = Recorder(runtime, sampled, source.code, "the program")
    samples = with_longer_sample(runtime.sandbox, sampled, source.code).tests
    assignment = replace(sampled, tests=tuple(map(recorder.answer, samples)))
    answer = refactor(source, assignment, runtime, progress=progress, early=early)
    details = (candidate.detail.partition(NOT_SEEN)[2] for candidate in answer.candidates)
    unseen = [f"{_ADD_A_SAMPLE}{gap}" for gap in filter(None, details)][:1]
    return replace(answer, notes=(OWN_REFERENCE, *answer.notes, *unseen))
