"""Chooses the inputs for one program, steered by the branches that it takes on them."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.course.assignment import Assignment
from unknot.gate.behaviour import samples, supplied
from unknot.gate.behaviour.instrument import INTENDED, instrument
from unknot.gate.behaviour.randomness import Constants, InputRandom
from unknot.gate.behaviour.recording import IMPORT_ONLY, recorded
from unknot.gate.behaviour.runs import STOPPED, TOO_LONG, Outcome, Trial, effort_of, outcomes
from unknot.gate.behaviour.shape import Fit
from unknot.sandbox.sandbox import Sandbox, Session

NUMBER = re.compile(r"(?<![\w.])-?[0-9]{1,18}(?![\w.])")
FRESH, UNBOUNDED, AIMED, VARIED, ROUNDS = 360, 60, 100, 50, 3
_MOST_TEST_SIZE = 20_000
_ROUND_EFFORT, _LEAST_INPUTS = 0.6, 16


@dataclass(frozen=True)
class Exploration:
    runs: dict[Trial, Outcome]
    """The inputs on which the program works, smallest first and hidden ones last."""
    probed: bool
    seconds: float
    """CPU time that is ample for one input."""


def explore(sandbox: Sandbox, assignment: Assignment, code: str) -> Exploration:
    try:
        parse(watched := instrument(code))
    except (SourceError, RecursionError):  # the probes took it past the nesting limit
        watched = code
    given = (*samples.given_by_tests(assignment, code), *recorded(sandbox, assignment, code))
    seeds = samples.seeds(given, assignment.prelude)
    with sandbox.session(watched, assignment) as session:
        explorer = _Explorer(sandbox, session, seeds, parse(code))
        return Exploration(explorer.explore(), watched is not code, explorer.seconds)


class _Explorer:
    def __init__(
        self, sandbox: Sandbox, session: Session, seeds: list[Trial], tree: ast.Module
    ) -> None:
        self._sandbox, self._assignment, self._session = sandbox, session.assignment, session
        self._seeds = seeds
        self._rng = InputRandom(0, Constants.of(tree))
        self._tried: set[Trial] = set()
        self._runs: dict[Trial, Outcome] = {}
        self._marks: set[str] = set()
        self._corpus: list[Trial] = []
        self._nearest: dict[tuple[str, frozenset[str]], tuple[float, Trial]] = {}
        self._unusual: list[Trial] = []
        shortest = min(self._seeds, key=lambda seed: len(seed.text))
        self.seconds = 0.05 + 2 * effort_of(session, shortest)

    def explore(self) -> dict[Trial, Outcome]:
        self._keep(self._run([s for s in self._seeds if len(s.text) <= _MOST_TEST_SIZE]))
        if self._assignment.generator:
            self._keep(self._run(supplied.generated(self._sandbox, self._assignment, self._seeds)))
        if self._assignment.validator or not self._assignment.generator:
            self._invent()
        return dict(sorted(self._runs.items(), key=lambda run: _turn(run[0])))

    def _invent(self) -> None:
        self._keep(self._run(self._usual(self._fresh(FRESH, unbounded=False))))
        for _ in range(ROUNDS):
            self._keep(self._run(self._usual([*self._aimed(), *self._varied()])))
        # An unusual input counts where the program has a branch that only such inputs reach: its
        # author meant it to be handled.
        unusual = [
            *self._usual(self._fresh(UNBOUNDED, unbounded=True)),
            *self._unusual[: 2 * UNBOUNDED],
        ]
        reached = set(self._marks)
        self._keep(
            (trial, outcome)
            for trial, outcome in self._run(unusual)
            if any(mark.startswith(INTENDED) for mark in set(outcome.marks.split()) - reached)
        )

    def _fresh(self, count: int, unbounded: bool) -> Iterator[Trial]:
        origins = list({id(seed.shape): seed for seed in reversed(self._seeds)}.values())
        origins = [seed for seed in origins if seed.text != IMPORT_ONLY] or origins
        for at in range(count):
            origin = origins[at % len(origins)]
            assert origin.shape
            self._rng.new_input(unbounded or (bool(self._assignment.validator) and at % 3 == 0))
            yield replace(origin, text=origin.shape.make(self._rng))

    def _aimed(self) -> Iterator[Trial]:
        """Moves a number by just what a comparison lacked to meet its boundary, or to pass it.

        A boundary is sought on each path, since it shows only where the other conditions let it.
        """
        rng = self._rng
        starts = list(self._nearest.values())
        for gap, trial in rng.choices(starts, k=AIMED) if starts else ():
            if numbers := list(NUMBER.finditer(trial.text)):
                number = rng.choice(numbers)
                move = (round(gap) + rng.choice((0, 0, 0, 1, -1))) * rng.choice((1, -1))
                yield with_number(trial, number, int(number[0]) + move)

    def _varied(self) -> Iterator[Trial]:
        """Small changes to the tests, and to the inputs that first reached something."""
        rng = self._rng
        for trial in rng.choices(self._corpus, k=VARIED) if self._corpus else ():
            for _ in range(rng.randint(1, 2)):
                if numbers := list(NUMBER.finditer(trial.text)):
                    number = rng.choice(numbers)
                    near = [
                        int(number[0]),
                        int(rng.choice(numbers)[0]),
                        0,
                        *rng.constants.numbers,
                    ]
                    value = int(rng.choice(near if rng.chance(0.5) else near[:2]))
                    trial = with_number(trial, number, value + rng.choice((0, 0, 1, -1)))
            yield trial

    def _usual(self, trials: Iterable[Trial]) -> list[Trial]:
        """Drops the broken ones and sets the unusual ones aside, unless a validator decides."""
        usual = []
        for trial in dict.fromkeys(trials):
            if trial.shape and trial not in self._tried:
                fit = trial.shape.fit(trial.text)
                if fit is Fit.USUAL or (fit and self._assignment.validator):
                    usual.append(trial)
                elif fit:
                    self._unusual.append(trial)
        return usual

    def _run(self, trials: Sequence[Trial]) -> Iterator[tuple[Trial, Outcome]]:
        """From small to large, until they get too slow. A failure proves nothing and is dropped."""
        new = sorted((t for t in dict.fromkeys(trials) if t not in self._tried), key=_turn)
        self._tried.update(new)
        new = supplied.validated(self._sandbox, self._assignment, new)
        waste, budget = 0, self._session.effort + _ROUND_EFFORT
        results = zip(new, outcomes(self._session, new, self.seconds), strict=True)
        for done, (trial, outcome) in enumerate(results, 1):
            waste = max(0, waste + {STOPPED: 15, TOO_LONG: 2}.get(outcome.error, -1))
            if not outcome.error:
                yield trial, outcome
            if waste > 25 or (self._session.effort > budget and done >= _LEAST_INPUTS):
                return

    def _keep(self, runs: Iterable[tuple[Trial, Outcome]]) -> None:
        for trial, outcome in runs:
            self._runs[trial] = outcome
            if trial.secret and not all(s.secret for s in self._seeds if s.shape is trial.shape):
                continue  # a hidden test steers nothing that a student may see
            marks = outcome.marks.split()
            if trial in self._seeds or not self._marks.issuperset(marks):
                self._corpus.append(trial)
                self._marks.update(marks)
            path = frozenset(mark for mark in marks if "=" not in mark)
            for site, gap in _gaps(outcome):
                known = self._nearest.get((site, path))
                if known is None or abs(gap) < abs(known[0]):
                    self._nearest[site, path] = gap, trial


def _gaps(outcome: Outcome) -> Iterator[tuple[str, float]]:
    for site, gap in re.findall(r"(s[0-9]+):(-?[0-9]{1,18}(?:\.[0-9]+)?)(?= |$)", outcome.gaps):
        yield site, float(gap)


def with_number(trial: Trial, number: re.Match[str], value: int) -> Trial:
    return replace(trial, text=f"{trial.text[: number.start()]}{value}{trial.text[number.end() :]}")


def _turn(trial: Trial) -> tuple[bool, int, int]:
    """Small before large, and hidden ones last."""
    digits = max(map(len, re.findall("[0-9]+", trial.text)), default=0)
    return trial.secret, digits, len(trial.text)
