"""A program that fails some tests: the rules still work on the functions that pass theirs."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from unknot.core.errors import InputError
from unknot.core.settings import ProposerName, RefactorSettings
from unknot.core.source import parse
from unknot.course import suites
from unknot.course.assignment import Assignment, Case
from unknot.gate.gate import Ruling, policy_ruling
from unknot.loop.search import Context
from unknot.program.nodes import DEFINITIONS, IMPORTS, is_prose, last_name, walk
from unknot.refactor.search import RefactorSearch
from unknot.sandbox.judge import CaseVerdict, Judge, Verdict


@dataclass(frozen=True)
class Division:
    passing: tuple[str, ...]
    """The functions and classes that some test uses, and that no failing one does."""
    failing: tuple[str, ...]
    assignment: Assignment
    """With the tests that pass."""


def divide(code: str, judge: Judge) -> Division | None:
    """None if nothing passes by itself. Of a hidden test, only its name is read."""
    with suppress(InputError):
        uses = {n.name: _names(n) for n in parse(code).body if isinstance(n, DEFINITIONS)}
        marks = judge.report(code).tests if len(uses) > 1 else ()
        named: dict[bool, set[str]] = {True: set(), False: set()}
        for test in judge.assignment.tests:
            for mark in _marks_of(test, marks):
                named[mark.verdict is Verdict.ACCEPTED] |= _used_by(test, mark) & uses.keys()
        good, bad = (_with_helpers(named[passed], uses) for passed in (True, False))
        passing = good - named[False] - (bad - named[True])
        if passing and named[False]:
            tests = tuple(filter(None, (_passing(test, marks) for test in judge.assignment.tests)))
            in_order = (tuple(n for n in uses if n in each) for each in (passing, named[False]))
            return Division(next(in_order), next(in_order), replace(judge.assignment, tests=tests))
    return None


class PartialSearch(RefactorSearch):
    """It may change only the functions that pass."""

    def __init__(
        self, code: str, settings: RefactorSettings, context: Context, passing: Sequence[str]
    ) -> None:
        super().__init__(code, settings, context)
        self._passing = passing
        self._fixed = self._rest(code)

    def check(self, code: str, source: ProposerName = "rules") -> Ruling:
        with suppress(InputError):
            if self._rest(code) != self._fixed:
                return policy_ruling(
                    "The suggestion changes code that does not pass its tests yet."
                )
        return super().check(code, source)

    def _rest(self, code: str) -> list[str]:
        others = (n for n in parse(code).body if getattr(n, "name", None) not in self._passing)
        return [ast.dump(node) for node in others if not isinstance(node, IMPORTS)]


def _names(node: ast.AST) -> set[str]:
    return {last_name(each) for each in walk(node) if not is_prose(each)}


def _marks_of(test: Case, marks: Sequence[CaseVerdict]) -> Iterator[CaseVerdict]:
    return (mark for mark in marks if mark.name.partition("::")[0] == test.name)


def _used_by(test: Case, mark: CaseVerdict) -> set[str]:
    if test.hidden:
        return set(re.findall(r"\w+", mark.name.replace("test_", " ")))
    written = suites.function_for(test.given, mark.name.partition("::")[2]) if test.path else None
    return _names(written.node if written else parse(test.code))


def _with_helpers(names: set[str], uses: dict[str, set[str]]) -> set[str]:
    while more := {used for name in names for used in uses[name] & uses.keys()} - names:
        names = names | more
    return names


def _passing(test: Case, marks: Sequence[CaseVerdict]) -> Case | None:
    """A test file without its failing cases. One with hidden cases is whole, so it goes."""
    own = [*_marks_of(test, marks)]
    failed = [mark.name.partition("::")[2] for mark in own if mark.verdict is not Verdict.ACCEPTED]
    if not failed:
        return test if own else None
    cases = [suites.function_for(test.given, name) for name in failed] if test.path else [None]
    if test.hidden or not all(cases) or len(failed) == len(own):
        return None
    cut = [*filter(None, cases)]
    files = tuple(
        replace(file, data=_without(file.data.decode(), failed).encode())
        if file.path == test.path
        else file
        for file in test.files
    )
    return replace(test, given=suites.without(test.given, cut), files=files)


def _without(code: str, names: Sequence[str]) -> str:
    return suites.without(
        code, [*filter(None, (suites.function_for(code, name) for name in names))]
    )
