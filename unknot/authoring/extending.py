"""Inputs that reach what an assignment's tests leave out of its reference."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from unknot.authoring.coverage import marks_of, uncovered
from unknot.authoring.samples import NoAnswerError, Recorder, free_names, unanswered
from unknot.authoring.sentinels import with_longer_sample
from unknot.course.assignment import Assignment, Case, Kind
from unknot.gate.behaviour.coverage import Coverage, Gap
from unknot.gate.behaviour.explore import explore, seeds_for
from unknot.gate.behaviour.probing import code_marks
from unknot.gate.behaviour.runs import Outcome, Trial
from unknot.loop.runtime import Runtime

_ODDITIES = {
    "a negative number": r"(?<![\w.])-[0-9]",
    "a very large or small number": r"(?<![.0-9])[0-9]{7}|[0-9]e[-+]?[0-9]",
    "something empty": r"""\A\Z|^[ \t]*\n|\[]|\{}|(?<![\w)\]])\(\)|set\(\)|''|"{2}""",
    "a character outside ASCII": r"[^\0-\x7f]",
}
_LONGEST = 2000  # characters; an instructor has to read each
_ENOUGH, _MOST_REFUSED = 8, 10


@dataclass(frozen=True)
class _Option:
    trial: Trial
    branches: frozenset[str]
    """The lines that it runs, and the values that it gives to conditions."""
    boundaries: frozenset[str]
    """The comparisons whose sides it makes equal, or one apart."""
    oddities: frozenset[str]
    result: Outcome


class Extension:
    """Takes its inputs from those that the behaviour gate makes."""

    def __init__(self, assignment: Assignment, runtime: Runtime) -> None:
        self._assignment, self._sandbox = assignment, runtime.sandbox
        self._recorder = Recorder(runtime, assignment, assignment.reference, "reference.py")
        self._coverage = Coverage(assignment.reference)
        self._tested = seeds_for(self._sandbox, assignment, assignment.reference)
        self._reached = marks_of(self._coverage, self._sandbox, assignment, self._tested)
        self._results: set[Outcome] = set()
        self._usual = {name for test in assignment.tests for name in _oddities(test.given)}

    def new_tests(self) -> Iterator[Case]:
        """Lazily: those that reach new code, those that meet a boundary, then some for variety."""
        options, tests = self._options(), list(self._assignment.tests)
        for _ in range(_MOST_REFUSED):
            with suppress(NoAnswerError):
                while best := self._best(options) or self._different(options, len(tests)):
                    options.remove(best)
                    name = next(free_names("generated-", tests))
                    test = self._recorder.answer(unanswered(name, best.trial.kind, best.trial.text))
                    self._reached |= best.branches | best.boundaries
                    self._results.add(best.result)
                    tests.append(test)
                    yield test
                return

    def gaps(self) -> list[Gap]:
        """What the tests leave out, with the new ones so far."""
        return uncovered(self._coverage, self._reached)

    def oddities(self, text: str) -> frozenset[str]:
        """What it has that no test had. The statement may rule these out."""
        return _oddities(text) - self._usual

    def _options(self) -> list[_Option]:
        code = self._assignment.reference
        sampled = with_longer_sample(self._sandbox, self._assignment, code)
        runs = explore(self._sandbox, sampled, code).runs
        edges = {
            trial: frozenset(mark for mark in outcome.marks.split() if "=" in mark)
            for trial, outcome in runs.items()
        }
        self._reached.update(*(edges.get(trial, ()) for trial in self._tested))
        self._results.update(runs[trial] for trial in self._tested if trial in runs)
        return [
            _Option(trial, code_marks(run.marks), edges[trial], self.oddities(trial.text), run)
            for trial, run in runs.items()
            if _can_be_a_test(trial)
        ]

    def _best(self, options: list[_Option]) -> _Option | None:
        return max(
            (each for each in options if any(self._gain(each))), key=self._worth, default=None
        )

    def _different(self, options: list[_Option], tests: int) -> _Option | None:
        """One test covers a reference such as `sorted(xs)[:k]`, and tells little of a student's."""
        plain = [each for each in options if not each.oddities and each.trial not in self._tested]
        new = [each for each in plain if each.result not in self._results] or plain
        # They run from small to large, and so do the picks.
        return new[len(new) * tests // (2 * _ENOUGH)] if new and tests < _ENOUGH else None

    def _gain(self, option: _Option) -> tuple[int, int]:
        """An odd input is taken only for code that no other reaches, never for a boundary."""
        boundaries = frozenset() if option.oddities else option.boundaries
        return len(option.branches - self._reached), len(boundaries - self._reached)

    def _worth(self, option: _Option) -> tuple[bool, int, int, int]:
        branches, boundaries = self._gain(option)
        return bool(branches), -len(option.oddities), branches, boundaries


def _can_be_a_test(trial: Trial) -> bool:
    is_plain = trial.kind in (Kind.INPUT, Kind.CALL, Kind.SNIPPET) and not trial.frame.size
    is_legible = len(trial.text) <= _LONGEST and trial.text.replace("\n", "").isprintable()
    return is_plain and is_legible and not trial.secret


def _oddities(text: str) -> frozenset[str]:
    return frozenset(name for name, sign in _ODDITIES.items() if re.search(sign, text, re.M))
