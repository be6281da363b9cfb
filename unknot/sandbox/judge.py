"""Gives a program its verdict on an assignment's tests."""

import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict, replace
from typing import Any

from unknot.core.cache import Cache, digest
from unknot.core.errors import SourceError
from unknot.core.shipped import fingerprint
from unknot.course.assignment import Assignment, Case
from unknot.sandbox.checker import Checker
from unknot.sandbox.disclosure import disclosed, findings
from unknot.sandbox.marking import Marker
from unknot.sandbox.sandbox import Sandbox
from unknot.sandbox.verdicts import SHOWN, CaseVerdict, Failure, Judgement, Verdict, clip, line_in
from unknot.sandbox.watching import with_watched_module

__all__ = ["SHOWN", "CaseVerdict", "Failure", "Judge", "Judgement", "Verdict"]

_IN_ORDER, _ANY_ORDER, _EVERY_TEST = "in order", "any order", "every test"


class Judge:
    """One assignment's judge. Safe to share between threads."""

    def __init__(self, sandbox: Sandbox, assignment: Assignment, cache: Cache) -> None:
        self.sandbox = sandbox
        self.assignment = assignment = with_watched_module(sandbox, assignment)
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
            return self._told(_stored(row))
        try:
            with ExitStack() as stack:
                session = stack.enter_context(self.sandbox.session(code, self.assignment, True))
                checker = stack.enter_context(Checker(self.sandbox, self.assignment))
                judgement = self._judgement(Marker(session, checker), tests, order)
        except SourceError as error:
            return Judgement(Verdict.SYNTAX_ERROR, str(error))
        if judgement.repeatable:
            self._cache.put(key, asdict(judgement))
        return self._told(judgement)

    def _told(self, judgement: Judgement) -> Judgement:
        return replace(judgement, left_out=(*self.assignment.left_out, *judgement.left_out))

    def _judgement(self, marker: Marker, tests: Iterable[Case], order: str) -> Judgement:
        judgement, marks, repeatable = Judgement(Verdict.ACCEPTED), [], True
        for test, found in findings(marker, tests):
            marks.append(CaseVerdict(found.name, found.verdict, test.hidden, found.skipped))
            repeatable &= found.repeatable
            if found.verdict is not Verdict.ACCEPTED and judgement.accepted:
                found = disclosed(self.sandbox, marker, test, found, explain=order != _ANY_ORDER)
                texts = (text and clip(text) for text in (found.input, found.expected, found.got))
                line = line_in(found.message, self.assignment.program_path, marker.session.code)
                failure = replace(Failure(found.name, test.hidden, *texts), line=line)  # type: ignore[arg-type]
                judgement = Judgement(found.verdict, found.message, failure)
                if order != _EVERY_TEST:
                    break
        if judgement.accepted and all(mark.skipped for mark in marks):
            judgement = Judgement(Verdict.WRONG_ANSWER, "every test was skipped")
        listed = tuple(marks) if order == _EVERY_TEST else ()
        skipped = tuple(f"{mark.name} was skipped" for mark in marks if mark.skipped)
        counts = {"tests_run": len(marks) - len(skipped), "left_out": skipped}
        return replace(judgement, repeatable=repeatable, tests=listed, **counts)  # type: ignore[arg-type]


def _stored(row: dict[str, Any]) -> Judgement:
    failure = row["failure"] and Failure(**row["failure"])
    marks = (CaseVerdict(**mark | {"verdict": Verdict(mark["verdict"])}) for mark in row["tests"])
    said = Verdict(row["verdict"]), row["message"], failure, True
    return Judgement(*said, tuple(marks), row["tests_run"], tuple(row["left_out"]))
