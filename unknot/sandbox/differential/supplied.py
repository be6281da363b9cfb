"""An assignment's own say in the inputs: its generator, validator and reference, all jailed."""

import dataclasses
from collections.abc import Sequence

from unknot.core.errors import InputError, SourceError
from unknot.course.assignment import Assignment, Case, Kind
from unknot.course.literals import read_literal
from unknot.sandbox.differential.runs import STOPPED, TOO_LONG, Outcome, Trial, outcomes
from unknot.sandbox.sandbox import Sandbox

_GENERATED = 400
_REFERENCE_CPU = 0.2


def generated(sandbox: Sandbox, assignment: Assignment) -> list[Trial]:
    calls = [f"generate(__import__('random').Random({seed}))" for seed in range(_GENERATED)]
    kinds = {test.kind for test in assignment.tests}
    trials = []
    for text in _values(sandbox, assignment, "generator", calls):
        if not isinstance(text, str):
            raise InputError("generator.py: generate(random) must return a string")
        is_call = Kind.CALL in kinds and _is_call(text)
        if not is_call and Kind.INPUT not in kinds:
            raise InputError(f"generator.py: {text[:80]!r} is not a Python expression")
        trials.append(Trial(Kind.CALL, text.strip()) if is_call else Trial(Kind.INPUT, text))
    return trials


def validated(sandbox: Sandbox, assignment: Assignment, trials: Sequence[Trial]) -> list[Trial]:
    if not assignment.validator:
        return list(trials)
    answers = _values(
        sandbox, assignment, "validator", [f"bool(valid({t.text!r}))" for t in trials]
    )
    return [trial for trial, valid in zip(trials, answers, strict=True) if valid]


def failed_by_reference(
    sandbox: Sandbox, assignment: Assignment, trials: Sequence[Trial]
) -> set[Trial]:
    """Empty if the reference fails on a test too: a broken one must excuse no difference."""
    tests = [
        Trial(t.kind, t.given.strip() if t.kind is Kind.CALL else t.given) for t in assignment.tests
    ]
    every = [*tests[:20], *trials]
    failed = set()
    with sandbox.session(assignment.reference, assignment) as session:
        for trial, outcome in zip(every, outcomes(session, every, _REFERENCE_CPU), strict=True):
            if outcome.error == STOPPED:  # they come smallest first, so the rest are slower still
                break
            if outcome.error not in ("", TOO_LONG):
                failed.add(trial)
    return set() if failed.intersection(tests) else failed


def _is_call(text: str) -> bool:
    try:
        Case("", Kind.CALL, text, "0")
    except InputError:
        return False
    return "(" in text


def _values(sandbox: Sandbox, assignment: Assignment, name: str, calls: list[str]) -> list[object]:
    trials = [Trial(Kind.CALL, call) for call in calls]
    bare = dataclasses.replace(assignment, prelude="import random")
    try:
        with sandbox.session(getattr(assignment, name), bare) as session:
            results = outcomes(session, trials, session.limits.cpu)
            return [_value(name, result) for result in results]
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
