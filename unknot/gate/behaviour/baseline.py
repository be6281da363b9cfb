"""The behaviour gate: one program's runs, against which any number of others are checked."""

import ast
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from unknot.core.source import parse
from unknot.course.assignment import Assignment
from unknot.gate.behaviour import supplied
from unknot.gate.behaviour.differences import Differences, described
from unknot.gate.behaviour.explore import NUMBER, explore, with_number
from unknot.gate.behaviour.instrument import entry_mark
from unknot.gate.behaviour.runs import STOPPED, Outcome, Trial, outcomes
from unknot.gate.behaviour.shape import Fit
from unknot.sandbox.checker import Checker
from unknot.sandbox.sandbox import Sandbox, Session

NOT_DETERMINISTIC = (
    "The original does not always do the same on the same input, so only the tests were compared."
)
ANOTHER_ANSWER = "On some inputs it gives another answer, which the checker accepts too."
FROM_HIDDEN_TEST = "The input comes from a hidden test, so it is not shown."
STOPS_MUTATING = "The original changes an argument in place, and this version does not."


@dataclass(frozen=True)
class Counterexample:
    input: str
    """Standard input or code, and any arguments and files."""
    before: str
    after: str


@dataclass(frozen=True)
class Evidence:
    same: bool
    """No difference was found. That is evidence, and no proof."""
    inputs_tried: int
    counterexample: Counterexample | None = None
    """Withheld if it comes from a hidden test."""
    notes: tuple[str, ...] = ()
    repeatable: bool = True


class Baseline:
    """Safe to share between threads."""

    def __init__(
        self, sandbox: Sandbox, assignment: Assignment, code: str, own: bool = True
    ) -> None:
        """Without `own`, the others are someone else's: what the tests leave open may differ."""
        self._sandbox, self._assignment, self._code = sandbox, assignment, code
        self._differs = Differences(assignment, own)
        self._explored = explore(sandbox, assignment, code)
        self._seconds = max(0.5, 5 * self._explored.seconds)
        self._distinguishing: list[Trial] = []
        self._lock = threading.Lock()

    def check(self, code: str, shrink: bool = False) -> Evidence:
        runs = self._explored.runs
        with self._lock:  # candidates tend to share their mistakes
            trials = list(dict.fromkeys([*self._distinguishing, *runs]))
        evidence = Evidence(True, 0)
        with (
            self._sandbox.session(code, self._assignment) as session,
            Checker(self._sandbox, self._assignment) as checker,
        ):
            results = zip(trials, self._run(session, trials), strict=True)
            for tried, (trial, outcome) in enumerate(results, 1):
                if outcome == runs[trial]:
                    continue
                if not self._differs(runs[trial], outcome):
                    if outcome.mutations != runs[trial].mutations:
                        evidence = replace(evidence, notes=(STOPS_MUTATING,))
                elif self._differs.excused(trial, runs[trial], outcome, checker):
                    evidence = replace(evidence, notes=(ANOTHER_ANSWER,))
                elif not self._deterministic:
                    return Evidence(True, 0, notes=(NOT_DETERMINISTIC,), repeatable=False)
                elif found := self._confirm(session, trial, outcome, shrink):
                    return replace(found, inputs_tried=tried)
        return replace(evidence, inputs_tried=len(trials))

    def _run(self, session: Session, trials: Sequence[Trial]) -> Iterator[Outcome]:
        return outcomes(session, trials, self._seconds, room=2)

    @cached_property
    def _deterministic(self) -> bool:
        trials = list(self._explored.runs)
        trials = trials[:: len(trials) // 40 + 1]
        trials *= 40 // len(trials)
        first = [self._explored.runs[trial] for trial in trials]
        for _ in range(2):  # the first runs had probes in them, which a program could notice
            with self._sandbox.session(self._code, self._assignment) as session:
                again = list(self._run(session, trials))
            if not any(map(self._differs, first, again)):
                return True
            first = again
        return False

    def _confirm(
        self, session: Session, trial: Trial, seen: Outcome, shrink: bool
    ) -> Evidence | None:
        """A difference counts once it shows in forks of its own, on an input that is valid."""
        if trial in self._distinguishing and not shrink:
            return self._against(trial, self._explored.runs[trial], seen)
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
                return self._against(trial, self._explored.runs[trial], seen)
            before, after = (next(self._run(each, [trial])) for each in (original, session))
        return self._against(trial, before, after)

    def _first_difference(
        self, trials: Sequence[Trial], original: Session, other: Session
    ) -> Trial | None:
        before = zip(trials, outcomes(original, trials, self._explored.seconds), strict=True)
        working = {trial: outcome for trial, outcome in before if not outcome.error}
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
        if trial in self._explored.runs:
            return trial not in self._out_of_scope
        return not supplied.failed_by_reference(self._sandbox, self._assignment, [trial])

    @cached_property
    def _out_of_scope(self) -> set[Trial]:
        trials = list(self._explored.runs)
        return supplied.failed_by_reference(self._sandbox, self._assignment, trials)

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
        return supplied.validated(self._sandbox, self._assignment, fitting)

    def _against(self, trial: Trial, before: Outcome, after: Outcome) -> Evidence:
        repeatable = after.error != STOPPED
        if trial.secret:
            return Evidence(False, 0, None, (FROM_HIDDEN_TEST,), repeatable)
        shown = Counterexample(trial.shown, described(before), described(after))
        return Evidence(False, 0, shown, repeatable=repeatable)

    def unchecked(self, code: str) -> tuple[str, ...]:
        """The functions, or the `__main__` block, that `code` changes and that no input runs."""
        if not self._never_run:
            return ()
        theirs = {ast.dump(node) for _, node in _units(parse(code))}
        return tuple(name for name, dump in self._never_run if dump not in theirs)

    @cached_property
    def _never_run(self) -> list[tuple[str, str]]:
        marks = {mark for outcome in self._explored.runs.values() for mark in outcome.marks.split()}
        units = _units(parse(self._code)) if self._explored.probed else ()
        return [(name, ast.dump(node)) for name, node in units if entry_mark(node) not in marks]


def _units(
    tree: ast.Module,
) -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef | ast.If]]:
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield f"`{node.name}`", node
            case ast.If(test=ast.Compare(left=ast.Name("__name__"))):
                yield "the `__main__` block", node
