"""The behaviour gate: one program's runs, against which any number of others are checked."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from unknot.core.source import lines
from unknot.course.assignment import Assignment
from unknot.gate.behaviour import supplied
from unknot.gate.behaviour.coverage import Coverage
from unknot.gate.behaviour.differences import Differences, described
from unknot.gate.behaviour.explore import NUMBER, Explorer, NewExplorer, explore, with_number
from unknot.gate.behaviour.probing import code_marks
from unknot.gate.behaviour.runs import STOPPED, Outcome, Trial, outcomes
from unknot.gate.behaviour.shape import Fit
from unknot.gate.behaviour.thorough import ThoroughExplorer
from unknot.gate.behaviour.unreached import Unreached, Untested, Version
from unknot.sandbox.checker import Checker
from unknot.sandbox.sandbox import Sandbox, Session

NOT_DETERMINISTIC = (
    "On some inputs the original does not always do the same, so those were not compared."
)
ANOTHER_ANSWER = "On some inputs it gives another answer, which the checker accepts too."
FROM_HIDDEN_TEST = "The input comes from a hidden test, so it is not shown."
_REPEATS = 8


@dataclass(frozen=True)
class Counterexample:
    input: str
    """Standard input or code, and any arguments and files."""
    before: str
    after: str

    @classmethod
    def of(cls, trial: Trial, before: Outcome, after: Outcome) -> "Counterexample":
        return cls(trial.shown, described(before, after), described(after, before))


@dataclass(frozen=True)
class Evidence:
    same: bool
    """No difference was found, and all that changed was run. That is evidence, and no proof."""
    inputs_tried: int
    counterexample: Counterexample | None = None
    """Withheld if it comes from a hidden test."""
    notes: tuple[str, ...] = ()
    repeatable: bool = True
    unreached: tuple[Unreached, ...] = ()
    """Where no difference was found: the changed code that no input ran."""


class Baseline:
    """Safe to share between threads."""

    def __init__(
        self,
        sandbox: Sandbox,
        assignment: Assignment,
        code: str,
        own: bool = True,
        explorer: NewExplorer = ThoroughExplorer,
    ) -> None:
        """Without `own`, the others are someone else's: what the tests leave open may differ."""
        self._sandbox, self._assignment, self._code, self._own = sandbox, assignment, code, own
        self._differs = Differences(assignment, own)
        self.explored = explore(sandbox, assignment, code, explorer if own else Explorer)
        self._seconds = max(0.5, 5 * self.explored.seconds)
        self._distinguishing: list[Trial] = []
        self._lock = threading.Lock()

    def check(self, code: str, shrink: bool = False) -> Evidence:
        runs, coverage = self.explored.runs, Coverage(code)
        with self._lock:  # candidates tend to share their mistakes
            trials = list(dict.fromkeys([*self._distinguishing, *runs]))
        agreed: dict[Trial, Outcome] = {}
        notes: dict[str, None] = {}
        with (
            self._sandbox.session(coverage.probed, self._assignment) as probed,
            self._sandbox.session(code, self._assignment) as session,
            Checker(self._sandbox, self._assignment) as checker,
        ):
            results = zip(trials, self._run(probed, trials), strict=True)
            for tried, (trial, outcome) in enumerate(results, 1):
                if outcome == runs[trial] or not self._differs(runs[trial], outcome):
                    agreed[trial] = outcome
                elif self._differs.excused(trial, runs[trial], outcome, checker):
                    agreed[trial], notes[ANOTHER_ANSWER] = outcome, None
                elif trial in self._unsteady:
                    notes[NOT_DETERMINISTIC] = None
                elif found := self._confirm(session, trial, outcome, shrink):
                    return replace(found, inputs_tried=tried)
        if unsteady := NOT_DETERMINISTIC in notes:
            agreed = {trial: run for trial, run in agreed.items() if trial not in self._unsteady}
        evidence = Evidence(True, len(agreed), None, tuple(notes), not unsteady)
        return self._with_unreached(evidence, coverage, agreed) if self._own else evidence

    def _with_unreached(
        self, evidence: Evidence, coverage: Coverage, agreed: dict[Trial, Outcome]
    ) -> Evidence:
        """Hidden tests count, but the lines are named without them: those would spell them out."""

        def changed(trials: Iterable[Trial]) -> tuple[Unreached, ...]:
            pairs = [(self.explored.runs[trial], agreed[trial]) for trial in trials]
            ours, theirs = (_marks(pair[side] for pair in pairs) for side in (0, 1))
            return Untested(self.explored.coverage, ours).changed_in(Untested(coverage, theirs))

        if not changed(agreed):
            return evidence
        shown = changed(trial for trial in agreed if not trial.secret)
        somewhere = Unreached(Version.BEFORE, 1, len(lines(self._code)), "some of it never runs")
        return replace(evidence, same=False, unreached=shown or (somewhere,))

    def _run(self, session: Session, trials: Sequence[Trial]) -> Iterator[Outcome]:
        return outcomes(session, trials, self._seconds, room=2)

    @cached_property
    def _unsteady(self) -> set[Trial]:
        """Those on which the original varies, and all that take the same way through it."""
        runs = self.explored.runs
        ways = {trial: code_marks(outcome.marks) for trial, outcome in runs.items()}
        samples = list({way: trial for trial, way in reversed(ways.items())}.values())[-40:]
        repeats = max(2, min(_REPEATS, 80 // len(samples)))
        with self._sandbox.session(self._code, self._assignment) as session:
            first, *others = (list(self._run(session, samples)) for _ in range(repeats))
        varying = {
            ways[trial]
            for trial, one, *again in zip(samples, first, *others, strict=True)
            if any(self._differs(one, other) for other in again)
        }
        return {trial for trial, way in ways.items() if way in varying}

    def _confirm(
        self, session: Session, trial: Trial, seen: Outcome, shrink: bool
    ) -> Evidence | None:
        """A difference counts once it shows in forks of its own, on an input that is valid."""
        if trial in self._distinguishing and not shrink:
            return self._against(trial, self.explored.runs[trial], seen)
        if not self._in_scope(trial):
            return None
        with self._sandbox.session(self._code, self._assignment) as original:
            if not self._first_difference([trial], original, session):
                return None
            with self._lock:
                self._distinguishing.append(trial)
            for _ in range(40 if shrink and seen.error != STOPPED else 0):
                smaller = self._first_difference(self._smaller(trial), original, session)
                if not smaller:
                    break
                trial = smaller
            if not shrink:
                return self._against(trial, self.explored.runs[trial], seen)
            before, after = (next(self._run(each, [trial])) for each in (original, session))
        return self._against(trial, before, after)

    def _first_difference(
        self, trials: Sequence[Trial], original: Session, other: Session
    ) -> Trial | None:
        before = zip(trials, outcomes(original, trials, self.explored.seconds), strict=True)
        working = {trial: outcome for trial, outcome in before if not outcome.crashed}
        with Checker(self._sandbox, self._assignment) as checker:
            for trial, after in zip(working, self._run(other, list(working)), strict=True):
                pair = working[trial], after
                real = self._differs(*pair) and not self._differs.excused(trial, *pair, checker)
                if real and self._in_scope(trial):
                    return trial
        return None

    def _in_scope(self, trial: Trial) -> bool:
        """An input on which the instructor's own solution raises is not part of the assignment."""
        if not self._assignment.reference:
            return True
        if trial in self.explored.runs:
            return trial not in self._out_of_scope
        return not supplied.failed_by_reference(self._sandbox, self._assignment, [trial])

    @cached_property
    def _out_of_scope(self) -> set[Trial]:
        """Not those that the original has code for: its author meant them to be handled."""
        runs = self.explored.runs
        failed = supplied.failed_by_reference(self._sandbox, self._assignment, list(runs))
        if not self._own:
            return failed
        usual = _marks(runs[trial] for trial in runs if trial not in failed)
        usual -= self.explored.coverage.failures
        return {t for t in failed if not runs[t].error and code_marks(runs[t].marks) <= usual}

    def _smaller(self, trial: Trial) -> list[Trial]:
        shape = trial.shape
        if shape is None or (self._assignment.generator and not self._assignment.validator):
            return []
        options = [replace(trial, text=text) for text in islice(shape.shorter(trial.text), 300)]
        for number in islice(NUMBER.finditer(trial.text), 20):
            value = int(number[0])
            nearer = (0, 1, int(value / 10), int(value / 2), value - (value > 0) + (value < 0))
            options += [with_number(trial, number, n) for n in nearer if abs(n) < abs(value)]
        least = max(shape.fit(trial.text), Fit.UNUSUAL)
        fitting = [t for t in dict.fromkeys(options) if t != trial and shape.fit(t.text) >= least]
        return supplied.validated(self._sandbox, self._assignment, fitting, odd=True)

    def _against(self, trial: Trial, before: Outcome, after: Outcome) -> Evidence:
        repeatable = after.error != STOPPED
        if trial.secret:
            return Evidence(False, 0, None, (FROM_HIDDEN_TEST,), repeatable)
        return Evidence(False, 0, Counterexample.of(trial, before, after), repeatable=repeatable)


def _marks(runs: Iterable[Outcome]) -> set[str]:
    return {mark for marks in {run.marks for run in runs} for mark in marks.split()}
