"""An assignment's own say in the inputs: its generator, validator and reference, all jailed."""

import dataclasses
from collections.abc import Sequence

from unknot.core.errors import InputError, SourceError
from unknot.course.assignment import Assignment, Case, File, Kind
from unknot.course.literals import read_literal
from unknot.gate.behaviour.runs import STOPPED, TOO_LONG, Outcome, Trial, outcomes
from unknot.gate.behaviour.samples import given_by_tests, seeds
from unknot.sandbox.sandbox import Sandbox

_GENERATED = 400
_REFERENCE_CPU = 0.2
_CODE_KINDS = (Kind.CALL, Kind.SNIPPET, Kind.DOCTEST)


def generated(sandbox: Sandbox, assignment: Assignment, given: Sequence[Trial] = ()) -> list[Trial]:
    """Each gets the arguments and files of the first `given` trial that is of its kind."""
    calls = [f"generate(__import__('random').Random({seed}))" for seed in range(_GENERATED)]
    plain = {test.kind: Trial(test.kind, "") for test in assignment.tests if not test.path}
    origins = plain | {seed.kind: seed for seed in reversed(given) if not seed.secret}
    coded = next((origins[kind] for kind in _CODE_KINDS if kind in origins), None)
    trials = []
    for text in _values(sandbox, assignment, "generator", calls):
        if not isinstance(text, str):
            raise InputError("generator.py: generate(random) must return a string")
        if coded and _is_code(text, coded.kind):
            trials.append(coded.with_main(text.strip()))
        elif Kind.INPUT in origins:
            trials.append(origins[Kind.INPUT].with_main(text))
        else:
            raise InputError(f"generator.py: {text[:80]!r} is not a Python expression")
    return trials


def validated(
    sandbox: Sandbox, assignment: Assignment, trials: Sequence[Trial], odd: bool = False
) -> list[Trial]:
    """A validator may fail on `odd` inputs, and that rules them out."""
    if not assignment.validator:
        return list(trials)
    calls = [f"bool(valid({trial.main!r}))" for trial in trials]
    answers = _values(sandbox, assignment, "validator", calls, odd)
    return [trial for trial, valid in zip(trials, answers, strict=True) if valid]


def failed_by_reference(
    sandbox: Sandbox, assignment: Assignment, trials: Sequence[Trial]
) -> set[Trial]:
    """Empty if the reference fails on a test too: a broken one must excuse no difference."""
    tests = seeds(tuple(given_by_tests(assignment, "")), assignment.prelude)
    every = [*tests[:20], *trials]
    failed = set()
    with sandbox.session(assignment.reference, assignment) as session:
        for trial, outcome in zip(every, outcomes(session, every, _REFERENCE_CPU), strict=True):
            if outcome.error == STOPPED:  # they come smallest first, so the rest are slower still
                break
            if outcome.error not in ("", TOO_LONG):
                failed.add(trial)
    broken = failed.intersection(tests) if tests else 2 * len(failed) > len(trials) > 1
    return set() if broken else failed


def _is_code(text: str, kind: Kind) -> bool:
    try:
        Case("", kind if kind is Kind.CALL else Kind.SNIPPET, text.strip(), "0")
    except InputError:
        return False
    return "(" in text


def _values(
    sandbox: Sandbox, assignment: Assignment, name: str, calls: list[str], may_fail: bool = False
) -> list[object]:
    trials = [Trial(Kind.CALL, call) for call in calls]
    settings = assignment.settings.model_copy(update={"module": name})
    data = tuple(File(f.path, f.data) for f in assignment.files if not f.path.endswith(".py"))
    bare = dataclasses.replace(
        assignment, prelude="import random", settings=settings, files=data, place=""
    )
    try:
        with sandbox.session(getattr(assignment, name), bare) as session:
            results = outcomes(session, trials, session.limits.cpu)
            return [None if may_fail and run.error else _value(name, run) for run in results]
    except SourceError as error:
        raise InputError(f"{name}.py: {error}") from error


def _value(name: str, outcome: Outcome) -> object:
    if outcome.error:
        cause = "it passed a limit" if outcome.error in (STOPPED, TOO_LONG) else outcome.error
        raise InputError(f"{name}.py failed: {cause}")
    try:
        return read_literal(outcome.value)
    except ValueError:
        return None
