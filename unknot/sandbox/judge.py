"""Gives a program its verdict on an assignment's tests."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, replace
from typing import Any

from unknot.core.cache import Cache, digest
from unknot.core.errors import SourceError
from unknot.core.shipped import fingerprint
from unknot.course.assignment import Assignment, Case
from unknot.sandbox.checker import Checker
from unknot.sandbox.marking import Marker
from unknot.sandbox.sandbox import Sandbox
from unknot.sandbox.verdicts import SHOWN, Failure, Finding, Judgement, Mark, Verdict, clip

__all__ = ["SHOWN", "Failure", "Judge", "Judgement", "Mark", "Verdict"]

_IN_ORDER, _ANY_ORDER, _EVERY_TEST = "in order", "any order", "every test"


class Judge:
    """One assignment's judge. Safe to share between threads."""

    def __init__(self, sandbox: Sandbox, assignment: Assignment, cache: Cache) -> None:
        self.sandbox = sandbox
        self.assignment = assignment
        self._cache = cache
        self._failures: Counter[str] = Counter()
        self._lock = threading.Lock()
        limits = vars(sandbox.limits(assignment))
        self.identity = digest(
            fingerprint(), sandbox.identity(assignment), assignment.digest, limits
        )

    def judge(self, code: str) -> Judgement:
        """Runs the tests in order, up to the first that fails."""
        return self._cached(_IN_ORDER, code, self.assignment.tests)

    def report(self, code: str) -> Judgement:
        """The same judgement, with a mark for every test."""
        return self._cached(_EVERY_TEST, code, self.assignment.tests)

    def screen(self, code: str) -> Judgement:
        """For candidates, where any failure will do: the tests that failed most go first."""
        with self._lock:
            tests = sorted(self.assignment.tests, key=lambda test: -self._failures[test.name])
        judgement = self._cached(_ANY_ORDER, code, tests)
        if judgement.failure:
            with self._lock:
                self._failures[judgement.failure.test.partition("::")[0]] += 1
        return judgement

    def _cached(self, order: str, code: str, tests: Iterable[Case]) -> Judgement:
        key = digest("verdict", self.identity, order, code)
        if row := self._cache.get(key):
            return _stored(row)
        try:
            with ExitStack() as stack:
                session = stack.enter_context(self.sandbox.session(code, self.assignment, True))
                checker = stack.enter_context(Checker(self.sandbox, self.assignment))
                marker = Marker(session, checker, advising=order != _ANY_ORDER)
                judgement = _judgement(_findings(marker, tests), order == _EVERY_TEST)
        except SourceError as error:
            return Judgement(Verdict.SYNTAX_ERROR, str(error))
        if judgement.repeatable:
            self._cache.put(key, asdict(judgement))
        return judgement


def _findings(marker: Marker, tests: Iterable[Case]) -> Iterator[tuple[Finding, bool]]:
    """With whether each is hidden. This is the one place where a hidden test is silenced."""
    seen: set[str] = set()
    for test in tests:
        for found in marker.mark(test):
            if not test.hidden:
                seen.add(found.name.partition("[")[0] + found.verdict)
                yield found, False
            elif not test.path or found.name + found.verdict not in seen:
                kept = {"repeatable": found.repeatable, "skipped": found.skipped}
                yield Finding(found.name, found.verdict, **kept), True  # type: ignore[arg-type]


def _judgement(findings: Iterable[tuple[Finding, bool]], every_test: bool) -> Judgement:
    judgement, marks, repeatable = Judgement(Verdict.ACCEPTED), [], True
    for found, hidden in findings:
        marks.append(Mark(found.name, found.verdict, hidden, found.skipped))
        repeatable &= found.repeatable
        if found.verdict is not Verdict.ACCEPTED and judgement.accepted:
            texts = (text and clip(text) for text in (found.input, found.expected, found.got))
            judgement = Judgement(found.verdict, found.message, Failure(found.name, hidden, *texts))
            if not every_test:
                break
    if judgement.accepted and all(mark.skipped for mark in marks):
        judgement = Judgement(Verdict.WRONG_ANSWER, "every test was skipped")
    return replace(judgement, repeatable=repeatable, tests=tuple(marks) if every_test else ())


def _stored(row: dict[str, Any]) -> Judgement:
    failure = row["failure"] and Failure(**row["failure"])
    marks = (Mark(**mark | {"verdict": Verdict(mark["verdict"])}) for mark in row["tests"])
    return Judgement(Verdict(row["verdict"]), row["message"], failure, tests=tuple(marks))
