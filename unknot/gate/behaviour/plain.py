"""Tests that are code, as plain calls, for whoever can run nothing else quickly."""

import ast

from unknot.core.source import parse
from unknot.course.assignment import Assignment, Case, Kind
from unknot.course.literals import read_literal
from unknot.gate.behaviour.parts import Frame
from unknot.gate.behaviour.recording import recorded
from unknot.gate.behaviour.runs import Outcome, Trial, outcomes
from unknot.sandbox.sandbox import Sandbox


def as_plain(trial: Trial) -> Trial | None:
    """As standard input or one call. None if it needs more than that."""
    if trial.frame != Frame() or trial.kind is Kind.SNIPPET:
        return None
    if trial.kind is not Kind.DOCTEST:
        return trial
    match parse(trial.text, grammar_only=True).body:
        case [ast.Expr()]:
            return Trial(Kind.CALL, trial.text, trial.shape, trial.secret)
    return None


def recorded_tests(sandbox: Sandbox, assignment: Assignment, right: str) -> list[Case]:
    """What the tests ask of a `right` program, with its answers. They stand in for no verdict."""
    samples = recorded(sandbox, assignment, right)
    asked = (Trial(one.kind, one.given, None, one.secret, one.framed[0]) for one in samples)
    trials = list(filter(None, map(as_plain, asked)))
    with sandbox.session(right, assignment) as session:
        runs = list(zip(trials, outcomes(session, trials, session.limits.cpu), strict=True))
    answered = [(trial, answer) for trial, run in runs if (answer := _answer(trial, run))]
    return [
        Case(f"recorded {number}", trial.kind, trial.text, answer, trial.secret)
        for number, (trial, answer) in enumerate(answered, 1)
    ]


def _answer(trial: Trial, outcome: Outcome) -> str:
    if outcome.error or trial.kind is Kind.INPUT:
        return "" if outcome.error else outcome.printed
    try:
        read_literal(outcome.value)
    except ValueError:
        return ""
    return outcome.value
